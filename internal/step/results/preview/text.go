package preview

import (
	"bytes"
	"unicode/utf8"

	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/search/tokens"
)

// Fits reports whether text, as it stands, is within the budget.
func Fits(text []byte, budget int) bool {
	return len(text) <= budget || len(text)/bytesPerToken <= budget && tokens.Estimate(text) <= budget
}

// Head returns the start of text that fits the budget once it is a JSON string.
// It ends with a line if one ends near, and never inside a character.
func Head(text []byte, budget int) []byte {
	n := fitting(len(text), budget, func(n int) []byte { return text[:n] })
	if n == len(text) {
		return text
	}
	if end := bytes.LastIndexByte(text[:n], '\n') + 1; end > n/2 {
		return text[:end]
	}
	return text[:clip.Boundary(text, n)]
}

// Tail is like [Head], for the end of text.
func Tail(text []byte, budget int) []byte {
	n := fitting(len(text), budget, func(n int) []byte { return text[len(text)-n:] })
	tail := text[clip.Boundary(text, len(text)-n):]
	if start := bytes.IndexByte(tail, '\n') + 1; n < len(text) && start < n/2 {
		return tail[start:]
	}
	return tail
}

// fitting returns a length, of at least one character, at which part fits.
func fitting(length, budget int, part func(n int) []byte) int {
	for n := min(length, max(budget*8, utf8.UTFMax)); ; {
		cost := tokens.Estimate(part(n)) + bytes.Count(part(n), []byte("\n"))/2
		if cost <= budget || n <= utf8.UTFMax {
			return n
		}
		n = max(int(float64(n)*float64(budget)/float64(cost)*0.98), utf8.UTFMax)
	}
}
