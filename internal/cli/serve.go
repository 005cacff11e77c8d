package cli

import (
	"context"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/config"
)

func serveCommand(e *env) *cobra.Command {
	var expose string
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the tools to an MCP client, over stdio or HTTP",
		Args:  cobra.NoArgs,
	}
	command.Flags().StringVar(&expose, "expose", "", "list every domain in this `MODE`: search, facade or direct")
	web := httpFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		options := app.Options{HTTP: web.addr != ""}
		if err := options.Expose.UnmarshalText([]byte(expose)); expose != "" && err != nil {
			return usagef("--expose: %w", err)
		}
		cfg, err := config.Load(e.config)
		if err != nil {
			return err
		}
		return e.using(command.Context(), cfg, options, func(ctx context.Context, a *app.App) error {
			a.Upstreams.Start()
			defer a.WarnOfStrays(ctx)()
			defer a.Results.Expire()()
			if options.HTTP {
				return e.serveHTTP(ctx, a, web)
			}
			fitThreads(a)
			return a.Server().Stdio(ctx, e.stdin, e.stdout)
		})
	}
	return command
}
