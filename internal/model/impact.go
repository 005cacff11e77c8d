package model

import (
	"context"
	"fmt"
	"strings"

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
	// Via is its field that refers to On, or at depth 1 to what was asked about.
	Via string `json:"via,omitempty"`
	On  string `json:"on,omitempty"`
	// Path, in full detail, is all the references that lead from the element to what was asked about.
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
	direct := len(links)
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
	list, err = listOf(links, in.Paging, func(l *link) Dependent {
		d := Dependent{At: l.from.Owner().Address(), Depth: l.depth}
		if call.Detail != wicket.Minimal {
			if d.Via = strings.TrimPrefix(holder(l.from).Address(), d.At+"/"); l.next != nil {
				d.On = l.next.from.Owner().Address()
			}
		}
		for ; l != nil && call.Detail == wicket.Full; l = l.next {
			d.Path = append(d.Path, holder(l.from).Address())
		}
		return d
	})
	if direct < len(links) {
		list.Note = fmt.Sprintf("%d in all, of which the first %d refer to it directly: only those are rewritten by a rename, or block a removal", len(links), direct)
	}
	return list, err
}

// holder returns the list around a bare reference, whose own step would only repeat its target.
func holder(v graph.Value) graph.Value {
	if v.Parent().IsList() {
		return v.Parent()
	}
	return v
}
