package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/storage/backup"
)

func backupCommand(e *env) *cobra.Command {
	var selection backup.Selection
	var force bool
	command := &cobra.Command{
		Use:   "backup FILE",
		Short: "Save the workspaces to a file, also while serving",
		Long: `Save every workspace, with its scratch database and private files, to FILE, or with - to standard output.
The backup restores into SQLite or PostgreSQL alike.`,
		Example: "  wicket backup wicket.backup",
		Args:    cobra.ExactArgs(1),
		RunE: e.withApp(func(ctx context.Context, a *app.App, args []string) error {
			save := func(ctx context.Context, _ *wicket.Call) (summary backup.Summary, err error) {
				if err := readsEveryDomain(a.Dispatcher.Access(e.session).Profile); err != nil {
					return summary, err
				}
				err = e.writeOutput(args[0], force, func(w io.Writer) error {
					summary, err = backup.Write(ctx, backup.Data{Store: a.Store, Dir: a.DataDir}, selection, w)
					return err
				})
				return summary, err
			}
			summary, err := runTransfer(ctx, e, a, transfer{"store", "backup", wicket.Read, selection.Workspace}, save)
			if err != nil {
				return err
			}
			for _, home := range summary.Omitted {
				e.warnf("Left out the scratch database %s, which is in %s.", home.Path, home.Location)
			}
			return e.reportTransfer(args[0] == "-", summary, "Saved %s.", contentsOf(summary))
		}),
	}
	command.Flags().StringVar(&selection.Workspace, "workspace", "", "save only the workspace `NAME`")
	command.Flags().BoolVar(&selection.Partial, "partial", false,
		"go without the scratch databases that other replicas have")
	command.Flags().BoolVar(&force, "force", false, "overwrite FILE if it exists")
	return command
}

// readsEveryDomain refuses a profile that may not read all that a backup holds.
func readsEveryDomain(profile *policy.Profile) error {
	reads := []string{
		"memory/get", "projects/get", "tasks/get", "docs/get",
		"artifacts/get", "hydration/hydrate", "files/get", "database/query",
	}
	for _, read := range reads {
		if profile.Decide(read, wicket.Read) != policy.Allow {
			const message = "the profile does not allow %s, and a backup holds what that reads"
			return wicket.Errorf(wicket.Refused, message, read)
		}
	}
	return nil
}

func contentsOf(s backup.Summary) string {
	return fmt.Sprintf("%s, %s and %s of %s",
		clip.Count(s.Files, "file"), clip.Count(s.Databases, "scratch database"),
		clip.Count(s.Rows, "row"), workspacesOf(s))
}

func workspacesOf(summary backup.Summary) string {
	switch len(summary.Workspaces) {
	case 0:
		return "no workspace"
	case 1:
		return "the workspace " + summary.Workspaces[0]
	}
	return "the workspaces " + strings.Join(summary.Workspaces, ", ")
}
