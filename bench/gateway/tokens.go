package main

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/search/tokens"
)

func listTokens(client *harness.Client) int {
	total := 0
	for _, tool := range client.Tools() {
		total += tokens.Count(tool)
	}
	return total
}

func (b bench) tokens() {
	catalogs := harness.Data("catalogs")
	cases := harness.Data("search", "popular", "cases.jsonl")
	many := harness.Data("search", "toucan-scale", "tools.json")
	if catalogs == "" || cases == "" || many == "" {
		return
	}
	harness.Section("Tokens of the gateway", "o200k tokens of each listed tool's name, description and input schema, "+
		"as compact JSON. The servers are stubs that serve the catalogs of 16 popular real ones; the searches are "+
		"the `popular` set's 120 requests.")
	servers := map[string]server{}
	for _, file := range harness.Must(filepath.Glob(filepath.Join(catalogs, "*.json"))) {
		servers[strings.TrimSuffix(filepath.Base(file), ".json")] = b.stub(file)
	}
	config, data := harness.File(map[string]any{"mcpServers": servers}), harness.Dir()
	table := harness.Table{{"What", "Tokens", "Target"}}
	for _, mode := range []struct{ name, label, target string }{
		{"direct", "399 tools, each listed", ""},
		{"facade", "The same as facades", ""},
		{"search", "The same behind search (the default)", "≤ 400"},
	} {
		client := harness.Serve(config, data, "--expose", mode.name)
		table.Add(mode.label, listTokens(client), mode.target)
		client.Close()
	}

	for _, rules := range [][]string{nil, {"--rule", "*=hints"}, {"--rule", "*=prompt"}} {
		client := harness.Serve(config, data, rules...)
		label := strings.TrimSpace("The default with its instructions " + strings.Join(rules, " "))
		table.Add(label, listTokens(client)+tokens.Count(client.Instructions), "≤ 520")
		client.Close()
	}

	var set struct {
		Servers []struct {
			Name string `json:"name"`
		} `json:"servers"`
	}
	harness.Check(json.Unmarshal(harness.Must(os.ReadFile(many)), &set))
	named := map[string]server{}
	for _, s := range set.Servers {
		named[s.Name] = servers[slices.Min(slices.Collect(maps.Keys(servers)))]
	}
	client := harness.Serve(harness.File(map[string]any{"mcpServers": named}), harness.Dir())
	table.Add(harness.Format(len(named))+" servers behind search", listTokens(client), "≤ 450")
	client.Close()

	client = harness.Serve(config, data)
	defer client.Close()
	total, n := 0, 0
	for line := range bytes.Lines(harness.Must(os.ReadFile(cases))) {
		var request struct {
			Query string `json:"query"`
		}
		harness.Check(json.Unmarshal(line, &request))
		total, n = total+tokens.Count(client.Call("find_tool", request)), n+1
	}
	table.Add("One search reply of up to 8 hits, mean", total/n, "≤ 550")
	table.Print()
}
