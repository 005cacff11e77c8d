package diff

import (
	"errors"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Merge returns base with the changes of both sides, or an error if they overlap. The library's
// own merge is not used, since it cuts an edit short where another overlaps it.
func Merge(base, ours, theirs string) (string, error) {
	edits := slices.Concat(Edits(base, ours), Edits(base, theirs))
	udiff.SortEdits(edits)
	edits = slices.Compact(edits) // a change that both sides made counts once
	for i := 1; i < len(edits); i++ {
		if collide(base, edits[i-1], edits[i]) {
			return "", errors.New("the same lines were changed")
		}
	}
	return udiff.Apply(base, edits)
}

// collide reports whether two edits, in the order of their places, cannot both be made.
func collide(base string, first, second Edit) bool {
	if first.End != second.Start {
		return first.End > second.Start
	}
	firstInserts, secondInserts := first.Start == first.End, second.Start == second.End
	switch {
	case firstInserts && secondInserts: // nothing says which comes first
		return true
	case first.New != "" && !strings.HasSuffix(first.New, "\n"): // two lines would become one
		return true
	case firstInserts: // both sides may have added these lines
		return strings.Contains(second.New, first.New)
	case secondInserts:
		return strings.Contains(first.New, second.New)
	}
	// Both sides may have made one change to either of two equal lines.
	return first.New == second.New && base[first.Start:first.End] == base[second.Start:second.End]
}
