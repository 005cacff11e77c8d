// Command autosar measures the AUTOSAR pack through the real binary.
package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/bench/model/sample"
	"wicket.example/wicket/internal/search/tokens"
)

func main() {
	harness.Main(func() {
		scale()
		roundTrips()
	})
}

func run(args ...string) time.Duration { return sample.Run("autosar", args...) }

func serve(dir string, roots ...string) *harness.Client {
	type object = map[string]any
	config := object{"domains": []string{}, "files": object{"roots": roots}, "model": object{"dir": dir, "pack": "autosar", "review": "agent"}}
	return harness.Serve(harness.File(config), harness.Dir())
}

type reply struct {
	Data struct {
		ID       string `json:"id"`
		Baseline string `json:"baseline"`
		Created  int    `json:"created"`
	} `json:"data"`
}

func parse(text string) (r reply) {
	harness.Check(json.Unmarshal([]byte(text), &r))
	return r
}

func scale() {
	harness.Section("AUTOSAR", "The model has 1,000 components of four ports and two runnables, 1,000 interfaces and 2,000 connectors. "+
		"Commands are new processes that write to an empty folder; each time is the median of three. The import is run once, staged and committed.")
	table := harness.Table{{"What", "Measured", "Processor time", "Target"}}
	dir := sample.Vehicle(1000)
	timed := func(what, target string, args ...string) {
		var cpu []time.Duration
		wall := harness.Time(3, func(int) {
			all := append([]string{"--dir", dir}, args...)
			if args[0] == "build" {
				all = append(all, "--out", harness.Dir())
			}
			cpu = append(cpu, run(all...))
		})
		table.Add(what, wall, harness.Median(cpu), target)
	}
	timed("validate", "≤ 1 s", "validate")
	timed("build the ARXML", "≤ 2 s", "build", "--only", "arxml")
	timed("build the ARXML, docs and 52 diagrams", "", "build")

	client := serve(dir)
	baseline := parse(client.Call("read", `{}`)).Data.Baseline
	const runs = 21
	used := client.CPU()
	staging := harness.Time(runs, func(i int) {
		client.Call("change_set", fmt.Sprintf(`{"baseline":%q,"operations":[{"op":"create","at":"component/C5/ports/P%d","value":{"requires":"I7"}}]}`, baseline, i))
	})
	table.Add("stage a new port, while serving", staging, (client.CPU()-used)/runs, "≤ 50 ms")
	overview, largest := tokens.Count(client.Call("discover", `{}`)), tokens.Count(client.Call("discover", `{"at":"component"}`))
	client.Close()

	file := sample.ARXML(3800)
	size := harness.Must(os.Stat(file)).Size()
	client = serve(harness.Dir(), filepath.Dir(file))
	var created int
	wall := harness.Time(1, func(int) {
		staged := parse(client.Facade("model", "import", map[string]any{"files": []string{file}})).Data
		client.Call("change_set", map[string]string{"commit": staged.ID})
		created = staged.Created
	})
	table.Add(fmt.Sprintf("import one file of %d MB (%s elements)", size/1e6, harness.Format(created)), wall, client.CPU(), "≤ 10 s")
	table.Add("peak memory of that import", fmt.Sprintf("%.0f MB", client.Megabytes("VmHWM")), "", "≤ 1,000 MB")
	client.Close()
	table.Add("`discover`: the overview", fmt.Sprint(overview, " tokens"), "", "≤ 500")
	table.Add("`discover`: the largest kind, component", fmt.Sprint(largest, " tokens"), "", "≤ 900")
	table.Print()
}

func roundTrips() {
	if harness.Data("arxml") == "" {
		return
	}
	harness.Section("AUTOSAR round trips", "Public models from cogu/autosar and py-armodel are imported, built and imported again. "+
		"Each count is of the XML tags in the original, then in the build without its stand-ins for externals. The target is equal counts and the same model.")
	table := harness.Table{{"Model", "Components", "Ports", "Runnables", "Connectors", "Same YAML again"}}
	for _, name := range []string{"cogu-autosar/demo-system", "cogu-autosar/parameter", "py-armodel"} {
		originals := harness.Must(filepath.Glob(filepath.Join(harness.Data("arxml", name), "*.arxml")))
		first, out, second := harness.Dir(), harness.Dir(), harness.Dir()
		run(append([]string{"import", "--yes", "--dir", first}, originals...)...)
		run("build", "--dir", first, "--out", out)
		built := harness.Must(filepath.Glob(filepath.Join(out, "arxml", "*.arxml")))
		run(append([]string{"import", "--yes", "--dir", second}, built...)...)
		row := []any{name}
		for _, tag := range []string{`[A-Z-]*SW-COMPONENT-TYPE`, `P?R?-PORT-PROTOTYPE`, `RUNNABLE-ENTITY`, `[A-Z-]*SW-CONNECTOR`} {
			row = append(row, fmt.Sprint(count(originals, tag), " → ", count(built, tag)))
		}
		table.Add(append(row, map[bool]string{true: "yes", false: "no"}[maps.EqualFunc(files(first), files(second), bytes.Equal)])...)
	}
	table.Print()
}

func count(paths []string, tag string) (n int) {
	pattern := regexp.MustCompile("</" + tag + ">")
	for _, path := range paths {
		if !strings.HasSuffix(path, "Externals.arxml") {
			n += len(pattern.FindAll(harness.Must(os.ReadFile(path)), -1))
		}
	}
	return n
}

func files(dir string) map[string][]byte {
	all := map[string][]byte{}
	for _, pattern := range []string{"*.yaml", "*/*.yaml"} {
		for _, path := range harness.Must(filepath.Glob(filepath.Join(dir, pattern))) {
			all[strings.TrimPrefix(path, dir)] = harness.Must(os.ReadFile(path))
		}
	}
	return all
}
