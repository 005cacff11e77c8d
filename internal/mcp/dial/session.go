// Package dial is the client's side of MCP: a session with a server of any
// revision, over stdio, streamable HTTP or the old HTTP+SSE.
package dial

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
)

type member = rawjson.Member

var (
	// ErrUnsent marks the failure of a request that the server has not acted
	// on, and which is therefore safe to send again in a new session.
	ErrUnsent = errors.New("the session has ended")
	// ErrTimeout marks a call that the server took too long over.
	ErrTimeout = errors.New("no answer")
	// ErrClosed says that the server's end of the connection is gone.
	ErrClosed = errors.New("the server closed the connection")
)

// Options say how to present oneself to a server, and where its news goes.
type Options struct {
	// Version is Wicket's own.
	Version string
	// Modern says which era to try first.
	Modern bool
	// Capabilities are declared to a legacy server. A modern one gets those of
	// each call's client.
	Capabilities jsontext.Value
	// Timeout is how long a call may go without an answer or progress, not
	// counting the time that its client takes over questions.
	Timeout time.Duration
	// LongestTurn, unless zero, is how long a call keeps other callers' waiting when they take turns.
	// They then run beside it, and a question that could be for either is refused.
	LongestTurn time.Duration
	// MaxMessage is the largest message to accept; zero means rpc.MaxMessage.
	MaxMessage int

	// OnChange is told of changed lists and resources. It must not block.
	OnChange func(mcp.Notification)
	// OnStray gets output that is not a message.
	OnStray func([]byte)
	// Mask, if set, hides credentials in a log line, a report of progress or a task's status message.
	Mask func(jsontext.Value) jsontext.Value
	// Between returns the client to turn to when no call is running, or nil.
	Between func() *mcp.Client
}

// Server is what a server says of itself.
type Server struct {
	Protocol     string
	Capabilities jsontext.Value
	Info         jsontext.Value
	Instructions string
}

// A Session is a connection to one server. It is safe for concurrent use.
type Session struct {
	// Server is known once the session has been returned.
	Server Server

	options    Options
	transport  transport
	conn       rpc.Conn
	ctx        context.Context
	end        context.CancelCauseFunc
	calls      calls
	dismissals errgroup.Group
	callerJars *sync.Map // over HTTP

	mu       sync.Mutex
	logLevel string                        // the level that a legacy server was last given
	roots    roots                         // how a legacy server stands with the client's roots
	follows  map[string]context.CancelFunc // by URI
	acks     map[string]func()             // by the id of a request to listen
}

// A transport carries messages to the server, and hands what comes back to
// Session.receive.
type transport interface {
	// send sends a message on behalf of a call, which may be nil.
	send(ctx context.Context, m rpc.Message, from *call) error
	// agreed says that a protocol version has been agreed on.
	agreed(version string)
	close()
}

func newSession(options Options) *Session {
	if options.MaxMessage == 0 {
		options.MaxMessage = rpc.MaxMessage
	}
	if options.Mask == nil {
		options.Mask = func(said jsontext.Value) jsontext.Value { return said }
	}
	s := &Session{options: options, follows: map[string]context.CancelFunc{}, acks: map[string]func(){}}
	s.calls.timeout, s.calls.longestTurn = options.Timeout, options.LongestTurn
	s.dismissals.SetLimit(64)
	s.ctx, s.end = context.WithCancelCause(context.Background())
	return s
}

// Modern reports whether the session is in the modern revision.
func (s *Session) Modern() bool { return s.Server.Protocol == mcp.Modern }

// Done is closed when the session takes no more calls.
func (s *Session) Done() <-chan struct{} { return s.ctx.Done() }

// Err says why the session takes no more calls, or is nil.
func (s *Session) Err() error { return context.Cause(s.ctx) }

// Close ends the session and its calls.
func (s *Session) Close() {
	s.transport.close()
	if errors.Is(s.Err(), ErrClosed) { // the server went first, and its calls may not have heard yet
		s.fail(ErrClosed)
		return
	}
	s.fail(errors.New("the connection was closed"))
}

func (s *Session) fail(err error) {
	s.end(err)
	s.conn.Close(err)
}

// direct sends the messages that belong to no call.
type direct struct{ transport }

func (d direct) Send(ctx context.Context, m rpc.Message) error { return d.send(ctx, m, nil) }

