package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"slices"
)

// A link is a line's hash, in hex. A chain starts from the empty link.
type link string

const (
	sealOpen  = `,"hash":"`
	sealClose = "\"}\n"
	sealSize  = len(sealOpen) + 2*sha256.Size + len(sealClose)
)

// seal appends lines, which are JSON objects that lack their closing brace,
// each closed with the SHA-256 of the link before it and its own text.
func seal(dst []byte, head link, lines []byte) ([]byte, link) {
	dst = slices.Grow(dst, len(lines)+sealSize*bytes.Count(lines, []byte("\n")))
	input := append(make([]byte, 0, 1024), head...)
	for line := range bytes.Lines(lines) {
		line = line[:len(line)-1]
		sum := sha256.Sum256(append(input, line...))
		input = hex.AppendEncode(input[:0], sum[:])
		dst = append(append(append(append(dst, line...), sealOpen...), input...), sealClose...)
	}
	return dst, link(input)
}

// unseal splits a sealed line into what was hashed and the hash that it claims.
func unseal(line []byte) (text []byte, claimed link, ok bool) {
	at := len(line) - sealSize
	if at < 0 || !bytes.HasPrefix(line[at:], []byte(sealOpen)) || !bytes.HasSuffix(line, []byte(sealClose)) {
		return nil, "", false
	}
	return line[:at], link(line[at+len(sealOpen) : len(line)-len(sealClose)]), true
}

const headerOpen = `{"format":1,"after":"`

// header is the line that opens a segment. It repeats the link before it, so
// that the segment can be verified once older ones are gone.
func header(head link) []byte { return []byte(headerOpen + string(head) + "\"\n") }

// SealSegment returns lines as a whole segment that follows the hash after, and the hash that it ends with.
func SealSegment(after string, lines []byte) (sealed []byte, last string) {
	sealed, head := seal(nil, link(after), header(link(after)))
	sealed, head = seal(sealed, head, lines)
	return sealed, string(head)
}

// lastLink returns the hash of the last sealed line.
func lastLink(lines []byte) (link, bool) {
	for line := range backward(lines) {
		if _, claimed, ok := unseal(line); ok {
			return claimed, true
		}
	}
	return "", false
}

// backward yields lines last to first, each with its newline if it has one.
func backward(lines []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := lines; len(rest) > 0; {
			start := bytes.LastIndexByte(rest[:len(rest)-1], '\n') + 1
			if !yield(rest[start:]) {
				return
			}
			rest = rest[:start]
		}
	}
}
