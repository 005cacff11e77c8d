// Package tokens measures text as a language model pays for it.
package tokens

import (
	"sync"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer/codec"
)

var o200k = sync.OnceValue(codec.NewO200kBase)

// Count returns the number of o200k tokens in text. The first call builds the
// vocabulary, which takes tens of milliseconds and about 10 MB for good.
func Count(text string) int {
	n, err := o200k().Count(text)
	if err != nil {
		return Estimate(text)
	}
	return n
}

// Estimate approximates [Count] in one pass and with no vocabulary.
func Estimate[T ~string | ~[]byte](text T) int {
	// Costs are in twelfths of a token. A stretch of one class of byte costs a
	// token to open, and more as it grows past what one token usually holds.
	const token = 12
	cost, length, previous := 0, 0, space
	for i := range len(text) {
		class := classOf(text[i])
		length++
		if class != previous && (class != small || previous != capital) {
			length = 1
		}
		switch {
		case class == foreign && utf8.RuneStart(text[i]):
			cost += 4 + 6*int(text[i]>>5&1) // more for a character of three or four bytes
		case class == foreign:
		case class == space && length == 1 && text[i] == ' ':
		case class == space && length <= 2:
			cost += token / length
		case length == 1:
			cost += token
		case class == digit && length%3 == 1:
			cost += token
		case class == small && length > 7, class == capital && length > 2, class == sign && length > 3:
			cost += 3
		}
		previous = class
	}
	return (cost + token - 1) / token
}

type class uint8

const (
	space class = iota
	small
	capital
	digit
	sign
	foreign
)

func classOf(c byte) class {
	switch {
	case c-'a' < 26:
		return small
	case c <= ' ':
		return space
	case c-'A' < 26:
		return capital
	case c-'0' < 10:
		return digit
	case c < utf8.RuneSelf:
		return sign
	}
	return foreign
}
