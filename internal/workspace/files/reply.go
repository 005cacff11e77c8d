package files

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/textfile"
	"wicket.example/wicket/internal/workspace/pager"
)

// replyBudget returns the room in the call's reply, which has no end in full detail.
func (v *view) replyBudget() *pager.Budget {
	if v.call.Detail == wicket.Full {
		return pager.OfBytes(math.MaxInt)
	}
	return pager.For(v.call)
}

// listBudget returns the room in a page of list or search. A caller who gives a limit gets that many rows.
func (v *view) listBudget(limit int) *pager.Budget {
	const largestPage = 8 << 20
	if limit != 0 || v.call.Detail == wicket.Full {
		return pager.OfBytes(largestPage)
	}
	return pager.For(v.call)
}

// The notes for a reply that is not whole. A read can be repeated for more, and a write cannot.
const (
	readWasCut  = "the reply leaves some out to stay short; detail full gives all"
	writeWasCut = "all was done, but not every path is listed"
)

// noteIfCut returns the note if something did not fit in the reply, or else "".
func noteIfCut(room *pager.Budget, note string) string {
	if !room.Exceeded() {
		return ""
	}
	return note
}

// maxComparedLines keeps a comparison from taking hundreds of megabytes.
const maxComparedLines = 500_000

// diffOf returns a change of text as a unified diff, or else says why there is none.
func diffOf(c filetx.Change, encoding textfile.Encoding) string {
	for _, side := range []**filetx.Content{&c.Old, &c.New} {
		if *side == nil {
			continue
		}
		text, err := decode((*side).Data, textEncoding(encoding))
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

// some lists the first few names.
func some(names []string) string {
	const shown = 10
	if len(names) > shown {
		return strings.Join(names[:shown], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}

// noteOn returns a note that ends in some names, or "" if there are none.
func noteOn(start string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return start + some(names)
}

// joinNotes makes one note of those that are not empty.
func joinNotes(notes ...string) string {
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
}
