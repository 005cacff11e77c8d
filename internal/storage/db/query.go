package db

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"unicode/utf8"

	"wicket.example/wicket"
)

// ErrNoRows is what [Rows.Scan] returns when the query found nothing.
var ErrNoRows = sql.ErrNoRows

// A Querier is a [Store] or a [Tx].
type Querier interface {
	Exec(ctx context.Context, query string, args ...any) (int64, error)
	Query(ctx context.Context, query string, args ...any) Rows
}

// A Tx is a transaction. It runs one statement at a time.
type Tx struct {
	store *Store
	conn  interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	}
	scrubs bool
	freed  int // bytes; see shrink
}

// Exec runs a statement and returns the number of rows that it changed.
func (tx *Tx) Exec(ctx context.Context, query string, args ...any) (int64, error) {
	query, args, err := bind(tx.store.dialect, query, args)
	if err != nil {
		return 0, err
	}
	result, err := tx.conn.ExecContext(ctx, query, args...)
	if err != nil {
		return 0, tx.store.explain(err)
	}
	return result.RowsAffected()
}

// Query runs a statement that returns rows.
func (tx *Tx) Query(ctx context.Context, query string, args ...any) Rows {
	query, args, err := bind(tx.store.dialect, query, args)
	if err != nil {
		return Rows{err: err}
	}
	rows, err := tx.conn.QueryContext(ctx, query, args...)
	return Rows{tx.store, rows, tx.store.explain(err)}
}

// Next reserves n numbers of a workspace's counter, which starts at 1, and
// returns the first.
func (tx *Tx) Next(ctx context.Context, workspace, counter string, n int) (int64, error) {
	var last int64
	err := tx.Query(ctx, `INSERT INTO counters (workspace, name, value) VALUES (?, ?, ?)
		ON CONFLICT (workspace, name) DO UPDATE SET value = counters.value + excluded.value RETURNING value`,
		workspace, counter, n).Scan(&last)
	return last - int64(n) + 1, err
}

// Rows is the outcome of a query, its error included. Pass it to exactly one of
// Scan, Each, [All] and [Column], which close it.
type Rows struct {
	store *Store
	rows  *sql.Rows
	err   error
}

// Scan reads the only row, or returns [ErrNoRows].
func (r Rows) Scan(into ...any) error {
	found := false
	err := r.Each(func() error {
		found = true
		return nil
	}, into...)
	if err != nil || found {
		return err
	}
	return ErrNoRows
}

// Each reads each row into the given pointers and then calls visit, which must
// not use the same transaction.
func (r Rows) Each(visit func() error, into ...any) error {
	if r.err != nil {
		return r.err
	}
	defer r.rows.Close()
	for r.rows.Next() {
		if err := r.rows.Scan(into...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return r.store.explain(r.rows.Err())
}

// All reads every row as a T, whose fields returns a pointer for each column.
func All[T any](r Rows, fields func(*T) []any) ([]T, error) {
	var all []T
	var row, zero T
	err := r.Each(func() error {
		all = append(all, row)
		row = zero
		return nil
	}, fields(&row)...)
	return all, err
}

// Column reads the one column of every row.
func Column[T any](r Rows) ([]T, error) {
	return All(r, func(value *T) []any { return []any{value} })
}

// bind translates a query's placeholders and arguments for a dialect.
func bind(d dialect, query string, args []any) (string, []any, error) {
	var text strings.Builder
	text.Grow(len(query) + 2*len(args))
	bound := make([]any, 0, len(args))
	start, quoted := 0, false
	for i := range len(query) {
		if query[i] == '\'' {
			quoted = !quoted
		}
		if query[i] != '?' || quoted {
			continue
		}
		if len(bound) == len(args) {
			return "", nil, fmt.Errorf("too few arguments for %q", query)
		}
		before := query[start:i]
		arg := args[len(bound)]
		start = i + 1
		switch value := arg.(type) {
		case string:
			if err := storable(value); err != nil {
				return "", nil, err
			}
		case []byte:
			if value == nil {
				arg = []byte{}
			}
		case []int64, []string:
			if !strings.HasSuffix(before, "IN (") || strings.HasSuffix(before, "NOT IN (") {
				return "", nil, fmt.Errorf("a list must stand in IN (?), without NOT, in %q", query)
			}
			// The dialect writes the whole of "IN (?)".
			before = strings.TrimSuffix(before, "IN (")
			start += len(")")
			texts, _ := value.([]string)
			if err := storable(strings.Join(texts, " ")); err != nil {
				return "", nil, err
			}
		}
		placeholder, arg := d.placeholder(len(bound)+1, arg)
		text.WriteString(before)
		text.WriteString(placeholder)
		bound = append(bound, arg)
	}
	if len(bound) != len(args) {
		return "", nil, fmt.Errorf("too many arguments for %q", query)
	}
	text.WriteString(query[start:])
	return text.String(), bound, nil
}

// storable refuses on both stores the text that PostgreSQL cannot hold, so that
// any workspace can move there.
func storable(text string) error {
	if strings.IndexByte(text, 0) >= 0 || !utf8.ValidString(text) {
		return wicket.Errorf(wicket.Invalid, "text must be UTF-8 without NUL characters")
	}
	return nil
}
