package relay

import (
	"context"

	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp"
)

// A transport knows nothing of sessions, so one crosses it in the context. From the relay on it is passed as a value.

type sessionKey struct{}

// WithSession returns the context for a transport whose requests belong to a session.
func WithSession(ctx context.Context, session dispatch.Session) context.Context {
	return context.WithValue(ctx, sessionKey{}, session)
}

// CallerKey returns what a transport keeps the things of a request's caller under.
func CallerKey(ctx context.Context) string { return sessionOf(ctx).Key() }

// sessionOf returns a request's session, with its client. A context without a session may run nothing.
func sessionOf(ctx context.Context) dispatch.Session {
	session, ok := ctx.Value(sessionKey{}).(dispatch.Session)
	if !ok {
		session.Caller = "unknown"
	}
	session.Client = mcp.ClientFrom(ctx)
	if session.Client != nil && session.Client.SessionID != "" {
		session.Chat = session.Client.SessionID
	}
	return session
}
