package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"wicket.example/wicket/internal/search/tools"
	"wicket.example/wicket/internal/search/vectors"
	"wicket.example/wicket/internal/search/words"
)

const (
	runVersion = 1
	depth      = 100 // a tool that ranks lower counts as not found
)

// A Run is the outcome of searching for every case of a set.
type Run struct {
	Version int    `json:"version"`
	Model   string `json:"model,omitzero"` // empty for search by words alone
	Tools   int    `json:"tools"`
	K       int    `json:"k"`
	Scores
	MedianMillis float64   `json:"medianMs"`
	P95Millis    float64   `json:"p95Ms"`
	Cases        []Outcome `json:"cases"`
}

// Scores are means over the cases, from 0 to 1.
type Scores struct {
	HitAt1    float64 `json:"hitAt1"`
	HitAtK    float64 `json:"hitAtK"`    // whether any gold tool is among the first K
	RecallAtK float64 `json:"recallAtK"` // the share of gold tools among the first K
	MRR       float64 `json:"mrr"`       // 1 over the rank of the first gold tool
}

// An Outcome is how one case went.
type Outcome struct {
	Query string   `json:"query"`
	Gold  []string `json:"gold"`
	Ranks []int    `json:"ranks"` // of each gold tool, from 1; 0 if not found
	Top   []string `json:"top"`   // the first few hits
}

// Rank returns the rank of the first gold tool, or 0.
func (o Outcome) Rank() int {
	best := 0
	for _, rank := range o.Ranks {
		if rank > 0 && (best == 0 || rank < best) {
			best = rank
		}
	}
	return best
}

// Hit reports whether a gold tool is among the first k.
func (o Outcome) Hit(k int) bool { return o.Rank() > 0 && o.Rank() <= k }

// Options say how to run a set.
type Options struct {
	K         int
	Dense     *vectors.Store // nil for search by words alone
	Embedding vectors.Progress
	Searching vectors.Progress
}

// Measure searches for each case as find_tool would, once every tool is embedded.
func Measure(ctx context.Context, all []tools.Tool, cases []Case, options Options) (*Run, error) {
	if err := checkGold(all, cases); err != nil {
		return nil, err
	}
	run := &Run{Version: runVersion, Tools: len(all), K: options.K}
	if model := options.Dense.Model(); model != nil {
		run.Model = model.ID()
	}
	index := tools.NewIndex(all, options.Dense)
	if err := index.Embed(ctx, options.Embedding); err != nil {
		return nil, err
	}
	index.Search(ctx, cases[0].Query, nil, 1) // builds the index, which is no part of a search's time
	var times []time.Duration
	for n, c := range cases {
		start := time.Now()
		hits, note := index.Search(ctx, c.Query, nil, max(depth, options.K))
		times = append(times, time.Since(start))
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if note != "" {
			return nil, errors.New("the figures would be wrong. " + note)
		}
		run.Cases = append(run.Cases, outcomeOf(c, all, hits))
		options.Searching(n+1, len(cases))
	}
	slices.Sort(times)
	run.MedianMillis = float64(times[len(times)/2].Microseconds()) / 1000
	run.P95Millis = float64(times[len(times)*95/100].Microseconds()) / 1000
	run.Scores = Score(run.Cases, run.K)
	return run, nil
}

func outcomeOf(c Case, all []tools.Tool, hits []int) Outcome {
	outcome := Outcome{Query: c.Query, Gold: c.Gold}
	for _, gold := range c.Gold {
		isGold := func(i int) bool { return gold == all[i].Operation.Name || gold == all[i].Name() }
		outcome.Ranks = append(outcome.Ranks, 1+slices.IndexFunc(hits, isGold))
	}
	for _, i := range hits[:min(3, len(hits))] {
		outcome.Top = append(outcome.Top, all[i].Name())
	}
	return outcome
}

// checkGold refuses a case that no search could get right.
func checkGold(all []tools.Tool, cases []Case) error {
	known := map[string]bool{}
	var names []string
	for _, tool := range all {
		names = append(names, tool.Name())
		known[tool.Name()], known[tool.Operation.Name] = true, true
	}
	for _, c := range cases {
		for _, gold := range c.Gold {
			if known[gold] {
				continue
			}
			hint := ""
			if near := words.Near(gold, names, 3); near != nil {
				hint = "; did you mean " + strings.Join(near, ", ") + "?"
			}
			return fmt.Errorf("the case on line %d expects %q, which is not among the tools%s", c.Line, gold, hint)
		}
	}
	return nil
}

// Score returns the scores of some outcomes.
func Score(outcomes []Outcome, k int) Scores {
	var sum Scores
	for _, o := range outcomes {
		if o.Hit(1) {
			sum.HitAt1++
		}
		if o.Hit(k) {
			sum.HitAtK++
		}
		if o.Rank() > 0 {
			sum.MRR += 1 / float64(o.Rank())
		}
		for _, rank := range o.Ranks {
			if rank > 0 && rank <= k {
				sum.RecallAtK += 1 / float64(len(o.Ranks))
			}
		}
	}
	n := float64(len(outcomes))
	return Scores{sum.HitAt1 / n, sum.HitAtK / n, sum.RecallAtK / n, sum.MRR / n}
}

// A Named is one score with its usual name.
type Named struct {
	Name  string
	Value float64
}

// Named lists the scores.
func (s Scores) Named(k int) []Named {
	return []Named{
		{"hit@1", s.HitAt1},
		{fmt.Sprint("hit@", k), s.HitAtK},
		{fmt.Sprint("recall@", k), s.RecallAtK},
		{"MRR", s.MRR},
	}
}
