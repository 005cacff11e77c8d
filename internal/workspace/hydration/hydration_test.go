package hydration

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/search/tokens"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/workspace/docs"
	"wicket.example/wicket/internal/workspace/memory"
	"wicket.example/wicket/internal/workspace/tasks"
)

type object = map[string]any

type clients struct {
	*domaintest.Client
	memory, tasks, docs *domaintest.Client
	hidden              string
}

func each(t *testing.T, test func(*testing.T, *clients)) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		m, k, d := memory.New(store, nil), tasks.New(store), docs.New(store, nil)
		c := &clients{memory: domaintest.New(t, m.Domain()), tasks: domaintest.New(t, k.Domain()), docs: domaintest.New(t, d.Domain())}
		c.Client = domaintest.New(t, New(store, m, k, d, func(_ context.Context, domain string) bool { return domain != c.hidden }))
		test(t, c)
	})
}

func (c *clients) expect(cmd, params, want string) {
	c.T.Helper()
	if got := c.Text(cmd, params); !strings.Contains(got, want) {
		c.T.Errorf("%s %s: no %s in %s", cmd, params, want, got)
	}
}

func TestThePersonaSetLastIsActive(t *testing.T) {
	each(t, func(t *testing.T, c *clients) {
		c.Fail("persona_get", `{}`, wicket.NotFound)
		c.Text("persona_set", `{"name":"teacher","body":"Explain."}`)
		c.Text("persona_set", `{"name":"critic","body":"Doubt."}`)
		c.Text("persona_set", `{"name":"spare","body":"Wait.","active":false}`)
		c.Text("identity_set", `{"body":"The release agent."}`)
		c.expect("hydrate", `{}`, `{"identity":{"name":"default","body":"The release agent."},"persona":{"name":"critic","body":"Doubt."}}`)
		c.expect("hydrate", `{"persona":"Spare"}`, "Wait.")
		c.Text("persona_delete", `{"name":"critic"}`)
		c.expect("persona_get", `{}`, "Explain.")
		c.Text("restore", `{"id":2}`)
		c.expect("persona_list", `{}`, `"body":"Doubt.","active":true`)
		c.Fail("persona_set", `{"body":"Stale.","ifVersion":1}`, wicket.Conflict)
	})
}

func TestPreferencesAreSetOneByOne(t *testing.T) {
	each(t, func(t *testing.T, c *clients) {
		c.Text("preferences_set", `{"values":{"zone":"UTC","width":80,"old":true}}`)
		c.Text("preferences_set", `{"key":"Width","value":[1, 2]}`)
		c.Text("preferences_delete", `{"key":"old"}`)
		c.expect("preferences_get", `{}`, `{"width":[1,2],"zone":"UTC"}`)
		c.Fail("preferences_set", `{"key":"zone"}`, wicket.Invalid)
	})
}

func TestHydrateKeepsToItsBudgetAndCountsTheRest(t *testing.T) {
	each(t, func(t *testing.T, c *clients) {
		c.Text("persona_set", object{"body": strings.Repeat("Be brief. ", 40)})
		for i := range 12 {
			c.memory.Text("add", object{"body": fmt.Sprint(i, strings.Repeat([]string{" plain words", " 9f3a-c1", "東京"}[i%3], 20)), "pinned": i%2 == 0})
			c.tasks.Text("upsert", object{"title": fmt.Sprint("Task ", i), "status": []string{"todo", "done"}[i%2]})
		}
		c.docs.Text("upsert", object{"title": "Rules", "body": strings.Repeat("Follow the rules. ", 300), "pinned": true})
		c.docs.Text("upsert", `{"title":"Unpinned"}`)
		for _, budget := range []int{100, 300, 1000, 20000} {
			params := object{"budget": budget}
			b, cost := domaintest.Run[briefing](c.Client, "hydrate", params).Data, tokens.Count(c.Text("hydrate", params))
			if cost > budget || b.Omitted != nil && cost < budget/2 || b.Persona == nil {
				t.Errorf("a budget of %d gave %d tokens, less %v", budget, cost, b.Omitted)
			}
			counts := fmt.Sprint(len(b.Pinned)+b.Omitted["pinnedMemories"], len(b.Recent)+b.Omitted["recentMemories"], len(b.Tasks)+b.Omitted["tasks"], len(b.Docs)+b.Omitted["pinnedDocs"])
			if counts != "6 6 6 1" || (b.Omitted == nil) != (budget == 20000) {
				t.Errorf("a budget of %d accounts for %s, and omits %v", budget, counts, b.Omitted)
			}
		}
	})
}

func TestHydrateShowsOneProjectAndNothingDenied(t *testing.T) {
	each(t, func(t *testing.T, c *clients) {
		for _, project := range []string{"", "web", "app"} {
			c.memory.Text("add", object{"body": "in " + project, "projectKey": project, "date": "2020-03"})
		}
		c.memory.Text("add", `{"body":"expired","pinned":true,"ttlIso":"2001-01-01"}`)
		c.expect("hydrate", `{"projectKey":"web"}`, `"data":{"recentMemories":[`+
			`{"id":3,"projectKey":"web","body":"in web","date":"2020-03"},{"id":1,"body":"in ","date":"2020-03"}]}`)
		c.hidden = "memory"
		c.expect("hydrate", `{}`, `{"ok":true,"cmd":"hydrate","note":"there is nothing to show"}`)
	})
}

func TestHydrateShowsOnlyTheCurrentFact(t *testing.T) {
	each(t, func(_ *testing.T, c *clients) {
		c.memory.Text("add", `{"body":"Postgres","key":"db","pinned":true,"date":"2020"}`)
		c.memory.Text("add", `{"body":"MySQL","key":"db","date":"2021"}`)
		c.expect("hydrate", `{}`, `"data":{"pinnedMemories":[{"id":2,"body":"MySQL","key":"db","date":"2021"}]}`)
	})
}

func TestATraitIsNotOverwrittenUnseen(t *testing.T) {
	each(t, func(t *testing.T, c *clients) {
		c.Text("identity_set", `{"body":"An engineer"}`)
		c.expect("identity_set", `{"body":"Lives by the sea"}`, "still holds: An engineer")
		if got := c.Text("identity_set", `{"body":"Lives by the sea. An engineer"}`); strings.Contains(got, "note") {
			t.Errorf("nothing was lost, yet: %s", got)
		}
		c.Fail("identity_set", `{"body":"A spare","active":false}`, wicket.Invalid)
		c.expect("identity_get", `{}`, "Lives by the sea. An engineer")
	})
}
