package change

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/yamltree"
)

// A weakening is a change that the contract says weakens a check.
type weakening struct{ at, how string }

func (c *comparison) weakened(at, format string, args ...any) {
	c.weakenings = append(c.weakenings, weakening{at, fmt.Sprintf(format, args...)})
}

// checkChange notes the weakenings between a value and its successor, whose address is at. Either may be absent.
func (c *comparison) checkChange(old, now graph.Value, at string) {
	s := cmp.Or(old.Schema(), now.Schema())
	if s == nil || yamltree.Equal(old.Node(), now.Node()) {
		return
	}
	was, is := orDefault(old, s), orDefault(now, s)
	ordered := s.Weakens.Lower || s.Weakens.Higher
	from, wasRanked := rank(was, s)
	to, isRanked := rank(is, s)
	ranked := wasRanked && isRanked
	switch {
	case ranked && to < from && s.Weakens.Lower:
		c.weakened(at, "is lowered from %s to %s", was.Text, is.Text)
	case ranked && to > from && s.Weakens.Higher:
		c.weakened(at, "is raised from %s to %s", was.Text, is.Text)
	case hasValue(old) && !hasValue(now) && (s.Weakens.Removed || ordered && is == nil):
		c.weakened(at, "is removed")
	case s.Weakens.Removed && s.Ref != nil && hasValue(old) && old.Node().IsScalar():
		c.checkLink(old, now, at)
	case old.IsList() || s.Fields == nil:
		c.checkMembers(old, now, at)
	default:
		for _, field := range s.Fields {
			c.checkChange(old.Get(field.Name), now.Get(field.Name), at+"/"+graph.Escape(field.Name))
		}
	}
}

func (c *comparison) checkMembers(old, now graph.Value, at string) {
	if !old.IsList() && !old.IsMap() {
		return
	}
	successors := c.successors(old, now)
	guarded := old.Schema().Weakens.Removed
	for _, item := range old.Items() {
		successor := successors[item]
		if !successor.Exists() {
			c.checkRemoval(item, at+"/"+graph.Escape(item.Key()), guarded)
			continue
		}
		count := len(c.weakenings)
		successorAt := at + "/" + graph.Escape(successor.Key())
		c.checkChange(item, successor, successorAt)
		if guarded && count == len(c.weakenings) && item.Node().IsScalar() && item.String() != successor.String() {
			c.checkLink(item, successor, successorAt)
		}
	}
}

// checkRemoval notes an element or member that goes, if its own schema or that of its list guards it.
func (c *comparison) checkRemoval(old graph.Value, at string, guarded bool) {
	if s := old.Schema(); guarded || s != nil && (s.Weakens.Removed || s.Weakens.Lower || s.Weakens.Higher) {
		c.weakened(at, "is removed")
	}
}

// checkAdditions notes the values in now that weaken a check by being there, and that old, which may be absent, lacks.
func (c *comparison) checkAdditions(old, now graph.Value) {
	s := now.Schema()
	if s == nil || !hasValue(now) || yamltree.Equal(old.Node(), now.Node()) {
		return
	}
	if s.Weakens.Added && !hasValue(old) {
		c.weakened(now.Address(), "is added")
		return
	}
	var origins map[graph.Value]graph.Value
	if old.IsList() || old.IsMap() {
		origins = c.origins(old, now)
	}
	for _, item := range now.Items() {
		c.checkAdditions(origins[item], item)
	}
}

// checkLink notes a changed text, unless it is a reference that still leads to the same thing.
func (c *comparison) checkLink(old, now graph.Value, at string) {
	if target := now.Target(); !target.Exists() || target != c.successor(old.Target()) {
		c.weakened(at, "no longer names %s", old.String())
	}
}

func hasValue(v graph.Value) bool { return v.Exists() && v.Node().Kind != yamltree.Null }

func orDefault(v graph.Value, s *contract.Schema) *yamltree.Node {
	if hasValue(v) {
		return v.Node()
	}
	return s.Default
}

// rank returns a number as it is, 0 for false and 1 for true, and for any other value its place in its enum.
func rank(n *yamltree.Node, s *contract.Schema) (_ float64, ok bool) {
	switch {
	case n == nil:
		return 0, false
	case n.Kind == yamltree.Number:
		number, err := strconv.ParseFloat(n.Text, 64)
		return number, err == nil
	case n.Kind == yamltree.Bool:
		return float64(slices.Index([]string{"false", "true"}, n.Text)), true
	}
	place := slices.IndexFunc(s.Enum, func(choice *yamltree.Node) bool { return yamltree.Equal(choice, n) })
	return float64(place), place >= 0
}
