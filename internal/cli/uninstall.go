package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/config"
)

func uninstallCommand(e *env) *cobra.Command {
	var edit clientEdit
	return edit.bind(&cobra.Command{
		Use:   "uninstall CLIENT",
		Short: "Take Wicket out of a client, and give the client its servers back",
		RunE: func(command *cobra.Command, _ []string) error {
			dataDir, err := config.DataDir(e.data)
			if err != nil {
				return err
			}
			out, err := config.PlanUninstall(command.Context(), dataDir, edit.client, edit.file)
			if err != nil {
				return err
			}
			report := installJSON{File: out.Path(), Moved: out.Restored, Changes: out.Diff()}
			if !e.json {
				e.showDiff(report.Changes)
			}
			if out.Changed() {
				report.Saved, err = edit.agreed(command.Context(), e, false)
				if report.Saved {
					err = out.Save(command.Context(), dataDir)
				}
			}
			switch {
			case err != nil:
				return err
			case e.json:
				return e.printJSON(report)
			case !out.Changed():
				e.warnf("Wicket is not in %s.", out.Path())
			case !report.Saved:
				e.warnf("Nothing was changed.")
			case len(out.Restored) > 0:
				e.warnf("Done. Restart %s, which has these again: %s.", edit.client, strings.Join(out.Restored, ", "))
			default:
				e.warnf("Done. Restart %s. %s has no record of servers that were taken out of it.",
					edit.client, dataDir)
			}
			return nil
		},
	})
}
