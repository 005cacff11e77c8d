package bert

import (
	"encoding/binary"
	"errors"
	"strings"
)

// A charMap is SentencePiece's precompiled normalizer: rules that replace one
// string by another, such as "ﬁ" by "fi" and a tab by a space.
type charMap struct {
	trie         []unit // of the strings to replace, as a double array in the format of darts-clone
	replacements string // each ends with a zero byte
}

// A unit is a node of the trie, or the value of a string that ends at one.
type unit uint32

// label is the byte that leads to a node. A value's is no byte.
func (u unit) label() uint32  { return uint32(u & (1<<31 | 0xff)) }
func (u unit) value() int     { return int(u &^ (1 << 31)) }
func (u unit) hasValue() bool { return u&(1<<8) != 0 }

// offset leads from a node's position to its value's, by exclusive or. Its children lie around that.
func (u unit) offset() uint32 {
	if u&(1<<9) != 0 {
		return uint32(u>>10) << 8
	}
	return uint32(u >> 10)
}

// parseCharMap reads the size of the trie in bytes, the trie, and the replacements.
func parseCharMap(data []byte) (charMap, error) {
	if len(data) < 4 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-4) {
		return charMap{}, errors.New("the normalizer is cut short")
	}
	size := binary.LittleEndian.Uint32(data)
	c := charMap{trie: make([]unit, size/4), replacements: string(data[4+size:])}
	_, err := binary.Decode(data[4:], binary.LittleEndian, c.trie)
	return c, err
}

// normalize applies the longest rule at each place, from the left, as SentencePiece does.
// An accent typed as a character of its own thus gives the same tokens as the accented letter.
func (c charMap) normalize(text string) string {
	var out strings.Builder
	for text != "" {
		replacement, size := c.longestRule(text)
		if size == 0 {
			replacement, size = text[:1], 1
		}
		out.WriteString(replacement)
		text = text[size:]
	}
	return strings.ToValidUTF8(out.String(), " ")
}

// longestRule returns what replaces the first size bytes of text. size is 0 if no rule applies.
func (c charMap) longestRule(text string) (replacement string, size int) {
	at := c.unitAt(0).offset()
	for i := 0; i < len(text) && text[i] != 0; i++ {
		at ^= uint32(text[i])
		node := c.unitAt(at)
		if node.label() != uint32(text[i]) {
			break
		}
		at ^= node.offset()
		if node.hasValue() {
			start := min(c.unitAt(at).value(), len(c.replacements))
			replacement, _, _ = strings.Cut(c.replacements[start:], "\x00")
			size = i + 1
		}
	}
	return replacement, size
}

// unitAt returns an empty unit for a position that only a damaged trie leads to.
func (c charMap) unitAt(position uint32) unit {
	if int64(position) >= int64(len(c.trie)) {
		return 0
	}
	return c.trie[position]
}
