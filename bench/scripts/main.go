// Command scripts times scripts and select, and counts what scripts add to the tool list.
package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/search/tokens"
)

type server struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

func main() {
	harness.Main(func() {
		stub, catalogs := harness.Data("mcpbench", "stub"), harness.Data("catalogs")
		if stub == "" || catalogs == "" {
			return
		}
		harness.Section("Scripts", "Medians of a whole call over stdio, with validation and audit on, "+
			"to a stub server. The list is o200k tokens for 16 real servers' catalogs.")
		table := harness.Table{{"What", "Takes", "Target"}}
		timeScripts(&table, stub)
		countList(&table, stub, catalogs)
		table.Print()
	})
}

func timeScripts(table *harness.Table, stub string) {
	config := harness.File(map[string]any{"mcpServers": map[string]server{"stub": {stub, []string{"-extras"}}}})
	client := harness.Serve(config, harness.Dir())
	defer client.Close()
	timed := func(rounds int, tool string, arguments any, want string) time.Duration {
		return harness.Time(rounds, func(int) {
			if got := client.Call(tool, arguments); !strings.Contains(got, want) {
				harness.Check(fmt.Errorf("%v gave %.200s", arguments, got))
			}
		})
	}
	script := func(source string) map[string]string { return map[string]string{"script": source} }
	const echo = `call("stub/stub_echo", {text: "hi"})`
	const plain = `{"name":"stub/stub_echo","arguments":{"text":"hi"}`
	table.Add("A plain call", timed(300, "read_tool", plain+"}", "hi"), "")
	table.Add("The same with select", timed(300, "read_tool", plain+`,"select":".name|length"}`, "9Unfiltered"), "")
	table.Add("The first script, which starts its process", timed(1, "read_tool", script("return "+echo), "hi"), "")
	table.Add("A script of one call", timed(300, "read_tool", script("return "+echo), "hi"), "≤ 3 ms")
	table.Add("The same through call_tool", timed(300, "call_tool", script("return "+echo), "hi"), "≤ 3 ms")

	inTurn := script(`let n = 0; while (n < 1000 && await ` + echo + `) n++; return n`)
	table.Add("1,000 reads in turn", timed(9, "read_tool", inTurn, "1000"), "≤ 0.3 s")
	atOnce := script(`return (await Promise.all(Array.from({length: 1000}, () => ` + echo + `))).length`)
	table.Add("1,000 reads with Promise.all", timed(9, "read_tool", atOnce, "1000"), "≤ 0.3 s")

	large := script(`const rows = await call("stub/stub_rows", {bytes: 5e6});
		return rows.filter(row => row.id % 2).map(row => row.id).length > 1000`)
	table.Add("Fetch, filter and map 5 MB of JSON", timed(9, "read_tool", large, "true"), "≤ 0.2 s")
}

func countList(table *harness.Table, stub, catalogs string) {
	servers := map[string]server{}
	for _, file := range harness.Must(filepath.Glob(filepath.Join(catalogs, "*.json"))) {
		servers[strings.TrimSuffix(filepath.Base(file), ".json")] = server{stub, []string{"-catalog", file}}
	}
	count := func(flags ...string) string {
		client := harness.Serve(harness.File(map[string]any{"mcpServers": servers}), harness.Dir(), flags...)
		defer client.Close()
		total := 0
		for _, tool := range client.Tools() {
			total += tokens.Count(tool)
		}
		return fmt.Sprint(total, " tokens")
	}
	table.Add("The list for 399 tools", count(), "≤ 400")
	table.Add("The same without scripts", count("--no-scripts"), "")
}
