package importer

import (
	"cmp"
	"fmt"
	"slices"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
	"wicket.example/wicket/internal/model/packs/autosar/kept"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
	"wicket.example/wicket/internal/model/packs/autosar/writer"
)

// keep gives each definition what it takes to write its ARXML again as it was read.
func (r *importer) keep() error {
	w := writer.New(r.model)
	foreign := r.entries
	// Files that are the model's own build, edited or not, do not make its elements imported ones.
	if !slices.ContainsFunc(r.entries, func(e *entry) bool { return e.isOwn() && !writes(w, e.def, e) }) {
		foreign = slices.DeleteFunc(slices.Clone(r.entries), (*entry).isOwn)
	}
	for _, e := range foreign {
		e.def.Head().Source = e.sources()
		spellOutNames(e)
	}
	r.links = newLinker(r.model, r.entries)
	for _, e := range foreign {
		if head := e.def.Head(); head.External || head.Kind == swc.KindOther {
			head.Verbatim = e.node.XML(r.links.link)
		}
	}
	for _, e := range foreign {
		if e.def.Head().Verbatim == "" {
			r.links.tieNamesakes(e.node, e.def.Head().Path(), false)
			r.record(w, e)
		}
	}
	for _, s := range r.sources {
		r.links.tieNamesakes(s.Root, "", false)
		s.def.Verbatim = s.Root.XML(r.links.link)
	}
	// A loss that nobody foresaw must stop the import, and not show in a later build.
	w = writer.New(r.model)
	for _, e := range foreign {
		if !writes(w, e.def, e) {
			return fmt.Errorf("%s:%d: %s would not be written again as it is",
				e.file(), e.node.Line, e.def.Head().Path())
		}
	}
	return w.Err
}

// isOwn reports whether the model has the element already, and not from a file.
func (e *entry) isOwn() bool {
	return e.old != nil && !e.old.Head().External && e.old.Head().Source == nil
}

// writes reports whether a definition gives exactly the ARXML of an entry.
func writes(w *writer.Writer, d swc.Definition, e *entry) bool {
	originals := []*node{e.node}
	if e.implementation != nil {
		originals = append(originals, e.implementation.node)
	}
	return slices.EqualFunc(w.Elements(d), originals, func(written writer.Element, original *node) bool {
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
		runnable.Points = slices.DeleteFunc(runnable.Points, func(p *swc.Point) bool {
			return p.Name == "" && p.Kept == nil
		})
		if len(runnable.Points) == 0 {
			runnable.Points = nil
		}
	}
}

// spellOutNames fills in the names that the writer would make from others.
// They are the supplier's, so a rename leaves them.
func spellOutNames(e *entry) {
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
			spellOutRunnable(d, runnable)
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

func spellOutRunnable(c *swc.Component, r *swc.Runnable) {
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
