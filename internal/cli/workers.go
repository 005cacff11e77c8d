package cli

import (
	"os"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/step/results/jq"
)

const filterWorker = "select-worker"

// filterSandbox runs each "select" in a copy of this program.
func filterSandbox() *jq.Sandbox {
	self, err := os.Executable()
	if err != nil {
		self = os.Args[0]
	}
	return jq.NewSandbox(self, filterWorker)
}

func filterCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use:    filterWorker,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := jq.Work(command.Context(), e.stdin, e.stdout); err != nil {
				e.warnf("%v", err)
				return errReported
			}
			return nil
		},
	}
}
