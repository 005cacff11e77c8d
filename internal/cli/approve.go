package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/step/approval"
)

type approveOptions struct {
	yes, reject bool
	workspace   string
}

func approveCommand(e *env) *cobra.Command {
	var options approveOptions
	command := &cobra.Command{
		Use:   "approve [ID]",
		Short: "Review what waits for a person's approval",
		Long: `Without an ID, list what is pending. With one, show the exact change and ask for a decision.
An approved change set is committed at once; an approved call runs when the agent repeats it.`,
		Args: cobra.MaximumNArgs(1),
		RunE: e.withApp(func(ctx context.Context, a *app.App, args []string) error {
			return e.approve(ctx, a, args, options)
		}),
	}
	command.Flags().BoolVarP(&options.yes, "yes", "y", false, "approve without asking")
	command.Flags().BoolVar(&options.reject, "reject", false, "reject without asking")
	command.Flags().StringVar(&options.workspace, "workspace", "", "keep to one workspace")
	command.MarkFlagsMutuallyExclusive("yes", "reject")
	return command
}

func (e *env) approve(ctx context.Context, a *app.App, args []string, options approveOptions) error {
	items, err := a.Approvals.Pending(ctx, e.session)
	if err != nil {
		return err
	}
	items = slices.DeleteFunc(items, func(item approval.Item) bool {
		return (options.workspace != "" && item.Workspace != options.workspace) || (len(args) > 0 && item.ID != args[0])
	})
	switch {
	case len(args) == 0 && (options.yes || options.reject):
		return usagef("name the ID to decide on")
	case len(args) == 0:
		return e.listPending(items)
	case len(items) == 0:
		return fmt.Errorf("nothing is pending as %q: it may have been decided, or have expired", args[0])
	case len(items) > 1:
		return usagef("several workspaces have %q pending: add --workspace", args[0])
	}
	item := items[0]
	if !e.json {
		e.printf("%s", approval.Printable(fmt.Sprintf("%s\nAsked by %s in workspace %s, through %s.\n\n%s",
			item.Heading(), item.Caller, item.Workspace, item.Tool, item.Body)))
	} else if err := e.printJSON(item); err != nil {
		return err
	}
	verdict, err := e.verdict(ctx, options)
	if err != nil || verdict == wicket.Pending {
		e.warnf("%s stays pending.", item.ID)
		return err
	}
	decision := approval.Decision{Item: item, Verdict: verdict, Route: routeTerminal}
	completion, err := a.Approvals.Decide(ctx, e.session, decision)
	if err != nil {
		return err
	}
	e.warnf("%s is %s.", item.ID, verdict)
	if completion == nil {
		return nil
	}
	return e.printResult(completion.Target, completion.Result, completion.Err)
}

func (e *env) verdict(ctx context.Context, options approveOptions) (_ wicket.Verdict, err error) {
	answer := ""
	if !options.yes && !options.reject {
		if answer, err = e.ask(ctx, "Approve? [y]es, [n]o, or Enter to decide later:"); err != nil {
			return wicket.Pending, fmt.Errorf("%w; decide with --yes or --reject", err)
		}
	}
	switch {
	case options.yes, answer == "y", answer == "yes":
		return wicket.Approved, nil
	case options.reject, answer == "n", answer == "no":
		return wicket.Rejected, nil
	}
	return wicket.Pending, nil
}

func (e *env) listPending(items []approval.Item) error {
	if e.json {
		return e.printJSON(items)
	}
	for _, item := range items {
		what := clip.OneLine(item.Heading())
		who := item.Caller + "@" + item.Workspace
		e.printf("%s  %s  %s", item.ID, item.Created.Local().Format(minuteLayout), approval.Printable(who+"  "+what))
	}
	if len(items) == 0 {
		e.warnf("Nothing is pending.")
	}
	return nil
}
