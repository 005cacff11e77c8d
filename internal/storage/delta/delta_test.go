package delta

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func prose(random *rand.Rand, words int) string {
	var text strings.Builder
	for range words {
		fmt.Fprintf(&text, "wörd%d ", random.IntN(500))
	}
	return text.String()
}

func TestEveryTextOfAChainComesBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var chain Chain
	var text, whole string
	var deltas [][]byte
	for range 3000 {
		from := random.IntN(len(text) + 1)
		to := min(len(text), from+random.IntN(200))
		switch random.IntN(200) {
		case 0:
			text = text[:from]
		case 1:
			text = text[from:] + text[:from]
		case 2:
			text += strings.Repeat("=", 500)
		default:
			text = text[:from] + prose(random, random.IntN(40)) + text[to:]
		}
		if delta := chain.Add(text); delta != nil {
			deltas = append(deltas, delta)
		} else {
			whole, deltas = text, nil
		}
		if got, err := Replay(whole, deltas); err != nil || got != chain || len(deltas) > maxLinks {
			t.Fatalf("after %d deltas: the chain differs, or %v", len(deltas), err)
		}
	}
}

func TestEditsFarApartAndMovesCostLittle(t *testing.T) {
	old := prose(rand.New(rand.NewPCG(3, 4)), 30000)
	for _, text := range []string{"top " + old + " end", old[150000:] + old[:150000], old[:99] + old[5000:]} {
		if size := len(encode(old, text)); size > 100 {
			t.Errorf("the delta has %d bytes", size)
		}
	}
}

func TestADamagedDeltaIsAnError(t *testing.T) {
	for _, delta := range [][]byte{{0}, {9, 0, 0}, {1, 3, 0}, {0, 0, 2, 'x'}} {
		if _, err := Replay("abc", [][]byte{delta}); err == nil {
			t.Errorf("%v was applied", delta)
		}
	}
}
