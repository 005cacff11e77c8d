package files

import (
	"errors"
	"fmt"
	"math"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/textfile"
)

// An allowance is the room left in a reply, which a model pays to read.
type allowance struct {
	left int
	cut  bool
}

func (v *view) allowance() *allowance {
	if v.call.Detail == wicket.Full {
		return &allowance{left: math.MaxInt}
	}
	return &allowance{left: v.ReplyBytes}
}

// fits takes room for size bytes, if that much is left.
func (a *allowance) fits(size int) bool {
	if size > a.left {
		a.cut = true
		return false
	}
	a.left -= size
	return true
}

// fitting returns the first items, as many as there is room for.
func fitting[T any](a *allowance, items []T, size func(T) int) []T {
	for i, item := range items {
		if !a.fits(size(item)) {
			return items[:i]
		}
	}
	return items
}

func (a *allowance) paths(paths []string) []string {
	return fitting(a, paths, func(path string) int { return len(path) + len(`"",`) })
}

func (a *allowance) note() string {
	if !a.cut {
		return ""
	}
	return "the reply leaves some out to stay short; detail full gives all"
}

// afterWrite is the note for a call that cannot be repeated for more.
func (a *allowance) afterWrite() string {
	if !a.cut {
		return ""
	}
	return "all was done, but not every path is listed"
}

// maxComparedLines keeps a comparison from taking hundreds of megabytes.
const maxComparedLines = 500_000

// diffOf returns a change of text as a unified diff, or else says why there is none.
func diffOf(c filetx.Change, encoding textfile.Encoding) string {
	if isBase64(encoding) {
		encoding = ""
	}
	for _, side := range []**filetx.Content{&c.Old, &c.New} {
		if *side == nil {
			continue
		}
		text, err := decode((*side).Data, encoding)
		switch {
		case errors.Is(err, errBinary):
			return "Binary files are not compared\n"
		case err != nil:
			return fmt.Sprintf("The files are not compared, since %v\n", err)
		case countLines(text) > maxComparedLines:
			return fmt.Sprintf("Files of over %d lines are not compared\n", maxComparedLines)
		}
		*side = filetx.File(text)
	}
	return c.Diff()
}
