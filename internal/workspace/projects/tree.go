package projects

import (
	"cmp"
	"maps"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/workspace/docs"
	"wicket.example/wicket/internal/workspace/pager"
	"wicket.example/wicket/internal/workspace/record"
	"wicket.example/wicket/internal/workspace/tasks"
)

// maxTitle is the most bytes of a title that a tree shows.
const maxTitle = 120

type tree struct {
	ID          int64        `json:"id"`
	Key         string       `json:"key"`
	Title       string       `json:"title"`
	Archived    bool         `json:"archived,omitzero"`
	Tasks       []tasks.Task `json:"tasks,omitempty"`
	Docs        []docs.Doc   `json:"docs,omitempty"`
	Subprojects []*tree      `json:"subprojects,omitempty"`
}

type treeParams struct {
	named
	Open bool `json:"open,omitzero" jsonschema:"leave out done and cancelled tasks"`
}

func (d *domain) tree(s *record.Space, p treeParams) (*wicket.Result, error) {
	root, err := d.table.Find(s, p.Key, 0)
	if err != nil {
		return nil, err
	}
	family, err := s.Family(root.Key)
	if err != nil {
		return nil, err
	}
	projects, err := d.table.Select(s, `name IN (?) AND deleted = 0 ORDER BY id`, family)
	if err != nil {
		return nil, err
	}
	room := s.Budget()
	trees := projectTrees(s, room.Part(4), family, projects)
	where := record.Where{}.And("deleted = 0 AND project IN (?)", slices.Collect(maps.Keys(trees)))
	if err := d.addDocs(s, room.Part(3), trees, where); err != nil {
		return nil, err
	}
	if p.Open {
		where = where.And(tasks.IsOpen)
	}
	if err := d.addTasks(s, room, trees, where); err != nil {
		return nil, err
	}
	return s.Reply(trees[root.Key]), nil
}

// projectTrees returns, by key, the projects of a family that fit, each under its parent.
// A family is in order of depth, so every project that is kept has its parent kept.
func projectTrees(s *record.Space, room *pager.Budget, family []string, projects []record.Project) map[string]*tree {
	all := map[string]*tree{}
	for _, p := range projects {
		all[p.Key] = &tree{ID: p.ID, Key: p.Key, Title: clip.Line(p.Title, maxTitle), Archived: p.Archived}
	}
	family = slices.DeleteFunc(family, func(key string) bool { return all[key] == nil })
	kept := map[string]*tree{}
	for _, t := range pager.Rows(room, len(family), func(i int) *tree { return all[family[i]] }) {
		kept[t.Key] = t
	}
	noteLeftOut(s, len(family)-len(kept), "projects")
	for _, p := range projects {
		if parent := kept[p.Project]; parent != nil && kept[p.Key] != nil {
			parent.Subprojects = append(parent.Subprojects, kept[p.Key])
		}
	}
	return kept
}

func noteLeftOut(s *record.Space, count int, what string) {
	if count > 0 {
		s.Note("%d more %s are left out: list them by projectKey", count, what)
	}
}

// mostRows returns how many rows are worth loading, since each takes at least an id and a title.
func mostRows(room *pager.Budget) int { return 1 + room.Left()/40 }

func outlineOf(task tasks.Task, detail wicket.Detail) tasks.Task {
	shown := task.Outline()
	shown.Title = clip.Line(task.Title, maxTitle)
	switch detail {
	case wicket.Minimal:
		shown.Status = ""
	case wicket.Full:
		shown.Priority = task.Priority
		shown.Due = task.Due
		shown.Assignee = task.Assignee
		shown.DependsOn = task.DependsOn
	}
	return shown
}

func (d *domain) addTasks(s *record.Space, room *pager.Budget, trees map[string]*tree, where record.Where) error {
	if !d.visible(s.Ctx, "tasks") {
		return nil
	}
	all, total, err := d.tasks.Table.Some(s, where, "NOT ("+tasks.IsOpen+"), id", mostRows(room))
	fitting := pager.Rows(room, len(all), func(i int) tasks.Task { return outlineOf(all[i], s.Detail) })
	all = all[:len(fitting)]
	noteLeftOut(s, total-len(all), "tasks")
	slices.SortFunc(all, func(a, b tasks.Task) int { return cmp.Compare(a.ID, b.ID) })
	projectOf, under := map[int64]string{}, map[int64][]tasks.Task{}
	for _, task := range all {
		projectOf[task.ID] = task.Project
	}
	nested := func(task tasks.Task) bool { return projectOf[task.Parent] == task.Project }
	for _, task := range all {
		if nested(task) {
			under[task.Parent] = append(under[task.Parent], task)
		}
	}
	var branch func(tasks.Task) tasks.Task
	branch = func(task tasks.Task) tasks.Task {
		shown := outlineOf(task, s.Detail)
		for _, subtask := range under[task.ID] {
			shown.Subtasks = append(shown.Subtasks, branch(subtask))
		}
		return shown
	}
	for _, task := range slices.DeleteFunc(all, nested) {
		trees[task.Project].Tasks = append(trees[task.Project].Tasks, branch(task))
	}
	return err
}

func (d *domain) addDocs(s *record.Space, room *pager.Budget, trees map[string]*tree, where record.Where) error {
	if !d.visible(s.Ctx, "docs") {
		return nil
	}
	all, total, err := d.docs.Table.Some(s, where, "pinned DESC, id", mostRows(room))
	shown := pager.Rows(room, len(all), func(i int) docs.Doc {
		return docs.Doc{Head: record.Head{ID: all[i].ID, Title: clip.Line(all[i].Title, maxTitle)}}
	})
	noteLeftOut(s, total-len(shown), "docs")
	for i, doc := range shown {
		project := trees[all[i].Project]
		project.Docs = append(project.Docs, doc)
	}
	return err
}
