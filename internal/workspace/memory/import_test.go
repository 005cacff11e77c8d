package memory

import (
	"strings"
	"testing"

	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

const graph = "\ufeff" + `{"type":"relation","from":"Billing","to":"Ledger","relationType":"writes to"}` + "\r\n\r\n" +
	`{"type":"entity","name":"Billing","entityType":"service","observations":["Runs on Fridays","Is written in Go"]}` + "\r\n" +
	`{"body":"Plain","projectKey":"web","tags":["a"],"archived":true,"ttlIso":"2999-01-01T00:00:00Z","createdAt":"2020-05-06T07:08:09Z"}`

func TestImportAndExportCarryEverything(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		m := New(store, nil)
		c := domaintest.New(t, m.Domain())
		export := func(file string, want Counts) string {
			t.Helper()
			if counts, err := m.Import(t.Context(), &c.Call, strings.NewReader(file)); err != nil || counts != want {
				t.Fatalf("got %+v, %v; want %+v", counts, err, want)
			}
			var out strings.Builder
			if _, err := m.Export(t.Context(), &c.Call, &out); err != nil {
				t.Fatal(err)
			}
			return out.String()
		}
		first := export(graph, Counts{Memories: 3, Links: 1})
		for _, want := range []string{`"body":"Runs on Fridays\nIs written in Go","memoryType":"service"`, `{"from":1,"type":"writes to","to":4}`, `"createdAt":"2020-05-06T07:08:09Z"`, `"archived":true`} {
			if !strings.Contains(first, want) {
				t.Errorf("no %s in %s", want, first)
			}
		}
		again := export(graph, Counts{Known: 3})
		c.Call.Workspace = "other"
		if moved := export(first, Counts{Memories: 3, Links: 1}); again != first || moved != first {
			t.Errorf("first\n%s\nagain\n%s\nmoved\n%s", first, again, moved)
		}
	})
}

func TestImportAndExportKeepWhatReplacedWhat(t *testing.T) {
	const file = `{"body":"tabs","key":"indent"}
		{"body":"spaces","key":"indent"}
		{"body":"tabs","key":"indent"}
		{"id":7,"body":"Postgres","date":"2020-03"}
		{"id":8,"body":"MySQL","supersedes":7}
		{"body":"SQLite","supersedes":["8"]}`
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		m := New(store, nil)
		c := domaintest.New(t, m.Domain())
		load := func(text, want string) {
			t.Helper()
			for range 2 {
				if _, err := m.Import(t.Context(), &c.Call, strings.NewReader(text)); err != nil {
					t.Fatal(err)
				}
				var got string
				for _, params := range []string{`{}`, `{"replaced":true}`} {
					for _, memory := range domaintest.Run[[]Memory](c, "list", params).Data {
						got += memory.Body + " "
					}
					got += "| "
				}
				if got != want {
					t.Errorf("got %q, want %q", got, want)
				}
			}
		}
		load(file, "SQLite tabs | MySQL Postgres spaces tabs | ")
		c.Text("delete", `{"id":5}`)
		var exported strings.Builder
		if _, err := m.Export(t.Context(), &c.Call, &exported); err != nil {
			t.Fatal(err)
		}
		c.Call.Workspace = "other"
		c.Text("add", `{"body":"none","key":"indent","date":"2001"}`)
		load(exported.String(), "SQLite tabs | Postgres spaces tabs none | ")
	})
}

func TestABadLineIsNamedAndNothingIsImported(t *testing.T) {
	m := New(dbtest.SQLite(t), nil)
	c := domaintest.New(t, m.Domain())
	for _, bad := range []string{`{"body":`, `{"title":"no body"}`, `{"body":"a","colour":1}`, `{"body":"a\u0000"}`, `[]`, `{"type":"entity","observations":["a"]}`, `{"body":"a","importance":99}`} {
		if _, err := m.Import(t.Context(), &c.Call, strings.NewReader(`{"body":"good"}`+"\n\n"+bad)); err == nil || !strings.HasPrefix(err.Error(), "line 3: ") {
			t.Errorf("%s: %v", bad, err)
		}
	}
	if text := c.Text("list", `{}`); !strings.Contains(text, `"count":0`) {
		t.Error(text)
	}
}

func FuzzParseImport(f *testing.F) {
	f.Add([]byte(graph[3:]))
	f.Add([]byte(`{"id":1,"body":"a","links":[{"from":1,"type":"x","to":1}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if file, err := parseImport(text); err == nil {
			for _, link := range file.links {
				if file.named[link.from] >= len(file.memories) || file.named[link.to] >= len(file.memories) {
					t.Errorf("%v leads nowhere", link)
				}
			}
		}
	})
}

func TestALinePastItsLimitIsRefused(t *testing.T) {
	if _, err := parseImport([]byte(`{"body":"a"` + strings.Repeat(" ", maxLine) + `}`)); err == nil || !strings.Contains(err.Error(), "line 1: it is longer") {
		t.Errorf("got %v", err)
	}
}
