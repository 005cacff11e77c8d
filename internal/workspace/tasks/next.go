package tasks

import (
	"slices"
	"strconv"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/workspace/record"
)

// urgency orders tasks by priority, then due date, then those already begun, as an index does.
const urgency = `priority DESC, due_at = 0, due_at, status <> 'in_progress', id`

type nextParams struct {
	record.Filter
	Assignee string `json:"assignee,omitzero" jsonschema:"only this one's tasks, with those in progress"`
	record.Page
}

func (t *Store) next(s *record.Space, p nextParams) (*wicket.Result, error) {
	limit, offset, err := p.Bounds(10)
	if err != nil {
		return nil, err
	}
	where, err := p.Where(s)
	if err != nil {
		return nil, err
	}
	assignee := strings.TrimSpace(p.Assignee)
	open, err := stillToDo(s, where.Is("assignee", assignee), p.ProjectKey != "")
	if err != nil {
		return nil, err
	}
	offered := open
	if assignee == "" {
		offered = open.And("status <> 'in_progress'")
		if err := t.noteRunning(s, open); err != nil {
			return nil, err
		}
	}
	ready, waiting, err := mostUrgent(s, offered, offset+int64(limit)+1)
	if err != nil {
		return nil, err
	}
	if len(ready) == 0 && len(waiting) > 0 {
		s.Note("%d open tasks are blocked or waiting", len(waiting))
	}
	ready, after := record.Window(ready, offset, limit)
	tasks, err := t.load(s, ready)
	row := func(i int) Task { return record.Show(tasks[i], record.View{Detail: s.Detail}) }
	return record.Rows(s, len(tasks), limit, row, after), err
}

// noteRunning says how many tasks are not offered because someone is at work on them.
func (t *Store) noteRunning(s *record.Space, where record.Where) error {
	running, err := t.Table.Count(s, where.And("status = 'in_progress'"))
	if running > 0 {
		s.Note(`%d in progress are left out: list {"status":"in_progress"}`, running)
	}
	return err
}

// Brief returns up to limit open tasks, those that are ready first, and how many
// there are. Archived projects count only if archived is set.
func (t *Store) Brief(s *record.Space, where record.Where, archived bool, limit int) ([]Task, int, error) {
	where, err := stillToDo(s, where, archived)
	if err != nil {
		return nil, 0, err
	}
	ready, waiting, err := mostUrgent(s, where, int64(limit))
	if err != nil {
		return nil, 0, err
	}
	total, err := t.Table.Count(s, where)
	if err != nil {
		return nil, 0, err
	}
	ids := append(ready, waiting...)
	tasks, err := t.load(s, ids[:min(len(ids), limit)])
	return tasks, total, err
}

// stillToDo confines where to open tasks, outside archived projects unless archived is set.
func stillToDo(s *record.Space, where record.Where, archived bool) (record.Where, error) {
	where = where.And(IsOpen)
	if archived {
		return where, nil
	}
	archivedProjects, err := s.ArchivedProjects()
	if archivedProjects != nil {
		where = where.And("NOT (project IN (?))", archivedProjects)
	}
	return where, err
}

// mostUrgent goes down the tasks by urgency until it has need ready ones or there
// are no more. It returns the ids of those that are ready and of those that it passed.
func mostUrgent(s *record.Space, where record.Where, need int64) (ready, waiting []int64, err error) {
	for n := 2 * need; ; n *= 8 {
		g := graph{}
		ids, err := g.load(s, where.SQL()+` ORDER BY `+urgency+` LIMIT ?`, append(where.Args, n)...)
		if err == nil {
			err = g.loadAround(s, ids)
		}
		if err != nil {
			return nil, nil, err
		}
		ready, waiting = nil, nil
		for _, id := range ids {
			if g.ready(id) {
				ready = append(ready, id)
			} else {
				waiting = append(waiting, id)
			}
		}
		if int64(len(ready)) >= need || int64(len(ids)) < n {
			return ready, waiting, nil
		}
	}
}

// noteFreed names the tasks that are ready because one has just ended.
func (t *Store) noteFreed(s *record.Space, ended *Task) error {
	g := graph{}
	id := strconv.FormatInt(ended.ID, 10)
	const mayDependOnIt = `id IN (SELECT id FROM tasks WHERE workspace = ? AND depends_on <> '[]' AND depends_on LIKE ?)
		AND deleted = 0`
	waited, err := g.load(s, mayDependOnIt, s.Workspace, "%"+id+"%")
	if err != nil {
		return err
	}
	// Its parent waited for it, and so did those that depend on it, with all under them.
	waited = slices.DeleteFunc(waited, func(id int64) bool { return !slices.Contains(g[id].dependsOn, ended.ID) })
	for level := waited; len(level) > 0; {
		if level, err = g.load(s, `parent IN (?) AND deleted = 0`, level); err != nil {
			return err
		}
		waited = append(waited, level...)
	}
	if ended.Parent != 0 {
		waited = append(waited, ended.Parent)
	}
	if len(waited) == 0 {
		return nil
	}
	if _, err := g.load(s, `id = ?`, ended.Parent); err != nil {
		return err
	}
	if err := g.loadAround(s, waited); err != nil {
		return err
	}
	const shown = 10
	slices.Sort(waited)
	ready := slices.DeleteFunc(slices.Compact(waited), func(id int64) bool { return !g.ready(id) })
	tasks, err := t.load(s, ready[:min(len(ready), shown)])
	for _, task := range tasks {
		s.Note("task %d (%s) is now ready", task.ID, clip.Line(task.Title, 60))
	}
	if len(ready) > shown {
		s.Note("so are %d more", len(ready)-shown)
	}
	return err
}

// load returns the tasks with some ids, in the order given.
func (t *Store) load(s *record.Space, ids []int64) (tasks []Task, err error) {
	found, err := t.Table.ByIDs(s, ids)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		if task, ok := found[id]; ok {
			tasks = append(tasks, task)
		}
	}
	return tasks, complete(s, tasks)
}
