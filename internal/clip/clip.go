// Package clip makes any text, or a count, fit in a line of a reply.
package clip

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// To shortens text to about limit bytes, between words where it has any.
func To(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	text = text[:limit]
	if i := strings.LastIndexByte(text, ' '); i > limit/2 {
		text = text[:i]
	}
	return strings.ToValidUTF8(text, "") + "…"
}

// OneLine turns every run of white space and control characters into one space,
// so that a server's text cannot pose as another line of a reply.
func OneLine(text string) string {
	isGap := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(text, isGap), " ")
}

// Boundary returns the last place up to at where a text can be cut between two characters.
func Boundary[T string | []byte](text T, at int) int {
	at = min(at, len(text))
	for back := 1; back < utf8.UTFMax && at > 0 && at < len(text) && !utf8.RuneStart(text[at]); back++ {
		at--
	}
	return at
}

// Count returns a number with its noun, such as "1 tool" or "2 tools".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
