// Package diff compares and merges texts line by line.
package diff

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/lcs"
)

// An Edit replaces whole lines: the bytes of a text from Start to End become New.
type Edit = udiff.Edit

// exactLines is how many changed lines the library finds before it settles for a longer answer.
const exactLines = 100

// Edits returns, in order, the edits that turn one text into another.
func Edits(before, after string) []Edit {
	switch {
	case before == after:
		return nil
	case before == "" || after == "":
		return []Edit{{End: len(before), New: after}}
	}
	old, now := linesOf(before), linesOf(after)
	changes := lcs.DiffLines(old, now)
	if size(changes) > exactLines {
		if anchored := betweenAnchors(old, now); size(anchored) <= size(changes) {
			changes = anchored
		}
	}
	offsets := make([]int, len(old)+1)
	for i, line := range old {
		offsets[i+1] = offsets[i] + len(line)
	}
	edits := make([]Edit, len(changes))
	for i, c := range changes {
		edits[i] = Edit{Start: offsets[c.Start], End: offsets[c.End], New: strings.Join(now[c.ReplStart:c.ReplEnd], "")}
	}
	return edits
}

func linesOf(text string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

// size counts the lines that changes remove and add.
func size(changes []lcs.Diff) (lines int) {
	for _, c := range changes {
		lines += c.End - c.Start + c.ReplEnd - c.ReplStart
	}
	return lines
}

// An anchor is a line that both texts have exactly once, as its index in each.
type anchor struct{ old, now int }

// betweenAnchors compares each stretch between two anchors by itself, so that
// any number of scattered changes are found quickly.
func betweenAnchors(old, now []string) (changes []lcs.Diff) {
	var from anchor
	for _, to := range append(longestInOrder(anchors(old, now)), anchor{len(old), len(now)}) {
		was, is := old[from.old:to.old], now[from.now:to.now]
		if !slices.Equal(was, is) {
			for _, c := range lcs.DiffLines(was, is) {
				c.Start, c.End = from.old+c.Start, from.old+c.End
				c.ReplStart, c.ReplEnd = from.now+c.ReplStart, from.now+c.ReplEnd
				changes = append(changes, c)
			}
		}
		from = anchor{to.old + 1, to.now + 1}
	}
	return changes
}

// anchors returns all anchors, in the order of the old text.
func anchors(old, now []string) (found []anchor) {
	type tally struct{ inOld, inNow, indexInNow int }
	tallies := make([]tally, len(old)) // at the first line with each text
	first := make(map[string]int, len(old))
	for i, line := range old {
		at, seen := first[line]
		if !seen {
			at = i
			first[line] = i
		}
		tallies[at].inOld++
	}
	for i, line := range now {
		if at, seen := first[line]; seen {
			tallies[at].inNow++
			tallies[at].indexInNow = i
		}
	}
	for i, t := range tallies {
		if t.inOld == 1 && t.inNow == 1 {
			found = append(found, anchor{i, t.indexInNow})
		}
	}
	return found
}

// longestInOrder returns the most anchors that are in order in the new text too.
func longestInOrder(all []anchor) []anchor {
	var ends []int // ends[n] is the anchor that ends a run of n+1 earliest
	previous := make([]int, len(all))
	for i, a := range all {
		n, _ := slices.BinarySearchFunc(ends, a.now, func(end, line int) int { return all[end].now - line })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	run := make([]anchor, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		run[n] = all[ends[n]]
		if n > 0 {
			ends[n-1] = previous[ends[n]]
		}
	}
	return run
}
