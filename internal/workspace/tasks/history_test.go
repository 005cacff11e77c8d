package tasks

import (
	"fmt"
	"strings"
	"testing"

	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/workspace/record"
)

func TestALongBodyIsKeptOnceAmongChangesOfOtherFields(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		c := domaintest.New(t, New(store).Domain())
		body := func(round int) string { return strings.Repeat("Step by step. ", 200) + fmt.Sprint(round) }
		c.Text("upsert", map[string]string{"title": "Plan", "body": body(0)})
		const rounds = 20
		for round := range rounds {
			c.Text("upsert", fmt.Sprintf(`{"id":1,"body":%q}`, body(round+1)))
			c.Text("upsert", fmt.Sprintf(`{"id":1,"assignee":"agent%d"}`, round))
		}
		for round := range rounds {
			params := fmt.Sprintf(`{"id":1,"limit":2,"cursor":"%d"}`, 2*round+3)
			history := domaintest.Run[[]record.Past](c, "history", params).Data
			if history[0].Body != "" || history[1].Body != body(round) {
				t.Errorf("round %d: got %+v", round, history)
			}
		}
		var stored int
		err := store.Query(t.Context(), `SELECT sum(length(body) + length(delta)) FROM past_texts`).Scan(&stored)
		if err != nil || stored > 2*len(body(0)) {
			t.Errorf("the history takes %d bytes: %v", stored, err)
		}
	})
}
