package dispatch

import (
	"cmp"
	"slices"

	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/policy"
)

// A Caller is who a call is made for.
type Caller struct {
	Name      string
	Workspace string
	Profile   *policy.Profile // nil allows everything
	// Holder, if set, tells apart callers who have one name, such as a revoked token and its successor.
	Holder string

	drawsPages bool
}

// Key is what the caller's processes, sessions and catalogs are kept under.
func (c Caller) Key() string { return cmp.Or(c.Holder, c.Name) }

// Local returns the person who runs the process, under a profile that may be nil.
func Local(profile *policy.Profile) Caller {
	return Caller{Name: "local", Workspace: "default", Profile: profile}
}

func (c Caller) decide(e *catalog.Entry) policy.Decision {
	switch {
	case e.Withheld, e.UI.NotModels && !c.drawsPages:
		return policy.Deny
	case e.Granted && !c.Profile.Forbids(e.ID, e.Effect):
		return policy.Allow
	}
	return c.Profile.Decide(e.ID, e.Effect)
}

// Sees reports whether the caller may know of an operation.
func (c Caller) Sees(e *catalog.Entry) bool { return c.decide(e) != policy.Deny }

// SeesDomain reports whether the caller may know of a domain.
func (c Caller) SeesDomain(s *catalog.Section) bool {
	if len(s.Entries) == 0 {
		return c.Profile.MayReach(s.Name)
	}
	return slices.ContainsFunc(s.Entries, c.Sees)
}

// Visible returns the entries that the caller may know of.
func (c Caller) Visible(entries []*catalog.Entry) []*catalog.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *catalog.Entry) bool { return !c.Sees(e) })
}
