package dial

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/header"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
)

// The most that one server may have in one list.
const (
	mostListed      = 100_000
	mostListedBytes = 128 << 20
)

// List returns all pages of a list. With an error it returns the pages so far.
func (s *Session) List(ctx context.Context, list mcp.List) (items []jsontext.Value, err error) {
	_, remote := s.transport.(*streamable)
	var params jsontext.Value
	for seen, size := map[string]bool{}, 0; ; {
		page, err := s.request(ctx, list.Method(), params)
		if err != nil {
			return items, err
		}
		if size += len(page); size > mostListedBytes {
			return items, fmt.Errorf("its %s take more than %d MiB", list, mostListedBytes>>20)
		}
		var cursor jsontext.Value
		for name, value := range rawjson.Members(page) {
			if string(name) == "nextCursor" {
				cursor = value
			} else if string(name) == string(list) {
				for item := range rawjson.Elements(value) {
					if item.Kind() == '{' && len(items) <= mostListed && (list != mcp.Tools || !remote || !s.Modern() || s.callable(item)) {
						items = append(items, item)
					}
				}
			}
		}
		switch next := rawjson.Text(cursor); {
		case len(items) > mostListed || len(seen) > mostListed:
			return items[:min(len(items), mostListed)], fmt.Errorf("it lists more than %d %s", mostListed, list)
		case next == "" || seen[next]: // a cursor that comes round again brings nothing new
			return items, nil
		default:
			seen[next], params = true, rawjson.Object(member{Name: "cursor", Value: cursor})
		}
	}
}

// callable reports whether a tool can be called over modern HTTP.
func (s *Session) callable(tool jsontext.Value) bool {
	_, err := header.ParamsOf(rawjson.Get(tool, "inputSchema"))
	if err != nil && s.options.OnStray != nil {
		s.options.OnStray(fmt.Appendf(nil, "the tool %s is left out: %v", rawjson.Get(tool, "name"), err))
	}
	return err == nil
}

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
		ctx, cancel := context.WithTimeout(s.ctx, courtesy)
		defer cancel()
		_, _ = s.request(ctx, "resources/unsubscribe", uriParams(uri)) // else its updates find no listener
	}
}

func (s *Session) forget(uri string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	cancel := s.follows[uri]
	if delete(s.follows, uri); cancel != nil {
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
			if report(err); isRPCError(err) || !pause.wait(life) {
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
	case <-time.After(courtesy):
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
