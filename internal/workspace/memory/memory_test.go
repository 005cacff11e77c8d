package memory_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/search/embed/embedtest"
	"wicket.example/wicket/internal/search/vectors"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/workspace/memory"
)

type client struct{ *domaintest.Client }

func each(t *testing.T, test func(*testing.T, client)) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		memories := memory.New(store, nil)
		memories.Visible = func(context.Context, string) bool { return true }
		test(t, client{domaintest.New(t, memories.Domain())})
	})
}

// add adds memories, whose ids count up from 1 unless one makes a project.
func (c client) add(memories ...string) {
	c.T.Helper()
	for _, params := range memories {
		c.Text("add", params)
	}
}

func (c client) expect(cmd, params string, want ...int64) (next string) {
	c.T.Helper()
	reply := domaintest.Run[[]memory.Memory](c.Client, cmd, params)
	var got []int64
	for _, m := range reply.Data {
		got = append(got, m.ID)
	}
	if !slices.Equal(got, want) {
		c.T.Errorf("%s %s: got %v, want %v", cmd, params, got, want)
	}
	return reply.Next
}

func (c client) contains(cmd, params string, parts ...string) {
	c.T.Helper()
	text := c.Text(cmd, params)
	for _, part := range parts {
		if absent, not := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == not {
			c.T.Errorf("%s %.80s: want %s in %.600s", cmd, params, part, text)
		}
	}
}

func TestEveryFieldIsKeptAndUpdatesLeaveOthersAlone(t *testing.T) {
	each(t, func(t *testing.T, c client) {
		c.add(`{"projectKey":"Web","title":"T","body":"B","scope":"team","memoryType":"Fact","tags":"a, B","importance":"high","pinned":true,
			"ttlIso":"2999-01-02T03:04+01:00","userId":"u","chatId":"c","sourceKind":"url","sourceRef":"r"}`)
		c.Text("update", `{"id":2,"body":"changed","ifVersion":1}`)
		c.contains("get", `{"id":"2"}`, `"id":2,"title":"T","projectKey":"Web","tags":["a","b"],"version":2`,
			`"body":"changed"`, `"scope":"team","memoryType":"fact","importance":8,"pinned":true,"ttlIso":"2999-01-02T02:04:00Z","userId":"u","chatId":"c","sourceKind":"url","sourceRef":"r"`)
		c.Fail("update", `{"id":2,"body":"stale","ifVersion":1}`, wicket.Conflict)
		c.contains("update", `{"id":2,"body":"changed"}`, `"version":2`)
		c.contains("update", `{"id":2,"ttlIso":"","tags":[],"projectKey":"","pinned":false}`, "!ttlIso", "!tags", "!projectKey", "!pinned")
		c.Fail("update", `{"id":2,"body":" "}`, wicket.Invalid)
		c.Fail("add", `{"body":"a\u0000b"}`, wicket.Invalid)
		c.Fail("add", `{"body":"`+strings.Repeat("x", 70000)+`"}`, wicket.TooLarge)
		c.Fail("get", `{"id":1}`, wicket.NotFound)
	})
}

func TestDetailLevels(t *testing.T) {
	each(t, func(t *testing.T, c client) {
		c.add(`{"body":"Start here. ` + strings.Repeat("filler words ", 200) + `The needle is here.","sourceRef":"r"}`)
		c.contains("list", `{"detail":"minimal"}`, `[{"id":1,"title":"Start here.`, "!version")
		c.contains("list", `{}`, `"summary":"Start here.`, "!needle", "!sourceRef", `!"body"`)
		c.contains("search", `{"query":"needles"}`, `"summary":"…`, "needle")
		c.contains("list", `{"detail":"full"}`, `"body":"Start`, "needle", "sourceRef", "createdAt")
	})
}

func TestTheSameMemoryIsKeptOnceAndLosesNothing(t *testing.T) {
	each(t, func(t *testing.T, c client) {
		c.add(`{"body":"one\ntwo","tags":["a"],"pinned":true,"importance":9}`)
		c.contains("add", `{"body":" one\r\ntwo\n","tags":["b"],"ttlIso":"P1D"}`, `"id":1,"tags":["a","b"]`, `"importance":9,"pinned":true`, "!ttlIso", "already")
		c.contains("add", `{"body":"one\ntwo","userId":"other"}`, `"id":2`)
		c.Text("delete", `{"id":2}`)
		c.add(`{"body":"one\ntwo","userId":"other"}`)
		c.expect("search", `{"query":"two"}`, 1, 2)
	})
}

