package app

import (
	"fmt"

	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/step/audit"
	"wicket.example/wicket/internal/step/audit/auditdb"
	"wicket.example/wicket/internal/step/results"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/team"
)

// newAudit keeps the log out of SQLite, which a gateway alone need never open.
func newAudit(dataDir string, cfg *config.Config, store *db.Store) *audit.Log {
	if store.Shared() {
		return auditdb.New(store, cfg.Audit)
	}
	return audit.New(dataDir, cfg.Audit)
}

func newResults(dataDir string, cfg *config.Config, store *db.Store) *results.Store {
	if store.Shared() {
		return results.NewShared(store, cfg.Results)
	}
	return results.New(dataDir, cfg.Results)
}

// Team returns the server for many callers over HTTP. It fills in the app's own parts of the options.
func (a *App) Team(options team.Options) (*team.Server, error) {
	if err := a.CheckProfiles(sortedKeys(a.Config().Profiles)...); err != nil {
		return nil, err
	}
	options.MCP, options.Store, options.Audit = a.Server(), a.Store, a.Audit
	options.Forget = a.Upstreams.Forget
	server, err := team.New(a.Config().HTTP, a.Config().Profiles, options)
	if err != nil {
		return nil, err
	}
	for _, state := range []upstream.State{upstream.Loading, upstream.Saved, upstream.Running, upstream.Failed} {
		server.Metrics.Gauge(fmt.Sprintf("wicket_upstreams{state=%q}", state), func() (count int) {
			for _, status := range a.Statuses() {
				if status.State == state {
					count++
				}
			}
			return count
		})
	}
	return server, nil
}

// ReloadTeam is [App.Reload] while a server from [App.Team] runs.
func (a *App) ReloadTeam(server *team.Server, cfg *config.Config) error {
	return server.Reload(cfg.HTTP, cfg.Profiles, func() error { return a.Reload(cfg, sortedKeys(cfg.Profiles)...) })
}
