package app

import (
	"context"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/workspace/docs"
	"wicket.example/wicket/internal/workspace/hydration"
	"wicket.example/wicket/internal/workspace/memory"
	"wicket.example/wicket/internal/workspace/projects"
	"wicket.example/wicket/internal/workspace/tasks"
)

// workspaceDomains returns the domains that live in the store.
func (a *App) workspaceDomains() []*wicket.Domain {
	memories, tasks, docs := memory.New(a.Store, a.Vectors), tasks.New(a.Store), docs.New(a.Store, a.Vectors)
	memories.Visible = mayRead
	return []*wicket.Domain{
		memories.Domain(),
		projects.New(a.Store, tasks, docs, mayRead),
		tasks.Domain(),
		docs.Domain(),
		hydration.New(a.Store, memories, tasks, docs, mayRead),
	}
}

// mayRead reports whether the call under way may list and get a domain's records.
func mayRead(ctx context.Context, domain string) bool {
	return dispatch.MayRun(ctx, domain+"/list") && dispatch.MayRun(ctx, domain+"/get")
}
