package memory

import (
	"cmp"
	"slices"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/pager"
	"wicket.example/wicket/internal/workspace/record"
)

// maxPruned is the most memories that one prune deletes.
const maxPruned = 1000

type pruneParams struct {
	Apply         bool         `json:"apply,omitzero" jsonschema:"delete them, and not just list them"`
	OlderThanDays *int         `json:"olderThanDays,omitzero" jsonschema:"a test: unchanged for this many days"`
	MaxImportance record.Level `json:"maxImportance,omitzero" jsonschema:"a test: at most low, medium, high, or 1 to 10"`
	Archived      bool         `json:"archived,omitzero" jsonschema:"a test: archived"`
	record.Filter
}

type pruned struct {
	Applied  bool     `json:"applied"`
	Count    int      `json:"count"`
	Memories []Memory `json:"memories,omitempty"`
}

func (p pruneParams) where(s *record.Space) (record.Where, error) {
	var tests record.Where
	if p.OlderThanDays != nil {
		if *p.OlderThanDays < 0 || *p.OlderThanDays > 36500 {
			return tests, wicket.Errorf(wicket.Invalid, "olderThanDays: must be from 0 to 36500")
		}
		before := time.UnixMilli(int64(s.Now)).AddDate(0, 0, -*p.OlderThanDays)
		tests = tests.And("updated <= ?", before.UnixMilli())
	}
	if p.MaxImportance != 0 {
		tests = tests.And("importance <= ?", int(p.MaxImportance))
	}
	if p.Archived {
		tests = tests.And("archived")
	}
	if p.OlderThanDays == nil && p.MaxImportance == 0 && !p.Archived {
		tests = tests.And("FALSE")
	}
	where, err := narrow(s, p.Filter, "deleted = 0")
	args := append([]any{int64(s.Now)}, tests.Args...)
	return where.And("NOT pinned").And("(expires BETWEEN 1 AND ? OR "+tests.SQL()+")", args...), err
}

// deleteWithHistory deletes memories with those that they replaced, which would otherwise be current again.
func (m *Store) deleteWithHistory(s *record.Space, chosen []Memory) error {
	ids := make([]int64, len(chosen))
	for i, memory := range chosen {
		ids[i] = memory.ID
	}
	replaced, err := m.table.Select(s, `replaced_by > 0 AND replaced_by IN (?) AND deleted = 0 AND NOT (id IN (?))`,
		ids, ids)
	if err != nil {
		return err
	}
	if len(replaced) > 0 {
		s.Note("%d memories that they had replaced went with them", len(replaced))
	}
	all := slices.Concat(replaced, chosen)
	// The replaced go first, so that none is current in between.
	slices.SortStableFunc(all, func(a, b Memory) int { return cmp.Compare(b.ReplacedBy, a.ReplacedBy) })
	return m.table.Delete(s, all)
}

func (m *Store) prune(s *record.Space, p pruneParams) (*wicket.Result, error) {
	var chosen []Memory
	var total int
	choose := func() error {
		where, err := p.where(s)
		if err == nil {
			chosen, total, err = m.table.Some(s, where, "id", maxPruned)
		}
		if err == nil && p.Apply {
			err = m.deleteWithHistory(s, chosen)
		}
		return err
	}
	var err error
	if p.Apply {
		err = s.Write(choose)
	} else {
		err = choose()
	}
	out := pruned{Applied: p.Apply, Count: total}
	switch {
	case err != nil || total == 0:
		return s.Reply(out), err
	case p.Apply:
		s.Note(`restore {"id":%d,"together":true} undoes this`, chosen[0].ID)
		out.Count = len(chosen)
		if total > len(chosen) {
			s.Note("%d are left: prune again", total-len(chosen))
		}
	default:
		s.Note("nothing is deleted until apply is true")
	}
	const shown = 50
	for _, memory := range chosen[:min(len(chosen), shown)] {
		out.Memories = append(out.Memories, record.Show(memory, record.View{Detail: wicket.Minimal}))
	}
	out.Memories = pager.Fitting(s.Budget(), out.Memories)
	if len(chosen) > len(out.Memories) {
		s.Note("the oldest %d are shown", len(out.Memories))
	}
	return s.Reply(out), nil
}
