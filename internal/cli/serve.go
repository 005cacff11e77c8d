package cli

import (
	"context"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/policy"
)

func serveCommand(e *env) *cobra.Command {
	var expose string
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the tools to an MCP client, over stdio or HTTP",
		Args:  cobra.NoArgs,
	}
	command.Flags().StringVar(&expose, "expose", "", "list every domain in this `MODE`: search, facade or direct")
	rules := command.Flags().StringArray("rule", nil,
		"how the client treats some tools, as `SCOPE=STANDING`; wicket install writes these")
	web := httpFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		options := app.Options{HTTP: web.addr != ""}
		if err := options.Expose.UnmarshalText([]byte(expose)); expose != "" && err != nil {
			return usagef("--expose: %w", err)
		}
		var err error
		if e.rules, err = policy.ParseRules(*rules); err != nil {
			return usagef("--rule: %w", err)
		}
		if options.HTTP && len(e.rules) > 0 {
			return usagef("--rule is for one client over stdio; over HTTP, give each token a profile")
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
