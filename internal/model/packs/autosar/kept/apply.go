package kept

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
)

// Apply makes the edits of the members in a generated element. The function turns stored references into paths.
// With contentOnly it adds only what the model does not say, so that two elements that differ in nothing
// but their spelling come out alike.
func Apply(generated *node, expand func(string) string, contentOnly bool) error {
	a := &applier{expand: expand, contentOnly: contentOnly}
	if result, _ := a.node(generated, a.plan(generated.Kept)); result != nil {
		*generated = *result
	}
	return a.err
}

type applier struct {
	expand      func(string) string
	contentOnly bool
	err         error
}

// A plan holds the edits at one node, and the plans of its children by step.
type plan struct {
	edits []*arxml.Edit // of the node itself
	added []addition    // of children
	below map[string]*plan
	order []string // the keys of below
	adds  bool     // at any depth
}

type addition struct {
	*arxml.Edit
	step string
}

func (a *applier) plan(edits *arxml.Edits) *plan {
	if edits == nil || len(*edits) == 0 {
		return nil
	}
	root := &plan{}
	for _, e := range *edits {
		path := strings.Fields(a.expand(e.At))
		adds := e.XML != "" && e.Was == "" && len(path) > 0
		switch {
		case adds && (!a.contentOnly || !e.Implied):
			parent := root.reach(path[:len(path)-1], true)
			parent.added = append(parent.added, addition{e, path[len(path)-1]})
		case !adds && (!a.contentOnly || e.XML != "" && !e.Implied):
			own := root.reach(path, false)
			own.edits = append(own.edits, e)
		}
	}
	return root
}

func (p *plan) reach(path []string, adds bool) *plan {
	for _, step := range path {
		if p.below[step] == nil {
			if p.below == nil {
				p.below = map[string]*plan{}
			}
			p.below[step] = &plan{}
			p.order = append(p.order, step)
		}
		p = p.below[step]
		p.adds = p.adds || adds
	}
	return p
}

// node returns what stands in the place of n, which is nil if nothing does, and its rank if it has one.
func (a *applier) node(n *node, p *plan) (_ *node, rank int) {
	if p == nil {
		a.members(n)
		return n, 0
	}
	var replacement *arxml.Edit
	for _, e := range p.edits {
		rank = cmp.Or(e.Rank, rank)
		if e.Was != "" && a.expand(e.Was) == n.XML(nil) {
			replacement = e
		}
	}
	switch {
	case replacement != nil && replacement.XML == "":
		return nil, 0
	case replacement != nil:
		return a.parse(replacement), rank
	}
	for _, e := range p.edits {
		if e.Attributes != nil || e.Without != nil {
			setAttributes(n, e)
		}
	}
	a.children(n, p)
	return n, rank
}

// members applies the edits of the members below a node that has none of its own.
func (a *applier) members(n *node) {
	if slices.ContainsFunc(n.Children, func(c *node) bool { return c.Kept != nil && len(*c.Kept) > 0 }) {
		a.children(n, &plan{})
		return
	}
	for _, child := range n.Children {
		a.members(child)
	}
}

func (a *applier) children(n *node, p *plan) {
	// This comes first, since While speaks of the siblings as the model gives them.
	additions := slices.DeleteFunc(slices.Clone(p.added), func(e addition) bool {
		unchanged := func(sibling *node) bool { return sibling.XML(nil) == a.expand(e.While) }
		return e.While != "" && !slices.ContainsFunc(n.Children, unchanged)
	})
	for _, step := range p.order {
		if wrapper := (&node{Tag: step}); p.below[step].adds && isWrapper(wrapper) && n.Child(step) == nil {
			n.Place(wrapper)
		}
	}

	var sorted []ranked
	var unranked []*node
	stays := map[string]bool{}
	count := map[string]int{}
	for i, at := range steps(n) {
		child, below := n.Children[i], p.below[at]
		if child.Kept != nil {
			below = a.plan(child.Kept)
		}
		child, rank := a.node(child, below)
		if child == nil {
			continue
		}
		stays[step(child.Tag, count[child.Tag])] = true
		count[child.Tag]++
		if rank > 0 {
			sorted = append(sorted, ranked{child, rank})
		} else {
			unranked = append(unranked, child)
		}
	}

	var added []ranked
	for _, e := range additions {
		// A property that the model has been given since takes the place of the one that was kept.
		if child := a.parse(e.Edit); child != nil && (n.IsList() || !stays[e.step]) {
			added = append(added, ranked{child, e.Rank})
		}
	}
	// Where every child was kept, their ranks alone give the order.
	allKept := unranked == nil && !a.contentOnly
	if sorted == nil && !allKept {
		n.Children = unranked
		insert(n, added)
		return
	}
	arrange(n, append(sorted, added...), unranked)
}

// arrange gives a node children that have ranks, in that order, and then puts the others in their places.
func arrange(parent *node, sorted []ranked, others []*node) {
	slices.SortStableFunc(sorted, func(x, y ranked) int { return x.rank - y.rank })
	parent.Children = nil
	for _, child := range sorted {
		parent.Add(child.node)
	}
	for _, child := range others {
		parent.Place(child)
	}
}

type ranked struct {
	node *node
	rank int
}

// insert adds children to a list at their ranks, and to anything else in the schema's order.
func insert(parent *node, children []ranked) {
	for _, child := range children {
		if parent.IsList() && child.rank > 0 {
			parent.Children = slices.Insert(parent.Children, min(child.rank-1, len(parent.Children)), child.node)
		} else {
			parent.Place(child.node)
		}
	}
}

func (a *applier) parse(e *arxml.Edit) *node {
	n, err := arxml.Parse(a.expand(e.XML))
	if err != nil && a.err == nil {
		a.err = fmt.Errorf("what is kept at %q is not XML: %w", e.At, err)
	}
	return n
}

func setAttributes(n *node, e *arxml.Edit) {
	given := &node{Attrs: slices.DeleteFunc(n.Attrs, func(a arxml.Attr) bool {
		return slices.Contains(e.Without, a.Name+"="+a.Value)
	})}
	n.Attrs = nil
	for _, attribute := range e.Attributes {
		if name, value, spelled := strings.Cut(attribute, "="); spelled || given.Has(name) {
			n.Set(name, value)
		}
	}
	for _, a := range given.Attrs {
		n.Set(a.Name, a.Value)
	}
}
