package tasks

import (
	"strconv"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/record"
)

// takeover is the parameter without which no task is taken from someone.
type takeover struct {
	Force bool `json:"force,omitzero" alias:"takeOver" jsonschema:"take it though it is someone else's"`
}

// allow refuses to take a task from whoever holds it, unless the caller said so.
func (p takeover) allow(s *record.Space, task *Task) error {
	if !p.Force {
		return wicket.Errorf(wicket.Conflict, "task %d is %s for %s", task.ID, task.Status, task.holder()).
			WithHint("claim without an id takes a free task; force takes this one over")
	}
	s.Note("taken over from %s", task.holder())
	return nil
}

// holder names whose task it is, for a message.
func (t *Task) holder() string {
	if t.Assignee == "" {
		return "someone who gave no name"
	}
	return strconv.Quote(t.Assignee)
}

// takesOver reports whether an edit passes a task from one assignee to another.
// One that has not begun may be handed on freely, unless the same edit begins it.
func takesOver(before, after *Task) bool {
	passed := before.Assignee != "" && after.Assignee != "" && before.Assignee != after.Assignee
	onlyPlanned := before.Status == Todo && after.Status == Todo
	return passed && before.Status.open() && !onlyPlanned
}

// noteRestart tells a caller who starts a task that it is under way already.
func noteRestart(s *record.Space, task *Task, status Status) {
	if task.Status == InProgress && status == InProgress {
		s.Note("it was already in progress, for %s; unless that is you, claim another", task.holder())
	}
}

type claimParams struct {
	Assignee   string   `json:"assignee" jsonschema:"your name, which no other agent may use"`
	ID         int64    `json:"id,omitzero" jsonschema:"the task; without it, the most urgent one that is ready"`
	ProjectKey string   `json:"projectKey,omitzero" alias:"projectId,project" jsonschema:"choose within this project"`
	Tags       []string `json:"tags,omitzero" alias:"tag" jsonschema:"choose among those with all of these tags"`
	takeover
}

// claim chooses and takes a task in one write, which no other write to the workspace overlaps.
func (t *Store) claim(s *record.Space, p claimParams) (*wicket.Result, error) {
	if err := record.SetLine(&p.Assignee, &p.Assignee, "assignee", record.MaxName); err != nil {
		return nil, err
	}
	if err := record.Required("assignee", p.Assignee); err != nil {
		return nil, err
	}
	choose := t.named
	if p.ID == 0 {
		choose = t.firstFree
	}
	task, err := choose(s, p)
	if err != nil {
		return nil, err
	}
	if task == nil {
		return s.Reply(nil), nil
	}
	err = t.Table.Change(s, task, func() error {
		task.Status, task.Assignee = InProgress, p.Assignee
		return nil
	})
	if err != nil {
		return nil, err
	}
	return t.reply(s, task, record.Alone)
}

// named returns the task with the claim's id, if the claimant may have it.
func (t *Store) named(s *record.Space, p claimParams) (*Task, error) {
	task, err := t.Table.Get(s, p.ID, 0)
	if err != nil {
		return nil, err
	}
	if !task.Status.open() {
		return nil, wicket.Errorf(wicket.Conflict, "task %d is %s", task.ID, task.Status).
			WithHint("set_status reopens it")
	}
	free := task.Assignee == "" && task.Status != InProgress
	if !free && task.Assignee != p.Assignee {
		if err := p.allow(s, task); err != nil {
			return nil, err
		}
	}
	_, waiting, err := mostUrgent(s, record.Where{}.And("id = ?", task.ID), 1)
	if waiting != nil {
		s.Note("it was not ready: it was blocked, or waits for other tasks")
	}
	return task, err
}

// firstFree returns the most urgent task that is ready, not begun and no one else's, or nil.
func (t *Store) firstFree(s *record.Space, p claimParams) (*Task, error) {
	where, err := record.Filter{ProjectKey: p.ProjectKey, Tags: p.Tags}.Where(s)
	if err != nil {
		return nil, err
	}
	open, err := stillToDo(s, where, p.ProjectKey != "")
	if err != nil {
		return nil, err
	}
	free := open.And("status <> 'in_progress' AND (assignee = '' OR assignee = ?)", p.Assignee)
	ready, _, err := mostUrgent(s, free, 1)
	if err != nil {
		return nil, err
	}
	if len(ready) > 0 {
		return t.Table.Get(s, ready[0], 0)
	}
	left, err := t.Table.Count(s, open)
	s.Note("no task is ready and free")
	if left > 0 {
		s.Note("%d are taken, blocked or waiting", left)
	}
	return nil, err
}
