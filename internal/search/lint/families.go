package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"wicket.example/wicket/internal/search/words"
)

const (
	minSiblings = 4
	minKinds    = 6
)

// checkSiblings finds tools that differ in one word after the verb, and take the same parameters.
func (s *server) checkSiblings() {
	siblings := map[string][]string{}
	for _, t := range s.tools {
		_, verb := t.verb()
		if verb < 0 || len(t.parameters) == 0 {
			continue
		}
		for i := verb + 1; i < len(t.words); i++ {
			pattern := slices.Clone(t.words)
			pattern[i] = "*"
			key := strings.Join(pattern, "_") + "(" + strings.Join(t.parameters, ", ") + ")"
			siblings[key] = append(siblings[key], t.Name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(siblings)) {
		if len(siblings[key]) >= minSiblings {
			s.report(Finding{
				Rule:    "family",
				Message: "These are one tool, " + key + ", with a parameter in its name.",
				Remedy:  "Make that word an enum parameter.",
			}, siblings[key]...)
		}
	}
}

// checkKinds finds a server that has tools to create, update and delete each of many kinds of thing.
func (s *server) checkKinds() {
	kinds := map[string][]string{} // by the rest of the name
	creators := 0
	for _, t := range s.tools {
		verb, _ := t.verb()
		if changes(verb) {
			kind := strings.Join(words.Terms(strings.Join(t.sense()[1:], " ")), " ")
			kinds[kind] = append(kinds[kind], t.Name)
		}
		if verb == "create" {
			creators++
		}
	}
	var editors []string
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		editors = append(editors, kinds[kind]...)
	}
	if creators < minKinds || 3*len(editors) < len(s.tools) {
		return
	}
	const message = "%d tools create, update or delete %d kinds of thing: a data schema, spelt out as tools."
	s.report(Finding{
		Rule:    "family",
		Message: fmt.Sprintf(message, len(editors), len(kinds)),
		Remedy: "Offer one tool that describes the kinds, one that reads and one that applies a list of changes, " +
			"so that a new kind adds no tool.",
	}, editors...)
}
