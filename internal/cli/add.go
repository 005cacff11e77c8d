package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/config/clients"
)

func addCommand(e *env) *cobra.Command {
	var server clients.Server
	var variables, headers []string
	var spec string
	command := &cobra.Command{
		Use:   "add NAME (URL | -- COMMAND [ARG...] | --openapi SPEC [URL])",
		Short: "Add a server or a REST API to the config",
		Example: "  wicket add fs -- npx -y @modelcontextprotocol/server-filesystem ~/src\n" +
			"  wicket add github --env 'GITHUB_TOKEN=${secret:github}' -- github-mcp-server stdio\n" +
			"  wicket add crm https://mcp.example.com/mcp\n" +
			"  wicket add git --openapi https://git.example.com/swagger.v1.json -H 'Authorization: token ${TOKEN}'",
		Args: func(command *cobra.Command, args []string) error {
			if spec != "" {
				return cobra.MinimumNArgs(1)(command, args)
			}
			return cobra.MinimumNArgs(2)(command, args)
		},
		RunE: func(command *cobra.Command, args []string) (err error) {
			server.Env, err = pairs(variables, "=", "--env takes NAME=VALUE")
			if err != nil {
				return err
			}
			server.Headers, err = pairs(headers, ":", "--header takes 'NAME: VALUE'")
			if err != nil {
				return err
			}
			api, err := asAPI(command.Context(), spec, server, args[1:])
			if err == nil && api == nil {
				err = locate(&server, args[1], args[2:])
			}
			if err != nil {
				return err
			}
			add := func(draft *config.Draft) error {
				if api != nil {
					return draft.AddAPI(args[0], *api)
				}
				return draft.Add(args[0], server)
			}
			path, err := e.editConfig(command.Context(), add)
			if err != nil {
				return err
			}
			e.warnf("Added %s to %s. Check it with `wicket doctor`.", args[0], path)
			return nil
		},
	}
	flags := command.Flags()
	flags.StringArrayVarP(&variables, "env", "e", nil, "a variable for the command, as `NAME=VALUE`")
	flags.StringVar(&server.Cwd, "cwd", "", "the `DIR` to start the command in")
	flags.StringArrayVarP(&headers, "header", "H", nil, "a header for the URL, as `'NAME: VALUE'`")
	flags.StringVar(&server.Description, "description", "", "a few `WORDS` on what the server is for")
	flags.StringVar(&spec, "openapi", "", "the OpenAPI file of a REST API, as a path or an address: `SPEC`")
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w; put -- before the server's command", err)
	})
	return command
}

// locate sets where a server is, in a way that holds in any working directory.
func locate(server *clients.Server, target string, args []string) (err error) {
	if strings.HasPrefix(target, "https://") || strings.HasPrefix(target, "http://") {
		if len(args) > 0 || len(server.Env) > 0 || server.Cwd != "" {
			return usagef("a URL takes no arguments, --env or --cwd")
		}
		server.URL = target
		return nil
	}
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	switch {
	case len(server.Headers) > 0:
		return usagef("--header is for a URL, which starts with https:// or http://")
	case strings.TrimSpace(target) == "" || strings.Contains(target, " ") && !exists(target):
		return usagef("%q is no program; give the command and its arguments as separate words", target)
	}
	server.Command, server.Args = target, args
	if filepath.Base(target) != target && exists(target) {
		if server.Command, err = filepath.Abs(target); err != nil {
			return err
		}
	}
	needsHere := slices.ContainsFunc(args, func(arg string) bool { return !filepath.IsAbs(arg) && exists(arg) })
	if exists(server.Cwd) || server.Cwd == "" && needsHere {
		server.Cwd, err = filepath.Abs(server.Cwd)
	}
	return err
}

// pairs splits each text into a name and a value. usage is the error for one that is no pair.
func pairs(texts []string, separator, usage string) (map[string]string, error) {
	named := map[string]string{}
	for _, text := range texts {
		name, value, found := strings.Cut(text, separator)
		if !found || strings.TrimSpace(name) == "" {
			return nil, usagef("%s", usage)
		}
		named[strings.TrimSpace(name)] = strings.TrimPrefix(value, " ")
	}
	return named, nil
}

// editConfig changes and saves Wicket's config, and returns its path.
func (e *env) editConfig(ctx context.Context, change func(*config.Draft) error) (string, error) {
	draft, err := config.Edit(e.config, func() ([]string, error) { return e.domainsInUse(ctx) })
	if err != nil {
		return "", err
	}
	if err := change(draft); err != nil {
		return "", err
	}
	if err := e.saveConfig(ctx, draft); err != nil {
		return "", err
	}
	e.showSwitchedOff(draft)
	return draft.Path(), nil
}

func (e *env) saveConfig(ctx context.Context, draft *config.Draft) error {
	dataDir, err := config.DataDir(e.data)
	if err != nil {
		return err
	}
	return draft.Save(ctx, dataDir)
}

// domainsInUse returns the workspace domains that a first server must not switch off.
func (e *env) domainsInUse(ctx context.Context) (inUse []string, err error) {
	cfg, err := config.LoadOrDefault(e.config, e.data)
	if err != nil {
		return nil, fmt.Errorf("nothing was saved: %w", err)
	}
	err = e.using(ctx, cfg, app.Options{}, func(ctx context.Context, a *app.App) (err error) {
		inUse, err = a.DomainsInUse(ctx)
		return err
	})
	return inUse, err
}

func (e *env) showSwitchedOff(draft *config.Draft) {
	if len(draft.SwitchedOff) > 0 {
		names := strings.Join(draft.SwitchedOff, ", ")
		e.warnf(`Wicket's own domains are off until you add them to "domains" in the config: %s.`, names)
	}
}
