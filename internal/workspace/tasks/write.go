package tasks

import (
	"cmp"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/workspace/record"
)

type upsertParams struct {
	ID int64 `json:"id,omitzero" jsonschema:"the task to change; without it, title is required"`
	record.Edit
	Body      *string       `json:"body,omitzero" alias:"description"`
	Status    *Status       `json:"status,omitzero" enum:"todo,in_progress,blocked,done,cancelled"`
	Priority  *record.Level `json:"priority,omitzero" jsonschema:"low, medium (the default), high, or 1 (lowest) to 10"`
	Due       *record.Date  `json:"due,omitzero" alias:"dueDate,dueAt,dueIso" jsonschema:"an ISO 8601 date or time; empty for none"`
	Assignee  *string       `json:"assignee,omitzero"`
	Parent    *int64        `json:"parentId,omitzero" alias:"parent" jsonschema:"the task that this is a subtask of, whose project and priority a new one takes; 0 for none"`
	DependsOn *[]int64      `json:"dependsOn,omitzero" alias:"dependencies,deps" jsonschema:"the ids of all tasks that must be finished first"`
	takeover
	record.Guard
}

func (t *Store) upsert(s *record.Space, p upsertParams) (*wicket.Result, error) {
	task := &Task{Status: Todo, Priority: record.Medium}
	err := t.Table.CheckVersion(task, p.IfVersion)
	if p.ID != 0 {
		task, err = t.Table.Get(s, p.ID, p.IfVersion)
	}
	if err != nil {
		return nil, err
	}
	before := *task
	err = t.Table.Change(s, task, func() error {
		if err := t.place(s, task, p); err != nil {
			return err
		}
		record.Set(&task.Status, p.Status)
		record.SetLevel(s, &task.Priority, p.Priority, "priority")
		if p.Due != nil {
			task.Due, task.dueAt = p.Due.Text, p.Due.End
		}
		if err := record.SetText(&task.Body, p.Body, "body", record.MaxBody); err != nil {
			return err
		}
		if err := record.SetLine(&task.Assignee, p.Assignee, "assignee", record.MaxName); err != nil {
			return err
		}
		if err := p.Apply(s, &task.Head); err != nil {
			return err
		}
		if takesOver(&before, task) {
			if err := p.allow(s, &before); err != nil {
				return err
			}
		}
		return record.Required("title", task.Title)
	})
	// Nothing waits for a new task but its parent, and a new one that waits for nothing closes no circle.
	moved := task.Parent != before.Parent || !slices.Equal(task.DependsOn, before.DependsOn)
	if err == nil && moved && (before.ID != 0 || task.Parent != 0 && task.DependsOn != nil) {
		err = refuseCycle(s, task.ID)
	}
	if err != nil {
		return nil, err
	}
	if before.ID == 0 {
		const sameTitle = `title = ? AND project = ? AND parent = ? AND id <> ? AND deleted = 0 AND ` + IsOpen
		twin, err := t.Table.First(s, sameTitle, task.Title, task.Project, task.Parent, task.ID)
		if err != nil {
			return nil, err
		}
		if twin != nil {
			s.Note("this is a new task; task %d has the same title and is unchanged", twin.ID)
		}
	}
	if p.Status != nil && p.Assignee == nil {
		noteRestart(s, &before, *p.Status)
	}
	s.NoteUnchanged(before.Head, task.Head)
	return t.replyWritten(s, task, before.Status)
}

// place sets what a task is part of and what it waits for.
func (t *Store) place(s *record.Space, task *Task, p upsertParams) error {
	if p.Parent != nil && *p.Parent != 0 {
		parent, err := t.Table.Get(s, *p.Parent, 0)
		if err != nil {
			return err
		}
		task.Project = cmp.Or(task.Project, parent.Project)
		if task.ID == 0 {
			task.Priority = parent.Priority
		}
	}
	record.Set(&task.Parent, p.Parent)
	if p.DependsOn == nil {
		return nil
	}
	task.DependsOn = slices.Compact(slices.Sorted(slices.Values(*p.DependsOn)))
	if len(task.DependsOn) > record.MaxItems {
		return wicket.Errorf(wicket.TooLarge, "dependsOn: the limit is %d tasks", record.MaxItems)
	}
	for _, id := range task.DependsOn {
		if _, err := t.Table.Get(s, id, 0); err != nil {
			return err
		}
	}
	return nil
}

// replyWritten also notes what follows if the write has ended the task.
func (t *Store) replyWritten(s *record.Space, task *Task, was Status) (*wicket.Result, error) {
	ended := !task.Status.open() && task.Status != was
	if ended {
		if err := t.noteUnfinished(s, task); err != nil {
			return nil, err
		}
	}
	if ended && was.open() {
		if err := t.noteFreed(s, task); err != nil {
			return nil, err
		}
	}
	return t.reply(s, task, record.Written)
}

// noteUnfinished names what a task that has just ended was still waiting for.
func (t *Store) noteUnfinished(s *record.Space, task *Task) error {
	open := record.Where{}.And("deleted = 0 AND " + IsOpen)
	subtasks, err := t.Table.Count(s, open.And("parent = ?", task.ID))
	if subtasks > 0 {
		s.Note("%d of its subtasks are still open", subtasks)
	}
	if err != nil || task.Status != Done || len(task.DependsOn) == 0 {
		return err
	}
	const shown = 5
	awaited, total, err := t.Table.Some(s, open.And("id IN (?)", []int64(task.DependsOn)), "id", shown)
	for _, other := range awaited {
		s.Note("it depends on task %d (%s), which is still open", other.ID, clip.Line(other.Title, 60))
	}
	if total > shown {
		s.Note("and on %d more that are", total-shown)
	}
	return err
}

type statusParams struct {
	record.ByID
	Status Status `json:"status" enum:"todo,in_progress,blocked,done,cancelled"`
}

func (t *Store) setStatus(s *record.Space, p statusParams) (*wicket.Result, error) {
	task, err := t.Table.Get(s, p.ID, p.IfVersion)
	if err != nil {
		return nil, err
	}
	noteRestart(s, task, p.Status)
	was := task.Status
	err = t.Table.Change(s, task, func() error {
		task.Status = p.Status
		return nil
	})
	if err != nil {
		return nil, err
	}
	return t.replyWritten(s, task, was)
}

// A Note is a remark on a task, which never changes.
type Note struct {
	Body    string      `json:"body"`
	Author  string      `json:"author,omitempty"`
	Created record.Time `json:"createdAt"`
	number  int64
}

type noteParams struct {
	ID   int64  `json:"id" alias:"taskId"`
	Body string `json:"body" alias:"note,text,content"`
	record.Guard
}

func (t *Store) addNote(s *record.Space, p noteParams) (*wicket.Result, error) {
	if err := record.Required("body", p.Body); err != nil {
		return nil, err
	}
	if err := record.CheckSize("body", p.Body, record.MaxRemark); err != nil {
		return nil, err
	}
	return t.Table.Update(s, record.ByID{ID: p.ID, Guard: p.Guard}, func(task *Task) error {
		task.NoteCount++
		_, err := s.Exec(`INSERT INTO task_notes (workspace, task, number, created, author, body)
			VALUES (?, ?, ?, ?, ?, ?)`, task.ID, task.NoteCount, int64(s.Now), s.Caller, p.Body)
		return err
	})
}
