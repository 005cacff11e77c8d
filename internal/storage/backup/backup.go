// Package backup copies workspaces out of a store and into one, of either kind.
//
// A backup is gzip around JSON Lines: a header; for each private file and
// scratch database an object that names it, followed by its content; for each
// table an object that names it and its columns, followed by an array for each
// row; and last an object with the number of rows.
package backup

import (
	"context"
	"slices"
	"sync"
	"time"

	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/private"
)

const formatName, formatVersion = "wicket-backup", 1

// localWorkspace is the workspace of stdio and the terminal.
const localWorkspace = "default"

// Data is where workspaces are kept.
type Data struct {
	Store *db.Store
	// Dir is the data folder, which has their scratch databases and private files.
	Dir string
}

type header struct {
	Format     string    `json:"format"`
	Version    int       `json:"version"`
	Created    time.Time `json:"created"`
	Migrations []int64   `json:"migrations"`
	Workspaces []string  `json:"workspaces"`
	Places     []place   `json:"places"`
	// Omitted are the scratch databases that a partial backup could not reach. A restore leaves them alone.
	Omitted []place `json:"omitted,omitempty"`
}

// A marker starts a file or a table or, with Rows, ends the backup.
type marker struct {
	File    *file    `json:"file,omitzero"`
	Table   string   `json:"table,omitzero"`
	Columns []string `json:"columns,omitzero"`
	Rows    *int     `json:"rows,omitzero"`
}

// A Summary is what a backup holds.
type Summary struct {
	Workspaces []string `json:"workspaces"`
	Rows       int      `json:"rows"`
	Files      int      `json:"files"`
	Databases  int      `json:"databases"`
	// Omitted are the scratch databases that a partial backup left out.
	Omitted []private.Home `json:"omitted,omitempty"`
	// Kept are the scratch databases and private folders that a restore left as they were, from the data folder.
	Kept []string `json:"kept,omitempty"`
}

// A Selection says what to save.
type Selection struct {
	// Workspace is the only one to save, or "" for all.
	Workspace string
	// Partial lets the backup go without the scratch databases that other data folders have.
	Partial bool
}

func (s *Summary) count(f file) {
	if f.Place.isDatabase() {
		s.Databases++
	} else {
		s.Files++
	}
}

// workspaceTables returns the tables that hold workspaces' data, with the columns that mean the same in any store.
func workspaceTables(ctx context.Context, tx *db.Tx) (map[string][]db.Field, error) {
	tables, err := tx.Tables(ctx)
	// An old backup must not revive a token, a verdict or a script; the rest are a log and a cache.
	for _, name := range []string{"tokens", "approvals", "paused_scripts", "audit_segments", "saved_results"} {
		delete(tables, name)
	}
	for name, fields := range tables {
		tables[name] = slices.DeleteFunc(fields, func(f db.Field) bool { return f.Name == "rowid" })
		if !slices.Contains(columnNames(tables[name]), "workspace") {
			delete(tables, name)
		}
	}
	return tables, err
}

func columnNames(fields []db.Field) (all []string) {
	for _, field := range fields {
		all = append(all, field.Name)
	}
	return all
}

// lockFiles keeps commits of files waiting, if that is needed, until unlock is first called.
func lockFiles(ctx context.Context, dir string, needed bool) (unlock func(), err error) {
	if !needed {
		return func() {}, nil
	}
	tx, err := filetx.New(dir).Begin(ctx)
	if err != nil {
		return nil, err
	}
	return sync.OnceFunc(tx.Close), nil
}
