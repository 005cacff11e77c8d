package app

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"

	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/step/audit"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/private"
)

// DomainsInUse returns the workspace domains that hold data, have been called, or have settings in the config.
func (a *App) DomainsInUse(ctx context.Context) ([]string, error) {
	cfg := a.Config()
	exists := func(pattern string) bool {
		found, _ := fs.Glob(os.DirFS(a.DataDir), pattern)
		return len(found) > 0
	}
	inUse := map[string]bool{
		"files":      exists(private.Folders+"/*") || !reflect.ValueOf(cfg.Files).IsZero(),
		"database":   exists(private.Databases) || len(cfg.Databases) > 0,
		"deepsearch": !reflect.ValueOf(cfg.DeepSearch).IsZero(),
	}
	tables := map[string]string{
		"memory": "memories", "projects": "projects", "tasks": "tasks", "docs": "docs",
		"files": "file_undo", "artifacts": "artifacts", "hydration": "traits",
	}
	for domain, table := range tables {
		rows, err := db.Column[int](a.Store.Query(ctx, "SELECT 1 FROM "+table+" LIMIT 1"))
		if err != nil {
			return nil, fmt.Errorf("looking for stored %s: %w", domain, err)
		}
		inUse[domain] = inUse[domain] || len(rows) > 0
	}
	// Some domains are of use without storing anything.
	for call, err := range a.Audit.Calls(ctx, audit.Query{Outcome: audit.OK, Limit: 10_000}) {
		if err != nil {
			return nil, err
		}
		domain, _, _ := strings.Cut(call.Tool, "/")
		inUse[domain] = true
	}
	return slices.DeleteFunc(config.WorkspaceDomains(), func(name string) bool { return !inUse[name] }), nil
}
