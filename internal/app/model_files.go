package app

import (
	"context"
	"slices"
	"sync"

	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/model"
	"wicket.example/wicket/internal/workspace/files"
)

// modelFiles lets the model's commands read a file only for a caller who could do so itself.
func (a *App) modelFiles(cfg *config.Config) model.FileAccess {
	options := files.Options{
		Config:  cfg.Files,
		DataDir: a.DataDir,
		Guarded: sync.OnceValue(func() []files.Guarded { return guarded(cfg) }),
	}
	return model.FileAccess{
		Roots: cfg.Files.Roots,
		MayUseRoots: func(ctx context.Context) bool {
			// Without the files domain no rule can name its commands, and the roots are there for the model alone.
			return !slices.Contains(cfg.Domains, "files") || mayRead(ctx, "files")
		},
		Admit: options.Admit,
	}
}
