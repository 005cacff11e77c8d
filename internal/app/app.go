// Package app turns a config into a running set of domains behind the gate.
// It is the only wiring.
package app

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/relay"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/mcp/serve"
	"wicket.example/wicket/internal/running"
	"wicket.example/wicket/internal/script"
	"wicket.example/wicket/internal/search/vectors"
	"wicket.example/wicket/internal/source/openapi"
	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/step/approval"
	"wicket.example/wicket/internal/step/approval/approvaldb"
	"wicket.example/wicket/internal/step/audit"
	"wicket.example/wicket/internal/step/results"
	"wicket.example/wicket/internal/step/returns"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/filetx"
)

// Options are what the command line adds to a config.
type Options struct {
	DataDir string
	Version string
	// Expose, if set, is the mode of every domain.
	Expose surface.Mode
	// ManyCallers is set when Wicket serves over HTTP.
	ManyCallers bool
	// FilterWorker and ScriptWorker are the command lines of the processes that run select and scripts.
	// Without the first, filters run in this process. Without the second, or with NoScripts, there are no scripts.
	FilterWorker, ScriptWorker []string
	NoScripts                  bool
	// Host is the command line of the process that runs a shared server. Without it, no other chat shares one.
	Host []string
}

// An App is Wicket, running. Its parts open files and start processes only when first needed.
type App struct {
	Options
	Store      *db.Store
	Audit      *audit.Log
	Results    *results.Store
	Approvals  approval.Queue
	Vectors    *vectors.Store
	Upstreams  *upstream.Pool
	APIs       *openapi.Source
	Catalog    *catalog.Live
	Dispatcher *dispatch.Dispatcher
	Surface    *surface.Surface

	scripts     *script.Runner
	journal     *filetx.Journal
	snapshot    atomic.Pointer[snapshot]
	configError atomic.Pointer[error]
	record      running.Record

	mu      sync.Mutex
	closers []func() error
}

// New wires up a config. It starts no server.
func New(cfg *config.Config, options Options) (*App, error) {
	a := &App{Options: options, Store: db.New(options.DataDir, cfg.Store)}
	a.onClose(a.Store.Close)
	a.Audit = newAudit(a.DataDir, cfg, a.Store)
	a.onClose(a.Audit.Close)
	a.Results = newResults(a.DataDir, cfg, a.Store)
	a.Results.Isolate(a.newWorkers(a.FilterWorker))
	a.scripts = a.newScripts(cfg)
	a.Vectors = a.newVectors()
	a.Upstreams = a.newUpstreams(cfg)
	a.APIs = a.newAPIs(cfg)
	a.journal = newJournal(a.DataDir)

	first, err := a.newSnapshot(cfg, nil)
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	a.snapshot.Store(first)
	a.Catalog = catalog.NewLive(first.contents, a.Upstreams, a.APIs)
	approver := approval.Approver{Store: approvaldb.New(a.Store), Target: a.target}
	shapes := returns.New(a.DataDir)
	shapes.ConfigPath = cfg.Path
	a.Dispatcher = dispatch.New(a.Catalog, dispatch.Steps{
		Approve: approver.Step,
		Audit:   a.Audit,
		Shape:   a.Results,
		Added:   []wicket.Step{shapes.Step},
	})
	a.Approvals = approval.Queue{Approver: approver, Dispatcher: a.Dispatcher, Log: a.Audit}
	a.Surface = surface.New(a.Dispatcher, first.layout)
	a.Surface.Part = a.partOf
	a.Surface.Returns = shapes.Of
	a.Surface.Advice = a.searchAdvice
	a.Surface.Notice = a.notice
	a.Surface.LookedUp = a.recordLookup
	return a, nil
}

// Server returns a new MCP server over the surface. Its transport's context must come from [relay.WithSession].
func (a *App) Server() *serve.Server {
	return serve.New(relay.New(a.Surface, a.Dispatcher, a.Upstreams), serve.Info{Name: "wicket", Version: a.Version})
}

// Config returns the config in force.
func (a *App) Config() *config.Config { return a.snapshot.Load().Config }

// onClose has Close call release, before it calls those given earlier.
func (a *App) onClose(release func() error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closers = append(a.closers, release)
}

// Close ends every server and writes out what is queued.
func (a *App) Close() error {
	a.mu.Lock()
	closers := a.closers
	a.closers = nil
	a.mu.Unlock()
	var errs []error
	for _, release := range slices.Backward(closers) {
		errs = append(errs, release())
	}
	return errors.Join(errs...)
}
