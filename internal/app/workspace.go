package app

import (
	"context"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/workspace/artifacts"
	"wicket.example/wicket/internal/workspace/docs"
	"wicket.example/wicket/internal/workspace/hydration"
	"wicket.example/wicket/internal/workspace/memory"
	"wicket.example/wicket/internal/workspace/projects"
	"wicket.example/wicket/internal/workspace/tasks"
)

// workspaceDomains returns the domains that live in the store.
func (a *App) workspaceDomains(cfg *config.Config) []*wicket.Domain {
	if len(cfg.Domains) == 0 {
		return nil
	}
	memories, tasks, docs := memory.New(a.Store, a.Vectors), tasks.New(a.Store), docs.New(a.Store, a.Vectors)
	memories.Visible = a.mayRead
	return []*wicket.Domain{
		memories.Domain(),
		projects.New(a.Store, tasks, docs, a.mayRead),
		tasks.Domain(),
		docs.Domain(),
		artifacts.New(a.Store).Domain(),
		hydration.New(a.Store, memories, tasks, docs, a.mayRead),
	}
}

// mayRead reports whether the call under way may list and get a domain's records.
func (a *App) mayRead(ctx context.Context, domain string) bool {
	return a.Dispatcher.MayRun(ctx, domain+"/list") && a.Dispatcher.MayRun(ctx, domain+"/get")
}
