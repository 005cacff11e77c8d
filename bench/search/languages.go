package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/envelope"
)

//go:embed languages.jsonl
var translatedFacts []byte

// A fact is a memory, and perhaps a question that it answers, by language.
type fact struct {
	Memory   map[string]string `json:"memory"`
	Question map[string]string `json:"question"`
}

// languages measures memory search on the same facts in each language.
func languages() {
	var facts []fact
	questions := 0
	for line := range bytes.Lines(translatedFacts) {
		var f fact
		harness.Check(json.Unmarshal(line, &f))
		facts = append(facts, f)
		if f.Question != nil {
			questions++
		}
	}
	harness.Section("Memories in other languages", fmt.Sprintf("Recall@10 of `memory/search` on %d memories and %d "+
		"questions, most of which share few words with their answer. All are model-written, model-translated and "+
		"model-labelled. Each language has a workspace of its own. The target, with the multilingual model, is to "+
		"be within 0.1 of English.", len(facts), questions))
	table := harness.Table{{"Search", "English", "German", "Russian", "Chinese", "Asked in English, of the Chinese"}}
	add := func(name, model string) {
		row := []any{name}
		for _, pair := range [][2]string{{"en", "en"}, {"de", "de"}, {"ru", "ru"}, {"zh", "zh"}, {"zh", "en"}} {
			row = append(row, float64(recalled(facts, pair[0], pair[1], model))/float64(questions))
		}
		table.Add(row...)
	}
	add("Words", "")
	for _, name := range []string{defaultModel, multilingualModel} {
		if model := harness.Data(name); model != "" {
			add("Words and "+name, model)
		}
	}
	table.Print()
}

// recalled counts the questions whose memory is among the first ten hits. model is a folder, or "" for none.
func recalled(facts []fact, written, asked, model string) (count int) {
	type memory struct {
		ID int64 `json:"id"`
	}
	server := harness.Serve(harness.File(struct{}{}), dataWith(model))
	defer server.Close()
	added := make([]envelope.Reply[memory], len(facts))
	for i, f := range facts {
		reply := server.Facade("memory", "add", map[string]string{"body": f.Memory[written]})
		harness.Check(json.Unmarshal([]byte(reply), &added[i]))
	}
	if model != "" {
		server.Facade("memory", "embed", struct{}{})
	}
	for i, f := range facts {
		if f.Question == nil {
			continue
		}
		var hits envelope.Reply[[]memory]
		reply := server.Facade("memory", "search", map[string]any{"query": f.Question[asked], "limit": 10})
		harness.Check(json.Unmarshal([]byte(reply), &hits))
		if slices.Contains(hits.Data, added[i].Data) {
			count++
		}
	}
	return count
}
