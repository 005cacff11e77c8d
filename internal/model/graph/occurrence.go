package graph

import (
	"strings"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/yamltree"
)

// An occurrence is one reference in an element. With only a node and a schema, it is any value to come back to.
type occurrence struct {
	node   *yamltree.Node
	schema *contract.Schema
	ref    *contract.Ref
	text   string // of the reference; empty in a selector
	span   int32  // which of the references in the string it is
	key    bool   // the string is the node's key
	// likely is the key of the element that it names if that exists. It is 0 if finding the element takes a search.
	likely uint64
}

// valueAt returns the value of an occurrence in the element.
func (e *Element) valueAt(o occurrence) Value { return Value{e, o.node, o.schema} }

// appendReferences appends the references in a value and below it.
func appendReferences(occurrences []occurrence, n *yamltree.Node, s *contract.Schema) []occurrence {
	if s == nil {
		return occurrences
	}
	if s.Ref != nil {
		occurrences = occurrence{node: n, schema: s, ref: s.Ref}.appendEach(occurrences)
	}
	for _, item := range n.Items {
		inner := s.Of(item)
		if s.KeyRef != nil && n.Kind == yamltree.Map {
			occurrences = occurrence{node: item, schema: inner, ref: s.KeyRef, key: true}.appendEach(occurrences)
		}
		occurrences = appendReferences(occurrences, item, inner)
	}
	return occurrences
}

// appendEach appends an occurrence for each reference that the node, or its key, holds.
func (o occurrence) appendEach(occurrences []occurrence) []occurrence {
	isText := o.key || o.node.Kind == yamltree.String || o.node.Kind == yamltree.Number && o.ref.Resolver == ""
	switch {
	case !o.ref.Applies(o.node):
	case o.ref.Labels != nil:
		if selectorOf(o.node) != nil {
			occurrences = append(occurrences, o)
		}
	case !isText:
	case o.ref.Pattern == nil: // the usual case, for which Spans would allocate
		o.text = o.whole()
		occurrences = append(occurrences, o)
	default:
		for i, span := range o.ref.Spans(o.whole()) {
			o.text = o.whole()[span.From:span.To]
			o.span = int32(i)
			occurrences = append(occurrences, o)
		}
	}
	return occurrences
}

// whole returns the string that holds the reference.
func (o occurrence) whole() string {
	if o.key {
		return o.node.Key
	}
	return o.node.Text
}

// appendNames appends the names in the reference: one, unless it is dotted.
func (o occurrence) appendNames(names []string) []string {
	text := o.text
	for o.ref.Dotted {
		name, rest, more := strings.Cut(text, o.ref.Separator)
		if !more {
			break
		}
		names = append(names, name)
		text = rest
	}
	return append(names, text)
}

// isBare reports whether the text of a reference to an element is its name and no more.
func (o occurrence) isBare(c *contract.Contract) bool {
	return c.Identity.BareReferences || o.ref.KindFrom != "" || o.ref.NamespaceFrom != ""
}

// spelling returns the parts of a reference to an element.
func (o occurrence) spelling(c *contract.Contract) spelling {
	if !o.isBare(c) {
		return spell(c, o.text)
	}
	sibling := func(field string) string {
		if field == "" || o.node == nil {
			return ""
		}
		return o.node.Parent.Get(field).Scalar()
	}
	return spelling{sibling(o.ref.KindFrom), sibling(o.ref.NamespaceFrom), o.text}
}

// namesElement reports whether the reference is the name of an element.
func (o occurrence) namesElement() bool { return o.ref.To != nil && o.ref.Labels == nil }

func (e *Element) occurrences() []occurrence {
	if e.edited {
		return appendReferences(nil, e.node, e.schema)
	}
	return e.document.references
}

// firstOccurrence returns the first reference that the value itself holds.
func (v Value) firstOccurrence() (_ occurrence, ok bool) {
	if v.node == nil || v.schema == nil || v.schema.Ref == nil || !v.node.IsScalar() {
		return occurrence{}, false
	}
	var buffer [1]occurrence
	whole := occurrence{node: v.node, schema: v.schema, ref: v.schema.Ref}
	if occurrences := whole.appendEach(buffer[:0]); len(occurrences) > 0 {
		return occurrences[0], true
	}
	return occurrence{}, false
}
