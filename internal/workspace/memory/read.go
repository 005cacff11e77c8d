package memory

import (
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/pager"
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
	noteReplaced(s, memory)
	const shown = 50
	links, err := linksOf(s, []int64{p.ID}, shown+1)
	if err != nil {
		return nil, err
	}
	room := s.Budget()
	room.Spend(memory)
	memory.Links = pager.Rows(room, min(len(links), shown), func(i int) Link { return links[i] })
	if len(links) > len(memory.Links) {
		s.Note("related lists the rest of its links")
	}
	return m.table.Reply(s, memory, record.Alone), nil
}

// filter is the parameters that narrow memories, beyond those of every record.
type filter struct {
	Key           string       `json:"key,omitzero"`
	Scope         string       `json:"scope,omitzero"`
	Type          string       `json:"memoryType,omitzero" alias:"type,kind"`
	UserID        string       `json:"userId,omitzero"`
	ChatID        string       `json:"chatId,omitzero"`
	Pinned        *bool        `json:"pinned,omitzero"`
	MinImportance record.Level `json:"minImportance,omitzero" jsonschema:"low, medium, high, or 1 to 10"`
	Archived      bool         `json:"archived,omitzero" jsonschema:"the archived ones instead"`
	Replaced      bool         `json:"replaced,omitzero" jsonschema:"the replaced ones instead"`
}

func (f filter) add(s *record.Space, where record.Where) record.Where {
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
	if f.Replaced {
		where = where.Only("replaced_by > 0")
	}
	switch key := record.Fold(f.Key); {
	case key == "":
	case f.Replaced:
		where = where.Only("name = ?", key)
	default:
		where = where.Only(`id IN (SELECT `+currentSQL+` FROM `+keyed+`)`, s.Workspace, key)
	}
	return where
}

// Current confines where to the memories that lists show: those that are not replaced, archived or expired.
func Current(s *record.Space, where record.Where) record.Where { return filter{}.listed(s, where) }

// listed is like Current, but for the replaced or archived memories if those are asked for.
func (f filter) listed(s *record.Space, where record.Where) record.Where {
	if !f.Replaced {
		where = where.And("replaced_by = 0")
	}
	return f.searched(s, where)
}

// searched is like listed, but lets replaced memories pass, for a search to follow to their successors.
func (f filter) searched(s *record.Space, where record.Where) record.Where {
	if !f.Archived {
		where = where.And("NOT archived")
	}
	return where.And("(expires = 0 OR expires > ?)", int64(s.Now))
}

// narrow returns a filter's conditions on memories, which since and until test by their dates.
func narrow(s *record.Space, f record.Filter, condition string) (record.Where, error) {
	return f.Narrow(s, record.DatedBy(filteredSQL).And(condition))
}

type listParams struct {
	record.Listing
	filter
}

func (m *Store) list(s *record.Space, p listParams) (*wicket.Result, error) {
	where, err := narrow(s, p.Filter, p.State())
	if err != nil {
		return nil, err
	}
	if !p.Deleted {
		where = p.listed(s, where)
	}
	return m.table.List(s, p.add(s, where), p.Page, nil)
}

type searchParams struct {
	record.Search
	filter
}

func (m *Store) search(s *record.Space, p searchParams) (*wicket.Result, error) {
	where, err := narrow(s, p.Filter, "deleted = 0")
	if err != nil {
		return nil, err
	}
	corpus := *m.corpus(&Memory{Archived: p.Archived})
	if p.Replaced || p.Archived {
		corpus.Successor, corpus.Reorder = "", nil
		where = p.listed(s, where)
	} else {
		where = p.searched(s, where)
	}
	hits, limit, after, err := corpus.Find(s, p.Search, p.add(s, where))
	if err != nil {
		return nil, err
	}
	found, hits, err := m.table.Load(s, hits)
	if err != nil {
		return nil, err
	}
	view := record.View{Detail: s.Detail, Query: p.Query}
	row := func(i int) Memory { return record.Show(found[hits[i].ID()], view) }
	return record.Rows(s, len(hits), limit, row, after), nil
}

// Brief returns up to limit of the pinned memories, the most important first, or
// of the others, the newest first, and how many there are.
func (m *Store) Brief(s *record.Space, where record.Where, pinned bool, limit int) ([]Memory, int, error) {
	where = filter{Pinned: &pinned}.add(s, Current(s, where))
	order := "id DESC"
	if pinned {
		order = "importance DESC, id DESC"
	}
	return m.table.Some(s, where, order, limit)
}
