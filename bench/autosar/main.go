// Command autosar measures the AUTOSAR pack through the real binary.
package main

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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
	config := object{
		"domains": []string{},
		"files":   object{"roots": roots},
		"model":   object{"dir": dir, "pack": "autosar", "review": "agent"},
	}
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
	harness.Section("AUTOSAR", "The model has 1,000 components of four ports and two runnables, 1,000 interfaces and "+
		"2,000 connectors. Commands are new processes that write to an empty folder; each time is the median of "+
		"three. The import is run once, staged and committed.")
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
		const addPort = `{"baseline":%q,"operations":[` +
			`{"op":"create","at":"component/C5/ports/P%d","value":{"requires":"I7"}}]}`
		client.Call("change_set", fmt.Sprintf(addPort, baseline, i))
	})
	table.Add("stage a new port, while serving", staging, (client.CPU()-used)/runs, "≤ 50 ms")
	overview := tokens.Count(client.Call("discover", `{}`))
	largest := tokens.Count(client.Call("discover", `{"at":"component"}`))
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
	label := fmt.Sprintf("import one file of %d MB (%s elements)", size/1e6, harness.Format(created))
	table.Add(label, wall, client.CPU(), "≤ 10 s")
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
	harness.Section("AUTOSAR round trips", "Public models from cogu/autosar and py-armodel are imported and built. "+
		"Each text and attribute is then sought at its place in the file of the same name.")
	table := harness.Table{{"Model", "Values and attributes", "Lost", "Added", "Target"}}
	for _, name := range []string{"cogu-autosar/demo-system", "cogu-autosar/parameter", "py-armodel"} {
		originals := harness.Must(filepath.Glob(filepath.Join(harness.Data("arxml", name), "*.arxml")))
		model, out := harness.Dir(), harness.Dir()
		run(append([]string{"import", "--yes", "--dir", model}, originals...)...)
		run("build", "--dir", model, "--out", out)
		var total, lost, added int
		for _, original := range originals {
			balance := map[string]int{}
			for _, value := range values(original) {
				balance[value]++
				total++
			}
			for _, value := range values(filepath.Join(out, "arxml", filepath.Base(original))) {
				balance[value]--
			}
			for _, n := range balance {
				lost, added = lost+max(n, 0), added+max(-n, 0)
			}
		}
		table.Add(name, total, lost, added, "0")
	}
	table.Print()
}

// values returns each text and attribute of a file, after the tags that lead to it.
func values(path string) (all []string) {
	decoder := xml.NewDecoder(bytes.NewReader(harness.Must(os.ReadFile(path))))
	var open []string
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return all
		}
		harness.Check(err)
		switch t := token.(type) {
		case xml.StartElement:
			open = append(open, t.Name.Local)
			for _, a := range t.Attr {
				all = append(all, fmt.Sprint(open, a))
			}
		case xml.CharData:
			if len(bytes.TrimSpace(t)) > 0 {
				all = append(all, fmt.Sprint(open, string(t)))
			}
		case xml.EndElement:
			open = open[:len(open)-1]
		}
	}
}
