package cli

import (
	"context"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/relay"
)

func serveCommand(e *env) *cobra.Command {
	var expose string
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the tools to an MCP client, over stdio or HTTP",
		Args:  cobra.NoArgs,
	}
	command.Flags().StringVar(&expose, "expose", "", "list every domain in this `MODE`: search, facade or direct")
	ruleFlags := command.Flags().StringArray("rule", nil,
		"how the client treats some tools, as `SCOPE=STANDING`; wicket install writes these")
	noScripts := command.Flags().Bool("no-scripts", false, "take no scripts, for a client that runs its own")
	web := httpFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		options := app.Options{ManyCallers: web.addr != "", NoScripts: *noScripts}
		if err := options.Expose.UnmarshalText([]byte(expose)); expose != "" && err != nil {
			return usagef("--expose: %w", err)
		}
		rules, err := policy.ParseRules(*ruleFlags)
		if err != nil {
			return usagef("--rule: %w", err)
		}
		if web.addr != "" && len(rules) > 0 {
			return usagef("--rule is for one client over stdio; over HTTP, give each token a profile")
		}
		cfg, err := e.loadConfig()
		if err != nil {
			return err
		}
		return e.using(command.Context(), cfg, options, func(ctx context.Context, a *app.App) error {
			a.ShowInStatus(web.addr, e.profile)
			a.Start()
			defer a.Results.Expire()()
			if web.addr != "" {
				a.AnnounceScratch(ctx)
				return e.serveHTTP(ctx, a, web)
			}
			fitThreads(a)
			defer e.follow(ctx, a, following{apply: func(cfg *config.Config) error {
				defer fitThreads(a)
				return a.Reload(cfg, e.profile)
			}})()
			chat := dispatch.NewChat(policy.Named(e.profile, rules))
			return a.Server().Stdio(relay.WithSession(ctx, chat), e.stdin, e.stdout)
		})
	}
	return command
}
