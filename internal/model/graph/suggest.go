package graph

import (
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/search/words"
)

// DidYouMean starts a hint that has a near name.
const DidYouMean = "did you mean "

// SuggestField words a hint for a field that an object does not declare.
func SuggestField(s *contract.Schema, name string) string {
	if first, _, dotted := strings.Cut(name, "."); dotted && s.FieldIndex(first) >= 0 {
		return DidYouMean + strings.ReplaceAll(name, ".", "/") + "?"
	}
	for _, field := range s.Fields {
		if field.Schema.FieldIndex(name) >= 0 {
			return DidYouMean + field.Name + "/" + name + "?"
		}
	}
	return Suggest(name, s.FieldNames())
}

// Suggest words a hint for a name that is not among the candidates.
func Suggest(name string, candidates []string) string {
	const few = 12
	if near := words.Near(name, shortlist(name, candidates), 3); len(near) > 0 {
		return DidYouMean + strings.Join(near, ", ") + "?"
	}
	switch {
	case len(candidates) == 0:
		return "there are none yet"
	case len(candidates) > few:
		return "there are " + strings.Join(candidates[:few], ", ") + ", …"
	}
	return "there are " + strings.Join(candidates, ", ")
}

// shortlist cuts many candidates down to those that share most of a name's
// start and end, since weighing each of thousands is slow.
func shortlist(name string, candidates []string) []string {
	const enough = 300
	if len(candidates) <= enough {
		return candidates
	}
	byShared := make([][]string, len(name)+1)
	for _, c := range candidates { // |' ' ignores the case of ASCII letters
		n := min(len(c), len(name))
		start := 0
		end := 0
		for start < n && c[start]|' ' == name[start]|' ' {
			start++
		}
		for start+end < n && c[len(c)-1-end]|' ' == name[len(name)-1-end]|' ' {
			end++
		}
		if len(byShared[start+end]) < enough {
			byShared[start+end] = append(byShared[start+end], c)
		}
	}
	slices.Reverse(byShared)
	return slices.Concat(byShared...)[:enough]
}

func (m *Model) suggestElement(kinds []*contract.Kind, name string) string {
	var labels []string
	for _, e := range m.elements {
		if e.part != "" {
			continue
		}
		if slices.Contains(kinds, e.Kind) {
			labels = append(labels, e.Label())
		} else if e.Name == name {
			return "there is " + e.Address() + ", of another kind"
		}
	}
	return Suggest(name, labels)
}

// Sentence ends a hint, so that another can follow it.
func Sentence(text string) string {
	if strings.HasSuffix(text, "?") || strings.HasSuffix(text, "…") {
		return text
	}
	return text + "."
}
