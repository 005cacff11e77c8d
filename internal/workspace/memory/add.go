package memory

import (
	"cmp"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/record"
)

type addParams struct {
	Body       string  `json:"body" alias:"content,text" jsonschema:"what to remember"`
	Key        string  `json:"key,omitzero" jsonschema:"a name for the fact; it replaces the memory that has this key"`
	Supersedes []int64 `json:"supersedes,omitzero" alias:"replaces" jsonschema:"the ids of memories that it replaces"`
	fields
}

// fill sets the fields of a new memory.
func (p addParams) fill(s *record.Space, memory *Memory) error {
	memory.Key = record.Fold(p.Key)
	if memory.Key != "" {
		if err := record.CheckKey(memory.Key); err != nil {
			return err
		}
	}
	if len(p.Supersedes) > record.MaxItems {
		return wicket.Errorf(wicket.TooLarge, "supersedes: the limit is %d memories", record.MaxItems)
	}
	memory.Importance = record.Medium
	return p.apply(s, memory, &p.Body)
}

// inherit gives a new memory the place of the one that it replaces, where the parameters name none.
func (p addParams) inherit(fresh, old *Memory) {
	fresh.Key = cmp.Or(fresh.Key, old.Key)
	inheritUnless(p.ProjectKey, &fresh.Project, old.Project)
	inheritUnless(p.Scope, &fresh.Scope, old.Scope)
	inheritUnless(p.UserID, &fresh.UserID, old.UserID)
	inheritUnless(p.Type, &fresh.Type, old.Type)
	inheritUnless(p.Tags, &fresh.Tags, old.Tags)
	inheritUnless(p.Importance, &fresh.Importance, old.Importance)
}

func inheritUnless[P, T any](given *P, field *T, inherited T) {
	if given == nil {
		*field = inherited
	}
}

func (m *Store) add(s *record.Space, p addParams) (*wicket.Result, error) {
	var memory *Memory
	var known bool
	err := s.Write(func() (err error) {
		memory, known, err = m.remember(s, p)
		return err
	})
	if err != nil {
		return nil, err
	}
	switch {
	case known && memory.ReplacedBy != 0:
		s.Note(`already remembered, and replaced by memory %d; if it holds again, add it with "supersedes":%[1]d`,
			memory.ReplacedBy)
	case known:
		s.Note("already remembered")
	case memory.ReplacedBy != 0:
		s.Note("it went into history, since memory %d is later", memory.ReplacedBy)
	case memory.Supersedes == nil && s.Detail != wicket.Minimal:
		m.nameSimilar(s, memory)
	}
	return m.table.Reply(s, memory, record.Written), nil
}

// remember saves a memory, unless the same one is known, and has it replace those that it names.
func (m *Store) remember(s *record.Space, p addParams) (memory *Memory, known bool, err error) {
	fresh := &Memory{Head: record.Head{Created: s.Now}}
	if err := p.fill(s, fresh); err != nil {
		return nil, false, err
	}
	named, err := m.namedBy(s, p)
	if err != nil {
		return nil, false, err
	}
	twin, err := m.twinOf(s, p, fresh)
	if err == nil && twin == nil && named != nil {
		p.inherit(fresh, &named[0])
		twin, err = m.twinOf(s, p, fresh)
	}
	if err != nil {
		return nil, false, err
	}
	if twin != nil {
		memory = twin
		known = twin.Deleted == 0
		err = m.merge(s, twin, fresh, p.Importance)
	} else {
		memory = fresh
		err = m.insert(s, p, fresh)
	}
	if err != nil || memory.ReplacedBy != 0 {
		return memory, known, err
	}
	for i := range named {
		if err := m.takeOver(s, memory, &named[i], p.Pinned); err != nil {
			return nil, false, err
		}
	}
	return memory, known, m.takeKey(s, memory, p.Pinned, twin == nil)
}

// namedBy returns the memories that an add supersedes. One that was replaced already stands for its successor.
func (m *Store) namedBy(s *record.Space, p addParams) (named []Memory, err error) {
	for _, id := range p.Supersedes {
		current, err := m.currentOf(s, id)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(named, func(other Memory) bool { return other.ID == current.ID }) {
			named = append(named, *current)
		}
	}
	return named, nil
}

// insert saves a new memory, with what it inherits from the one that has its key.
func (m *Store) insert(s *record.Space, p addParams, fresh *Memory) error {
	holders, err := m.holdersOfKey(s, fresh)
	if err != nil {
		return err
	}
	holders = slices.DeleteFunc(holders, func(other Memory) bool { return other.Deleted != 0 })
	if len(holders) > 0 && len(p.Supersedes) == 0 {
		// A key stays where it is, so these three are not inherited.
		p.ProjectKey = &fresh.Project
		p.Scope = &fresh.Scope
		p.UserID = &fresh.UserID
		p.inherit(fresh, &holders[0])
	}
	return m.table.Insert(s, fresh)
}

// takeKey makes a current memory the only one with its key, unless one with a later date has it.
// One that is new also replaces deleted holders, so that restoring them does not make two.
func (m *Store) takeKey(s *record.Space, memory *Memory, pinned *bool, isNew bool) error {
	holders, err := m.holdersOfKey(s, memory)
	if err != nil {
		return err
	}
	for i := range holders {
		holder := &holders[i]
		// A date is usually before the day of writing, so the two cannot be compared.
		sameMeasure := holder.Date != "" || memory.Date == ""
		outdated := sameMeasure && memory.Supersedes == nil && memory.endedBefore(min(holder.moment(), s.Now))
		switch {
		case holder.Deleted != 0 && !isNew:
		case holder.Deleted == 0 && outdated:
			return replace(s, holder, memory)
		default:
			if err := m.takeOver(s, memory, holder, pinned); err != nil {
				return err
			}
		}
	}
	return nil
}

// takeOver replaces an old memory, whose pin passes on unless the caller decided about that.
func (m *Store) takeOver(s *record.Space, memory, old *Memory, pinned *bool) error {
	if old.ID == memory.ID {
		return nil
	}
	if err := replace(s, memory, old); err != nil || old.Deleted != 0 {
		return err
	}
	memory.Supersedes = append(memory.Supersedes, old.ID)
	return m.table.Change(s, memory, func() error {
		memory.Pinned = memory.Pinned || old.Pinned && pinned == nil
		return nil
	})
}
