package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/search/eval"
)

type evalFlags struct {
	k, misses      int
	where          []string
	lexical        bool
	save, baseline string
	tolerance      float64
}

func evalCommand(e *env) *cobra.Command {
	var f evalFlags
	command := &cobra.Command{
		Use:   "eval DIR|FILE",
		Short: "Measure how well search finds the right tools",
		Long: `Measure how well search finds the right tools.

DIR holds cases.jsonl, with one {"query": "…", "gold": ["domain/name"]} a line.
If it also holds tools.json, those tools are searched, and otherwise your own.`,
		Example: "  wicket eval ./cases --save before.json\n  wicket eval ./cases --baseline before.json",
		Args:    cobra.ExactArgs(1),
		RunE: e.withApp(func(ctx context.Context, a *app.App, args []string) error {
			return e.evaluate(ctx, a, args[0], f)
		}),
	}
	flags := command.Flags()
	flags.IntVarP(&f.k, "k", "k", 8, "how many hits count")
	flags.StringArrayVar(&f.where, "where", nil, "keep the cases with this `FIELD=VALUE`")
	flags.BoolVar(&f.lexical, "lexical", false, "search by words alone, even with a model")
	flags.IntVar(&f.misses, "misses", 10, "the most misses to show")
	flags.StringVar(&f.save, "save", "", "write the run to this `FILE`")
	flags.StringVar(&f.baseline, "baseline", "", "compare with the run in this `FILE`, and exit 1 if a score fell")
	flags.Float64Var(&f.tolerance, "tolerance", 0, "the `POINTS`, out of 100, by which a score may fall")
	return command
}

func (e *env) evaluate(ctx context.Context, a *app.App, path string, f evalFlags) error {
	lacksValue := func(where string) bool { return !strings.Contains(where, "=") }
	if f.k < 1 || f.misses < 0 || f.tolerance < 0 || slices.ContainsFunc(f.where, lacksValue) {
		return usagef("--k is at least 1, --misses and --tolerance at least 0, and --where is FIELD=VALUE")
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, eval.CasesFile)
	}
	cases, err := eval.ReadCases(path, f.where)
	if err != nil {
		return err
	}
	var earlier *eval.Run
	if f.baseline != "" {
		if earlier, err = eval.ReadRun(f.baseline); err != nil {
			return err
		}
	}
	all, err := eval.ReadTools(filepath.Join(filepath.Dir(path), eval.ToolsFile))
	if os.IsNotExist(err) {
		e.loadCatalog(ctx, a)
		all = a.Tools(e.session)
	} else if err != nil {
		return err
	}
	options := eval.Options{K: f.k, Embedding: e.progressBar("Embedding tools"), Searching: e.progressBar("Searching")}
	if !f.lexical {
		options.Dense = a.Vectors
	}
	run, err := eval.Measure(ctx, all, cases, options)
	if err != nil {
		return err
	}
	var change *eval.Comparison
	if earlier != nil {
		if change, err = run.Compare(earlier, f.tolerance/100); err != nil {
			return fmt.Errorf("%s: %w", f.baseline, err)
		}
	}
	if e.json {
		err = e.printJSON(struct {
			*eval.Run
			Comparison *eval.Comparison `json:"comparison,omitzero"`
		}{run, change})
	} else {
		e.printRun(run, change, f.misses)
	}
	if change != nil && change.Worse != nil {
		// A worse run is not saved, since it may be about to replace its own baseline.
		return fmt.Errorf("worse than %s in %s", f.baseline, strings.Join(change.Worse, ", "))
	}
	if err != nil || f.save == "" {
		return err
	}
	text, err := json.Marshal(run, jsontext.WithIndent(" "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return os.WriteFile(f.save, append(text, '\n'), 0o644)
}

func (e *env) printRun(run *eval.Run, change *eval.Comparison, limit int) {
	e.printf("%s cases, %s tools, %s\n", commas(len(run.Cases)), commas(run.Tools), cmp.Or(run.Model, "words alone"))
	for i, score := range run.Named(run.K) {
		line := fmt.Sprintf("%-10s %5.1f", score.Name, 100*score.Value)
		if change != nil {
			gain := change.After.Named(run.K)[i].Value - change.Before.Named(run.K)[i].Value
			line += fmt.Sprintf("  %+5.1f", 100*gain)
		}
		e.printf("%s", line)
	}
	e.printf("%-10s %5.2f ms median, %.2f ms at the 95th percentile", "time", run.MedianMillis, run.P95Millis)
	title := "Missed"
	misses := slices.DeleteFunc(slices.Clone(run.Cases), func(o eval.Outcome) bool { return o.Hit(run.K) })
	if change != nil {
		e.printf("\nOf %d cases shared with the baseline, %d are newly found and %d newly missed.",
			change.Shared, len(change.Won), len(change.Lost))
		title, misses = "Newly missed", change.Lost
	}
	if len(misses) > 0 {
		e.printf("\n%s: %d", title, len(misses))
	}
	for _, miss := range misses[:min(limit, len(misses))] {
		place := "not found"
		if miss.Rank() > 0 {
			place = fmt.Sprint("rank ", miss.Rank())
		}
		e.printf("  %s", clip.To(clip.OneLine(miss.Query), 110))
		e.printf("    wanted %s (%s)", clip.OneLine(strings.Join(miss.Gold, ", ")), place)
		e.printf("    got    %s", cmp.Or(clip.OneLine(strings.Join(miss.Top, ", ")), "nothing"))
	}
	if len(misses) > limit && limit > 0 {
		e.printf("  and %d more; raise --misses to see them", len(misses)-limit)
	}
}
