package cli

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/source/upstream/oauth"
)

func loginCommand(e *env) *cobra.Command {
	var noBrowser, forget bool
	command := &cobra.Command{
		Use:               "login SERVER",
		Short:             "Log in to a remote server or an API with OAuth",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: e.completeServers,
		RunE: func(command *cobra.Command, args []string) error {
			cfg, err := config.Load(e.config, e.data)
			if err != nil {
				return err
			}
			cfg, err = cfg.Only(args...)
			if err != nil {
				return err
			}
			name := cfg.SourceNames()[0]
			show := func(address string) {
				e.warnf("To log in to %s, open this page:\n\n  %s\n", name, address)
				if !noBrowser {
					openBrowser(address)
				}
			}
			return e.using(command.Context(), cfg, app.Options{}, func(ctx context.Context, a *app.App) error {
				if cfg.APIs != nil {
					return e.logInToAPI(ctx, a, name, forget, show)
				}
				server := cfg.Servers[0]
				if forget {
					return e.logOut(ctx, a, server)
				}
				if err := logIn(ctx, a, server, show); err != nil {
					return fmt.Errorf("cannot log in to %s: %w", server.Name, err)
				}
				e.warnOfLoginInFile(a, server)
				status := a.Upstreams.Check(ctx, server.Name)
				if status.Err != nil {
					return fmt.Errorf("the login is saved, but: %w", status.Err)
				}
				e.warnf("Logged in to %s: %s.", server.Name, clip.Count(status.Tools, "tool"))
				return nil
			})
		},
	}
	command.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the page to open")
	command.Flags().BoolVar(&forget, "forget", false, "delete the saved login instead")
	return command
}

func (e *env) logOut(ctx context.Context, a *app.App, server upstream.Config) error {
	had, left, err := oauth.Logout(ctx, a.DataDir, server)
	e.warnOfLeft(left)
	switch {
	case err != nil:
		return err
	case had:
		e.warnf("Forgot the login to %s.", server.Name)
	default:
		e.warnf("There was no login to %s.", server.Name)
	}
	return nil
}

func (e *env) warnOfLoginInFile(a *app.App, server upstream.Config) {
	if inKeyring, path := oauth.InKeyring(a.DataDir, server); !inKeyring {
		e.warnOfNoKeyring("the login is", path)
	}
}

// logIn gives the login the headers of the server's helper too, which a proxy in front of the server may want.
func logIn(ctx context.Context, a *app.App, server upstream.Config, show func(address string)) error {
	printed, err := a.Upstreams.HelperHeaders(ctx, server)
	if err != nil {
		return err
	}
	headers := map[string]string{}
	for _, from := range []map[string]string{server.Headers, printed} {
		for name, value := range from {
			headers[http.CanonicalHeaderKey(name)] = value
		}
	}
	server.Headers = headers
	return oauth.Login(ctx, a.DataDir, server, show)
}

// openBrowser tries to show a page, whose address the caller has also printed.
func openBrowser(address string) {
	line := []string{"xdg-open", address}
	switch {
	case os.Getenv("BROWSER") != "":
		line[0] = os.Getenv("BROWSER")
	case runtime.GOOS == "darwin":
		line[0] = "open"
	case runtime.GOOS == "windows":
		line = []string{"rundll32", "url.dll,FileProtocolHandler", address}
	}
	if browser := exec.Command(line[0], line[1:]...); browser.Start() == nil {
		go browser.Wait() //nolint:errcheck // the browser is the user's, and may outlive Wicket
	}
}
