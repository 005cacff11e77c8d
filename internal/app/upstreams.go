package app

import (
	"context"
	"os"
	"time"

	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/running"
	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/source/upstream/host"
	"wicket.example/wicket/internal/source/upstream/oauth"
)

func (a *App) newUpstreams(cfg *config.Config) *upstream.Pool {
	options := upstream.Options{
		Dir:          a.DataDir,
		ConfigPath:   cfg.Path,
		Version:      a.Version,
		Secrets:      cfg.Secrets,
		MaxProcesses: cfg.HTTP.Processes,
		Idle:         cfg.HTTP.ProcessIdle,
		ManyCallers:  a.ManyCallers,
		Caller:       func(ctx context.Context) string { return dispatch.Running(ctx).Session.Key() },
		Approved:     wasApproved,
		Locked:       func() bool { return a.Config().Locked },
		Transport:    oauth.Transport(a.DataDir),
		OnChange:     func() { a.Catalog.Invalidate() },
		OnRun:        func() { a.record.Update(func(chat *running.Chat) { chat.Servers = a.Upstreams.Running() }) },
		OnClient:     func(name string) { a.record.UpdateSoon(func(chat *running.Chat) { chat.Client = name }) },
	}
	// Other people's calls must not reach the process that has the operator's own chats.
	if a.Host != nil && !a.ManyCallers {
		options.StartHost = func(ctx context.Context, orders []byte) error { return host.Spawn(ctx, a.Host, orders) }
	}
	pool := upstream.New(cfg.Servers, options)
	a.onClose(func() error {
		a.record.End()
		pool.Close()
		return nil
	})
	return pool
}

// ShowInStatus has `wicket status` list this process until it is closed. The address is empty over stdio.
func (a *App) ShowInStatus(address, profile string) {
	a.record.Begin(a.DataDir, func(chat *running.Chat) {
		chat.PID, chat.Started, chat.Version = os.Getpid(), time.Now(), a.Version
		chat.HTTP, chat.Config, chat.Profile = address, a.Config().Path, profile
		chat.Folder, _ = os.Getwd() // it may have been removed
	})
}

// showConfigError has `wicket status` say why the config's files are not in force, or with nil that they are.
func (a *App) showConfigError(err error) {
	a.record.Update(func(chat *running.Chat) {
		chat.ConfigError = ""
		if err != nil {
			chat.ConfigError = err.Error()
		}
	})
}

func wasApproved(ctx context.Context) bool {
	running := dispatch.Running(ctx)
	return running != nil && running.Consent == dispatch.WicketAsked
}
