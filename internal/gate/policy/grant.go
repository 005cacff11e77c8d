package policy

import "sync/atomic"

// A Grant says which profile a session has. A nil Grant allows nothing.
type Grant struct {
	name  string
	fixed *Profile
	rules Rules
	last  atomic.Pointer[narrowing]
}

// A narrowing is a profile before and after a client's rules were added.
type narrowing struct{ before, after *Profile }

// Named grants the profile that has a name in the config of the moment,
// narrowed by a client's rules. The empty name allows everything.
func Named(name string, rules Rules) *Grant { return &Grant{name: name, rules: rules} }

// Fixed grants a profile that belongs to no config. A nil one allows everything.
func Fixed(profile *Profile) *Grant { return &Grant{fixed: profile} }

// Name returns the name of the granted profile, if it has one.
func (g *Grant) Name() string {
	if g == nil {
		return ""
	}
	return g.name
}

// nothing is the profile of a session that has no grant, or whose profile is gone.
var nothing = &Profile{Deny: []Scope{Everything()}}

// In returns the granted profile under a config's profiles. It is the same pointer until they change.
func (g *Grant) In(profiles map[string]*Profile) *Profile {
	if g == nil {
		return nothing
	}
	profile := g.fixed
	if g.name != "" {
		named, known := profiles[g.name]
		if !known {
			return nothing
		}
		profile = named
	}
	if len(g.rules) == 0 {
		return profile
	}
	last := g.last.Load()
	if last == nil || last.before != profile {
		last = &narrowing{before: profile, after: profile.With(g.rules)}
		g.last.Store(last)
	}
	return last.after
}
