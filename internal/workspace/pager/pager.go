// Package pager keeps the replies of built-in domains within the caller's budget.
// The gate does not shorten them, since only a domain knows where a page can end.
package pager

import (
	"cmp"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/search/tokens"
)

const (
	defaultTokens = 8000
	// envelopeTokens is kept back for the envelope, with a short cursor and a short note.
	envelopeTokens = 60
	bytesPerToken  = 4
)

// A Budget is the room that is left in one reply. It is for one goroutine.
type Budget struct {
	left int // in bytes
	// countsTokens makes text that is dense in tokens cost more than its length.
	countsTokens bool
	// uncounted holds values that were charged a token for each byte, the most that they can cost.
	// Counting takes time, so it waits until the room runs short, which in most replies it never does.
	uncounted [][]byte
	exceeded  bool
	whole     *Budget // of which this one is a part
}

// MaxTokens returns the size to which a call's reply must keep.
func MaxTokens(call *wicket.Call) int { return cmp.Or(call.MaxTokens, defaultTokens) }

// For returns the budget of a call's reply.
func For(call *wicket.Call) *Budget {
	return &Budget{left: (MaxTokens(call) - envelopeTokens) * bytesPerToken, countsTokens: true}
}

// OfBytes returns a budget for a caller who has asked for more than the usual one.
func OfBytes(size int) *Budget { return &Budget{left: size} }

// Part returns one nth of what is left, so that one list cannot crowd out the next.
// What the part spends, the whole spends too.
func (b *Budget) Part(n int) *Budget {
	b.count()
	return &Budget{left: b.left / n, countsTokens: b.countsTokens, whole: b}
}

// Left returns the most bytes that could still fit.
func (b *Budget) Left() int {
	b.count()
	return max(b.left, 0)
}

// Exceeded reports whether anything was turned away.
func (b *Budget) Exceeded() bool { return b.exceeded }

// Spend counts a value that the reply holds whether or not it fits.
func (b *Budget) Spend(value any) {
	if encoded := encode(value); !b.deferCount(encoded) {
		b.deduct(b.cost(encoded))
	}
}

// Take counts a value if it fits, and reports whether it does.
func (b *Budget) Take(value any) bool { return b.TakeJSON(encode(value)) }

// TakeJSON is like Take for a value that is encoded already.
func (b *Budget) TakeJSON(encoded []byte) bool {
	if b.deferCount(encoded) {
		return true
	}
	b.count()
	cost := b.cost(encoded)
	if cost > b.left {
		b.exceeded = true
		return false
	}
	b.deduct(cost)
	return true
}

// TakeText is like Take for a text, which may be far too long to be worth encoding.
func TakeText[T string | []byte](b *Budget, text T) bool {
	switch {
	case len(text) > b.Left():
		b.exceeded = true
		return false
	case b.countsTokens:
		return b.TakeJSON(quote(text))
	}
	b.deduct(len(text))
	return true
}

// Head returns the start of a text that fits. It ends between two characters
// and holds at least one, so that paging always gets further. It spends nothing.
func Head[T string | []byte](b *Budget, text T) T {
	const leastStep = 16
	size, left := 0, b.Left()
	// Ever smaller steps towards the end of the room count most of the text only once.
	for step := left / 2; step >= leastStep && size < len(text); step = min(step, left/2) {
		end := clip.Boundary(text, size+step)
		if cost := b.cost(quote(text[size:end])); cost <= left {
			size = end
			left -= cost
		} else {
			step /= 2
		}
	}
	return text[:max(size, clip.Boundary(text, utf8.UTFMax))]
}

// Rows returns a page of the first of n rows: as many as fit, and at least one,
// so that paging always gets further.
func Rows[T any](b *Budget, n int, row func(i int) T) []T {
	var page []T
	for i := range n {
		next := row(i)
		if i == 0 {
			b.Spend(next)
		} else if !b.Take(next) {
			break
		}
		page = append(page, next)
	}
	return page
}

// Fitting returns the first items, as many as fit, which may be none.
func Fitting[T any](b *Budget, items []T) []T {
	for i, item := range items {
		if !b.Take(item) {
			return items[:i]
		}
	}
	return items
}

// deferCount charges a value the most that it can cost, and reports false if there is no room for that.
func (b *Budget) deferCount(encoded []byte) bool {
	if !b.countsTokens || b.whole != nil || highestCost(encoded) > b.left {
		return false
	}
	b.left -= highestCost(encoded)
	b.uncounted = append(b.uncounted, encoded)
	return true
}

// count gives back what deferCount charged too much.
func (b *Budget) count() {
	for _, encoded := range b.uncounted {
		b.left += highestCost(encoded) - b.cost(encoded)
	}
	b.uncounted = nil
}

func highestCost(encoded []byte) int { return (len(encoded) + 1) * bytesPerToken }

// cost includes the comma that follows a value.
func (b *Budget) cost(encoded []byte) int {
	size := len(encoded) + 1
	if !b.countsTokens {
		return size
	}
	return max(size, (tokens.Estimate(encoded)+1)*bytesPerToken)
}

func (b *Budget) deduct(cost int) {
	for ; b != nil; b = b.whole {
		b.left -= cost
	}
}

// encode leaves a value that cannot be encoded for the envelope to report.
func encode(value any) []byte {
	encoded, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	return encoded
}

// quote replaces invalid UTF-8, as the envelope does.
func quote[T string | []byte](text T) []byte {
	quoted, _ := jsontext.AppendQuote(make([]byte, 0, len(text)+len(text)/8+2), text)
	return quoted
}
