package pager_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/search/tokens"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/workspace/artifacts"
	"wicket.example/wicket/internal/workspace/database"
	"wicket.example/wicket/internal/workspace/docs"
	"wicket.example/wicket/internal/workspace/files"
	"wicket.example/wicket/internal/workspace/hydration"
	"wicket.example/wicket/internal/workspace/memory"
	"wicket.example/wicket/internal/workspace/projects"
	"wicket.example/wicket/internal/workspace/tasks"
)

type params = map[string]any

const rowCount = 60

// prose returns words that differ in what they cost, as JSON and in tokens.
func prose(random *rand.Rand, count int) string {
	words := []string{"plain", "configuration", "設定を保存", "résumé", `"quoted\"`, "2027-01-02", "🙂", "{a:[1,2]}", "\t"}
	var text strings.Builder
	for range count {
		text.WriteString(words[random.IntN(len(words))] + " ")
	}
	return text.String() + "end"
}

// eachBudget runs a test with the least budget that the config allows, and with some seeded ones.
func eachBudget(c *domaintest.Client, test func()) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c.Call.MaxTokens = range []int{200, 500, 200 + random.IntN(300), 500 + random.IntN(2500)} {
		test()
	}
}

// within runs a command, and fails if its reply is over the budget with more than the one row that must always fit.
func within[T any](c *domaintest.Client, cmd string, in params) (reply envelope.Reply[T]) {
	c.T.Helper()
	text := c.Text(cmd, in)
	if err := json.Unmarshal([]byte(text), &reply); err != nil {
		c.T.Fatal(err)
	}
	oneRow := reply.Count != nil && *reply.Count == 1
	if size := tokens.Estimate(text); !oneRow && (size > c.Call.MaxTokens || len(text) > 4*c.Call.MaxTokens) {
		c.T.Fatalf("%s has %d tokens and %d bytes with a budget of %d: %s", cmd, size, len(text), c.Call.MaxTokens, text)
	}
	return reply
}

// pages follows a command's cursor to the end.
func pages[T any](c *domaintest.Client, cmd string, in params) (all []T) {
	c.T.Helper()
	defer delete(in, "cursor")
	for {
		reply := within[T](c, cmd, in)
		all = append(all, reply.Data)
		if reply.Next == "" {
			return all
		}
		if reply.Next == in["cursor"] {
			c.T.Fatalf("%s gets no further than %s", cmd, reply.Next)
		}
		in["cursor"] = reply.Next
	}
}

// samePaged checks that the pages under each budget hold just the rows of one reply without a limit.
func samePaged(c *domaintest.Client, cmd string, in params) {
	c.T.Helper()
	c.Call.MaxTokens = 1 << 20
	want := slices.Concat(pages[[]jsontext.Value](c, cmd, in)...)
	if len(want) < rowCount {
		c.T.Fatalf("%s has only %d rows", cmd, len(want))
	}
	eachBudget(c, func() {
		if got := slices.Concat(pages[[]jsontext.Value](c, cmd, in)...); fmt.Sprint(got) != fmt.Sprint(want) {
			c.T.Errorf("%s with a budget of %d has other rows: %d for %d", cmd, c.Call.MaxTokens, len(got), len(want))
		}
	})
}

func always(context.Context, string) bool { return true }

func TestListsAndSearchesKeepToTheBudgetAndLoseNothing(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		random := rand.New(rand.NewPCG(3, 4))
		memories, work, documents := memory.New(store, nil), tasks.New(store), docs.New(store, nil)
		m := domaintest.New(t, memories.Domain())
		task := domaintest.New(t, work.Domain())
		doc := domaintest.New(t, documents.Domain())
		artifact := domaintest.New(t, artifacts.New(store).Domain())
		for i := range rowCount {
			title := fmt.Sprint("row ", i)
			body := func() string { return fmt.Sprint("needle ", prose(random, random.IntN(40)), i) }
			task.Text("upsert", params{"title": title, "body": body(), "projectKey": "web"})
			task.Text("add_note", params{"id": 2, "body": prose(random, random.IntN(5))})
			m.Text("add", params{"title": title, "body": body(), "pinned": true})
			doc.Text("upsert", params{"title": title, "body": body(), "projectKey": "web"})
			artifact.Text("upsert", params{"title": title, "content": body()})
		}
		for _, c := range []*domaintest.Client{m, doc, artifact} {
			samePaged(c, "list", params{"limit": 100})
			samePaged(c, "search", params{"query": "needle", "limit": 100})
		}
		samePaged(task, "list", params{"limit": 100})
		samePaged(task, "next", params{"limit": 100})
		eachBudget(task, func() {
			task.Call.MaxTokens += 200 // for the task itself, which is never cut
			notes := 0
			for _, page := range pages[tasks.Task](task, "get", params{"id": 2}) {
				notes += len(page.Notes)
			}
			if notes != rowCount {
				t.Errorf("the pages have %d notes", notes)
			}
		})

		project := domaintest.New(t, projects.New(store, work, documents, always))
		eachBudget(project, func() {
			reply := within[struct {
				Tasks []jsontext.Value `json:"tasks"`
			}](project, "get_tree", params{"key": "web"})
			left := rowCount - len(reply.Data.Tasks)
			if left == rowCount || left > 0 && !strings.Contains(reply.Note, fmt.Sprint(left, " more tasks")) {
				t.Errorf("%d tasks are left out, and the note is %q", left, reply.Note)
			}
		})
		briefing := domaintest.New(t, hydration.New(store, memories, work, documents, always))
		eachBudget(briefing, func() {
			if size := tokens.Count(briefing.Text("hydrate", `{}`)); size > briefing.Call.MaxTokens {
				t.Errorf("hydrate has %d tokens with a budget of %d", size, briefing.Call.MaxTokens)
			}
		})
	})
}

