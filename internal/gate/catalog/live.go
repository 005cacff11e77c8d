package catalog

import (
	"slices"
	"sync"
	"sync/atomic"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/search/fusion"
)

// Contents is all that a config puts into a catalog. It is swapped whole, so
// that no operation is ever judged by the profiles of an older config.
type Contents struct {
	Builtin []*wicket.Domain
	// Helpers are built-in domains that only serve other tools' replies. They
	// need no scope, and are always reached by search.
	Helpers   []*wicket.Domain
	Overrides map[string]Override        // by domain/name, or by a glob
	Profiles  map[string]*policy.Profile // by name
	// Withhold, if set, reports whether no caller may see an entry.
	Withhold func(*Entry) bool
	// Dense, if set, adds search by meaning.
	Dense fusion.Dense
}

// Live is the catalog as it changes. Snapshots are made on demand, so a burst
// of changes costs one.
type Live struct {
	sources []Source
	loaders []Loader // those of the sources that are
	current atomic.Pointer[Catalog]

	mu       sync.Mutex
	contents Contents
	sections map[*wicket.Domain]*Section // kept between snapshots, with their compiled schemas
	changed  chan struct{}
	swapping bool // whether the current snapshot is held until a swap is complete
}

// NewLive returns a catalog of the contents and the sources. A source's domain
// takes the place of a built-in one of its name, and of a later source's.
func NewLive(contents Contents, sources ...Source) *Live {
	l := &Live{sources: sources, contents: contents, changed: make(chan struct{})}
	for _, source := range sources {
		if loader, ok := source.(Loader); ok {
			l.loaders = append(l.loaders, loader)
		}
	}
	return l
}

// Current returns the latest snapshot of what is common to all callers.
func (l *Live) Current() *Catalog {
	if c := l.current.Load(); c != nil {
		return c
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current.Load() == nil {
		l.current.Store(l.snapshot())
	}
	return l.current.Load()
}

// snapshot needs the lock.
func (l *Live) snapshot() *Catalog {
	contents, earlier := l.contents, l.sections
	l.sections = map[*wicket.Domain]*Section{}
	sectionOf := func(domain *wicket.Domain, upstream bool) *Section {
		section := earlier[domain]
		if section == nil {
			section = contents.section(domain, upstream)
		}
		l.sections[domain] = section
		return section
	}

	var builtin, sourced []*Section
	givenBy := map[string]int{} // the position of each domain's source
	for i, source := range l.sources {
		for _, domain := range source.Domains() {
			if _, taken := givenBy[domain.Name]; !taken {
				givenBy[domain.Name] = i
				sourced = append(sourced, sectionOf(domain, true))
			}
		}
	}
	for _, domain := range slices.Concat(contents.Builtin, contents.Helpers) {
		if _, taken := givenBy[domain.Name]; !taken {
			builtin = append(builtin, sectionOf(domain, false))
		}
	}
	common := newCatalog(slices.Concat(builtin, sourced), contents)

	for caller, domains := range l.ownDomains(givenBy) {
		sections := slices.Clone(common.Sections)
		for _, domain := range domains {
			sections[slices.Index(common.Sections, common.Section(domain.Name))] = sectionOf(domain, true)
		}
		common.own[caller] = sync.OnceValue(func() *Catalog { return newCatalog(sections, contents) })
	}
	return common
}

// ownDomains returns, by caller's key, the domains that stand in for common ones of the same source.
func (l *Live) ownDomains(givenBy map[string]int) map[string][]*wicket.Domain {
	own := map[string][]*wicket.Domain{}
	for i, source := range l.sources {
		perCaller, ok := source.(PerCaller)
		if !ok {
			continue
		}
		for caller, domains := range perCaller.Own() {
			for _, domain := range domains {
				if giver, given := givenBy[domain.Name]; given && giver == i {
					own[caller] = append(own[caller], domain)
				}
			}
		}
	}
	return own
}

func (c Contents) section(domain *wicket.Domain, upstream bool) *Section {
	s := &Section{
		Domain:   domain,
		Upstream: upstream,
		Helper:   slices.Contains(c.Helpers, domain),
		Entries:  make([]*Entry, 0, len(domain.Operations)),
	}
	globs := globsOf(c.Overrides)
	seen := make(map[string]bool, len(domain.Operations))
	for _, op := range domain.Operations {
		if seen[op.Name] {
			continue
		}
		seen[op.Name] = true
		e := NewEntry(domain, op)
		for _, glob := range globs {
			if policy.Match(glob, e.ID) {
				e.Operation = c.Overrides[glob].apply(*e.Operation)
			}
		}
		if override, ok := c.Overrides[e.ID]; ok {
			e.Operation = override.apply(*e.Operation)
		}
		e.Withheld = c.Withhold != nil && c.Withhold(e)
		e.Granted = s.Helper
		s.Entries = append(s.Entries, e)
	}
	return s
}

// Invalidate says that a source's domains have changed.
func (l *Live) Invalidate() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.swapping {
		return
	}
	l.current.Store(nil)
	close(l.changed)
	l.changed = make(chan struct{})
}

// Replace swaps the contents. Calls under way keep the operations that they have.
func (l *Live) Replace(contents Contents) { l.Swap(contents, func() {}) }

// Swap is [Live.Replace] together with other changes, such as to the sources. No snapshot
// has a part of them without the rest. It must not be called twice at once.
func (l *Live) Swap(contents Contents, others func()) {
	l.mu.Lock()
	if l.current.Load() == nil {
		l.current.Store(l.snapshot())
	}
	l.swapping = true
	l.mu.Unlock()

	others()

	l.mu.Lock()
	l.contents = contents
	l.sections = nil
	l.swapping = false
	l.mu.Unlock()
	l.Invalidate()
}

// Changed returns a channel that is closed at the next change.
func (l *Live) Changed() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.changed
}
