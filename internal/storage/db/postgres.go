package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"wicket.example/wicket"
)

// Writes may wait long for another replica's lock, so they leave some connections to reads.
const (
	postgresConnections = 16
	postgresWriters     = 12
)

type postgres struct{ url string }

func (postgres) name() string { return "postgres" }

func (d postgres) connect(context.Context) (*sql.DB, error) {
	config, err := pgx.ParseConfig(d.url)
	if err != nil {
		// The parser's own message can quote the password.
		return nil, wicket.Errorf(wicket.Unavailable, `"store" is not a valid PostgreSQL address`).
			WithHint("write postgres://USER:PASSWORD@HOST/DATABASE, with special characters percent-encoded")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	pool := sql.OpenDB(newPostgresConnector(*config))
	pool.SetMaxOpenConns(postgresConnections)
	pool.SetMaxIdleConns(postgresConnections)
	pool.SetConnMaxLifetime(time.Hour)
	return pool, nil
}

func (postgres) prepare(context.Context, *sql.DB) error { return nil }

// lockScope also bounds how long a replica that has lost its network keeps the lock.
const lockScope = `SELECT set_config('idle_in_transaction_session_timeout', '30s', true),
	pg_advisory_xact_lock(hashtextextended(concat(current_schema(), '/', $1::text), 0))`

func (postgres) begin(ctx context.Context, pool *sql.DB, scope string) (*sql.Tx, error) {
	tx, err := pool.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return nil, err
	}
	if _, err = tx.ExecContext(ctx, lockScope, scope); err != nil {
		_ = tx.Rollback()
		return nil, err
	}
	return tx, nil
}

func (postgres) lock(ctx context.Context, tx *Tx, scope string) error {
	_, err := tx.conn.ExecContext(ctx, lockScope, scope)
	return err
}

func (postgres) snapshot() *sql.TxOptions {
	return &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}
}

func (postgres) placeholder(n int, arg any) (string, any) {
	switch arg.(type) {
	case []int64, []string:
		if reflect.ValueOf(arg).Len() == 0 {
			arg = "{}" // a nil slice would be NULL, which is neither equal nor unequal to anything
		}
		return "= ANY($" + strconv.Itoa(n) + ")", arg
	}
	return "$" + strconv.Itoa(n), arg
}

// schema gives the types SQLite's meaning: 64 bits, and text that sorts by its bytes.
func (postgres) schema(ddl string) string {
	types := map[string]string{
		"BLOB":          "BYTEA",
		"INTEGER":       "BIGINT",
		"REAL":          "DOUBLE PRECISION",
		"TEXT":          `TEXT COLLATE "C"`,
		"WITHOUT ROWID": "",
	}
	sqliteType := regexp.MustCompile(`\b(BLOB|INTEGER|REAL|TEXT|WITHOUT ROWID)\b`)
	return sqliteType.ReplaceAllStringFunc(ddl, func(name string) string { return types[name] })
}

func (postgres) match(groups [][]string) (string, string) {
	return `SELECT coalesce(string_agg(rowid::text, ',' ORDER BY rowid DESC), '') FROM
		(SELECT rowid FROM search_entries WHERE tokens @@ ?::text::tsquery ORDER BY rowid DESC LIMIT ?) newest`,
		matchSyntax{quote: "'", prefix: ":*", or: " | ", and: " & "}.write(groups)
}

func (postgres) columns() string {
	return `SELECT table_name::text, column_name::text, data_type::text FROM information_schema.columns
		WHERE table_schema = current_schema() AND is_generated = 'NEVER' ORDER BY table_name, ordinal_position`
}

func (postgres) transient(err error) bool {
	if errors.Is(err, context.Canceled) {
		return false
	}
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		// A lost connection, a server that is stopping or starting, or too many clients.
		return strings.HasPrefix(server.Code, "08") || strings.HasPrefix(server.Code, "57P") || server.Code == "53300"
	}
	_, network := errors.AsType[*net.OpError](err)
	ended := errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
	return network || ended || errors.Is(err, driver.ErrBadConn) || pgconn.SafeToRetry(err)
}

func (postgres) repair(err error) string {
	server, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case ok && server.Code == "53100":
		return "free some space on the PostgreSQL server's disk, and try again"
	case ok && server.Code == "25006":
		return `"store" in the config must name a PostgreSQL server that takes writes`
	case ok && server.Code == "08P01" && strings.Contains(server.Message, "search_path"):
		return searchPathHint
	}
	return ""
}
