package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
)

// A Query is the words that a text must all have.
type Query []string

// Exact returns the FTS5 expression for the words as they are. No word holds a quotation mark.
func (q Query) Exact() string { return `"` + strings.Join(q, `" AND "`) + `"` }

// Loose returns the FTS5 expression for the words in any of their forms.
func (q Query) Loose() string {
	groups := make([]string, len(q))
	for i, word := range q {
		groups[i] = "(" + strings.Join(formsOf(word), " OR ") + ")"
	}
	return strings.Join(groups, " AND ")
}

// minPrefix is the length from which a word also finds those that start with it.
const minPrefix = 4

func formsOf(word string) []string {
	if strings.ContainsFunc(word, unicode.IsDigit) {
		return []string{`"` + word + `"`}
	}
	var forms []string
	for _, form := range append(withoutPrefixes(word, articles), word) {
		stem := stemOf(form)
		switch {
		case utf8.RuneCountInString(stem) >= minPrefix:
			forms = append(forms, `"`+stem+`"*`)
		case stem != form:
			forms = append(forms, `"`+stem+`"`, `"`+form+`"`)
		case len(form) == minPrefix-1 && form[0] < utf8.RuneSelf:
			forms = append(forms, `"`+form+`"`, `"`+form+`s"`)
		default:
			forms = append(forms, `"`+form+`"`)
		}
	}
	return forms
}

// stemOf returns the start of a word that its English or Russian forms share.
func stemOf(word string) string {
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	russian.Stem(env)
	stem := []rune(env.Current())
	for !strings.HasPrefix(word, string(stem)) {
		stem = stem[:len(stem)-1]
	}
	if len(stem) < minPrefix-1 {
		return word
	}
	return string(stem)
}

// Score says how well a text that matches fits: by the words that it has exactly,
// then by those that stand together as they were asked for, and then by how short it is.
func (q Query) Score(text string) (score float64, hasAll bool) {
	terms := Terms(text)
	score, hasAll = 1/(1+float64(len(terms))/20), true
	for i, word := range q {
		if slices.Contains(terms, word) {
			score += 2
		} else {
			hasAll = false
		}
		if i > 0 && hasPair(terms, q[i-1], word) {
			score++
		}
	}
	return score, hasAll
}

func hasPair(terms []string, first, second string) bool {
	for i := 1; i < len(terms); i++ {
		if terms[i-1] == first && terms[i] == second {
			return true
		}
	}
	return false
}

// Locate returns about where in a text, in runes, the first of the words stands.
func (q Query) Locate(text string) int {
	folded := Fold(text)
	for _, word := range q {
		if before, _, found := strings.Cut(folded, stemOf(word)); found {
			return utf8.RuneCountInString(before) * utf8.RuneCountInString(text) / utf8.RuneCountInString(folded)
		}
	}
	return 0
}
