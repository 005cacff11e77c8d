package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/gate/signature"
	"wicket.example/wicket/internal/gate/surface"
)

// loadWait is how long a search waits for servers that have no saved catalog.
// It is longer than find_tool's, because they end with this process.
const loadWait = 8 * time.Second

func findCommand(e *env) *cobra.Command {
	var query surface.Query
	command := &cobra.Command{
		Use:   "find [QUERY]",
		Short: "Search the tools, as find_tool does",
		Example: `  wicket find create a pull request
  wicket find --domain github
  wicket find --name github/get_label`,
		RunE: e.withApp(func(ctx context.Context, a *app.App, args []string) error {
			query.Query = strings.Join(args, " ")
			if query.Domain == "" && query.Name == "" {
				loading, cancel := context.WithTimeout(ctx, loadWait)
				defer cancel()
				a.Catalog.Wait(loading)
			}
			if query.Query != "" {
				e.embedTools(ctx, a)
			}
			found, err := a.Surface.Find(ctx, e.session, query)
			if err != nil {
				return err
			}
			if e.json {
				return e.printJSON(foundJSON(found))
			}
			e.printf("%s", found)
			return nil
		}),
	}
	flags := command.Flags()
	flags.StringVar(&query.Domain, "domain", "", "keep to one domain; alone, list its tools")
	flags.StringVar(&query.Name, "name", "", "show one tool's full description and schema")
	flags.IntVar(&query.Limit, "limit", 8, "the most hits to show")
	flags.StringVar(&query.Cursor, "cursor", "", "go on from an earlier reply")
	_ = command.RegisterFlagCompletionFunc("name", e.completeTools)
	return command
}

type hitJSON struct {
	surface.Description
	Signature string `json:"signature"`
	Returns   string `json:"returns,omitempty"`
}

type findJSON struct {
	Hits    []hitJSON               `json:"hits"`
	Domains []surface.DomainSummary `json:"domains,omitempty"`
	Next    string                  `json:"next,omitempty"`
	Notes   []string                `json:"notes,omitempty"`
}

func foundJSON(found *surface.Found) findJSON {
	out := findJSON{Domains: found.Domains, Next: found.Next, Notes: found.Notes}
	for _, hit := range found.Hits {
		shown := hitJSON{surface.Describe(hit), signature.Of(hit.ID, hit.Operation), found.Returns[hit]}
		out.Hits = append(out.Hits, shown)
	}
	return out
}
