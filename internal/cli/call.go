package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/signature"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/storage/textfile"
)

const maxArguments = 64 << 20

func callCommand(e *env) *cobra.Command {
	request := dispatch.Request{Route: routeTerminal}
	command := &cobra.Command{
		Use:   "call DOMAIN/NAME [JSON]",
		Short: "Run a tool, as call_tool does",
		Long: `Run a tool with a JSON object of arguments, or with - to read them from standard input.
It prints the result's text, or with --json the whole result, and exits 1 if the tool fails.`,
		Example:           `  wicket call memory/add '{"body":"Deploys go out on Tuesdays."}'`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: e.completeTools,
		RunE: e.withApp(func(ctx context.Context, a *app.App, args []string) (err error) {
			if len(args) == 2 {
				if request.Arguments, err = e.readArguments(args[1]); err != nil {
					return err
				}
			}
			request.Target = a.Dispatcher.Resolve(ctx, e.session, args[0])
			if request.Target.Err != nil {
				e.warnIfDomainIsOff(a.Config(), args[0])
			}
			result, err := a.Dispatcher.Run(ctx, e.watchedSession(), request)
			return e.printResult(request.Target, result, err)
		}),
	}
	command.Flags().TextVar(&request.Detail, "detail", wicket.Standard, "how much to return: `minimal|standard|full`")
	command.Flags().StringVar(&request.Select, "select", "", "a jq `FILTER` for the result")
	return command
}

// warnIfDomainIsOff tells a person what a model is not told: that the tool is of a domain that the config leaves off.
func (e *env) warnIfDomainIsOff(cfg *config.Config, tool string) {
	domain, _, _ := strings.Cut(tool, "/")
	configured := slices.Concat(cfg.Domains, cfg.SourceNames(), cfg.Off)
	if slices.Contains(config.WorkspaceDomains(), domain) && !slices.Contains(configured, domain) {
		e.warnf(`Wicket's own domain %s is off until you add it to "domains" in the config.`, domain)
	}
}

func (e *env) readArguments(arg string) (arguments jsontext.Value, err error) {
	arguments = jsontext.Value(arg)
	if arg == "-" {
		if arguments, err = textfile.ReadAll(e.stdin, maxArguments); err != nil {
			return nil, usagef("the arguments: %w", err)
		}
		arguments = textfile.Decode(arguments)
	}
	if err := arguments.Compact(); err != nil {
		return nil, usagef("the arguments are not JSON: %w", err)
	}
	return arguments, nil
}

// printResult prints what came of a call, and fails if the call did.
func (e *env) printResult(target dispatch.Target, result *wicket.Result, failure error) error {
	switch {
	case e.json:
		encoded := surface.Encode(target, result, failure)
		e.printf("%s", encoded)
		return reportedIf(mcp.IsError(encoded))
	case failure != nil:
		e.printf("%s", envelope.Failure(target.Name, target.Explain(failure)))
		return errReported
	case result.Raw != nil:
		e.printContent(result.Raw)
		return reportedIf(mcp.IsError(result.Raw))
	}
	reply, err := envelope.Success(target.Name, result)
	if err != nil {
		return err
	}
	e.printf("%s", reply)
	return nil
}

func reportedIf(failed bool) error {
	if failed {
		return errReported
	}
	return nil
}

// printContent prints the blocks of an MCP result, or its structured content if it has none.
func (e *env) printContent(result jsontext.Value) {
	printed := false
	for block := range rawjson.Elements(rawjson.Get(result, "content")) {
		printed = true
		if rawjson.Text(rawjson.Get(block, "type")) == "text" {
			e.printf("%s", strings.TrimSuffix(rawjson.Text(rawjson.Get(block, "text")), "\n"))
		} else {
			e.printf("%s", block)
		}
	}
	if structured := rawjson.Get(result, "structuredContent"); !printed && structured != nil {
		e.printf("%s", structured)
	}
}

// completeTools offers the names of built-in tools and of those in saved catalogs.
func (e *env) completeTools(
	command *cobra.Command, args []string, prefix string,
) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	_ = e.withApp(func(ctx context.Context, a *app.App, _ []string) error {
		loading, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
		defer cancel()
		a.Catalog.Wait(loading)
		access := a.Dispatcher.Access(e.session)
		for _, entry := range access.Visible(access.Catalog.Entries) {
			if strings.HasPrefix(entry.ID, prefix) {
				names = append(names, cobra.CompletionWithDesc(entry.ID, signature.Summary(entry.Description)))
			}
		}
		return nil
	})(command, args)
	return names, cobra.ShellCompDirectiveNoFileComp
}
