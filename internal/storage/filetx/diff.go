package filetx

import (
	"bytes"
	"fmt"

	"wicket.example/wicket/internal/storage/diff"
)

// Diff returns the change as a unified diff, or "" if it changes no data.
func (c Change) Diff() string {
	from, old := side("a/", c.Path, c.Old)
	to, now := side("b/", c.Path, c.New)
	switch {
	case c.Old.Equal(c.New):
		return ""
	case bytes.IndexByte(old, 0) >= 0 || bytes.IndexByte(now, 0) >= 0:
		return fmt.Sprintf("Binary files %s and %s differ\n", from, to)
	}
	text := string(old)
	return diff.Unified(from, to, text, diff.Edits(text, string(now)))
}

func side(prefix, path string, c *Content) (label string, data []byte) {
	if c == nil {
		return "/dev/null", nil
	}
	return prefix + path, c.Data
}
