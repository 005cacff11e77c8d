// Package importer works out what ARXML files add to a model.
//
// It takes from each tree what the contract can hold, and keeps the rest beside
// that. What is referred to but missing becomes an external.
package importer

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

type node = arxml.Node

type importer struct {
	Options
	old     *swc.Model
	model   *swc.Model // as it would be with everything imported
	sources []*source
	entries []*entry
	byPath  map[string]swc.Definition
	names   map[string]bool // in use, as space/name in lower case
	// externals are those that the model does not declare yet.
	externals []swc.Definition
	// copies are of the model's externals, which reading may add to.
	copies           []Replacement
	clashes, repeats []Conflict
	skipped          inventory
	links            *linker
}

// Import reads the files against a model, which it does not change. It uses up their trees.
func Import(old *swc.Model, files []File, options Options) (*Plan, error) {
	r := &importer{
		Options: options,
		old:     old,
		model:   &swc.Model{},
		byPath:  map[string]swc.Definition{},
		names:   map[string]bool{},
		skipped: inventory{},
	}
	roots := make([]*node, len(files))
	for i, f := range files {
		roots[i] = f.Root
		r.sources = append(r.sources, &source{File: f})
	}
	arxml.MakeAbsolute(roots)
	r.collect()
	r.pairImplementations()
	if r.SkipOther {
		r.skipOther()
	}
	r.identify()
	r.nameFiles()
	// Connectors need the ports of components that come later.
	for _, e := range r.entries {
		r.read(e)
	}
	for _, e := range r.entries {
		switch d := e.def.(type) {
		case *swc.Component:
			r.connectors(d, e.node)
		case *swc.System:
			r.system(d, e.node)
		}
	}
	for _, e := range r.entries {
		r.model.Inits(e.def, func(_ string, v *swc.Value, f swc.Form) { r.simplify(v, f) })
	}
	if err := r.keep(); err != nil {
		return nil, err
	}
	return r.plan(), nil
}

func (r *importer) skipOther() {
	r.entries = slices.DeleteFunc(r.entries, func(e *entry) bool {
		if e.def.Head().Kind != swc.KindOther {
			return false
		}
		e.listUnmodelled(r.skipped)
		return true
	})
}

// identify gives each element its name in the model. One at a path that the
// model has keeps the name that it has there.
func (r *importer) identify() {
	for _, d := range r.old.All {
		if d.Head().Kind.InPackage() {
			r.byPath[d.Head().Path()] = d
		}
		r.names[nameKey(d.Head().Kind, d.Head().Name)] = true
	}
	replaced := map[swc.Definition]bool{}
	for _, e := range r.entries {
		head := e.def.Head()
		at := head.Path()
		if old := r.byPath[at]; old != nil && old.Head().Kind.Space() == head.Kind.Space() {
			e.old = old
			replaced[old] = true
			head.Name = old.Head().Name
		} else if old != nil {
			between := old.Head().Address() + " and " + e.file()
			r.clashes = append(r.clashes, Conflict{Path: at, Between: between, Difference: "their kinds differ"})
		}
		r.enter(e.def)
	}
	for _, d := range r.old.All {
		if replaced[d] {
			continue
		}
		if at := d.Head().Path(); d.Head().Elsewhere() && r.byPath[at] == d {
			r.byPath[at] = clone(d)
			r.copies = append(r.copies, Replacement{Old: d, New: r.byPath[at]})
			d = r.byPath[at]
		}
		r.model.Add(d)
	}
}

func clone(d swc.Definition) swc.Definition {
	switch d := d.(type) {
	case *swc.Interface:
		c := *d
		c.Elements = slices.Clip(c.Elements)
		return &c
	case *swc.Component:
		c := *d
		c.Ports = slices.Clip(c.Ports)
		return &c
	}
	return d // reading adds to no other kind
}

func nameKey(kind swc.Kind, name string) string {
	return string(kind.Space()) + "/" + strings.ToLower(name)
}

