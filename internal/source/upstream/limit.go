package upstream

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"wicket.example/wicket"
)

var (
	errDisplaced = errors.New("it was ended to make room for another caller's")
	errForgotten = errors.New("its caller's token has ended")
)

// makeRoom ends the longest idle caller's processes if an owner's would be past the limit, and returns them.
// Callers who follow a resource go last. The lock is held.
func (s *server) makeRoom(owner string) ([]*instance, error) {
	others := map[string][]*instance{}
	for key, in := range s.instances {
		if s.Command != "" && key.owner != owner && !in.ended() {
			others[key.owner] = append(others[key.owner], in)
		}
	}
	if len(others) < s.pool.options.MaxProcesses {
		return nil, nil
	}
	idle := slices.DeleteFunc(slices.Collect(maps.Keys(others)), func(other string) bool {
		return slices.ContainsFunc(others[other], func(in *instance) bool { return in.users > 0 || in.kept })
	})
	if len(idle) == 0 {
		return nil, fmt.Errorf(`it is busy for %d callers, which is the limit; `+
			`try later, or have it marked "shared" if it keeps nothing private`, len(others))
	}
	if unfollowed := slices.DeleteFunc(slices.Clone(idle), s.followed); len(unfollowed) > 0 {
		idle = unfollowed
	}
	longest := slices.MinFunc(idle, func(a, b string) int { return lastUse(others[a]).Compare(lastUse(others[b])) })
	for _, in := range others[longest] {
		in.stop(errDisplaced)
		if in.used {
			s.displaced[longest] = true
		}
	}
	return others[longest], nil
}

func lastUse(instances []*instance) time.Time {
	return slices.MaxFunc(instances, func(a, b *instance) int { return a.lastUsed.Compare(b.lastUsed) }).lastUsed
}

// tellDisplaced refuses the first call after a caller's process has made room, as it may rely on what that held.
func (s *server) tellDisplaced(caller string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.displaced[caller] {
		return nil
	}
	delete(s.displaced, caller)
	return wicket.Errorf(wicket.Unavailable, "not run: your idle process of %s was ended to make room", s.Name).
		WithHint("what it held, such as open pages, is gone; repeat the call to start a new one")
}

// Forget ends all that is kept for a caller who will not come again.
func (p *Pool) Forget(caller string) {
	p.mu.Lock()
	delete(p.sessions, caller)
	p.mu.Unlock()
	for _, s := range p.all() {
		s.mu.Lock()
		delete(s.displaced, caller)
		for key, in := range s.instances {
			if key.owner == caller {
				delete(s.instances, key)
				in.stop(errForgotten)
			} else if s.Shared && in.live() {
				in.session.Forget(caller)
			}
		}
		s.mu.Unlock()
	}
}
