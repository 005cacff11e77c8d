package clip

import "testing"

func TestTextIsCutBetweenWordsAndCharacters(t *testing.T) {
	for text, want := range map[string]string{
		"short":              "short",
		"eleven and twelve":  "eleven…",
		"a unbrokenlongword": "a unbroken…",
		"aéééééééé":          "aéééé…",
	} {
		if got := To(text, 10); got != want {
			t.Errorf("To(%q, 10) = %q, want %q", text, got, want)
		}
	}
}

func TestNoTextCanStartAnotherLine(t *testing.T) {
	if got := OneLine(" one\r\n\ttwo\x1b\u2028three "); got != "one two three" {
		t.Errorf("got %q", got)
	}
}
