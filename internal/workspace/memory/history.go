package memory

import (
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/record"
)

// replacedCursor plus an id is a cursor among the replaced memories. Lower cursors are versions.
const replacedCursor = 1 << 40

// history lists a memory's own earlier texts, and then the memories that it replaced.
func (m *Store) history(s *record.Space, p record.History) (*wicket.Result, error) {
	memory, limit, cursor, err := m.table.HistoryPage(s, p, 5)
	if err != nil {
		return nil, err
	}
	noteReplaced(s, memory)
	earlier, err := withEarlier(s, memory.ID)
	if err != nil {
		return nil, err
	}
	var history []record.Past
	if cursor < replacedCursor {
		if history, err = record.PastOf(s, memory.ID, cursor, limit+1); err != nil {
			return nil, err
		}
	} else {
		earlier = slices.DeleteFunc(earlier, func(id int64) bool { return id >= cursor-replacedCursor })
	}
	replaced, err := m.table.Select(s, `id IN (?) AND id <> ? AND deleted = 0 ORDER BY id DESC LIMIT ?`,
		earlier, memory.ID, limit+1)
	for _, old := range replaced {
		past := record.Past{ID: old.ID, Date: old.Day(), Version: old.Version, Title: old.Title, Body: old.Body}
		history = append(history, past)
	}
	after := func(past record.Past) int64 {
		if past.ID != 0 {
			return replacedCursor + past.ID
		}
		return past.Version
	}
	return record.ReplyPast(s, history, limit, after), err
}

func noteReplaced(s *record.Space, memory *Memory) {
	if memory.ReplacedBy != 0 {
		s.Note("it was replaced by memory %d", memory.ReplacedBy)
	}
}
