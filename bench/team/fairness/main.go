// Command fairness measures how much one caller's load slows another workspace's calls.
package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/bench/team/replica"
)

const (
	idleTime   = time.Second
	loadedTime = 4 * time.Second
	pause      = 10 * time.Millisecond
	docBytes   = 270_000
)

// A call is an operation with its arguments.
type call struct{ name, arguments string }

// A load is one call that a number of clients repeat, and the calls of another workspace that are timed beside it.
type load struct {
	label   string
	clients int
	setUp   []call
	call    call
	probes  []call
}

func main() {
	harness.Main(func() {
		harness.Section("Fairness", "One caller repeats a call from many connections over HTTP. "+
			"Beside it, a caller in another workspace makes each call of its own 10 ms after the last, for 4 s. "+
			"The target for its 95th percentile is three times the idle figure plus 50 ms. "+
			"The clients, Wicket and PostgreSQL share the cores.")
		table := harness.Table{{
			"Store", "Load", "Other workspace's call",
			"Idle p95", "Loaded p95", "Target", "Slowest", "`/readyz` not 200",
		}}
		for _, l := range loads() {
			measure(&table, "SQLite", "", l)
			if server := os.Getenv("WICKET_TEST_POSTGRES"); server != "" {
				store, drop := replica.NewSchema(server)
				measure(&table, "PostgreSQL", store, l)
				drop()
			}
		}
		table.Print()
	})
}

func loads() []load {
	const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
	doc := harness.Must(json.Marshal(map[string]string{"title": "Large", "body": document()}))
	upsert := call{"docs/upsert", string(doc)}
	small := []call{{"memory/list", `{}`}, {"tasks/upsert", `{"title":"Small"}`}}
	return []load{{
		label:   "48 × `docs/upsert` of 270 KB",
		clients: 48,
		call:    upsert,
		probes:  small,
	}, {
		label:   "48 × `docs/search` in 5 MB",
		clients: 48,
		setUp:   slices.Repeat([]call{upsert}, 20),
		call:    call{"docs/search", `{"query":"word1 word22 word333 word4444 section"}`},
		probes:  small,
	}, {
		label:   "8 × endless `database/query`",
		clients: 8,
		call:    call{"database/query", `{"sql":"` + endless + `"}`},
		probes:  []call{{"database/query", `{"sql":"SELECT 1"}`}},
	}}
}

// document returns Markdown in sections, with a vocabulary of 5,000 words.
func document() string {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for section := 1; text.Len() < docBytes; section++ {
		fmt.Fprintf(&text, "\n\n## Section %d\n\n", section)
		for range 150 {
			fmt.Fprintf(&text, "word%d ", random.IntN(5000))
		}
	}
	return text.String()
}

func measure(table *harness.Table, storeName, store string, l load) {
	config, data, address := harness.File(map[string]string{"store": store}), harness.Dir(), replica.FreeAddress()
	busyToken := replica.Run(config, data, "token", "create", "busy")
	otherToken := replica.Run(config, data, "token", "create", "other")
	server := replica.Start(config, data, address)
	busy, other := replica.Connect(address, busyToken), replica.Connect(address, otherToken)
	for _, c := range l.setUp {
		harness.Must(busy.Call(c.name, c.arguments))
	}
	idle := probe(other, l.probes, idleTime)

	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for range l.clients {
		running.Go(func() {
			for ctx.Err() == nil {
				if _, err := busy.Call(l.call.name, l.call.arguments); ctx.Err() == nil && !timedOut(err) {
					harness.Check(err)
				}
			}
		})
	}
	var unready atomic.Int64
	running.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(10 * pause) {
			if !isReady(address) && ctx.Err() == nil {
				unready.Add(1)
			}
		}
	})
	loaded := probe(other, l.probes, loadedTime)
	stop()
	// Draining would wait for all of the load.
	harness.Check(server.Cmd.Process.Kill())
	server.Stop()
	running.Wait()

	for i, c := range l.probes {
		target := 3*p95(idle[i]) + 50*time.Millisecond
		table.Add(storeName, l.label, "`"+c.name+"`",
			p95(idle[i]), p95(loaded[i]), target, slices.Max(loaded[i]), unready.Load())
	}
}

// timedOut reports whether an endless query ended as it must.
func timedOut(err error) bool { return err != nil && strings.Contains(err.Error(), "SQL") }

// probe repeats each call for a time, side by side, and returns how long each run took.
func probe(session *replica.Session, calls []call, duration time.Duration) [][]time.Duration {
	times := make([][]time.Duration, len(calls))
	var running sync.WaitGroup
	for i, c := range calls {
		running.Go(func() {
			for end := time.Now().Add(duration); time.Now().Before(end); time.Sleep(pause) {
				start := time.Now()
				if _, err := session.Call(c.name, c.arguments); !timedOut(err) {
					harness.Check(err)
				}
				times[i] = append(times[i], time.Since(start))
			}
		})
	}
	running.Wait()
	return times
}

func isReady(address string) bool {
	response, err := http.Get("http://" + address + "/readyz")
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

func p95(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)*95/100]
}
