package tasks

import (
	"slices"
	"strconv"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/pager"
	"wicket.example/wicket/internal/workspace/record"
)

// complete works out what is overdue and what blocks each task, and hides dependencies that are gone.
func complete(s *record.Space, tasks []Task) (err error) {
	var ids []int64
	for _, task := range tasks {
		ids = append(ids, task.DependsOn...)
	}
	statuses := map[int64]Status{}
	if ids != nil {
		var id int64
		var status string
		var deleted bool
		const query = `SELECT id, status, deleted > 0 FROM tasks WHERE workspace = ? AND id IN (?)`
		err = s.Query(query, ids).Each(func() error {
			if !deleted {
				statuses[id] = Status(status)
			}
			return nil
		}, &id, &status, &deleted)
	}
	isGone := func(id int64) bool { return statuses[id] == "" }
	hasEnded := func(id int64) bool { return !statuses[id].open() }
	for i := range tasks {
		task := &tasks[i]
		task.DependsOn = slices.DeleteFunc(slices.Clone(task.DependsOn), isGone)
		if task.Status.open() {
			task.Overdue = task.dueAt != 0 && task.dueAt < s.Now
			task.BlockedBy = slices.DeleteFunc(slices.Clone(task.DependsOn), hasEnded)
		}
	}
	return err
}

// reply returns one task with the fields that are not stored.
func (t *Store) reply(s *record.Space, task *Task, use record.Use) (*wicket.Result, error) {
	shown := []Task{*task}
	err := complete(s, shown)
	return t.Table.Reply(s, &shown[0], use), err
}

type getParams struct {
	ID     int64  `json:"id"`
	Cursor string `json:"cursor,omitzero" jsonschema:"next, from the reply before, for earlier notes"`
}

func (t *Store) get(s *record.Space, p getParams) (*wicket.Result, error) {
	before, err := record.Cursor(p.Cursor)
	if err != nil {
		return nil, err
	}
	found, err := t.Table.Get(s, p.ID, 0)
	if err != nil {
		return nil, err
	}
	if s.Detail == wicket.Minimal {
		return t.Table.Reply(s, found, record.Alone), nil
	}
	shown := []Task{*found}
	if err := complete(s, shown); err != nil {
		return nil, err
	}
	task := &shown[0]
	subtasks, total, err := t.Table.Some(s, record.Where{}.And("parent = ? AND deleted = 0", task.ID), "id", 50)
	if err != nil {
		return nil, err
	}
	var outlines []Task
	for _, subtask := range subtasks {
		outlines = append(outlines, subtask.Outline())
	}
	room := s.Budget()
	room.Spend(task)
	task.Subtasks = pager.Fitting(room.Part(2), outlines)
	if total > len(task.Subtasks) {
		s.Note("list with parentId gives all %d subtasks", total)
	}
	if before == 0 {
		before = task.NoteCount + 1
	}
	if task.Notes, err = notesBefore(s, room, task.ID, before); err != nil {
		return nil, err
	}
	result := t.Table.Reply(s, task, record.Alone)
	if len(task.Notes) > 0 && task.Notes[0].number > 1 {
		result.Next = strconv.FormatInt(task.Notes[0].number, 10)
	}
	return result, nil
}

// notesBefore returns the latest notes that fit a reply, oldest first.
func notesBefore(s *record.Space, room *pager.Budget, task, number int64) ([]Note, error) {
	rows := s.Query(`SELECT number, created, author, body FROM task_notes
		WHERE workspace = ? AND task = ? AND number < ? ORDER BY number DESC LIMIT 50`, task, number)
	latest, err := db.All(rows, func(n *Note) []any { return []any{&n.number, &n.Created, &n.Author, &n.Body} })
	notes := pager.Rows(room, len(latest), func(i int) Note { return latest[i] })
	slices.Reverse(notes)
	return notes, err
}

type listParams struct {
	record.Listing
	Status    []Status    `json:"status,omitzero" jsonschema:"only those with one of these: todo, in_progress, blocked, done, cancelled"`
	Open      bool        `json:"open,omitzero" jsonschema:"only those that are neither done nor cancelled"`
	Parent    *int64      `json:"parentId,omitzero" alias:"parent" jsonschema:"only the subtasks of this task; 0 for tasks that are no subtask"`
	Assignee  string      `json:"assignee,omitzero"`
	DueBefore record.Date `json:"dueBefore,omitzero" jsonschema:"only those due on or before this ISO 8601 date or time"`

	MinPriority record.Level `json:"minPriority,omitzero" jsonschema:"low, medium, high, or 1 to 10"`
}

func (t *Store) list(s *record.Space, p listParams) (*wicket.Result, error) {
	where, err := p.Where(s)
	if err != nil {
		return nil, err
	}
	if len(p.Status) > 0 {
		var statuses []string
		for _, status := range p.Status {
			statuses = append(statuses, string(status))
		}
		where = where.And("status IN (?)", statuses)
	}
	if p.Open {
		where = where.And(IsOpen)
	}
	if p.Parent != nil {
		where = where.And("parent = ?", *p.Parent)
	}
	if p.DueBefore.End != 0 {
		where = where.And("due_at BETWEEN 1 AND ?", int64(p.DueBefore.End))
	}
	if p.MinPriority != 0 {
		where = where.And("priority >= ?", int(p.MinPriority))
	}
	return t.Table.List(s, where.Is("assignee", strings.TrimSpace(p.Assignee)), p.Page, complete)
}
