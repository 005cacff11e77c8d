package diff

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

func TestEditsTurnOneTextIntoTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var texts [2]string
		kinds := 1 + random.IntN(600)
		for i := range texts {
			for range random.IntN(300) {
				texts[i] += fmt.Sprintln(random.IntN(kinds))
			}
			texts[i] += strings.Repeat("no line end", random.IntN(2))
		}
		if got, err := udiff.Apply(texts[0], Edits(texts[0], texts[1])); got != texts[1] {
			t.Fatalf("%q gives %q: %v", texts, got, err)
		}
	}
}

// scattered returns two texts of records with one unique line each. In every tenth record two other lines differ.
func scattered(records int) (before, after string) {
	const record = "name: n%d\nowner: %s\n" + "a: 1\nb: 2\nc: 3\nd: 4\ne: 5\nf: 6\ng: 7\nh: 8\n" + "team: %[2]s\n---\n"
	var old, now strings.Builder
	for i := range records {
		fmt.Fprintf(&old, record, i, "old")
		if i%10 == 0 {
			fmt.Fprintf(&now, record, i, "new")
		} else {
			fmt.Fprintf(&now, record, i, "old")
		}
	}
	return old.String(), now.String()
}

func TestScatteredChangesShowOnlyTheirOwnLines(t *testing.T) {
	before, after := scattered(5000)
	text := Unified("a", "b", before, Edits(before, after))
	if removed := strings.Count(text, "\n-"); removed != 1000 {
		t.Errorf("%d lines are removed, not 1000", removed)
	}
}

func TestScatteredChangesMergeWithOneBetweenThem(t *testing.T) {
	base, ours := scattered(5000)
	rename := strings.NewReplacer("name: n2505\n", "name: other\n").Replace
	if got, err := Merge(base, ours, rename(base)); got != rename(ours) {
		t.Errorf("the merge is wrong: %v", err)
	}
}

func TestHunksHaveThreeLinesOfContext(t *testing.T) {
	before, after := "1\n2\n3\n4\n5\n6\n7\n8\n9\n10", "0\n1\n2\n3\n4\n5\n6\n7\n8\n9\nten\n"
	want := "--- a\n+++ b\n@@ -1,3 +1,4 @@\n+0\n 1\n 2\n 3\n" +
		"@@ -7,4 +8,4 @@\n 7\n 8\n 9\n-10\n\\ No newline at end of file\n+ten\n"
	if got := Unified("a", "b", before, Edits(before, after)); got != want {
		t.Errorf("got\n%s", got)
	}
}

func BenchmarkScatteredChanges(b *testing.B) {
	before, after := scattered(40_000)
	size := 0
	for b.Loop() {
		size = len(Unified("a", "b", before, Edits(before, after)))
	}
	b.ReportMetric(float64(size), "bytes")
}