// enter adds a definition to the new model, under its short name if that is
// free, and else with one of its packages or a number after it.
func (r *importer) enter(d swc.Definition) {
	head := d.Head()
	packages := strings.Split(head.Package, "/")[1:]
	for i, name := 0, head.ShortName; head.Name == ""; i++ {
		if !r.names[nameKey(head.Kind, name)] {
			head.Name = name
		} else if i < len(packages) {
			name = head.ShortName + "_" + packages[i]
		} else {
			name = head.ShortName + "_" + strconv.Itoa(i-len(packages)+2)
		}
	}
	r.names[nameKey(head.Kind, head.Name)] = true
	r.byPath[head.Path()] = d
	head.ShortName, head.Package = unless(head.ShortName, head.Name), unless(head.Package, head.Kind.Package())
	r.model.Add(d)
}

// unless returns the value, or else none if it is the usual one, so that the model holds no defaults.
func unless[T comparable](value, usual T) (kept T) {
	if value != usual {
		kept = value
	}
	return kept
}

func (r *importer) read(e *entry) {
	head := e.def.Head()
	n := e.node
	if head.Kind == swc.KindOther {
		return
	}
	m := member(n)
	ok := true
	head.Description, head.UUID = m.Description, m.UUID
	switch d := e.def.(type) {
	case *swc.BaseType:
		baseType(d, n)
	case *swc.Unit:
		d.Symbol = n.Take("DISPLAY-NAME").String()
		d.Factor = number(n, "FACTOR-SI-TO-UNIT")
		d.Offset = number(n, "OFFSET-SI-TO-UNIT")
	case *swc.CompuMethod:
		ok = r.compuMethod(d, n)
	case *swc.Constraint:
		r.constraint(d, n)
	case *swc.DataType:
		ok = r.dataType(d, n)
	case *swc.Constant:
		d.Value = r.value(n, "VALUE-SPEC")
		ok = d.Value != nil
		r.simplify(d.Value, swc.Form{Unknown: true})
	case *swc.ModeGroup:
		modeGroup(d, n)
	case *swc.MappingSet:
		r.mappingSet(d, n)
	case *swc.Interface:
		r.portInterface(d, n)
	case *swc.Component:
		r.component(d, n)
		if i := e.implementation; i != nil {
			implementation(d, i.def.Head().Folder(), i.node)
		}
	}
	if !ok {
		// Half of a definition would mislead, so all of it is kept verbatim.
		n.Leave()
		head.External, head.Description, head.UUID = true, "", ""
	}
}

// target takes the reference in a child of n and returns what it means, which
// is a new external if nothing is at its path. It returns nil, and leaves the
// reference, if that is not of one of the kinds.
func (r *importer) target(n *node, tag string, kinds ...swc.Kind) swc.Definition {
	ref := n.Child(tag)
	d := r.at(ref.String(), ref.Attr("DEST"), kinds...)
	if d != nil {
		ref.Take()
	}
	return d
}

// at is like target, for a path and the tag that a reference gives it.
func (r *importer) at(at, dest string, kinds ...swc.Kind) swc.Definition {
	d, known := r.byPath[at]
	if !known && validPath(at) {
		d = swc.ForTag(dest)
	}
	if d == nil || !slices.Contains(kinds, d.Head().Kind) {
		return nil
	}
	if head := d.Head(); !known {
		head.External = true
		head.Package = path.Dir(at)
		head.ShortName = path.Base(at)
		r.enter(d)
		r.externals = append(r.externals, d)
	}
	return d
}

// ref is like target, and returns the name.
func (r *importer) ref(n *node, tag string, kinds ...swc.Kind) string {
	if d := r.target(n, tag, kinds...); d != nil {
		return d.Head().Name
	}
	return ""
}

// below takes a reference to something directly below the given path, and returns its name.
func below(ref *node, parent string) string {
	if name, ok := strings.CutPrefix(ref.String(), parent+"/"); ok && swc.IsIdentifier(name) {
		ref.Take()
		return name
	}
	return ""
}
