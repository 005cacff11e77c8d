package tasks

import (
	"slices"

	"wicket.example/wicket/internal/workspace/record"
)

// A graph says which tasks wait for which. A task starts once all that it depends
// on have ended and its parent can start. It ends once its subtasks have.
type graph map[int64]*node

type node struct {
	parent      int64
	status      Status // empty for a task that is only named by another
	dependsOn   record.List[int64]
	subtasks    []int64
	cannotStart *bool // the answer of graph.cannotStart, once known
}

// load adds the tasks that meet a condition, and returns their ids.
func (g graph) load(s *record.Space, condition string, args ...any) (ids []int64, err error) {
	var id int64
	var row node
	query := `SELECT id, parent, status, depends_on FROM tasks WHERE workspace = ? AND ` + condition
	err = s.Query(query, args...).Each(func() error {
		n := g.node(id)
		ids = append(ids, id)
		if n.status != "" {
			return nil
		}
		n.parent = row.parent
		n.status = row.status
		n.dependsOn = row.dependsOn
		if n.parent != 0 {
			g.node(n.parent).subtasks = append(g.node(n.parent).subtasks, id)
		}
		return nil
	}, &id, &row.parent, (*string)(&row.status), &row.dependsOn)
	return ids, err
}

// loadAround adds what it takes to tell whether some loaded tasks are ready: their
// subtasks, the tasks above them, and all that they or those depend on.
func (g graph) loadAround(s *record.Space, ids []int64) error {
	_, err := g.load(s, `parent IN (?) AND deleted = 0`, ids)
	climbed := map[int64]bool{0: true}
	for len(ids) > 0 && err == nil {
		var above, awaited []int64
		for _, id := range ids {
			n := g.node(id)
			awaited = append(awaited, n.dependsOn...)
			if !climbed[n.parent] {
				climbed[n.parent] = true
				above = append(above, n.parent)
			}
		}
		ids = above
		if above != nil || awaited != nil {
			_, err = g.load(s, `id IN (?) AND deleted = 0`, append(awaited, above...))
		}
	}
	return err
}

func (g graph) node(id int64) *node {
	if g[id] == nil {
		g[id] = &node{}
	}
	return g[id]
}

func (g graph) open(id int64) bool { return g[id] != nil && g[id].status != "" && g[id].status.open() }

// cannotStart reports whether a task cannot start, for its own sake or that of a task above it.
func (g graph) cannotStart(id int64) bool {
	n := g.node(id)
	if n.cannotStart == nil {
		stopped := n.status == Blocked || n.status == Cancelled
		waits := slices.ContainsFunc(n.dependsOn, g.open)
		n.cannotStart = new(stopped || waits || n.parent != 0 && g.cannotStart(n.parent))
	}
	return *n.cannotStart
}

func (g graph) ready(id int64) bool {
	return g.open(id) && !g.cannotStart(id) && !slices.ContainsFunc(g[id].subtasks, g.open)
}
