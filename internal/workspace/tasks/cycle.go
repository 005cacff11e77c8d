package tasks

import (
	"slices"
	"strconv"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/workspace/record"
)

// An event is a task's start or its end.
type event struct {
	task int64
	end  bool
}

// awaited returns the events that must come before one.
func (g graph) awaited(e event) (events []event) {
	n := g.node(e.task)
	ends := n.dependsOn
	if e.end {
		events = append(events, event{e.task, false})
		ends = n.subtasks
	} else if n.parent != 0 {
		events = append(events, event{n.parent, false})
	}
	for _, id := range ends {
		events = append(events, event{id, true})
	}
	return events
}

// cycle returns the tasks on a shortest way from an event back to itself, or nil.
func (g graph) cycle(origin event) []int64 {
	cameFrom := map[event]event{}
	for queue := []event{origin}; len(queue) > 0; queue = queue[1:] {
		for _, next := range g.awaited(queue[0]) {
			if _, seen := cameFrom[next]; !seen {
				cameFrom[next] = queue[0]
				queue = append(queue, next)
			}
		}
	}
	if _, closed := cameFrom[origin]; !closed {
		return nil
	}
	way := []int64{origin.task}
	for at := cameFrom[origin]; at != origin; at = cameFrom[at] {
		way = append(way, at.task)
	}
	slices.Reverse(way)
	return append([]int64{origin.task}, slices.Compact(way)...)
}

// refuseCycle fails if a task now waits for itself. Finished and deleted tasks
// count, since they can come back.
func refuseCycle(s *record.Space, id int64) error {
	g := graph{}
	if _, err := g.load(s, `(parent <> 0 OR depends_on <> '[]')`); err != nil {
		return err
	}
	for _, end := range []bool{false, true} {
		way := g.cycle(event{id, end})
		if way == nil {
			continue
		}
		if len(way) > 2 { // a task that waits for itself is named twice
			way = slices.Compact(way)
		}
		var steps []string
		for _, task := range way {
			steps = append(steps, strconv.FormatInt(task, 10))
		}
		const message = "that makes a cycle, in which each task waits for the next: %s"
		return wicket.Errorf(wicket.Refused, message, clip.Line(strings.Join(steps, " → "), 200)).
			WithHint("a task waits for what it depends on and for its subtasks")
	}
	return nil
}
