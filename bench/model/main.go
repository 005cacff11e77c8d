// Command model measures the model domain: its cost in tokens, its edits of a
// real catalog, its speed on large ones, and each operation on each interface.
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/bench/model/sample"
	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/model"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/search/tokens"
)

func main() {
	harness.Main(func() {
		harness.Section("The model protocol",
			"Tokens are o200k tokens of the tools' definitions and of whole replies, through `wicket serve`.")
		cost()
		if dir := harness.Data("backstage", "complete"); dir != "" {
			fmt.Print("\nChange sets on a copy of a public Backstage catalog, with the agent as the reviewer.\n\n")
			edits(dir)
		}
		fmt.Print("\nGenerated Backstage catalogs of 10,000 elements, of about 600 bytes and 4 references each. " +
			"Loading is a whole run of `wicket model validate`. The rest are medians over stdio, with a person as " +
			"the reviewer; staging includes looking for edits made by hand, validating the whole model, and storing " +
			"the change set and its review.\n\n")
		speed()
		operations()
	})
}

type server struct {
	*harness.Client
	dir string
}

func configOf(dir, packName, review string) string {
	section := model.Config{Dir: dir, Pack: packName, Review: review}
	return harness.File(map[string]any{"domains": []string{}, "model": section})
}

func serve(dir, packName, review string) server {
	return server{harness.Serve(configOf(dir, packName, review), harness.Dir()), dir}
}

func decode[T any](text string) T {
	var reply envelope.Reply[T]
	harness.Check(json.Unmarshal([]byte(text), &reply))
	return reply.Data
}

func (s server) baseline() string {
	return decode[struct {
		Baseline string `json:"baseline"`
	}](s.Call("read", `{}`)).Baseline
}

func request(baseline string, operations ...string) string {
	return `{"baseline":"` + baseline + `","operations":[` + strings.Join(operations, ",") + `]}`
}

func (s server) change(operations ...string) pack.Outcome {
	staged := decode[pack.Outcome](s.Call("change_set", request(s.baseline(), operations...)))
	s.Call("change_set", `{"commit":"`+staged.ID+`"}`)
	return staged
}

func (s server) files() map[string]string {
	files := map[string]string{}
	harness.Check(filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(harness.Must(os.ReadFile(path)))
		}
		return err
	}))
	return files
}

func cost() {
	table := harness.Table{{
		"Pack",
		"The 4 tools (target ≤ 600)",
		"Same as the first pack's",
		"`discover` overview (≤ 500)",
		"Largest kind (≤ 900)",
	}}
	first := ""
	for _, p := range app.Packs() {
		s := serve(harness.Dir(), p.Name, "")
		tools, count, all := s.Tools(), 0, ""
		for _, name := range []string{"discover", "read", "change_set", "model"} {
			count, all = count+tokens.Count(tools[name]), all+tools[name]
		}
		if first == "" {
			first = all
		}
		largest := 0
		for _, kind := range harness.Must(p.Contract()).Kinds {
			largest = max(largest, tokens.Count(s.Call("discover", `{"at":"`+kind.Name+`"}`)))
		}
		table.Add(p.Name, count, yes(all == first), tokens.Count(s.Call("discover", `{}`)), largest)
		s.Close()
	}
	table.Print()
}

func yes(b bool) string { return map[bool]string{true: "yes", false: "no"}[b] }

