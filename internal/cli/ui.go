package cli

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/console"
)

func uiCommand(e *env) *cobra.Command {
	var port uint16
	var noBrowser bool
	command := &cobra.Command{
		Use:   "ui",
		Short: "Open the console: servers, tools, approvals, activity and the workspace",
		Args:  cobra.NoArgs,
		RunE: e.withApp(func(ctx context.Context, a *app.App, _ []string) error {
			listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(int(port)))
			if err != nil {
				return err
			}
			a.Start()
			reload := func(cfg *config.Config) error { return a.Reload(cfg, e.profile) }
			defer e.follow(ctx, a, following{apply: reload})()
			page, origin := console.New(a, e.session), "http://"+listener.Addr().String()
			defer page.Wait()
			e.printf("%s", origin+page.Path())
			e.warnf("Whoever has this address can use the console. Ctrl-C ends it.")
			if !noBrowser && isTerminal(e.stderr) {
				openBrowser(origin + page.Ticket())
			}
			server := &http.Server{Handler: page, ReadHeaderTimeout: 10 * time.Second}
			defer context.AfterFunc(ctx, func() { _ = server.Close() })()
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		}),
	}
	command.Flags().Uint16Var(&port, "port", 0, "the port on 127.0.0.1 (default any free one)")
	command.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the address")
	return command
}
