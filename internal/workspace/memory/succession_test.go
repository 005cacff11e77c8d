package memory_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/workspace/memory"
)

func TestAReplacedMemoryGivesWayToItsSuccessor(t *testing.T) {
	const old = `{"body":"The shop uses Postgres 15 as its main database","key":"db","pinned":true}`
	for way, replace := range map[string]func(client){
		"key":        func(c client) { c.contains("add", `{"body":"MySQL it is","key":"DB"}`, `"supersedes":[1]`) },
		"supersedes": func(c client) { c.contains("add", `{"body":"MySQL it is","supersedes":1}`, `"supersedes":[1]`) },
		"link": func(c client) {
			c.add(`{"body":"MySQL it is"}`)
			c.Text("link", `{"from":2,"to":1,"type":"supersedes"}`)
		},
		"the same text again": func(c client) {
			c.add(`{"body":"MySQL it is"}`, `{"body":"MySQL it is","supersedes":1}`)
		},
	} {
		t.Run(way, func(t *testing.T) {
			each(t, func(_ *testing.T, c client) {
				c.add(old)
				replace(c)
				c.expect("search", `{"query":"Which database do we use?"}`, 2)
				c.expect("search", `{"query":"Postgres or MySQL"}`, 2)
				c.expect("search", `{"query":"database","replaced":true}`, 1)
				c.expect("list", `{}`, 2)
				c.expect("list", `{"pinned":true,"key":"db"}`, 2)
				c.expect("list", `{"replaced":true}`, 1)
				c.contains("get", `{"id":1}`, `"replacedBy":2`, "Postgres")
				c.contains("history", `{"key":"db"}`, `[{"id":1,"date":"`, "Postgres")
				c.contains("stats", `{}`, `"total":1`, `"replaced":1`)
				c.contains("add", `{"body":"SQLite","key":"db"}`, `"supersedes":[2]`)
				c.expect("search", `{"query":"Postgres"}`, 3)
			})
		})
	}
}

func TestASuccessorTakesThePlaceOfWhatItReplaces(t *testing.T) {
	each(t, func(_ *testing.T, c client) {
		c.add(`{"body":"Postgres","projectKey":"shop","tags":"ops","userId":"u","importance":9}`)
		for range 2 {
			c.contains("add", `{"body":"MySQL","supersedes":2}`, `"id":3,"projectKey":"shop","tags":["ops"]`)
		}
		c.expect("search", `{"query":"Postgres","projectKey":"shop","userId":"u","minImportance":9}`, 3)
		c.contains("add", `{"body":"SQLite","supersedes":[2,3],"tags":"new"}`, `"tags":["new"]`, `"supersedes":[3]`)
		c.expect("search", `{"query":"Postgres","tags":"ops"}`)
		c.Fail("add", `{"body":"none","supersedes":99}`, wicket.NotFound)
		c.Fail("add", `{"body":"none","key":"12"}`, wicket.Invalid)
	})
}

func TestAKeyHoldsWithinAProjectAndForAUser(t *testing.T) {
	each(t, func(_ *testing.T, c client) {
		c.add(`{"body":"a","key":"k"}`, `{"body":"b","key":"k","userId":"u"}`, `{"body":"c","key":"k","projectKey":"p"}`)
		c.expect("list", `{"key":"k"}`, 4, 2, 1)
		c.Fail("history", `{"key":"k"}`, wicket.Invalid)
		c.Text("delete", `{"id":1}`)
		c.contains("add", `{"body":"d","key":"k"}`, "!supersedes")
		c.Text("restore", `{"id":1}`)
		c.expect("list", `{}`, 5, 4, 2)
	})
}

func TestAFactThatHoldsAgainIsCurrentOnlyWhenSaidSo(t *testing.T) {
	each(t, func(_ *testing.T, c client) {
		c.add(`{"body":"tabs","key":"indent"}`, `{"body":"spaces","key":"indent"}`)
		c.contains("add", `{"body":"spaces","key":"indent"}`, `"id":2`, "already remembered")
		c.contains("add", `{"body":"tabs"}`, `"id":1`, "replaced by memory 2")
		c.expect("list", `{}`, 2)
		c.contains("add", `{"body":"tabs","key":"indent"}`, `"id":3`, `"supersedes":[2]`)
		c.Text("update", `{"id":3,"body":"tabs, mostly"}`)
		next := `""`
		for _, want := range []string{`[{"version":1,"body":"tabs"`, `[{"id":2,`, `[{"id":1,`} {
			params := `{"id":3,"limit":1,"cursor":` + next + `}`
			c.contains("history", params, want)
			next = fmt.Sprintf("%q", domaintest.Run[[]struct{}](c.Client, "history", params).Next)
		}
	})
}

