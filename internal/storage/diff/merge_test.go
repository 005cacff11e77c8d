package diff

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestDoubtfulMergesAreConflicts(t *testing.T) {
	for _, test := range []struct{ base, ours, theirs, want string }{
		{"a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"},
		{"a\nb\n", "a\nB\n", "a\nb\nc\n", "a\nB\nc\n"},
		{"a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\n", "A\nb\nC\n"},
		{"a\nb\nc\n", "X\nc\n", "a\nY\n", ""},
		{"a\nb\nc\n", "c\n", "a\nx\nb\nc\n", ""},
		{"a\n", "a\nb\n", "a\nc\n", ""},
		{"a\n", "A", "a\nb\n", ""},
		{"a\n", "A\nb\n", "a\nb\n", ""},
	} {
		for _, sides := range [][2]string{{test.ours, test.theirs}, {test.theirs, test.ours}} {
			if got, _ := Merge(test.base, sides[0], sides[1]); got != test.want {
				t.Errorf("%q with %q gives %q", test.base, sides, got)
			}
		}
	}
}

func TestChangesToDifferentLinesAllArrive(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var base, want string
		var sides [2]string
		for i := range 30 {
			line := fmt.Sprintln("line", i)
			versions := [2]string{line, line}
			side := random.IntN(2)
			if random.IntN(4) == 0 {
				versions[side] = strings.Repeat(fmt.Sprintln("changed", i), random.IntN(3))
			}
			base += line
			want += versions[side]
			sides[0] += versions[0]
			sides[1] += versions[1]
		}
		if got, err := Merge(base, sides[0], sides[1]); got != want {
			t.Fatalf("%q gives %q: %v", sides, got, err)
		}
	}
}
