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

// A tokenizer cuts text into WordPiece tokens as Hugging Face's does, except
// that "[SEP]" and the like are ordinary text.
type tokenizer struct {
	ids                 map[string]int
	lower, unaccent     bool
	open, shut, unknown int
}

// maxWord is the most characters in a word that is not simply unknown.
const maxWord = 100

func readTokenizer(dir string, vocabulary int) (*tokenizer, error) {
	var file struct {
		Normalizer struct {
			Lower    bool  `json:"lowercase"`
			Unaccent *bool `json:"strip_accents"`
		} `json:"normalizer"`
		Model struct {
			Vocabulary jsontext.Value `json:"vocab"`
		} `json:"model"`
	}
	if err := readJSON(dir, TokenizerFile, &file); err != nil {
		return nil, err
	}
	t := &tokenizer{
		ids:      make(map[string]int, vocabulary),
		lower:    file.Normalizer.Lower,
		unaccent: file.Normalizer.Lower,
	}
	if file.Normalizer.Unaccent != nil {
		t.unaccent = *file.Normalizer.Unaccent
	}
	err := json.Unmarshal(file.Model.Vocabulary, &t.ids, jsontext.AllowDuplicateNames(true))
	for token, id := range map[string]*int{"[CLS]": &t.open, "[SEP]": &t.shut, "[UNK]": &t.unknown} {
		var ok bool
		if *id, ok = t.ids[token]; !ok || err != nil {
			return nil, fmt.Errorf("%s: only WordPiece vocabularies are supported", TokenizerFile)
		}
	}
	for token, id := range t.ids {
		if id < 0 || id >= vocabulary {
			return nil, fmt.Errorf("%s: %q is outside the model's vocabulary", TokenizerFile, token)
		}
	}
	return t, nil
}

// encode returns at most limit tokens, the opening and closing ones included.
func (t *tokenizer) encode(text string, limit int) []int {
	ids := []int{t.open}
	for word := range strings.FieldsSeq(t.normalize(text)) {
		ids = t.appendPieces(ids, word)
		if len(ids) >= limit {
			break
		}
	}
	return append(ids[:min(len(ids), limit-1)], t.shut)
}

// normalize also sets spaces around whatever is a word on its own.
func (t *tokenizer) normalize(text string) string {
	if t.unaccent {
		text = norm.NFD.String(text)
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\t' || r == '\n' || r == '\r':
			out.WriteByte(' ')
		case r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co):
		case t.unaccent && unicode.Is(unicode.Mn, r):
		case standsAlone(r):
			out.WriteString(" " + string(r) + " ")
		case t.lower:
			out.WriteRune(unicode.ToLower(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// appendPieces covers a word with the longest known pieces, from the left.
func (t *tokenizer) appendPieces(ids []int, word string) []int {
	if utf8.RuneCountInString(word) > maxWord {
		return append(ids, t.unknown)
	}
	before := len(ids)
	for prefix := ""; word != ""; prefix = "##" {
		end := len(word)
		for ; end > 0; end-- {
			if id, ok := t.ids[prefix+word[:end]]; ok {
				ids = append(ids, id)
				break
			}
		}
		if end == 0 {
			return append(ids[:before], t.unknown)
		}
		word = word[end:]
	}
	return ids
}

// standsAlone reports whether a character is a word by itself: punctuation, an ASCII symbol or a Han character.
func standsAlone(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r) || r >= 0x3400 && unicode.Is(unicode.Han, r)
}
