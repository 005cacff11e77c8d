package backup

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/storage/db"
)

// One statement inserts up to batchRows rows, or about batchBytes.
const batchRows, batchBytes = 200, 4 << 20

// clearRows empties the workspaces but for their counters, so that no id is given out twice.
func (r *restoration) clearRows() error {
	workspaces := r.summary.Workspaces
	for _, workspace := range workspaces {
		if err := r.tx.Lock(r.ctx, workspace); err != nil {
			return err
		}
	}
	for table := range r.tables {
		var err error
		switch {
		case table == "counters":
		case r.Replace:
			_, err = r.tx.Exec(r.ctx, `DELETE FROM `+table+` WHERE workspace IN (?)`, workspaces)
		default:
			var used []string
			query := `SELECT workspace FROM ` + table + ` WHERE workspace IN (?) LIMIT 1`
			used, err = db.Column[string](r.tx.Query(r.ctx, query, workspaces))
			if used != nil {
				err = errHasData(fmt.Sprintf("the workspace %q", used[0]))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copyRows inserts the rows of each table, from the one that next starts to the end of the backup.
func (r *restoration) copyRows(next marker) (rows int, err error) {
	for next.Rows == nil {
		n, err := r.copyTable(next)
		if err != nil {
			return 0, err
		}
		rows += n
		if next, err = r.readMarker(); err != nil {
			return 0, err
		}
	}
	// Reading to the end is what checks gzip's checksum.
	if _, err := r.decoder.ReadToken(); !errors.Is(err, io.EOF) || *next.Rows != rows {
		return 0, damaged(cmp.Or(err, errors.New("it goes on after its end")))
	}
	return rows, nil
}

func (r *restoration) copyTable(table marker) (rows int, err error) {
	table = renamed(table)
	// Names reach SQL only if the store itself has them.
	var targets []any
	for _, column := range table.Columns {
		i := slices.Index(columnNames(r.tables[table.Table]), column)
		if i < 0 {
			return 0, damaged(fmt.Errorf("there is no column %.40q in %.40q", column, table.Table))
		}
		targets = append(targets, r.tables[table.Table][i].New())
	}
	var values []any
	start := r.decoder.InputOffset()
	for r.decoder.PeekKind() == '[' {
		rows++
		row, err := r.readRow(table, targets)
		if err != nil {
			return 0, damaged(err)
		}
		values = append(values, row...)
		if len(values) >= batchRows*len(targets) || r.decoder.InputOffset()-start > batchBytes {
			if err := r.insert(table, values); err != nil {
				return 0, err
			}
			values = values[:0]
			start = r.decoder.InputOffset()
		}
	}
	return rows, r.insert(table, values)
}

// readRow returns the next row as it is to be inserted, or nil if it is not to be.
func (r *restoration) readRow(table marker, targets []any) (row []any, err error) {
	if _, err := r.decoder.ReadToken(); err != nil {
		return nil, err
	}
	for _, target := range targets {
		value := reflect.ValueOf(target).Elem()
		value.SetZero()
		if err := json.UnmarshalDecode(r.decoder, target); err != nil {
			return nil, err
		}
		row = append(row, value.Interface())
	}
	if end, err := r.decoder.ReadToken(); err != nil || end.Kind() != ']' {
		return nil, cmp.Or(err, errors.New("a row is too long"))
	}
	workspace := slices.Index(table.Columns, "workspace")
	kind := slices.Index(table.Columns, "kind")
	prefix := slices.Index(table.Columns, "prefix")
	switch {
	case workspace < 0 || !slices.Contains(r.from, fmt.Sprint(row[workspace])):
		return nil, errors.New("a row is of none of its workspaces")
	case r.newName == "":
		return row, nil
	case strings.HasPrefix(table.Table, "vector"):
		return nil, nil // these are tied to the name, and are computed again
	case table.Table == "search_entries" && kind >= 0 && prefix >= 0:
		row[prefix] = db.SearchPrefix(r.newName, fmt.Sprint(row[kind]))
	}
	row[workspace] = r.newName
	return row, nil
}

func (r *restoration) insert(table marker, values []any) error {
	if len(values) == 0 {
		return nil
	}
	row := ", (?" + strings.Repeat(", ?", len(table.Columns)-1) + ")"
	rows := strings.Repeat(row, len(values)/len(table.Columns))[1:]
	statement := `INSERT INTO ` + table.Table + ` (` + strings.Join(table.Columns, ", ") + `) VALUES` + rows
	if table.Table == "counters" {
		statement += ` ON CONFLICT (workspace, name) DO UPDATE SET value = excluded.value
			WHERE excluded.value > counters.value`
	}
	_, err := r.tx.Exec(r.ctx, statement, values...)
	return err
}
