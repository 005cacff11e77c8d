package serve

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	mathrand "math/rand/v2"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
)

// mostSubscriptions is how many resources one session or stream may follow.
const mostSubscriptions = 1024

func errManySubscriptions() error {
	return mcp.Errorf(mcp.InvalidParams, "a client may follow at most %d resources", mostSubscriptions)
}

// A session is what a legacy client has told the server so far.
type session struct {
	server *Server
	ctx    context.Context
	cancel context.CancelFunc
	sole   bool
	caller string
	chat   string // the random part of its id over HTTP
	conn   rpc.Conn
	// mailbox holds what is sent outside any request.
	mailbox mailbox

	mu           sync.Mutex
	name         string
	capabilities jsontext.Value
	logLevel     string
	watching     bool

	subscribing   sync.Mutex // held throughout each change, so that a renewal cuts none short
	subscriptions map[string]context.CancelFunc
}

func (s *Server) newSession(ctx context.Context, caller string, sole bool) *session {
	ss := &session{server: s, caller: caller, sole: sole}
	// Replicas may serve one session. An answer that reaches the wrong one must match no question there.
	ss.conn.LastID = mathrand.Int64N(1 << 30)
	ss.ctx, ss.cancel = context.WithCancel(ctx)
	return ss
}

func (s *session) close() {
	s.cancel()
	s.conn.Close(mcp.ErrGone)
	s.conn.CancelAll()
}

func (s *session) client(out rpc.Sender, meta jsontext.Value) *mcp.Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &mcp.Client{
		Name: s.name, Capabilities: s.capabilities, Meta: meta, LogLevel: s.logLevel, Sole: s.sole,
		Link: legacyLink{s, out}, Session: (*sessionLink)(s), SessionID: s.chat,
	}
}

// withClient adds to ctx the client as it is reached outside any request.
func (s *session) withClient(ctx context.Context) context.Context {
	return mcp.WithClient(ctx, s.client((*sessionLink)(s), nil))
}

// begin starts the session proper.
func (s *session) begin(capabilities jsontext.Value) mcp.Greeting {
	s.mu.Lock()
	s.capabilities = slices.Clone(capabilities)
	watching := s.watching
	s.watching = true
	s.mu.Unlock()
	if !watching {
		s.server.handler.Watch(s.withClient(s.ctx), s.mailbox.notify)
	}
	return s.greet()
}

func (s *session) greet() mcp.Greeting {
	return s.server.handler.Greet(s.withClient(s.ctx))
}

// receive deals with any message but a request.
func (s *session) receive(m rpc.Message) {
	if !s.conn.Receive(m) && m.Method == mcp.RootsChanged {
		s.greet()
	}
}

