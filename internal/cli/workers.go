package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"
)

// The hidden commands with which Wicket starts copies of itself, to run callers' code.
const (
	filterWorker = "select-worker"
	scriptWorker = "script-worker"
)

func workerCommandLine(name string) []string {
	self, err := os.Executable()
	if err != nil {
		self = os.Args[0]
	}
	return []string{self, name}
}

func workerCommand(e *env, name string, work func(io.Reader, io.Writer) error) *cobra.Command {
	return &cobra.Command{
		Use:    name,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := work(e.stdin, e.stdout); err != nil {
				e.warnf("%v", err)
				return errReported
			}
			return nil
		},
	}
}
