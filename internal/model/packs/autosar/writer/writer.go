// Package writer turns a model into ARXML. Children are written in the order
// that the AUTOSAR schema fixes, which is the same in all its releases.
package writer

import (
	"strconv"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

type node = arxml.Node

// A Writer writes elements of one model, and remembers what they refer to.
type Writer struct {
	model *swc.Model
	// Used lists what has been referred to, in the order of first use.
	Used   []swc.Definition
	IsUsed map[swc.Definition]bool
	// Err is the first failure to read what is kept of an element.
	Err     error
	paths   map[string]string                    // by address
	members map[swc.Definition]map[string]string // of externals: name to tag
}

// New returns a writer. It leaves out references that are broken.
func New(m *swc.Model) *Writer {
	return &Writer{
		model:   m,
		paths:   map[string]string{},
		IsUsed:  map[swc.Definition]bool{},
		members: map[swc.Definition]map[string]string{},
	}
}

// Modelled returns the ARXML that a definition's fields give, without what is kept of it.
func (w *Writer) Modelled(d swc.Definition) *arxml.Node {
	e := d.Head()
	n := memberNamed(swc.Tag(d), e.Short(), &e.Member)
	switch d := d.(type) {
	case *swc.BaseType:
		n.Add(baseType(d)...)
	case *swc.Unit:
		n.Add(arxml.Leaf("DISPLAY-NAME", d.Symbol))
		n.Add(number("FACTOR-SI-TO-UNIT", d.Factor), number("OFFSET-SI-TO-UNIT", d.Offset))
	case *swc.CompuMethod:
		n.Add(w.compuMethod(d)...)
	case *swc.Constraint:
		n.Add(w.constraint(d))
	case *swc.DataType:
		n.Add(w.dataType(d)...)
	case *swc.Constant:
		n.Add(w.value("VALUE-SPEC", d.Value, swc.Form{Unknown: true}))
	case *swc.MappingSet:
		n.Add(w.mappingSet(d)...)
	case *swc.ModeGroup:
		n.Add(modeGroup(d)...)
	case *swc.Interface:
		n.Add(w.portInterface(d)...)
	case *swc.Component:
		n.Add(w.component(d)...)
	case *swc.System:
		n.Add(w.system(d)...)
	}
	if len(e.UUIDs) > 0 {
		n.WalkNamed("", func(path string, m *node) {
			below, isMember := strings.CutPrefix(path, "/"+n.Name()+"/")
			if isMember && m.Attr("UUID") == "" {
				m.With("UUID", e.UUIDs[below])
			}
		})
	}
	return n
}

// ref refers to an element.
func (w *Writer) ref(tag string, kind swc.Kind, name string) *node {
	d := w.model.Get(kind, name)
	if d == nil {
		return nil
	}
	w.use(d)
	return arxml.Ref(tag, swc.Tag(d), d.Head().Path())
}

// memberRef refers to a member of an element.
func (w *Writer) memberRef(tag, dest string, owner swc.Definition, name string) *node {
	w.use(owner)
	if owner.Head().External {
		if w.members[owner] == nil {
			w.members[owner] = map[string]string{}
		}
		w.members[owner][name] = dest
	}
	return arxml.Ref(tag, dest, owner.Head().Path()+"/"+name)
}

func (w *Writer) use(d swc.Definition) {
	if !w.IsUsed[d] {
		w.IsUsed[d] = true
		w.Used = append(w.Used, d)
	}
}

func member(tag string, m *swc.Member, children ...*node) *node {
	return memberNamed(tag, m.Name, m, children...)
}

func memberNamed(tag, name string, m *swc.Member, children ...*node) *node {
	n := arxml.Named(tag, name).With("UUID", m.UUID).Keeps(&m.Kept)
	if m.Description != "" {
		n.Add(arxml.New("DESC", arxml.Leaf("L-2", m.Description).With("L", "EN")))
	}
	return n.Add(children...)
}

func list[T any](tag string, items []T, write func(T) *node) *node {
	return arxml.List(tag, each(items, write)...)
}

func each[T any](items []T, write func(T) *node) []*node {
	nodes := make([]*node, len(items))
	for i, item := range items {
		nodes[i] = write(item)
	}
	return nodes
}

func number(tag string, n swc.Number) *node { return arxml.Leaf(tag, string(n)) }

// count leaves out 0, which stands for absent.
func count(tag string, n int) *node {
	return when(n != 0, arxml.Leaf(tag, strconv.Itoa(n)))
}

func flag(tag string, on bool) *node { return arxml.Leaf(tag, strconv.FormatBool(on)) }

func when(condition bool, n *node) *node {
	if condition {
		return n
	}
	return nil
}
