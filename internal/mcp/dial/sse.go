package dial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"wicket.example/wicket/internal/mcp/rpc"
)

// sse is the transport of 2024-11-05: all that the server says comes on one
// stream, whose first event names the address to post messages to.
type sse struct {
	Remote
	session  *Session
	endpoint string
}

func openSSE(ctx context.Context, remote Remote, options Options) (*Session, error) {
	options.Modern = false
	s := newSession(options)
	s.callerJars = remote.callerJars
	t := &sse{Remote: remote, session: s}
	s.transport = t
	detach := context.AfterFunc(ctx, func() { s.fail(context.Cause(ctx)) })
	defer detach()
	if err := t.connect(); err != nil {
		s.fail(err)
		return nil, s.Err()
	}
	return s.open(ctx)
}

func (t *sse) connect() error {
	s := t.session
	response, err := t.do(s.ctx, http.MethodGet, t.URL, http.Header{"Accept": {"text/event-stream"}}, nil)
	if err != nil {
		return err
	}
	context.AfterFunc(s.ctx, func() { response.Body.Close() })
	if !isEvents(response) {
		return statusError(response, errorBody(response))
	}
	events := rpc.NewEventReader(response.Body, s.options.MaxMessage)
	var event rpc.Event
	for event.Name != "endpoint" {
		if event, err = events.Event(); err != nil {
			return errNoAnswer
		}
	}
	base := response.Request.URL
	endpoint, err := base.Parse(strings.TrimSpace(string(event.Data)))
	if err != nil || !WithinOrigin(base, endpoint) {
		return errors.New("it wants messages, and with them the configured headers, sent to another host")
	}
	t.endpoint = endpoint.String()
	go func() {
		for {
			event, ok, tooLarge := nextEvent(events)
			if !ok {
				s.fail(ErrClosed)
				return
			}
			if cmp.Or(event.Name, "message") == "message" {
				s.receive(event.Data, tooLarge, source{})
			}
		}
	}()
	return nil
}

func (t *sse) send(ctx context.Context, m rpc.Message, from *call) error {
	if !m.IsRequest() {
		t.session.conn.Notifying()
	}
	if ctx.Done() == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, briefWait)
		defer cancel()
	}
	h := http.Header{"Content-Type": {"application/json"}}
	response, err := t.onBehalfOf(from, t.endpoint).do(ctx, http.MethodPost, t.endpoint, h, m.Append(nil))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch body := errorBody(response); {
	case response.StatusCode == http.StatusNotFound, response.StatusCode == http.StatusGone,
		response.StatusCode == http.StatusBadRequest && mentionsSession(string(body)):
		// Here a call's own failure comes on the stream, so this refusal came before the call could run.
		t.session.end(errExpired)
		return fmt.Errorf("%w: %w", ErrUnsent, errExpired)
	case response.StatusCode >= http.StatusMultipleChoices:
		return statusError(response, body)
	}
	return nil
}

func (*sse) agreed(string) {}
func (*sse) close()        {}
