package app

import (
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/source/upstream/oauth"
	"wicket.example/wicket/internal/team"
)

func (a *App) newUpstreams(cfg *config.Config) *upstream.Pool {
	pool := upstream.New(cfg.Servers, upstream.Options{
		Dir:          a.DataDir,
		Version:      a.Version,
		Secrets:      cfg.Secrets,
		MaxProcesses: cfg.HTTP.Processes,
		Idle:         cfg.HTTP.ProcessIdle,
		ManyCallers:  a.ManyCallers,
		Caller:       team.CallerKey,
		Locked:       func() bool { return a.Config().Locked },
		Transport:    oauth.Transport(a.DataDir),
		OnChange:     func() { a.Catalog.Invalidate() },
	})
	a.onClose(func() error {
		pool.Close()
		return nil
	})
	return pool
}
