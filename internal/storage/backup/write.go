package backup

import (
	"compress/gzip"
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
)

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
		tables, err := workspaceTables(ctx, tx)
		if err != nil {
			return err
		}
		summary.Workspaces, err = workspacesToSave(ctx, tx, tables, places, selection.Workspace)
		if err != nil {
			return err
		}
		versions, err := tx.Versions(ctx)
		if err != nil {
			return err
		}
		head := header{
			Format:     formatName,
			Version:    formatVersion,
			Created:    time.Now().UTC().Truncate(time.Second),
			Migrations: versions,
			Workspaces: summary.Workspaces,
			Places:     places,
			Omitted:    omitted,
		}
		if err := json.MarshalEncode(encoder, head); err != nil {
			return err
		}
		files := fileWriter{encoder, &summary, make([]byte, chunkBytes)}
		for _, p := range places { // folders come first, and only they need the lock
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

func writeTable(
	ctx context.Context, tx *db.Tx, encoder *jsontext.Encoder, table string, fields []db.Field, summary *Summary,
) error {
	columns := columnNames(fields)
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

// workspacesToSave names the workspaces to save. A place does not tell its workspace's
// name, so one whose workspace has no rows is saved all the same, and named if it is the local one.
func workspacesToSave(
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
