package results

import (
	"context"
	"errors"
	"time"

	"wicket.example/wicket/internal/storage/db"
)

// NewShared returns a store that keeps results in the database, where every
// replica can read them.
func NewShared(store *db.Store, cfg Config) *Store { return newStore(table{store}, cfg) }

type table struct{ db *db.Store }

func (t table) put(ctx context.Context, o owner, id string, raw []byte) error {
	_, err := t.db.Exec(ctx, `INSERT INTO saved_results (workspace, caller, id, saved, data) VALUES (?, ?, ?, ?, ?)`,
		o.workspace, o.caller, id, time.Now().UnixMilli(), raw)
	return err
}

func (t table) get(ctx context.Context, o owner, id string, after time.Time) (raw []byte, err error) {
	err = t.db.Query(ctx, `SELECT data FROM saved_results WHERE workspace = ? AND caller = ? AND id = ? AND saved >= ?`,
		o.workspace, o.caller, id, after.UnixMilli()).Scan(&raw)
	if errors.Is(err, db.ErrNoRows) {
		return nil, nil
	}
	return raw, err
}

func (t table) sweep(ctx context.Context, before time.Time, maxBytes int64) error {
	_, err := t.db.Exec(ctx, `DELETE FROM saved_results WHERE (workspace, caller, id) IN (
		SELECT workspace, caller, id FROM (
			SELECT workspace, caller, id, saved,
				sum(length(data)) OVER (PARTITION BY workspace, caller ORDER BY saved DESC, id) AS newer
			FROM saved_results
		) AS sizes WHERE saved < ? OR newer > ?)`, before.UnixMilli(), maxBytes)
	return err
}
