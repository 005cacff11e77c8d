package dial

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/header"
	"wicket.example/wicket/internal/mcp/rpc"
)

var errExpired = errors.New("the server has forgotten the session")

// expired reports whether a refusal means that the server no longer knows the session.
//
// The specification has 404 for that. Servers also say 400, 401, 410 and 500, and use the same codes for a tool that
// ran and failed. So the session counts as gone only if a request for the list of tools is refused in the same way.
func (t *streamable) expired(ctx context.Context, refusal *StatusError, from *call) bool {
	usual := []int{
		http.StatusBadRequest, http.StatusUnauthorized, http.StatusNotFound, http.StatusGone,
		http.StatusInternalServerError,
	}
	if !slices.Contains(usual, refusal.Code) && !mentionsSession(refusal.Body) {
		return false
	}
	again, ok := errors.AsType[*StatusError](t.tryList(ctx, from))
	return ok && again.Code == refusal.Code && (again.answer == nil || again.answer.Code != mcp.MethodNotFound)
}

// noteFailure ends the session if a call's JSON-RPC error, which came with a status of success, says that it is
// gone. The call keeps that error, and the next gets a new session.
func (t *streamable) noteFailure(failure *mcp.Error) {
	if !mentionsSession(failure.Message) {
		return
	}
	if again, ok := errors.AsType[*mcp.Error](t.tryList(t.life, nil)); ok && again.Message == failure.Message {
		t.session.end(errExpired)
	}
}

// tryList returns the error of asking for the list of tools, or nil if no legacy handshake has been made.
func (t *streamable) tryList(ctx context.Context, from *call) error {
	if version := t.headers("").Get(header.Version); version == "" || version == mcp.Modern {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	_, err := t.session.conn.Call(ctx, plainPost{t, from}, mcp.Request{Method: mcp.Tools.Method()})
	return err
}

// A plainPost sends a message without looking into why it is refused.
type plainPost struct {
	transport *streamable
	from      *call
}

func (p plainPost) Send(ctx context.Context, m rpc.Message) error {
	return p.transport.post(ctx, m, p.from)
}

func mentionsSession(text string) bool { return strings.Contains(strings.ToLower(text), "session") }
