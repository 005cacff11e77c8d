package files

import (
	"fmt"
	"math"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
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

// diffOf returns a change as a unified diff, unless that would take hundreds of megabytes to work out.
func diffOf(c filetx.Change) string {
	const maxLines = 500_000
	for _, side := range []*filetx.Content{c.Old, c.New} {
		if side != nil && countLines(side.Data) > maxLines {
			return fmt.Sprintf("Files of over %d lines are not compared\n", maxLines)
		}
	}
	return c.Diff()
}
