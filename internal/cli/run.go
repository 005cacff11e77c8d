package cli

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/script"
	"wicket.example/wicket/internal/storage/textfile"
)

func runCommand(e *env) *cobra.Command {
	var params script.Params
	var readsOnly bool
	request := dispatch.Request{Route: routeTerminal}
	command := &cobra.Command{
		Use:   "run FILE [JSON]",
		Short: "Run a script that calls tools",
		Long: `Run the JavaScript in a file, or with - on standard input. It has the JSON as args.
It prints what the script returns and logs, and exits 1 if the script fails or waits for an approval.`,
		Example: `  echo 'return (await call("tasks/list")).count' | wicket run -`,
		Args: func(command *cobra.Command, args []string) error {
			if params.Resume != "" {
				return cobra.NoArgs(command, args)
			}
			return cobra.RangeArgs(1, 2)(command, args)
		},
		RunE: e.withApp(func(ctx context.Context, a *app.App, args []string) (err error) {
			target := a.ScriptTarget(a.Config())
			if target == nil {
				return fmt.Errorf(`%s has "scripts": false`, a.Config().Path)
			}
			if err := e.readScript(&params, args); err != nil {
				return err
			}
			if request.Arguments, err = json.Marshal(params, rawjson.Lenient()); err != nil {
				return err
			}
			request.Target = target(a.Dispatcher.Access(e.session), readsOnly)
			result, err := a.Dispatcher.Run(ctx, e.watchedSession(), request)
			return e.printResult(request.Target, result, err)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&params.Resume, "resume", "", "go on with the script that waits under this `ID`")
	flags.BoolVar(&readsOnly, "read-only", false, "refuse every call that is not a read, as read_tool does")
	flags.TextVar(&request.Detail, "detail", wicket.Standard, "how much to return: `minimal|standard|full`")
	return command
}

// readScript reads the source and the arguments that a command line names.
func (e *env) readScript(into *script.Params, args []string) (err error) {
	var source []byte
	switch {
	case len(args) == 0:
		return nil
	case len(args) == 2 && args[0] == "-" && args[1] == "-":
		return usagef("the script and its arguments cannot both be on standard input")
	case args[0] == "-":
		source, err = textfile.ReadAll(e.stdin, script.MaxSource)
		source = textfile.Decode(source)
	default:
		source, err = textfile.Read(args[0], script.MaxSource)
	}
	if err != nil {
		return err
	}
	into.Script = string(source)
	if len(args) == 2 {
		into.Arguments, err = e.readArguments(args[1])
	}
	return err
}
