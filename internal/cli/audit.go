package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/step/audit"
)

// How many calls a table shows unless more are asked for, and at most: it is aligned in memory.
const usualRows, maxRows = 100, 100_000

func auditCommand(e *env) *cobra.Command {
	var query audit.Query
	var outcome, since, before, head string
	var verify bool
	command := &cobra.Command{
		Use:   "audit [PART]",
		Short: "List the calls that were made, or verify the log",
		Long:  "List the calls that were made, or verify the log. PART keeps the tools whose name holds it.",
		Example: `  wicket audit pull_request
  wicket audit --tool 'github/*' --outcome denied --since 24h
  wicket audit --verify`,
		Args: cobra.MaximumNArgs(1),
	}
	flags := command.Flags()
	flags.StringVar(&query.Tool, "tool", "", "only operations that match a `GLOB` over domain/name")
	flags.StringVar(&query.Caller, "caller", "", "only the caller `NAME`")
	flags.StringVar(&query.Workspace, "workspace", "", "only the workspace `W`")
	flags.StringVar(&query.Route, "route", "", "only calls that came by `ROUTE`, such as call_tool or console")
	flags.StringVar(&outcome, "outcome", "", "only this `OUTCOME`: ok, error, denied, held, rejected or unfinished")
	flags.StringVar(&since, "since", "", "only since `WHEN`: a span such as 2h or 7d, a date, or an RFC 3339 time")
	flags.StringVar(&before, "before", "", "only before `WHEN`, given likewise")
	flags.IntVarP(&query.Limit, "limit", "n", 0, "only the newest `N`; 0 for all (default 100, or all with --json)")
	flags.BoolVar(&verify, "verify", false, "check the whole log's hashes, and print the newest")
	flags.StringVar(&head, "head", "", "verify, and check that the log still holds a `HASH` printed earlier")
	command.RunE = e.withApp(func(ctx context.Context, a *app.App, args []string) (err error) {
		if len(args) > 0 {
			query.Part = args[0]
		}
		query.Outcome = audit.Outcome(outcome)
		if verify || head != "" {
			if query != (audit.Query{}) || since != "" || before != "" {
				return usagef("--verify checks the whole log, and takes no filter")
			}
			return e.verifyAudit(ctx, a.Audit, head)
		}
		if outcome != "" && !slices.Contains(audit.Outcomes(), query.Outcome) {
			return usagef("--outcome: %q is not one of ok, error, denied, held, rejected, unfinished", outcome)
		}
		if query.Since, err = parseWhen(since); err != nil {
			return usagef("--since: %w", err)
		}
		if query.Before, err = parseWhen(before); err != nil {
			return usagef("--before: %w", err)
		}
		if query.Limit < 0 {
			return usagef("--limit cannot be negative")
		}
		if e.json {
			return e.printCallsAsJSON(ctx, a, query)
		}
		if flags.Changed("limit") {
			return e.printCalls(ctx, a.Audit, query, maxRows, "--json")
		}
		return e.printCalls(ctx, a.Audit, query, usualRows, "--limit")
	})
	return command
}

func parseWhen(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, minuteLayout, time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return at, nil
		}
	}
	span, err := parseSpan(text)
	if err != nil {
		return time.Time{}, fmt.Errorf("%w, nor a date such as 2027-01-31", err)
	}
	return time.Now().Add(-span), nil
}

func (e *env) printCallsAsJSON(ctx context.Context, a *app.App, query audit.Query) error {
	lines := reverser{dir: a.DataDir, most: 8 << 20}
	defer lines.close()
	for call, err := range a.Audit.Calls(ctx, query) {
		if err != nil {
			return err
		}
		line, err := json.Marshal(&call, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		if err == nil {
			err = lines.add(append(line, '\n'))
		}
		if err != nil {
			return err
		}
	}
	return lines.writeTo(e.stdout)
}

// printCalls shows up to most calls, and names the flag that shows more.
func (e *env) printCalls(ctx context.Context, log *audit.Log, query audit.Query, most int, flag string) error {
	var rows []string
	for call, err := range log.Calls(ctx, query) {
		if err != nil {
			return err
		}
		if len(rows) == most {
			e.warnf("These are the newest %s calls; %s shows more.", commas(most), flag)
			break
		}
		took := "-"
		if !call.Unfinished {
			took = fmt.Sprintf("%.1f", call.Millis)
		}
		rows = append(rows, strings.Join([]string{
			call.Time.Local().Format(time.DateTime), auditCell(call.Caller), auditCell(call.Tool),
			call.Effect.String(), auditCell(call.Route), took, auditCell(outcomeOf(call)),
		}, "\t"))
	}
	if rows == nil {
		e.warnf("No calls match.")
		return nil
	}
	table := tabwriter.NewWriter(e.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TIME\tCALLER\tTOOL\tEFFECT\tROUTE\tMS\tOUTCOME")
	for _, row := range slices.Backward(rows) {
		fmt.Fprintln(table, row)
	}
	return table.Flush()
}

// outcomeOf says how a call ended. An approval's id joins a held call, the verdict and a rejected repeat.
func outcomeOf(call audit.Call) string {
	switch state := call.State(); {
	case state == audit.Held, state == audit.Rejected:
		return fmt.Sprintf("%s (%s as %s)", call.Outcome, state, call.Approval.ID)
	case call.Approval.ID != "":
		return fmt.Sprintf("%s (%s, a call of %s)", state, call.Approval.ID, call.Approval.Tool)
	default:
		return strings.TrimSpace(string(state) + " " + string(call.Code))
	}
}

// auditCell escapes a name that a caller chose, which could otherwise forge a row or drive the terminal.
func auditCell(text string) string {
	quoted := strconv.Quote(text)
	return cmp.Or(quoted[1:len(quoted)-1], "-")
}

func (e *env) verifyAudit(ctx context.Context, log *audit.Log, head string) error {
	report, err := log.Verify(ctx, head)
	switch {
	case err != nil:
		return err
	case e.json:
		err = e.printJSON(report)
	case report.Faults != nil:
		e.printf("The log has been altered:\n  %s", strings.Join(report.Faults, "\n  "))
	default:
		e.printf("The log is intact.")
		e.printf("records  %d\nchains   %d\nhead     %s", report.Records, report.Chains, cmp.Or(report.Head, "-"))
		if report.Rotated {
			e.printf("Older records have been rotated out or deleted.")
		}
		if report.Torn > 0 {
			e.printf("Lines that a crash cut short: %d.", report.Torn)
		}
	}
	if err == nil && report.Faults != nil {
		return errReported
	}
	return err
}
