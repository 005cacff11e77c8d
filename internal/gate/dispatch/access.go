package dispatch

import (
	"slices"

	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/policy"
)

// An Access is a session's operations and its profile, both from one snapshot of the config.
type Access struct {
	Catalog *catalog.Catalog
	Profile *policy.Profile // nil allows everything

	drawsPages bool
}

// Access returns what a session may know of and run now.
func (d *Dispatcher) Access(session Session) Access {
	snapshot := d.Catalog.Current().For(session.Key())
	return Access{Catalog: snapshot, Profile: session.Grant.In(snapshot.Profiles)}
}

func (a Access) decide(e *catalog.Entry) policy.Decision {
	switch {
	case e.Withheld, e.UI.NotModels && !a.drawsPages:
		return policy.Deny
	case e.Granted && !a.Profile.Forbids(e.ID, e.Effect):
		return policy.Allow
	}
	return a.Profile.Decide(e.ID, e.Effect)
}

// Sees reports whether the caller may know of an operation.
func (a Access) Sees(e *catalog.Entry) bool { return a.decide(e) != policy.Deny }

// SeesDomain reports whether the caller may know of a domain.
func (a Access) SeesDomain(s *catalog.Section) bool {
	if len(s.Entries) == 0 {
		return a.Profile.MayReach(s.Name)
	}
	return slices.ContainsFunc(s.Entries, a.Sees)
}

// Section returns the named domain's section, or nil if the caller may know of none.
func (a Access) Section(domain string) *catalog.Section {
	if section := a.Catalog.Section(domain); section != nil && a.SeesDomain(section) {
		return section
	}
	return nil
}

// Visible returns the entries that the caller may know of.
func (a Access) Visible(entries []*catalog.Entry) []*catalog.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *catalog.Entry) bool { return !a.Sees(e) })
}
