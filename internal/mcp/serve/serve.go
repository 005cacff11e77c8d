// Package serve offers an [mcp.Handler] to clients of every revision, over
// stdio and streamable HTTP.
package serve

import (
	"context"
	"log/slog"
	"runtime/debug"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
)

type member = rawjson.Member

// Info is what a server says of itself.
type Info struct {
	Name, Version string
}

// A Server serves one handler on any number of connections.
type Server struct {
	handler  mcp.Handler
	identity jsontext.Value

	open     context.Context // ends with Close
	close    context.CancelFunc
	sessions sessions
	parked   parkedCalls
	tasks    tasks

	jobs chan func()
	idle atomic.Int32 // the goroutines that wait for jobs
}

// New returns a server. It does no I/O.
func New(handler mcp.Handler, info Info) *Server {
	s := &Server{handler: handler, jobs: make(chan func())}
	s.parked = parkedCalls{lifetime: parkedLifetime, calls: perCaller[*backgroundCall]{}}
	s.tasks.byCaller = map[string][]*task{}
	s.identity = rawjson.Object(
		rawjson.TextMember("name", info.Name),
		rawjson.TextMember("version", info.Version))
	s.sessions = sessions{server: s, byCaller: perCaller[*httpSession]{}}
	s.open, s.close = context.WithCancel(context.Background())
	return s
}

// Close ends what would otherwise never end: notification streams, tasks, and calls
// that wait for a modern client's input. Other calls go on, so it comes
// before an HTTP server's Shutdown.
func (s *Server) Close() {
	s.close()
	s.parked.clear()
	s.tasks.clear()
}

// spawn runs a job on an idle goroutine if there is one.
// Its stack has already grown, and growing a new one is a large part of a small call's CPU.
func (s *Server) spawn(job func()) {
	const mostIdle = 32
	select {
	case s.jobs <- job:
		return
	default:
	}
	go func() {
		for job != nil {
			job()
			job = nil
			if s.idle.Add(1) <= mostIdle {
				select {
				case job = <-s.jobs:
				case <-s.open.Done():
				}
			}
			s.idle.Add(-1)
		}
	}()
}

// handle is the one place where the handler is given a request.
func (s *Server) handle(ctx context.Context, client *mcp.Client, m rpc.Message) (result jsontext.Value, err error) {
	defer func() {
		if p := recover(); p != nil {
			slog.Error("panic while serving a request", "method", m.Method, "panic", p, "stack", string(debug.Stack()))
			result = nil
			err = mcp.Errorf(mcp.InternalError, "internal error in %s", m.Method)
		}
	}()
	if m.Params != nil && m.Params.Kind() != '{' {
		return nil, mcp.Errorf(mcp.InvalidParams, "params must be an object")
	}
	return s.handler.Handle(mcp.WithClient(ctx, client), m.Method, m.Params)
}

// declare adds a greeting to the result of a handshake.
func declare(g mcp.Greeting, members ...member) jsontext.Value {
	members = append(members, member{Name: "capabilities", Value: g.Capabilities})
	if g.Instructions != "" {
		members = append(members, rawjson.TextMember("instructions", g.Instructions))
	}
	return rawjson.Object(members...)
}

// tooQuiet reports whether n is a log message below a level.
func tooQuiet(n mcp.Notification, level string) bool {
	return n.Method == mcp.Logged && mcp.Severity(rawjson.Text(rawjson.Get(n.Params, "level"))) < mcp.Severity(level)
}
