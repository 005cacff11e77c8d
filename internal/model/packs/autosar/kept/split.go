package kept

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
)

// An element may be spread over several files, or repeated in them. Its parts are merged into one tree, and these
// notes say which parts, counted from 1, each node came from. A node with neither note is wherever its parent is,
// but only in the first part of a parent that is split: that is where something new goes.
const (
	wholeIn = arxml.Note + "in"    // the node, with all below it
	splitIn = arxml.Note + "split" // the node, with other children in each part
	// variant marks another part's wording of a sibling.
	variant = arxml.Note + "variant"
	// ownAttrs, with a part's number, says that the part has other attributes.
	// Each is noted under that name and its own.
	ownAttrs = arxml.Note + "part"
	// rankIn, with a part's number, is a node's place among its siblings in a part that orders them in its own way.
	rankIn = arxml.Note + "rank"
)

// A piece is a node in one part.
type piece struct {
	*node
	part int
}

// Contradiction says why two definitions of one path cannot be parts of one element, or returns "".
func Contradiction(a, b *node) string {
	switch {
	case a.Tag == b.Tag && a.IsRemark(), arxml.Equal(a, b):
		return ""
	case a.Tag != b.Tag, a.Text != b.Text && !sameNumber(a.Text, b.Text):
		return arxml.Differ(a, b)
	case cmp.Or(a.Attr("INTERVAL-TYPE"), "CLOSED") != cmp.Or(b.Attr("INTERVAL-TYPE"), "CLOSED"):
		return fmt.Sprintf("only one %s is closed", a.Tag)
	}
	for _, group := range groups([]piece{{a, 1}, {b, 2}}) {
		why := ""
		if len(group) == 2 {
			why = Contradiction(group[0].node, group[1].node)
		} else if isIndivisible(a) {
			why = "only one has " + group[0].Label()
		}
		if why != "" {
			return a.Locate(why)
		}
	}
	return ""
}

func sameNumber(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && x == y
}

// isIndivisible reports whether a node's items make one shape or value, so that a shorter list is another thing.
func isIndivisible(n *node) bool {
	return slices.Contains([]string{
		"ARGUMENTS", "ELEMENTS", "SUB-ELEMENTS", "FIELDS", "COMPU-SCALES", "COMPU-NUMERATOR", "COMPU-DENOMINATOR",
		"INIT-VALUE", "INVALID-VALUE", "VALUE-SPEC", "DATA-ELEMENTS", "OPERATIONS", "MODE-DECLARATIONS",
	}, n.Tag)
}

// groups returns the children of some pieces, with those that stand for the same thing together.
func groups(pieces []piece) (all [][]piece) {
	type key struct {
		tag, identity string
		earlier       int
	}
	index := map[key]int{}
	for _, p := range pieces {
		count := map[key]int{}
		for _, child := range p.Children {
			alike := key{tag: child.Tag}
			if p.IsList() {
				alike.identity = identity(child)
			}
			k := key{alike.tag, alike.identity, count[alike]}
			count[alike]++
			if _, known := index[k]; !known {
				index[k] = len(all)
				all = append(all, nil)
			}
			all[index[k]] = append(all[index[k]], piece{child, p.part})
		}
	}
	return all
}

// Merge returns the one element that some parts make. It uses their nodes.
func Merge(parts []*node) *node {
	pieces := make([]piece, len(parts))
	for i, n := range parts {
		pieces[i] = piece{n, i + 1}
	}
	if allEqual(pieces) {
		return parts[0]
	}
	return merge(pieces)
}

func allEqual(pieces []piece) bool {
	return !slices.ContainsFunc(pieces[1:], func(p piece) bool { return !arxml.Equal(p.node, pieces[0].node) })
}