// answer serves a request. What is sent in the course of it goes to out.
func (s *session) answer(
	ctx context.Context, m rpc.Message, meta jsontext.Value, out rpc.Sender,
) (jsontext.Value, error) {
	switch m.Method {
	case "initialize":
		version := rawjson.Text(rawjson.Get(m.Params, "protocolVersion"))
		if version == mcp.Modern || !slices.Contains(mcp.Versions(), version) {
			version = mcp.Legacy
		}
		s.mu.Lock()
		s.name = rawjson.Text(rawjson.Get(m.Params, "clientInfo", "name"))
		s.mu.Unlock()
		greeting := s.begin(rawjson.Get(m.Params, "capabilities"))
		if version == mcp.Legacy {
			greeting.Capabilities = withLegacyTasks(greeting.Capabilities)
		}
		return declare(greeting,
			rawjson.TextMember("protocolVersion", version),
			member{Name: "serverInfo", Value: s.server.identity}), nil
	case "ping":
		return nil, nil
	case "logging/setLevel":
		level := rawjson.Text(rawjson.Get(m.Params, "level"))
		if mcp.Severity(level) < 0 {
			return nil, mcp.Errorf(mcp.InvalidParams, "%.40q is not a log level", level)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.logLevel = level
		return nil, nil
	case "resources/subscribe":
		return nil, s.subscribe(ctx, rawjson.Text(rawjson.Get(m.Params, "uri")))
	case "resources/unsubscribe":
		s.unsubscribe(rawjson.Text(rawjson.Get(m.Params, "uri")))
		return nil, nil
	case mcp.ListTasks:
		return s.listTasks(), nil
	case mcp.GetTask, mcp.TaskResult, mcp.CancelTask:
		return s.answerTask(ctx, m, legacyLink{s, out})
	case "tools/call":
		if rawjson.Get(m.Params, "task").Kind() == '{' {
			return s.startTask(ctx, m, meta)
		}
	}
	result, err := s.server.handle(ctx, s.client(out, meta), m)
	return forLegacy(m.Method, result), err
}

func (s *session) subscribe(request context.Context, uri string) error {
	s.subscribing.Lock()
	defer s.subscribing.Unlock()
	switch {
	case s.subscriptions[uri] != nil:
		return nil
	case len(s.subscriptions) >= mostSubscriptions:
		return errManySubscriptions()
	}
	return s.follow(request, uri)
}

// follow makes a subscription that has the rights of a request, and lasts as long as the session.
func (s *session) follow(request context.Context, uri string) error {
	ctx, cancel := context.WithCancel(detach(request))
	stop := context.AfterFunc(s.ctx, cancel)
	end := func() {
		stop()
		cancel()
	}
	if err := s.server.handler.Subscribe(s.withClient(ctx), uri, s.mailbox.notify); err != nil {
		end()
		return err
	}
	if s.subscriptions == nil {
		s.subscriptions = map[string]context.CancelFunc{}
	}
	s.subscriptions[uri] = end
	return nil
}

// renew gives the subscriptions the rights of a request, which may be fewer than they had.
func (s *session) renew(request context.Context) {
	s.subscribing.Lock()
	defer s.subscribing.Unlock()
	for uri, end := range maps.Clone(s.subscriptions) {
		// One whose server is only down stays, to be taken up when that is back.
		err := s.follow(request, uri)
		if failure, ok := errors.AsType[*mcp.Error](err); ok && failure.Code == mcp.ResourceNotFound {
			delete(s.subscriptions, uri)
		} else if err != nil {
			continue
		}
		end()
	}
}

func (s *session) unsubscribe(uri string) {
	s.subscribing.Lock()
	defer s.subscribing.Unlock()
	if end := s.subscriptions[uri]; end != nil {
		end()
		delete(s.subscriptions, uri)
	}
}

// A legacyLink asks by sending requests of its own.
type legacyLink struct {
	session *session
	out     rpc.Sender
}

func (l legacyLink) Notify(n mcp.Notification) {
	l.session.mu.Lock()
	level := l.session.logLevel
	l.session.mu.Unlock()
	if !tooQuiet(n, level) {
		_ = l.out.Send(l.session.ctx, rpc.Notify(n)) // a client that has gone needs no news
	}
}

func (l legacyLink) Ask(ctx context.Context, requests map[string]mcp.Request) (map[string]jsontext.Value, error) {
	results := make(map[string]jsontext.Value, len(requests))
	for _, key := range slices.Sorted(maps.Keys(requests)) {
		r := requests[key]
		if rawjson.Text(rawjson.Get(r.Params, "mode")) == "url" && rawjson.Get(r.Params, "elicitationId") == nil {
			r.Params = rawjson.With(r.Params, rawjson.TextMember("elicitationId", rand.Text()))
		}
		result, err := l.session.conn.Call(ctx, l.out, r)
		if err != nil {
			return nil, err
		}
		results[key] = result
	}
	return results, nil
}

// A sessionLink reaches the client outside any request.
type sessionLink session

func (l *sessionLink) Send(ctx context.Context, m rpc.Message) error {
	if l.ctx.Err() != nil || !l.mailbox.attached() {
		return mcp.ErrGone
	}
	return l.mailbox.Send(ctx, m)
}

func (l *sessionLink) Notify(n mcp.Notification) { legacyLink{(*session)(l), l}.Notify(n) }

func (l *sessionLink) Ask(ctx context.Context, requests map[string]mcp.Request) (map[string]jsontext.Value, error) {
	return legacyLink{(*session)(l), l}.Ask(ctx, requests)
}
