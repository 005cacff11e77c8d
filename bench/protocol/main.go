// Command protocol measures what lies between Wicket and its upstreams: saved
// catalogs, the bridge between eras, and very large results.
package main

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/mcptest"
	"wicket.example/wicket/internal/source/upstream"
)

func main() {
	mcptest.Main()
	harness.Main(func() {
		catalogs()
		command, args := mcptest.Command()
		server := map[string]any{"command": command, "args": args}
		config := harness.File(map[string]any{"mcpServers": map[string]any{"s": server}})
		eras(config)
		largeResults(config)
	})
}

func catalogs() {
	stub, generator := harness.Data("mcpbench", "stub"), harness.Data("mcpbench", "gencat")
	if stub == "" || generator == "" {
		return
	}
	harness.Section("Saved catalogs", "Loading the catalogs of ten servers from disk into operations, in process; "+
		"medians of 9. The tools come from mcpbench's `gencat`. Memory is the live heap that they add.")
	table := harness.Table{{"Tools", "Definitions, MB", "Load", "Memory, MB", "Target"}}
	for _, size := range []struct {
		tools  int
		target string
	}{{3_000, "≤ 20 ms"}, {30_000, "≤ 150 ms"}} {
		const servers = 10
		tools := harness.Must(exec.Command(generator, "-n", fmt.Sprint(size.tools/servers)).Output())
		var configs []upstream.Config
		for i := range servers {
			stubArgs := []string{"-catalog", harness.File(jsontext.Value(tools))}
			configs = append(configs, upstream.Config{Name: fmt.Sprint("s", i), Command: stub, Args: stubArgs})
		}
		options := upstream.Options{Dir: harness.Dir()}
		load := func() *upstream.Pool {
			pool := upstream.New(configs, options)
			pool.Wait(context.Background())
			pool.Close()
			for _, status := range pool.Status() {
				if status.Tools != size.tools/servers {
					harness.Check(fmt.Errorf("%+v", status))
				}
			}
			return pool
		}
		load()
		took := harness.Time(9, func(int) { load() })
		before := heap()
		pool := load()
		table.Add(size.tools, float64(servers*len(tools))/1e6, took, heap()-before, size.target)
		runtime.KeepAlive(pool)
	}
	table.Print()
}

func heap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

func eras(config string) {
	harness.Section("Bridging eras", "Wicket's processor time for one `call_tool` over stdio to a legacy server, by "+
		"the kind of client. A modern client that can answer questions has each call run where it could be parked.")
	table := harness.Table{{"Client", "Small result", "1 MB result"}}
	modern := func(capabilities string) string {
		return `,"_meta":{"` + mcp.MetaVersion + `":"` + mcp.Modern + `",` +
			`"` + mcp.MetaCapabilities + `":` + capabilities + `}`
	}
	kinds := [][2]string{
		{"2025-11-25", ""},
		{"2026-07-28", modern(`{}`)},
		{"2026-07-28, with elicitation", modern(`{"elicitation":{}}`)},
	}
	for _, kind := range kinds {
		client := harness.Serve(config, harness.Dir())
		cost := func(n int, arguments, want string) time.Duration {
			var before time.Duration
			for i := -10; i < n; i++ {
				if i == 0 {
					before = client.CPU()
				}
				params := `{"name":"call_tool","arguments":` + arguments + kind[1] + `}`
				result := harness.Must(client.Request("tools/call", params))
				expect(string(result), want)
			}
			return (client.CPU() - before) / time.Duration(n)
		}
		table.Add(kind[0],
			cost(10_000, `{"name":"s/echo","arguments":{"text":"marker"}}`, "marker"),
			cost(50, `{"name":"s/rows","detail":"full","arguments":{"bytes":1000000}}`, "last_row"))
		client.Close()
	}
	table.Print()
}

func largeResults(config string) {
	harness.Section("Very large results", "A result of JSON rows at `detail: full`, over stdio, in a new process "+
		"each. After each, a small call must be answered by the same server process.")
	table := harness.Table{{"Rows, MB", "Outcome", "Wicket's processor time", "Peak memory, MB", "Target"}}
	for _, size := range []struct {
		megabytes             int
		want, outcome, target string
	}{
		{50, "last_row", "whole", "≤ 200 MB"},
		{120, "larger than the limit", "refused, naming the limit", "the server stays usable"},
	} {
		client := harness.Serve(config, harness.Dir())
		pid := func() string { return client.Call("call_tool", `{"name":"s/pid"}`) }
		first, before := pid(), client.CPU()
		const rows = `{"name":"call_tool","arguments":{"name":"s/rows","detail":"full","arguments":{"bytes":%d}}}`
		result := harness.Must(client.Request("tools/call", fmt.Sprintf(rows, size.megabytes*1e6)))
		expect(string(result), size.want)
		table.Add(size.megabytes, size.outcome, client.CPU()-before, client.Megabytes("VmHWM"), size.target)
		expect(pid(), first)
		client.Close()
	}
	table.Print()
}

func expect(got, want string) {
	if !strings.Contains(got, want) {
		harness.Check(fmt.Errorf("got %.300s, which lacks %q", got, want))
	}
}
