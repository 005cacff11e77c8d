package diff

import (
	"fmt"
	"strings"
)

const contextLines = 3

// Unified shows the edits of a text as a unified diff between the files named from and to.
// The library's own writer is not used, since it counts the text's lines anew for each edit.
func Unified(from, to, text string, edits []Edit) string {
	var out strings.Builder
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", from, to)
	line, offset := 1, 0 // where the last hunk began
	gained := 0          // lines, by the hunks so far
	for len(edits) > 0 {
		start := linesBack(text, edits[0].Start)
		line += strings.Count(text[offset:start], "\n")
		offset = start

		var h hunk
		end := start
		for len(edits) > 0 && linesBack(text, edits[0].Start) <= linesOn(text, end) {
			h.add(' ', text[end:edits[0].Start])
			h.add('-', text[edits[0].Start:edits[0].End])
			h.add('+', edits[0].New)
			end, edits = edits[0].End, edits[1:]
		}
		h.add(' ', text[end:linesOn(text, end)])
		fmt.Fprintf(&out, "@@ -%s +%s @@\n%s", span(line, h.old), span(line+gained, h.now), h.text.String())
		gained += h.now - h.old
	}
	return out.String()
}

func span(line, count int) string {
	if count == 0 {
		line--
	}
	return fmt.Sprintf("%d,%d", line, count)
}

type hunk struct {
	text     strings.Builder
	old, now int // how many lines it has of each text
}

func (h *hunk) add(sign byte, lines string) {
	for line := range strings.Lines(lines) {
		h.text.WriteByte(sign)
		h.text.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			h.text.WriteString("\n\\ No newline at end of file\n")
		}
		if sign != '+' {
			h.old++
		}
		if sign != '-' {
			h.now++
		}
	}
}

// linesBack returns where the context before an offset begins.
func linesBack(text string, at int) int {
	for i := 0; i < contextLines && at > 0; i++ {
		at = strings.LastIndexByte(text[:at-1], '\n') + 1
	}
	return at
}

// linesOn returns where the context after an offset ends.
func linesOn(text string, at int) int {
	for range contextLines {
		line, _, _ := strings.Cut(text[at:], "\n")
		at = min(len(text), at+len(line)+1)
	}
	return at
}
