// Package rawjson reads and edits JSON that is already known to be valid,
// without decoding or copying it, so that what it does not touch stays byte for
// byte. On invalid JSON it gives a wrong answer, but does not panic.
package rawjson

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// Members yields the unescaped name and the value of each member of an object,
// and nothing for any other value.
func Members(object jsontext.Value) iter.Seq2[[]byte, jsontext.Value] {
	return func(yield func([]byte, jsontext.Value) bool) {
		i := skipBlank(object, 0)
		if i == len(object) || object[i] != '{' {
			return
		}
		for i = skipBlank(object, i+1); i < len(object) && object[i] == '"'; {
			colon := skipString(object, i)
			from := skipBlank(object, colon)
			to := skipValue(object, from)
			if !yield(unquote(object[i:colon]), object[from:to:to]) {
				return
			}
			i = skipBlank(object, to)
		}
	}
}

// Elements yields the elements of an array, and nothing for any other value.
func Elements(array jsontext.Value) iter.Seq[jsontext.Value] {
	return func(yield func(jsontext.Value) bool) {
		i := skipBlank(array, 0)
		if i == len(array) || array[i] != '[' {
			return
		}
		for i = skipBlank(array, i+1); i < len(array) && array[i] != ']'; {
			to := skipValue(array, i)
			if to == i || !yield(array[i:to:to]) {
				return
			}
			i = skipBlank(array, to)
		}
	}
}

// Strings yields every string in a value, at any depth, with its quotes. The names of members are among them.
func Strings(value jsontext.Value) iter.Seq[jsontext.Value] {
	return func(yield func(jsontext.Value) bool) {
		for i := 0; i < len(value); i++ {
			if value[i] != '"' {
				continue
			}
			end := skipString(value, i)
			if !yield(value[i:end:end]) {
				return
			}
			i = end - 1
		}
	}
}

// Get returns the value at a path of member names, or nil. Of two members with
// one name, the first counts.
func Get(value jsontext.Value, path ...string) jsontext.Value {
	for _, step := range path {
		var found jsontext.Value
		for name, member := range Members(value) {
			if string(name) == step {
				found = member
				break
			}
		}
		value = found
	}
	return value
}

// Follow returns what a reference such as "#/$defs/item" points to in a document, or nil.
func Follow(document jsontext.Value, reference string) jsontext.Value {
	pointer, local := strings.CutPrefix(reference, "#")
	if unescaped, err := url.PathUnescape(pointer); err == nil {
		pointer = unescaped
	}
	if !local || pointer != "" && pointer[0] != '/' {
		return nil
	}
	for step := range jsontext.Pointer(pointer).Tokens() {
		if document.Kind() != '[' {
			document = Get(document, step)
			continue
		}
		elements := slices.Collect(Elements(document))
		index, err := strconv.Atoi(step)
		if err != nil || index < 0 || index >= len(elements) {
			return nil
		}
		document = elements[index]
	}
	return document
}

// Rare is [Get] for a camelCase member that a large object usually lacks. It
// first looks for the name's capital, which takes a tenth as long as a walk, and
// so misses a name that is spelt with escapes.
func Rare(object jsontext.Value, name string) jsontext.Value {
	if !bytes.Contains(object, []byte(name[max(0, strings.IndexFunc(name, unicode.IsUpper)):]+`"`)) {
		return nil
	}
	return Get(object, name)
}

// Text returns what a JSON string says, or "" for any other value.
func Text(value jsontext.Value) string { return string(unquote(value)) }

// Quote returns text as a JSON string.
func Quote(text string) jsontext.Value {
	room := make([]byte, 0, len(text)+len(text)/4+2) // JSON as text has an escape every few bytes
	quoted, _ := jsontext.AppendQuote(room, text)    // invalid UTF-8 is replaced
	return quoted
}

func unquote(value []byte) []byte {
	if len(value) < 2 || value[0] != '"' {
		return nil
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(value)), value) // a lone surrogate is replaced
	return text
}

// skipBlank skips white space and separators.
func skipBlank(b []byte, i int) int {
	for i < len(b) && (b[i] <= ' ' || b[i] == ',' || b[i] == ':') {
		i++
	}
	return i
}

// skipValue returns the end of the value that starts at i.
func skipValue(b []byte, i int) int {
	depth := 0
	for i < len(b) {
		switch b[i] {
		case '"':
			i = skipString(b, i)
			if depth == 0 {
				return i
			}
			continue
		case '{', '[':
			depth++
		case '}', ']':
			if depth <= 1 {
				return i + depth
			}
			depth--
		case ',', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return i
			}
		}
		i++
	}
	return i
}

// skipString returns the end of the string that starts at i. A large result is
// mostly one string, often of JSON and so full of escaped quotes. Those are
// passed over eight bytes at a time.
func skipString(b []byte, i int) int {
	for i++; i < len(b); i++ {
		for i >= 2 && i+8 <= len(b) {
			near := b[i-2 : i+8]
			escaped := equalBytes(near[1:], '\\') &^ equalBytes(near, '\\')
			if quotes := equalBytes(near[2:], '"') &^ escaped; quotes != 0 {
				i += bits.TrailingZeros64(quotes) / 8
				break
			}
			i += 8
		}
		if i < len(b) && b[i] == '"' {
			run := i
			for b[run-1] == '\\' {
				run--
			}
			if (i-run)%2 == 0 {
				return i + 1
			}
		}
	}
	return len(b)
}

// equalBytes sets the top bit of each of the first eight bytes that equals c.
func equalBytes(b []byte, c uint64) uint64 {
	const ones, low = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	x := binary.LittleEndian.Uint64(b) ^ c*ones
	return ^((x&low + low) | x | low)
}
