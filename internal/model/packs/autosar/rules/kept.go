package rules

import (
	"wicket.example/wicket/internal/model/packs/autosar/arxml"
	"wicket.example/wicket/internal/model/packs/autosar/kept"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
	"wicket.example/wicket/internal/model/packs/autosar/writer"
)

// A Link is a reference in kept ARXML, with the definition and the path where that ARXML is.
type Link struct {
	kept.Link
	In swc.Definition
	At string
}

// Links checks what the contract cannot: that the rest after a link's address, such as an event, is still there.
func Links(m *swc.Model, links []Link) []*Fault {
	c := &checker{Model: m}
	w := writer.New(m)
	present := map[string]bool{}
	listed := map[swc.Definition]bool{}
	for _, l := range links {
		owner := m.Owner(l.Address)
		path := w.PathOf(l.Address)
		if owner == nil || owner.Head().Verbatim != "" || l.Rest == "" {
			continue
		}
		if !listed[owner] {
			listed[owner] = true
			w.WalkNamed(owner, func(path string, _ *arxml.Node) { present[path] = true })
		}
		if path != "" && !l.Dangling && !present[path+l.Rest] {
			c.in = l.In
			c.fail("kept-reference", l.At, "this imported ARXML refers to %s, which is gone", path+l.Rest).
				hint("keep that under its name, or remove %s", l.In.Head().Address()+l.At)
		}
	}
	return c.faults
}

// keptNames checks that what is kept of a definition can be read, and that none of its members has a name from it.
func (c *checker) keptNames() {
	w := writer.New(c.Model)
	modelled, foreign := map[string]bool{}, map[string]bool{}
	w.WalkNamed(c.in, func(path string, member *arxml.Node) {
		switch {
		case member.Kept != nil:
			modelled[path] = true
		case member.Line > 0 && member.Child("VARIATION-POINT") == nil: // it was parsed, and is no variant
			foreign[path] = true
		default:
			return
		}
		if modelled[path] && foreign[path] {
			c.fail("name-clash", "", "its imported ARXML has a %s at %s already", member.Tag, path).
				hint("choose another name")
		}
	})
	if w.Err != nil {
		c.fail("shape", "", "%v", w.Err).hint("correct that text")
	}
}
