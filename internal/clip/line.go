package clip

import "strings"

// Line returns the start of text as one line of about limit bytes. It reads no
// more of a long text than that could need.
func Line(text string, limit int) string {
	text = strings.TrimSpace(text)
	return To(OneLine(To(text, 4*limit)), limit)
}
