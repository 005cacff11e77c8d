package fulltext

import (
	"fmt"
	"strings"
	"testing"

	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

// A search for 4 hits reads 32 matches of a word, so 200 entries make words common.
func TestAnOldEntryIsFoundAmongMoreMatchesThanAreRead(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		index := Index{store, "test"}
		entries := []Entry{
			{Body: "rare even filler one two three four five"},
			{Body: "even odd filler one two three four five"},
			{Title: "even", Body: "filler one two three four five"},
			{Body: "odd filler one two three four five six", Facets: []string{Facet("tag", "old")}},
		}
		for i := range 200 {
			entries = append(entries, Entry{Body: fmt.Sprint([]string{"even", "odd"}[i%2], " filler one two three four five n", i)})
		}
		for range 10 {
			entries = append(entries, Entry{Body: "rare filler one two three four five six"})
		}
		if err := store.Write(t.Context(), "w", func(tx *db.Tx) error { return index.Add(t.Context(), tx, "w", 1, entries...) }); err != nil {
			t.Fatal(err)
		}
		for want, query := range []Query{{Text: "rare even"}, {Text: "even odd"}, {Text: "even"}, {Text: "odd", Facets: [][]string{{Facet("tag", "old")}}}} {
			if hits, _, err := index.Search(t.Context(), "w", query, 4); err != nil || len(hits) == 0 || hits[0].Part() != want {
				t.Errorf("%+v: got %v, %v; want part %d first", query, hits, err, want)
			}
		}
	})
}

func TestExcerptShowsTheMatchWhole(t *testing.T) {
	for at := 0; at < 900; at += 7 {
		text := strings.Repeat("é", at/2) + " needles " + strings.Repeat("straw ", 200)
		if excerpt, _ := Excerpt(text, "needle", 240); !strings.Contains(excerpt, "needles") || len(excerpt) > 246 {
			t.Errorf("at %d: %q", at, excerpt)
		}
	}
}
