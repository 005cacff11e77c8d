// Command load measures calls over HTTP, with tokens and the audit log on.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/bench/team/replica"
	"wicket.example/wicket/internal/mcp/rawjson"
)

const clients = 16

func main() {
	total := flag.Int("calls", 1_000_000, "the read calls over which memory is watched")
	flag.Parse()
	harness.Main(func() {
		if tools := harness.Data("mcpbench"); tools != "" {
			measure(tools, *total)
		}
	})
}

func measure(tools string, total int) {
	harness.Section("HTTP", "Sixteen clients with one token call a stub's echo tool through `call_tool`, under a "+
		"profile, with validation and the audit log on. The clients, Wicket and the stub share the cores. A write "+
		"waits for its audit record to be synced. The target is the rate of TBXark/mcp-proxy, with neither tokens "+
		"nor a log, on another machine; [the gateway's table](#calls-through-the-gateway) has both side by side.")
	direct := directRate(tools)
	table := harness.Table{{"Calls", "Audit log in", "A second", "Of direct", "Wicket's CPU, each", "Target"}}
	table.Add("Direct to the stub, on stdio", "", int(direct), "", "", "")
	var memory harness.Table

	stores := [][2]string{{"files", ""}}
	if server := os.Getenv("WICKET_TEST_POSTGRES"); server != "" {
		address, drop := replica.NewSchema(server)
		defer drop()
		stores = append(stores, [2]string{"PostgreSQL", address})
	}
	for _, store := range stores {
		func() {
			server, session, audited := start(tools, store[1])
			defer server.Stop()
			row := func(kind, tool string, n int, target string) {
				before := server.CPU()
				rate := run(session, tool, n)
				cpuPerCall := (server.CPU() - before) / time.Duration(n)
				table.Add(kind, store[0], int(rate), fmt.Sprintf("%.0f%%", 100*rate/direct), cpuPerCall, target)
			}
			reads, writes := total/10, total/100
			run(session, "stub_echo", clients)
			row("Reads", "stub_echo", reads, "≥ 19,900, or 13%")
			if store[1] == "" {
				memory = harness.Table{
					{"Read calls so far", reads},
					{"Resident MB (target: flat)", server.Megabytes("VmRSS")},
				}
				for range 3 {
					run(session, "stub_echo", 3*total/10)
					reads += 3 * total / 10
					memory[0], memory[1] = append(memory[0], reads), append(memory[1], server.Megabytes("VmRSS"))
				}
			}
			row("Writes", "put", writes, "")
			server.Stop()
			if got, want := audited(), fmt.Sprint(clients+reads+2*writes); got != want {
				panic("the audit log has " + got + " records, not " + want)
			}
		}()
	}
	table.Print()
	memory.Print()
}

// start also returns a function that verifies the audit log and counts its records.
func start(tools, store string) (*replica.Replica, *replica.Session, func() string) {
	put := map[string]any{"name": "put", "inputSchema": map[string]any{"type": "object"}}
	catalog := harness.File(map[string]any{"tools": []any{put}})
	config := harness.File(map[string]any{
		"mcpServers": map[string]any{"stub": map[string]any{
			"command": tools + "/stub",
			"args":    []string{"-extras", "-catalog", catalog},
		}},
		"profiles": map[string]any{"team": map[string]any{
			"allow": []string{"stub/*"},
			"deny":  []string{"*/stub_crash"},
		}},
		"store": store,
		"http":  map[string]any{"limits": map[string]any{"perSecond": 1_000_000}},
	})
	data, address := harness.Dir(), replica.FreeAddress()
	token := replica.Run(config, data, "token", "create", "bench", "--profile", "team")
	return replica.Start(config, data, address), replica.Connect(address, token), func() string {
		return string(rawjson.Get([]byte(replica.Run(config, data, "audit", "--verify", "--json")), "records"))
	}
}

// run makes n calls, and returns how many it made a second.
func run(session *replica.Session, tool string, n int) float64 {
	var made atomic.Int64
	var workers errgroup.Group
	began := time.Now()
	for range clients {
		workers.Go(func() error {
			for made.Add(1) <= int64(n) {
				if text, err := session.Call("stub/"+tool, `{"text":"hello"}`); !strings.Contains(text, "hello") {
					return cmp.Or(err, errors.New("the stub answered "+text))
				}
			}
			return nil
		})
	}
	harness.Check(workers.Wait())
	return float64(n) / time.Since(began).Seconds()
}

func directRate(tools string) float64 {
	var report struct {
		Runs []struct {
			Rate float64 `json:"calls_per_s"`
		} `json:"runs"`
	}
	drive := exec.Command(tools+"/drive", "-tool", "stub_echo", "-args", `{"text":"hello"}`, "-expect", "hello", "-n",
		"50000", "--", tools+"/stub", "-extras")
	harness.Check(json.Unmarshal(harness.Must(drive.Output()), &report))
	return report.Runs[len(report.Runs)-1].Rate
}
