package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/storage/backup"
)

func restoreCommand(e *env) *cobra.Command {
	var options backup.Options
	command := &cobra.Command{
		Use:   "restore FILE",
		Short: "Bring back the workspaces in a backup, also while serving",
		Long: `Make each workspace in the backup FILE (- for standard input) what it was then.
A damaged backup changes nothing, and other workspaces are left alone.`,
		Example: "  wicket restore wicket.backup\n  wicket --config team.json restore wicket.backup --as research",
		Args:    cobra.ExactArgs(1),
		RunE: e.withInput(func(ctx context.Context, a *app.App, _ string, file io.Reader) error {
			restore := func(ctx context.Context, _ *wicket.Call) (backup.Summary, error) {
				return backup.Restore(ctx, backup.Data{Store: a.Store, Dir: a.DataDir}, file, options)
			}
			t := transfer{"store", "restore", wicket.Destructive, options.As}
			summary, err := runTransfer(ctx, e, a, t, restore)
			if err != nil {
				return err
			}
			for _, place := range summary.Kept {
				e.warnf("Kept %s as it is, since it has data; --replace alone puts the backup's in its place.", place)
			}
			return e.reportTransfer(false, summary, "Restored %s.", contentsOf(summary))
		}),
	}
	command.Flags().BoolVar(&options.Replace, "replace", false, "erase what those workspaces hold now")
	command.Flags().BoolVar(&options.KeepFiles, "keep-files", false,
		"with --replace, keep scratch databases and private files")
	command.Flags().StringVar(&options.As, "as", "", "restore the backup's only workspace under `NAME`")
	return command
}
