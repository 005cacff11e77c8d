package fulltext

import (
	"testing"

	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

func TestAQuestionIsReadInItsOwnLanguage(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		index := Index{store, "test"}
		entries := []Entry{
			{Body: "Schlüssel liegt im Flur"},
			{Body: "Wo mein Vater wohnt"},
			{Body: "Анна играет на виолончели"},
			{Body: "Подарок для Анны"},
			{Body: "MIT covers the die"},
			{Body: "A cutter"},
			{Body: "Redis Kafka"},
			{Body: "天气"},
		}
		add := func(tx *db.Tx) error { return index.Add(t.Context(), tx, "w", 1, entries...) }
		if err := store.Write(t.Context(), "w", add); err != nil {
			t.Fatal(err)
		}
		for question, want := range map[string]int{
			"Wo ist mein Schlüssel?":                  0,
			"виолончель Анны":                         2,
			"Is the die of the cutter under the MIT?": 4,
			"Redis Kafka 天气":                          6,
		} {
			hits, _, err := index.Search(t.Context(), "w", Query{Text: question}, 4)
			if err != nil || len(hits) == 0 || hits[0].Part() != want {
				t.Errorf("%s: got %v, %v; want part %d first", question, hits, err, want)
			}
		}
	})
}
