package projects

import (
	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/memory"
	"wicket.example/wicket/internal/workspace/record"
	"wicket.example/wicket/internal/workspace/tasks"
)

type statsParams struct {
	Key string `json:"key,omitzero" alias:"id,projectKey,projectId" jsonschema:"one project, with its subprojects"`
}

type stats struct {
	Projects     int            `json:"projects"`
	Tasks        int            `json:"tasks,omitzero"`
	TasksBy      map[string]int `json:"tasksByStatus,omitempty"`
	OverdueTasks int            `json:"overdueTasks,omitzero"`
	Memories     int            `json:"memories,omitzero"`
	Docs         int            `json:"docs,omitzero"`
	Artifacts    int            `json:"artifacts,omitzero"`
}

func (d *domain) stats(s *record.Space, p statsParams) (*wicket.Result, error) {
	out := stats{TasksBy: map[string]int{}}
	if p.Key != "" {
		if _, err := d.table.Find(s, p.Key, 0); err != nil {
			return nil, err
		}
		out.Projects = 1
	}
	where, err := record.Filter{ProjectKey: p.Key}.Where(s)
	count := func(domain, table string, where record.Where) (n int) {
		if err == nil && d.visible(s.Ctx, domain) {
			n, err = s.Count(table, where)
		}
		return n
	}
	out.Projects += count("projects", "projects", where)
	out.Docs = count("docs", "docs", where)
	out.Artifacts = count("artifacts", "artifacts", where)
	out.Memories = count("memory", "memories", memory.Current(s, where))
	out.OverdueTasks = count("tasks", "tasks", where.And(tasks.IsOpen).And("due_at BETWEEN 1 AND ?", int64(s.Now)))
	if err == nil && d.visible(s.Ctx, "tasks") {
		var status string
		var n int
		query := `SELECT status, count(*) FROM tasks WHERE workspace = ? AND ` + where.SQL() + ` GROUP BY status`
		err = s.Query(query, where.Args...).Each(func() error {
			out.TasksBy[status] = n
			out.Tasks += n
			return nil
		}, &status, &n)
	}
	return s.Reply(out), err
}
