package db

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"wicket.example/wicket"
)

// A migration is NUMBER_name.sql for both dialects, or NUMBER_name.sqlite.sql
// and NUMBER_name.postgres.sql. Once released, it never changes.
//
// One whose name ends in _backfill.sql is a single statement that brings rows up
// to date, in the workspaces that its one argument lists. It is run again for
// the rows of a backup that is older than it.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrationFiles returns a dialect's files, oldest first.
func migrationFiles(d dialect) []string {
	names, _ := fs.Glob(migrations, "migrations/*.sql")
	return slices.DeleteFunc(names, func(name string) bool {
		parts := strings.Split(name, ".")
		return len(parts) > 2 && parts[1] != d.name()
	})
}

func versionOf(name string) int64 {
	number, _, _ := strings.Cut(path.Base(name), "_")
	version, _ := strconv.ParseInt(number, 10, 64)
	return version
}

// migrate applies what is missing in one transaction, under a lock, so that
// processes may start together and a failure leaves nothing half done.
func (s *Store) migrate(ctx context.Context, pool *sql.DB) error {
	if err := s.retry(ctx, func() error { return pool.PingContext(ctx) }); err != nil {
		return err
	}
	// A new database fails this look, and is looked at again under the lock.
	if applied, err := s.on(pool).Versions(ctx); err == nil {
		if pending, err := s.pending(applied); err != nil || len(pending) == 0 {
			return err
		}
	}
	if err := s.retry(ctx, func() error { return s.dialect.prepare(ctx, pool) }); err != nil {
		return err
	}
	return s.write(ctx, pool, "/migrations", func(tx *Tx) error {
		if _, err := tx.Exec(ctx, `CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)`); err != nil {
			return err
		}
		applied, err := tx.Versions(ctx)
		if err != nil {
			return err
		}
		pending, err := s.pending(applied)
		if err != nil {
			return err
		}
		for _, name := range pending {
			if err := tx.apply(ctx, name); err != nil {
				return fmt.Errorf("apply %s: %w", name, err)
			}
			const record = `INSERT INTO migrations (version) VALUES (?) ON CONFLICT DO NOTHING`
			if _, err := tx.Exec(ctx, record, versionOf(name)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (tx *Tx) apply(ctx context.Context, name string) error {
	if !isBackfill(name) {
		ddl, _ := migrations.ReadFile(name)
		_, err := tx.conn.ExecContext(ctx, tx.store.dialect.schema(string(ddl)))
		return err
	}
	workspaces, err := Column[string](tx.Query(ctx, `SELECT DISTINCT workspace FROM counters`))
	if err != nil {
		return err
	}
	return tx.backfill(ctx, name, workspaces)
}

func isBackfill(name string) bool { return strings.HasSuffix(name, "_backfill.sql") }

func (tx *Tx) backfill(ctx context.Context, name string, workspaces []string) error {
	statement, _ := migrations.ReadFile(name)
	_, err := tx.Exec(ctx, string(statement), workspaces)
	if err == nil && name == historyBackfill {
		return tx.packHistory(ctx, workspaces)
	}
	return err
}

// Backfill brings up to date the workspaces whose rows were copied in from a
// store with only the applied migrations.
func (tx *Tx) Backfill(ctx context.Context, applied []int64, workspaces []string) error {
	pending, err := tx.store.pending(applied)
	if err != nil {
		return err
	}
	for _, name := range pending {
		if !isBackfill(name) {
			continue
		}
		if err := tx.backfill(ctx, name, workspaces); err != nil {
			return fmt.Errorf("apply %s: %w", name, err)
		}
	}
	return nil
}

// Versions returns the migrations that have been applied.
func (tx *Tx) Versions(ctx context.Context) ([]int64, error) {
	return Column[int64](tx.Query(ctx, `SELECT version FROM migrations ORDER BY version`))
}

// pending returns the files still to be applied, and refuses a version that it does not know.
func (s *Store) pending(applied []int64) ([]string, error) {
	files := migrationFiles(s.dialect)
	for _, version := range applied {
		before := len(files)
		files = slices.DeleteFunc(files, func(name string) bool { return versionOf(name) == version })
		if len(files) == before {
			const message = "the data is from a newer release of Wicket (schema %d) and was left untouched"
			return nil, wicket.Errorf(wicket.Unavailable, message, version).
				WithHint("upgrade Wicket")
		}
	}
	return files, nil
}
