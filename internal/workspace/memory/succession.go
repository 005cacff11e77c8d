package memory

import (
	"cmp"
	"maps"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/record"
)

// supersedes is the type of the link from a memory to one that it replaces. The
// links are the truth, and this file keeps each memory's ReplacedBy in step with them.
const supersedes = "supersedes"

// currentSQL is the id of a memory or, if it was replaced, of its successor.
const currentSQL = "CASE WHEN replaced_by = 0 THEN id ELSE replaced_by END"

// currentOf returns a memory or, if it was replaced, its successor.
func (m *Store) currentOf(s *record.Space, id int64) (*Memory, error) {
	memory, err := m.table.Get(s, id, 0)
	if err != nil || memory.ReplacedBy == 0 {
		return memory, err
	}
	return m.table.Get(s, memory.ReplacedBy, 0)
}

// holdersOfKey returns the others that a memory's key stands for in its project
// and scope and for its user, newest first. Some may be deleted.
func (m *Store) holdersOfKey(s *record.Space, memory *Memory) ([]Memory, error) {
	if memory.Key == "" {
		return nil, nil
	}
	ids, err := db.Column[int64](s.Query(`SELECT DISTINCT `+currentSQL+` FROM `+keyed+`
		WHERE project = ? AND scope = ? AND user_id = ?`, memory.Key, memory.Project, memory.Scope, memory.UserID))
	if err != nil {
		return nil, err
	}
	return m.table.Select(s, `id IN (?) AND id <> ? ORDER BY id DESC`, ids, memory.ID)
}

// keyed is the memories of a workspace with a key. The limit keeps a planner
// without statistics from starting with the index of another condition.
const keyed = `(SELECT id, replaced_by, deleted, project, scope, user_id FROM memories
	WHERE workspace = ? AND name = ? AND name <> '' LIMIT 1000000000) keyed`

// byKey returns the one current memory that a key stands for.
func byKey(s *record.Space, key string) (int64, error) {
	ids, err := db.Column[int64](s.Query(`SELECT DISTINCT `+currentSQL+` FROM `+keyed+`
		WHERE deleted = 0 ORDER BY 1 LIMIT 10`, record.Fold(key)))
	switch len(ids) {
	case 0:
		return 0, cmp.Or(err, db.ErrNoRows)
	case 1:
		return ids[0], err
	}
	return 0, wicket.Errorf(wicket.Invalid, "the memories %v have that key", ids).WithHint("give an id")
}

// replace makes one memory the successor of another, and of all that the other
// had replaced. Neither may have a successor yet.
func replace(s *record.Space, successor, old *Memory) error {
	if _, _, err := saveLink(s, Link{successor.ID, supersedes, old.ID}); err != nil {
		return err
	}
	earlier, err := db.Column[int64](s.Query(`SELECT id FROM memories
		WHERE workspace = ? AND replaced_by > 0 AND replaced_by = ?`, old.ID))
	if err != nil {
		return err
	}
	old.ReplacedBy = successor.ID
	return setSuccessor(s, append(earlier, old.ID), successor.ID)
}

// setSuccessor leaves versions and times of change alone, since the memories themselves are as they were.
func setSuccessor(s *record.Space, ids []int64, successor int64) error {
	_, err := s.Tx.Exec(s.Ctx, `UPDATE memories SET replaced_by = ? WHERE workspace = ? AND id IN (?)`,
		successor, s.Workspace, ids)
	return err
}

// withEarlier returns some memories and all that they supersede, directly or not, deleted or not.
func withEarlier(s *record.Space, ids ...int64) ([]int64, error) {
	return db.Column[int64](s.Query(`WITH RECURSIVE earlier (id) AS (
		SELECT id FROM memories WHERE workspace = ? AND id IN (?)
		UNION
		SELECT l.target FROM earlier CROSS JOIN memory_links l
		WHERE l.workspace = ? AND l.source = earlier.id AND l.type = 'supersedes'
	) SELECT id FROM earlier ORDER BY id DESC`, ids, s.Workspace))
}

// A lineage is some memories whose successors are in doubt, and those that supersede them directly.
type lineage map[int64]*member

type member struct {
	deleted      bool
	stored       int64 // the successor that the store has
	successor    int64
	inDoubt      bool
	supersededBy []int64
}

