package cli

import (
	"context"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/signature"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/storage/textfile"
)

const maxArguments = 64 << 20

func callCommand(e *env) *cobra.Command {
	request := dispatch.Request{Route: routeTerminal}
	command := &cobra.Command{
		Use:               "call DOMAIN/NAME [JSON]",
		Short:             "Run a tool, as call_tool does",
		Long:              "Run a tool with a JSON object of arguments, or with - to read them from standard input.\nIt prints the result's text, or with --json the whole result, and exits 1 if the tool fails.",
		Example:           `  wicket call memory/add '{"body":"Deploys go out on Tuesdays."}'`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: e.completeTools,
		RunE: e.withApp(func(ctx context.Context, a *app.App, args []string) (err error) {
			request.Name = args[0]
			if len(args) == 2 {
				if request.Arguments, err = e.readArguments(args[1]); err != nil {
					return err
				}
			}
			result, _ := a.Dispatcher.Run(e.withProgress(ctx), request)
			return e.printResult(result)
		}),
	}
	command.Flags().TextVar(&request.Detail, "detail", wicket.Standard, "how much to return: `minimal|standard|full`")
	command.Flags().StringVar(&request.Select, "select", "", "a jq `FILTER` for the result")
	return command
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

// printResult prints a tool's result, and fails if the tool did.
func (e *env) printResult(result jsontext.Value) error {
	if e.json {
		e.printf("%s", result)
	} else {
		printed := false
		for block := range rawjson.Elements(rawjson.Get(result, "content")) {
			if printed = true; rawjson.Text(rawjson.Get(block, "type")) == "text" {
				e.printf("%s", strings.TrimSuffix(rawjson.Text(rawjson.Get(block, "text")), "\n"))
			} else {
				e.printf("%s", block)
			}
		}
		if structured := rawjson.Get(result, "structuredContent"); !printed && structured != nil {
			e.printf("%s", structured)
		}
	}
	if mcp.IsError(result) {
		return errReported
	}
	return nil
}

// completeTools offers the names of built-in tools and of those in saved catalogs.
func (e *env) completeTools(command *cobra.Command, args []string, prefix string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	_ = e.withApp(func(ctx context.Context, a *app.App, _ []string) error {
		loading, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
		defer cancel()
		a.Catalog.Wait(loading)
		for _, entry := range dispatch.CallerFrom(ctx).Visible(a.Catalog.Current().Entries) {
			if strings.HasPrefix(entry.ID, prefix) {
				names = append(names, cobra.CompletionWithDesc(entry.ID, signature.Summary(entry.Description)))
			}
		}
		return nil
	})(command, args)
	return names, cobra.ShellCompDirectiveNoFileComp
}
