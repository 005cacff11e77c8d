package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/ext/fts5"
)

// File is the name of the SQLite database in the data folder.
const File = "wicket.db"

type sqlite struct{ dir string }

func (sqlite) name() string { return "sqlite" }

func (d sqlite) connect(context.Context) (*sql.DB, error) {
	path, err := filepath.Abs(filepath.Join(d.dir, File))
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	// An existing file is left unopened: closing it would drop this process's locks on it.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	}
	// modeof gives the log the database's own permissions.
	escaper := strings.NewReplacer("%", "%25", "?", "%3F", "#", "%23", "&", "%26", ";", "%3B")
	escaped := escaper.Replace(filepath.ToSlash(path))
	connector, err := new(driver.SQLite).OpenConnector("file:" + escaped + "?modeof=" + escaped)
	if err != nil {
		return nil, err
	}
	pool := sql.OpenDB(sqliteConnector{connector, func(conn *sqlite3.Conn) error {
		if err := fts5.Register(conn); err != nil {
			return err
		}
		// FULL syncs the log at every commit, and fullfsync makes macOS mean it.
		err := conn.Exec(`PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
			PRAGMA journal_size_limit = 16777216; PRAGMA cache_size = -16384`)
		if err != nil {
			return fmt.Errorf("open %s: %w", path, err)
		}
		return nil
	}})
	pool.SetMaxOpenConns(16)
	pool.SetMaxIdleConns(8)
	return pool, nil
}

func (sqlite) prepare(ctx context.Context, pool *sql.DB) error {
	_, err := pool.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
	return err
}

// begin takes the write lock at once; a transaction that asks for it later can fail.
func (sqlite) begin(ctx context.Context, pool *sql.DB, _ string) (*sql.Tx, error) {
	return pool.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelSerializable})
}

func (sqlite) lock(context.Context, *Tx, string) error { return nil }

func (sqlite) snapshot() *sql.TxOptions { return &sql.TxOptions{ReadOnly: true} }

func (sqlite) placeholder(_ int, arg any) (string, any) {
	switch arg.(type) {
	case []int64, []string:
		list, _ := json.Marshal(arg) // bind has checked the text
		return "IN (SELECT value FROM json_each(?))", string(list)
	}
	return "?", arg
}

func (sqlite) schema(ddl string) string { return ddl }

// match hides the limit in a sum, or SQLite would compile the query again for each.
func (sqlite) match(groups [][]string) (string, string) {
	return `SELECT coalesce(group_concat(rowid), '') FROM
		(SELECT rowid FROM search_index WHERE search_index MATCH ? ORDER BY rowid DESC LIMIT 0 + ?)`,
		matchSyntax{quote: `"`, prefix: "*", or: " OR ", and: " AND "}.write(groups)
}

func (sqlite) columns() string {
	return `SELECT t.name, c.name, lower(c.type) FROM pragma_table_list t, pragma_table_info(t.name) c
		WHERE t.schema = 'main' AND t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY t.name, c.cid`
}

func (sqlite) transient(err error) bool {
	return errors.Is(err, sqlite3.BUSY) || errors.Is(err, sqlite3.PROTOCOL)
}

func (d sqlite) repair(err error) string {
	_, file := errors.AsType[*fs.PathError](err)
	switch code, _ := errors.AsType[sqlite3.ErrorCode](err); {
	case code == sqlite3.FULL:
		return "free some space on the disk of " + d.dir + ", and try again"
	case code == sqlite3.CORRUPT, code == sqlite3.NOTADB:
		return "stop Wicket, move " + filepath.Join(d.dir, File) + "* aside, and run wicket restore"
	case code == sqlite3.CANTOPEN, code == sqlite3.READONLY, code == sqlite3.IOERR, file:
		return "this user must be able to write to " + d.dir + " and all in it, and its disk must have room"
	}
	return ""
}
