package app

import (
	"context"
	"fmt"

	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/source/openapi"
	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/step/approval"
	"wicket.example/wicket/internal/workspace/files"
)

func (a *App) newAPIs(cfg *config.Config) *openapi.Source {
	source := openapi.New(cfg.APIs, openapi.Options{
		Dir:      a.DataDir,
		Version:  a.Version,
		OnChange: func() { a.Catalog.Invalidate() },
	})
	a.onClose(func() error {
		source.Close()
		return nil
	})
	return source
}

// Start has the servers and the APIs load their tools, and keep them fresh.
func (a *App) Start() {
	a.Upstreams.Start()
	a.APIs.Start()
}

// Statuses returns the status of every server and API, without starting any.
func (a *App) Statuses() []upstream.Status {
	statuses := a.Upstreams.Status()
	for _, status := range a.APIs.Status() {
		statuses = append(statuses, status.Status)
	}
	return statuses
}

// Check has a server list its tools afresh, or reads an API's file again.
func (a *App) Check(ctx context.Context, name string) upstream.Status {
	if _, isAPI := a.Config().API(name); isAPI {
		return a.APIs.Check(ctx, name).Status
	}
	return a.Upstreams.Check(ctx, name)
}

func (a *App) partOf(ctx context.Context, e *catalog.Entry, path string) (string, error) {
	return a.APIs.Part(ctx, e.Domain.Name, e.Operation, path)
}

// apiTarget changes with the API's file too, since that says what a call does and where it goes.
func (a *App) apiTarget(cfg *config.Config, api openapi.Config) approval.Target {
	var status openapi.Status
	for _, own := range a.APIs.Status(api.Name) {
		status = own
	}
	text := fmt.Sprintf("the API %s (%s) of %s", api.Name, status.Address, cfg.Path)
	return approval.NewTarget(text, encoded(api), status.Address, fmt.Sprint(status.Checksum))
}

// guardedSpecs lists the APIs' local files. Whoever changes one chooses what is sent with the credentials.
func (a *App) guardedSpecs() (specs []files.Guarded) {
	for _, path := range a.APIs.Files() {
		specs = append(specs, files.Guarded{Path: path, Readable: true, Reason: "says where an API's calls go"})
	}
	return specs
}
