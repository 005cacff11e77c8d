package delta

import (
	"errors"
	"strings"
	"testing"
)

// FuzzDelta holds that a delta gives its text back, and that any other bytes are applied or called damaged.
func FuzzDelta(f *testing.F) {
	first, second := strings.Repeat("one two ", 9), strings.Repeat("é three ", 9)
	f.Add(first+second, second+"new"+first)
	f.Add("old", "\x01\x02\x01a")
	f.Fuzz(func(t *testing.T, old, text string) {
		chain, err := Replay(old, [][]byte{encode(old, text), encode(text, old+text)})
		if err != nil || chain.Text != old+text {
			t.Errorf("got %q, %v", chain.Text, err)
		}
		if _, err := Replay(old, [][]byte{[]byte(text)}); err != nil && !errors.Is(err, errDamaged) {
			t.Error(err)
		}
	})
}
