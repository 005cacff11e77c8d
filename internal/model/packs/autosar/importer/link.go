package importer

import (
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/kept"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
	"wicket.example/wicket/internal/model/packs/autosar/writer"
)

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
		imported[e.def] = true
		l.listed[e.def] = true
		e.node.WalkNamed(e.def.Head().Folder(), l.notePresent)
		if i := e.implementation; i != nil {
			i.node.WalkNamed(i.def.Head().Folder(), l.notePresent)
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
	// An element that was written by hand may be reused, and then lacks the fields that spellOutNames adds.
	for _, e := range entries {
		if c, ok := e.old.(*swc.Component); ok && !c.External && c.Source == nil {
			delete(l.addresses, c.Path()+"/"+c.BehaviorName())
			delete(l.addresses, c.Implemented().Package+"/"+c.Implemented().Name)
		}
	}
	return l
}

func (l *linker) notePresent(path string, _ *node) { l.present[path] = true }

// tieNamesakes makes the names below n follow the model's, where they are second definitions of something in it:
// another variant, or another file's version. The path is that of n.
func (l *linker) tieNamesakes(n *node, path string, second bool) {
	for _, child := range n.Children {
		name := child.Name()
		if name == "" {
			l.tieNamesakes(child, path, second)
			continue
		}
		at, isSecond := path+"/"+name, second || !child.Taken()
		l.tieNamesakes(child, at, isSecond)
		if isSecond && l.addresses[at] != "" {
			child.NameAfter(at)
		}
	}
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
			writer.New(l.model).WalkNamed(owner, l.notePresent)
		}
		rest := target[len(at):]
		return kept.Link{Address: address, Rest: rest, Dangling: rest != "" && !l.present[target]}.String()
	}
	return ""
}
