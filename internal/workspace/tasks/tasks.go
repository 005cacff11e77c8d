// Package tasks is the domain that tracks work: what there is to do, in which
// order, and what is ready now.
package tasks

import (
	"fmt"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/record"
)

// A Task is one piece of work.
type Task struct {
	record.Head
	record.Text
	Status    Status             `json:"status,omitempty"`
	Priority  record.Level       `json:"priority,omitzero"`
	Due       string             `json:"due,omitempty"`
	Assignee  string             `json:"assignee,omitempty"`
	Parent    int64              `json:"parentId,omitzero"`
	DependsOn record.List[int64] `json:"dependsOn,omitempty"`
	NoteCount int64              `json:"noteCount,omitzero"`
	dueAt     record.Time

	// These are worked out for a reply.
	Overdue   bool    `json:"overdue,omitzero"`
	BlockedBy []int64 `json:"blockedBy,omitempty"`
	Subtasks  []Task  `json:"subtasks,omitempty"`
	Notes     []Note  `json:"notes,omitempty"`
}

// Columns implements [record.Row].
func (t *Task) Columns() []record.Column {
	return []record.Column{
		record.Col("status", &t.Status), record.Col("priority", &t.Priority), record.Col("parent", &t.Parent),
		record.Col("depends_on", &t.DependsOn), record.Col("due", &t.Due), record.Col("due_at", &t.dueAt),
		record.Col("assignee", &t.Assignee), record.Col("notes", &t.NoteCount), record.Col("body", &t.Body),
	}
}

// Outline returns the task's id, title and status alone.
func (t *Task) Outline() Task {
	return Task{Head: record.Head{ID: t.ID, Title: t.Title}, Status: t.Status}
}

// A Status is how far a task has come.
type Status string

// The statuses. The first three are open.
const (
	Todo       Status = "todo"
	InProgress Status = "in_progress"
	Blocked    Status = "blocked"
	Done       Status = "done"
	Cancelled  Status = "cancelled"
)

// IsOpen is the SQL condition that a task is still to be done.
const IsOpen = `status IN ('todo', 'in_progress', 'blocked')`

func (s Status) open() bool { return s != Done && s != Cancelled }

// UnmarshalText also takes the words that other trackers use.
func (s *Status) UnmarshalText(text []byte) error {
	switch strings.NewReplacer("_", "", "-", "", " ", "").Replace(record.Fold(string(text))) {
	case "todo", "open", "pending", "new", "backlog":
		*s = Todo
	case "inprogress", "doing", "active", "started":
		*s = InProgress
	case "blocked", "waiting":
		*s = Blocked
	case "done", "complete", "completed", "closed", "finished":
		*s = Done
	case "cancelled", "canceled":
		*s = Cancelled
	default:
		return fmt.Errorf("%.40q is not one of todo, in_progress, blocked, done, cancelled", text)
	}
	return nil
}

// A Store holds every workspace's tasks.
type Store struct {
	Table *record.Table[Task, *Task]
}

// New returns the tasks in a store. It does no I/O.
func New(store *db.Store) *Store {
	t := &Store{}
	t.Table = &record.Table[Task, *Task]{
		Store: store, Name: "tasks", Noun: "task", Tracked: []string{"status", "assignee"}, Saved: t.saved,
	}
	return t
}

// Domain returns the domain "tasks".
func (t *Store) Domain() *wicket.Domain {
	store := t.Table.Store
	upsert := record.WriteOp(store, "upsert",
		"Create a task or, given an id, change only the given fields.", t.upsert)
	upsert.Keywords = "add new update edit todo subtask"
	claim := record.WriteOp(store, "claim",
		"Take a task, or the most urgent one that is ready and free, and start it. No two callers get the same one.",
		t.claim)
	claim.Keywords = "take assign pick up"
	next := record.ReadOp(store, "next",
		"List the tasks that are ready to start, by priority and then due date.", t.next)
	return &wicket.Domain{
		Name:        "tasks",
		Description: "Track work to do",
		Instructions: "A task is ready when it is todo or in_progress, " +
			"and all that it or a task above it depends on, and all its subtasks, are done or cancelled. " +
			"Beside other agents, claim a task before you work on it.",
		Operations: []*wicket.Operation{
			upsert.Common("id", "title", "priority", "due"),
			record.WriteOp(store, "set_status",
				"Start, finish, block, cancel or reopen a task.", t.setStatus).Common(),
			next,
			claim.Common("id"),
			record.ReadOp(store, "list", "List tasks, newest first.", t.list),
			record.ReadOp(store, "get",
				"Read one task whole, with its subtasks, what blocks it, and its latest notes.", t.get),
			record.WriteOp(store, "add_note",
				"Add a dated note or comment to a task.", t.addNote),
			record.DeleteOp[record.ByID](t.Table, "Delete a task with its subtasks."),
			record.HistoryOp(t.Table),
			record.RestoreOp[record.ByID](t.Table),
			record.PurgeOp[record.ByID](t.Table),
		},
	}
}
