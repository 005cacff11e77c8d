package app

import (
	"fmt"

	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/catalog"
)

// Reload puts another config in force, all at once and without dropping calls. The named profiles are in use,
// so the config must have them, and sound. After an error the old one still runs. It must not be called twice at once.
func (a *App) Reload(cfg *config.Config, profiles ...string) error {
	old := a.snapshot.Load()
	if cfg.Store != old.Store {
		return fmt.Errorf(`%s: a change of "store" needs a restart`, cfg.Path)
	}
	next, err := a.newSnapshot(cfg, old.made)
	if err != nil {
		return err
	}
	if err := checkProfiles(cfg, catalog.NewLive(next.contents, a.Upstreams, a.APIs), profiles); err != nil {
		return err
	}
	a.Catalog.Swap(next.contents, func() {
		a.snapshot.Store(next)
		a.Audit.Configure(cfg.Audit)
		a.Results.Configure(cfg.Results)
		a.Upstreams.Update(cfg.Servers, cfg.Secrets)
		a.APIs.Update(cfg.APIs)
		a.Surface.Rearrange(next.layout)
	})
	return nil
}

// SetConfigError notes why the config's files are not in force. With nil, they are.
func (a *App) SetConfigError(err error) {
	a.configError.Store(&err)
	a.showConfigError(err)
}

// ConfigError returns why the config's files are not in force, or nil if they are.
func (a *App) ConfigError() error {
	if err := a.configError.Load(); err != nil {
		return *err
	}
	return nil
}

// notice tells a model why it may miss a tool that its user has just added.
// The cause is left out, since it may quote the config.
func (a *App) notice() string {
	if a.ManyCallers || a.ConfigError() == nil {
		return ""
	}
	return "The config's last change is not in force. Tell the user that `wicket status` says why."
}
