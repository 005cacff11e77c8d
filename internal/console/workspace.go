package console

import (
	"cmp"
	"errors"
	"html/template"
	"net/http"
	"slices"
	"strconv"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/console/markdown"
	"wicket.example/wicket/internal/workspace/fulltext"
)

// A workspacePage is a list, or else one record.
type workspacePage struct {
	Domains []string // those that are on, and that the profile may list or search
	Place   place
	May     rights

	Records []record
	Next    string
	Done    string // what the last change did
	Undo    int64  // the record that was just deleted

	Record *record       // as it is stored
	Doc    template.HTML // its body, if it is a doc that is being read
	Form   *form
	// Differences are between the record and the form, if the record changed while that was open.
	Differences []difference
	// Confirms is set if the page asks whether the subtasks shall go too.
	Confirms bool
}

// Searches reports whether the list can be searched.
func (p *workspacePage) Searches() bool { return p.May.Search && p.Place.View != deleted }

// Link returns the address that a row leads to.
func (p *workspacePage) Link(row record) string {
	more := withID("id", row.ID)
	if row.Section == "" && row.Passage == "" {
		return p.Place.address(more)
	}
	passageOf(row, p.Place.Query).addTo(more)
	return p.Place.address(more) + "#" + markdown.Anchor
}

// Excerpt returns what a row shows of its text.
func (p *workspacePage) Excerpt(row record) string {
	excerpt, _ := fulltext.Excerpt(row.Passage, p.Place.Query, excerptSize)
	return cmp.Or(excerpt, row.Summary, row.Body)
}

func (c *Console) newWorkspacePage(r *http.Request, f *frame) *workspacePage {
	page := &workspacePage{}
	for _, domain := range []string{memoryDomain, tasksDomain, docsDomain} {
		if may := c.rightsIn(domain); may.List || may.Search {
			page.Domains = append(page.Domains, domain)
		}
	}
	domain := r.FormValue("domain")
	if !slices.Contains(page.Domains, domain) {
		domain = cmp.Or(page.Domains...)
	}
	page.Place = readPlace(r.Form, domain)
	page.May = c.rightsIn(domain)
	f.Data = page
	return page
}

func (c *Console) workspace(r *http.Request, f *frame) error {
	page := c.newWorkspacePage(r, f)
	switch {
	case page.Domains == nil:
		return nil
	case r.Form.Has("id"):
		return c.open(r, page)
	}
	page.Done = notices()[r.FormValue("done")]
	page.Undo = number(r, "undo")
	return c.browse(r, page)
}

// number returns a field that holds an id or a version, or 0.
func number(r *http.Request, field string) int64 {
	n, _ := strconv.ParseInt(r.FormValue(field), 10, 64)
	return n
}

func (c *Console) browse(r *http.Request, page *workspacePage) error {
	at := page.Place
	p := params{Cursor: at.cursor(), Deleted: at.View == deleted, Replaced: at.View == replaced}
	if at.View == archived {
		p.Archived = new(true)
	}
	command := "list"
	if at.Query != "" && page.Searches() {
		command = "search"
		p.Query = at.Query
	} else if !page.May.List {
		return nil
	}
	detail := wicket.Standard
	if at.Domain == docsDomain {
		detail = wicket.Full // only then has a hit its doc's version, and its whole passage
	}
	reply, err := run[[]record](c, r, at.Domain+"/"+command, detail, p)
	page.Records = reply.Data
	page.Next = reply.Next
	return err
}

func (c *Console) open(r *http.Request, page *workspacePage) error {
	stored, err := c.load(r, page.Place.Domain, number(r, "id"))
	if err != nil {
		return errors.Join(err, c.browse(r, page))
	}
	page.show(r, stored)
	return nil
}

// show puts a record on the page: a doc to be read, and any other in its form if it may be saved.
func (p *workspacePage) show(r *http.Request, stored record) {
	p.Record = &stored
	isDoc := p.Place.Domain == docsDomain
	switch {
	case p.May.Save && (!isDoc || r.Form.Has("edit")):
		p.Form = newForm(stored)
	case isDoc:
		p.Doc = markdown.Render(stored.Body, readPassage(r).in(stored.Body))
	}
}
