package memory

import (
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/record"
)

type getParams struct {
	ID int64 `json:"id"`
}

func (m *Store) get(s *record.Space, p getParams) (*wicket.Result, error) {
	memory, err := m.table.Get(s, p.ID, 0)
	if err != nil {
		return nil, err
	}
	if memory.expired(s) {
		s.Note("it has expired")
	}
	const shown = 50
	if memory.Links, err = linksOf(s, []int64{p.ID}, shown+1); err != nil {
		return nil, err
	}
	if len(memory.Links) > shown {
		memory.Links = memory.Links[:shown]
		s.Note("related lists the rest of its links")
	}
	return m.table.Reply(s, memory, record.Alone), nil
}

// filter is the parameters that narrow memories, beyond those of every record.
type filter struct {
	Scope         string       `json:"scope,omitzero"`
	Type          string       `json:"memoryType,omitzero" alias:"type,kind"`
	UserID        string       `json:"userId,omitzero"`
	ChatID        string       `json:"chatId,omitzero"`
	Pinned        *bool        `json:"pinned,omitzero"`
	MinImportance record.Level `json:"minImportance,omitzero" jsonschema:"low, medium, high, or 1 to 10"`
	Archived      bool         `json:"archived,omitzero" jsonschema:"the archived ones instead"`
}

func (f filter) add(where record.Where) record.Where {
	where = where.Is("scope", record.Fold(f.Scope)).Is("type", record.Fold(f.Type)).
		Is("user_id", strings.TrimSpace(f.UserID)).Is("chat_id", strings.TrimSpace(f.ChatID))
	switch {
	case f.Pinned == nil:
	case *f.Pinned:
		where = where.Only("pinned")
	default:
		where = where.And("NOT pinned")
	}
	if f.MinImportance != 0 {
		where = where.Only("importance >= ?", int(f.MinImportance))
	}
	if f.Archived {
		where = where.Only("archived")
	}
	return where
}

// current leaves out expired memories, and archived ones unless they are asked for.
func current(s *record.Space, where record.Where, archived bool) record.Where {
	if !archived {
		where = where.And("NOT archived")
	}
	return where.And("(expires = 0 OR expires > ?)", int64(s.Now))
}

type listParams struct {
	record.Listing
	filter
}

func (m *Store) list(s *record.Space, p listParams) (*wicket.Result, error) {
	where, err := p.Where(s)
	if err != nil {
		return nil, err
	}
	if !p.Deleted {
		where = current(s, where, p.Archived)
	}
	return m.table.List(s, p.add(where), p.Page, nil)
}

type searchParams struct {
	record.Search
	filter
}

func (m *Store) search(s *record.Space, p searchParams) (*wicket.Result, error) {
	where, err := p.Where(s)
	if err != nil {
		return nil, err
	}
	hits, limit, after, err := m.corpus(&Memory{Archived: p.Archived}).Find(s, p.Search, p.add(current(s, where, p.Archived)))
	if err != nil {
		return nil, err
	}
	found, hits, err := m.table.Load(s, hits)
	if err != nil {
		return nil, err
	}
	view := record.View{Detail: s.Detail, Query: p.Query}
	return record.Rows(s, len(hits), limit, func(i int) Memory { return record.Show(found[hits[i].ID()], view) }, after), nil
}

// Brief returns up to limit of the pinned memories, the most important first, or
// of the others, the newest first, and how many there are.
func (m *Store) Brief(s *record.Space, where record.Where, pinned bool, limit int) ([]Memory, int, error) {
	where, order := filter{Pinned: &pinned}.add(current(s, where, false)), "id DESC"
	if pinned {
		order = "importance DESC, id DESC"
	}
	return m.table.Some(s, where, order, limit)
}
