package arxml

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Differ describes the first difference in meaning between two nodes, or
// returns "" if there is none. UUIDs, descriptions and tools' notes do not
// count, nor does the order of members where AUTOSAR gives it no meaning.
func Differ(a, b *Node) string {
	if a.Tag != b.Tag {
		return fmt.Sprintf("%s against %s", a.Tag, b.Tag)
	}
	if a.Text != b.Text {
		return fmt.Sprintf("%s is %q against %q", a.Tag, a.Text, b.Text)
	}
	if x, y := a.Attr("INTERVAL-TYPE"), b.Attr("INTERVAL-TYPE"); x != y {
		return fmt.Sprintf("%s is %s against %s", a.Tag, x, y)
	}
	left, right := a.significant(), b.significant()
	for _, pair := range [][2][]*Node{{left, right}, {right, left}} {
		count := map[string]int{}
		for _, c := range pair[1] {
			count[c.Label()]++
		}
		for _, c := range pair[0] {
			count[c.Label()]--
			if count[c.Label()] < 0 {
				return "only one has " + c.Label()
			}
		}
	}
	for i, c := range left {
		if why := Differ(c, right[i]); why != "" {
			return c.Locate(why)
		}
	}
	return ""
}

// Locate puts the node's short name, if it has one, before a text about something in it.
func (n *Node) Locate(text string) string {
	if n.Name() == "" {
		return text
	}
	return n.Name() + ": " + text
}

// IsRemark reports whether the node only describes its parent, to people or to a tool.
func (n *Node) IsRemark() bool {
	return slices.Contains([]string{"DESC", "LONG-NAME", "INTRODUCTION", "ADMIN-DATA", "ANNOTATIONS"}, n.Tag)
}

// Equal reports whether two nodes would be written alike.
func Equal(a, b *Node) bool {
	return a.Tag == b.Tag && a.Text == b.Text && SameAttrs(a, b) && slices.EqualFunc(a.Children, b.Children, Equal)
}

// SameAttrs reports whether two nodes have the same attributes in the same order.
func SameAttrs(a, b *Node) bool {
	return slices.EqualFunc(a.Attrs, b.Attrs, func(x, y Attr) bool { return x.Name == y.Name && x.Value == y.Value })
}

// Label returns the node's tag and any short name.
func (n *Node) Label() string { return strings.TrimSpace(n.Tag + " " + n.Name()) }

func (n *Node) significant() []*Node {
	children := slices.DeleteFunc(slices.Clone(n.Children), (*Node).IsRemark)
	if !slices.Contains([]string{"ARGUMENTS", "ELEMENTS", "SUB-ELEMENTS"}, n.Tag) {
		slices.SortStableFunc(children, func(a, b *Node) int { return cmp.Compare(a.Name(), b.Name()) })
	}
	return children
}
