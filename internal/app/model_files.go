package app

import (
	"context"
	"slices"

	"wicket.example/wicket/internal/model"
	"wicket.example/wicket/internal/workspace/files"
)

// modelFiles lets the model's commands read a file only for a caller who could do so itself.
func (a *App) modelFiles(cfg files.Config) model.FileAccess {
	return model.FileAccess{
		Roots: cfg.Roots,
		MayUseRoots: func(ctx context.Context) bool {
			// Without the files domain no rule can name its commands, and the roots are there for the model alone.
			return !slices.Contains(a.Config().Domains, "files") || mayRead(ctx, "files")
		},
		Admit: a.fileOptions(cfg).Admit,
	}
}
