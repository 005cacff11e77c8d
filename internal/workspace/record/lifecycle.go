package record

import (
	"cmp"
	"strconv"

	"wicket.example/wicket"
)

// ByID is the parameters that name a record by its id.
type ByID struct {
	ID int64 `json:"id"`
	Guard
}

// ByName is the parameters that name a record by its id, or else its key or hash.
type ByName struct {
	ID string `json:"id" alias:"key,hash,sha256,projectKey,projectId" jsonschema:"its id, or its key or hash"`
	Guard
}

// ByDeletion is the parameters that name a record, or all that were deleted with it.
type ByDeletion struct {
	ByID
	Together bool `json:"together,omitzero" jsonschema:"also all that the same call deleted, such as one prune"`
}

// A Target is one of [ByID], [ByName] and [ByDeletion].
type Target interface {
	target() (ref string, ifVersion int64, together bool)
}

func (p ByID) target() (string, int64, bool) { return strconv.FormatInt(p.ID, 10), p.IfVersion, false }

func (p ByName) target() (string, int64, bool) { return p.ID, p.IfVersion, false }

func (p ByDeletion) target() (string, int64, bool) {
	return strconv.FormatInt(p.ID, 10), p.IfVersion, p.Together
}

// targets returns the record that p names, and then those deleted with it if p asks.
func (t *Table[T, R]) targets(s *Space, p Target) ([]T, error) {
	ref, ifVersion, together := p.target()
	id, err := t.Resolve(s, ref)
	if err != nil {
		return nil, err
	}
	row, err := t.Any(s, id, ifVersion)
	if err != nil {
		return nil, err
	}
	var others []T
	if together {
		others, err = t.Select(s, `deleted > 0 AND deleted = ? AND id <> ?`, int64(R(row).head().Deleted), id)
		s.Note("with %d more", len(others))
	}
	return append([]T{*row}, others...), err
}

// Delete hides records. They get a time of deletion that no other record has,
// which is how those that went together are found again.
func (t *Table[T, R]) Delete(s *Space, rows []T) error {
	var latest Time
	query := `SELECT coalesce(max(deleted), 0) FROM ` + t.Name + ` WHERE workspace = ? AND deleted > 0`
	if err := s.Query(query).Scan(&latest); err != nil {
		return err
	}
	return t.changeEach(s, rows, func(h *Head) error {
		h.Deleted = cmp.Or(h.Deleted, max(s.Now, latest+1))
		return nil
	})
}

// Restore undoes Delete.
func (t *Table[T, R]) Restore(s *Space, rows []T) error {
	return t.changeEach(s, rows, func(h *Head) error { return h.Revive(s) })
}

func (t *Table[T, R]) changeEach(s *Space, rows []T, edit func(*Head) error) error {
	for i := range rows {
		if err := t.Change(s, &rows[i], func() error { return edit(R(&rows[i]).head()) }); err != nil {
			return err
		}
	}
	return nil
}

// Revive is the edit that undeletes a record, and its project with it.
func (h *Head) Revive(s *Space) (err error) {
	if h.Deleted != 0 {
		h.Deleted = 0
		h.Project, err = s.ensureProject(h.Project)
	}
	return err
}

// Purge erases records, with their earlier texts.
func (t *Table[T, R]) Purge(s *Space, rows []T) error {
	for i := range rows {
		for _, table := range []string{t.Name, "past_texts"} {
			id := R(&rows[i]).head().ID
			if _, err := s.Exec(`DELETE FROM `+table+` WHERE workspace = ? AND id = ?`, id); err != nil {
				return err
			}
		}
		if err := t.saved(s, &rows[i], nil); err != nil {
			return err
		}
	}
	return nil
}

// onTargets returns a command that applies an action to the records that P names, in one write,
// and replies about the first of them.
func onTargets[P Target, T any, R Row[T]](
	t *Table[T, R], action func(*Space, []T) error, reply func(*Space, R) *wicket.Result,
) Command[P] {
	return Atomic(func(s *Space, p P) (*wicket.Result, error) {
		rows, err := t.targets(s, p)
		if err != nil {
			return nil, err
		}
		if err := action(s, rows); err != nil {
			return nil, err
		}
		return reply(s, &rows[0]), nil
	})
}

// DeleteOp returns the command delete.
func DeleteOp[P Target, T any, R Row[T]](t *Table[T, R], description string) *wicket.Operation {
	description += " restore undoes it."
	return Op(t.Store, "delete", wicket.Write, description, onTargets[P](t, t.Delete, t.ReplyDeleted))
}

// ReplyDeleted returns the reply to a delete.
func (t *Table[T, R]) ReplyDeleted(s *Space, row R) *wicket.Result {
	s.Note("restore undoes this; purge erases it for good")
	return s.Reply(Head{ID: row.head().ID, Version: row.head().Version, Deleted: row.head().Deleted})
}

// RestoreOp returns the command restore.
func RestoreOp[P Target, T any, R Row[T]](t *Table[T, R]) *wicket.Operation {
	reply := func(s *Space, row R) *wicket.Result { return t.Reply(s, row, Written) }
	description := "Bring back a deleted " + t.Noun + "."
	return Unlisted(Op(t.Store, "restore", wicket.Write, description, onTargets[P](t, t.Restore, reply)))
}

// PurgeOp returns the command purge.
func PurgeOp[P Target, T any, R Row[T]](t *Table[T, R]) *wicket.Operation {
	purge := func(s *Space, rows []T) error {
		if err := t.Purge(s, rows); err != nil {
			return err
		}
		return s.Tx.Scrub(s.Ctx)
	}
	reply := func(s *Space, row R) *wicket.Result { return s.Reply(Head{ID: row.head().ID}) }
	description := "Erase one " + t.Noun + " for good, whether or not it is deleted."
	return Unlisted(Op(t.Store, "purge", wicket.Destructive, description, onTargets[P](t, purge, reply)))
}

// Update edits the record that p names, and replies with it.
func (t *Table[T, R]) Update(s *Space, p Target, edit func(*T) error) (*wicket.Result, error) {
	ref, ifVersion, _ := p.target()
	row, err := t.Find(s, ref, ifVersion)
	if err != nil {
		return nil, err
	}
	if err := t.Change(s, row, func() error { return edit(row) }); err != nil {
		return nil, err
	}
	return t.Reply(s, row, Written), nil
}
