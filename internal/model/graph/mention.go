package graph

import (
	"slices"
	"strings"
	"unicode"

	"wicket.example/wicket/internal/model/contract"
)

// Mentions returns the free text that has a name as a word, where the contract
// says that such text may mean an element of its kind.
func (m *Model) Mentions(of Address) []Value {
	if !slices.Contains(m.Contract.Mentioned, of.Kind) {
		return nil
	}
	var found []Value
	var visit func(v Value, may bool)
	visit = func(v Value, may bool) {
		may = may || v.schema != nil && slices.Contains(v.schema.Mentions, of.Kind)
		if may && hasWord(v.node.Text, of.Name) && !v.isReference() {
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

func hasWord(text, word string) bool {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' }
	for from := 0; word != ""; from++ {
		i := strings.Index(text[from:], word)
		if i < 0 {
			break
		}
		from += i
		before, after := text[:from], text[from+len(word):]
		if strings.TrimRightFunc(before, inWord) == before && strings.TrimLeftFunc(after, inWord) == after {
			return true
		}
	}
	return false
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
