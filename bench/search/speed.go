package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/search/embed"
	"wicket.example/wicket/internal/search/eval"
	"wicket.example/wicket/internal/search/tools"
	"wicket.example/wicket/internal/search/vectors"
	"wicket.example/wicket/internal/storage/db"
)

// noise is a model that takes no time, so that what follows embedding can be timed alone.
type noise struct{}

func (noise) ID() string     { return "noise" }
func (noise) Floor() float32 { return 0.1 }

func (noise) Embed(_ context.Context, _ embed.Role, texts []string) ([][]float32, error) {
	all := make([][]float32, len(texts))
	for i := range all {
		all[i] = make([]float32, 384)
		for j := range all[i] {
			all[i][j] = rand.Float32() - 0.5
		}
	}
	return all, nil
}

func speed(data string) {
	many := harness.Data("search", "toucan-scale", "tools.json")
	few := harness.Data("search", "popular", "tools.json")
	requests := harness.Data("search", "popular", "cases.jsonl")
	if many == "" || few == "" || requests == "" {
		return
	}
	harness.Section("Speed of search", "Medians over the `popular` set's requests, inside one process; the large "+
		"catalog is real tools from the Toucan data set. Searches after embedding use random vectors of the model's "+
		"length. For the same query, hugot 0.6.1 took about 50 times as long as Wicket and cybertron 0.2.1 about 10 "+
		"times.")
	ctx, quiet := context.Background(), func(int, int) {}
	cases, all := harness.Must(eval.ReadCases(requests, nil)), harness.Must(eval.ReadTools(many))
	searches := func(index *tools.Index) time.Duration {
		return harness.Time(len(cases), func(i int) {
			if _, note := index.Search(ctx, cases[i].Query, func(int) bool { return true }, 8); note != "" {
				harness.Check(errors.New(note))
			}
		})
	}
	size := harness.Format(len(all)) + " tools"
	table := harness.Table{{"What", "Time", "Target"}}
	table.Add("Indexing "+size, harness.Time(5, func(int) { tools.NewIndex(all, nil).Search(ctx, "x", nil, 1) }), "")
	table.Add("A search by words, "+size, searches(tools.NewIndex(all, nil)), "≤ 2 ms")

	store := db.New(harness.Dir(), "")
	defer store.Close()
	random := vectors.New(store, func() embed.Model { return noise{} })
	defer random.Close()
	index := tools.NewIndex(all, random)
	harness.Check(index.Embed(ctx, quiet))
	table.Add("A fused search after embedding, "+size, searches(index), "≤ 5 ms")
	table.Add("The nearest of 100,000 vectors", nearest(ctx, store, random), "≤ 30 ms")

	if data != "" {
		provider := embed.NewProvider(embed.Config{}, data)
		query := func(i int) { harness.Must(provider().Embed(ctx, embed.Query, []string{cases[i].Query})) }
		table.Add("Loading the model and embedding the first query", harness.Time(1, query), "")
		table.Add("Embedding a query", harness.Time(len(cases), query), "≤ 15 ms")
		local := vectors.New(store, provider)
		defer local.Close()
		popular := harness.Must(eval.ReadTools(few))
		embedding := harness.Time(1, func(int) { harness.Check(tools.NewIndex(popular, local).Embed(ctx, quiet)) })
		table.Add(fmt.Sprintf("Embedding %d tools", len(popular)), embedding, "≤ 10 s")
	}
	table.Print()
}

func nearest(ctx context.Context, store *db.Store, dense *vectors.Store) time.Duration {
	const schema = `CREATE TABLE notes (workspace TEXT, text_key INTEGER, body TEXT, ` +
		`PRIMARY KEY (workspace, text_key))`
	harness.Must(store.Exec(ctx, schema))
	harness.Check(store.Write(ctx, "w", func(tx *db.Tx) error {
		for i := range 100_000 {
			text := fmt.Sprint("note ", i)
			harness.Must(tx.Exec(ctx, `INSERT INTO notes VALUES ('w', ?, ?)`, int64(vectors.KeyOf(text)), text))
		}
		return nil
	}))
	notes := dense.Collection(vectors.Source{Table: "notes", Text: "body"})
	harness.Must(notes.Complete(ctx, "w", nil))
	return harness.Time(100, func(int) {
		if near, note := notes.Search(ctx, "w", vectors.Query{Text: "x", Limit: 50}); len(near) != 50 {
			harness.Check(errors.New("the search failed: " + note))
		}
	})
}
