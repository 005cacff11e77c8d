package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/bench/harness"
)

// rerun replays a transcript under an arrangement, and prints its cost as JSON.
func rerun(path string, a arrangement) {
	record := load(path)
	t := newTrial(jobNamed(record.Job), a)
	var renamed []string // pairs of a saved result's id then and now
	for _, calls := range record.Turns {
		if a == fullList {
			calls = slices.DeleteFunc(calls, func(c call) bool { return c.Tool == searchTool })
		}
		if len(calls) == 0 {
			continue
		}
		for i := range calls {
			harness.Check(calls[i].Arguments.Compact())
			calls[i].Arguments = []byte(strings.NewReplacer(renamed...).Replace(string(calls[i].Arguments)))
		}
		for i, reply := range t.turn(calls) {
			for n, id := range savedID.FindAllString(reply, len(calls[i].IDs)) {
				renamed = append(renamed, calls[i].IDs[n], id)
			}
		}
	}
	harness.Check(json.MarshalWrite(os.Stdout, t.finish(record.Answer)))
}

func replay(path string, a arrangement) (c cost) {
	command := isolated("rerun", path, string(a))
	command.Stderr = os.Stderr
	harness.Check(json.Unmarshal(harness.Must(command.Output()), &c))
	return c
}

const method = "Transcripts are replayed on the real git, filesystem, SQLite and Playwright servers, among " +
	"stubs with 14 other servers' catalogs, and each outcome is checked. A cell is o200k tokens (the context " +
	"at every turn, and what the model wrote) in so many turns. The client's search stands in for a real " +
	"client's: it is BM25, with five whole definitions a reply. The full list replays its transcripts without " +
	"the searches. CodeMode's search is limited to eight hits. The transcripts are by: "

// costs are by job and arrangement.
type costs map[string]map[arrangement]cost

func report(paths []string) {
	if harness.Data("jobs") == "" {
		return
	}
	all, authors := costs{}, map[string]bool{}
	for _, path := range paths {
		record := load(path)
		if all[record.Job] == nil {
			all[record.Job] = map[arrangement]cost{}
		}
		if _, twice := all[record.Job][record.Arrangement]; twice {
			log.Fatalf("%s is a second transcript of its job and arrangement", path)
		}
		authors[record.Author] = true
		all[record.Job][record.Arrangement] = replay(path, record.Arrangement)
		if record.Arrangement == clientSearch {
			all[record.Job][fullList] = replay(path, fullList)
		}
	}
	harness.Section("Whole jobs", method+strings.Join(slices.Sorted(maps.Keys(authors)), "; ")+".")
	all.printTokens()
	all.printExchanges()
}

func (all costs) printTokens() {
	arrangements := []arrangement{throughWicket, fullList, clientSearch, codeMode}
	table := harness.Table{{"Job", "Kind", "Wicket", "Full list", "Client's search", "CodeMode", "Against the best"}}
	totals, complete := map[arrangement]cost{}, 0
	for _, j := range jobs() {
		row := []any{j.name, j.kind}
		for _, a := range arrangements {
			row = append(row, cell(all[j.name], a))
		}
		table.Add(append(row, againstBest(all[j.name]))...)
		if len(all[j.name]) < len(arrangements) {
			continue
		}
		complete++
		for a, c := range all[j.name] {
			totals[a] = cost{Done: true, Tokens: totals[a].Tokens + c.Tokens, Turns: totals[a].Turns + c.Turns}
		}
	}
	row := []any{fmt.Sprintf("The %d that all four tried", complete), ""}
	for _, a := range arrangements {
		row = append(row, cell(totals, a))
	}
	table.Add(append(row, againstBest(totals))...)
	table.Print()
}

func cell(byArrangement map[arrangement]cost, a arrangement) string {
	if c, tried := byArrangement[a]; tried {
		return c.String()
	}
	return ""
}

// againstBest compares Wicket with the cheapest other arrangement that did the job.
func againstBest(byArrangement map[arrangement]cost) string {
	var others []int
	for a, c := range byArrangement {
		if a != throughWicket && c.Done {
			others = append(others, c.Tokens)
		}
	}
	own := byArrangement[throughWicket]
	if !own.Done || others == nil {
		return ""
	}
	return fmt.Sprintf("%.2f×", float64(own.Tokens)/float64(slices.Min(others)))
}

func (all costs) printExchanges() {
	table := harness.Table{{"Job through Wicket", "Calls", "Tokens read and written", "Scripts", "The first ran"}}
	for _, j := range jobs() {
		if c, tried := all[j.name][throughWicket]; tried && len(c.Scripts) > 0 {
			table.Add(j.name, c.Calls, c.Exchanged, len(c.Scripts), c.Scripts[0])
		} else if tried {
			table.Add(j.name, c.Calls, c.Exchanged, 0, "")
		}
	}
	table.Print()
}
