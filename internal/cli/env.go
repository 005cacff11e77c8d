package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/config/watch"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/script"
)

// routeTerminal is the route of a command's calls in the audit log.
const routeTerminal = script.RouteTerminal

// An env is what every command has: the common flags and the standard streams.
type env struct {
	config, data, profile string
	json                  bool

	stdin          io.Reader
	stdout, stderr io.Writer
	answers        *bufio.Scanner // of stdin

	watcher *watch.Watcher   // of the config, once that is loaded
	session dispatch.Session // the terminal's, while Wicket runs
}

// A runE is what a command runs.
type runE = func(*cobra.Command, []string) error

// withApp is the RunE of a command that needs Wicket running on the user's config.
func (e *env) withApp(run func(ctx context.Context, a *app.App, args []string) error) runE {
	return func(command *cobra.Command, args []string) error {
		cfg, err := e.loadConfig()
		if err != nil {
			return err
		}
		return e.using(command.Context(), cfg, app.Options{}, func(ctx context.Context, a *app.App) error {
			return run(ctx, a, args)
		})
	}
}

// using runs Wicket on a config for the length of run.
func (e *env) using(
	ctx context.Context, cfg *config.Config, options app.Options, run func(context.Context, *app.App) error,
) (err error) {
	options.Version = releaseVersion()
	options.FilterWorker = workerCommandLine(filterWorker)
	options.ScriptWorker = workerCommandLine(scriptWorker)
	options.Host = workerCommandLine(sharedHost)
	if options.DataDir, err = config.DataDir(e.data); err != nil {
		return err
	}
	a, err := app.New(cfg, options)
	if err != nil {
		return err
	}
	defer func() {
		// What the command did stands. The audit log tells of its own failure.
		if err := a.Close(); err != nil && !a.Audit.Failing() {
			e.warnf("wicket: %v", err)
		}
	}()
	if err := a.CheckProfiles(e.profile); err != nil {
		return err
	}
	// All commands are one chat, so that one can undo what the last did.
	e.session = dispatch.NewChat(policy.Named(e.profile, nil))
	e.session.Chat = routeTerminal
	return run(ctx, a)
}

// printf prints one line of the command's result.
func (e *env) printf(format string, args ...any) { _, _ = fmt.Fprintf(e.stdout, format+"\n", args...) }

// warnf prints one line that is no part of the result.
func (e *env) warnf(format string, args ...any) { _, _ = fmt.Fprintf(e.stderr, format+"\n", args...) }

// printJSON prints a value on one line.
func (e *env) printJSON(value any) error {
	encoder := jsontext.NewEncoder(e.stdout, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return json.MarshalEncode(encoder, value, json.Deterministic(true))
}

// isTerminal reports whether a stream is a terminal.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
