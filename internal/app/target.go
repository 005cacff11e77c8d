package app

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/step/approval"
	"wicket.example/wicket/internal/workspace/files"
)

// target says what a domain acts on in a session. Its text holds no value
// that may be a secret, such as a server's arguments.
func (a *App) target(session dispatch.Session, domain string) approval.Target {
	cfg := a.Config()
	for _, server := range cfg.Servers {
		if server.Name == domain {
			return a.serverTarget(cfg, server, session.Dir)
		}
	}
	if api, found := cfg.API(domain); found && api.Name == domain {
		return a.apiTarget(cfg, api)
	}
	switch {
	case domain == "files":
		roots := a.roots(cfg, session)
		return approval.NewTarget("the files in "+roots, roots)
	case domain == "database":
		roots := a.roots(cfg, session)
		text := fmt.Sprintf("the databases of %s, and the files in %s", cfg.Path, roots)
		return approval.NewTarget(text, encoded(cfg.Databases), roots)
	case domain == "deepsearch":
		return approval.NewTarget("the search services of "+cfg.Path, encoded(cfg.DeepSearch))
	case domain == "model" && cfg.Model != nil:
		return approval.NewTarget("the model in "+cfg.Model.Dir, cfg.Model.Dir)
	}
	// The other domains live in the store that holds the approval, and their workspace is shown anyway.
	return approval.NewTarget("")
}

func (a *App) serverTarget(cfg *config.Config, server upstream.Config, sessionDir string) approval.Target {
	place := server.Command
	if address, err := url.Parse(server.URL); place == "" && err == nil {
		place = address.Host
	}
	text := fmt.Sprintf("the server %s (%s) of %s", server.Name, place, cfg.Path)
	if dir := cmp.Or(server.Dir, sessionDir); dir != "" {
		text += ", working in " + dir
	}
	// A server may also take its folder from the client's roots, so the chat's own counts either way.
	parts := []string{encoded(server), sessionDir}
	// Replicas are one service, though each has variables of its own, such as its host's name.
	if runsProgram := server.Command != "" || server.HeadersHelper != ""; runsProgram && !a.ManyCallers {
		parts = append(parts, a.Upstreams.Inherited()...)
	}
	return approval.NewTarget(text, parts...)
}

func (a *App) roots(cfg *config.Config, session dispatch.Session) string {
	options := files.Options{Config: cfg.Files, DataDir: a.DataDir}
	roots := options.RootsFor(&wicket.Call{Workspace: session.Workspace, Dir: session.Dir})
	return cmp.Or(strings.Join(roots, ", "), "no folder")
}

// encoded returns the same text for equal settings.
func encoded[Settings any](settings Settings) string {
	text, _ := json.Marshal(settings) // they were read from JSON
	return string(text)
}
