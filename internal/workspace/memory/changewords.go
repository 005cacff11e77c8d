package memory

import (
	"slices"
	"strings"
	"unicode"

	"wicket.example/wicket/internal/search/words"
	"wicket.example/wicket/internal/workspace/fulltext"
)

// A change is what an English text says about something no longer being as it was.
type change struct {
	// reported says that the text has words such as "moved" or "no longer".
	reported bool
	// givenUp holds the terms of each thing that was given up, as Postgres is in "moved from Postgres to MySQL".
	givenUp [][]string
}

const (
	// maxGivenUp is the most things given up that count in one text.
	maxGivenUp = 8
	// maxName is the most terms that name one of them.
	maxName = 3
)

// changeIn reads a text clause by clause.
func changeIn(text string) (c change) {
	for _, clause := range clauses(text) {
		split := words.SplitQuestion(clause)
		reported := false
		for i, word := range split {
			previous := ""
			if i > 0 {
				previous = split[i-1]
			}
			reported = reported || reportsChange(previous, word)
			name := nameGivenUp(split[:i], previous, word, split[i+1:])
			if reported && len(c.givenUp) < maxGivenUp && slices.ContainsFunc(name, hasLetter) {
				c.givenUp = append(c.givenUp, name)
			}
		}
		c.reported = c.reported || reported
	}
	return c
}

func clauses(text string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(text, ". ", "\n"), func(r rune) bool {
		return strings.ContainsRune("\n,;:!?()", r)
	})
}

func hasLetter(term string) bool { return strings.ContainsFunc(term, unicode.IsLetter) }

// reportsChange takes past forms only: what "changes every Monday" has not changed.
func reportsChange(previous, word string) bool {
	switch word {
	case "now", "nowadays", "anymore", "instead", "new", "became", "replaces", "supersedes",
		"changed", "moved", "moving", "switched", "switching", "migrated", "migrating", "migration", "relocated",
		"replaced", "swapped", "renamed", "converted", "ported", "rewritten", "rewrote", "transferred", "reverted",
		"upgraded", "downgraded", "updated", "revised", "corrected", "promoted",
		"raised", "increased", "extended", "doubled", "bumped", "rose", "grew",
		"lowered", "reduced", "decreased", "shortened", "halved", "cut", "fell",
		"postponed", "delayed", "rescheduled", "pushed", "slipped":
		return true
	}
	switch previous + " " + word {
	case "no longer", "any more", "as of", "these days", "took over", "taken over", "place of",
		"went up", "went down", "gone up", "gone down", "gave up", "given up":
		return true
	}
	return endsUse(word)
}

// endsUse reports whether a verb says that its object is no longer used.
func endsUse(word string) bool {
	switch word {
	case "replaced", "replaces", "supersedes", "renamed", "swapped", "dropped", "ditched", "abandoned", "retired",
		"deprecated", "discontinued", "cancelled", "canceled", "stopped", "quit", "left", "sold":
		return true
	}
	return false
}

// nameGivenUp returns the terms of what a word says was given up, or nil.
func nameGivenUp(before []string, previous, word string, after []string) []string {
	passive := slices.Contains([]string{"is", "are", "was", "were", "been"}, previous)
	switch pair := previous + " " + word; {
	case passive && (endsUse(word) || word == "no" && len(after) > 0 && after[0] == "longer"):
		subject := fulltext.QueryTerms(strings.Join(before, " "))
		return subject[max(0, len(subject)-maxName):]
	case endsUse(word), word == "from", word == "off":
		return nameAt(after)
	case pair == "instead of", pair == "place of", pair == "gave up", pair == "given up", pair == "no longer":
		return nameAt(after)
	}
	return nil
}

// nameAt returns the terms of the name with which some words begin.
func nameAt(split []string) (name []string) {
	leadIns := []string{"the", "a", "an", "our", "my", "their", "old", "use", "uses", "using"}
	for _, word := range split {
		switch {
		case name == nil && slices.Contains(leadIns, word):
		case words.IsStop(word) || word == "now" || word == "last" || word == "over" || len(name) == maxName:
			return name
		default:
			name = append(name, words.Root(word))
		}
	}
	return name
}

// facets returns those by which a search finds the text that gives up something.
func (c change) facets() (facets []string) {
	for _, name := range c.givenUp {
		facets = append(facets, givenUpFacet(name[0]))
	}
	return facets
}

func givenUpFacet(term string) string { return fulltext.Facet("left", term) }

// asksAboutThePast reports whether a question wants what was, and not what is.
func asksAboutThePast(question string) bool {
	return slices.ContainsFunc(words.Split(question), func(word string) bool {
		switch word {
		case "before", "earlier", "previous", "previously", "former", "formerly", "original", "originally", "initially":
			return true
		}
		return false
	})
}
