package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/bench/team/replica"
)

const rounds = 5

// A subject is a way to reach the stub. Peers are read from the JSON list in
// the file $WICKET_BENCH_PEERS.
type subject struct {
	Name string `json:"name"`
	// Drive ends drive's command line: "--" and a command, after any "-url URL".
	Drive []string `json:"drive"`
	// Tool and Arguments make a call, with $TOOL and $ARGS for the stub's own.
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
	// NoLarge is for a peer that cannot pass 1 MB.
	NoLarge bool `json:"noLarge"`
}

type workload struct {
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
	Expect    string         `json:"expect"`
	N         int            `json:"n"`
	C         int            `json:"c"`
}

type run struct {
	P50    float64 `json:"p50_ms"`
	PerSec float64 `json:"calls_per_s"`
	CPU    float64 `json:"cpu_ms_per_call"`
}

func (s subject) workload(tool, arguments, expect string, n, c int) workload {
	fill := strings.NewReplacer("$TOOL", tool, "$ARGS", arguments).Replace
	return workload{fill(s.Tool), jsontext.Value(fill(s.Arguments)), expect, n, c}
}

// drive returns the runs of small calls, of 16 at once and of 1 MB results.
func (b bench) drive(s subject) []run {
	small := s.workload("stub_echo", `{"text":"hello","id":7}`, "hello", 10000, 1)
	runs := []workload{small, s.workload("stub_echo", `{"text":"hello","id":7}`, "hello", 20000, 16)}
	if !s.NoLarge {
		runs = append(runs, s.workload("stub_rows", `{"bytes":1000000}`, "last_row", 30, 1))
	}
	plan := harness.File(map[string][]workload{"ready": {small}, "runs": runs})
	args := append([]string{"-plan", plan, "-budget", "1s"}, s.Drive...)
	out, err := exec.Command(filepath.Join(b.tools, "drive"), args...).Output()
	if err != nil {
		harness.Check(fmt.Errorf("%s: %w\n%s", s.Name, err, out))
	}
	var report struct {
		Runs []run `json:"runs"`
	}
	harness.Check(json.Unmarshal(out, &report))
	return append(report.Runs, run{})
}

func (b bench) calls() {
	harness.Section("Calls through the gateway", "mcpbench's `drive` calls a stub server, directly and through each "+
		"gateway, over stdio unless marked. Wicket has ten stubs behind `call_tool`, with scopes, validation and "+
		"audit on, and returns the 1 MB whole. CPU is the gateway's own. Medians of five interleaved rounds; in "+
		"brackets, against the direct stub.")
	servers := b.generated(100)
	stub := append([]string{servers["s0"].Command}, servers["s0"].Args...)
	through := func(name string, servers map[string]server) subject {
		return subject{
			Name:      name,
			Drive:     append([]string{"--"}, wicket(servers, harness.Dir()).Args...),
			Tool:      "call_tool",
			Arguments: `{"name":"s0/$TOOL","arguments":$ARGS,"detail":"full"}`,
		}
	}
	// drive sends no token. bench/team/load measures with one.
	web, address := through("Wicket, 100 tools, HTTP", servers), replica.FreeAddress()
	web.Drive = slices.Concat([]string{"-url", "http://" + address + "/mcp"},
		web.Drive, []string{"--http", address, "--no-auth"})
	proxy := harness.Build("wicket.example/wicket/bench/gateway/sdkproxy")
	subjects := []subject{
		{Name: "Direct", Drive: append([]string{"--"}, stub...), Tool: "$TOOL", Arguments: "$ARGS"},
		through("Wicket, 100 tools", servers),
		through("Wicket, 17,570 tools", b.generated(17570)),
		web,
		{
			Name:      "A plain proxy on the official Go SDK",
			Drive:     append([]string{"--", proxy}, stub...),
			Tool:      "$TOOL",
			Arguments: "$ARGS",
		},
	}
	if file := os.Getenv("WICKET_BENCH_PEERS"); file != "" {
		var peers []subject
		harness.Check(json.Unmarshal(harness.Must(os.ReadFile(file)), &peers))
		subjects = append(subjects, peers...)
	}
	reports := make([][][]run, len(subjects))
	for range rounds {
		for i, s := range subjects {
			reports[i] = append(reports[i], b.drive(s))
		}
	}
	cell := func(subject int, pick func([]run) float64, format func(value, ratio float64) string) string {
		median := func(i int) float64 {
			var values []float64
			for _, runs := range reports[i] {
				values = append(values, pick(runs))
			}
			return harness.Median(values)
		}
		if median(subject) == 0 {
			return "fails"
		}
		return format(median(subject), median(subject)/median(0))
	}
	times := func(ms, ratio float64) string {
		return fmt.Sprintf("%s (%.1f×)", harness.Format(time.Duration(ms*1e6)), ratio)
	}
	share := func(n, ratio float64) string { return fmt.Sprintf("%s (%.0f%%)", harness.Format(n), 100*ratio) }
	table := harness.Table{{"", "Small call", "Its CPU", "Calls a second, 16 at once", "1 MB result"}}
	for i, s := range subjects {
		table.Add(s.Name,
			cell(i, func(r []run) float64 { return r[0].P50 }, times),
			cell(i, func(r []run) float64 { return r[0].CPU }, times),
			cell(i, func(r []run) float64 { return r[1].PerSec }, share),
			cell(i, func(r []run) float64 { return r[2].P50 }, times))
	}
	table.Add("Target", "", "≤ 3×", "≥ 30%", "≤ 3×")
	table.Print()
}
