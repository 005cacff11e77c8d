package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/team/token"
)

func tokenCommand(e *env) *cobra.Command {
	command := &cobra.Command{Use: "token", Short: "Create, list and revoke the tokens of HTTP callers"}
	command.AddCommand(tokenCreateCommand(e), tokenListCommand(e), &cobra.Command{
		Use:   "revoke NAME",
		Short: "End a token, on every replica within a few seconds",
		Args:  cobra.ExactArgs(1),
		RunE: e.withApp(func(ctx context.Context, a *app.App, args []string) error {
			if err := token.Revoke(ctx, a.Store, args[0]); err != nil {
				return err
			}
			e.warnf("Revoked %s. Its workspace is kept.", args[0])
			return nil
		}),
	})
	return command
}

func tokenCreateCommand(e *env) *cobra.Command {
	var workspace, expires string
	command := &cobra.Command{
		Use:     "create NAME",
		Short:   "Make a token and print it, once",
		Example: "  wicket token create ci --profile review --workspace platform --expires 30d",
		Args:    cobra.ExactArgs(1),
		RunE: e.withApp(func(ctx context.Context, a *app.App, args []string) error {
			lifetime, err := parseSpan(expires)
			if err != nil {
				return usagef("--expires: %w", err)
			}
			now := time.Now().UTC().Truncate(time.Millisecond)
			t := token.Token{
				Name:      args[0],
				Workspace: cmp.Or(workspace, args[0]),
				Profile:   e.profile,
				Created:   now,
				Expires:   now.Add(lifetime),
			}
			for _, name := range []string{t.Name, t.Workspace} {
				if err := token.CheckName(name); err != nil {
					return usageError{err}
				}
			}
			if local := dispatch.Local(nil); t.Name == local.Caller || t.Name == local.Workspace && workspace == "" {
				return usagef("%q stands for this machine's own user; "+
					"choose another name, with --workspace %s to share that user's data", t.Name, local.Workspace)
			}
			secret, err := token.Create(ctx, a.Store, t)
			if err != nil {
				return err
			}
			if e.json {
				return e.printJSON(struct {
					token.Token
					Secret string `json:"token"`
				}{t, secret})
			}
			e.printf("%s", secret)
			e.warnf("Made for %s: workspace %s, profile %s, until %s. It is not shown again.",
				t.Name, t.Workspace, cmp.Or(t.Profile, "none (every tool)"), t.Expires.Local().Format(minuteLayout))
			return nil
		}),
	}
	command.Flags().StringVar(&workspace, "workspace", "",
		"the workspace `W` whose data the caller sees (default NAME, a workspace of its own)")
	command.Flags().StringVar(&expires, "expires", "90d", "how long the token works: a `SPAN` such as 12h or 365d")
	return command
}

const minuteLayout = "2006-01-02 15:04"

func tokenListCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the tokens, without their secrets",
		Args:  cobra.NoArgs,
		RunE: e.withApp(func(ctx context.Context, a *app.App, _ []string) error {
			tokens, err := token.List(ctx, a.Store)
			switch {
			case err != nil:
				return err
			case e.json:
				return e.printJSON(tokens)
			case tokens == nil:
				e.warnf("There are no tokens. Make one with: wicket token create NAME")
				return nil
			}
			table := tabwriter.NewWriter(e.stdout, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "NAME\tWORKSPACE\tPROFILE\tCREATED\tEXPIRES")
			for _, t := range tokens {
				expires := t.Expires.Local().Format(minuteLayout)
				if time.Now().After(t.Expires) {
					expires += " (expired)"
				}
				created := t.Created.Local().Format(minuteLayout)
				cells := []string{t.Name, t.Workspace, cmp.Or(t.Profile, "-"), created, expires}
				fmt.Fprintln(table, strings.Join(cells, "\t"))
			}
			return table.Flush()
		}),
	}
}

// parseSpan reads a positive length of time, which may be in days.
func parseSpan(text string) (time.Duration, error) {
	span, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		span = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || span <= 0 {
		return 0, errors.New(strconv.Quote(text) + " is not a length of time, such as 90m, 12h or 30d")
	}
	return span, nil
}
