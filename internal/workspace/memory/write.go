package memory

import (
	"cmp"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/record"
)

// fields are the parameters that add and update share.
type fields struct {
	record.Edit
	Date       *record.Lookback `json:"date,omitzero" jsonschema:"when the fact held, if not today: an ISO 8601 date or time, or one such as yesterday"`
	Scope      *string          `json:"scope,omitzero" jsonschema:"where it applies, in your own words, such as global or project"`
	Type       *string          `json:"memoryType,omitzero" alias:"type,kind" jsonschema:"what it is, in your own words, such as fact or decision"`
	Importance *record.Level    `json:"importance,omitzero" jsonschema:"low, medium (the default), high, or 1 (lowest) to 10"`
	Pinned     *bool            `json:"pinned,omitzero"`
	Expires    *record.Date     `json:"ttlIso,omitzero" alias:"ttl,expires,expiresAt" jsonschema:"when it expires: an ISO 8601 date, time, or duration such as P30D; empty for never"`
	UserID     *string          `json:"userId,omitzero" jsonschema:"the person that it is about"`
	ChatID     *string          `json:"chatId,omitzero" jsonschema:"the chat that it comes from"`
	SourceKind *string          `json:"sourceKind,omitzero" jsonschema:"what it comes from, such as file or url"`
	SourceRef  *string          `json:"sourceRef,omitzero" jsonschema:"the path, URL or id of that source"`
}

func (f fields) apply(s *record.Space, m *Memory, body *string) error {
	record.SetLevel(s, &m.Importance, f.Importance, "importance")
	record.Set(&m.Pinned, f.Pinned)
	if f.Expires != nil {
		m.Expires = f.Expires.End
		if m.expired(s) {
			s.Note("ttlIso is in the past, so it has expired")
		}
	}
	if f.Date != nil {
		m.setDate(*f.Date)
	}
	rewritten := m.ID != 0 && body != nil && *body != m.Body
	if rewritten && m.Date == "" {
		m.heldAt = s.Now
	}
	if err := record.SetText(&m.Body, body, "body", record.MaxBody); err != nil {
		return wicket.Errorf(wicket.TooLarge, "%v", err).WithHint("keep long text in docs")
	}
	if err := record.Required("body", m.Body); err != nil {
		return err
	}
	err := cmp.Or( // These only check a text and set a field, so it does no harm that all of them run.
		record.SetLabel(&m.Scope, f.Scope, "scope"),
		record.SetLabel(&m.Type, f.Type, "memoryType"),
		record.SetLine(&m.UserID, f.UserID, "userId", record.MaxName),
		record.SetLine(&m.ChatID, f.ChatID, "chatId", record.MaxName),
		record.SetLine(&m.SourceKind, f.SourceKind, "sourceKind", record.MaxName),
		record.SetLine(&m.SourceRef, f.SourceRef, "sourceRef", 4096),
	)
	if err != nil {
		return err
	}
	return f.Apply(s, &m.Head)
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
	noteReplaced(s, memory)
	s.NoteUnchanged(before, memory.Head)
	return m.table.Reply(s, memory, record.Written), nil
}

type pinParams struct {
	record.ByID
	Pinned *bool `json:"pinned,omitzero" jsonschema:"false to unpin"`
}

func (m *Store) pin(s *record.Space, p pinParams) (*wicket.Result, error) {
	return m.table.Update(s, p.ByID, func(memory *Memory) error {
		memory.Pinned = record.UnlessFalse(p.Pinned)
		return nil
	})
}

type archiveParams struct {
	record.ByID
	Archived *bool `json:"archived,omitzero" jsonschema:"false to bring it back"`
}

func (m *Store) setArchived(s *record.Space, p archiveParams) (*wicket.Result, error) {
	return m.table.Update(s, p.ByID, func(memory *Memory) error {
		memory.Archived = record.UnlessFalse(p.Archived)
		return nil
	})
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
