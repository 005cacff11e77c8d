package lint

import (
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket/internal/search/words"
)

// verbOf returns the plain form of a verb that tools' names use, or "".
func verbOf(word string) string {
	switch word {
	case "get", "fetch", "read", "retrieve", "show":
		return "get"
	case "create", "add", "insert":
		return "create"
	case "update", "edit", "modify", "set", "patch":
		return "update"
	case "delete", "remove", "drop":
		return "delete"
	case "search", "find":
		return "search"
	case "list":
		return "list"
	}
	return ""
}

// changes reports whether a verb from [verbOf] says that its tool changes something.
func changes(verb string) bool { return verb == "create" || verb == "update" || verb == "delete" }

// verb returns the first verb of the name, and its position.
func (t *tool) verb() (string, int) {
	for i, word := range t.words {
		if verb := verbOf(word); verb != "" {
			return verb, i
		}
	}
	return "", -1
}

// sense returns the verb of the name, in its plain form or "", and then its other words.
func (t *tool) sense() []string {
	verb, at := t.verb()
	return slices.Concat([]string{verb}, t.words[:max(at, 0)], t.words[at+1:])
}

// tellsFrom reports whether either description names the other tool, which is
// how an author says when to use which.
func (t *tool) tellsFrom(other *tool) bool { return t.mentions(other) || other.mentions(t) }

// mentions reports whether t's description holds the other's name. A name of one word may be there by chance.
func (t *tool) mentions(other *tool) bool {
	isGap := func(r rune) bool { return strings.ContainsRune(" \n\t.,;:()`'\"*", r) }
	return len(other.words) > 1 && slices.Contains(strings.FieldsFunc(t.Description, isGap), other.Name)
}

// overlap returns the share of all their items that two lists have in common.
func overlap(a, b []string) float64 {
	sides := map[string]int{}
	for _, item := range a {
		sides[item] |= 1
	}
	both := 0
	for _, item := range b {
		if sides[item] == 1 {
			both++
		}
		sides[item] |= 2
	}
	return float64(both) / float64(max(len(sides), 1))
}

func (s *server) checkConfusion() {
	bySense, byDescription := map[string]*tool{}, map[string]*tool{}
	for _, t := range s.tools {
		sense := strings.Join(t.sense(), " ")
		description := strings.Join(words.Split(t.Description), " ")
		if twin := bySense[sense]; twin != nil && twin.Name != t.Name && !t.tellsFrom(twin) {
			s.report(sameNames, fmt.Sprintf("%s (like %s)", t.Name, twin.Name))
		} else if twin := byDescription[description]; twin != nil && twin.Name != t.Name && description != "" {
			s.report(sameDescriptions, fmt.Sprintf("%s (like %s)", t.Name, twin.Name))
		}
		bySense[sense], byDescription[description] = t, t
	}
	s.checkCopies()
	s.checkShadows(bySense)
}

// checkShadows finds a tool whose name reads as if it covered one with a word more.
func (s *server) checkShadows(bySense map[string]*tool) {
	for _, special := range s.tools {
		sense := special.sense()
		_, verb := special.verb()
		for i, word := range sense {
			general := bySense[strings.Join(slices.Concat(sense[:i], sense[i+1:]), " ")]
			// A word between the verb and the thing narrows it; a word at the end makes it another thing.
			qualifies := verb >= 0 && i > verb && i < len(sense)-1 || isVersion(word)
			if general != nil && qualifies && !general.tellsFrom(special) && shadows(general, special, word) {
				s.report(shadowedName, fmt.Sprintf("%s (beside %s)", general.Name, special.Name))
				break
			}
		}
	}
}

// checkCopies finds a tool whose name extends another's and whose description
// was copied from it, with the difference buried.
func (s *server) checkCopies() {
	byName := map[string]*tool{}
	for _, t := range s.tools {
		byName[strings.Join(t.words, " ")] = t
	}
	for _, t := range s.tools {
		for n := 1; n < len(t.words); n++ {
			original := byName[strings.Join(t.words[:n], " ")]
			if original == nil || original.Description == t.Description || t.tellsFrom(original) {
				continue
			}
			terms := words.Terms(t.Description)
			if len(terms) >= 12 && overlap(terms, words.Terms(original.Description)) >= 0.8 {
				s.report(copiedTool, fmt.Sprintf("%s (like %s)", t.Name, original.Name))
			}
		}
	}
}

func isVersion(word string) bool {
	return strings.Trim(word, "0123456789") == "v" || slices.Contains([]string{"new", "old", "legacy"}, word)
}

// shadows reports whether the general tool could be taken for the special one,
// whose name has one more word. It could not if that word names a thing that
// the special tool takes, as in create_issue_note(issue_id).
func shadows(general, special *tool, word string) bool {
	hasWord := func(name string) bool { return slices.Contains(words.Terms(name), words.Stem(word)) }
	takes := func(t *tool) bool {
		return slices.ContainsFunc(t.parameters, hasWord)
	}
	if takes(special) && !takes(general) {
		return false
	}
	return overlap(words.Terms(general.Description), words.Terms(special.Description)) >= 0.25 ||
		overlap(general.parameters, special.parameters) >= 0.5 || general.Description == ""
}
