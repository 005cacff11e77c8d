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

// traits are those of one kind.
type traits struct {
	*record.Table[trait, *trait]
	kind kind
}

func (d *domain) traits(k kind) traits { return traits{d.table, k} }

// find returns the trait with a name, deleted or not. Without a name it returns the active one. It may return nil.
func (all traits) find(s *record.Space, name string) (*trait, error) {
	if strings.TrimSpace(name) == "" {
		return all.First(s, `kind = ? AND chosen > 0 AND deleted = 0 ORDER BY chosen DESC`, string(all.kind))
	}
	return all.First(s, `kind = ? AND name_key = ?`, string(all.kind), record.Fold(name))
}

// need is like find for a trait that must be there.
func (all traits) need(s *record.Space, name string) (*trait, error) {
	found, err := all.find(s, name)
	switch {
	case err != nil || found != nil && found.Deleted == 0:
		return found, err
	case name == "":
		return nil, wicket.Errorf(wicket.NotFound, "no %s is active", all.kind).WithHint("%s_set sets one", all.kind)
	}
	return nil, wicket.Errorf(wicket.NotFound, "there is no %s %.80q", all.kind, name)
}

// save changes the trait with a name, or makes or revives it.
func (all traits) save(s *record.Space, name string, guard record.Guard, edit func(*trait) error) (*trait, error) {
	t, err := all.find(s, name)
	if err != nil {
		return nil, err
	}
	if t == nil {
		t = &trait{kind: all.kind}
		if err := record.SetLine(&t.Title, &name, "the name", record.MaxName); err != nil {
			return nil, err
		}
	}
	if err := all.CheckVersion(t, guard.IfVersion); err != nil {
		return nil, err
	}
	return t, all.Change(s, t, func() error {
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

func (all traits) set(s *record.Space, p setParams) (*wicket.Result, error) {
	active, err := all.find(s, "")
	if err != nil {
		return nil, err
	}
	if p.Body != nil && !record.UnlessFalse(p.Active) && strings.TrimSpace(p.Name) == "" {
		return nil, wicket.Errorf(wicket.Invalid, "name: required for one that is not to be active")
	}
	active = cmp.Or(active, &trait{Head: record.Head{Title: "default"}})
	saved, err := all.save(s, cmp.Or(strings.TrimSpace(p.Name), active.Title), p.Guard, func(t *trait) error {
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
	return all.Reply(s, saved, record.Written), nil
}

type getParams struct {
	Name string `json:"name,omitzero" alias:"title,key"`
}

func (all traits) get(s *record.Space, p getParams) (*wicket.Result, error) {
	found, err := all.need(s, p.Name)
	if err != nil {
		return nil, err
	}
	return all.Reply(s, found, record.Alone), nil
}

type listParams struct {
	Deleted bool `json:"deleted,omitzero" jsonschema:"list the deleted ones instead"`
	record.Page
}

func (all traits) list(s *record.Space, p listParams) (*wicket.Result, error) {
	where := record.Where{}.And("kind = ? AND (deleted > 0) = ?", string(all.kind), p.Deleted)
	return all.List(s, where, p.Page, func(s *record.Space, rows []trait) error {
		active, err := all.find(s, "")
		for i := range rows {
			rows[i].Active = active != nil && rows[i].ID == active.ID
		}
		return err
	})
}

type deleteParams struct {
	Name string `json:"name" alias:"title,key" jsonschema:"its name or key"`
	record.Guard
}

func (all traits) delete(s *record.Space, p deleteParams) (*wicket.Result, error) {
	if err := record.Required("name", p.Name); err != nil {
		return nil, err
	}
	found, err := all.need(s, p.Name)
	if err != nil {
		return nil, err
	}
	if err := all.CheckVersion(found, p.IfVersion); err != nil {
		return nil, err
	}
	deleted := []trait{*found}
	err = all.Delete(s, deleted)
	return all.ReplyDeleted(s, &deleted[0]), err
}
