package importer

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
	"wicket.example/wicket/internal/model/packs/autosar/kept"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
	"wicket.example/wicket/internal/model/packs/autosar/writer"
)

// nameFiles gives each file its element. A file is a new version of one in the model if
// it has that one's path and some of its elements, or neither has any.
func (r *importer) nameFiles() {
	filled := map[string]bool{}
	for _, d := range r.old.All {
		for _, from := range sourcesOf(d) {
			filled[from.File] = true
		}
	}
	shared := map[*source][]swc.Source{}
	for _, e := range r.entries {
		for _, p := range e.withImplementation() {
			if e.old != nil {
				shared[p.in] = append(shared[p.in], sourcesOf(e.old)...)
			}
		}
	}
	unfit := regexp.MustCompile(`[^\pL\pN_.-]+`)
	for _, s := range r.sources {
		s.def = &swc.File{Element: swc.Element{Kind: swc.KindFile}, Location: s.Location}
		for _, old := range swc.Each[*swc.File](r.old) {
			holds := func(from swc.Source) bool { return from.File == old.Name }
			if old.Location == s.Location && (slices.ContainsFunc(shared[s], holds) || !filled[old.Name] && s.elements == 0) {
				s.old, s.def.Name = old, old.Name
			}
		}
		base := unfit.ReplaceAllString(path.Base(s.Location), "_")
		for i, name := 2, base; s.def.Name == ""; i++ {
			if key := nameKey(swc.KindFile, name); !r.names[key] {
				s.def.Name, r.names[key] = name, true
			}
			name = base + "_" + strconv.Itoa(i)
		}
	}
}

func sourcesOf(d swc.Definition) []swc.Source {
	if c, ok := d.(*swc.Component); ok {
		return slices.Concat(c.Source, c.Implemented().Source)
	}
	return d.Head().Source
}

func (e *entry) withImplementation() []part {
	if e.implementation == nil {
		return e.parts
	}
	return slices.Concat(e.parts, e.implementation.parts)
}

func (e *entry) sources() (list []swc.Source) {
	for _, p := range e.parts {
		p.at.File = p.in.def.Name
		list = append(list, p.at)
	}
	return list
}

// keep gives each definition what it takes to write its ARXML again as it was read.
func (r *importer) keep() error {
	w := writer.New(r.model)
	foreign := slices.DeleteFunc(slices.Clone(r.entries), func(e *entry) bool { return isOwn(w, e) })
	for _, e := range foreign {
		e.def.Head().Source = e.sources()
		pin(e)
	}
	r.links = newLinker(r.model, r.entries)
	for _, e := range foreign {
		if head := e.def.Head(); head.External || head.Kind == swc.KindOther {
			head.Verbatim = e.node.XML(r.links.link)
		}
	}
	for _, e := range foreign {
		if e.def.Head().Verbatim == "" {
			r.record(w, e)
		}
	}
	for _, s := range r.sources {
		s.def.Verbatim = s.Root.XML(r.links.link)
	}
	// The promise is kept by proof, and not by foresight.
	w = writer.New(r.model)
	for _, e := range foreign {
		if !writesAgain(w, e) {
			return fmt.Errorf("%s:%d: %s would not be written again as it is", e.file(), e.node.Line, e.def.Head().Path())
		}
	}
	return w.Err
}

// isOwn reports whether an element is a new version of one that was not imported, and holds just what the model does.
func isOwn(w *writer.Writer, e *entry) bool {
	return e.old != nil && !e.old.Head().External && e.old.Head().Source == nil && !e.def.Head().External && writesAgain(w, e)
}

func writesAgain(w *writer.Writer, e *entry) bool {
	originals := []*node{e.node}
	if e.implementation != nil {
		originals = append(originals, e.implementation.node)
	}
	return slices.EqualFunc(w.Elements(e.def), originals, func(written writer.Element, original *node) bool {
		return arxml.Equal(written.Node, original)
	})
}

