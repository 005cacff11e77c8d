package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/config"
)

func removeCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use:               "remove NAME...",
		Short:             "Take servers and APIs out of the config",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: e.completeServers,
		RunE: func(command *cobra.Command, names []string) error {
			remove := func(draft *config.Draft) error { return draft.Remove(names...) }
			path, err := e.editConfig(command.Context(), remove)
			if err != nil {
				return err
			}
			e.warnf("Removed %s from %s.", strings.Join(names, ", "), path)
			return nil
		},
	}
}

func (e *env) completeServers(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	if cfg, err := config.Load(e.config, e.data); err == nil {
		names = cfg.SourceNames()
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
