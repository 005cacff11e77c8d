package app

import (
	"context"

	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/source/upstream/oauth"
)

func (a *App) newUpstreams(cfg *config.Config) *upstream.Pool {
	pool := upstream.New(cfg.Servers, upstream.Options{
		Dir:          a.DataDir,
		ConfigPath:   cfg.Path,
		Version:      a.Version,
		Secrets:      cfg.Secrets,
		MaxProcesses: cfg.HTTP.Processes,
		Idle:         cfg.HTTP.ProcessIdle,
		ManyCallers:  a.ManyCallers,
		Caller:       func(ctx context.Context) string { return dispatch.Running(ctx).Session.Key() },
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
