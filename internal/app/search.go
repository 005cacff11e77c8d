package app

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/lock"
	"wicket.example/wicket/internal/search/embed"
	"wicket.example/wicket/internal/search/report"
	"wicket.example/wicket/internal/search/tokens"
	"wicket.example/wicket/internal/search/tools"
	"wicket.example/wicket/internal/search/vectors"
	"wicket.example/wicket/internal/step/audit"
	"wicket.example/wicket/internal/step/results"
)

// newVectors returns the store of embeddings, which does nothing until there is a model.
func (a *App) newVectors() *vectors.Store {
	store := vectors.New(a.Store, func() embed.Model { return a.snapshot.Load().embedder() })
	a.onClose(store.Close)
	return store
}

// searchAdvice points to the local model until there is one.
// Callers over HTTP, who have no directory, cannot install it.
func (a *App) searchAdvice(session dispatch.Session) string {
	if session.Dir == "" || a.Vectors.Model() != nil {
		return ""
	}
	return "The user can run `wicket embedder pull` to search by meaning too."
}

// unaccepted returns the test for tools that a locked catalog hides.
func (a *App) unaccepted(cfg *config.Config) (func(*catalog.Entry) bool, error) {
	if !cfg.Locked {
		return func(*catalog.Entry) bool { return false }, nil
	}
	accepted, err := lock.Read(lock.PathFor(cfg.Path))
	if errors.Is(err, fs.ErrNotExist) {
		slog.Warn(`the config is locked, so servers' tools are hidden until "wicket lock" accepts them`)
		err = nil
	}
	return func(e *catalog.Entry) bool {
		// A server's instructions reach the model with any of its tools.
		otherInstructions := e.Foreign && e.Domain.Instructions != accepted.Servers[e.Domain.Name].Instructions
		return !accepted.Accepts(e) || otherInstructions
	}, err
}

// Tools returns the operations that the caller may see, of the servers that have loaded.
func (a *App) Tools(session dispatch.Session) []tools.Tool {
	var all []tools.Tool
	access := a.Dispatcher.Access(session)
	for _, e := range access.Visible(access.Catalog.Entries) {
		all = append(all, tools.Tool{Domain: e.Domain, Operation: e.Operation})
	}
	return all
}

// Report returns what the caller's tools cost, and the pins that the last 30 days suggest.
func (a *App) Report(ctx context.Context, session dispatch.Session) (*report.Report, error) {
	calls := map[string]int{}
	recent := audit.Query{Outcome: audit.OK, Since: time.Now().AddDate(0, 0, -30), Limit: 100_000}
	for call, err := range a.Audit.Calls(ctx, recent) {
		if err != nil {
			return nil, err
		}
		if slices.Contains([]string{"read_tool", "write_tool", "call_tool"}, call.Route) {
			calls[call.Tool]++
		}
	}
	return a.report(ctx, session, calls), nil
}

// Costs is [App.Report] without the pins, for which the audit log must be read.
func (a *App) Costs(ctx context.Context, session dispatch.Session) *report.Report {
	return a.report(ctx, session, nil)
}

func (a *App) report(ctx context.Context, session dispatch.Session, calls map[string]int) *report.Report {
	listed := a.Surface.List(ctx, session)
	// The helpers exist only for the gateway's sake, so they are no part of the cost without it.
	all := slices.DeleteFunc(a.Tools(session), func(t tools.Tool) bool {
		section := a.Catalog.Current().Section(t.Domain.Name)
		return section == nil || section.Helper
	})
	return report.New(all, listed, a.Surface.Instructions(ctx, session), calls)
}

func (a *App) recordLookup(session dispatch.Session, arguments, reply jsontext.Value) {
	a.Audit.Lookup(session, tokens.Approximate(arguments)+tokens.Approximate(results.Text(reply)))
}
