package files

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"wicket.example/wicket/internal/storage/textfile"
)

var errOverlap = errors.New("the same lines were changed")

// mergeFile makes in a file as it is now the change that turned base into proposed.
func mergeFile(name string, base, proposed, now []byte, encoding textfile.Encoding) ([]byte, error) {
	if isBase64(encoding) {
		encoding = ""
	}
	baseText, err := decode(base, encoding)
	if err != nil {
		return nil, notText(name, err)
	}
	proposedText, err := decode(proposed, encoding)
	if err != nil {
		return nil, notText(name, err)
	}
	return changeText(name, now, encoding, func(text []byte) ([]byte, error) {
		if max(countLines(baseText), countLines(proposedText), countLines(text)) > maxComparedLines {
			return nil, errors.New("it has too many lines to compare")
		}
		if bytes.Equal(text, proposedText) {
			return text, nil
		}
		merged, err := mergeLines(string(baseText), string(proposedText), string(text))
		return []byte(merged), err
	})
}

// mergeLines returns base with the changes of both sides, or errOverlap. The library's
// own merge is not used, since it cuts an edit short where another overlaps it.
func mergeLines(base, ours, theirs string) (string, error) {
	edits := slices.Concat(udiff.Lines(base, ours), udiff.Lines(base, theirs))
	udiff.SortEdits(edits)
	edits = slices.Compact(edits) // a change that both sides made counts once
	for i := 1; i < len(edits); i++ {
		if collide(base, edits[i-1], edits[i]) {
			return "", errOverlap
		}
	}
	return udiff.Apply(base, edits)
}

// collide reports whether two edits, in the order of their places, cannot both be made.
func collide(base string, first, second udiff.Edit) bool {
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
