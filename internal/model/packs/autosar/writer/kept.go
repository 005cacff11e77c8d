package writer

import (
	"cmp"
	"fmt"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
	"wicket.example/wicket/internal/model/packs/autosar/kept"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// An Element is one that stands in a package.
type Element struct {
	Node    *arxml.Node
	Folder  string
	Sources []swc.Source
}

// Elements returns the ARXML of a definition with all that is kept of it: its own, and a component's implementation.
func (w *Writer) Elements(d swc.Definition) []Element { return w.elements(d, false) }

// Content is like [Writer.Elements], but in the writer's own spelling, so that two definitions can be compared.
func (w *Writer) Content(d swc.Definition) []Element { return w.elements(d, true) }

// WalkNamed visits all that has a short name in the [Writer.Elements] of a definition, with its path.
func (w *Writer) WalkNamed(d swc.Definition, visit func(path string, member *arxml.Node)) {
	for _, e := range w.Elements(d) {
		e.Node.WalkNamed(e.Folder, visit)
	}
}

func (w *Writer) elements(d swc.Definition, contentOnly bool) []Element {
	head := d.Head()
	if head.Elsewhere() || !head.Kind.InPackage() {
		return nil
	}
	if head.Verbatim != "" {
		n := cmp.Or(w.verbatim(d), arxml.Named(swc.Tag(d), head.Short()))
		if name := n.Child("SHORT-NAME"); name != nil && name.Text != head.Short() {
			*name = node{Tag: name.Tag, Text: head.Short(), Attrs: name.Attrs}
		}
		return []Element{{n, head.Folder(), head.Source}}
	}
	elements := []Element{{w.Modelled(d), head.Folder(), head.Source}}
	if c, ok := d.(*swc.Component); ok && c.HasImplementation() {
		i := c.Implemented()
		elements = append(elements, Element{Implementation(c), i.Package, i.Source})
	}
	for _, e := range elements {
		w.fail(d, kept.Apply(e.Node, w.expand, contentOnly))
	}
	return elements
}

// verbatim returns the ARXML that is kept whole, or nil if it cannot be read.
func (w *Writer) verbatim(d swc.Definition) *node {
	n, err := arxml.Parse(w.expand(d.Head().Verbatim))
	w.fail(d, err)
	return n
}

func (w *Writer) fail(d swc.Definition, err error) {
	if err != nil && w.Err == nil {
		w.Err = fmt.Errorf("%s: %w", d.Head().Address(), err)
	}
}

// expand gives the links in kept text the paths that their targets have now.
func (w *Writer) expand(text string) string {
	return kept.Expand(text, func(l kept.Link) string { return w.PathOf(l.Address) + l.Rest })
}

// PathOf returns the ARXML path of what is at an address, or "" if that has none.
func (w *Writer) PathOf(address string) string {
	owner := w.model.Owner(address)
	if owner == nil {
		return ""
	}
	w.use(owner)
	if w.paths[owner.Head().Address()] == "" {
		swc.Parts(owner, func(address, path string) { w.paths[address] = path })
	}
	return w.paths[address]
}
