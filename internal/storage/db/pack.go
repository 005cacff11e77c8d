package db

import (
	"context"
	"database/sql"
	"log/slog"

	"wicket.example/wicket/internal/storage/delta"
)

// historyBackfill is the migration that packHistory completes, since SQL cannot compute a delta.
const historyBackfill = "migrations/0017_history_backfill.sql"

// packHistory turns into deltas the whole texts that releases up to 0.2 kept of every version.
func (tx *Tx) packHistory(ctx context.Context, workspaces []string) error {
	type record struct {
		workspace string
		id        int64
	}
	rows := tx.Query(ctx, `SELECT workspace, id FROM past_texts WHERE workspace IN (?) AND size >= ?
		GROUP BY workspace, id HAVING count(*) > 1`, workspaces, delta.MinText)
	records, err := All(rows, func(r *record) []any { return []any{&r.workspace, &r.id} })
	if err != nil {
		return err
	}
	for _, r := range records {
		if err := tx.packRecord(ctx, r.workspace, r.id); err != nil {
			return err
		}
	}
	return nil
}

// packRecord holds only two of a record's texts in memory at a time.
func (tx *Tx) packRecord(ctx context.Context, workspace string, id int64) error {
	versions, err := Column[int64](tx.Query(ctx,
		`SELECT version FROM past_texts WHERE workspace = ? AND id = ? AND size > 0 ORDER BY version`, workspace, id))
	if err != nil {
		return err
	}
	const row = ` WHERE workspace = ? AND id = ? AND version = ?`
	var chain delta.Chain
	var base int64
	for _, version := range versions {
		var text string
		if err := tx.Query(ctx, `SELECT body FROM past_texts`+row, workspace, id, version).Scan(&text); err != nil {
			return err
		}
		difference := chain.Add(text)
		if difference == nil {
			base = version
			continue
		}
		tx.freed += len(text) - len(difference)
		_, err := tx.Exec(ctx, `UPDATE past_texts SET body = '', base = ?, delta = ?`+row,
			base, difference, workspace, id, version)
		if err != nil {
			return err
		}
	}
	return nil
}

// shrink gives the room that packHistory freed back to the disk, which no transaction can do.
// It holds up others while it copies what is left, so it does that only for a good part of the whole.
func (s *Store) shrink(ctx context.Context, pool *sql.DB, freed int) {
	measure := `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`
	rewrite := `VACUUM`
	if s.Shared() {
		measure = `SELECT pg_total_relation_size('past_texts')`
		rewrite = `VACUUM FULL past_texts`
	}
	var size int
	if err := s.on(pool).Query(ctx, measure).Scan(&size); err == nil && freed < size/4 {
		return
	}
	_, err := pool.ExecContext(ctx, rewrite)
	if err == nil && !s.Shared() {
		err = clearLog(ctx, pool)
	}
	if err != nil {
		slog.Warn("the store keeps its size on disk, and will reuse the room that was freed", "error", err)
	}
}
