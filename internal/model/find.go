package model

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/yamltree"
)

type findParams struct {
	Query string `json:"query" jsonschema:"words that must all occur"`
	Kind  string `json:"kind,omitzero"`
	Paging
}

// A Hit is an element that find found.
type Hit struct {
	At    string `json:"at"`
	Field string `json:"field,omitempty"` // the first that has one of the words
	Text  string `json:"text,omitempty"`
}

func (e *engine) find(ctx context.Context, call *wicket.Call, in findParams) (list wicket.List[Hit], err error) {
	terms := strings.Fields(strings.ToLower(in.Query))
	if len(terms) == 0 || len(terms) > 32 {
		return list, wicket.Errorf(wicket.Invalid, "query: give 1 to 32 words")
	}
	m, err := e.existing(ctx)
	if err != nil {
		return list, err
	}
	elements, err := ofKind(m, in.Kind)
	if err != nil {
		return list, err
	}
	// The more of a name the words make up, the earlier it comes.
	score := map[*graph.Element]float64{}
	elements = slices.DeleteFunc(elements, func(element *graph.Element) bool {
		name := strings.ToLower(element.Label())
		for _, term := range terms {
			if strings.Contains(name, term) {
				score[element] += 1 + float64(len(term))/float64(len(name))
			} else if !mention(element.Value, term).Exists() {
				return true
			}
		}
		return false
	})
	slices.SortStableFunc(elements, func(a, b *graph.Element) int { return cmp.Compare(score[b], score[a]) })
	return listOf(elements, in.Paging, func(element *graph.Element) Hit {
		h := Hit{At: element.Address()}
		for _, term := range terms {
			inName := strings.Contains(strings.ToLower(element.Label()), term)
			if h.Field == "" && call.Detail != wicket.Minimal && !inName {
				v := mention(element.Value, term)
				h.Field = strings.TrimPrefix(v.Address(), h.At+"/")
				h.Text = excerpt(v.String(), term)
			}
		}
		return h
	})
}

// ofKind returns the elements of a kind, or if none is named all that are not opaque.
func ofKind(m *graph.Model, kind string) ([]*graph.Element, error) {
	if kind == "" {
		return slices.DeleteFunc(m.Elements(), func(e *graph.Element) bool { return e.Schema().IsOpaque() }), nil
	}
	a, err := graph.ParseAddress(m.Contract, kind)
	if err != nil {
		return nil, err
	}
	return m.Elements(a.Kind.Name), nil
}

// mention returns the first value below v that holds the term, or has it in a map's key.
func mention(v graph.Value, term string) graph.Value {
	if v.Node().Kind != yamltree.Null && strings.Contains(strings.ToLower(v.Node().Text), term) {
		return v
	}
	for _, item := range v.Items() {
		if item.Schema().IsOpaque() {
			continue
		}
		if v.IsMap() && v.Schema().FieldIndex(item.Key()) < 0 && strings.Contains(strings.ToLower(item.Key()), term) {
			return item
		}
		if found := mention(item, term); found.Exists() {
			return found
		}
	}
	return graph.Value{}
}

func excerpt(text, term string) string {
	const around = 6
	words := strings.Fields(text)
	hasTerm := func(word string) bool { return strings.Contains(strings.ToLower(word), term) }
	i := max(0, slices.IndexFunc(words, hasTerm))
	text = strings.Join(words[max(0, i-around):min(len(words), i+around+1)], " ")
	return strings.ToValidUTF8(text[:min(len(text), 200)], "")
}
