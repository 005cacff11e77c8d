package graph

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// PartMark stands between an element's name and the file of one of its further parts.
const PartMark = "@"

// byPrecedence returns elements in the order in which they become the first part
// of their identity: by their layout's place in the contract, and then the least deep file.
func byPrecedence(elements []*Element) []*Element {
	rank := func(e *Element) int {
		switch {
		case e.place == nil:
			return 0
		case e.schema == nil: // it is there by name alone
			return math.MaxInt32
		}
		return e.place.Rank
	}
	return slices.SortedStableFunc(slices.Values(elements), func(a, b *Element) int {
		return cmp.Or(rank(a)-rank(b), strings.Count(a.File.Path, "/")-strings.Count(b.File.Path, "/"))
	})
}

// becomePart makes the element a further part of the one that has its identity, if another file defines that.
func (e *Element) becomePart(file string) {
	first := e.model.byKey[e.key]
	if first == nil || !e.Kind.Identity.Repeats || first.File != nil && first.File.Path == file {
		return
	}
	e.part, e.first = PartMark+file, first
	e.key = e.Kind.Key(e.Namespace, e.FullName())
	if e.model.byKey[e.key] == nil {
		first.parts = append(first.parts, e)
	}
}

// FullName is the element's name, with its file if it is a further part.
func (e *Element) FullName() string { return e.Name + e.part }

// Parts returns the parts of the element that e is one of, the first being that which references name.
func (e *Element) Parts() []*Element {
	first := cmp.Or(e.first, e)
	parts := []*Element{first}
	for _, part := range first.parts {
		if e.model.Namesake(part) == part { // a draft may have removed it
			parts = append(parts, part)
		}
	}
	return parts
}
