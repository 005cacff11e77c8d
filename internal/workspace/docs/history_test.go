package docs

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

func TestManySmallEditsTakeLittleRoomAndEveryVersionIsExact(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		c := domaintest.New(t, New(store, nil).Domain())
		random := rand.New(rand.NewPCG(1, 2))
		var lines, texts []string
		total := 0
		for i := range 300 {
			lines = append(lines, fmt.Sprintf("Entry %d é %x\r\n", i, random.Uint64()))
			lines[random.IntN(len(lines))] = fmt.Sprintf("Changed in %d\n", i)
			text := strings.Join(lines, "")
			if i == 200 {
				text = ""
			}
			c.Text("upsert", object{"key": "log", "body": text})
			texts = append(texts, text)
			total += len(text)
			if i%50 == 0 {
				c.Text("upsert", object{"key": "log", "tags": []string{fmt.Sprint(i)}})
				texts = append(texts, text)
			}
		}
		for i, want := range texts {
			same(t, get(c, fmt.Sprintf(`{"id":1,"version":%d}`, i+1)).Body, want)
		}
		stored := func() (bytes int) {
			const query = `SELECT coalesce(sum(octet_length(body) + length(delta)), 0) FROM past_texts`
			if err := store.Query(t.Context(), query).Scan(&bytes); err != nil {
				t.Fatal(err)
			}
			return bytes
		}
		if got := stored(); got > total/10 {
			t.Errorf("versions of %d bytes in all take %d", total, got)
		}
		c.Text("purge", `{"id":1}`)
		if got := stored(); got != 0 {
			t.Errorf("%d bytes are left after a purge", got)
		}
	})
}

func TestASectionAddedOrRemovedLeavesTheOthersRowsAlone(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		c := domaintest.New(t, New(store, nil).Domain())
		for _, step := range []struct{ sections, rows string }{
			{"ant bee cat dog", "ant bee cat dog"},
			{"ant elk bee cat dog", "ant bee cat dog elk"},
			{"ant elk cat dog", "ant elk cat dog"},
			{"dog dog ant fox", "ant dog fox dog"},
		} {
			var body strings.Builder
			for word := range strings.FieldsSeq(step.sections) {
				fmt.Fprintf(&body, "# Part\n%s\n", word)
			}
			c.Text("upsert", object{"key": "zoo", "body": body.String()})
			rows, err := db.Column[string](store.Query(t.Context(), `SELECT body FROM doc_passages ORDER BY place`))
			if err != nil {
				t.Fatal(err)
			}
			same(t, strings.Join(rows, " "), step.rows)
			for _, word := range []string{"ant", "bee", "cat", "dog", "elk", "fox"} {
				same(t, hits(c, word), strings.Repeat("Part: "+word+";", strings.Count(step.sections, word)))
			}
		}
	})
}
