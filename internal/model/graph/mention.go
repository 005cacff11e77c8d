package graph

import (
	"regexp"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/contract"
)

// Mentions returns the free text that has a name as a word, where the contract
// says that such text may mean an element of its kind.
func (m *Model) Mentions(of Address) []Value {
	if !slices.Contains(m.Contract.Mentioned, of.Kind) {
		return nil
	}
	const edge = `(^|$|[^\pL\p{Nd}_-])`
	word, err := regexp.Compile(edge + regexp.QuoteMeta(of.Name) + edge)
	if err != nil { // the name is not UTF-8, so no text has it
		return nil
	}
	var found []Value
	var visit func(v Value, may bool)
	visit = func(v Value, may bool) {
		may = may || v.schema != nil && slices.Contains(v.schema.Mentions, of.Kind)
		if may && strings.Contains(v.node.Text, of.Name) && word.MatchString(v.node.Text) && !v.isReference() {
			found = append(found, v)
		}
		for _, item := range v.node.Items {
			visit(v.child(item), may)
		}
	}
	for _, e := range m.elements {
		inReach := m.groups.Grouping == nil || e.Namespace == of.Namespace
		if inReach && strings.Contains(e.File.Pieces[e.Piece], of.Name) {
			visit(e.Value, false)
		}
	}
	return found
}

// Placeholders returns those that stand for a value which may refer to an element of a kind.
func (m *Model) Placeholders(kind *contract.Kind) []Value {
	var found []Value
	for _, e := range m.elements {
		for _, o := range e.document.placeholders {
			if o.schema.MayRefer(kind) {
				found = append(found, e.valueAt(o))
			}
		}
	}
	return found
}
