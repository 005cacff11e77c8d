package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"wicket.example/wicket/bench/harness"
)

func versions() {
	const edits, wordsInEntry = 1000, 42
	harness.Section("Workspace: a doc's versions",
		"A doc grows by 1,000 appended sections, and then 1,000 random sections are replaced. "+
			"The size is that of the whole SQLite store with its search index and its log, while Wicket serves. "+
			"Times are for a whole call over stdio; a read is of the first page of each version so far.")
	random := rand.New(rand.NewPCG(1, 2))
	entry := func(number int) string {
		words := make([]string, wordsInEntry)
		for i := range words {
			words[i] = word(random.IntN(2500))
		}
		return fmt.Sprintf("## Entry %d\n%s\n", number, strings.Join(words, " "))
	}
	data := harness.Dir()
	server := harness.Serve(harness.File(object{}), data)
	defer server.Close()
	table := harness.Table{{"After", "Store, MB", "Median write", "Median read", "99th percentile read"}}
	written := 0
	measure := func(name string, edit func(i int) object) {
		write := harness.Time(edits, func(i int) { server.Facade("docs", "upsert", edit(i)) })
		written += edits
		reads := make([]time.Duration, written)
		for i := range reads {
			reads[i] = harness.Time(1, func(int) {
				server.Facade("docs", "get", object{"id": "log", "version": i + 1})
			})
		}
		slices.Sort(reads)
		table.Add(name, storeMegabytes(data), write, reads[written/2], reads[written*99/100])
	}
	measure("1,000 appends", func(i int) object { return object{"key": "log", "append": true, "body": entry(i)} })
	measure("1,000 edits in the middle", func(int) object {
		number := random.IntN(edits)
		return object{"key": "log", "section": fmt.Sprint("Entry ", number), "body": entry(number)}
	})
	table.Print()
}

func storeMegabytes(data string) (size float64) {
	for _, name := range harness.Must(filepath.Glob(filepath.Join(data, "wicket.db*"))) {
		size += float64(harness.Must(os.Stat(name)).Size()) / 1e6
	}
	return size
}
