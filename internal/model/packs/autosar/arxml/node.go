// Package arxml reads and writes ARXML as a plain tree. It knows packages,
// short names and references, and nothing of what the elements mean.
package arxml

import (
	"slices"
	"strings"
)

// A Node is an XML element. Every method accepts a nil node, which stands for
// one that is absent.
type Node struct {
	Tag      string // empty for a run of text in a mixed node
	Text     string // without the space around it; in a mixed node, all its words
	Attrs    []Attr
	Children []*Node
	// Kept is set on a node that stands for a member of the model, and leads to that member's edits.
	Kept *Edits
	Line int32
	// Mixed marks a node whose children hold its text exactly, between any markup.
	Mixed bool
	taken bool
}

// Note starts the name of each attribute in which Wicket notes something about a node. No document has them.
const Note = "wicket:"

// An Attr is an XML attribute.
type Attr struct {
	Name, Value string
	taken       bool
}

// New returns a node with those of the children that are not nil.
func New(tag string, children ...*Node) *Node {
	return (&Node{Tag: tag}).Add(children...)
}

// List is like [New], but returns nil if there are no children.
func List(tag string, children ...*Node) *Node {
	if !slices.ContainsFunc(children, func(c *Node) bool { return c != nil }) {
		return nil
	}
	return New(tag, children...)
}

// Leaf returns a node that holds text, or nil if the text is empty.
func Leaf(tag, text string) *Node {
	if text == "" {
		return nil
	}
	return &Node{Tag: tag, Text: text}
}

// Named returns a node with a short name.
func Named(tag, name string, children ...*Node) *Node {
	return New(tag, Leaf("SHORT-NAME", name)).Add(children...)
}

// Ref returns a reference to the element at path, whose tag is dest.
func Ref(tag, dest, path string) *Node { return Leaf(tag, path).With("DEST", dest) }

// Add appends the children that are not nil, and returns n.
func (n *Node) Add(children ...*Node) *Node {
	n.Children = slices.Grow(n.Children, len(children))
	for _, c := range children {
		if c != nil {
			n.Children = append(n.Children, c)
		}
	}
	return n
}

// With adds an attribute, unless its value is empty, and returns n.
func (n *Node) With(name, value string) *Node {
	if n != nil && value != "" {
		n.Attrs = append(n.Attrs, Attr{Name: name, Value: value})
	}
	return n
}

// Set gives an attribute a value, which may be empty.
func (n *Node) Set(name, value string) {
	if a := n.attr(name); a != nil {
		a.Value = value
		return
	}
	n.Attrs = append(n.Attrs, Attr{Name: name, Value: value})
}

// Unset removes an attribute.
func (n *Node) Unset(name string) {
	n.Attrs = slices.DeleteFunc(n.Attrs, func(a Attr) bool { return a.Name == name })
}

// Has reports whether the node has an attribute.
func (n *Node) Has(name string) bool { return n.attr(name) != nil }

// Keeps ties the node to a member's edits, and returns n.
func (n *Node) Keeps(edits *Edits) *Node {
	if n != nil {
		n.Kept = edits
	}
	return n
}

// IsRef reports whether the node is a reference.
func (n *Node) IsRef() bool {
	return n.Text != "" && len(n.Children) == 0 &&
		(n.Has("DEST") || n.Has(namesake) || strings.HasSuffix(n.Tag, "-REF") || strings.HasSuffix(n.Tag, "-TREF"))
}

// namesake is the note on a short name that holds a path, and is written as the last name in that.
const namesake = Note + "namesake"

// NameAfter makes the node's short name a reference to whatever is at a path, so that it follows that one's name.
func (n *Node) NameAfter(path string) {
	if name := n.Child("SHORT-NAME"); name != nil && !name.Mixed {
		name.Text = path
		name.Set(namesake, "")
	}
}

// Walk visits n and every node below it.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, c := range n.Children {
		c.Walk(visit)
	}
}

// Child returns the first node along a path of tags.
func (n *Node) Child(tags ...string) *Node {
	for _, tag := range tags {
		i := slices.IndexFunc(n.All(), func(c *Node) bool { return c.Tag == tag })
		if i < 0 {
			return nil
		}
		n = n.Children[i]
	}
	return n
}

// All returns the children.
func (n *Node) All() []*Node {
	if n == nil {
		return nil
	}
	return n.Children
}

// String returns the node's text.
func (n *Node) String() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// Name returns the node's short name.
func (n *Node) Name() string { return n.Child("SHORT-NAME").String() }

// Attr returns the value of an attribute.
func (n *Node) Attr(name string) string {
	if a := n.attr(name); a != nil {
		return a.Value
	}
	return ""
}

func (n *Node) attr(name string) *Attr {
	if n != nil {
		for i := range n.Attrs {
			if n.Attrs[i].Name == name {
				return &n.Attrs[i]
			}
		}
	}
	return nil
}

// WalkNamed visits every node that has a short name, n included, with its path. The paths start with the prefix.
func (n *Node) WalkNamed(prefix string, visit func(path string, member *Node)) {
	if name := n.Name(); name != "" {
		prefix += "/" + name
		visit(prefix, n)
	}
	for _, c := range n.All() {
		c.WalkNamed(prefix, visit)
	}
}
