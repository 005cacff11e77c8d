package main

import (
	"errors"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"wicket.example/wicket/bench/harness"
)

func (b bench) startUp() {
	harness.Section("Start-up and memory", "From starting `wicket serve` to the reply, with the catalogs saved by an "+
		"earlier run; medians of 15 starts. Memory is the resident set a moment after the first search. Its private "+
		"part leaves out the pages of the binary, which all Wicket processes share.")
	table := harness.Table{{"Config", "First `tools/list`", "First search", "Memory, MB", "Private, MB", "Targets"}}
	for _, c := range []struct {
		label, targets string
		tools          int
	}{
		{"The nine workspace domains", "≤ 10 ms", 0},
		{"100 tools", "≤ 15 ms; ≤ 25 MB", 100},
		{"3,000 tools", "≤ 15 ms; ≤ 55 ms; ≤ 25 MB", 3000},
		{"30,000 tools", "search ≤ 0.5 s; ≤ 100 MB", 30000},
	} {
		config, query, data := map[string]any{}, "roundtrip_start", harness.Dir()
		if c.tools > 0 {
			config["mcpServers"], query = b.generated(c.tools), "zebrafish"
		}
		serve := harness.Command(harness.File(config), data, "serve").Args
		var lists, searches []time.Duration
		var memory, private []float64
		for i := range 16 {
			start := time.Now()
			client := harness.Start(exec.Command(serve[0], serve[1:]...))
			client.Tools()
			lists = append(lists, time.Since(start))
			if !strings.Contains(client.Call("find_tool", map[string]string{"query": query}), "/"+query+"(") {
				harness.Check(errors.New("the search missed " + query))
			}
			searches = append(searches, time.Since(start))
			if i%5 == 1 {
				time.Sleep(300 * time.Millisecond)
				memory = append(memory, client.Megabytes("VmRSS"))
				private = append(private, client.Megabytes("RssAnon"))
			}
			client.Close()
		}
		table.Add(c.label, harness.Median(lists[1:]), harness.Median(searches[1:]),
			harness.Median(memory), harness.Median(private), c.targets)
	}
	table.Print()
	initialization()
}

// initialization prints what a start spends before main, by Go's own trace.
func initialization() {
	parts := []string{"santhosh-tekuri/jsonschema", "cel-go and protobuf", "All other packages"}
	times := make([][15]time.Duration, len(parts))
	line := regexp.MustCompile(`(?m)^init (\S+) @\S+ ms, (\S+) ms clock`)
	for run := range len(times[0]) {
		version := exec.Command(harness.Binary(), "version")
		version.Env = []string{"GODEBUG=inittrace=1"}
		for _, m := range line.FindAllStringSubmatch(string(harness.Must(version.CombinedOutput())), -1) {
			part := 2
			if strings.Contains(m[1], parts[0]) {
				part = 0
			} else if strings.HasPrefix(m[1], "cel.dev/") || strings.HasPrefix(m[1], "google.golang.org/") {
				part = 1
			}
			times[part][run] += harness.Must(time.ParseDuration(m[2] + "ms"))
		}
	}
	table := harness.Table{{"Initialized before `main`, at every start", "Time"}}
	for i, part := range parts {
		table.Add(part, harness.Median(times[i][:]))
	}
	table.Print()
}
