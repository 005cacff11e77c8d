package memory

import (
	"cmp"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/record"
)

// fields are the parameters that add and update share.
type fields struct {
	record.Edit
	Scope      *string       `json:"scope,omitzero" jsonschema:"where it applies, in your own words, such as global or project"`
	Type       *string       `json:"memoryType,omitzero" alias:"type,kind" jsonschema:"what it is, in your own words, such as fact or decision"`
	Importance *record.Level `json:"importance,omitzero" jsonschema:"low, medium (the default), high, or 1 (lowest) to 10"`
	Pinned     *bool         `json:"pinned,omitzero"`
	Expires    *record.Date  `json:"ttlIso,omitzero" alias:"ttl,expires,expiresAt" jsonschema:"when it expires: an ISO 8601 date, time, or duration such as P30D; empty for never"`
	UserID     *string       `json:"userId,omitzero" jsonschema:"the person that it is about"`
	ChatID     *string       `json:"chatId,omitzero" jsonschema:"the chat that it comes from"`
	SourceKind *string       `json:"sourceKind,omitzero" jsonschema:"what it comes from, such as file or url"`
	SourceRef  *string       `json:"sourceRef,omitzero" jsonschema:"the path, URL or id of that source"`
}

func (f fields) apply(s *record.Space, m *Memory, body *string) error {
	record.SetLevel(s, &m.Importance, f.Importance, "importance")
	record.Set(&m.Pinned, f.Pinned)
	if f.Expires != nil {
		if m.Expires = f.Expires.End; m.expired(s) {
			s.Note("ttlIso is in the past, so it has expired")
		}
	}
	if err := record.SetText(&m.Body, body, "body", record.MaxBody); err != nil {
		return wicket.Errorf(wicket.TooLarge, "%v", err).WithHint("keep long text in docs")
	}
	if err := record.Required("body", m.Body); err != nil {
		return err
	}
	return cmp.Or(
		record.SetLabel(&m.Scope, f.Scope, "scope"),
		record.SetLabel(&m.Type, f.Type, "memoryType"),
		record.SetLine(&m.UserID, f.UserID, "userId", record.MaxName),
		record.SetLine(&m.ChatID, f.ChatID, "chatId", record.MaxName),
		record.SetLine(&m.SourceKind, f.SourceKind, "sourceKind", record.MaxName),
		record.SetLine(&m.SourceRef, f.SourceRef, "sourceRef", 4096),
		f.Apply(s, &m.Head),
	)
}

type addParams struct {
	Body string `json:"body" alias:"content,text" jsonschema:"what to remember"`
	fields
}

func (m *Store) add(s *record.Space, p addParams) (*wicket.Result, error) {
	memory, known, err := m.keep(s, p, Memory{})
	if err != nil {
		return nil, err
	}
	if known {
		s.Note("already remembered")
	}
	return m.table.Reply(s, memory, record.Written), nil
}

// keep saves the memory that p makes of start. If the same one is known, that
// gains what is new instead, and loses nothing: no tag, no pin and no time to live.
func (m *Store) keep(s *record.Space, p addParams, start Memory) (_ *Memory, known bool, err error) {
	fresh := &start
	fresh.Importance = record.Medium
	if err := p.apply(s, fresh, &p.Body); err != nil {
		return nil, false, err
	}
	alike, err := m.table.Select(s, `fingerprint = ?`, fresh.fingerprint())
	if err != nil {
		return nil, false, err
	}
	alike = slices.DeleteFunc(alike, func(other Memory) bool { return other.identity() != fresh.identity() })
	if len(alike) == 0 {
		return fresh, false, m.table.Change(s, fresh, func() error { return nil })
	}
	old := new(slices.MinFunc(alike, func(a, b Memory) int { return cmp.Compare(a.Deleted, b.Deleted) }))
	return old, old.Deleted == 0, m.table.Change(s, old, func() error {
		if old.Deleted != 0 {
			old.Tags, old.Pinned, old.Importance, old.Expires = nil, false, fresh.Importance, fresh.Expires
		}
		record.Set(&old.Importance, p.Importance)
		old.Deleted, old.Archived, old.Pinned = 0, old.Archived && fresh.Archived, old.Pinned || fresh.Pinned
		old.Type, old.SourceKind, old.SourceRef = cmp.Or(fresh.Type, old.Type), cmp.Or(fresh.SourceKind, old.SourceKind), cmp.Or(fresh.SourceRef, old.SourceRef)
		if old.Expires != 0 && (fresh.Expires == 0 || fresh.Expires > old.Expires) {
			old.Expires = fresh.Expires
		}
		return record.Edit{Tags: new([]string(slices.Concat(old.Tags, fresh.Tags)))}.Apply(s, &old.Head)
	})
}

type updateParams struct {
	ID   int64   `json:"id"`
	Body *string `json:"body,omitzero" alias:"content,text"`
	fields
	record.Guard
}

func (m *Store) update(s *record.Space, p updateParams) (*wicket.Result, error) {
	memory, err := m.table.Get(s, p.ID, p.IfVersion)
	if err != nil {
		return nil, err
	}
	before := memory.Head
	if err := m.table.Change(s, memory, func() error { return p.apply(s, memory, p.Body) }); err != nil {
		return nil, err
	}
	s.NoteUnchanged(before, memory.Head)
	return m.table.Reply(s, memory, record.Written), nil
}

type pinParams struct {
	record.ByID
	Pinned *bool `json:"pinned,omitzero" jsonschema:"false to unpin"`
}

func (m *Store) pin(s *record.Space, p pinParams) (*wicket.Result, error) {
	return m.table.Update(s, p.ByID, func(memory *Memory) error { memory.Pinned = p.Pinned == nil || *p.Pinned; return nil })
}

type archiveParams struct {
	record.ByID
	Archived *bool `json:"archived,omitzero" jsonschema:"false to bring it back"`
}

func (m *Store) shelve(s *record.Space, p archiveParams) (*wicket.Result, error) {
	return m.table.Update(s, p.ByID, func(memory *Memory) error { memory.Archived = p.Archived == nil || *p.Archived; return nil })
}

func (m *Store) embed(s *record.Space, p record.Embed) (*wicket.Result, error) {
	if p.ID == 0 {
		return m.live.Embed(s, nil)
	}
	memory, err := m.table.Get(s, p.ID, 0)
	if err != nil {
		return nil, err
	}
	return m.live.Embed(s, []string{memory.text()})
}
