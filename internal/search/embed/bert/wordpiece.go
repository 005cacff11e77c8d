package bert

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"
)

// A wordPiece is the vocabulary of the original BERT.
type wordPiece struct {
	ids             map[string]int
	lower, unaccent bool
	unknown         int
}

// maxWord is the most characters in a word that is not simply unknown.
const maxWord = 100

func readWordPiece(file *tokenizerFile, size int) (*tokenizer, error) {
	w := &wordPiece{
		ids:      make(map[string]int, size),
		lower:    file.Normalizer.Lower,
		unaccent: file.Normalizer.Lower,
	}
	if file.Normalizer.Unaccent != nil {
		w.unaccent = *file.Normalizer.Unaccent
	}
	if err := json.Unmarshal(file.Model.Vocabulary, &w.ids, jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, errUnsupported
	}
	t := &tokenizer{vocabulary: w}
	for token, id := range map[string]*int{"[CLS]": &t.open, "[SEP]": &t.shut, "[UNK]": &w.unknown} {
		var ok bool
		if *id, ok = w.ids[token]; !ok {
			return nil, errUnsupported
		}
	}
	for token, id := range w.ids {
		if id < 0 || id >= size {
			return nil, fmt.Errorf("%q is outside the model's vocabulary", token)
		}
	}
	return t, nil
}

// normalize also sets spaces around whatever is a word on its own.
func (w *wordPiece) normalize(text string) string {
	if w.unaccent {
		text = norm.NFD.String(text)
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\t' || r == '\n' || r == '\r':
			out.WriteByte(' ')
		case r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co):
		case w.unaccent && unicode.Is(unicode.Mn, r):
		case standsAlone(r):
			out.WriteString(" " + string(r) + " ")
		case w.lower:
			out.WriteRune(unicode.ToLower(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// appendPieces covers a word with the longest known pieces, from the left.
func (w *wordPiece) appendPieces(ids []int, word string) []int {
	if utf8.RuneCountInString(word) > maxWord {
		return append(ids, w.unknown)
	}
	before := len(ids)
	for prefix := ""; word != ""; prefix = "##" {
		end := len(word)
		for ; end > 0; end-- {
			if id, ok := w.ids[prefix+word[:end]]; ok {
				ids = append(ids, id)
				break
			}
		}
		if end == 0 {
			return append(ids[:before], w.unknown)
		}
		word = word[end:]
	}
	return ids
}

// standsAlone reports whether a character is a word by itself: punctuation, an ASCII symbol or a Han character.
func standsAlone(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r) || r >= 0x3400 && unicode.Is(unicode.Han, r)
}