func edits(original string) {
	dir := harness.Dir()
	harness.Check(os.CopyFS(dir, os.DirFS(original)))
	s := serve(dir, "backstage", model.ReviewAgent)
	defer s.Close()
	table := harness.Table{{"What", "Measured", "Target"}}
	validate := func() model.Validation { return decode[model.Validation](s.Facade("model", "validate", `{}`)) }
	v := validate()
	table.Add("Loading", fmt.Sprintf("%d elements, %d errors", v.Elements, v.Errors), "no error")

	before := s.files()
	s.change(`{"op":"update","at":"component/fnol-intake-service/spec/lifecycle","value":"deprecated"}`)
	table.Add("One update", fmt.Sprintf("%d line changed", differentLines(before, s.files())), "1 line")

	before = s.files()
	renamed := s.change(`{"op":"rename","at":"group/claims-engineering","to":"claims"}`)
	table.Add("A rename",
		fmt.Sprintf("1 operation, %d references rewritten, %d lines changed",
			len(renamed.Delta)-1, differentLines(before, s.files())),
		"1 operation")

	var batch []string
	for _, name := range unused(s, 5) {
		batch = append(batch, `{"op":"remove","at":"component/`+name+`"}`)
	}
	for i := range 18 {
		const spec = `{"type":"service","lifecycle":"experimental","owner":"claims","system":"fnol-system"}`
		batch = append(batch, fmt.Sprintf(`{"op":"create","at":"component/new-%d","value":{"spec":%s}}`, i, spec))
	}
	before = s.files()
	const badRemoval = `{"op":"remove","at":"system/fnol-system"}`
	_, err := s.Try("change_set", request(s.baseline(), append(batch[:23:23], badRemoval)...))
	untouched := maps.Equal(before, s.files())
	refused := fmt.Sprintf("refused: %s; every byte the same: %s", yes(err != nil), yes(untouched))
	table.Add("23 operations and a bad one", refused, "no byte changes")
	staged := s.change(batch...)
	v = validate()
	committed := fmt.Sprintf("1 review of %d changes, 1 commit; then %d elements, %d errors",
		len(staged.Delta), v.Elements, v.Errors)
	table.Add("23 operations (5 removals, 18 creates)", committed, "1 review, 1 commit")
	table.Print()
}

// unused returns components that nothing refers to.
func unused(s server, n int) (names []string) {
	all := decode[struct {
		Value []string `json:"value"`
	}](s.Call("read", `{"at":"component","detail":"minimal"}`)).Value
	for _, name := range all {
		about := `{"at":"component/` + name + `"}`
		if len(names) < n && decode[[]model.Dependent](s.Facade("model", "impact", about)) == nil {
			names = append(names, name)
		}
	}
	return names
}

func differentLines(before, after map[string]string) (count int) {
	for path, text := range before {
		old, now := strings.Split(text, "\n"), strings.Split(after[path], "\n")
		if len(old) != len(now) {
			harness.Check(errors.New(path + " has gained or lost lines"))
		}
		for i := range old {
			if old[i] != now[i] {
				count++
			}
		}
	}
	return count
}

func speed() {
	table := harness.Table{{
		"Files",
		"Load and validate (target ≤ 1 s)",
		"its CPU time",
		"Stage an update (≤ 50 ms)",
		"its CPU time",
		"Stage a rename",
		"Read one element (≤ 3 ms)",
		"Memory, MB",
	}}
	for _, files := range []int{1, 100, 10_000} {
		dir := sample.Catalog(10_000, files)
		var cpu []time.Duration
		load := harness.Time(3, func(int) { cpu = append(cpu, sample.Run("backstage", "validate", "--dir", dir)) })
		s := serve(dir, "backstage", "")
		baseline, used := s.baseline(), s.CPU()
		const runs = 21
		update := harness.Time(runs, func(i int) {
			const update = `{"op":"update","at":"component/service-%d/spec/lifecycle","value":"deprecated"}`
			s.Call("change_set", request(baseline, fmt.Sprintf(update, 1000+400*i)))
		})
		used = (s.CPU() - used) / runs
		rename := harness.Time(runs, func(i int) {
			const rename = `{"op":"rename","at":"component/service-%d","to":"other"}`
			s.Call("change_set", request(baseline, fmt.Sprintf(rename, 1000+200*i)))
		})
		read := harness.Time(runs, func(i int) { s.Call("read", fmt.Sprintf(`{"at":"component/service-%d"}`, 1000+i)) })
		table.Add(files, load, harness.Median(cpu), update, used, rename, read, s.Megabytes("VmHWM"))
		s.Close()
	}
	table.Print()
}
