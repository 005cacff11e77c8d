package graph

import (
	"slices"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/yamltree"
)

// A Draft is a copy of a model that can be changed. Its values and
// references follow each change; its files, users and faults do not.
type Draft struct {
	*Model
	// Edits are the touched elements, in the order of their first change.
	Edits []*Edit

	edits map[*Element]*Edit
	// mentions holds, by [nameKey], the elements that have or had a reference with it.
	// It is made at the first rename, and is out of date for the elements in touched.
	mentions map[uint64][]*Element
	touched  []*Element
}

// An Edit is an element of a draft that may differ from the model's.
type Edit struct {
	*Element
	Before  *yamltree.Node // nil if the element is new
	Was     Address        // before any rename
	Removed bool

	wasKey uint64
}

// Original returns the element that had the edited one's identity in the model that the draft is of, or nil.
func (e *Edit) Original(in *Model) *Element { return in.byKey[e.wasKey] }

// EditOf returns the edit of an element, or nil if it is untouched.
func (d *Draft) EditOf(e *Element) *Edit { return d.edits[e] }

// IsRemoved reports whether the draft has removed an element.
func (d *Draft) IsRemoved(e *Element) bool { return d.edits[e] != nil && d.edits[e].Removed }

// Draft returns a copy of the model to be changed.
func (m *Model) Draft() *Draft {
	return &Draft{Model: New(m.Contract, m.code, slices.Clone(m.Files)), edits: map[*Element]*Edit{}}
}

func (d *Draft) track(e *Element, before *yamltree.Node) {
	was := Address{Kind: e.Kind, Namespace: e.Namespace, Name: e.Name}
	d.edits[e] = &Edit{Element: e, Before: before, Was: was, wasKey: e.key}
	d.Edits = append(d.Edits, d.edits[e])
	e.edited = true
	e.document = &document{}
}

// Edit returns the same value with a node that may be changed.
func (d *Draft) Edit(v Value) Value {
	if e := v.owner; !e.edited {
		d.track(e, e.node)
		e.node = e.node.Clone()
	}
	d.touched = append(d.touched, v.owner)
	d.forgetIndexes()
	return v.owner.valueOf(counterpart(v.node, v.owner.node))
}

// counterpart returns the node that is to root what n is to its own root.
func counterpart(n, root *yamltree.Node) *yamltree.Node {
	if n.Parent == nil {
		return root
	}
	if parent := counterpart(n.Parent, root); parent != n.Parent {
		return parent.Items[slices.Index(n.Parent.Items, n)]
	}
	return n
}

// A Destination is where a new element goes. It is zero for a document that says its kind.
type Destination struct {
	Place *contract.Place
	Host  *Element // the document that is to hold it, if it is held
	File  string   // if it is known
}

// Add makes a new element of a tree. If the identity is taken, it becomes a further part of that.
func (d *Draft) Add(a Address, root *yamltree.Node, at Destination) *Element {
	e := &Element{
		Kind:      a.Kind,
		Namespace: a.Namespace,
		Name:      a.Name,
		model:     d.Model,
		key:       a.Kind.Key(a.Namespace, a.Name),
		Place:     at.Place,
		host:      at.Host,
	}
	e.Value = Value{e, root, a.Kind.Schema}
	if at.Host != nil {
		at.Host.Held = append(at.Host.Held, e)
	}
	e.becomePart(at.File)
	d.track(e, nil)
	d.elements = append(d.elements, e)
	d.touched = append(d.touched, e)
	d.index(e)
	d.forgetIndexes()
	return e
}

// Delete removes an element.
func (d *Draft) Delete(e *Element) {
	d.Edit(e.Value)
	d.edits[e].Removed = true
	i := slices.Index(d.elements, e)
	d.elements = slices.Delete(d.elements, i, i+1)
	d.unindex(e)
}

func (d *Draft) unindex(e *Element) {
	isIt := func(other *Element) bool { return other == e }
	delete(d.byKey, e.key)
	if key := e.Kind.Key("", e.Name); d.anywhere[key] != nil {
		d.anywhere[key] = slices.DeleteFunc(d.anywhere[key], isIt)
	}
	if e.External() {
		delete(d.externals, d.declared(e))
		d.patterns = slices.DeleteFunc(d.patterns, isIt)
	}
}

// Sum is the same for models whose elements mean the same.
func (m *Model) Sum() (sum uint64) {
	for _, e := range m.elements {
		if e.edited {
			sum += e.node.Hash()
		} else {
			sum += e.Hash()
		}
	}
	return sum
}

// Stamp writes the element's kind, namespace and name into its tree, and
// reports whether the tree said something else. The element must be editable.
func (e *Element) Stamp() (differed bool) {
	id := e.Identity()
	if id.Name == nil {
		if e.Place.IsNamedByKey() {
			e.node.Key = e.Name
		}
		return false
	}
	if id.Kind != nil && e.model.Contract.Kind(e.node.Get(id.Kind...).Scalar()) != e.Kind {
		differed = e.put(id.Kind, e.Kind.Tag)
	}
	namespace, name := nameOf(id, e.node)
	if name != e.Name {
		differed = e.put(id.Name, e.Name) || differed
	}
	if namespace != e.Namespace && id.Namespace != nil {
		differed = e.put(id.Namespace, e.Namespace) || differed
	}
	return differed
}

// put sets a string, making the objects above it, and reports whether it replaced a value.
func (e *Element) put(path contract.Path, text string) (replaced bool) {
	v := e.Value
	for _, step := range path {
		if !v.IsMap() {
			v.node.Set(yamltree.NewMap())
		}
		replaced = v.Get(step).Exists()
		if !replaced {
			v.Insert(step, &yamltree.Node{})
		}
		v = v.Get(step)
	}
	v.node.Set(yamltree.Text(text))
	return replaced
}

// Insert adds an item to an editable value: a field after those that the
// contract lists before it, and anything else at the end.
func (v Value) Insert(key string, item *yamltree.Node) Value {
	at := len(v.node.Items)
	if v.IsMap() && v.schema.FieldIndex(key) >= 0 {
		for at > 0 && v.schema.FieldRank(v.node.Items[at-1].Key) >= v.schema.FieldRank(key) {
			at--
		}
	}
	return v.child(v.node.Insert(at, key, item))
}
