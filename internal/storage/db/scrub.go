package db

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/semaphore"
)

// SQLite overwrites a deleted row, but its words stay in the full-text index and
// its pages in the log. Rewriting the index takes time in proportion to the
// store, so it follows the write, in steps between which others can write.
// FTS5's secure-delete would spare that, and make every edit ten times slower.

// scrubOwed names a row of the counters that outlasts a crash before the scrub.
// Each write that asks for one gives it a new random value.
const scrubOwed = "scrub owed"

// Scrub has every trace of what the write deletes removed from SQLite's files:
// soon after it commits, and at the latest when the store is closed or next
// opened. PostgreSQL leaves that to its own vacuum.
func (tx *Tx) Scrub(ctx context.Context) (err error) {
	if !tx.store.Shared() {
		_, err = tx.Exec(ctx, `INSERT INTO counters (workspace, name, value) VALUES ('', ?, ?)
			ON CONFLICT (workspace, name) DO UPDATE SET value = excluded.value`, scrubOwed, rand.Int64()|1)
		tx.scrubs = true
	}
	return err
}

// A scrubber runs one scrub at a time, with at most one more waiting.
type scrubber struct {
	running, waiting *semaphore.Weighted
	closing          chan struct{}
}

func (s *Store) startScrub(pool *sql.DB) {
	if !s.scrubber.waiting.TryAcquire(1) {
		return
	}
	go func() {
		ctx := context.Background()
		_ = s.scrubber.running.Acquire(ctx, 1)
		defer s.scrubber.running.Release(1)
		s.scrubber.waiting.Release(1)
		if err := s.scrub(ctx, pool); err != nil {
			slog.Warn("traces of purged records stay in the store's files until it is next opened", "error", err)
		}
	}()
}

// close waits for the scrubs that are under way, and lets no other start.
func (b *scrubber) close() {
	close(b.closing)
	_ = b.waiting.Acquire(context.Background(), 1)
	_ = b.running.Acquire(context.Background(), 1)
}

// owedScrub returns the value of the row scrubOwed, or 0.
func (s *Store) owedScrub(ctx context.Context, pool *sql.DB) (owed int64, err error) {
	const query = `SELECT coalesce(max(value), 0) FROM counters WHERE workspace = '' AND name = ?`
	err = s.on(pool).Query(ctx, query, scrubOwed).Scan(&owed)
	return owed, err
}

func (s *Store) scrub(ctx context.Context, pool *sql.DB) error {
	owed, err := s.owedScrub(ctx, pool)
	if err != nil || owed == 0 {
		return err
	}
	if err := s.rewriteIndex(ctx, pool); err != nil {
		return err
	}
	for err = clearLog(ctx, pool); err != nil; err = clearLog(ctx, pool) {
		select {
		case <-time.After(time.Second):
		case <-s.scrubber.closing:
			return err
		}
	}
	return s.write(ctx, pool, "", func(tx *Tx) error {
		// One that was asked for in the meantime stays owed.
		_, err := tx.Exec(ctx, `DELETE FROM counters WHERE workspace = '' AND name = ? AND value = ?`, scrubOwed, owed)
		return err
	})
}

// rewriteIndex follows FTS5's recipe for optimizing in steps: a negative number
// of pages starts it, and a step that changes fewer than two rows found no work.
func (s *Store) rewriteIndex(ctx context.Context, pool *sql.DB) (err error) {
	const stepPages = 16
	for pages, more := -stepPages, true; more && err == nil; pages = stepPages {
		err = s.write(ctx, pool, "", func(tx *Tx) error {
			var before int64
			if err := tx.Query(ctx, `SELECT total_changes()`).Scan(&before); err != nil {
				return err
			}
			const merge = `INSERT INTO search_index (search_index, rank) VALUES ('merge', ?)`
			if _, err := tx.Exec(ctx, merge, pages); err != nil {
				return err
			}
			return tx.Query(ctx, `SELECT total_changes() - ? > 1`, before).Scan(&more)
		})
	}
	return err
}

// clearLog empties the log. That holds up writers while it waits for readers,
// such as a backup, so it soon gives up.
func clearLog(ctx context.Context, pool *sql.DB) error {
	if _, err := pool.ExecContext(ctx, `PRAGMA wal_checkpoint(PASSIVE)`); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	var busy bool
	err := pool.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, new(int), new(int))
	if busy || err != nil && ctx.Err() != nil {
		return errors.New("another process is reading the log")
	}
	return err
}