func merge(pieces []piece) *node {
	first := pieces[0]
	n := &node{Tag: first.Tag, Line: first.Line, Attrs: slices.Clone(first.Attrs)}
	n.Set(splitIn, numbers(pieces))
	for _, p := range pieces[1:] {
		if own := ownAttrs + strconv.Itoa(p.part); !arxml.SameAttrs(first.node, p.node) {
			n.Set(own, "")
			for _, a := range p.Attrs {
				n.Set(own+"."+strings.ReplaceAll(a.Name, ":", ".."), a.Value)
			}
		}
	}
	merged := map[*node]*node{} // for each child of a piece
	for _, group := range groups(pieces) {
		children := mergeGroup(group, first.part)
		for i, p := range group {
			merged[p.node] = children[min(i, len(children)-1)]
		}
		for _, child := range children {
			if group[0].part == first.part {
				n.Add(child)
			} else {
				n.Place(child)
			}
		}
	}
	noteOrders(n, pieces, merged)
	return n
}

// mergeGroup returns one node for the group or, if they are worded differently, one for each piece.
func mergeGroup(group []piece, firstPart int) []*node {
	hasText := slices.ContainsFunc(group, func(p piece) bool { return p.Text != "" || p.Mixed })
	switch {
	case len(group) == 1 && group[0].part == firstPart:
		return []*node{group[0].node}
	case allEqual(group):
		group[0].Set(wholeIn, numbers(group))
		return []*node{group[0].node}
	case !hasText && !group[0].IsRemark():
		return []*node{merge(group)}
	}
	variants := make([]*node, len(group))
	for i, p := range group {
		p.Set(wholeIn, strconv.Itoa(p.part))
		if i > 0 {
			p.Set(variant, "")
		}
		variants[i] = p.node
	}
	return variants
}

func noteOrders(n *node, pieces []piece, merged map[*node]*node) {
	position := make(map[*node]int, len(n.Children))
	for i, child := range n.Children {
		position[child] = i
	}
	for _, p := range pieces {
		if slices.IsSortedFunc(p.Children, func(a, b *node) int { return position[merged[a]] - position[merged[b]] }) {
			continue
		}
		for i, child := range p.Children {
			merged[child].Set(rankIn+strconv.Itoa(p.part), strconv.Itoa(i+1))
		}
	}
}

func numbers(pieces []piece) string {
	parts := make([]string, len(pieces))
	for i, p := range pieces {
		parts[i] = strconv.Itoa(p.part)
	}
	return strings.Join(parts, " ")
}

// Part returns a copy of what one part, counted from 1, holds of an element.
func Part(n *node, part int) *node {
	number := strconv.Itoa(part)
	cut := *n
	cut.Attrs = attributesIn(n, number)
	split := strings.Fields(n.Attr(splitIn))
	var ordered []ranked
	var rest []*node
	for _, child := range n.Children {
		in := strings.Fields(cmp.Or(child.Attr(wholeIn), child.Attr(splitIn)))
		if len(in) == 0 && len(split) > 0 {
			in = split[:1]
		}
		if len(in) > 0 && !slices.Contains(in, number) {
			continue
		}
		if child.Has(rankIn + number) {
			rank, _ := strconv.Atoi(child.Attr(rankIn + number))
			ordered = append(ordered, ranked{Part(child, part), rank})
		} else {
			rest = append(rest, Part(child, part))
		}
	}
	cut.Children = rest
	if ordered != nil {
		arrange(&cut, ordered, rest)
	}
	return &cut
}

func attributesIn(n *node, part string) []arxml.Attr {
	if !n.Has(ownAttrs + part) {
		return slices.Clone(n.Attrs)
	}
	var attrs []arxml.Attr
	for _, a := range n.Attrs {
		if name, own := strings.CutPrefix(a.Name, ownAttrs+part+"."); own {
			attrs = append(attrs, arxml.Attr{Name: strings.ReplaceAll(name, "..", ":"), Value: a.Value})
		}
	}
	return attrs
}

// IsSplit reports whether a merged element has parts that differ.
func IsSplit(n *node) bool { return n.Has(splitIn) }

// Unite makes an element that may have been split fit for one file, and returns it.
func Unite(n *node) *node {
	n.Walk(func(n *node) {
		n.Children = slices.DeleteFunc(n.Children, func(child *node) bool { return child.Has(variant) })
	})
	return n
}
