package fulltext

import (
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"wicket.example/wicket/internal/search/words"
)

// Excerpt returns the stretch of about size bytes of text that holds most of the
// query's words, or else the start, and the offset at which it begins. An
// ellipsis marks each cut.
func Excerpt(text, query string, size int) (string, int) {
	if len(text) <= size {
		return text, 0
	}
	start := densest(text, mainTerms(QueryTerms(query), maxTerms), size)
	end := min(len(text), start+size)
	if end < len(text) {
		if i := strings.LastIndexAny(text[start:end], " \n"); i > size*3/4 {
			end = start + i
		}
	}
	excerpt := strings.TrimSpace(strings.ToValidUTF8(text[start:end], ""))
	if start > 0 {
		excerpt = "…" + excerpt
	}
	if end < len(text) {
		excerpt += "…"
	}
	return excerpt, start
}

// densest cuts text into quarters of size, and returns where the run of three
// with the most distinct terms starts.
func densest(text string, terms []string, size int) int {
	var starts []int
	var held []uint64 // a bit for each term
	for at := 0; at < len(text) && len(terms) > 0; {
		end := min(len(text), at+size/4)
		if i := strings.IndexAny(text[end:min(len(text), end+size/16)], " \n"); i >= 0 {
			end += i + 1
		}
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		var set uint64
		// A word that a cut splits counts for the piece in which it starts.
		for _, word := range words.SplitProse(text[at:min(len(text), end+size/16)]) {
			if slices.ContainsFunc(terms, func(term string) bool { return term[0] == word[0] }) {
				if i := slices.Index(terms, words.Root(word)); i >= 0 {
					set |= 1 << i
				}
			}
		}
		starts = append(starts, at)
		held = append(held, set)
		at = end
	}
	best, most := 0, 0
	for i := range held {
		var set uint64
		for _, piece := range held[i:min(len(held), i+3)] {
			set |= piece
		}
		if n := bits.OnesCount64(set); n > most {
			best, most = starts[i], n
		}
	}
	return best
}
