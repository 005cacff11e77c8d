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

func (e *engine) impact(
	ctx context.Context, call *wicket.Call, in impactParams,
) (list wicket.List[Dependent], err error) {
	m, err := e.existing(ctx)
	if err != nil {
		return list, err
	}
	target, err := m.At(in.At)
	if err != nil {
		return list, err
	}
	links, direct := dependents(target, in.Depth)
	list, err = listOf(links, in.Paging, func(l *link) Dependent {
		d := Dependent{At: l.from.Owner().Address(), Depth: l.depth}
		if call.Detail != wicket.Minimal {
			d.Via = strings.TrimPrefix(strings.TrimPrefix(l.address(), d.At), "/")
			if l.next != nil {
				d.On = l.next.from.Owner().Address()
			}
		}
		for ; l != nil && call.Detail == wicket.Full; l = l.next {
			d.Path = append(d.Path, l.address())
		}
		return d
	})
	if direct < len(links) {
		list.Note = fmt.Sprintf("%d in all, of which the first %d refer to it directly: "+
			"only those are rewritten by a rename, or block a removal", len(links), direct)
	}
	return list, err
}

// A link is one step on the way from a dependent to what was asked about.
type link struct {
	from  graph.Value // a reference, or what a reference with x-affects passes the impact to
	next  *link
	depth int
	// affects is where the impact passes from here, if anywhere.
	affects graph.Value
	passed  bool // from is where another link's impact passed to
	beside  bool // from names another part of an element than the one that is affected
}

// address returns that of the link's value, or of the list around a bare
// reference, whose own step would only repeat its target.
func (l *link) address() string {
	if !l.passed && l.from.Parent().IsList() {
		return l.from.Parent().Address()
	}
	return l.from.Address()
}

// dependents lists each direct reference to a value, and then one link from each
// element that is further away. It also returns the number of direct ones.
func dependents(target graph.Value, depth int) (listed []*link, direct int) {
	w := spread{
		queued:   map[[2]graph.Value]bool{},
		expanded: map[*graph.Element]bool{},
		passing:  map[*graph.Element][]graph.Ref{},
	}
	owner := target.Owner()
	seen := map[*graph.Element]bool{owner: true}
	list := func(l *link) {
		listed = append(listed, l)
		seen[l.from.Owner()] = true
	}
	for _, ref := range owner.RefsInto() {
		if !ref.To.Within(target) || ref.From.Within(target) {
			continue
		}
		l := &link{from: ref.From, depth: 1, affects: ref.Affects()}
		w.add(l)
		if listed == nil || listed[len(listed)-1].from != ref.From {
			list(l)
		}
	}
	direct = len(listed)
	for _, ref := range owner.Refs() {
		if ref.From == target || ref.From.Parent() == target && !target.IsElement() {
			w.add(&link{from: ref.Affects(), depth: 1, passed: true})
		}
	}
	for i := 0; i < len(w.queue); i++ {
		l := w.queue[i]
		if !seen[l.from.Owner()] {
			list(l)
		}
		if l.depth != depth {
			w.follow(l)
		}
	}
	return listed, direct
}

// A spread is a search outwards from a value, nearest first.
type spread struct {
	queue    []*link
	queued   map[[2]graph.Value]bool
	expanded map[*graph.Element]bool
	passing  map[*graph.Element][]graph.Ref // the references into each that have x-affects
}

func (w *spread) add(l *link) {
	if key := [2]graph.Value{l.from, l.affects}; l.from.Exists() && !w.queued[key] {
		w.queued[key] = true
		w.queue = append(w.queue, l)
	}
}

// follow queues what depends on a link. All users of its element do, but the
// impact passes on only from those that name the very part which is affected.
func (w *spread) follow(l *link) {
	w.add(&link{from: l.affects, next: l, depth: l.depth + 1, passed: true})
	owner := l.from.Owner()
	if !w.expanded[owner] {
		w.expanded[owner] = true
		for _, ref := range owner.RefsInto() {
			if !ref.Spreads() {
				continue
			}
			if ref.Affects().Exists() {
				w.passing[owner] = append(w.passing[owner], ref)
			}
			// A reference to one part is a way to its element only, unless that part is affected.
			if ref.From.Owner() != owner {
				w.add(&link{from: ref.From, next: l, depth: l.depth + 1, beside: !touches(ref.To, l.from)})
			}
		}
	}
	if l.beside {
		return
	}
	for _, ref := range w.passing[owner] {
		if touches(ref.To, l.from) {
			w.add(&link{from: ref.From, next: l, depth: l.depth + 1, affects: ref.Affects()})
		}
	}
}

func touches(a, b graph.Value) bool { return a.Within(b) || b.Within(a) }
