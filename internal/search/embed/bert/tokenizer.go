package bert

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A tokenizer cuts text into tokens as Hugging Face's does, except that "[SEP]",
// "</s>" and the like are ordinary text.
type tokenizer struct {
	vocabulary
	open, shut int // the tokens around every text
}

// A vocabulary knows the pieces that words are made of.
type vocabulary interface {
	// normalize returns text as the vocabulary spells it, with spaces between its words.
	normalize(text string) string
	// appendPieces appends the tokens of one such word.
	appendPieces(ids []int, word string) []int
}

// A tokenizerFile is what is read of [TokenizerFile].
type tokenizerFile struct {
	Special []struct {
		Text string `json:"content"`
	} `json:"added_tokens"`
	Normalizer struct {
		Lower    bool   `json:"lowercase"`
		Unaccent *bool  `json:"strip_accents"`
		CharMap  []byte `json:"precompiled_charsmap"`
	} `json:"normalizer"`
	Model struct {
		Type       string         `json:"type"`
		Vocabulary jsontext.Value `json:"vocab"`
	} `json:"model"`
}

var errUnsupported = errors.New("only WordPiece vocabularies are supported, " +
	"and Unigram ones with a precompiled normalizer")

// readTokenizer reads the tokenizer of a model that has vectors for size tokens.
func readTokenizer(dir string, size int) (*tokenizer, error) {
	var file tokenizerFile
	if err := readJSON(dir, TokenizerFile, &file); err != nil {
		return nil, err
	}
	read := readWordPiece // older files name no type
	if file.Model.Type == "Unigram" {
		read = readUnigram
	}
	t, err := read(&file, size)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", TokenizerFile, err)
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