func TestSearchTakesAnyQuestion(t *testing.T) {
	each(t, func(t *testing.T, c client) {
		c.add(`{"body":"We deployed the billing service on Friday"}`, `{"body":"Authentication: the café's OAuth client"}`, `{"body":"東京に住んでいます"}`, `{"body":"Ask Will"}`)
		for query, want := range map[string][]int64{
			"When did we deploy billing, and who was there?": {1},
			`friday" OR (NEAR:* -x ^ 'a' & !b\`:              {1},
			"CAFE":                                           {2},
			"auth":                                           {2},
			"東京":                                             {3},
			"will":                                           {4},
			"zebra":                                          nil,
			"?!":                                             nil,
		} {
			c.expect("search", fmt.Sprintf(`{"query":%q}`, query), want...)
		}
		c.Text("update", `{"id":1,"body":"zebra"}`)
		c.expect("search", `{"query":"billing"}`)
		c.expect("search", `{"query":"zebra","topK":1}`, 1)
		c.Call.Workspace = "other"
		c.expect("search", `{"query":"zebra"}`)
		c.expect("list", `{}`)
	})
}

func TestPinsImportanceAndRecencyBreakOnlyNearTies(t *testing.T) {
	each(t, func(t *testing.T, c client) {
		c.add(`{"body":"cache eviction policy"}`, `{"body":"cache a1 b1","pinned":true}`, `{"body":"cache a2 b2","importance":"high"}`,
			`{"body":"cache a3 b3"}`, `{"body":"cache a4 b4"}`, `{"body":"cache a5 b5","importance":"low"}`)
		c.expect("search", `{"query":"cache eviction"}`, 1, 2, 3, 5, 4, 6)
	})
}

func TestATurnNextToAGoodMatchRises(t *testing.T) {
	each(t, func(t *testing.T, c client) {
		c.add(`{"chatId":"a","body":"user: which database engine?"}`, `{"chatId":"a","body":"user: then it is Postgres, for good"}`, `{"chatId":"b","body":"user: hello"}`)
		c.expect("search", `{"query":"the user's database engine"}`, 1, 2, 3)
	})
}

func TestFiltersNarrowListsAndSearchesAlike(t *testing.T) {
	each(t, func(t *testing.T, c client) {
		c.add(`{"body":"note z","tags":["x","100%"],"memoryType":"fact"}`, `{"body":"note b","tags":["xy"],"userId":"u","importance":9}`,
			`{"body":"note c","ttlIso":"2001-01-01"}`, `{"body":"note y"}`, `{"body":"note e","projectKey":"web"}`)
		c.Text("archive", `{"id":4}`)
		for filter, want := range map[string][]int64{
			`"tags":"X"`: {1}, `"tags":["x","xy"]`: nil, `"tags":"1%"`: nil, `"memoryType":"fact"`: {1}, `"userId":"u"`: {2}, `"minImportance":"high"`: {2},
			`"archived":true`: {4}, `"projectKey":"WEB"`: {6}, `"projectId":5`: {6}, `"projectKey":"wob"`: nil, `"until":"2020-01-01"`: nil, `"since":"2020-01","tags":"x"`: {1},
		} {
			c.expect("list", "{"+filter+"}", want...)
			c.expect("search", `{"query":"note",`+filter+"}", want...)
		}
		c.expect("list", `{}`, 6, 2, 1)
		c.expect("search", `{"query":"note"}`, 2, 6, 1)
		c.contains("list", `{"projectKey":"wob"}`, "did you mean web")
		c.contains("stats", `{}`, `"total":3,"archived":1,"expired":1,"byType":{"fact":1},"byProject":{"web":1}`)
	})
}

func TestAFilterFindsWhatBetterMatchesWouldBury(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		memories, lines := memory.New(store, nil), `{"body":"a common word in a long old text","createdAt":"2001-01-01"}`
		c := client{domaintest.New(t, memories.Domain())}
		for i := range 140 {
			lines += fmt.Sprintf("\n"+`{"body":"common %d"}`, i)
		}
		if _, err := memories.Import(t.Context(), &c.Call, strings.NewReader(lines)); err != nil {
			t.Fatal(err)
		}
		c.expect("search", `{"query":"common","until":"2002-01-01"}`, 1)
		c.expect("search", `{"query":"common","until":"2000-01-01"}`)
	})
}

func TestPagesAreBoundedAndSurviveWrites(t *testing.T) {
	each(t, func(t *testing.T, c client) {
		for i := range 4 {
			c.add(fmt.Sprintf(`{"body":"page %d%s"}`, 100+i, strings.Repeat(" ", 13000)))
		}
		next := c.expect("list", `{"detail":"full"}`, 4, 3)
		c.expect("search", `{"query":"page","cursor":"`+c.expect("search", `{"query":"page","limit":3}`, 4, 3, 2)+`"}`, 1)
		c.add(`{"body":"between pages"}`)
		if last := c.expect("list", `{"cursor":"`+next+`"}`, 2, 1); last != "" {
			t.Errorf("the last page has the cursor %q", last)
		}
		c.Fail("list", `{"cursor":"x"}`, wicket.Invalid)
	})
}

func TestRelatedFollowsLinksThenLikeness(t *testing.T) {
	each(t, func(t *testing.T, c client) {
		c.add(`{"body":"kafka topics"}`, `{"body":"two"}`, `{"body":"three"}`, `{"body":"kafka brokers"}`)
		c.Text("link", `{"from":2,"to":1,"type":"Supersedes"}`)
		c.Text("link", `{"from":2,"to":3}`)
		c.Fail("link", `{"from":2,"to":9}`, wicket.NotFound)
		c.expect("related", `{"id":1}`, 2, 4)
		c.expect("related", `{"id":1,"depth":2,"similar":false}`, 2, 3)
		c.expect("related", `{"id":2,"type":"supersedes"}`, 1)
		c.Text("delete", `{"id":2}`)
		c.contains("get", `{"id":1}`, "!links")
		c.Text("restore", `{"id":2}`)
		c.contains("get", `{"id":1}`, `"links":[{"from":2,"type":"supersedes","to":1}]`)
		c.Text("unlink", `{"from":1,"to":2}`)
		c.expect("related", `{"id":1}`, 4)
	})
}

func TestPrunePreviewsSparesPinsAndIsUndone(t *testing.T) {
	each(t, func(t *testing.T, c client) {
		c.add(`{"body":"a","ttlIso":"2001-01-01"}`, `{"body":"b","ttlIso":"2001-01-01","pinned":true}`, `{"body":"c","importance":"low"}`, `{"body":"d"}`, `{"body":"e"}`)
		c.Text("delete", `{"id":5}`)
		c.contains("prune", `{}`, `"applied":false,"count":1,"memories":[{"id":1,`)
		c.contains("prune", `{"olderThanDays":1,"maxImportance":"low"}`, `"count":1`)
		c.expect("list", `{"deleted":true}`, 5)
		c.contains("prune", `{"maxImportance":"low","apply":true}`, `"applied":true,"count":2`)
		c.expect("list", `{"deleted":true}`, 5, 3, 1)
		c.Text("restore", `{"id":1,"together":true}`)
		c.expect("list", `{"deleted":true}`, 5)
		c.expect("search", `{"query":"c"}`, 3)
	})
}

func TestAWrongUpdateLosesNothing(t *testing.T) {
	each(t, func(t *testing.T, c client) {
		c.add(`{"title":"T","body":"first"}`)
		c.Text("update", `{"id":1,"body":"second"}`)
		c.Text("pin", `{"id":1}`)
		c.Text("update", `{"id":1,"title":"U"}`)
		c.contains("history", `{"id":1}`, `[{"version":3,"title":"T","body":"second"`, `{"version":1,"title":"T","body":"first"`, `"count":2`)
		for i := range 120 {
			c.Text("update", fmt.Sprintf(`{"id":1,"body":"%d"}`, i))
		}
		c.contains("history", `{"id":1,"cursor":"4"}`, `"version":3`, `"body":"first"`, `"count":2`)
	})
}

func TestPurgeLeavesNoTraceOnDisk(t *testing.T) {
	for name, killed := range map[string]bool{"closed": false, "killed before the scrub": true} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			store := db.New(dir, "")
			c := client{domaintest.New(t, memory.New(store, nil).Domain())}
			for i := range 4 { // so many words that the index takes several steps to rewrite
				var words strings.Builder
				for j := range 3000 {
					fmt.Fprintf(&words, "%x ", uint64(3000*i+j)*0x9e3779b97f4a7c15)
				}
				c.add(`{"body":"` + words.String() + `"}`)
			}
			c.add(`{"body":"the code is qzxwvkjj first"}`)
			c.Text("update", `{"id":5,"body":"the code is second"}`)
			if killed {
				for _, statement := range []string{`DELETE FROM past_texts`, `INSERT INTO counters VALUES ('', 'scrub owed', 1)`} {
					if _, err := store.Exec(t.Context(), statement); err != nil {
						t.Fatal(err)
					}
				}
				store.Close()
				store = db.New(dir, "")
				_ = store.Ping(t.Context())
			} else {
				c.Text("purge", `{"id":5}`)
				c.Fail("restore", `{"id":5}`, wicket.NotFound)
			}
			store.Close()
			files, _ := filepath.Glob(filepath.Join(dir, "*"))
			for _, file := range files {
				if data, _ := os.ReadFile(file); bytes.Contains(data, []byte("zxwvkjj")) {
					t.Errorf("%s still holds it", filepath.Base(file))
				}
			}
		})
	}
}

func TestSearchByMeaningAndWithoutIt(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		lexical := client{domaintest.New(t, memory.New(store, nil).Domain())}
		lexical.add(`{"title":"Mine","body":"car"}`, `{"body":"banana"}`, `{"body":"car","tags":"old"}`)
		if hint := lexical.Fail("embed", `{}`, wicket.Unavailable).Hint; !strings.Contains(hint, "embeddings") {
			t.Errorf("the hint is %q", hint)
		}
		service := embedtest.Start(t, "car vehicle")
		dense := vectors.New(store, service.Provider())
		defer dense.Close()
		c := client{domaintest.New(t, memory.New(store, dense).Domain())}
		c.contains("stats", `{}`, `"unembedded":3`)
		c.contains("embed", `{}`, `"embedded":3`)
		c.expect("search", `{"query":"vehicle"}`, 3, 1)
		c.expect("search", `{"query":"vehicle","tags":"old"}`, 3)
		c.Text("archive", `{"id":3}`)
		c.expect("search", `{"query":"vehicle"}`, 1)
	})
}
