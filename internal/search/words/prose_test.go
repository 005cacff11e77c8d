package words

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSymbolsBelongToTheirWords(t *testing.T) {
	plain := strings.NewReplacer(plus, "+", dot, ".")
	for _, c := range []struct{ text, prose, question string }{
		{"C, C++ and C#.", "c c++ and c#", ""},
		{"C/C++17, (F#), C♯", "c c++ 17 f# c#", ""},
		{"Notepad++ B+ tree", "notepad notepad++ b+ tree", ""},
		{"a+b x+1 issue#12 page#top", "a b x 1 issue 12 page top", ""},
		{"用C++写", "用 c++ 写", ""},
		{".NET, ASP.NET, .env", "net .net asp net .net env .env", ""},
		{"example.net wait...net", "example net wait net", ""},
		{"v1.10.", "v1 1.10 10", "1.10"},
		{"3.11.7 or 3", "3 3.11 11 3.11.7 7 or 3", "3.11 3.11.7 or 3"},
		{"go1.26rc1", "go1 1.26 26rc1", ""},
		{"v2. 10 of them", "v2 10 of them", ""},
	} {
		if got := plain.Replace(strings.Join(SplitProse(c.text), " ")); got != c.prose {
			t.Errorf("%q: got %q, want %q", c.text, got, c.prose)
		}
		if c.question == "" {
			c.question = c.prose
		}
		if got := plain.Replace(strings.Join(SplitQuestion(c.text), " ")); got != c.question {
			t.Errorf("%q as a question: got %q, want %q", c.text, got, c.question)
		}
	}
}

func TestATextHoldsAllWordsOfItselfAsAQuestion(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"C", "v", "1", "10", ".", ".", "+", "#", " ", "NET", "é", "\u0301", "写", "\xff", "♯", "'"}
	for range 20000 {
		var text string
		for range random.IntN(9) {
			text += pieces[random.IntN(len(pieces))]
		}
		prose := SplitProse(text)
		for _, word := range slices.Concat(prose, SplitQuestion(text)) {
			unfit := word == "" || word[0] == '#' || !utf8.ValidString(word) || strings.ContainsAny(word, " '.+")
			if unfit || !slices.Contains(prose, word) {
				t.Fatalf("%q gives %q, and as prose %q", text, word, prose)
			}
		}
	}
}

func TestIrregularFormsShareARoot(t *testing.T) {
	for form, other := range map[string]string{"bought": "buying", "written": "writes", "children": "child"} {
		if Root(form) != Root(other) {
			t.Errorf("%s has the root %s, and %s has %s", form, Root(form), other, Root(other))
		}
	}
}
