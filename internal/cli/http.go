package cli

import (
	"context"
	"log/slog"
	"maps"
	"os"
	"os/signal"
	"slices"
	"sync"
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
	ctx, stop := context.WithCancel(ctx)
	var reloading sync.WaitGroup
	defer reloading.Wait()
	defer stop()
	reloading.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-hangups:
				reload(a, server)
			}
		}
	})
	return server.Serve(ctx, listener)
}

// reload names the file, so that one that has gone is an error and not the defaults.
func reload(a *app.App, server *team.Server) {
	cfg, err := config.Load(a.Config().Path)
	if err == nil {
		err = a.CheckProfiles(cfg, slices.Sorted(maps.Keys(cfg.Profiles))...)
	}
	if err == nil {
		err = server.Reload(cfg.HTTP, cfg.Profiles, func() error { return a.Reload(cfg) })
	}
	server.Metrics.Reload(err)
	if err != nil {
		slog.Error("config not reloaded; the old one stays in force", "error", err)
	} else {
		slog.Info("config reloaded", "file", cfg.Path)
	}
}
