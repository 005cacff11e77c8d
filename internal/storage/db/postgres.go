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
	"github.com/jackc/pgx/v5/stdlib"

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
	// A named statement would belong to a session, which behind a pooler is another at
	// every transaction. An unnamed one is also planned anew for its arguments, as it
	// must be: the best plan depends on how common a word is.
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	config.DescriptionCacheCapacity = max(config.DescriptionCacheCapacity, 1)
	pool := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		err := setUpSession(ctx, conn, config.RuntimeParams["search_path"])
		if err != nil {
			_ = conn.Close(ctx)
		}
		return err
	}))
	pool.SetMaxOpenConns(postgresConnections)
	pool.SetMaxIdleConns(postgresConnections)
	pool.SetConnMaxLifetime(time.Hour)
	return pool, nil
}

// setUpSession tunes the planner, unless other clients will get the session too.
func setUpSession(ctx context.Context, conn *pgx.Conn, wantedPath string) error {
	var process uint32
	var path string
	err := conn.QueryRow(ctx, `SELECT pg_backend_pid(), current_setting('search_path')`).Scan(&process, &path)
	if err != nil {
		return err
	}
	// A pooler greets its clients with a process number of its own making.
	pooled := process != conn.PgConn().PID()
	if pooled && wantedPath != "" && path != wantedPath {
		return wicket.Errorf(wicket.Unavailable, "the store's connection pooler ignores search_path").
			WithHint(searchPathHint)
	}
	if pooled {
		return nil
	}
	// At the default cost of a page the planner walks most of a table to spare the index
	// a few thousand reads, and starting workers takes longer than any of these queries.
	_, err = conn.Exec(ctx, `SET jit = off; SET random_page_cost = 1.1; SET max_parallel_workers_per_gather = 0`)
	return err
}

const searchPathHint = `take search_path out of "store", and run ALTER ROLE name SET search_path = schema on the server`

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
	types := map[string]string{"BLOB": "BYTEA", "INTEGER": "BIGINT", "REAL": "DOUBLE PRECISION", "TEXT": `TEXT COLLATE "C"`, "WITHOUT ROWID": ""}
	return regexp.MustCompile(`\b(BLOB|INTEGER|REAL|TEXT|WITHOUT ROWID)\b`).ReplaceAllStringFunc(ddl, func(name string) string { return types[name] })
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
	return network || errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || pgconn.SafeToRetry(err)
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
