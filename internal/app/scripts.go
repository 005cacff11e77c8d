package app

import (
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/script"
	"wicket.example/wicket/internal/worker"
)

// newWorkers returns a pool that ends with the app, or nil for no command.
func (a *App) newWorkers(command []string) *worker.Pool {
	if command == nil {
		return nil
	}
	pool := worker.NewPool(command...)
	a.onClose(pool.Close)
	return pool
}

func (a *App) newScripts(cfg *config.Config) *script.Runner {
	if a.ScriptWorker == nil {
		return nil
	}
	workers := a.newWorkers(a.ScriptWorker)
	return &script.Runner{Workers: workers, Store: a.Store, Results: a.Results, ConfigPath: cfg.Path}
}

// ScriptTarget returns nil if a config runs no scripts.
func (a *App) ScriptTarget(cfg *config.Config) surface.ScriptTarget {
	if a.scripts == nil || a.NoScripts || cfg.Scripts != nil && !*cfg.Scripts {
		return nil
	}
	return a.scripts.Target
}
