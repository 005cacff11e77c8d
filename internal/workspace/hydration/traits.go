package hydration

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/record"
)

// A kind is one of the three kinds of trait.
type kind string

const (
	identity   kind = "identity"
	persona    kind = "persona"
	preference kind = "preference"
)

// A trait is an identity, a persona or a preference. Its title is its name or key.
type trait struct {
	record.Head
	record.Text
	// Value is a preference's body, which is JSON.
	Value  jsontext.Value `json:"value,omitzero"`
	Active bool           `json:"active,omitzero"`

	kind kind
	// chosen is greatest for the active one of its kind, and 0 for one that never was.
	chosen int64
}

func (t *trait) Columns() []record.Column {
	return []record.Column{
		record.Col("kind", &t.kind), record.Col("name_key", new(record.Fold(t.Title))),
		record.Col("chosen", &t.chosen), record.Col("body", &t.Body),
	}
}

func (t *trait) Shorten(view record.View) {
	if t.kind == preference {
		t.Value, t.Body = jsontext.Value(t.Body), ""
	}
	t.Text.Shorten(view)
}

// find returns the trait with a name, deleted or not. Without a name it returns the active one. It may return nil.
func (d *domain) find(s *record.Space, k kind, name string) (*trait, error) {
	if strings.TrimSpace(name) == "" {
		return d.table.First(s, `kind = ? AND chosen > 0 AND deleted = 0 ORDER BY chosen DESC`, string(k))
	}
	return d.table.First(s, `kind = ? AND name_key = ?`, string(k), record.Fold(name))
}

// need is like find for a trait that must be there.
func (d *domain) need(s *record.Space, k kind, name string) (*trait, error) {
	found, err := d.find(s, k, name)
	switch {
	case err != nil || found != nil && found.Deleted == 0:
		return found, err
	case name == "":
		return nil, wicket.Errorf(wicket.NotFound, "no %s is active", k).WithHint("%s_set sets one", k)
	}
	return nil, wicket.Errorf(wicket.NotFound, "there is no %s %.80q", k, name)
}

// save changes the trait with a name, or makes or revives it.
func (d *domain) save(
	s *record.Space, k kind, name string, guard record.Guard, edit func(*trait) error,
) (*trait, error) {
	t, err := d.find(s, k, name)
	if err != nil {
		return nil, err
	}
	if t == nil {
		t = &trait{kind: k}
		if err := record.SetLine(&t.Title, &name, "the name", record.MaxName); err != nil {
			return nil, err
		}
	}
	if err := d.table.CheckVersion(t, guard.IfVersion); err != nil {
		return nil, err
	}
	return t, d.table.Change(s, t, func() error {
		t.Deleted = 0
		return edit(t)
	})
}

type setParams struct {
	Body   *string `json:"body,omitzero" alias:"content,text,description,bio,instructions" jsonschema:"required for a new one"`
	Name   string  `json:"name,omitzero" alias:"title,key" jsonschema:"by default the active one"`
	Active *bool   `json:"active,omitzero" jsonschema:"false to save it without making it the active one"`
	record.Guard
}

func (d *domain) setter(k kind) func(*record.Space, setParams) (*wicket.Result, error) {
	return func(s *record.Space, p setParams) (*wicket.Result, error) {
		active, err := d.find(s, k, "")
		if err != nil {
			return nil, err
		}
		if p.Body != nil && !record.UnlessFalse(p.Active) && strings.TrimSpace(p.Name) == "" {
			return nil, wicket.Errorf(wicket.Invalid, "name: required for one that is not to be active")
		}
		active = cmp.Or(active, &trait{Head: record.Head{Title: "default"}})
		saved, err := d.save(s, k, cmp.Or(strings.TrimSpace(p.Name), active.Title), p.Guard, func(t *trait) error {
			t.Active = record.UnlessFalse(p.Active)
			if !t.Active {
				t.chosen = 0
			} else if t.ID == 0 || t.ID != active.ID {
				t.chosen = active.chosen + 1
			}
			// A call with only a body may have meant to add to the text.
			if p.Body != nil && !strings.Contains(*p.Body, t.Body) {
				s.Note("it replaced this text, so set both together if that still holds: %s", t.Body)
			}
			if err := record.SetText(&t.Body, p.Body, "body", record.MaxRemark); err != nil {
				return err
			}
			return record.Required("body", t.Body)
		})
		if err != nil {
			return nil, err
		}
		return d.table.Reply(s, saved, record.Written), nil
	}
}

type getParams struct {
	Name string `json:"name,omitzero" alias:"title,key"`
}

func (d *domain) getter(k kind) func(*record.Space, getParams) (*wicket.Result, error) {
	return func(s *record.Space, p getParams) (*wicket.Result, error) {
		found, err := d.need(s, k, p.Name)
		if err != nil {
			return nil, err
		}
		return d.table.Reply(s, found, record.Alone), nil
	}
}

type listParams struct {
	Deleted bool `json:"deleted,omitzero" jsonschema:"list the deleted ones instead"`
	record.Page
}

func (d *domain) lister(k kind) func(*record.Space, listParams) (*wicket.Result, error) {
	return func(s *record.Space, p listParams) (*wicket.Result, error) {
		where := record.Where{}.And("kind = ? AND (deleted > 0) = ?", string(k), p.Deleted)
		return d.table.List(s, where, p.Page, func(s *record.Space, traits []trait) error {
			active, err := d.find(s, k, "")
			for i := range traits {
				traits[i].Active = active != nil && traits[i].ID == active.ID
			}
			return err
		})
	}
}

type deleteParams struct {
	Name string `json:"name" alias:"title,key" jsonschema:"its name or key"`
	record.Guard
}

func (d *domain) deleter(k kind) func(*record.Space, deleteParams) (*wicket.Result, error) {
	return func(s *record.Space, p deleteParams) (*wicket.Result, error) {
		if err := record.Required("name", p.Name); err != nil {
			return nil, err
		}
		found, err := d.need(s, k, p.Name)
		if err != nil {
			return nil, err
		}
		if err := d.table.CheckVersion(found, p.IfVersion); err != nil {
			return nil, err
		}
		deleted := []trait{*found}
		err = d.table.Delete(s, deleted)
		return d.table.ReplyDeleted(s, &deleted[0]), err
	}
}
