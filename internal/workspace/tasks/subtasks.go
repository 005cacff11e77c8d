package tasks

import (
	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/record"
)

// saved carries a delete, a restore, a purge or a move on to a task's subtasks.
func (t *Store) saved(s *record.Space, before, after *Task) error {
	if before == nil || after != nil && before.Deleted == after.Deleted && before.Project == after.Project {
		return nil
	}
	if after != nil && before.Deleted != 0 && after.Deleted == 0 && after.Parent != 0 {
		if parent, err := t.Table.Any(s, after.Parent, 0); err != nil || parent.Deleted != 0 {
			const message = "task %d is a subtask of %d, which is deleted"
			return wicket.Errorf(wicket.Refused, message, after.ID, after.Parent).WithHint("restore that first")
		}
	}
	subtasks, err := t.Table.Select(s, `parent = ?`, before.ID)
	if err != nil {
		return err
	}
	if after == nil {
		return t.purgeParts(s, before, subtasks)
	}
	for i := range subtasks {
		subtask := &subtasks[i]
		if err := t.Table.Change(s, subtask, func() error { return subtask.follow(s, before, after) }); err != nil {
			return err
		}
	}
	return nil
}

// purgeParts erases the subtasks and notes of a task that has been purged.
func (t *Store) purgeParts(s *record.Space, task *Task, subtasks []Task) error {
	for i, subtask := range subtasks {
		if subtask.Deleted == 0 {
			return wicket.Errorf(wicket.Refused, "task %d has subtasks, which would be erased too", task.ID).
				WithHint("delete it first")
		}
		if err := t.Table.Purge(s, subtasks[i:i+1]); err != nil {
			return err
		}
	}
	_, err := s.Exec(`DELETE FROM task_notes WHERE workspace = ? AND task = ?`, task.ID)
	return err
}

// follow moves, deletes or restores a subtask with its parent, unless it had gone its own way.
func (t *Task) follow(s *record.Space, before, after *Task) error {
	if t.Project == before.Project {
		t.Project = after.Project
	}
	if t.Deleted != before.Deleted || before.Deleted == after.Deleted {
		return nil
	}
	if after.Deleted == 0 {
		return t.Revive(s)
	}
	t.Deleted = after.Deleted
	s.Note("its subtasks went with it")
	return nil
}
