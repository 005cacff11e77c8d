package tools

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"wicket.example/wicket/internal/search/words"
)

// How much a reading of a word counts, beside the word itself.
const (
	synonymWeight  = 0.6
	typoWeight     = 0.7
	prefixWeight   = 0.5
	compoundWeight = 0.8
	fillerWeight   = 0.3
)

// scale sets a tool's score against plain BM25, which fusion expects. A word
// counts in several weighted fields at once, and so short a text is well
// described by its vector.
const scale = 0.4

const wholeNameBonus = 1.12

// minEvidence is a little less than one word in a tool's first sentence is worth.
const minEvidence = 0.7

// A reading is a term that a word of the query may stand for.
type reading struct {
	term    int32
	weight  float32
	literal bool // it is the word itself
}

// A view is a lexicon as one caller sees it. Every statistic and every guess
// at a misspelt word comes from visible tools alone.
type view struct {
	*lexicon
	visible []bool
	size    int // the number of visible tools
}

// frequency counts the visible tools that have a term.
func (v view) frequency(term int32) int {
	postings := v.postings[term]
	if v.size == len(v.visible) {
		return len(postings)
	}
	n := 0
	for _, p := range postings {
		if v.visible[p.tool()] {
			n++
		}
	}
	return n
}

func (v view) find(stem string) (int32, bool) {
	term, ok := v.terms[stem]
	return term, ok && slices.ContainsFunc(v.postings[term], func(p posting) bool { return v.visible[p.tool()] })
}

func (v view) rarity(frequency int) float32 {
	return float32(math.Log(1 + (float64(v.size-frequency)+0.5)/(float64(frequency)+0.5)))
}

// score returns each tool's BM25F score. Of the readings of one word, only the
// best in each tool counts.
func (v view) score(query string) []float32 {
	t := tally{view: v, scores: make([]float32, len(v.visible)), best: make([]float32, len(v.visible))}
	telling, filler := v.parse(query)
	var evidence float32
	for _, readings := range telling {
		evidence += t.add(readings, scale, false)
	}
	// "order a pizza" is not answered by a tool that has a parameter for sort order.
	hasUnknownWord := slices.ContainsFunc(telling, func(readings []reading) bool { return readings == nil })
	if evidence < minEvidence && hasUnknownWord {
		clear(t.scores)
	}
	for _, readings := range filler {
		t.add(readings, scale*fillerWeight, telling != nil)
	}
	v.preferWholeNames(t.scores, slices.Concat(slices.Concat(telling, filler)...))
	return t.scores
}

// A tally adds up the tools' scores, one word of a query at a time.
type tally struct {
	view
	scores []float32
	best   []float32 // what the present word has given each tool so far
}

// add scores one word, and returns its strongest match. With onlyFound, it raises only tools that have a score.
func (t tally) add(readings []reading, weight float32, onlyFound bool) (strongest float32) {
	// A rare synonym of a common word says no more than the word does.
	ceiling := float32(math.MaxFloat32)
	for _, r := range readings {
		rarity := min(ceiling, t.rarity(t.frequency(r.term)))
		if r.literal {
			ceiling = rarity
		}
		for _, p := range t.postings[r.term] {
			i, score := p.tool(), weight*r.weight*rarity*p.strength()
			if score <= t.best[i] || !t.visible[i] || onlyFound && t.scores[i] <= 0 {
				continue
			}
			t.scores[i] += score - t.best[i]
			t.best[i] = score
			strongest = max(strongest, r.weight*p.strength())
		}
	}
	clear(t.best)
	return strongest
}

// preferWholeNames raises the tools of whose name every word was asked for. By
// BM25 alone, list_issue_types passes list_issues on a wordier description.
func (v view) preferWholeNames(scores []float32, readings []reading) {
	asked := make([]bool, len(v.terms))
	for _, r := range readings {
		asked[r.term] = true
	}
	unasked := func(term int32) bool { return !asked[term] }
	for i, terms := range v.nameTerms {
		if scores[i] > 0 && len(terms) > 0 && !slices.ContainsFunc(terms, unasked) {
			scores[i] *= wholeNameBonus
		}
	}
}

// parse returns the readings of each distinct word of a query: those that tell
// what is wanted, and those that may only order the tools which the others find.
func (v view) parse(query string) (telling, filler [][]reading) {
	seen := map[string]bool{}
	split := words.Split(query)
	for i, word := range split {
		if i > 0 && len(split[i-1]) > 2 && len(word) > 1 {
			// "heap snapshot" finds heapsnapshot, and "log in" login.
			joined := words.Stem(split[i-1] + word)
			if term, ok := v.find(joined); ok && !seen[joined] && joined != words.Stem(split[i-1]) {
				seen[joined] = true
				telling = append(telling, []reading{{term: term, weight: compoundWeight}})
			}
		}
		stem := words.Stem(word)
		switch {
		case words.IsStop(word) || seen[stem]:
			continue
		case isFiller(stem):
			filler = append(filler, v.read(word, stem)...)
		default:
			telling = append(telling, v.read(word, stem)...)
			if term, ok := v.find(words.Stem("create")); ok && asksForNew(split[i:]) {
				last := &telling[len(telling)-1]
				*last = append(*last, reading{term: term, weight: synonymWeight})
			}
		}
		seen[stem] = true
	}
	return telling, filler
}

// read returns the readings of a word, or of its halves if it is two words
// written as one.
func (v view) read(word, stem string) [][]reading {
	var readings []reading
	term, known := v.find(stem)
	if known {
		readings = append(readings, reading{term, 1, true})
	}
	related := synonyms()[stem]
	for _, synonym := range related {
		if term, ok := v.find(synonym); ok {
			readings = append(readings, reading{term: term, weight: synonymWeight})
		}
	}
	if !known && related == nil && !isFiller(stem) {
		readings = v.guess(word)
	}
	if readings != nil {
		return [][]reading{readings}
	}
	for cut := 3; cut <= len(word)-3; cut++ {
		if first, ok := v.find(words.Stem(word[:cut])); ok {
			if second, ok := v.find(words.Stem(word[cut:])); ok {
				return [][]reading{{{term: first, weight: prefixWeight}}, {{term: second, weight: prefixWeight}}}
			}
		}
	}
	return [][]reading{nil}
}

// guess reads an unknown word as a slip for a known one, or as the start of
// one. People seldom get the first letter wrong, so only those words are tried.
func (v view) guess(word string) []reading {
	length := utf8.RuneCountInString(word)
	if length < 4 || strings.ContainsAny(word, "0123456789") {
		return nil
	}
	slips := 1
	if length >= 9 {
		slips = 2
	}
	var readings []reading
	for _, s := range v.spelling[word[0]] {
		longer := len(s.word) - len(word)
		isShort := length < 6 && longer == 0 || length < 7 && longer < 0
		switch {
		case isShort && !sameLetters(word, s.word):
			// Changing or dropping a letter of a short word usually makes another word.
		case max(longer, -longer) <= 2*slips && words.Distance(word, s.word, slips) <= slips:
			readings = append(readings, reading{term: s.term, weight: typoWeight})
		case length >= 5 && strings.HasPrefix(s.word, word):
			readings = append(readings, reading{term: s.term, weight: prefixWeight})
		}
	}
	return slices.DeleteFunc(readings, func(r reading) bool { return v.frequency(r.term) == 0 })
}

// sameLetters reports whether a and b differ only in the order and doubling of letters.
func sameLetters(a, b string) bool {
	return strings.Trim(a, b) == "" && strings.Trim(b, a) == ""
}
