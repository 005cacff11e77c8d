// Package words turns text in any script into the terms by which it is indexed and found.
package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold returns text without the differences that people ignore when they type:
// case, accents, vowel points, widths, the script of digits, and the spellings of some Arabic letters.
func Fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	folded := strings.Map(foldRune, norm.NFKD.String(text))
	return norm.NFC.String(strings.ReplaceAll(folded, "ß", "ss"))
}

func foldRune(r rune) rune {
	const (
		variants = "ٱةىیکہςıøłđ’"
		usual    = "اهييكهσiold'"
	)
	r = unicode.ToLower(r)
	switch {
	case r < utf8.RuneSelf:
		return r
	case isOrnament(r):
		return -1
	case strings.ContainsRune(variants, r):
		return []rune(usual)[slices.Index([]rune(variants), r)]
	}
	return Digit(r)
}

// isOrnament reports whether a word is the same without r. The marks of Indic scripts and Thai are letters.
func isOrnament(r rune) bool {
	const tatweel, zeroWidthSpace = 0x0640, 0x200b
	isAccent := r < 0x0700 && unicode.Is(unicode.Mn, r)
	isInvisible := r != zeroWidthSpace && unicode.In(r, unicode.Cf, unicode.Variation_Selector)
	return isAccent || isInvisible || r == tatweel
}

// Digit returns the ASCII digit for a digit of any script, and any other rune as it is.
func Digit(r rune) rune {
	if r < utf8.RuneSelf || !unicode.IsDigit(r) {
		return r
	}
	zero := r
	for unicode.IsDigit(zero - 1) { // Unicode keeps each script's digits in a row
		zero--
	}
	return '0' + (r-zero)%10
}

// Split returns the folded words of a text, in order. An emoji is a word.
// Scripts that are written without spaces give each pair of neighbouring characters.
func Split(text string) []string {
	var words []string
	rest := Fold(text)
	for rest != "" {
		first, size := utf8.DecodeRuneInString(rest)
		class := classOf(first)
		if class == spaced || class == unspaced {
			size = strings.IndexFunc(rest, func(r rune) bool { return classOf(r) != class })
			if size < 0 {
				size = len(rest)
			}
		}
		switch class {
		case spaced, symbol:
			words = append(words, rest[:size])
		case unspaced:
			words = appendPairs(words, []rune(rest[:size]))
		}
		rest = rest[size:]
	}
	return words
}

// The classes of character.
const (
	separator = iota
	spaced
	unspaced
	symbol
)

func classOf(r rune) int {
	const firstUnspaced, longVowel = 0x0e00, 'ー'
	switch {
	case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r):
	case unicode.Is(unicode.So, r):
		return symbol
	default:
		return separator
	}
	if r < firstUnspaced {
		return spaced
	}
	// Korean has spaces, but joins particles to its words.
	if r == longVowel || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar) {
		return unspaced
	}
	return spaced
}

func appendPairs(words []string, run []rune) []string {
	if len(run) == 1 {
		return append(words, string(run))
	}
	for i := 1; i < len(run); i++ {
		words = append(words, string(run[i-1:i+1]))
	}
	return words
}

// Terms returns all that a text is indexed by: its words, and the parts of them that are words too.
func Terms(text string) []string {
	terms := Split(text)
	for _, word := range terms {
		first, size := utf8.DecodeRuneInString(word)
		if classOf(first) == unspaced && size < len(word) {
			terms = append(terms, word[:size], word[size:])
		}
		terms = append(terms, withoutPrefixes(word, articles+" "+particles)...)
	}
	return terms
}

// Arabic and Hebrew join these to the front of a word.
const (
	articles  = "ال وال بال فال كال لل وبال ولل ה וה"
	particles = "و ف ب ل ك وب ول ו ב ל מ ש כ וב ול מה שה"
)

// withoutPrefixes returns what is left of a word after each of the prefixes that it has.
func withoutPrefixes(word, prefixes string) []string {
	if word[0] < utf8.RuneSelf {
		return nil
	}
	var stems []string
	for prefix := range strings.FieldsSeq(prefixes) {
		stem, found := strings.CutPrefix(word, prefix)
		if found && utf8.RuneCountInString(stem) >= 3 {
			stems = append(stems, stem)
		}
	}
	return stems
}
