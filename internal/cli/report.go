package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/search/report"
)

func reportCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use:   "report",
		Short: "Show what each server's tools cost in tokens, without Wicket and with it",
		Args:  cobra.NoArgs,
		RunE: e.withApp(func(ctx context.Context, a *app.App, _ []string) error {
			e.loadCatalog(ctx, a)
			r, err := a.Report(ctx, e.session)
			if err != nil {
				return err
			}
			costs := costsIn(ctx, a, usersClients())
			if e.json {
				return e.printJSON(struct {
					*report.Report
					Clients []clientCost `json:"clients,omitempty"`
				}{r, costs})
			}
			e.printReport(r)
			for _, cost := range costs {
				e.showCost(cost)
			}
			e.printPins(r)
			return nil
		}),
	}
}

func (e *env) printReport(r *report.Report) {
	const shared = "(shared)"
	width, longest := len(shared), max(r.Shared, 1)
	for _, server := range r.Servers {
		width, longest = max(width, min(len(server.Name), 32)), max(longest, server.Before, server.After)
	}
	row := func(name, tools, before, after, bar string) {
		line := fmt.Sprintf("%-*s %6s %9s %9s  %s", width, name, tools, before, after, bar)
		e.printf("%s", strings.TrimRight(line, " "))
	}
	row("Server", "Tools", "Before", "After", "")
	for _, s := range r.Servers {
		row(s.Name, commas(s.Tools), commas(s.Before), commas(s.After), bar(s.Before, longest, 32))
	}
	if r.Shared > 0 {
		row(shared, "", "", commas(r.Shared), "")
	}
	row("All", commas(r.Tools), commas(r.Before), commas(r.After), "")

	longest = max(r.Before, r.After)
	e.printf("\nBefore %s %s tokens, %s", bar(r.Before, longest, 40), commas(r.Before), clip.Count(r.Tools, "tool"))
	e.printf("After  %s %s tokens, %s", bar(r.After, longest, 40), commas(r.After), clip.Count(r.Listed, "tool"))
	if r.After < r.Before {
		saving := 100 - 100*float64(r.After)/float64(r.Before)
		e.printf("\nIn a client that would list all of these, "+
			"every request carries %.1f%% fewer tokens of tools (o200k).", saving)
	}
}

func (e *env) printPins(r *report.Report) {
	if len(r.Pins) == 0 {
		return
	}
	e.printf("\nCalled often in the last 30 days. A pin saves the search, and costs its tokens on every request:")
	var names []string
	for _, pin := range r.Pins {
		e.printf("  %s: %s calls, %s tokens", clip.OneLine(pin.Tool), commas(pin.Calls), commas(pin.Tokens))
		names = append(names, strconv.Quote(pin.Tool))
	}
	e.printf("Add to the config:\n  \"pin\": [%s]", strings.Join(names, ", "))
}
