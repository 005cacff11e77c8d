// Package backup copies workspaces out of a store and into one, of either kind.
//
// A backup is gzip around JSON Lines: a header; for each private file and
// scratch database an object that names it, followed by its content; for each
// table an object that names it and its columns, followed by an array for each
// row; and last an object with the number of rows.
package backup

import (
	"compress/gzip"
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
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

// carried returns the tables that hold workspaces' data, with the columns that mean the same in another store.
func carried(ctx context.Context, tx *db.Tx) (map[string][]db.Field, error) {
	tables, err := tx.Tables(ctx)
	// An old backup must not revive a token, a verdict or a script; the rest are a log and a cache.
	for _, name := range []string{"tokens", "approvals", "paused_scripts", "audit_segments", "saved_results"} {
		delete(tables, name)
	}
	for name, fields := range tables {
		tables[name] = slices.DeleteFunc(fields, func(f db.Field) bool { return f.Name == "rowid" })
		if !slices.Contains(names(tables[name]), "workspace") {
			delete(tables, name)
		}
	}
	return tables, err
}

func names(fields []db.Field) (all []string) {
	for _, field := range fields {
		all = append(all, field.Name)
	}
	return all
}

// Write saves the selected workspaces while they are in use. The store and
// the private files are of one moment, and each scratch database of one soon after.
func Write(ctx context.Context, data Data, selection Selection, w io.Writer) (summary Summary, err error) {
	if err := data.Recover(ctx); err != nil {
		return summary, err
	}
	if summary.Omitted, err = data.outOfReach(ctx, selection); err != nil {
		return summary, err
	}
	places, err := placesIn(data.Dir, selection.Workspace)
	if err != nil {
		return summary, err
	}
	var omitted []place
	for _, home := range summary.Omitted {
		omitted = append(omitted, place(home.Path))
	}
	// A file of the same name in this folder is not the workspace's database.
	places = slices.DeleteFunc(places, func(p place) bool { return slices.Contains(omitted, p) })
	unlock, err := lockFiles(ctx, data.Dir, slices.ContainsFunc(places, place.isFolder))
	if err != nil {
		return summary, err
	}
	defer unlock()
	zipped, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
	encoder := jsontext.NewEncoder(zipped)
	err = data.Store.Read(ctx, func(tx *db.Tx) error {
		tables, err := carried(ctx, tx)
		if err != nil {
			return err
		}
		if summary.Workspaces, err = chosen(ctx, tx, tables, places, selection.Workspace); err != nil {
			return err
		}
		versions, err := tx.Versions(ctx)
		if err != nil {
			return err
		}
		created := time.Now().UTC().Truncate(time.Second)
		head := header{formatName, formatVersion, created, versions, summary.Workspaces, places, omitted}
		if err := json.MarshalEncode(encoder, head); err != nil {
			return err
		}
		files := fileWriter{encoder, &summary, make([]byte, chunkBytes)}
		for _, p := range places { // folders come first
			if p.isFolder() {
				err = files.folder(data.Dir, p)
			} else {
				unlock()
				err = files.database(ctx, data.Dir, p)
			}
			if err != nil {
				return err
			}
		}
		unlock()
		for _, table := range slices.Sorted(maps.Keys(tables)) {
			if err := writeTable(ctx, tx, encoder, table, tables[table], &summary); err != nil {
				return err
			}
		}
		return json.MarshalEncode(encoder, marker{Rows: &summary.Rows})
	})
	if err != nil {
		return summary, err
	}
	return summary, zipped.Close()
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

func writeTable(
	ctx context.Context, tx *db.Tx, encoder *jsontext.Encoder, table string, fields []db.Field, summary *Summary,
) error {
	columns := names(fields)
	if err := json.MarshalEncode(encoder, marker{Table: table, Columns: columns}); err != nil {
		return err
	}
	var row []any
	for _, field := range fields {
		row = append(row, field.New())
	}
	query := `SELECT ` + strings.Join(columns, ", ") + ` FROM ` + table + ` WHERE workspace IN (?)`
	if table == "search_entries" {
		query += ` ORDER BY rowid` // search takes this order for their age
	}
	return tx.Query(ctx, query, summary.Workspaces).Each(func() error {
		summary.Rows++
		return json.MarshalEncode(encoder, row)
	}, row...)
}

// chosen names the workspaces to save. A place does not tell its workspace's
// name, so one whose workspace has no rows is saved all the same, and named if it is the local one.
func chosen(
	ctx context.Context, tx *db.Tx, tables map[string][]db.Field, places []place, workspace string,
) ([]string, error) {
	isLocal := func(p place) bool { return slices.Contains(placesOf(localWorkspace), p) }
	stored, err := workspacesIn(ctx, tx, tables)
	switch {
	case err != nil:
		return nil, err
	case workspace != "" && len(places) == 0 && !slices.Contains(stored, workspace):
		return nil, wicket.Errorf(wicket.NotFound, "there is no workspace %q", workspace).
			WithHint("the store has %q", stored)
	case workspace != "":
		return []string{workspace}, nil
	case !slices.Contains(stored, localWorkspace) && slices.ContainsFunc(places, isLocal):
		return append(stored, localWorkspace), nil
	}
	return stored, nil
}

// workspacesIn leaves out "", under which rows that belong to none are kept.
func workspacesIn(ctx context.Context, tx *db.Tx, tables map[string][]db.Field) ([]string, error) {
	var selects []string
	for table := range tables {
		selects = append(selects, `SELECT DISTINCT workspace FROM `+table+` WHERE workspace <> ''`)
	}
	return db.Column[string](tx.Query(ctx, strings.Join(selects, " UNION ")+` ORDER BY 1`))
}
