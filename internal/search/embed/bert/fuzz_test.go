package bert

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// FuzzUnigram holds that with any normalizer and vocabulary, a word's pieces spell it, unless one is unknown.
func FuzzUnigram(f *testing.F) {
	const hasValue, isValue = 1 << 8, 1 << 31
	trie := []unit{0, 1<<10 | hasValue | 1, isValue}
	chars, _ := binary.Append(binary.LittleEndian.AppendUint32(nil, 12), binary.LittleEndian, trie)
	f.Add(append(chars, "a b\x00"...), `["▁", -3], ["▁a", -2], ["bc", -2e1], ["天气", -6]`, "abc\x01 天气\xff</s>")
	f.Fuzz(func(t *testing.T, chars []byte, pieces, text string) {
		var file tokenizerFile
		file.Normalizer.CharMap = chars
		file.Model.Vocabulary = jsontext.Value(`[["<s>", 0], ["</s>", 0], ["<unk>", 0], ` + pieces + "]")
		tokenizer, err := readUnigram(&file, 50)
		if err != nil {
			return
		}
		if ids := tokenizer.encode(text, 8); len(ids) > 8 || slices.Max(ids) >= 50 {
			t.Errorf("%q gives %v", text, ids)
		}
		u := tokenizer.vocabulary.(*unigram)
		spellings := map[int]string{}
		for spelling, p := range u.pieces {
			spellings[int(p.id)] = spelling
		}
		for word := range strings.FieldsSeq(u.normalize(text)) {
			ids, spelt := u.appendPieces(nil, word), ""
			for _, id := range ids {
				spelt += spellings[id]
			}
			if spelt != wordStart+word && !slices.Contains(ids, int(u.unknown.id)) {
				t.Errorf("the pieces of %q spell %q", word, spelt)
			}
		}
	})
}
