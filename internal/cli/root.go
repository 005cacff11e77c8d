// Package cli is the wicket command, with one file for each of its commands.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/script/engine"
	"wicket.example/wicket/internal/step/results/jq"
)

// errReported makes the exit code 1 when the command has already said what failed.
var errReported = errors.New("reported")

// A usageError makes the exit code 2.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs the command line and returns the exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	e := &env{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	root, started := rootCommand(e), false
	onRun(root, func() { started = true })
	command, err := root.ExecuteContextC(ctx)
	_, usage := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case usage || !started:
		e.warnf("wicket: %v\nRun '%s --help' for usage.", err, command.CommandPath())
		return 2
	case !errors.Is(err, errReported):
		e.warnf("wicket: %v", err)
	}
	return 1
}

// Commands returns the tree of commands for the reference in the docs to describe. Only [Main] can run them.
func Commands() *cobra.Command { return rootCommand(&env{}) }

func rootCommand(e *env) *cobra.Command {
	root := &cobra.Command{
		Use:           "wicket",
		Short:         "Give an LLM agent any number of MCP tools through a small, fixed list",
		Version:       releaseVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := root.PersistentFlags()
	flags.StringVar(&e.config, "config", "",
		"the config `FILE` (default $WICKET_CONFIG, else wicket/config.json in your config folder)")
	flags.StringVar(&e.data, "data", "", "the data `DIR` (default $WICKET_DATA, else wicket in your data folder)")
	flags.StringVar(&e.profile, "profile", "", "allow only what the config's profile `NAME` allows")
	flags.BoolVar(&e.json, "json", false, "print data as JSON")

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Run", serveCommand(e), findCommand(e), callCommand(e), runCommand(e), approveCommand(e), uiCommand(e))
	group("Set up", importCommand(e), installCommand(e), uninstallCommand(e),
		addCommand(e), removeCommand(e), secretCommand(e), loginCommand(e), doctorCommand(e))
	group("Watch", statusCommand(e), logsCommand(e))
	group("Measure", reportCommand(e), evalCommand(e), lintCommand(e), lockCommand(e), embedderCommand(e))
	group("Manage", modelCommand(e), auditCommand(e), tokenCommand(e),
		backupCommand(e), restoreCommand(e), memoryCommand(e), artifactsCommand(e))
	root.AddCommand(versionCommand(e), hostCommand(e))
	root.AddCommand(workerCommand(e, filterWorker, jq.Work), workerCommand(e, scriptWorker, engine.Work))
	return root
}

// onRun calls started as any command begins its work. An error before that is
// cobra's own, and so a mistake in the command line.
func onRun(command *cobra.Command, started func()) {
	run := command.RunE
	switch {
	case run != nil:
		command.RunE = func(c *cobra.Command, args []string) error {
			started()
			return run(c, args)
		}
	case command.HasParent():
		// Left alone, a group of commands takes an unknown one for a wish for help.
		command.Args = cobra.NoArgs
		command.RunE = func(c *cobra.Command, _ []string) error { return c.Help() }
	}
	for _, child := range command.Commands() {
		onRun(child, started)
	}
}
