package vectors

import (
	"fmt"
	"strings"
	"testing"

	"wicket.example/wicket/internal/search/embed/embedtest"
	"wicket.example/wicket/internal/search/fusion"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

func TestARejectedTextCostsOnlyItself(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		ctx, service := t.Context(), embedtest.Start(t, "car vehicle")
		c := notes(t, store, service.Provider())
		texts := []string{embedtest.Poison, "my car"}
		for i := range 200 {
			texts = append(texts, fmt.Sprint("note ", i))
		}
		write(t, store, "w", texts...)
		if done, err := c.Complete(ctx, "w", nil); done != 201 || must(c.Missing(ctx, "w")) != 1 {
			t.Fatalf("%d texts were embedded: %v", done, err)
		}
		if reason := c.Rejected("w")[KeyOf(embedtest.Poison)]; reason != "status 400: not allowed" {
			t.Errorf("the reason is %q", reason)
		}
		before := service.Texts.Load()
		settle(c, "w")
		if service.Texts.Load() != before {
			t.Error("background work tried the text again at once")
		}
		near, note := c.Search(ctx, "w", Query{Text: "vehicle", Limit: 1})
		if near[KeyOf("my car")] < c.Floor() || !strings.Contains(note, "rejected 1 of the texts") {
			t.Errorf("got %v and %q", near, note)
		}
		must(store.Exec(ctx, `DELETE FROM notes WHERE body = ?`, embedtest.Poison))
		must(c.Complete(ctx, "w", nil))
		wantNearest(t, c, "w", "vehicle", "my car")
	})
}

func TestARejectedToolLeavesTheOthersSearchedByMeaning(t *testing.T) {
	texts := []string{embedtest.Poison, "my car"}
	store := open(t, dbtest.SQLite(t), embedtest.Start(t, "car vehicle").Provider())
	set := store.Set("tools", len(texts), func(i int) string { return texts[i] })
	if err := set.Complete(t.Context(), func(int, int) {}); err != nil {
		t.Fatal(err)
	}
	match := set.Match(t.Context(), "vehicle", []bool{true, true})
	reported := strings.Contains(match.Note, "1 of the tools")
	if match.Cosines[0] != fusion.Unknown || match.Cosines[1] < match.Floor || !reported {
		t.Errorf("got %+v", match)
	}
	if note := set.Match(t.Context(), "vehicle", []bool{false, true}).Note; note != "" {
		t.Errorf("a caller who cannot see the tool is told %q", note)
	}
}
