// Package store keeps the history in SQLite, and media in files beside it. Any number of processes may share it.
package store

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/ext/fts5"
)

//go:embed schema.sql
var schema string

// A Store is one data folder.
type Store struct {
	Dir string
	db  *sql.DB
}

// Open opens the history in a folder, which it makes if need be.
func Open(ctx context.Context, dir string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(dir, "media"), 0o700); err != nil {
		return nil, err
	}
	s := &Store{Dir: dir}
	// SQLite does not wait for another process that is turning a new file to WAL.
	unlock, err := s.Lock(ctx, "open")
	if err != nil {
		return nil, err
	}
	defer unlock()
	s.db, err = s.Database("history.db")
	if err != nil {
		return nil, err
	}
	if err := s.migrate(ctx); err != nil {
		s.db.Close()
		return nil, fmt.Errorf("open the history in %s: %w", dir, err)
	}
	return s, nil
}

func (s *Store) migrate(ctx context.Context) error {
	var version int
	if err := s.db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version); err != nil {
		return err
	}
	if version > 1 {
		return errors.New("a newer wicket-whatsapp wrote it; use that one")
	}
	if version == 1 {
		return nil
	}
	_, err := s.db.ExecContext(ctx, "BEGIN IMMEDIATE;"+schema+"COMMIT")
	return err
}

// Database opens a SQLite file in the folder, which only this user can read.
func (s *Store) Database(name string) (*sql.DB, error) {
	path := filepath.Join(s.Dir, name)
	// An existing file is left unopened: closing it would drop this process's locks on it.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	}
	escaper := strings.NewReplacer("%", "%25", "?", "%3F", "#", "%23", "&", "%26", ";", "%3B")
	escaped := escaper.Replace(filepath.ToSlash(path))
	db, err := driver.Open("file:"+escaped+"?_txlock=immediate&modeof="+escaped, func(conn *sqlite3.Conn) error {
		// A commit must be on the disk before its message is sent or acknowledged.
		const pragmas = `PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
			PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA cache_size = -32768;
			PRAGMA journal_size_limit = 16777216`
		return errors.Join(conn.BusyTimeout(time.Minute), conn.Exec(pragmas), fts5.Register(conn))
	})
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(4)
	return db, nil
}

// Lock waits until no other holds the named lock, in this process or another. A crash releases it.
func (s *Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	lock := flock.New(filepath.Join(s.Dir, name+".lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { lock.Close() }, nil
}

// Close closes the history.
func (s *Store) Close() error { return s.db.Close() }

// A Tx is a transaction. After its first failure its methods do nothing and return
// zero values, and [Store.Read] or [Store.Write] returns that failure.
type Tx struct {
	ctx        context.Context
	tx         *sql.Tx
	err        error
	statements map[string]*sql.Stmt
	// stale holds the messages to index anew, and released the files that may have lost their last message.
	stale    []ID
	released []string
}

// Read runs work on one snapshot of the history.
func (s *Store) Read(ctx context.Context, work func(*Tx)) error {
	return s.run(ctx, &sql.TxOptions{ReadOnly: true}, work)
}

// Write makes all of work's changes, or none.
func (s *Store) Write(ctx context.Context, work func(*Tx)) error { return s.run(ctx, nil, work) }

// Get returns what work makes of one snapshot of the history.
func Get[T any](ctx context.Context, s *Store, work func(*Tx) T) (value T, err error) {
	err = s.Read(ctx, func(tx *Tx) { value = work(tx) })
	return value, err
}

func (s *Store) run(ctx context.Context, options *sql.TxOptions, work func(*Tx)) error {
	inner, err := s.db.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = inner.Rollback() }() // it does nothing after a commit
	tx := &Tx{ctx: ctx, tx: inner, statements: map[string]*sql.Stmt{}}
	work(tx)
	tx.reindex()
	unused := tx.unusedFiles()
	if tx.err != nil {
		return tx.err
	}
	if err := inner.Commit(); err != nil {
		return err
	}
	for _, file := range unused {
		os.Remove(s.Path(file))
	}
	return nil
}

// Fail ends the transaction's work with an error, unless that is nil or it has failed already.
func (tx *Tx) Fail(err error) {
	if tx.err == nil {
		tx.err = err
	}
}

// prepare returns a statement, or nil after a failure.
func (tx *Tx) prepare(query string) *sql.Stmt {
	if tx.err == nil && tx.statements[query] == nil {
		tx.statements[query], tx.err = tx.tx.PrepareContext(tx.ctx, query)
	}
	if tx.err != nil {
		return nil
	}
	return tx.statements[query]
}

// exec runs a statement, and reports whether it changed a row.
func (tx *Tx) exec(query string, args ...any) bool {
	statement := tx.prepare(query)
	if statement == nil {
		return false
	}
	result, err := statement.ExecContext(tx.ctx, args...)
	if err != nil {
		tx.Fail(err)
		return false
	}
	changed, err := result.RowsAffected()
	tx.Fail(err)
	return changed > 0
}

// rows returns a query's rows. fields gives the places of a row's columns.
func rows[T any](tx *Tx, fields func(*T) []any, query string, args ...any) []T {
	statement := tx.prepare(query)
	if statement == nil {
		return nil
	}
	// The transaction's context ends the query. Giving it again would start a goroutine for each one.
	found, err := statement.Query(args...)
	if err != nil {
		tx.Fail(err)
		return nil
	}
	defer found.Close()
	var all []T
	for found.Next() {
		var row T
		tx.Fail(found.Scan(fields(&row)...))
		all = append(all, row)
	}
	tx.Fail(found.Err())
	return all
}

// column returns the values of a query with one column.
func column[T any](tx *Tx, query string, args ...any) []T {
	return rows(tx, func(value *T) []any { return []any{value} }, query, args...)
}

// first returns the first of some rows, or the zero value.
func first[T any](all []T) (row T) {
	if len(all) > 0 {
		return all[0]
	}
	return row
}
