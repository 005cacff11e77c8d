package dial

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
)

// followLists asks a modern server for the changes that a legacy one sends unasked.
func (s *Session) followLists(ctx context.Context) {
	if !s.Modern() {
		return
	}
	var wanted []member
	var changes []mcp.Notification
	for _, list := range []mcp.List{mcp.Tools, mcp.Prompts, mcp.Resources} {
		if string(rawjson.Get(s.Server.Capabilities, list.Capability(), "listChanged")) == "true" {
			wanted = append(wanted, member{Name: string(list) + "ListChanged", Value: jsontext.Value("true")})
			changes = append(changes, mcp.Notification{Method: list.Changed()})
		}
	}
	if wanted != nil {
		_ = s.listen(ctx, s.ctx, rawjson.Object(wanted...), changes) // the lists are still read at each connect
	}
}

// Subscribe has changes of a resource reported to OnChange.
func (s *Session) Subscribe(ctx context.Context, uri string) (err error) {
	s.mu.Lock()
	if s.follows[uri] != nil {
		s.mu.Unlock()
		return nil
	}
	var life context.Context
	life, s.follows[uri] = context.WithCancel(s.ctx)
	s.mu.Unlock()
	if s.Modern() {
		uris := rawjson.Array([]jsontext.Value{rawjson.Quote(uri)})
		err = s.listen(ctx, life, rawjson.Object(member{Name: "resourceSubscriptions", Value: uris}), nil)
	} else {
		_, err = s.request(ctx, "resources/subscribe", uriParams(uri))
	}
	if err != nil {
		s.forget(uri)
	}
	return err
}

// Unsubscribe undoes [Session.Subscribe].
func (s *Session) Unsubscribe(uri string) {
	if s.forget(uri) && !s.Modern() {
		ctx, cancel := context.WithTimeout(s.ctx, briefWait)
		defer cancel()
		_, _ = s.request(ctx, "resources/unsubscribe", uriParams(uri)) // else its updates find no listener
	}
}

func (s *Session) forget(uri string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	cancel := s.follows[uri]
	delete(s.follows, uri)
	if cancel != nil {
		cancel()
	}
	return cancel != nil
}

func uriParams(uri string) jsontext.Value {
	return rawjson.Object(member{Name: "uri", Value: rawjson.Quote(uri)})
}

// listen keeps a stream of notifications open for as long as life lasts, and
// waits briefly for the server to acknowledge it. After a break it reports the
// changes that it may have missed.
func (s *Session) listen(ctx, life context.Context, filter jsontext.Value, missed []mcp.Notification) error {
	request := mcp.Request{Method: "subscriptions/listen", Params: rawjson.Object(
		member{Name: "notifications", Value: filter},
		member{Name: "_meta", Value: s.modernMeta(nil, s.options.Capabilities, "")})}
	first := make(chan error, 1)
	report := func(err error) {
		select {
		case first <- err:
		default:
		}
	}
	go func() {
		var pause backoff
		acknowledged := func() { report(nil) }
		for {
			l := &listener{session: s, acknowledged: acknowledged}
			_, err := s.conn.Call(life, l, request)
			s.takeAck(l.id)
			report(err)
			if isRPCError(err) || !pause.wait(life) {
				return
			}
			acknowledged = func() {
				for _, n := range missed {
					s.notified(n, nil)
				}
			}
		}
	}()
	select {
	case err := <-first:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(briefWait):
		return nil
	}
}

// A listener sends a request to listen, and notes its id for the acknowledgement.
type listener struct {
	session      *Session
	id           jsontext.Value
	acknowledged func()
}

func (l *listener) Send(ctx context.Context, m rpc.Message) error {
	if m.ID != nil {
		l.id = m.ID
		l.session.mu.Lock()
		l.session.acks[string(m.ID)] = l.acknowledged
		l.session.mu.Unlock()
	}
	return l.session.transport.send(ctx, m, nil)
}

func (s *Session) takeAck(id jsontext.Value) func() {
	s.mu.Lock()
	defer s.mu.Unlock()
	acknowledged := s.acks[string(id)]
	delete(s.acks, string(id))
	return acknowledged
}

// A backoff spaces out the reopening of a stream that keeps ending.
type backoff struct {
	pause time.Duration
	since time.Time
}

func (b *backoff) wait(ctx context.Context) bool {
	const shortest, longest = 250 * time.Millisecond, 30 * time.Second
	if time.Since(b.since) > longest {
		b.pause = 0
	}
	b.pause = min(max(2*b.pause, shortest), longest)
	live := sleep(ctx, b.pause)
	b.since = time.Now()
	return live
}
