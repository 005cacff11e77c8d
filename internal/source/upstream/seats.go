package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// A seat is the place of one instance of a server. A server that speaks both
// eras behaves differently in each and keeps to one for a process, so a caller
// with clients of both has two seats.
type seat struct {
	owner  string
	modern bool
}

// The owners that are not callers. No caller's key starts with a NUL.
const (
	nobody   = "\x00nobody" // of an instance that was started only to list its catalog
	everyone = "\x00everyone"
)

func (s *server) owner(caller string) string {
	if s.Shared {
		return everyone
	}
	return caller
}

// A persona is the client that Wicket presents itself as.
type persona struct {
	modern       bool
	capabilities jsontext.Value
	mirrors      bool // whether those are one real client's
}

func (p persona) abilities() abilities {
	if p.mirrors {
		return abilitiesOf(p.capabilities)
	}
	return abilitiesOf(p.capabilities) | anyClient
}

// persona mirrors the only client there is, so that a server falls back as it
// would for that client alone. Where clients may be many, it declares everything.
func (s *server) persona(client *mcp.Client) persona {
	p := persona{modern: s.wantsModern(client)}
	switch {
	case client != nil && client.Sole:
		p.capabilities, p.mirrors = mcp.Relayed(client.Capabilities), true
	case s.Shared: // it would keep one caller's roots for the next
		p.capabilities = jsontext.Value(`{"elicitation":{"form":{},"url":{}},"sampling":{}}`)
	default:
		p.capabilities = jsontext.Value(`{"elicitation":{"form":{},"url":{}},"roots":{"listChanged":true},"sampling":{}}`)
	}
	switch {
	case s.pool.locked(): // the lock holds the tools as they were listed at a terminal, which draws no pages
		p.capabilities = rawjson.With(p.capabilities, rawjson.Member{Name: "extensions"})
	case !p.mirrors && s.pool.serving():
		pages := jsontext.Value(`{"` + mcp.AppsExtension + `":{"mimeTypes":["text/html;profile=mcp-app"]}}`)
		p.capabilities = rawjson.With(p.capabilities, rawjson.Member{Name: "extensions", Value: pages})
	}
	return p
}

// wantsModern says which era to try first. With no client to go by, a program
// is spared the probe, at which some hang or crash.
func (s *server) wantsModern(client *mcp.Client) bool {
	if client == nil {
		return s.Command == ""
	}
	return client.Modern
}

// acquire returns the running instance that serves a caller, to be released.
func (s *server) acquire(ctx context.Context, caller string) (*instance, error) {
	return s.acquireIn(ctx, caller, s.wantsModern(mcp.ClientFrom(ctx)))
}

// acquireIn is acquire with the era to try first.
func (s *server) acquireIn(ctx context.Context, caller string, modern bool) (*instance, error) {
	client := mcp.ClientFrom(ctx)
	at := seat{s.owner(caller), modern}
	for {
		if err := ctx.Err(); err != nil { // its caller may have been forgotten
			return nil, err
		}
		in, sibling, err := s.take(at, client)
		if err != nil {
			return nil, err
		}
		err = s.await(ctx, in)
		if sibling == nil || err == nil && in.session.Modern() != sibling.session.Modern() || ctx.Err() != nil {
			if err != nil {
				return nil, err
			}
			return in, nil
		}
		// The second instance speaks the era of the first, or cannot run beside it.
		s.mu.Lock()
		s.oneEra = true
		if s.instances[at] == in {
			delete(s.instances, at)
		}
		s.mu.Unlock()
		if in.stop(errIdle); err == nil {
			s.release(in)
		}
	}
}

