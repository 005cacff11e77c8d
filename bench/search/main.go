// Search measures how well and how fast tools are found, and memories in several languages.
//
// It takes the names of the parts to run: speed, quality, long, languages and core.
package main

import (
	"cmp"
	"fmt"
	"os"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/search/eval"
	"wicket.example/wicket/internal/search/report"
)

// The models' folders among the outside data.
const (
	defaultModel      = "all-MiniLM-L6-v2"
	multilingualModel = "paraphrase-multilingual-MiniLM-L12-v2"
)

func main() {
	harness.Main(func() {
		data := ""
		if model := harness.Data(defaultModel); model != "" {
			data = dataWith(model)
		}
		harness.RunParts(
			harness.Part{Name: "speed", Run: func() { speed(data) }},
			harness.Part{Name: "quality", Run: func() { quality(data) }},
			harness.Part{Name: "long", Run: func() { longQueries(data) }},
			harness.Part{Name: "languages", Run: languages},
			harness.Part{Name: "core", Run: hotCore})
	})
}

// dataWith returns a new data folder, with the model from a folder unless that is "".
func dataWith(model string) string {
	data := harness.Dir()
	if model != "" {
		harness.Must(harness.Command(harness.File(struct{}{}), data, "embedder", "pull", model).Output())
	}
	return data
}

// run returns what a wicket command prints as JSON.
func run[T any](config any, data string, args ...string) T {
	var out T
	command := harness.Command(harness.File(config), cmp.Or(data, harness.Dir()), append(args, "--json")...)
	command.Stderr = os.Stderr
	harness.Check(json.Unmarshal(harness.Must(command.Output()), &out))
	return out
}

// quality runs each set by words alone and, if data holds a model, with it.
func quality(data string) {
	harness.Section("Finding tools", "`wicket eval` on public sets, as hit@1 / hit@8 in percent, with one set of "+
		"weights and synonyms for all. The model is all-MiniLM-L6-v2. The sets are from "+
		"HalemoGPA/whatsapp-mcp-server (its long-tail cases), HowieHwong/MetaTool, smart-mcp-proxy/mcpproxy-go and "+
		"fairyshine/Seal-Tools; `popular` is 16 real servers, with model-written and model-labelled requests. The "+
		"weights were chosen while seeing those five. `held-out` had no part in that: 40 servers drawn at random "+
		"from TheAgentArk/Toucan, with model-written and model-labelled requests and one right tool for each.")
	sets := []struct {
		name, lexical, fused string
		flags                []string
	}{
		{"whatsapp", "≥ 80", "≥ 90", []string{"--where", "core=false"}},
		{"popular", "≥ 72", "≥ 85", nil},
		{"metatool", "≥ 66", "≥ 85", nil},
		{"mcpproxy", "", "", nil},
		{"seal-tools", "", "≥ 99.5", nil},
		{"held-out", "", "", nil},
	}
	rows := make([][]any, len(sets))
	var runs sync.WaitGroup
	for i, set := range sets {
		dir := setFolder(set.name)
		if dir == "" {
			continue
		}
		hits := func(r eval.Run) string { return fmt.Sprintf("%.1f / %.1f", 100*r.HitAt1, 100*r.HitAtK) }
		runs.Go(func() {
			args := append([]string{"eval", dir}, set.flags...)
			words, fused := run[eval.Run](struct{}{}, "", args...), ""
			if data != "" {
				fused = hits(run[eval.Run](struct{}{}, data, args...))
			}
			rows[i] = []any{set.name, words.Tools, len(words.Cases), hits(words), set.lexical, fused, set.fused}
		})
	}
	runs.Wait()
	table := harness.Table{{"Set", "Tools", "Cases", "Words alone", "Target, hit@8", "With the model", "Target, hit@8"}}
	for _, row := range rows {
		if row != nil {
			table.Add(row...)
		}
	}
	table.Print()
}

// setFolder returns the folder of a set, or "" if its data is missing.
func setFolder(name string) string {
	if name == "held-out" {
		return ownSet("heldout.jsonl", "toucan-scale")
	}
	return harness.Data("search", name)
}

// hotCore measures a server whose common tools are pinned, and whose others are behind search.
func hotCore() {
	tools := harness.Data("search", "whatsapp", "tools.json")
	core := harness.Data("search", "whatsapp", "core.json")
	stub := harness.Data("mcpbench", "stub")
	if tools == "" || core == "" || stub == "" {
		return
	}
	harness.Section("A pinned core", "`wicket report` on the WhatsApp server's tools, in o200k tokens.")
	var definitions []jsontext.Value
	for _, tool := range harness.Must(eval.ReadTools(tools)) {
		definitions = append(definitions, tool.Operation.Definition)
	}
	var pins []string
	harness.Check(json.Unmarshal(harness.Must(os.ReadFile(core)), &pins))
	for i := range pins {
		pins[i] = "whatsapp/" + pins[i]
	}
	stubArgs := []string{"-catalog", harness.File(map[string]any{"tools": definitions})}
	servers := map[string]any{"whatsapp": map[string]any{"command": stub, "args": stubArgs}}
	pinned := run[report.Report](map[string]any{"mcpServers": servers, "pin": pins}, "", "report")
	searched := run[report.Report](map[string]any{"mcpServers": servers}, "", "report")
	harness.Table{
		{"Set-up", "Tools listed", "Tokens"},
		{"Without Wicket", pinned.Tools, pinned.Before},
		{fmt.Sprintf("The %d tools that its author keeps listed, and search", len(pins)), pinned.Listed, pinned.After},
		{"Search alone", searched.Listed, searched.After},
	}.Print()
}
