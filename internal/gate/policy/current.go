package policy

import "sync/atomic"

// Current holds the profiles of the config in force. A request can outlast a
// reload and meet what that adds, so its profile also heeds the one that now has its name.
type Current struct {
	byName atomic.Pointer[map[string]*Profile]
}

// Publish puts in force profiles that are not in use yet. Call it before anything else of their config shows.
func (c *Current) Publish(profiles map[string]*Profile) {
	for name, p := range profiles {
		if p != nil && p.current != c {
			p.name, p.current = name, c
		}
	}
	c.byName.Store(&profiles)
}

// successor returns the profile that has taken p's place, or nil. One that is gone denies everything.
func (p *Profile) successor() *Profile {
	if p.current == nil {
		return nil
	}
	latest, known := (*p.current.byName.Load())[p.name]
	switch {
	case !known:
		return &Profile{Deny: []Scope{Everything()}}
	case latest == p:
		return nil
	}
	return latest
}
