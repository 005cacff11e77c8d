package cli

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"time"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/config/watch"
)

// lookEvery is how often the config's files are looked at. A change takes two looks to count.
const lookEvery = 400 * time.Millisecond

// A following says how a command that keeps running takes up a changed config.
type following struct {
	apply func(*config.Config) error
	// report, if set, is told the outcome of each try.
	report func(error)
	// forced, if set, has the config read even though its files look the same.
	forced <-chan os.Signal
}

// loadConfig reads the user's config, so that [env.follow] can go on from there.
func (e *env) loadConfig() (cfg *config.Config, err error) {
	if e.watcher, err = watch.New(e.config, e.data); err != nil {
		return nil, err
	}
	return e.watcher.Load()
}

// follow keeps the config in force up to date with its files, until stop is called.
func (e *env) follow(ctx context.Context, a *app.App, f following) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		stopWarning := a.WarnOfStrays(ctx)
		for e.awaitChange(ctx, f.forced) {
			if e.reload(a, f) {
				stopWarning()
				stopWarning = a.WarnOfStrays(ctx)
			}
		}
		stopWarning()
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// awaitChange reports false if ctx ends first.
func (e *env) awaitChange(ctx context.Context, forced <-chan os.Signal) bool {
	for {
		select {
		case <-ctx.Done():
			return false
		case <-forced:
			return true
		case <-time.After(lookEvery):
			if e.watcher.Changed() {
				return true
			}
		}
	}
}

// reload reports whether the config's files are now in force.
func (e *env) reload(a *app.App, f following) bool {
	cfg, err := e.watcher.Load()
	if err == nil {
		err = f.apply(cfg)
	}
	a.SetConfigError(err)
	if f.report != nil {
		f.report(err)
	}
	if err != nil {
		slog.Error("config not reloaded; the old one stays in force", "error", err)
		return false
	}
	slog.Info("config reloaded", "file", cfg.Path)
	return true
}