func TestAnEarlierDateUnderAKeyGoesIntoHistory(t *testing.T) {
	each(t, func(_ *testing.T, c client) {
		c.add(`{"body":"Berlin","key":"home","date":"2024-05"}`)
		for range 2 {
			c.contains("add", `{"body":"Lisbon","key":"home","date":"2019"}`, `"id":2`, `"replacedBy":1`)
		}
		c.contains("add", `{"body":"Oslo","key":"home","date":"2024-05-20"}`, `"supersedes":[1]`)
		c.contains("add", `{"body":"Rome","key":"home"}`, `"supersedes":[3]`)
		c.contains("add", `{"body":"Riga","key":"home","date":"last week"}`, `"supersedes":[4]`)
		c.expect("list", `{}`, 5)
	})
}

func TestAReplacementCanBeUndoneAndMakesNoCircle(t *testing.T) {
	each(t, func(_ *testing.T, c client) {
		c.add(`{"body":"a"}`, `{"body":"b","supersedes":1}`, `{"body":"c","supersedes":2}`)
		c.Fail("link", `{"from":1,"to":3,"type":"supersedes"}`, wicket.Refused)
		c.contains("delete", `{"id":3}`, "memory 2 had been replaced, and is current again")
		c.expect("list", `{}`, 2)
		c.Text("restore", `{"id":3}`)
		c.Text("purge", `{"id":2}`)
		c.expect("list", `{}`, 3)
		c.contains("unlink", `{"from":3,"to":1}`, "current again")
		c.expect("list", `{}`, 3, 1)
	})
}

func TestPruningAMemoryDoesNotReviveWhatItReplaced(t *testing.T) {
	each(t, func(_ *testing.T, c client) {
		c.add(`{"body":"a"}`, `{"body":"b","supersedes":1,"ttlIso":"2001-01-01"}`)
		c.contains("prune", `{"apply":true}`, "went with them", "!current again")
		c.expect("list", `{}`)
		c.Text("restore", `{"id":2,"together":true}`)
		c.expect("list", `{"replaced":true}`, 1)
	})
}

// Whatever was done, a memory is listed unless it is deleted or links lead from it to one that is not.
func TestWhatIsCurrentFollowsFromTheLinks(t *testing.T) {
	each(t, func(t *testing.T, c client) {
		const total = 7
		random := rand.New(rand.NewPCG(2, 1))
		var deleted [total + 1]bool
		var supersedes [total + 1][total + 1]bool
		var replaced func(id int) bool
		replaced = func(id int) bool {
			for later := range supersedes {
				if supersedes[later][id] && (!deleted[later] || replaced(later)) {
					return true
				}
			}
			return false
		}
		for i := range total {
			c.add(fmt.Sprintf(`{"body":"fact %d"}`, i))
		}
		for step := range 150 {
			from, to := 1+random.IntN(total), 1+random.IntN(total)
			cmd := []string{"link", "link", "unlink", "unlink", "delete", "restore", "restore"}[random.IntN(7)]
			params := fmt.Sprintf(`{"from":%d,"to":%d,"type":"supersedes"}`, from, to)
			switch cmd {
			case "delete", "restore":
				c.Text(cmd, fmt.Sprintf(`{"id":%d}`, from))
				deleted[from] = cmd == "delete"
			default:
				if _, err := c.Try(cmd, params); err == nil {
					supersedes[from][to] = cmd == "link"
				}
			}
			listed := domaintest.Run[[]memory.Memory](c.Client, "list", `{}`).Data
			for id := 1; id <= total; id++ {
				shown := slices.ContainsFunc(listed, func(m memory.Memory) bool { return m.ID == int64(id) })
				if shown != (!deleted[id] && !replaced(id)) {
					t.Fatalf("after step %d, %s %s: memory %d is listed: %v", step, cmd, params, id, shown)
				}
			}
		}
	})
}
