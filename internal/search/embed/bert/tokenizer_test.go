package bert

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// smallUnigram returns a tokenizer's file. Its normalizer makes "A" into "a", and "AB" into "c c".
func smallUnigram() string {
	const hasValue, isValue = 1 << 8, 1 << 31
	trie := make([]unit, 1024)
	trie[0] = 256 << 10
	trie[256^'A'] = (256^'A'^512)<<10 | hasValue | 'A'
	trie[512] = isValue
	trie[512^'B'] = (512^'B'^768)<<10 | hasValue | 'B'
	trie[768] = isValue | 2
	chars, _ := binary.Append(binary.LittleEndian.AppendUint32(nil, 4*1024), binary.LittleEndian, trie)
	chars = append(chars, "a\x00c c\x00"...)
	return fmt.Sprintf(`{"added_tokens": [{"content": "<s>"}, {"content": "</s>"}, {"content": "<unk>"}],
		"normalizer": {"precompiled_charsmap": %q},
		"model": {"type": "Unigram", "vocab": [["<s>", 0], ["</s>", 0], ["<unk>", 0], ["▁", -3],
			["▁a", -2], ["▁ab", -4], ["bc", -2], ["c", -5], ["天气", -6]]}}`,
		base64.StdEncoding.EncodeToString(chars))
}

func tokenizerOf(t testing.TB, file string) (*tokenizer, error) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, TokenizerFile), []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	return readTokenizer(dir, 9)
}

func TestAWordIsCutInTheMostProbableWay(t *testing.T) {
	tokenizer, err := tokenizerOf(t, smallUnigram())
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string][]int{
		"":            {0, 1},
		"abc":         {0, 4, 6, 1},
		" Ab\n天气":     {0, 5, 3, 8, 1},
		"AB":          {0, 3, 7, 3, 7, 1},
		"a😀😀c😀":       {0, 4, 2, 7, 2, 1},
		"a</s>":       {0, 4, 2, 1},
		"a\xffa":      {0, 4, 4, 1},
		"a a a a a a": {0, 4, 4, 4, 4, 1},
	} {
		if got := tokenizer.encode(text, 6); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestAnUnfitUnigramIsRefused(t *testing.T) {
	for _, edit := range [][3]string{
		{"precompiled_charsmap", "other", "precompiled normalizer"},
		{`charsmap": "ABAA`, `charsmap": "ABAB`, "cut short"},
		{`["<s>", 0]`, `["[CLS]", 0]`, "only WordPiece"},
		{`["c", -5]`, `["c"]`, "not a list of pieces"},
		{`["c", -5]`, `["c", -5], ["d", -5]`, "outside the model's vocabulary"},
	} {
		_, err := tokenizerOf(t, strings.Replace(smallUnigram(), edit[0], edit[1], 1))
		if err == nil || !strings.Contains(err.Error(), edit[2]) {
			t.Errorf("got %v, want %s", err, edit[2])
		}
	}
}

// .ci/embedding-model makes the folder: a real tokenizer, and the tokens that Hugging Face's library gives with it.
func TestMultilingualTokensAreTheReferenceImplementations(t *testing.T) {
	dir := os.Getenv("WICKET_TEST_MODEL")
	if dir == "" {
		t.Skip("WICKET_TEST_MODEL is not set")
	}
	dir = filepath.Join(dir, "multilingual")
	var reference map[string][]int
	text, err := os.ReadFile(filepath.Join(dir, "tokens.json"))
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &reference); err != nil || len(reference) == 0 {
		t.Fatalf("%d texts, %v", len(reference), err)
	}
	tokenizer, err := readTokenizer(dir, 1<<18)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range reference {
		if got := tokenizer.encode(text, maxTokens); !slices.Equal(got, want) {
			t.Errorf("%+q: got %v, want %v", text, got, want)
		}
	}
}