func loadLineage(s *record.Space, inDoubt []int64) (lineage, error) {
	links, err := db.All(s.Query(`SELECT source, type, target FROM memory_links
		WHERE workspace = ? AND target IN (?) AND type = 'supersedes'`, inDoubt), (*Link).fields)
	if err != nil {
		return nil, err
	}
	ids := slices.Clone(inDoubt)
	for _, link := range links {
		ids = append(ids, link.From)
	}
	l := lineage{}
	var id, successor int64
	var deleted bool
	keep := func() error {
		l[id] = &member{deleted: deleted, stored: successor, successor: successor}
		return nil
	}
	err = s.Query(`SELECT id, deleted > 0, replaced_by FROM memories WHERE workspace = ? AND id IN (?)`, ids).
		Each(keep, &id, &deleted, &successor)
	if err != nil {
		return nil, err
	}
	for _, id := range inDoubt {
		l[id].successor = 0
		l[id].inDoubt = true
	}
	for _, link := range links {
		l[link.To].supersededBy = append(l[link.To].supersededBy, link.From)
	}
	return l, nil
}

// successor returns the newest current memory that supersedes one, directly or
// not, or else 0. In a circle, which an import can bring, the first one asked stays current.
func (l lineage) successor(id int64) int64 {
	m := l[id]
	if !m.inDoubt {
		return m.successor
	}
	m.inDoubt = false
	var newest int64
	for _, later := range m.supersededBy {
		current := l.successor(later)
		if current == 0 && !l[later].deleted {
			current = later
		}
		if current != id {
			newest = max(newest, current)
		}
	}
	m.successor = newest
	return newest
}

// followLinks works out anew the successors of some memories and of all that
// they supersede, after a link or a deletion has changed.
func followLinks(s *record.Space, ids ...int64) error {
	inDoubt, err := withEarlier(s, ids...)
	if err != nil {
		return err
	}
	l, err := loadLineage(s, inDoubt)
	if err != nil {
		return err
	}
	changed := map[int64][]int64{}
	for _, id := range inDoubt {
		successor := l.successor(id)
		if successor == l[id].stored {
			continue
		}
		changed[successor] = append(changed[successor], id)
		if successor == 0 && !l[id].deleted {
			s.Note("memory %d had been replaced, and is current again", id)
		}
	}
	for _, successor := range slices.Sorted(maps.Keys(changed)) {
		if err := setSuccessor(s, changed[successor], successor); err != nil {
			return err
		}
	}
	return nil
}

// supersede gives effect to a new link, unless that closes a circle.
func (m *Store) supersede(s *record.Space, link Link) error {
	earlier, err := withEarlier(s, link.To)
	if err != nil {
		return err
	}
	if slices.Contains(earlier, link.From) {
		return wicket.Errorf(wicket.Refused, "memory %d already supersedes %d", link.To, link.From).
			WithHint("unlink that first, or add the fact again with supersedes")
	}
	if err := followLinks(s, link.To); err != nil {
		return err
	}
	old, err := m.table.Get(s, link.To, 0)
	if err != nil {
		return err
	}
	successor, err := m.currentOf(s, link.From)
	if err != nil {
		return err
	}
	s.Note("memory %d is replaced, and stays in history", old.ID)
	return m.table.Change(s, successor, func() error {
		successor.Pinned = successor.Pinned || old.Pinned
		return nil
	})
}

// unlinkErased removes the links of a memory that was purged. What it replaced
// stays replaced by whatever superseded it in turn.
func unlinkErased(s *record.Space, id int64) error {
	earlier, err := db.Column[int64](s.Query(`SELECT target FROM memory_links
		WHERE workspace = ? AND source = ? AND type = 'supersedes'`, id))
	if err != nil {
		return err
	}
	for _, target := range earlier {
		_, err := s.Tx.Exec(s.Ctx, `INSERT INTO memory_links (workspace, source, target, type)
			SELECT workspace, source, CAST(? AS BIGINT), type FROM memory_links
			WHERE workspace = ? AND target = ? AND type = 'supersedes' AND source <> ? ON CONFLICT DO NOTHING`,
			target, s.Workspace, id, target)
		if err != nil {
			return err
		}
	}
	for _, end := range []string{"source", "target"} {
		if _, err := s.Exec(`DELETE FROM memory_links WHERE workspace = ? AND `+end+` = ?`, id); err != nil {
			return err
		}
	}
	return followLinks(s, earlier...)
}
