// Package yamltree reads YAML into ordered trees that know their positions, and
// writes a changed tree back by splicing text, so that every other byte stays.
package yamltree

import (
	"cmp"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"
)

// A Kind is a node's JSON type.
type Kind uint8

const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
)

// A Style is how a node is written.
type Style uint8

// A node with no style is a plain scalar or a block collection.
const (
	Flow Style = 1 << iota
	Single
	Double
	Block  // a literal or folded scalar
	Empty  // a null with no text
	Alias  // written as *name; the items are a copy
	Merged // a map entry that a << key brings in
)

// A Position is a line and a column, in characters, from 1. It is zero in a
// node that was not parsed from text.
type Position struct{ Line, Column int32 }

// Compare orders two positions as they stand in the text.
func (p Position) Compare(other Position) int {
	return int(cmp.Or(p.Line-other.Line, p.Column-other.Column))
}

// A Node is a value. Aliases and merge keys are expanded.
type Node struct {
	Kind   Kind
	Style  Style
	At     Position
	KeyAt  Position
	Key    string  // in a map
	Text   string  // a scalar's value; numbers and booleans as in JSON
	Items  []*Node // a list's members or a map's entries
	Parent *Node

	merge  *Node    // a map's << entry, as written
	anchor Position // of an alias: where its value is written
}

// Origin returns where the node's value, or else its key, is written. Nodes
// that aliases and merge keys have copied from one text have the same.
func (n *Node) Origin(ofKey bool) Position {
	if ofKey {
		return n.KeyAt
	}
	return cmp.Or(n.anchor, n.At)
}

// HasAlias reports whether there is an alias or a merge key in the value.
func (n *Node) HasAlias() bool {
	return n.Style&Alias != 0 || n.merge != nil || slices.ContainsFunc(n.Items, (*Node).HasAlias)
}

// NewMap returns an empty map.
func NewMap() *Node { return &Node{Kind: Map} }

// NewList returns an empty list.
func NewList() *Node { return &Node{Kind: List} }

// Text returns a string node.
func Text(s string) *Node { return &Node{Kind: String, Text: s} }

// IsScalar reports whether n is neither a list nor a map.
func (n *Node) IsScalar() bool { return n.Kind < List }

// Get follows map keys, and returns nil if one is missing. n may be nil.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		if n == nil || n.Kind != Map {
			return nil
		}
		i := slices.IndexFunc(n.Items, func(item *Node) bool { return item.Key == key })
		if i < 0 {
			return nil
		}
		n = n.Items[i]
	}
	return n
}

// Scalar returns the text of n, which may be nil.
func (n *Node) Scalar() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// Children returns the items of n, which may be nil.
func (n *Node) Children() []*Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// Size counts n and the values below it. n may be nil.
func (n *Node) Size() int {
	size := 1
	for _, item := range n.Children() {
		size += item.Size()
	}
	return size
}

// Insert makes child the i-th item of n. A list ignores the key.
func (n *Node) Insert(i int, key string, child *Node) *Node {
	child.Key, child.Parent = key, n
	if n.Kind == List {
		child.Key = ""
	}
	n.Items = slices.Insert(n.Items, i, child)
	return child
}

// Append makes child the last item of n.
func (n *Node) Append(key string, child *Node) *Node { return n.Insert(len(n.Items), key, child) }

// Restore puts an item that was taken out of n back where its text stands. One with no text goes last.
func (n *Node) Restore(child *Node) {
	at := len(n.Items)
	own := cmp.Or(child.KeyAt, child.At)
	for i := at - 1; i >= 0 && own.Line > 0; i-- {
		other := cmp.Or(n.Items[i].KeyAt, n.Items[i].At)
		if other.Line == 0 || n.Items[i].Style&Merged != 0 {
			continue
		}
		if other.Compare(own) < 0 {
			break
		}
		at = i
	}
	n.Insert(at, child.Key, child)
}

// Remove takes n out of its parent.
func (n *Node) Remove() {
	n.Parent.Items = slices.DeleteFunc(n.Parent.Items, func(item *Node) bool { return item == n })
}

// Set gives n the value of other, which it takes over. n keeps its place.
func (n *Node) Set(other *Node) {
	n.Kind, n.Style, n.Text, n.Items = other.Kind, other.Style, other.Text, other.Items
	for _, item := range n.Items {
		item.Parent = n
	}
}

// Clone returns a deep copy with no parent. Positions are kept: they are how
// [Rewrite] tells which nodes of a changed copy are the old ones.
func (n *Node) Clone() *Node {
	c := *n
	c.Parent = nil
	c.Items = slices.Clone(n.Items)
	for i, item := range c.Items {
		c.Items[i] = item.Clone()
		c.Items[i].Parent = &c
	}
	return &c
}

// Fresh returns a deep copy with no positions or styles, as if it had never been written.
func (n *Node) Fresh() *Node {
	c := &Node{Kind: n.Kind, Text: n.Text}
	for _, item := range n.Items {
		c.Append(item.Key, item.Fresh())
	}
	return c
}

// Equal reports whether a and b mean the same. Either may be nil.
func Equal(a, b *Node) bool {
	if a == nil || b == nil || a == b {
		return a == b
	}
	if a.Kind != b.Kind || len(a.Items) != len(b.Items) {
		return false
	}
	for i, item := range a.Items {
		other := b.Items[i]
		if other.Key != item.Key {
			other = b.Get(item.Key)
		}
		if !Equal(item, other) {
			return false
		}
	}
	return a.Text == b.Text || a.canonical() == b.canonical()
}

// canonical spells 1.0 and 1 alike, and leaves long integers exact.
func (n *Node) canonical() string {
	if n.Kind != Number || !strings.ContainsAny(n.Text, ".eE") {
		return n.Text
	}
	f, _ := strconv.ParseFloat(n.Text, 64)
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// Hash returns a number that is the same for [Equal] nodes, in every process.
func (n *Node) Hash() uint64 {
	const prime = 0x9e3779b97f4a7c15
	sum := hashText(n.canonical()) + uint64(n.Kind)
	for _, item := range n.Items {
		h := (item.Hash() ^ hashText(item.Key)*prime) * prime
		if n.Kind == List {
			sum *= prime
		}
		sum += h ^ h>>29
	}
	return sum
}

func hashText(s string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(s))
	return h.Sum64()
}

// Native returns the value as maps, slices, strings, booleans and numbers.
func (n *Node) Native() any {
	switch n.Kind {
	case Bool:
		return n.Text == "true"
	case String:
		return n.Text
	case Number:
		if i, err := strconv.ParseInt(n.Text, 10, 64); err == nil {
			return i
		}
		if u, err := strconv.ParseUint(n.Text, 10, 64); err == nil {
			return u
		}
		f, _ := strconv.ParseFloat(n.Text, 64)
		return f
	case List:
		list := make([]any, len(n.Items))
		for i, item := range n.Items {
			list[i] = item.Native()
		}
		return list
	case Map:
		entries := make(map[string]any, len(n.Items))
		for _, item := range n.Items {
			entries[item.Key] = item.Native()
		}
		return entries
	}
	return nil
}
