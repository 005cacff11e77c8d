package main

import (
	"fmt"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/search/eval"
)

// longQueries measures queries of an agent's length, by words alone and, if data holds a model, with it.
func longQueries(data string) {
	sets := []string{ownSet("long-popular.jsonl", "popular"), ownSet("long-toucan.jsonl", "toucan-scale")}
	if sets[0] == "" || sets[1] == "" {
		return
	}
	harness.Section("Long queries", "hit@1 / hit@8 in percent, on model-written and model-labelled queries of about "+
		"14 words that hold a task's own names and values. They are for the 399 tools of `popular`, and for 559 of "+
		"44 servers drawn at random from Toucan. A `task` query says what is to be done and avoids the tool's words, "+
		"as in \"take back the heart I gave by accident to that post\". A `capability` query guesses at those words, "+
		"as in \"send email to the team with meeting summary\". Ranking was tuned on one half of each style.")
	table := harness.Table{{"Style", "Half", "Cases", "Words alone", "With the model", "Target, hit@8"}}
	for _, style := range []string{"task", "capability"} {
		for _, half := range []struct{ name, target string }{{"tuning", ""}, {"unseen", "≥ 90"}} {
			where := []string{"--where", "style=" + style, "--where", "half=" + half.name}
			cases, words := pooled(sets, "", where)
			fused := ""
			if data != "" {
				_, fused = pooled(sets, data, where)
			}
			table.Add(style, half.name, cases, words, fused, half.target)
		}
	}
	table.Print()
}

// pooled returns the number of cases in several sets, and their hit@1 / hit@8.
func pooled(sets []string, data string, flags []string) (cases int, hits string) {
	var first, some float64
	for _, dir := range sets {
		r := run[eval.Run](struct{}{}, data, append([]string{"eval", dir}, flags...)...)
		cases += len(r.Cases)
		first += r.HitAt1 * float64(len(r.Cases))
		some += r.HitAtK * float64(len(r.Cases))
	}
	return cases, fmt.Sprintf("%.1f / %.1f", 100*first/float64(cases), 100*some/float64(cases))
}
