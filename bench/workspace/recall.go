package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"wicket.example/wicket/bench/harness"
)

// A corpus is one LoCoMo conversation, as memories and questions.
type corpus struct {
	Memories []struct {
		ID    string `json:"id"`
		Title string `json:"title"`
		Body  string `json:"body"`
	} `json:"memories"`
	Cases []struct {
		Query string   `json:"query"`
		Gold  []string `json:"gold"`
	} `json:"cases"`
}

func recall() {
	if harness.Data("locomo") == "" {
		return
	}
	harness.Section("Workspace: recall on LoCoMo",
		"Five conversations of LoCoMo (snap-research/locomo, labelled by its authors), each added to an empty "+
			"workspace with the chat's date as the title: a memory for each turn, or for each chat. Recall is the "+
			"mean share of a question's evidence among `memory/search`'s first results. The fusion's weight was "+
			"chosen on these five. How turns are read in context was chosen on three, and the last column has "+
			"the other two. The FTS5 figures are for all ten.")
	table := harness.Table{
		{"Search", "Chat recall@5", "Turn recall@10", "Target", "On the three", "On the other two"},
		{"Plain FTS5", 0.861, 0.595, "", "", ""},
	}
	add := func(name, target string, store newStore, model string) {
		chats, turns := recallOf("chat", 5, store, model), recallOf("turn", 10, store, model)
		table.Add(name, chats.mean(), turns.mean(), target, turns.tuning.mean(), turns.others.mean())
	}
	add("Words, SQLite", "≥ 0.76", sqlite, "")
	if os.Getenv("WICKET_TEST_POSTGRES") != "" {
		add("Words, PostgreSQL", "≥ 0.76", postgres, "")
	}
	if model := harness.Data("all-MiniLM-L6-v2"); model != "" {
		add("Words and all-MiniLM-L6-v2", "≥ 0.82", sqlite, model)
	}
	table.Print()
}

// A tally sums the recall of some questions.
type tally struct{ sum, questions float64 }

func (t tally) mean() float64 { return t.sum / t.questions }

// A split keeps apart the conversations on which ranking was tuned.
type split struct{ tuning, others tally }

func (s split) mean() float64 {
	return (s.tuning.sum + s.others.sum) / (s.tuning.questions + s.others.questions)
}

func (s *split) of(path string) *tally {
	if slices.Contains([]string{"conv-26.json", "conv-30.json", "conv-41.json"}, filepath.Base(path)) {
		return &s.tuning
	}
	return &s.others
}

func sqlite() (object, func()) { return object{}, func() {} }

// postgres returns the config of an empty schema, and a function that drops it.
func postgres() (object, func()) {
	ctx := context.Background()
	server := os.Getenv("WICKET_TEST_POSTGRES")
	schema := "bench_" + strings.ToLower(rand.Text())
	conn := harness.Must(pgx.Connect(ctx, server))
	harness.Must(conn.Exec(ctx, "CREATE SCHEMA "+schema))
	address := harness.Must(url.Parse(server))
	address.RawQuery = strings.TrimPrefix(address.RawQuery+"&search_path="+schema, "&")
	return object{"store": address.String()}, func() {
		harness.Must(conn.Exec(ctx, "DROP SCHEMA "+schema+" CASCADE"))
		conn.Close(ctx)
	}
}

func run(config, data string, args ...string) {
	command := harness.Command(config, data, args...)
	command.Stderr = nil
	if output, err := command.CombinedOutput(); err != nil {
		harness.Check(fmt.Errorf("wicket %s: %w: %s", args[0], err, output))
	}
}

// A newStore returns the config of an empty store, and a function that drops it.
type newStore func() (config object, drop func())

// recallOf takes the conversations side by side, so that their waits for the disk overlap.
func recallOf(unit string, k int, store newStore, model string) (recalled split) {
	var mu sync.Mutex
	var conversations sync.WaitGroup
	for _, path := range harness.Must(filepath.Glob(filepath.Join(harness.Data("locomo", unit), "*.json"))) {
		var c corpus
		harness.Check(json.Unmarshal(harness.Must(os.ReadFile(path)), &c))
		settings, drop := store()
		config, data := harness.File(settings), harness.Dir()
		conversations.Go(func() {
			defer drop()
			found := c.sumRecall(config, data, k, model)
			mu.Lock()
			defer mu.Unlock()
			recalled.of(path).sum += found
			recalled.of(path).questions += float64(len(c.Cases))
		})
	}
	conversations.Wait()
	return recalled
}

func (c corpus) sumRecall(config, data string, k int, model string) (sum float64) {
	if model != "" {
		run(config, data, "embedder", "pull", model)
	}
	server := harness.Serve(config, data)
	defer server.Close()
	labels := map[int64]string{}
	for _, m := range c.Memories {
		labels[decode[row](server.Facade("memory", "add", object{"title": m.Title, "body": m.Body})).Data.ID] = m.ID
	}
	if model != "" {
		server.Facade("memory", "embed", object{})
	}
	for _, question := range c.Cases {
		search := object{"query": question.Query, "limit": k, "detail": "minimal"}
		for _, hit := range decode[[]row](server.Facade("memory", "search", search)).Data {
			if slices.Contains(question.Gold, labels[hit.ID]) {
				sum += 1 / float64(len(question.Gold))
			}
		}
	}
	return sum
}
