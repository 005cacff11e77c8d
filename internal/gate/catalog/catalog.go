// Package catalog holds an immutable snapshot of every operation.
package catalog

import (
	"context"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/validate"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/search/tools"
	"wicket.example/wicket/internal/search/vectors"
)

// An Entry is an operation in its domain.
type Entry struct {
	*wicket.Operation
	Domain *wicket.Domain
	ID     string // domain/name
	// Withheld denies the operation to every caller.
	Withheld bool
	// Granted allows it to every caller whose profile does not deny it.
	Granted bool
	// UI is what another server's tool says about pages.
	UI mcp.UI

	compile   sync.Once
	validator *validate.Validator
}

// NewEntry returns the entry of op in domain.
func NewEntry(domain *wicket.Domain, op *wicket.Operation) *Entry {
	return &Entry{Operation: op, Domain: domain, ID: domain.Name + "/" + op.Name, UI: mcp.UIOf(op.Definition)}
}

// Check validates the arguments of another server's tool. Other operations
// check their own as they bind them.
func (e *Entry) Check(arguments jsontext.Value) error {
	if e.Definition == nil {
		return nil
	}
	e.compile.Do(func() { e.validator = validate.Compile(e.Schema()) })
	return e.validator.Check(arguments)
}

// A Section is one domain's part of a catalog.
type Section struct {
	*wicket.Domain
	Upstream bool
	Helper   bool
	Entries  []*Entry
}

// A Catalog is every operation at one moment, whoever may see it.
type Catalog struct {
	Sections []*Section
	Entries  []*Entry

	sections map[string]*Section
	byID     map[string]*Entry
	byFolded func() map[string][]*Entry
	index    func() *tools.Index
	own      map[string]func() *Catalog // by caller
}

func newCatalog(sections []*Section, dense *vectors.Store) *Catalog {
	c := &Catalog{Sections: sections, sections: make(map[string]*Section, len(sections)), own: map[string]func() *Catalog{}}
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
		return tools.NewIndex(all, dense)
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
