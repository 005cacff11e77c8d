// Command soak looks for leaks in a server whose upstreams and clients misbehave. It runs on Linux.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/bench/team/replica"
	"wicket.example/wicket/internal/mcp/mcptest"
)

// rest outlasts every timeout, so that what is counted after it is not a call under way.
const rest = 6 * time.Second

func main() {
	mcptest.Main()
	length := flag.Duration("for", 10*time.Minute, "how long the load lasts")
	flooding := flag.Bool("flood", false, "be the upstream that floods")
	flag.Parse()
	if *flooding {
		flood()
		return
	}
	harness.Main(func() { soak(*length) })
}

func soak(length time.Duration) {
	remote := httptest.NewServer(http.HandlerFunc(unreliable))
	defer remote.Close()
	api := httptest.NewServer(http.HandlerFunc(unreliableAPI))
	defer api.Close()
	settings := func(version string) any {
		shop := map[string]any{
			"spec":    api.URL + "/openapi.json",
			"headers": map[string]string{"X-Version": version},
			"timeout": "2s",
		}
		return map[string]any{"mcpServers": upstreams(remote.URL, version), "apis": map[string]any{"shop": shop}}
	}
	config := harness.File(settings("version-0"))
	data, address := harness.Dir(), replica.FreeAddress()
	token := replica.Run(config, data, "token", "create", "soak")
	server, began := replica.Start(config, data, address), time.Now()
	defer server.Stop()

	c, chats := client{address, token}, startChats()
	changes := trouble{"The config breaks, and changes a server and an API", reloaded, time.Second,
		reload(config, settings, func(name, arguments string) string { return c.call(patient, "", name, arguments) })}
	troubles := slices.Concat(troubles(c), scriptTroubles(c), apiTroubles(c), []trouble{changes}, chats.troubles())
	made, wrong := make([]int, len(troubles)), make([]atomic.Int64, len(troubles))
	counts := harness.Table{
		{"After"},
		{"Goroutines"},
		{"Descriptors"},
		{"Child processes"},
		{"Heap goal, MB"},
		{"Resident MB"},
		{"A chat's descriptors"},
		{"A chat's resident MB"},
		{"A host's descriptors"},
		{"A host's resident MB"},
	}
	var elapsed time.Duration
	for _, until := range []time.Duration{length / 10, length / 2, length} {
		ctx, cancel := context.WithTimeout(context.Background(), until-elapsed)
		var all sync.WaitGroup
		for i, t := range troubles {
			all.Go(func() {
				for ; ctx.Err() == nil; pause(ctx, t.pause) {
					made[i]++
					if reply := t.cause(); !strings.Contains(reply, t.want) && wrong[i].Add(1) <= 3 {
						fmt.Fprintf(os.Stderr, "%s: %.400s\n", t.name, reply)
					}
				}
			})
		}
		all.Wait()
		cancel()
		time.Sleep(rest)
		elapsed = until
		metric, pid := metrics(address), server.Cmd.Process.Pid
		host := &harness.Client{Cmd: &exec.Cmd{Process: chats.hosts()["common"]}}
		heapGoal := metric["go_memstats_next_gc_bytes"] / (1 << 20)
		row := []any{
			until,
			metric["go_goroutines"],
			descriptors(&server.Client),
			children(pid),
			heapGoal,
			server.Megabytes("VmRSS"),
			descriptors(chats.staying),
			chats.staying.Megabytes("VmRSS"),
			descriptors(host),
			host.Megabytes("VmRSS"),
		}
		for i, count := range row {
			counts[i] = append(counts[i], count)
		}
		fmt.Fprintln(os.Stderr, counts)
	}
	share := 100 * server.CPU().Seconds() / time.Since(began).Seconds()
	server.Stop()
	chats.stop()

	harness.Section("Soak", fmt.Sprintf("One server over HTTP, a chat over stdio and the host of a shared server meet "+
		"all of these at once for %v, and are measured after %v of rest. Target: every count flat. The server used "+
		"%.1f%% of one core. Once all were stopped, %d processes were left.",
		length, rest, share, children(server.Cmd.Process.Pid)))
	counts.Print()
	table := harness.Table{{"Trouble", "Times", "Wrong replies"}}
	for i, t := range troubles {
		table.Add(t.name, made[i], wrong[i].Load())
	}
	table.Print()
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

func descriptors(of *harness.Client) int {
	return len(harness.Must(os.ReadDir(fmt.Sprintf("/proc/%d/fd", of.Cmd.Process.Pid))))
}

func metrics(address string) map[string]float64 {
	response, err := http.Get("http://" + address + "/metrics")
	harness.Check(err)
	defer response.Body.Close()
	values := map[string]float64{}
	for line := range strings.Lines(string(harness.Must(io.ReadAll(response.Body)))) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		values[name], _ = strconv.ParseFloat(value, 64)
	}
	return values
}

// children counts a process's children, zombies included, and the upstreams' processes wherever they hang.
func children(parent int) (count int) {
	self := harness.Must(os.Executable())
	for _, dir := range harness.Must(filepath.Glob("/proc/[0-9]*")) {
		status, _ := os.ReadFile(dir + "/status")
		program, _ := os.Readlink(dir + "/exe")
		isChild := strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", parent))
		if isChild || program == self && dir != fmt.Sprint("/proc/", os.Getpid()) {
			count++
		}
	}
	return count
}
