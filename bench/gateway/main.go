// Command gateway measures what Wicket costs in front of other servers: tokens,
// time for a call, time to start, and memory.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"wicket.example/wicket/bench/harness"
)

func main() {
	harness.Main(func() {
		tools := harness.Data("mcpbench")
		if tools == "" {
			return
		}
		b := bench{tools}
		harness.RunParts(
			harness.Part{Name: "tokens", Run: b.tokens},
			harness.Part{Name: "calls", Run: b.calls},
			harness.Part{Name: "start", Run: b.startUp},
			harness.Part{Name: "operations", Run: b.operations})
	})
}

// A bench has the folder of mcpbench's programs: stub, drive and gencat.
type bench struct{ tools string }

type server struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

func (b bench) stub(catalog string, flags ...string) server {
	return server{filepath.Join(b.tools, "stub"), append(flags, "-catalog", catalog)}
}

// generated returns ten stubs with n made-up tools between them. The first also
// has the stub's own tools, and the last ends with one named zebrafish.
func (b bench) generated(n int) map[string]server {
	servers := map[string]server{}
	for i := range 10 {
		gencat := exec.Command(filepath.Join(b.tools, "gencat"), "-n", strconv.Itoa(n/10), "-seed", strconv.Itoa(i+1))
		if i == 9 {
			gencat.Args = append(gencat.Args, "-needle", "zebrafish")
		}
		catalog := filepath.Join(harness.Dir(), "tools.json")
		harness.Check(os.WriteFile(catalog, harness.Must(gencat.Output()), 0o600))
		servers[fmt.Sprint("s", i)] = b.stub(catalog, fmt.Sprint("-extras=", i == 0))
	}
	return servers
}

// wicket returns the command that serves servers, under a profile with scopes to check.
func wicket(servers map[string]server, data string) *exec.Cmd {
	config := harness.File(map[string]any{"mcpServers": servers, "profiles": map[string]any{
		"bench": map[string][]string{"allow": {"memory/*", "s*/*"}, "deny": {"*/delete_*"}, "ask": {"*/export_*"}},
	}, "http": map[string]map[string]int{"limits": {"perSecond": 1_000_000}}})
	return harness.Command(config, data, "serve", "--profile", "bench")
}
