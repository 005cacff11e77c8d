// Package catalog holds an immutable snapshot of every operation.
package catalog

import (
	"context"
	"strings"
	"sync"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/search/tools"
)

// A Section is one domain's part of a catalog.
type Section struct {
	*wicket.Domain
	Upstream bool // whether it comes from a [Source]
	Helper   bool // whether it is one of [Contents.Helpers]
	Entries  []*Entry
}

// A Catalog is every operation at one moment, whoever may see it.
type Catalog struct {
	Sections []*Section
	Entries  []*Entry
	// Profiles are those of the config that the operations come from.
	Profiles map[string]*policy.Profile

	sections map[string]*Section
	byID     map[string]*Entry
	byFolded func() map[string][]*Entry
	index    func() *tools.Index
	own      map[string]func() *Catalog // by caller
}

func newCatalog(sections []*Section, contents Contents) *Catalog {
	c := &Catalog{
		Sections: sections,
		Profiles: contents.Profiles,
		sections: make(map[string]*Section, len(sections)),
		own:      map[string]func() *Catalog{},
	}
	for _, s := range sections {
		c.sections[s.Name] = s
		c.Entries = append(c.Entries, s.Entries...)
	}
	c.byID = make(map[string]*Entry, len(c.Entries))
	for _, e := range c.Entries {
		c.byID[e.ID] = e
	}
	c.byFolded = sync.OnceValue(func() map[string][]*Entry {
		folded := map[string][]*Entry{}
		for _, e := range c.Entries {
			for _, name := range []string{strings.ToLower(e.ID), strings.ToLower(e.Name)} {
				folded[name] = append(folded[name], e)
			}
		}
		return folded
	})
	c.index = sync.OnceValue(func() *tools.Index {
		all := make([]tools.Tool, len(c.Entries))
		for i, e := range c.Entries {
			all[i] = tools.Tool{Domain: e.Domain, Operation: e.Operation}
		}
		return tools.NewIndex(all, contents.Dense)
	})
	return c
}

// For returns the catalog with the tools that a caller's own processes list. For most callers that is c.
func (c *Catalog) For(caller string) *Catalog {
	if own := c.own[caller]; own != nil {
		return own()
	}
	return c
}

// Section returns the named domain's section, or nil. An exact name wins over
// one in another letter case.
func (c *Catalog) Section(name string) *Section {
	if s := c.sections[name]; s != nil {
		return s
	}
	for _, s := range c.Sections {
		if strings.EqualFold(s.Name, name) {
			return s
		}
	}
	return nil
}

// Entry returns the entry with exactly this id, or nil.
func (c *Catalog) Entry(id string) *Entry { return c.byID[id] }

// Named returns the entries that name could mean: with or without its domain,
// in any letter case.
func (c *Catalog) Named(name string) []*Entry { return c.byFolded()[strings.ToLower(name)] }

// Search returns the entries that fit the query, best first, and anything that
// the caller should know about how they were found. Only those are searched
// whose position in Entries is set in among.
func (c *Catalog) Search(ctx context.Context, query string, among []bool, limit int) ([]*Entry, string) {
	hits, note := c.index().Search(ctx, query, func(i int) bool { return among[i] }, limit)
	entries := make([]*Entry, len(hits))
	for i, hit := range hits {
		entries[i] = c.Entries[hit]
	}
	return entries, note
}
