package model

import (
	"context"
	"math"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/yamltree"
)

type metricsParams struct {
	Kind string `json:"kind,omitzero" jsonschema:"rank only this kind"`
}

type metrics struct {
	Elements   *yamltree.Node `json:"elements"`
	Files      int            `json:"files"`
	References int            `json:"references"`
	Errors     int            `json:"errors"`
	Warnings   int            `json:"warnings"`
	MostUsed   []ranked       `json:"mostUsed,omitempty"`  // by how many elements
	MostUsing  []ranked       `json:"mostUsing,omitempty"` // how many elements
	Isolated   *group         `json:"isolated,omitzero"`   // neither used nor using
	CycleCount int            `json:"cycleCount"`
	Cycles     []*group       `json:"cycles,omitempty"` // elements that all depend on each other
}

type ranked struct {
	At    string `json:"at"`
	Count int    `json:"count"`
}

type group struct {
	Count int      `json:"count"`
	First []string `json:"first"`
}

func (e *engine) metrics(ctx context.Context, call *wicket.Call, in metricsParams) (*metrics, error) {
	m, err := e.existing(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := ofKind(m, in.Kind)
	if err != nil {
		return nil, err
	}
	top := 5
	if call.Detail == wicket.Full {
		top = 100
	}
	out := &metrics{Elements: counts(m), Files: len(m.Files), Errors: len(withSeverity(m.Faults(), graph.Error))}
	out.Warnings = len(m.Faults()) - out.Errors
	uses := map[*graph.Element][]*graph.Element{}
	users := map[*graph.Element]int{}
	for _, from := range m.Elements() {
		seen := map[*graph.Element]bool{from: true}
		for _, ref := range from.Refs() {
			out.References++
			if to := ref.To.Owner(); !seen[to] {
				seen[to] = true
				uses[from] = append(uses[from], to)
				users[to]++
			}
		}
	}
	rank := func(count func(*graph.Element) int) (list []ranked) {
		mostFirst := func(a, b *graph.Element) int { return count(b) - count(a) }
		sorted := slices.SortedStableFunc(slices.Values(chosen), mostFirst)
		for _, element := range sorted[:min(top, len(sorted))] {
			if count(element) > 0 {
				list = append(list, ranked{element.Address(), count(element)})
			}
		}
		return list
	}
	groupOf := func(elements []*graph.Element) *group {
		g := &group{Count: len(elements)}
		for _, element := range elements[:min(top, len(elements))] {
			g.First = append(g.First, element.Address())
		}
		return g
	}
	out.MostUsed = rank(func(element *graph.Element) int { return users[element] })
	out.MostUsing = rank(func(element *graph.Element) int { return len(uses[element]) })
	isConnected := func(element *graph.Element) bool { return users[element]+len(uses[element]) > 0 }
	if isolated := slices.DeleteFunc(slices.Clone(chosen), isConnected); len(isolated) > 0 {
		out.Isolated = groupOf(isolated)
	}
	for _, cycle := range cycles(chosen, uses) {
		out.CycleCount++
		if len(out.Cycles) < top {
			out.Cycles = append(out.Cycles, groupOf(cycle))
		}
	}
	return out, nil
}

// cycles returns the strongly connected groups that some roots reach, by Tarjan's method.
func cycles(roots []*graph.Element, uses map[*graph.Element][]*graph.Element) (groups [][]*graph.Element) {
	var stack []*graph.Element
	low := map[*graph.Element]int{} // the lowest place in the stack that each reaches
	var visit func(*graph.Element) int
	visit = func(e *graph.Element) int {
		if place, seen := low[e]; seen {
			return place
		}
		place := len(stack)
		low[e] = place
		stack = append(stack, e)
		for _, next := range uses[e] {
			low[e] = min(low[e], visit(next))
		}
		if low[e] == place {
			if len(stack) > place+1 {
				groups = append(groups, slices.Clone(stack[place:]))
			}
			for _, member := range stack[place:] {
				low[member] = math.MaxInt
			}
			stack = stack[:place]
		}
		return low[e]
	}
	for _, e := range roots {
		visit(e)
	}
	return groups
}
