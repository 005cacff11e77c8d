// Command files measures the files domain: the cost of the tool list, reads and
// edits beside the reference server, round trips, CSV, and commits that are killed.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/search/tokens"
)

type params = map[string]any

const hello = `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`

func main() {
	onlyKills := flag.Bool("kills", false, "run only the killed commits")
	onlyTables := flag.Bool("tables", false, "run only the CSV imports and exports")
	flag.Parse()
	harness.Main(func() {
		if *onlyTables {
			tables()
			return
		}
		if !*onlyKills {
			facades()
			besideThePeer()
			roundTrips()
			tables()
		}
		kills()
	})
}

// A project is a root, with a config and a data folder for it.
type project struct{ root, config, data string }

func newProject(maxTokens int) project {
	root := harness.Dir()
	settings := params{"files": params{"roots": []string{root}}, "results": params{"maxTokens": maxTokens}}
	return project{root, harness.File(settings), harness.Dir()}
}

// whole is a size of result at which nothing is shortened.
const whole = 100_000_000

func (p project) write(name, text string) {
	harness.Check(os.MkdirAll(filepath.Dir(filepath.Join(p.root, name)), 0o755))
	harness.Check(os.WriteFile(filepath.Join(p.root, name), []byte(text), 0o644))
}

func (p project) read(name string) string {
	return string(harness.Must(os.ReadFile(filepath.Join(p.root, name))))
}

// source returns about size bytes that look like code, the same for one seed.
func source(seed, size int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	words := strings.Fields("user order total index buffer result client request value count limit offset")
	word := func() string { return words[random.IntN(len(words))] }
	var text strings.Builder
	for text.Len() < size {
		const statement = "\t%s%d := %s.%s(%q, %d)\n"
		fmt.Fprintf(&text, statement, word(), random.IntN(1000), word(), word(), word(), random.IntN(100000))
	}
	return text.String()
}

func facades() {
	harness.Section("The workspace's tool list",
		"Tokens (o200k) of each tool's name, description and input schema, with no config.")
	c := harness.Serve(harness.File(params{}), harness.Dir())
	defer c.Close()
	var info struct {
		Instructions string `json:"instructions"`
	}
	harness.Check(json.Unmarshal(harness.Must(c.Request("initialize", hello)), &info))
	nine, all := 0, tokens.Count(info.Instructions)
	for name, tool := range c.Tools() {
		all += tokens.Count(tool)
		if slices.Contains(config.WorkspaceDomains(), name) {
			nine += tokens.Count(tool)
		}
	}
	harness.Table{
		{"What", "Tokens", "Target"},
		{"The nine facades", nine, "≤ 900"},
		{"The whole list, with `instructions`", all, "≤ 1,300"},
	}.Print()
}

// A fileServer reads and edits one file, by its own tools.
type fileServer struct {
	start func() *exec.Cmd
	read  func(path string) params
	edit  func(path, old, replacement string) params
}

func besideThePeer() {
	harness.Section("Files", "Medians of 40 calls over stdio, taking turns with "+
		"`@modelcontextprotocol/server-filesystem` 2026.8.31. Wicket is set to return the whole file; by default it "+
		"stops at 32 KB. Its edit also waits for the disk to hold the file, the audit record and the undo record; "+
		"the peer's waits for nothing.")
	p := newProject(whole)
	call := func(tool string, arguments params) params { return params{"name": tool, "arguments": arguments} }
	servers := []fileServer{{
		func() *exec.Cmd { return harness.Command(p.config, p.data, "serve") },
		func(path string) params { return call("files", params{"cmd": "get", "params": params{"path": path}}) },
		func(path, old, replacement string) params {
			return call("files", params{"cmd": "edit", "params": params{"path": path, "old": old, "new": replacement}})
		},
	}}
	table := harness.Table{{"What", "Wicket", "Target"}}
	peer := harness.Data("server-filesystem", "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js")
	if peer != "" {
		table = harness.Table{{"What", "Wicket", "server-filesystem", "Times faster", "Target"}}
		servers = append(servers, fileServer{
			func() *exec.Cmd { return exec.Command("node", peer, p.root) },
			func(path string) params { return call("read_text_file", params{"path": path}) },
			func(path, old, replacement string) params {
				edits := []params{{"oldText": old, "newText": replacement}}
				return call("edit_file", params{"path": path, "edits": edits})
			},
		})
	}
	var clients []*harness.Client
	for _, s := range servers {
		clients = append(clients, harness.Start(s.start()))
		defer clients[len(clients)-1].Close()
	}
	for _, size := range []struct {
		name, target string
		bytes        int
	}{{"1 MB", "≥ 2 ×", 1_000_000}, {"10 KB", "", 10_000}} {
		for _, verb := range []string{"Read", "Edit"} {
			p.write("f", source(1, size.bytes/2)+"mark 0;\n"+source(2, size.bytes/2))
			path, marks, times := filepath.Join(p.root, "f"), 0, make([][]time.Duration, len(servers))
			for range 40 {
				for i, s := range servers {
					request := s.read(path)
					if verb == "Edit" {
						request = s.edit(path, fmt.Sprintf("mark %d;", marks), fmt.Sprintf("mark %d;", marks+1))
						marks++
					}
					times[i] = append(times[i], harness.Time(1, func(int) {
						reply := harness.Must(clients[i].Request("tools/call", request))
						expect(verb == "Edit" || len(reply) > size.bytes, "a read was cut short")
					}))
				}
			}
			expect(strings.Contains(p.read("f"), fmt.Sprintf("mark %d;", marks)), "an edit was lost")
			row := []any{verb + " " + size.name, harness.Median(times[0])}
			if len(servers) > 1 {
				ours, peers := harness.Median(times[0]), harness.Median(times[1])
				row = append(row, peers, float64(peers)/float64(ours))
			}
			table.Add(append(row, size.target)...)
		}
	}
	row := []any{"Of ten parallel edits to one file, kept"}
	for _, s := range servers {
		row = append(row, parallelEdits(p, s))
	}
	table.Add(append(append(row, slices.Repeat([]any{""}, len(servers)-1)...), "10")...)
	table.Print()
}

// parallelEdits sends ten edits without waiting, and counts those in the file afterwards.
func parallelEdits(p project, s fileServer) int {
	p.write("ten", "a0\na1\na2\na3\na4\na5\na6\na7\na8\na9\n")
	cmd := s.start()
	cmd.Stderr = nil
	in, out := harness.Must(cmd.StdinPipe()), jsontext.NewDecoder(harness.Must(cmd.StdoutPipe()))
	harness.Check(cmd.Start())
	harness.Must(io.WriteString(in, `{"jsonrpc":"2.0","id":"i","method":"initialize","params":`+hello+"}\n"))
	harness.Must(out.ReadValue())
	requests := `{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n"
	for i := range 10 {
		edit := s.edit(filepath.Join(p.root, "ten"), fmt.Sprint("a", i), fmt.Sprint("b", i))
		message := params{"jsonrpc": "2.0", "id": i, "method": "tools/call", "params": edit}
		requests += string(harness.Must(json.Marshal(message))) + "\n"
	}
	harness.Must(io.WriteString(in, requests))
	for range 10 {
		harness.Must(out.ReadValue())
	}
	harness.Check(cmp.Or(in.Close(), cmd.Wait()))
	return strings.Count(p.read("ten"), "b")
}

func expect(ok bool, fault string) {
	if !ok {
		harness.Check(errors.New(fault))
	}
}
