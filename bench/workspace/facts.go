package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/bench/harness"
)

//go:embed facts.jsonl
var factLines []byte

// A fact is two memories and a question. If its kind is "changed" the later one
// answers that, and if it is "kept" the earlier one still does.
type fact struct {
	Kind     string `json:"kind"`
	Half     string `json:"half"`
	Earlier  string `json:"earlier"`
	Later    string `json:"later"`
	Question string `json:"question"`
}

// An outcome is what became of one fact.
type outcome struct {
	fact
	// rank is the place of the right answer, from 0, or -1 if it was not found.
	rank int
	// named says that adding the later memory named the earlier as similar.
	named bool
}

func facts() {
	harness.Section("Workspace: facts that change",
		"Model-written cases, all in one workspace: 40 in which a later memory changes a fact, and 20 in which it "+
			"is about the same subject and changes nothing. Ranking was tuned on the first half of each. One rule, "+
			"that two memories share a subject, was added after a first run of the second half. The "+
			"same model wrote the cases and the list of words that report a change.")
	table := harness.Table{{"Search", "Case", "Tuning half", "Second half", "Target"}}
	addFacts(&table, "Words", "")
	if model := harness.Data("all-MiniLM-L6-v2"); model != "" {
		addFacts(&table, "Words and all-MiniLM-L6-v2", model)
	}
	table.Print()
}

func addFacts(table *harness.Table, search, model string) {
	add := func(name, target string, outcomes []outcome, kind string, passes func(outcome) bool) {
		passed, total := map[string]int{}, map[string]int{}
		for _, o := range outcomes {
			if o.Kind != kind {
				continue
			}
			total[o.Half]++
			if passes(o) {
				passed[o.Half]++
			}
		}
		share := func(half string) string { return fmt.Sprintf("%d of %d", passed[half], total[half]) }
		table.Add(search, name, share("tuning"), share("unseen"), target)
	}
	first := func(o outcome) bool { return o.rank == 0 }
	firstOrSecond := func(o outcome) bool { return o.rank == 0 || o.rank == 1 }
	replaced, added := askFacts(model, true), askFacts(model, false)
	add("Replaced: the current one is first", "all", replaced, "changed", first)
	add("Only added later: the current one is first", "≥ 80%", added, "changed", first)
	add("Unchanged: the earlier one is first", "", added, "kept", first)
	add("Unchanged: it is first or second", "", added, "kept", firstOrSecond)
	if model == "" {
		add("`add` names the outdated one", "", added, "changed", func(o outcome) bool { return o.named })
	}
}

// askFacts adds all earlier memories, then all later ones, and then asks the questions.
func askFacts(model string, replace bool) (outcomes []outcome) {
	config, data := harness.File(object{}), harness.Dir()
	if model != "" {
		run(config, data, "embedder", "pull", model)
	}
	server := harness.Serve(config, data)
	defer server.Close()
	var answers []int64
	for line := range bytes.Lines(factLines) {
		var o outcome
		harness.Check(json.Unmarshal(line, &o.fact))
		outcomes = append(outcomes, o)
		answers = append(answers, decode[row](server.Facade("memory", "add", object{"body": o.Earlier})).Data.ID)
	}
	for i, o := range outcomes {
		params := object{"body": o.Later}
		if replace && o.Kind == "changed" {
			params["supersedes"] = answers[i]
		}
		later := decode[row](server.Facade("memory", "add", params)).Data
		outcomes[i].named = indexOf(later.Similar, answers[i]) >= 0
		if o.Kind == "changed" {
			answers[i] = later.ID
		}
	}
	if model != "" {
		server.Facade("memory", "embed", object{})
	}
	for i, o := range outcomes {
		hits := decode[[]row](server.Facade("memory", "search", object{"query": o.Question})).Data
		outcomes[i].rank = indexOf(hits, answers[i])
	}
	return outcomes
}

func indexOf(rows []row, id int64) int {
	return slices.IndexFunc(rows, func(r row) bool { return r.ID == id })
}
