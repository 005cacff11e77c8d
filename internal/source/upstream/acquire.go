package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"wicket.example/wicket/internal/mcp"
)

// An instanceKey names one instance of a server. A server that speaks both
// eras behaves differently in each and keeps to one for a process, so a caller
// with clients of both has two instances.
type instanceKey struct {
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

// acquire returns the running instance that serves a caller, to be released.
func (s *server) acquire(ctx context.Context, caller string) (*instance, error) {
	return s.acquireIn(ctx, caller, s.wantsModern(mcp.ClientFrom(ctx)))
}

// acquireIn is acquire with the era to try first.
func (s *server) acquireIn(ctx context.Context, caller string, modern bool) (*instance, error) {
	client := mcp.ClientFrom(ctx)
	key := instanceKey{s.owner(caller), modern}
	for {
		if err := ctx.Err(); err != nil { // its caller may have been forgotten
			return nil, err
		}
		in, sibling, err := s.take(key, client)
		if err != nil {
			return nil, err
		}
		err = s.await(ctx, in)
		if err != nil && (sibling == nil || ctx.Err() != nil) {
			return nil, err
		}
		if err == nil && (sibling == nil || ctx.Err() != nil || in.session.Modern() != sibling.session.Modern()) {
			return in, nil
		}
		// The second instance speaks the era of the first, or cannot run beside it.
		s.mu.Lock()
		s.oneEra = true
		if s.instances[key] == in {
			delete(s.instances, key)
		}
		s.mu.Unlock()
		in.stop(errIdle)
		if err == nil {
			s.release(in)
		}
	}
}

// take returns the instance with a key, which may still be starting. If it is on
// trial beside the owner's instance of the other era, that one is returned too.
func (s *server) take(key instanceKey, client *mcp.Client) (in, sibling *instance, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	in = s.instances[key]
	if in == nil || !in.live() {
		other := s.instances[instanceKey{key.owner, !key.modern}]
		switch {
		case other == nil || other.ended():
		case s.oneEra || s.Shared || !other.live() && in == nil:
			in = other
		case other.live():
			sibling = other
		}
	}
	if in == nil || in.ended() {
		declared := s.declare(client)
		declared.modern = key.modern
		if in, err = s.startInstance(key, declared); err != nil {
			return nil, nil, err
		}
	}
	in.users++
	in.kept = in.kept || s.Shared || client != nil && client.Sole
	return in, sibling, nil
}

// startInstance gives a key the instance that listed the catalog, if it fits, or a new one. The lock is held.
func (s *server) startInstance(key instanceKey, declared declaration) (*instance, error) {
	last := s.instances[key]
	if spare := s.instances[instanceKey{owner: nobody}]; spare != nil && key.owner != nobody {
		delete(s.instances, spare.key)
		switch {
		case spare.ended():
			last = cmp.Or(last, spare)
		case spare.fits(declared):
			spare.key = key
			s.instances[key] = spare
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
	in := newInstance(s, key, declared)
	var pause time.Duration
	if last != nil {
		in.failures, pause = last.failures, time.Until(last.retryAt)
		if pause > longestWait {
			s.instances[key] = last
			in.stop(last.err)
			pause = pause.Round(time.Second)
			return nil, fmt.Errorf("it keeps failing, and will be started again in %v: %w", pause, last.err)
		}
	}
	leaving, err := s.makeRoom(key.owner)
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
	s.instances[key] = in
	return in, nil
}

// fits reports whether a running instance can serve in place of one with another declaration. A modern
// server is told the capabilities with each call. The lock is held.
func (in *instance) fits(wanted declaration) bool {
	if in.declared.modern != wanted.modern && !in.server.oneEra {
		return false
	}
	return bytes.Equal(in.declared.capabilities, wanted.capabilities) || in.live() && in.session.Modern()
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
		isSpare := in != nil && in.key.owner == nobody
		if isSpare && sole != nil && !in.declared.abilities().serve(s.declare(sole).abilities()) {
			in.stop(errReplaced) // it was started before the client came
			in = nil
		}
		if in == nil {
			in, err = s.startInstance(instanceKey{owner: nobody}, s.declare(sole))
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
