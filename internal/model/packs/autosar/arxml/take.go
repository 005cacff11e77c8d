package arxml

import (
	"slices"
	"strings"
)

// A reader takes what it understands out of a tree. Whatever is left is then
// known to be more than the model holds.

// Take is like [Node.Child], and marks every node on the way as understood.
// With no tags it marks n.
func (n *Node) Take(tags ...string) *Node {
	if n != nil && len(tags) == 0 {
		n.taken = true
	}
	for _, tag := range tags {
		n = n.Child(tag).Take()
	}
	return n
}

// TakeAttr returns an attribute's value and marks it as understood.
func (n *Node) TakeAttr(name string) string {
	a := n.attr(name)
	if a == nil {
		return ""
	}
	a.taken = true
	return a.Value
}

// TakeIf takes a child only if it holds the given text, and reports whether it does.
func (n *Node) TakeIf(tag, text string) bool {
	if n.Child(tag).String() != text {
		return false
	}
	n.Take(tag)
	return true
}

// Leave undoes Take: n will be reported as left, whole.
func (n *Node) Leave() {
	if n != nil {
		n.taken = false
	}
}

// Taken reports whether n was understood.
func (n *Node) Taken() bool { return n != nil && n.taken }

// Left visits what was not taken below n: the topmost nodes that hold
// anything, as "PARENT/TAG", and attributes, as "TAG/@NAME".
func (n *Node) Left(visit func(what string, at *Node)) {
	for _, a := range n.Attrs {
		// A reference's DEST only repeats the tag of its target.
		if !a.taken && a.Name != "DEST" && a.Name != "BASE" && !strings.HasPrefix(a.Name, Note) {
			visit(n.Tag+"/@"+a.Name, n)
		}
	}
	for _, c := range n.Children {
		if c.taken {
			c.Left(visit)
		} else if c.Tag != "" && !c.empty() {
			visit(n.Tag+"/"+c.Tag, c)
		}
	}
}

// Understood reports whether n says nothing but what was taken.
func (n *Node) Understood() bool {
	if !n.taken {
		return n.empty()
	}
	whole := true
	n.Left(func(string, *Node) { whole = false })
	return whole
}

func (n *Node) empty() bool {
	return n.Text == "" && !slices.ContainsFunc(n.Children, func(c *Node) bool { return !c.empty() })
}
