package cli

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/team"
)

type httpOptions struct {
	addr               string
	noAuth, allowPlain bool
}

func httpFlags(command *cobra.Command) *httpOptions {
	var options httpOptions
	flags := command.Flags()
	flags.StringVar(&options.addr, "http", "",
		"serve HTTP at `ADDR`, such as 127.0.0.1:8080, in place of stdio; callers need a token")
	flags.BoolVar(&options.noAuth, "no-auth", false,
		"with --http on loopback, let any program on this machine call without a token")
	flags.BoolVar(&options.allowPlain, "allow-plain", false,
		"with --http off loopback, serve without TLS, as behind a proxy that ends it")
	command.PreRunE = func(*cobra.Command, []string) error {
		if options.addr == "" && (flags.Changed("http") || options.noAuth || options.allowPlain) {
			return usagef("give --http an address, such as 127.0.0.1:8080")
		}
		if options.addr != "" {
			slog.SetDefault(slog.New(slog.NewJSONHandler(command.ErrOrStderr(), nil)))
		}
		return nil
	}
	return &options
}

func (e *env) serveHTTP(ctx context.Context, a *app.App, options *httpOptions) error {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)

	server, err := a.Team(team.Options{NoAuth: options.noAuth, AllowPlain: options.allowPlain, Profile: e.profile})
	if err != nil {
		return err
	}
	listener, err := server.Listen(options.addr)
	if err != nil {
		return err
	}
	defer e.follow(ctx, a, following{
		apply:  func(cfg *config.Config) error { return a.ReloadTeam(server, cfg) },
		report: server.Metrics.Reload,
		forced: hangups,
	})()
	return server.Serve(ctx, listener)
}