// take returns the instance at a seat, which may still be starting. If it is on
// trial beside the owner's instance of the other era, that one is returned too.
func (s *server) take(at seat, client *mcp.Client) (in, sibling *instance, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	in = s.instances[at]
	if in == nil || !in.live() {
		other := s.instances[seat{at.owner, !at.modern}]
		switch {
		case other == nil || other.ended():
		case s.oneEra || s.Shared || !other.live() && in == nil:
			in = other
		case other.live():
			sibling = other
		}
	}
	if in == nil || in.ended() {
		p := s.persona(client)
		p.modern = at.modern
		if in, err = s.fill(at, p); err != nil {
			return nil, nil, err
		}
	}
	in.users++
	in.kept = in.kept || s.Shared || client != nil && client.Sole
	return in, sibling, nil
}

// fill gives a seat the instance that listed the catalog, if it fits, or a new one. The lock is held.
func (s *server) fill(at seat, p persona) (*instance, error) {
	last := s.instances[at]
	if spare := s.instances[seat{owner: nobody}]; spare != nil && at.owner != nobody {
		delete(s.instances, spare.seat)
		switch era := spare.persona.modern == p.modern || s.oneEra; {
		case spare.ended():
			last = cmp.Or(last, spare)
		case era && (bytes.Equal(spare.persona.capabilities, p.capabilities) || spare.live() && spare.session.Modern()):
			spare.seat, s.instances[at] = at, spare
			return spare, nil
		default:
			spare.stop(errReplaced)
			last = spare
		}
	}
	if s.Broken != nil {
		return nil, s.Broken
	}
	if s.retired {
		return nil, errRetired
	}
	in := newInstance(s, at, p)
	var pause time.Duration
	if last != nil {
		in.failures, pause = last.failures, time.Until(last.retryAt)
		if pause > longestWait {
			s.instances[at] = last
			in.stop(last.err)
			return nil, fmt.Errorf("it keeps failing, and will be started again in %v: %w", pause.Round(time.Second), last.err)
		}
	}
	leaving, err := s.makeRoom(at.owner)
	if err != nil {
		in.stop(err)
		return nil, err
	}
	if last != nil {
		leaving = append(leaving, last)
	}
	if !s.pool.spawn(func() { in.run(leaving, pause) }) {
		return nil, errClosing
	}
	s.instances[at] = in
	return in, nil
}

var (
	errReplaced = errors.New("it was started again for another kind of client")
	errClosing  = errors.New("it is not started, as Wicket is shutting down")
)

// anyInstance returns a running instance, to be released, and whether it has only just connected.
func (s *server) anyInstance(ctx context.Context) (in *instance, fresh bool, err error) {
	for {
		sole := s.pool.soleClient()
		s.mu.Lock()
		in = nil
		for _, candidate := range s.instances {
			if !candidate.ended() {
				in = candidate
			}
		}
		isSpare := in != nil && in.seat.owner == nobody
		if isSpare && sole != nil && !in.persona.abilities().serve(s.persona(sole).abilities()) {
			in.stop(errReplaced) // it was started before the client came
			in = nil
		}
		if in == nil {
			in, err = s.fill(seat{owner: nobody}, s.persona(sole))
		}
		if err == nil {
			in.users++
			fresh = !in.live()
		}
		s.mu.Unlock()
		if err == nil {
			err = s.await(ctx, in)
		}
		if !errors.Is(err, errReplaced) {
			return in, fresh, err
		}
		err = nil
	}
}

// await waits for an instance that was taken to be ready, and releases it if it is not.
func (s *server) await(ctx context.Context, in *instance) (err error) {
	select {
	case <-in.ready:
		err = in.startErr
	default:
		var limit <-chan time.Time
		if s.Timeout > 0 {
			limit = time.After(s.Timeout)
		}
		select {
		case <-in.ready:
			err = in.startErr
		case <-limit:
			err = in.explain(fmt.Errorf("%w after %v", errStarting, s.Timeout))
		case <-ctx.Done():
			err = in.explain(errStarting)
		}
	}
	if err != nil {
		s.release(in)
	}
	return err
}

func (s *server) release(in *instance) {
	s.mu.Lock()
	defer s.mu.Unlock()
	in.users--
	in.lastUsed = time.Now()
	if in.users == 0 && (s.retired || in.ended()) {
		in.stop(errRetired)
	}
}
