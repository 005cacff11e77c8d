// Package delta stores a text as its difference from the one before.
//
// A delta is a series of steps, each of them three unsigned varints and some
// bytes: the start and the length of a stretch to copy from the earlier text,
// and the length of the new bytes that follow. Deltas are stored, so this never changes.
package delta

import (
	"encoding/binary"
	"errors"
)

// block is the length of the stretches by which moved and unchanged text is found.
const block = 32

var errDamaged = errors.New("a stored version is damaged; restore a backup")

// encode returns the delta that turns old into text.
func encode(old, text string) []byte {
	// The step under way copies length bytes from start, and its new bytes begin at fresh.
	start, length := 0, commonPrefix(old, text)
	fresh := length
	var delta []byte
	endStep := func(end int) {
		for _, number := range []int{start, length, end - fresh} {
			delta = binary.AppendUvarint(delta, uint64(number))
		}
		delta = append(delta, text[fresh:end]...)
	}
	blocks := blocksOf(old, length)
	for at := fresh; at+block <= len(text); {
		from, found := blocks[text[at:at+block]]
		if !found {
			at++
			continue
		}
		for at > fresh && from > 0 && old[from-1] == text[at-1] {
			from--
			at--
		}
		endStep(at)
		start, length = from, commonPrefix(old[from:], text[at:])
		at += length
		fresh = at
	}
	endStep(len(text))
	return delta
}

// blocksOf returns where each block of a text first stands, from an offset on.
func blocksOf(text string, offset int) map[string]int {
	blocks := make(map[string]int, (len(text)-offset)/block)
	for at := len(text) - block; at >= offset; at -= block {
		blocks[text[at:at+block]] = at
	}
	return blocks
}

func commonPrefix(a, b string) int {
	n, limit := 0, min(len(a), len(b))
	for n+block <= limit && a[n:n+block] == b[n:n+block] {
		n += block
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

// apply appends to text what a delta makes of old.
func apply(text, old, delta []byte) ([]byte, error) {
	for len(delta) > 0 {
		var numbers [3]uint64
		for i := range numbers {
			number, size := binary.Uvarint(delta)
			if size <= 0 {
				return nil, errDamaged
			}
			numbers[i], delta = number, delta[size:]
		}
		start, length, fresh := numbers[0], numbers[1], numbers[2]
		if start > uint64(len(old)) || length > uint64(len(old))-start || fresh > uint64(len(delta)) {
			return nil, errDamaged
		}
		text = append(text, old[start:start+length]...)
		text = append(text, delta[:fresh]...)
		delta = delta[fresh:]
	}
	return text, nil
}
