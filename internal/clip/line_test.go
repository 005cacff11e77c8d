package clip

import (
	"strings"
	"testing"
)

func TestLineIsShortAndMarksEveryCut(t *testing.T) {
	for text, want := range map[string]string{
		"  one\n\ttwo ":                         "one two",
		"one two three four":                    "one two…",
		"one" + strings.Repeat(" ", 99) + "two": "one …",
	} {
		if got := Line(text, 10); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