// request sends a request of the session's own.
func (s *Session) request(ctx context.Context, method string, params jsontext.Value) (jsontext.Value, error) {
	if s.Modern() {
		params = rawjson.With(params, member{Name: "_meta", Value: s.modernMeta(nil, s.options.Capabilities, "")})
	}
	return s.conn.Call(ctx, direct{s.transport}, mcp.Request{Method: method, Params: params})
}

func (s *Session) notify(ctx context.Context, method string) error {
	return s.transport.send(ctx, rpc.Message{Method: method}, nil)
}

// Ping returns nil if the server answers, even with an error.
func (s *Session) Ping(ctx context.Context) error {
	method := "ping"
	if s.Modern() {
		method = "server/discover"
	}
	if _, err := s.request(ctx, method, nil); !isRPCError(err) {
		return err
	}
	return nil
}

func isRPCError(err error) bool { return errors.As(err, new(*mcp.Error)) }

// A source is the HTTP request in whose response a message came. It is zero for a stream that all requests share.
type source struct {
	id   jsontext.Value
	call *call // nil for a request of the session's own
}

// receive takes one line or event from the server, with the error of reading it.
// It reports whether that was a response.
func (s *Session) receive(data []byte, unreadable error, from source) (response bool) {
	if unreadable != nil {
		return s.dropUnreadable(rpc.Salvage(data), unreadable)
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	m, err := rpc.Parse(data)
	if err != nil {
		if rpc.IsBatch(data) {
			for one := range rawjson.Elements(data) {
				response = s.receive(one, nil, from) || response
			}
			return response
		}
		if m.ID != nil && m.Method == "" {
			return s.dropUnreadable(m, err)
		}
		// Something may have been printed without a line end just before a message.
		start := bytes.Index(data, []byte(`{"`))
		if start > 0 {
			m, err = rpc.Parse(data[start:])
		}
		if err != nil || rawjson.Get(data[start:], "jsonrpc") == nil {
			s.stray(data)
			return false
		}
		data = data[start:]
	}
	if t, ok := s.transport.(*streamable); ok && m.Error != nil && from.call != nil {
		t.noteFailure(m.Error)
	}
	switch {
	case m.Unaddressed() && from.id != nil:
		m.ID = from.id
		s.conn.Receive(m)
	case m.Unaddressed():
		s.unaddressed(m, data)
	case s.conn.Receive(m):
	case m.IsRequest():
		s.serve(m, from.call)
	default:
		s.notified(mcp.Notification{Method: m.Method, Params: m.Params}, from.call)
	}
	return m.Method == ""
}

// unaddressed takes what looks like a response, but names no request. It may be a line of a log.
func (s *Session) unaddressed(m rpc.Message, data []byte) {
	s.stray(data)
	_, answersInPlace := s.transport.(*streamable)
	if m.Error != nil && !answersInPlace && rawjson.Get(data, "jsonrpc") != nil {
		s.conn.Unaddressed(m.Error)
	}
}

func (s *Session) stray(output []byte) {
	if s.options.OnStray != nil && len(bytes.TrimSpace(output)) > 0 {
		s.options.OnStray(output)
	}
}

// dropUnreadable tells whoever waits for a message that it could not be read.
func (s *Session) dropUnreadable(m rpc.Message, why error) (response bool) {
	switch {
	case m.IsRequest():
		s.dismiss(m.ID, mcp.Errorf(mcp.InvalidRequest, "%v", why))
	case m.ID != nil:
		s.conn.Resolve(m.ID, nil, &UnreadableError{why})
		return true
	}
	return false
}

// An UnreadableError says that the server answered, but with too much or not in JSON.
type UnreadableError struct{ Why error }

func (e *UnreadableError) Error() string { return fmt.Sprintf("its answer was dropped: %v", e.Why) }

func (s *Session) respond(id, result jsontext.Value, err error) {
	_ = s.transport.send(s.ctx, rpc.Respond(id, result, err), nil) // a broken transport fails the call by itself
}

// dismiss answers a request that needs no client, off the reader's time. A server
// that asks faster than it takes answers goes without.
func (s *Session) dismiss(id jsontext.Value, err error) {
	s.dismissals.TryGo(func() error {
		s.respond(id, nil, err)
		return nil
	})
}

// sleep waits, and reports whether ctx is still live.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
