// Package clip makes any text fit in a line of a reply.
package clip

import (
	"strings"
	"unicode"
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
