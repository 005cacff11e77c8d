package dispatch

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"

	"wicket.example/wicket/internal/gate/policy"
)

// A Session is one chat. Whatever must not cross between chats, projects or
// callers is keyed by the part of it that matters.
type Session struct {
	Caller
	// Chat tells the chat from its caller's others. If it is empty, the caller is the chat.
	Chat string
	// Dir is the working directory. Callers over HTTP have none.
	Dir string
}

// NewChat returns a session of its own for the person who runs the process, in its working directory.
func NewChat(profile *policy.Profile) Session {
	dir, err := os.Getwd()
	if err != nil {
		// The top folder is never a project, so it stands in for one that is gone.
		dir, _ = filepath.Abs("/")
	}
	return Session{Caller: Local(profile), Chat: rand.Text(), Dir: dir}
}

type sessionKey struct{}

// WithSession returns a context whose calls are made in a session.
func WithSession(ctx context.Context, session Session) context.Context {
	return context.WithValue(ctx, sessionKey{}, session)
}

// SessionFrom returns the context's session. A context without one may run nothing.
func SessionFrom(ctx context.Context) Session {
	if session, ok := ctx.Value(sessionKey{}).(Session); ok {
		return session
	}
	return Session{Caller: Caller{Name: "unknown", Profile: &policy.Profile{Allow: []policy.Scope{}}}}
}

// WithCaller returns a context whose session is a caller and nothing more, as over HTTP.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return WithSession(ctx, Session{Caller: caller})
}

// CallerFrom returns the caller of the context's session.
func CallerFrom(ctx context.Context) Caller { return SessionFrom(ctx).Caller }
