package memory

import (
	"cmp"
	"slices"

	"wicket.example/wicket/internal/workspace/record"
)

// twinOf returns the stored memory that an add repeats, or nil. A fact that was
// replaced and now replaces another holds a second time, and is a new memory.
func (m *Store) twinOf(s *record.Space, p addParams, fresh *Memory) (*Memory, error) {
	twins, err := m.twins(s, fresh)
	if err != nil {
		return nil, err
	}
	replaces := len(p.Supersedes) > 0 || fresh.Key != ""
	var past *Memory
	for i := range twins {
		twin := &twins[i]
		sameDate := fresh.Date != "" && twin.Date == fresh.Date
		switch {
		case twin.Deleted != 0 && (replaces || twin.ReplacedBy != 0):
		case twin.ReplacedBy == 0 && twin.Deleted == 0:
			return twin, nil
		case past == nil && (!replaces || sameDate && len(p.Supersedes) == 0):
			past = twin
		}
	}
	return past, nil
}

// twins returns the stored memories that are the same as a new one, oldest first and deleted ones last.
func (m *Store) twins(s *record.Space, fresh *Memory) ([]Memory, error) {
	twins, err := m.table.Select(s, `fingerprint = ?`, fresh.fingerprint())
	twins = slices.DeleteFunc(twins, func(other Memory) bool {
		return other.identity() != fresh.identity() || differ(other.Key, fresh.Key) || differ(other.Date, fresh.Date)
	})
	slices.SortFunc(twins, func(a, b Memory) int {
		return cmp.Or(cmp.Compare(a.Deleted, b.Deleted), cmp.Compare(a.ID, b.ID))
	})
	return twins, err
}

// merge gives a stored memory what is new in its twin. It loses nothing: no tag, no pin and no time to live.
func (m *Store) merge(s *record.Space, old, fresh *Memory, importance *record.Level) error {
	return m.table.Change(s, old, func() error {
		if old.Deleted != 0 {
			old.Tags = nil
			old.Pinned = false
			old.Importance = fresh.Importance
			old.Expires = fresh.Expires
		}
		record.Set(&old.Importance, importance)
		old.Deleted = 0
		old.Archived = old.Archived && fresh.Archived
		old.Pinned = old.Pinned || fresh.Pinned
		old.Key = cmp.Or(fresh.Key, old.Key)
		old.Type = cmp.Or(fresh.Type, old.Type)
		old.SourceKind = cmp.Or(fresh.SourceKind, old.SourceKind)
		old.SourceRef = cmp.Or(fresh.SourceRef, old.SourceRef)
		if fresh.Date != "" {
			old.Date, old.heldAt = fresh.Date, fresh.heldAt
		}
		if old.Expires != 0 && (fresh.Expires == 0 || fresh.Expires > old.Expires) {
			old.Expires = fresh.Expires
		}
		tags := []string(slices.Concat(old.Tags, fresh.Tags))
		return record.Edit{Tags: &tags}.Apply(s, &old.Head)
	})
}
