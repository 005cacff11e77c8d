package console

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/gate/dispatch"
)

// A record is what the page shows of a memory, a task or a doc.
type record struct {
	ID      int64    `json:"id"`
	Title   string   `json:"title"`
	Body    string   `json:"body"`
	Summary string   `json:"summary"`
	Passage string   `json:"passage"`
	Project string   `json:"projectKey"`
	Tags    []string `json:"tags"`
	Status  string   `json:"status"`
	Pinned  bool     `json:"pinned"`
	Version int64    `json:"version"`
}

type workspacePage struct {
	Domains []string // those that are on and that the caller may see
	Domain  string
	Query   string
	Deleted bool
	Records []record
	Next    string
	Editing *record
	// Undo is the id of the record that was just deleted.
	Undo string
}

// params are those of the commands that the page runs.
type params struct {
	ID        string  `json:"id,omitzero"`
	Query     string  `json:"query,omitzero"`
	Cursor    string  `json:"cursor,omitzero"`
	Deleted   bool    `json:"deleted,omitzero"`
	Title     *string `json:"title,omitzero"`
	Body      *string `json:"body,omitzero"`
	Status    string  `json:"status,omitzero"`
	IfVersion string  `json:"ifVersion,omitzero"`
}

// run calls an operation through dispatch, and returns its data as a T.
func run[T any](
	c *Console, r *http.Request, name string, detail wicket.Detail, p params,
) (reply envelope.Reply[T], err error) {
	arguments, err := json.Marshal(p)
	if err != nil {
		return reply, err
	}
	target := c.app.Dispatcher.Resolve(r.Context(), c.session, name)
	request := dispatch.Request{Target: target, Arguments: arguments, Detail: detail, Route: route}
	result, err := c.app.Dispatcher.Run(r.Context(), c.session, request)
	if err != nil {
		return reply, err
	}
	return envelope.As[T](target.Name, result)
}

func (c *Console) newWorkspacePage(r *http.Request, f *frame) *workspacePage {
	page := &workspacePage{Query: strings.TrimSpace(r.FormValue("query")), Deleted: r.FormValue("deleted") != ""}
	for _, name := range []string{"memory", "tasks", "docs"} {
		if section := c.access().Section(name); section != nil && !section.Upstream {
			page.Domains, page.Domain = append(page.Domains, name), cmp.Or(page.Domain, name)
		}
	}
	if slices.Contains(page.Domains, r.FormValue("domain")) {
		page.Domain = r.FormValue("domain")
	}
	f.Data = page
	return page
}

func (c *Console) workspace(r *http.Request, f *frame) error {
	page := c.newWorkspacePage(r, f)
	if id := r.FormValue("id"); id != "" && page.Domain != "" {
		record, err := c.whole(r, page.Domain, id)
		if err == nil {
			page.Editing = &record
		}
		return err
	}
	return c.browse(r, page)
}

func (c *Console) whole(r *http.Request, domain, id string) (record, error) {
	reply, err := run[record](c, r, domain+"/get", wicket.Full, params{ID: id})
	whole := reply.Data
	// A long body comes in pages.
	for err == nil && reply.Next != "" && domain != "tasks" {
		reply, err = run[record](c, r, domain+"/get", wicket.Full, params{ID: id, Cursor: reply.Next})
		whole.Body += reply.Data.Body
	}
	return whole, err
}

func (c *Console) browse(r *http.Request, page *workspacePage) error {
	if page.Domain == "" {
		return nil
	}
	cmd, p := "/list", params{Cursor: r.FormValue("cursor"), Deleted: page.Deleted}
	if page.Query != "" && !page.Deleted {
		cmd, p.Query = "/search", page.Query
	}
	reply, err := run[[]record](c, r, page.Domain+cmd, wicket.Standard, p)
	page.Records, page.Next = reply.Data, reply.Next
	return err
}

func (c *Console) change(r *http.Request, f *frame) error {
	page, id := c.newWorkspacePage(r, f), r.PostFormValue("id")
	var err error
	switch action := r.PostFormValue("action"); {
	case page.Domain != r.PostFormValue("domain"):
		return errors.New("that domain is not on")
	case action == "save":
		if err := c.save(r, page); err != nil {
			return err
		}
		f.Notice = "Saved."
	case action == "delete", action == "restore":
		_, err = run[record](c, r, page.Domain+"/"+action, wicket.Minimal, params{ID: id})
		if err == nil && action == "delete" {
			f.Notice, page.Undo = "Deleted.", id
		} else if err == nil {
			f.Notice = "Restored."
		}
	default:
		return fmt.Errorf("no action %q", action)
	}
	return errors.Join(err, c.browse(r, page))
}

// save writes the fields that were changed. If that fails, the form comes back as it was typed.
func (c *Console) save(r *http.Request, page *workspacePage) error {
	p := params{ID: r.PostFormValue("id"), IfVersion: r.PostFormValue("version")}
	typed := record{
		Title:  r.PostFormValue("title"),
		Body:   strings.ReplaceAll(r.PostFormValue("body"), "\r\n", "\n"),
		Status: r.PostFormValue("status"),
	}
	_, _ = fmt.Sscan(p.ID+" "+p.IfVersion, &typed.ID, &typed.Version)
	page.Editing = &typed
	old, err := c.whole(r, page.Domain, p.ID)
	if err != nil {
		return err
	}
	// A browser sends every line end as CRLF, whatever the record has.
	body := typed.Body
	if strings.Contains(old.Body, "\r\n") {
		body = strings.ReplaceAll(body, "\n", "\r\n")
	}
	if typed.Body != strings.ReplaceAll(old.Body, "\r\n", "\n") {
		p.Body = &body
	}
	if typed.Title != old.Title {
		p.Title = &typed.Title
	}
	if typed.Status != old.Status {
		p.Status = typed.Status
	}
	cmd := "/upsert"
	if page.Domain == "memory" {
		cmd = "/update"
	}
	_, err = run[record](c, r, page.Domain+cmd, wicket.Minimal, p)
	if err == nil {
		page.Editing = nil
	}
	return err
}
