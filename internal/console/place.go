package console

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A place is one page of a list or a search. Every address of the
// Workspace page carries it, so that a change leads back to where it was made.
type place struct {
	Domain string
	View   view
	Query  string
	// Cursors has one for each page after the first, up to this one.
	Cursors []string
}

// A view is a set of records that are listed together.
type view string

const (
	current  view = "current"
	archived view = "archived"
	replaced view = "replaced"
	deleted  view = "deleted"
)

// Views returns those of the place's domain.
func (p place) Views() []view {
	if p.Domain == memoryDomain {
		return []view{current, archived, replaced, deleted}
	}
	return []view{current, deleted}
}

func readPlace(form url.Values, domain string) place {
	p := place{Domain: domain, View: current, Query: strings.TrimSpace(form.Get("query")), Cursors: form["cursor"]}
	if asked := view(form.Get("view")); slices.Contains(p.Views(), asked) {
		p.View = asked
	}
	return p
}

// address returns the place's address, with more parameters.
func (p place) address(more url.Values) string {
	more.Set("domain", p.Domain)
	if p.View != current {
		more.Set("view", string(p.View))
	}
	if p.Query != "" {
		more.Set("query", p.Query)
	}
	more["cursor"] = p.Cursors
	return "workspace?" + more.Encode()
}

// List returns the address of the place itself.
func (p place) List() string { return p.address(url.Values{}) }

// Record returns the address of a record's page.
func (p place) Record(id int64) string { return p.address(withID("id", id)) }

// Edit returns the address of a doc's form.
func (p place) Edit(id int64) string {
	more := withID("id", id)
	more.Set("edit", "1")
	return p.address(more)
}

func withID(name string, id int64) url.Values { return url.Values{name: {strconv.FormatInt(id, 10)}} }

// In returns the first page of another view.
func (p place) In(v view) place { return place{Domain: p.Domain, View: v, Query: p.Query} }

// Number counts the pages up to this one.
func (p place) Number() int { return len(p.Cursors) + 1 }

// Next returns the page that starts at a cursor.
func (p place) Next(cursor string) place {
	p.Cursors = append(slices.Clip(p.Cursors), cursor)
	return p
}

// Previous returns the page before, which there must be.
func (p place) Previous() place {
	p.Cursors = p.Cursors[:len(p.Cursors)-1]
	return p
}

func (p place) cursor() string {
	if len(p.Cursors) == 0 {
		return ""
	}
	return p.Cursors[len(p.Cursors)-1]
}
