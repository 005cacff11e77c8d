package model

import (
	"context"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/graph"
)

type impactParams struct {
	At    string `json:"at" alias:"address"`
	Depth int    `json:"depth,omitzero" jsonschema:"how many references away; all by default"`
	Paging
}

// A Dependent is an element that depends on something.
type Dependent struct {
	At    string `json:"at"`
	Depth int    `json:"depth"`
	// Path is the references that lead from the element to what it depends on.
	Path []string `json:"path,omitempty"`
}

func (e *engine) impact(ctx context.Context, call *wicket.Call, in impactParams) (list wicket.List[Dependent], err error) {
	m, err := e.existing(ctx)
	if err != nil {
		return list, err
	}
	target, err := m.At(in.At)
	if err != nil {
		return list, err
	}
	type link struct {
		from  graph.Value
		next  *link
		depth int
	}
	// Each direct reference is listed, and each element further away once.
	var links []*link
	for _, ref := range append(target.Owner().Refs(), target.Owner().Users()...) {
		if ref.To.Within(target) && !ref.From.Within(target) && (links == nil || links[len(links)-1].from != ref.From) {
			links = append(links, &link{ref.From, nil, 1})
		}
	}
	seen, expanded := map[*graph.Element]bool{target.Owner(): true}, map[*graph.Element]bool{}
	for _, l := range links {
		seen[l.from.Owner()] = true
	}
	for i := 0; i < len(links) && links[i].depth != in.Depth; i++ {
		owner := links[i].from.Owner()
		if expanded[owner] {
			continue
		}
		expanded[owner] = true
		for _, ref := range owner.Users() {
			if user := ref.From.Owner(); !seen[user] {
				seen[user], links = true, append(links, &link{ref.From, links[i], links[i].depth + 1})
			}
		}
	}
	return listOf(links, in.Paging, func(l *link) Dependent {
		const longest = 12
		d := Dependent{At: l.from.Owner().Address(), Depth: l.depth}
		for ; l != nil && call.Detail != wicket.Minimal; l = l.next {
			if len(d.Path) < longest || l.next == nil || call.Detail == wicket.Full {
				d.Path = append(d.Path, holder(l.from).Address())
			} else if len(d.Path) == longest {
				d.Path = append(d.Path, "…")
			}
		}
		return d
	})
}

// holder returns the list around a bare reference, whose own step would only repeat its target.
func holder(v graph.Value) graph.Value {
	if v.Parent().IsList() {
		return v.Parent()
	}
	return v
}
