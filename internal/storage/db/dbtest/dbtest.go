// Package dbtest runs a test on both stores.
package dbtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"wicket.example/wicket/internal/storage/db"
)

// Each runs test on an empty SQLite store and, if WICKET_TEST_POSTGRES holds a
// server's URL, on an empty PostgreSQL store.
func Each(t *testing.T, test func(*testing.T, *db.Store)) {
	t.Helper()
	EachShared(t, func(t *testing.T, open func() *db.Store) { test(t, open()) })
}

// EachShared is like [Each] for a test that stands for several processes: each
// call of open returns another Store on the same data.
func EachShared(t *testing.T, test func(t *testing.T, open func() *db.Store)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) {
		dir := t.TempDir()
		test(t, func() *db.Store { return closing(t, db.New(dir, "")) })
	})
	t.Run("postgres", func(t *testing.T) {
		address := PostgresURL(t)
		test(t, func() *db.Store { return closing(t, db.New("", address)) })
	})
}

// SQLite returns an empty SQLite store.
func SQLite(t testing.TB) *db.Store { return closing(t, db.New(t.TempDir(), "")) }

// Postgres returns an empty PostgreSQL store, or skips the test.
func Postgres(t testing.TB) *db.Store { return closing(t, db.New("", PostgresURL(t))) }

// PostgresURL returns the URL of an empty schema that lasts as long as the
// test, or skips the test.
func PostgresURL(t testing.TB) string {
	t.Helper()
	address := serverURL(t)
	schema := "test_" + strings.ToLower(rand.Text())
	administer(t, "CREATE SCHEMA "+schema)
	t.Cleanup(func() { administer(t, "DROP SCHEMA "+schema+" CASCADE") })
	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	return address.String()
}

// PlainRole returns the URL of a new role that owns an empty schema, or skips the test.
func PlainRole(t testing.TB) string {
	t.Helper()
	address := serverURL(t)
	name := "agent_" + strings.ToLower(rand.Text())
	administer(t, fmt.Sprintf("CREATE ROLE %[1]s LOGIN PASSWORD 'secret'; CREATE SCHEMA AUTHORIZATION %[1]s", name))
	t.Cleanup(func() {
		// A session that is still ending may be dropping its temporary tables.
		administer(t, "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE usename = '"+name+"'")
		administer(t, fmt.Sprintf("DROP OWNED BY %[1]s; DROP ROLE %[1]s", name))
	})
	address.User = url.UserPassword(name, "secret")
	return address.String()
}

func serverURL(t testing.TB) *url.URL {
	t.Helper()
	server := os.Getenv("WICKET_TEST_POSTGRES")
	if server == "" {
		t.Skip("WICKET_TEST_POSTGRES is not set")
	}
	address, err := url.Parse(server)
	check(t, err)
	return address
}

func administer(t testing.TB, statement string) {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, serverURL(t).String())
	check(t, err)
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	check(t, err)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func closing(t testing.TB, store *db.Store) *db.Store {
	t.Cleanup(func() { store.Close() })
	return store
}
