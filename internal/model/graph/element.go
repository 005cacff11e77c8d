package graph

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/contract"
)

// An Element is a YAML document, or an entry of one, with a kind and a name. It
// is also its own root [Value].
type Element struct {
	Value
	Kind      *contract.Kind
	Namespace string
	Name      string
	File      *File // nil in a draft's new element
	Piece     int   // the index in File.Pieces

	Place *contract.Place // where in a layout it stands; nil if its document says its kind
	Held  []*Element      // those that stand inside its document, in a draft the removed ones too

	model    *Model
	document *document
	key      uint64
	edited   bool // in a draft
	aliased  bool // its document has YAML aliases

	host  *Element   // the document that holds it
	part  string     // what follows the name of a further part
	first *Element   // the first part, if this is a further one
	parts []*Element // the further ones
}

// Duplicate returns the next element with the identity of e, which no address reaches, or nil.
func (e *Element) Duplicate() *Element { return e.model.duplicates[e.key] }

// External reports whether the element only declares something defined elsewhere.
func (e *Element) External() bool { return e.Kind == e.model.Contract.External }

// Valid reports whether the element fits its schema.
func (e *Element) Valid() bool { return e.document.violations == 0 }

// Hash is the same for elements that mean the same, however they are written.
func (e *Element) Hash() uint64 { return e.document.hash }

// Label is the element's step in an address, unescaped: its name, after its
// namespace unless that is the default one.
func (e *Element) Label() string {
	id := e.Kind.Identity
	name := e.FullName()
	if id.Namespaced && (id.Fold(e.Namespace) != id.Fold(id.DefaultNamespace) || strings.Contains(name, ":")) {
		return e.Namespace + ":" + name
	}
	return name
}

// PartMark stands between an element's name and the file of one of its further parts.
const PartMark = "@"

// byPrecedence returns elements in the order in which they become the first part
// of their identity: by their layout's place in the contract, and then the least deep file.
func byPrecedence(elements []*Element) []*Element {
	rank := func(e *Element) int {
		switch {
		case e.Place == nil:
			return 0
		case e.schema == nil: // it is there by name alone
			return math.MaxInt32
		}
		return e.Place.Rank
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
	e.part = PartMark + file
	e.first = first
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

// Identity says where the element's tree has its kind, namespace and name, if anywhere.
func (e *Element) Identity() *contract.Identity { return identityAt(e.Kind, e.Place) }

// Host returns the element that is the document in which e stands: e itself, unless it is held.
func (e *Element) Host() *Element {
	if e.host != nil {
		return e.host
	}
	return e
}