func (r *importer) record(w *writer.Writer, e *entry) {
	kept.Record(w.Modelled(e.def), e.node, r.links.link)
	c, ok := e.def.(*swc.Component)
	if !ok {
		return
	}
	if e.implementation != nil {
		kept.Record(writer.Implementation(c), e.implementation.node, r.links.link)
	}
	for _, runnable := range c.Runnables {
		runnable.Points = slices.DeleteFunc(runnable.Points, func(p *swc.Point) bool { return p.Name == "" && p.Kept == nil })
		if len(runnable.Points) == 0 {
			runnable.Points = nil
		}
	}
}

// pin spells out the names that the writer would make from others. They are the supplier's, so a rename leaves them.
func pin(e *entry) {
	switch d := e.def.(type) {
	case *swc.System:
		for _, m := range d.Mappings {
			m.Name = m.Short()
		}
	case *swc.Component:
		for _, k := range d.Connectors {
			k.Name = k.Short()
		}
		for _, runnable := range d.Runnables {
			pinRunnable(d, runnable)
		}
		if d.HasBehavior() {
			d.Behavior = d.BehaviorName()
		}
		if e.implementation != nil {
			d.Implementation = new(d.Implemented())
			d.Implementation.Source = e.implementation.sources()
		}
	}
}

func pinRunnable(c *swc.Component, r *swc.Runnable) {
	r.Symbol = c.SymbolOf(r)
	for i, event := range r.Events {
		event.Name = r.EventName(i)
	}
	given := map[string]*swc.Point{}
	for _, p := range r.Points {
		given[p.Key()] = p
	}
	r.Points = nil
	for _, access := range swc.Accesses {
		for _, to := range *access.Of(r) {
			p := &swc.Point{Access: access.Field, To: to}
			p = cmp.Or(given[p.Key()], p)
			if access.Field != "modes" { // which have no name in ARXML
				p.Name = p.Short()
			}
			r.Points = append(r.Points, p)
		}
	}
}

// A linker finds the part of a model that an ARXML path leads to, or through.
type linker struct {
	model     *swc.Model
	addresses map[string]string // by path
	present   map[string]bool   // the paths inside the definitions that are listed
	listed    map[swc.Definition]bool
}

func newLinker(m *swc.Model, entries []*entry) *linker {
	l := &linker{m, map[string]string{}, map[string]bool{}, map[swc.Definition]bool{}}
	imported := map[swc.Definition]bool{}
	for _, e := range entries {
		imported[e.def], l.listed[e.def] = true, true
		l.list(e.def.Head().Folder(), e.node)
		if e.implementation != nil {
			l.list(e.implementation.def.Head().Folder(), e.implementation.node)
		}
	}
	for _, d := range m.All {
		head := *d.Head()
		switch {
		case imported[d] && head.External: // it is about to be kept whole
			head.External = false
			l.addresses[head.Path()] = head.Address()
		case head.Kind.InPackage() && !head.Elsewhere():
			swc.Parts(d, func(address, path string) { l.addresses[path] = address })
		}
	}
	// An element that was written by hand may be reused, and then lacks the fields that pin adds.
	for _, e := range entries {
		if c, ok := e.old.(*swc.Component); ok && !c.External && c.Source == nil {
			delete(l.addresses, c.Path()+"/"+c.BehaviorName())
			delete(l.addresses, c.Implemented().Package+"/"+c.Implemented().Name)
		}
	}
	return l
}

func (l *linker) list(folder string, element *node) {
	arxml.New("ELEMENTS", element).Members(func(path string, _ *node) bool {
		l.present[folder+"/"+path] = true
		return true
	})
}

// link returns the text of a [kept.Link], or "" if the path leads to nothing in the model.
func (l *linker) link(target string) string {
	if !validPath(target) {
		return ""
	}
	for at := target; at != ""; at = at[:strings.LastIndexByte(at, '/')] {
		address := l.addresses[at]
		if address == "" {
			continue
		}
		if owner := l.model.Owner(address); at != target && !l.listed[owner] {
			l.listed[owner] = true
			for _, e := range writer.New(l.model).Elements(owner) {
				l.list(e.Folder, e.Node)
			}
		}
		return kept.Link{Address: address, Rest: target[len(at):], Dangling: at != target && !l.present[target]}.String()
	}
	return ""
}
