package graph

import (
	"strings"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/yamltree"
)

// A site is a value that validation must come back to: mostly, one reference.
type site struct {
	node   *yamltree.Node
	schema *contract.Schema
	ref    *contract.Ref
	text   string // of the reference; empty in a selector
	span   int32  // which of the references in the string it is
	key    bool   // the string is the node's key
	// likely is the key of the element that it names if that exists, or 0 if that takes a search.
	likely uint64
}

// appendReferences appends the references in a value and below it.
func appendReferences(sites []site, n *yamltree.Node, s *contract.Schema) []site {
	if s == nil {
		return sites
	}
	if s.Ref != nil {
		sites = site{node: n, schema: s, ref: s.Ref}.appendEach(sites)
	}
	for _, item := range n.Items {
		inner := s.Of(item)
		if s.KeyRef != nil && n.Kind == yamltree.Map {
			sites = site{node: item, schema: inner, ref: s.KeyRef, key: true}.appendEach(sites)
		}
		sites = appendReferences(sites, item, inner)
	}
	return sites
}

// appendEach appends a site for each reference that the node, or its key, holds.
func (s site) appendEach(sites []site) []site {
	isText := s.key || s.node.Kind == yamltree.String || s.node.Kind == yamltree.Number && s.ref.Resolver == ""
	switch {
	case !s.ref.Applies(s.node):
	case s.ref.Labels != nil:
		if selectorOf(s.node) != nil {
			sites = append(sites, s)
		}
	case !isText:
	case s.ref.Pattern == nil:
		s.text = s.whole()
		sites = append(sites, s)
	default:
		for i, span := range s.ref.Spans(s.whole()) {
			s.text, s.span = s.whole()[span.From:span.To], int32(i)
			sites = append(sites, s)
		}
	}
	return sites
}

// whole returns the string that holds the reference.
func (s site) whole() string {
	if s.key {
		return s.node.Key
	}
	return s.node.Text
}

// appendNames appends the names in the reference: one, unless it is dotted.
func (s site) appendNames(names []string) []string {
	text := s.text
	for s.ref.Dotted {
		name, rest, more := strings.Cut(text, s.ref.Separator)
		if !more {
			break
		}
		names, text = append(names, name), rest
	}
	return append(names, text)
}

// isBare reports whether the text of a reference to an element is its name and no more.
func (s site) isBare(c *contract.Contract) bool {
	return c.Identity.BareReferences || s.ref.KindFrom != "" || s.ref.NamespaceFrom != ""
}

// spelling returns the parts of a reference to an element.
func (s site) spelling(c *contract.Contract) spelling {
	if !s.isBare(c) {
		return spell(c, s.text)
	}
	sibling := func(field string) string {
		if field == "" || s.node == nil {
			return ""
		}
		return s.node.Parent.Get(field).Scalar()
	}
	return spelling{sibling(s.ref.KindFrom), sibling(s.ref.NamespaceFrom), s.text}
}

// namesElement reports whether the reference is the name of an element.
func (s site) namesElement() bool { return s.ref.To != nil && s.ref.Labels == nil }

func (e *Element) sites() []site {
	if e.edited {
		return appendReferences(nil, e.node, e.schema)
	}
	return e.document.references
}

// firstSite returns the first reference that the value itself holds.
func (v Value) firstSite() (_ site, ok bool) {
	if v.node == nil || v.schema == nil || v.schema.Ref == nil || !v.node.IsScalar() {
		return site{}, false
	}
	var room [1]site
	if sites := (site{node: v.node, schema: v.schema, ref: v.schema.Ref}).appendEach(room[:0]); len(sites) > 0 {
		return sites[0], true
	}
	return site{}, false
}
