package render

import (
	"bytes"
	"fmt"
)

type diagram struct {
	edges []edge
	seen  map[edge]bool
}

type edge struct{ from, label, to string }

func (d *diagram) add(from, label, to string) {
	if d.seen == nil {
		d.seen = map[edge]bool{}
	}
	if e := (edge{from, label, to}); !d.seen[e] {
		d.seen[e] = true
		d.edges = append(d.edges, e)
	}
}

func (d *diagram) write(out *bytes.Buffer, most int) {
	if d.edges == nil {
		return
	}
	quote := func(s string) string { return `"` + escape(s, " -_/.", "#%d;") + `"` }
	ids := map[string]int{}
	node := func(name string) string {
		if id, known := ids[name]; known {
			return fmt.Sprintf("n%d", id)
		}
		ids[name] = len(ids)
		return fmt.Sprintf("n%d[%s]", ids[name], quote(name))
	}
	out.WriteString("\n```mermaid\nflowchart LR\n")
	for _, e := range d.edges[:min(most, len(d.edges))] {
		fmt.Fprintf(out, "  %s -->|%s| %s\n", node(e.from), quote(e.label), node(e.to))
	}
	out.WriteString("```\n")
	if len(d.edges) > most {
		fmt.Fprintf(out, "\nThe diagram shows the first %d references.\n", most)
	}
}
