package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/workspace/memory"
)

func memoryCommand(e *env) *cobra.Command {
	var workspace string
	var force bool
	export := &cobra.Command{
		Use:   "export [FILE]",
		Short: "Write the memories as JSON Lines, by default to standard output",
		Args:  cobra.MaximumNArgs(1),
		RunE: e.withApp(func(ctx context.Context, a *app.App, args []string) error {
			path := outputPath(args)
			write := func(ctx context.Context, call *wicket.Call) (counts memory.Counts, err error) {
				err = e.writeOutput(path, force, func(w io.Writer) error {
					counts, err = memory.New(a.Store, nil).Export(ctx, call, w)
					return err
				})
				return counts, err
			}
			counts, err := runTransfer(ctx, e, a, transfer{"memory", "export", wicket.Read, workspace}, write)
			if err != nil {
				return err
			}
			const report = "Exported %d memories and %d links."
			return e.reportTransfer(path == "-", counts, report, counts.Memories, counts.Links)
		}),
	}
	export.Flags().BoolVar(&force, "force", false, "overwrite FILE if it exists")
	command := &cobra.Command{Use: "memory", Short: "Export and import memories"}
	command.PersistentFlags().StringVar(&workspace, "workspace", "", "use the workspace `NAME`")
	command.AddCommand(export, &cobra.Command{
		Use:   "import FILE",
		Short: "Add the memories in an export, or in the file of the official memory server",
		Long: "Add the memories in FILE (- for standard input): " +
			"JSON Lines from export, with the parameters of memory/add,\n" +
			"or from @modelcontextprotocol/server-memory. Importing a file twice adds nothing.",
		Args: cobra.ExactArgs(1),
		RunE: e.withInput(func(ctx context.Context, a *app.App, _ string, file io.Reader) error {
			read := func(ctx context.Context, call *wicket.Call) (memory.Counts, error) {
				return memory.New(a.Store, nil).Import(ctx, call, file)
			}
			counts, err := runTransfer(ctx, e, a, transfer{"memory", "import", wicket.Write, workspace}, read)
			if err != nil {
				return err
			}
			const report = "Imported %d memories and %d links; %d were known."
			return e.reportTransfer(false, counts, report, counts.Memories, counts.Links, counts.Known)
		}),
	})
	return command
}
