package graph

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/yamltree"
)

// A Value is an element or anything in one. Two that exist are equal if they
// are the same place in the same model. Every method works on an absent value,
// so calls can be chained.
type Value struct {
	owner  *Element
	node   *yamltree.Node
	schema *contract.Schema
}

// Exists reports whether the value is there.
func (v Value) Exists() bool { return v.node != nil }

// Owner returns the element that the value is in, or nil.
func (v Value) Owner() *Element { return v.owner }

// IsElement reports whether the value is a whole element.
func (v Value) IsElement() bool { return v.node != nil && v.node.Parent == nil }

// Node returns the value's tree, or nil. Change it only through a [Draft].
func (v Value) Node() *yamltree.Node { return v.node }

// Schema returns the value's schema, which is nil if it may be anything.
func (v Value) Schema() *contract.Schema { return v.schema }

// IsMap reports whether the value is an object or a map.
func (v Value) IsMap() bool { return v.node != nil && v.node.Kind == yamltree.Map }

// IsList reports whether the value is a list.
func (v Value) IsList() bool { return v.node != nil && v.node.Kind == yamltree.List }

// String returns a scalar's text or, if it is absent, its schema's default.
func (v Value) String() string {
	if v.node == nil && v.schema != nil {
		return v.schema.Default.Scalar()
	}
	return v.node.Scalar()
}

// Shown returns a copy of the value's tree without its opaque parts, or nil.
func (v Value) Shown() *yamltree.Node {
	if v.node == nil {
		return nil
	}
	out := &yamltree.Node{Kind: v.node.Kind, Text: v.node.Text}
	for _, item := range v.Items() {
		if !item.schema.IsOpaque() {
			out.Append(item.node.Key, item.Shown())
		}
	}
	return out
}

// JSON returns the value in the file's order, or nil.
func (v Value) JSON() jsontext.Value { return v.node.JSON() }

// Decode stores the value, if it exists, in what into points to.
func (v Value) Decode(into any) error {
	if v.node == nil {
		return nil
	}
	return json.Unmarshal(v.JSON(), into)
}

func (v Value) child(item *yamltree.Node) Value { return Value{v.owner, item, v.schema.Of(item)} }

// Items returns the members of a list, or the entries of a map or object.
func (v Value) Items() []Value {
	items := make([]Value, len(v.node.Children()))
	for i := range items {
		items[i] = v.child(v.node.Items[i])
	}
	return items
}

// Get goes down by fields, map keys and the names of list members.
func (v Value) Get(steps ...string) Value {
	for _, step := range steps {
		if item := v.item(step); item != nil {
			v = v.child(item)
		} else if v.schema != nil && v.schema.Items != nil && !v.IsMap() {
			v = Value{v.owner, nil, v.schema.Items}
		} else {
			v = Value{v.owner, nil, v.schema.Entry(step)}
		}
	}
	return v
}

func (v Value) item(step string) *yamltree.Node {
	if v.node == nil {
		return nil
	}
	if members := v.owner.document.members[v.node]; members != nil {
		return members[step]
	}
	if !v.IsList() {
		return v.node.Get(step)
	}
	i := -1
	if v.schema.Keyed() {
		i = slices.IndexFunc(v.node.Items, func(item *yamltree.Node) bool { return v.schema.MemberName(item) == step })
	} else if position, err := strconv.Atoi(step); err == nil {
		i = position
	}
	if i < 0 || i >= len(v.node.Items) {
		return nil
	}
	return v.node.Items[i]
}

// valueOf returns the value of a node in the element's tree.
func (e *Element) valueOf(n *yamltree.Node) Value {
	if n.Parent == nil {
		return e.Value
	}
	return e.valueOf(n.Parent).child(n)
}

// Parent returns the list, map or object that holds the value.
func (v Value) Parent() Value {
	if v.node == nil || v.node.Parent == nil {
		return Value{}
	}
	return v.owner.valueOf(v.node.Parent)
}

// Key returns the last step of the value's address, unescaped: a field, a map
// key, a member's name or position, or an element's name.
func (v Value) Key() string {
	switch {
	case v.node == nil:
		return ""
	case v.IsElement():
		return v.owner.Name
	case v.node.Parent.Kind == yamltree.Map:
		return v.node.Key
	}
	if list := v.Parent(); list.schema.Keyed() {
		return list.schema.MemberName(v.node)
	}
	return strconv.Itoa(slices.Index(v.node.Parent.Items, v.node))
}

// Address returns the value's address. That of an absent value is its element's.
func (v Value) Address() string {
	switch {
	case v.owner == nil:
		return ""
	case v.node == nil || v.IsElement():
		return v.owner.Kind.Name + "/" + Escape(v.owner.Label())
	}
	return v.Parent().Address() + "/" + Escape(v.Key())
}

// Position returns where the value is written. That of an absent value is its element's.
func (v Value) Position() Position {
	if v.owner == nil || v.owner.File == nil {
		return Position{}
	}
	n := cmp.Or(v.node, v.owner.node)
	at := positionOf(n.At)
	if n.KeyAt.Line > 0 && (!n.IsScalar() || n.Kind == yamltree.Null) {
		at = positionOf(n.KeyAt)
	}
	return at.in(v.owner.File, v.owner.Piece)
}

// native returns the value for a rule, with each number of the schema's type,
// since CEL multiplies no integer by a double.
func (v Value) native() any {
	switch {
	case v.node == nil:
		return nil
	case v.schema == nil:
		return v.node.Native()
	case v.node.Kind == yamltree.Number && slices.Contains(v.schema.Types, "number"):
		f, _ := strconv.ParseFloat(v.node.Text, 64)
		return f
	case v.IsList():
		list := make([]any, len(v.node.Items))
		for i, item := range v.node.Items {
			list[i] = v.child(item).native()
		}
		return list
	case v.IsMap():
		entries := make(map[string]any, len(v.node.Items))
		for _, item := range v.node.Items {
			entries[item.Key] = v.child(item).native()
		}
		return entries
	}
	return v.node.Native()
}

// Within reports whether v is outer or lies inside it.
func (v Value) Within(outer Value) bool {
	for n := v.node; n != nil && v.owner == outer.owner; n = n.Parent {
		if n == outer.node {
			return true
		}
	}
	return false
}
