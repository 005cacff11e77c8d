// Package graph is a loaded model: its elements, their values, the references
// between them, and its faults.
package graph

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"wicket.example/wicket/internal/model/contract"
)

// Code is what a built-in pack adds to its contract. Any of it may be missing.
type Code struct {
	// Check holds the rules that the contract cannot state. They also meet
	// elements that are not [Element.Valid], and references that lead nowhere.
	Check func(*Model) []Fault
	// Resolvers find what the contract's references with a resolver name.
	Resolvers map[string]Resolver
}

// A Model is one state of a folder of YAML files. It never changes, and is safe
// for concurrent use.
type Model struct {
	Contract *contract.Contract
	Files    []*File // by path

	code         Code
	groups       groups
	elements     []*Element // in the files' order, duplicates included
	byKey        map[uint64]*Element
	anywhere     map[uint64][]*Element // by kind and name, if the contract lets references search
	externals    map[identity]*Element
	patterns     []*Element // the externals with a *
	users        func() map[*Element][]Ref
	referrers    func() map[*Element][]Value
	faults       func() []Fault
	unread       func() []unreadDocument
	duplicates   map[uint64]*Element     // the second of an identity
	nativeValues func() map[string][]any // by kind, for rules

	labelsMu sync.Mutex
	labels   map[*contract.Ref]map[label][]Value // made when a selector first needs them
}

// An identity is what an external stands for, with its names folded.
type identity struct {
	kind            *contract.Kind
	namespace, name string
}

// New links parsed files into a model.
func New(c *contract.Contract, code Code, files []*File) *Model {
	slices.SortFunc(files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	count := 0
	for _, f := range files {
		for _, d := range f.documents {
			count += 1 + len(d.held)
		}
	}
	m := &Model{
		Contract:   c,
		Files:      files,
		code:       code,
		elements:   make([]*Element, 0, count),
		byKey:      make(map[uint64]*Element, count),
		anywhere:   map[uint64][]*Element{},
		externals:  map[identity]*Element{},
		duplicates: map[uint64]*Element{},
	}
	m.groups = m.findGroups()
	storage := make([]Element, count)
	for _, f := range files {
		m.addElements(f, storage)
	}
	inOrder := m.elements
	if c.Identity.Repeats {
		inOrder = byPrecedence(m.elements)
	}
	for _, e := range inOrder {
		if c.Identity.Repeats {
			e.becomePart(e.File.Path)
		}
		m.index(e)
	}
	m.users = sync.OnceValue(m.findUsers)
	m.faults = sync.OnceValue(m.findFaults)
	m.nativeValues = sync.OnceValue(m.findNativeValues)
	m.unread = sync.OnceValue(m.findUnread)
	m.forgetIndexes()
	return m
}

// addElements appends the elements of a file to the model's, and keeps them in the storage.
func (m *Model) addElements(f *File, storage []Element) {
	add := func(d *document, piece int) *Element {
		e := &storage[len(m.elements)]
		*e = Element{
			Value: Value{e, d.root, d.schema()}, Kind: d.kind, Namespace: d.namespace, Name: d.name,
			File: f, Piece: piece, model: m, document: d, key: d.key, Place: d.place, aliased: d.aliased,
		}
		if m.groups.Grouping != nil && d.kind.Identity.Namespaced {
			e.Namespace = m.groups.of(f.Path)
			e.key = e.Kind.Key(e.Namespace, e.Name)
		}
		m.elements = append(m.elements, e)
		return e
	}
	nameless := 0
	for piece, d := range f.documents {
		if d.kind == nil {
			continue
		}
		e := add(d, piece)
		if d.place.IsNamedByFile() {
			nameless++
			e.Name = m.NameOf(f.Path)
			if nameless > 1 {
				e.Name += "#" + strconv.Itoa(nameless)
			}
			e.key = e.Kind.Key(e.Namespace, e.Name)
		}
		for _, inner := range d.held {
			held := add(inner, piece)
			held.host = e
			e.Held = append(e.Held, held)
		}
	}
}

// forgetIndexes drops what resolving references has learnt of the elements.
func (m *Model) forgetIndexes() {
	m.referrers = sync.OnceValue(m.findReferrers)
	m.labels = map[*contract.Ref]map[label][]Value{}
}

// With returns the model with some files replaced or added. An empty text removes a file.
func (m *Model) With(texts map[string]string) *Model {
	var sources []Source
	for path, text := range texts {
		if text != "" {
			sources = append(sources, Source{Path: path, Text: text, Previous: m.File(path)})
		}
	}
	kept := slices.DeleteFunc(slices.Clone(m.Files), func(f *File) bool {
		_, changed := texts[f.Path]
		return changed
	})
	files, _ := Parse(m.Contract, sources, math.MaxInt)
	return New(m.Contract, m.code, append(kept, files...))
}

func identityOf(kind *contract.Kind, namespace, name string) identity {
	return identity{kind, kind.Identity.Fold(namespace), kind.Identity.Fold(name)}
}

func (m *Model) index(e *Element) {
	if m.byKey[e.key] != nil {
		m.duplicates[e.key] = cmp.Or(m.duplicates[e.key], e)
		return
	}
	m.byKey[e.key] = e
	switch {
	case e.External() && strings.Contains(e.Name, "*"):
		m.patterns = append(m.patterns, e)
	case e.External():
		m.externals[m.declared(e)] = e
	case (m.Contract.Identity.AnyNamespace || m.Contract.Identity.LooseDefault) && e.part == "":
		key := e.Kind.Key("", e.Name)
		m.anywhere[key] = append(m.anywhere[key], e)
	}
}

// File returns the file at a path, or nil.
func (m *Model) File(path string) *File {
	byPath := func(f *File, path string) int { return strings.Compare(f.Path, path) }
	if i, ok := slices.BinarySearchFunc(m.Files, path, byPath); ok {
		return m.Files[i]
	}
	return nil
}

// Lookup returns an element by its identity, or nil.
func (m *Model) Lookup(kind *contract.Kind, namespace, name string) *Element {
	return m.byKey[kind.Key(namespace, name)]
}

// Namesake returns the element with the identity of one from another model of
// the same contract, or nil.
func (m *Model) Namesake(e *Element) *Element { return m.byKey[e.key] }

// Elements returns the elements of the named kinds, or all, in the files' order.
// Of two with one identity it returns the first.
func (m *Model) Elements(kinds ...string) []*Element {
	var found []*Element
	unique := len(m.duplicates) == 0
	for _, e := range m.elements {
		if (kinds == nil || slices.Contains(kinds, e.Kind.Name)) && (unique || m.Namesake(e) == e) {
			found = append(found, e)
		}
	}
	return found
}
