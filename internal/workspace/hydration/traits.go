// Package hydration is the domain that gives an agent its bearings in one call,
// and keeps the identities, personas and preferences that are part of them.
package hydration

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/docs"
	"wicket.example/wicket/internal/workspace/memory"
	"wicket.example/wicket/internal/workspace/record"
	"wicket.example/wicket/internal/workspace/tasks"
)

const maxTrait = 16 << 10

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
	return []record.Column{record.Col("kind", &t.kind), record.Col("name_key", new(record.Fold(t.Title))), record.Col("chosen", &t.chosen), record.Col("body", &t.Body)}
}

func (t *trait) Shorten(view record.View) {
	if t.kind == preference {
		t.Value, t.Body = jsontext.Value(t.Body), ""
	}
	t.Text.Shorten(view)
}

type domain struct {
	table    *record.Table[trait, *trait]
	memories *memory.Store
	tasks    *tasks.Store
	docs     *docs.Store
	visible  record.Visible
}

// New returns the domain "hydration". It does no I/O.
func New(store *db.Store, memories *memory.Store, tasks *tasks.Store, docs *docs.Store, visible record.Visible) *wicket.Domain {
	d := &domain{&record.Table[trait, *trait]{Store: store, Name: "traits", Noun: "identity, persona or preference"}, memories, tasks, docs, visible}
	hydrate := record.Op(store, "hydrate", wicket.Read, "Load identity, persona, preferences, pinned and recent memories, open tasks and pinned docs, within a token budget.", d.hydrate)
	hydrate.Keywords = "context start resume briefing"
	operations := []*wicket.Operation{hydrate}
	operations = append(operations, d.commands(identity, "who the agent or its user is")...)
	operations = append(operations, d.commands(persona, "how the agent behaves and speaks")...)
	return &wicket.Domain{
		Name:         "hydration",
		Description:  "Load context as a chat starts",
		Instructions: "There can be many identities and personas, each with a name. The one that was set last is active, and hydrate returns it.",
		Operations: append(operations,
			record.Op(store, "preferences_set", wicket.Write, "Set one of the user's preferences, or several, and leave the others alone.", record.Atomic(d.setPreferences)).Common("key", "value"),
			record.Unlisted(record.Op(store, "preferences_get", wicket.Read, "Read one preference, or all.", d.getPreferences)),
			record.Unlisted(record.Op(store, "preferences_list", wicket.Read, "List preferences with their ids and versions, newest first.", d.lister(preference))),
			record.Unlisted(record.Op(store, "preferences_delete", wicket.Write, "Delete a preference. restore undoes it.", record.Atomic(d.deleter(preference)))),
			record.Unlisted(record.HistoryOp(d.table)),
			record.RestoreOp[record.ByID](d.table),
			record.PurgeOp[record.ByID](d.table),
		),
	}
}

func (d *domain) commands(k kind, meaning string) []*wicket.Operation {
	store, name := d.table.Store, string(k)
	return []*wicket.Operation{
		record.Op(store, name+"_set", wicket.Write, "Set the "+name+": "+meaning+".", record.Atomic(d.setter(k))).Common("body"),
		record.Unlisted(record.Op(store, name+"_get", wicket.Read, "Read the active "+name+", or the one with a name.", d.getter(k))),
		record.Unlisted(record.Op(store, name+"_list", wicket.Read, "List every "+name+", newest first.", d.lister(k))),
		record.Unlisted(record.Op(store, name+"_delete", wicket.Write, "Delete one "+name+". restore undoes it.", record.Atomic(d.deleter(k)))),
	}
}

// find returns the trait with a name, deleted or not, or with no name the active one. It returns nil for none.
func (d *domain) find(s *record.Space, k kind, name string) (*trait, error) {
	condition, args := `kind = ? AND name_key = ?`, []any{string(k), record.Fold(name)}
	if strings.TrimSpace(name) == "" {
		condition, args = `kind = ? AND chosen > 0 AND deleted = 0 ORDER BY chosen DESC LIMIT 1`, args[:1]
	}
	found, err := d.table.Select(s, condition, args...)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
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
func (d *domain) save(s *record.Space, k kind, name string, guard record.Guard, edit func(*trait) error) (*trait, error) {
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
	return t, d.table.Change(s, t, func() error { t.Deleted = 0; return edit(t) })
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
		if p.Body != nil && p.Active != nil && !*p.Active && strings.TrimSpace(p.Name) == "" {
			return nil, wicket.Errorf(wicket.Invalid, "name: required for one that is not to be active")
		}
		active = cmp.Or(active, &trait{Head: record.Head{Title: "default"}})
		saved, err := d.save(s, k, cmp.Or(strings.TrimSpace(p.Name), active.Title), p.Guard, func(t *trait) error {
			if t.Active = p.Active == nil || *p.Active; !t.Active {
				t.chosen = 0
			} else if t.ID == 0 || t.ID != active.ID {
				t.chosen = active.chosen + 1
			}
			// A call with only a body may have meant to add to the text.
			if p.Body != nil && !strings.Contains(*p.Body, t.Body) {
				s.Note("it replaced this text, so set both together if that still holds: %s", t.Body)
			}
			if err := record.SetText(&t.Body, p.Body, "body", maxTrait); err != nil {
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
		found, err := d.need(s, k, p.Name)
		if err := cmp.Or(record.Required("name", p.Name), err); err != nil {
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