// longText has many headings, and a line that is longer than a page.
func longText() string {
	random := rand.New(rand.NewPCG(5, 6))
	var text strings.Builder
	for i := range rowCount {
		fmt.Fprintf(&text, "# Part %d\n\n%s\n\n", i, prose(random, random.IntN(40)))
	}
	return text.String() + strings.Repeat("語", 3000)
}

func TestLongTextsKeepToTheBudgetAndLoseNothing(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		text := longText()
		doc := domaintest.New(t, docs.New(store, nil).Domain())
		doc.Text("upsert", params{"key": "long", "body": text})
		eachBudget(doc, func() {
			var got string
			for _, page := range pages[docs.Doc](doc, "get", params{"id": "long"}) {
				got += page.Body
			}
			if got != text {
				t.Errorf("with a budget of %d the doc's pages have %d bytes of %d", doc.Call.MaxTokens, len(got), len(text))
			}
		})
		artifact := domaintest.New(t, artifacts.New(store).Domain())
		id := domaintest.Run[artifacts.Artifact](artifact, "upsert", params{"content": text}).Data.ID
		for _, encoding := range []string{"auto", "base64"} {
			eachBudget(artifact, func() {
				var got string
				for _, page := range pages[artifacts.Artifact](artifact, "get", params{"id": id, "encoding": encoding}) {
					got += page.Content + string(page.Base64)
				}
				if got != text {
					t.Errorf("as %s the artifact's pages have %d bytes of %d", encoding, len(got), len(text))
				}
			})
		}
	})
}

func TestFilesKeepToTheBudgetAndLoseNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	data, root := t.TempDir(), t.TempDir()
	c := domaintest.New(t, files.New(files.Options{
		Config:   files.Config{Roots: []string{root}},
		DataDir:  data,
		Guarded:  func() []files.Guarded { return nil },
		Journal:  filetx.New(data),
		HeldBack: func(context.Context, string) bool { return false },
	}))
	var whole string
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for i := range rowCount {
		line := "needle " + prose(random, random.IntN(12)) + "\n"
		write(fmt.Sprint("file ", i), line)
		whole += line
	}
	write("whole", whole)
	samePaged(c, "list", params{})
	samePaged(c, "search", params{"query": "needle"})
	eachBudget(c, func() {
		var got string
		for line := 1; line <= rowCount; {
			page := within[struct {
				Content string `json:"content"`
				EndLine int    `json:"endLine"`
			}](c, "get", params{"path": "whole", "startLine": line}).Data
			got += page.Content
			line = page.EndLine + 1
		}
		if got != whole {
			t.Errorf("with a budget of %d the pages have %d bytes of %d", c.Call.MaxTokens, len(got), len(whole))
		}
	})
}

func TestSQLKeepsToTheBudgetAndLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	c := domaintest.New(t, database.New(t.TempDir(), nil, database.Sources{}))
	c.Text("exec", params{"sql": "CREATE TABLE t (body TEXT)"})
	var want []string
	for i := range rowCount {
		want = append(want, prose(random, random.IntN(40)+i/50*100))
		c.Text("exec", params{"sql": "INSERT INTO t VALUES (?)", "args": want[i:]})
	}
	eachBudget(c, func() {
		var got []string
		for len(got) < rowCount {
			in := params{"sql": "SELECT body FROM t ORDER BY rowid LIMIT -1 OFFSET ?", "args": []int{len(got)}}
			rows := within[struct {
				Rows [][]string `json:"rows"`
			}](c, "query", in).Data.Rows
			if len(rows) == 0 {
				t.Fatalf("no row at %d with a budget of %d", len(got), c.Call.MaxTokens)
			}
			got = append(got, slices.Concat(rows...)...)
		}
		if !slices.Equal(got, want) {
			t.Errorf("with a budget of %d the rows differ", c.Call.MaxTokens)
		}
	})
}
