// Package words turns text and identifiers, in any script, into search terms.
package words

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// maxWord is the most bytes of a word that count. Longer ones are data.
const maxWord = 64

// Terms returns the stems of the words of text, in order, less stop words.
// A term holds only letters, digits and marks.
func Terms(text string) []string {
	var terms []string
	for _, word := range Split(text) {
		if !IsStop(word) {
			terms = append(terms, Stem(word))
		}
	}
	return terms
}

// Split returns the words of text in lower case and without accents. A word in
// camel case gives its parts and then itself, so that "GitHub" matches
// "github". Scripts that are written without spaces give overlapping pairs.
func Split(text string) []string {
	var words []string
	for run := range Runs(text) {
		words = AppendWords(words, run)
	}
	return words
}

// Parts returns the words of an identifier, each once: [Split] without the
// whole of a word in camel case.
func Parts(name string) []string {
	var parts []string
	for run := range Runs(name) {
		split := AppendWords(nil, run)
		if n := len(split) - 1; n > 0 && split[n] == lower(strings.Join(split[:n], "")) {
			split = split[:n]
		}
		parts = append(parts, split...)
	}
	return parts
}

// Runs yields each stretch of letters, digits and marks in text, as written.
func Runs(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(text); {
			start, size := i, 1
			for ; i < len(text); i += size {
				c := text[i]
				size = 1
				if isLetter(c) || isDigit(rune(c)) {
					continue
				}
				if c < utf8.RuneSelf {
					break
				}
				var r rune
				r, size = utf8.DecodeRuneInString(text[i:])
				if !inWord(r) {
					break
				}
			}
			if i > start && !yield(text[start:i]) {
				return
			}
			i += size
		}
	}
}

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r)
}

// AppendWords appends the words of one of [Runs], as [Split] gives them.
func AppendWords(words []string, run string) []string {
	if !strings.ContainsFunc(run, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return appendParts(words, run)
	}
	for run = unaccent(run); run != ""; {
		first, _ := utf8.DecodeRuneInString(run)
		end := strings.IndexFunc(run, func(r rune) bool { return unspaced(r) != unspaced(first) })
		if end < 0 {
			end = len(run)
		}
		if unspaced(first) {
			words = appendPairs(words, []rune(run[:end]))
		} else {
			words = appendParts(words, run[:end])
		}
		run = run[end:]
	}
	return words
}

// unaccent drops the accents that people leave out when they type. Other
// scripts' marks are vowels, and stay.
func unaccent(run string) string {
	run = strings.Map(func(r rune) rune {
		switch {
		case r >= 0x300 && r <= 0x36f || !inWord(r):
			return -1
		case r == 'ς':
			return 'σ'
		}
		return r
	}, norm.NFKD.String(run))
	return strings.ReplaceAll(norm.NFC.String(run), "ß", "ss")
}

func unspaced(r rune) bool {
	return r >= 0xe00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// appendPairs also gives each Han character, since one is often a whole word.
func appendPairs(words []string, run []rune) []string {
	for i, r := range run {
		if len(run) == 1 || unicode.Is(unicode.Han, r) {
			words = append(words, string(r))
		}
		if i > 0 {
			words = append(words, string(run[i-1:i+1]))
		}
	}
	return words
}

func appendParts(words []string, run string) []string {
	start, previous := 0, rune(0)
	for i, r := range run {
		if i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(previous) || opensWord(run[i+utf8.RuneLen(r):])) {
			words = append(words, lower(run[start:i]))
			start = i
		}
		previous = r
	}
	if start > 0 {
		words = append(words, lower(run[start:]))
	}
	return append(words, lower(run))
}

// opensWord reports whether the capital before rest begins a word after an
// acronym, as in "HTTPServer", and does not end one, as in "URLs" or "IPv6".
func opensWord(rest string) bool {
	first, size := utf8.DecodeRuneInString(rest)
	second, _ := utf8.DecodeRuneInString(rest[size:])
	return unicode.IsLower(first) && (unicode.IsLower(second) || first != 's' && first != 'v')
}

func lower(word string) string {
	if len(word) > maxWord {
		word = strings.ToValidUTF8(word[:maxWord], "")
	}
	return strings.ToLower(word)
}

// Stem returns the English stem of a word from [Split].
func Stem(word string) string {
	if len(word) < 3 || word[len(word)-1]-'a' >= 26 {
		return word
	}
	// Snowball leaves the plural on short words with no vowel or a final i or u.
	switch word {
	case "ids", "prs", "mrs", "dms", "vms", "dbs", "pdfs", "apis", "uris", "cpus", "gpus", "skus":
		return word[:len(word)-1]
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// IsStop reports whether a word from [Split] is English that says nothing of
// the subject.
func IsStop(word string) bool {
	switch word {
	case "a", "an", "the", "and", "or", "but", "if", "then", "than", "so", "as", "because", "while",
		"of", "to", "in", "on", "at", "by", "for", "from", "with", "about", "into", "onto", "via",
		"i", "me", "my", "mine", "myself", "we", "us", "our", "ours", "you", "your", "yours",
		"he", "him", "his", "she", "her", "hers", "it", "its", "they", "them", "their", "theirs",
		"this", "that", "these", "those", "there", "here", "some", "any", "such", "also", "just", "very", "too",
		"what", "which", "who", "whom", "whose", "when", "where", "why", "how",
		"am", "is", "are", "was", "were", "be", "been", "being",
		"do", "does", "did", "doing", "have", "has", "had", "having",
		"can", "could", "would", "should", "shall", "will", "might", "must", "please",
		"s", "t", "d", "m", "ll", "re", "ve", "don", "doesn", "didn", "isn", "aren", "wasn", "weren", "hasn", "haven":
		return true
	}
	return false
}
