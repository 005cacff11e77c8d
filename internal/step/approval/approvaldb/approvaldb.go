// Package approvaldb keeps questions and verdicts in the database, where every process finds them.
package approvaldb

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/step/approval"
	"wicket.example/wicket/internal/storage/db"
)

const (
	lifetime   = 24 * time.Hour
	maxPending = 1000 // in one workspace
)

// A Store is an [approval.Store].
type Store struct {
	db  *db.Store
	now func() time.Time
}

// New returns the approvals in a store.
func New(store *db.Store) *Store { return &Store{db: store, now: time.Now} }

// Pending returns what waits for a person in every workspace, oldest first.
func (s *Store) Pending(ctx context.Context) ([]approval.Item, error) {
	var items []approval.Item
	var item approval.Item
	var resume string
	var created, expires int64
	err := s.db.Query(ctx, `SELECT id, caller, workspace, tool, title, body, digest, resume, created, expires,
		target, target_key
		FROM approvals WHERE verdict = ? AND expires > ? ORDER BY created, id`,
		wicket.Pending, s.now().UnixMilli()).
		Each(func() error {
			item.Verdict = wicket.Pending
			item.Resume = jsontext.Value(resume)
			item.Created = time.UnixMilli(created)
			item.Expires = time.UnixMilli(expires)
			items = append(items, item)
			return nil
		}, &item.ID, &item.Caller, &item.Workspace, &item.Tool, &item.Title, &item.Body, &item.Digest,
			&resume, &created, &expires, &item.Target.Text, &item.Target.Key)
	return items, err
}

// Decide records a person's verdict on an item, if that is still pending as it was shown.
func (s *Store) Decide(ctx context.Context, item approval.Item, verdict wicket.Verdict) error {
	changed, err := s.db.Exec(ctx, `UPDATE approvals SET verdict = ?, target = ?, target_key = ?
		WHERE workspace = ? AND id = ? AND digest = ? AND created = ? AND verdict = ? AND expires > ?`,
		verdict, item.Target.Text, item.Target.Key,
		item.Workspace, item.ID, item.Digest, item.Created.UnixMilli(), wicket.Pending, s.now().UnixMilli())
	if err == nil && changed == 0 {
		const message = "%s has been decided, has changed or has expired since it was shown"
		return wicket.Errorf(wicket.Conflict, message, item.ID)
	}
	return err
}

// Reopen makes an approved item pending again.
func (s *Store) Reopen(ctx context.Context, item approval.Item) error {
	_, err := s.db.Exec(ctx, `UPDATE approvals SET verdict = ? WHERE workspace = ? AND id = ? AND created = ?`,
		wicket.Pending, item.Workspace, item.ID, item.Created.UnixMilli())
	return err
}

// Verdict returns what has been decided of an item. With once, it is used up.
func (s *Store) Verdict(ctx context.Context, item approval.Item, once bool) (wicket.Verdict, error) {
	const decided = ` FROM approvals WHERE workspace = ? AND digest = ? AND target_key = ?
		AND verdict <> ? AND expires > ?`
	query := `SELECT verdict` + decided + ` AND id = ?`
	which := item.ID
	if once {
		query = `DELETE` + decided + ` AND caller = ? RETURNING verdict`
		which = item.Caller
	}
	verdict := wicket.Pending
	err := s.db.Write(ctx, scope(item), func(tx *db.Tx) error {
		err := tx.Query(ctx, query, item.Workspace, item.Digest, item.Target.Key,
			wicket.Pending, s.now().UnixMilli(), which).Scan(&verdict)
		if errors.Is(err, db.ErrNoRows) {
			return nil
		}
		return err
	})
	return verdict, err
}

// Put saves an item. Asking again only renews it: that undoes no verdict that
// came meanwhile, and a person who is looking at it can still decide.
func (s *Store) Put(ctx context.Context, item approval.Item) error {
	return s.db.Write(ctx, scope(item), func(tx *db.Tx) error {
		now := s.now()
		_, err := tx.Exec(ctx, `DELETE FROM approvals WHERE workspace = ?
			AND (expires <= ? OR (id = ? AND (digest <> ? OR target_key <> ? OR (verdict = ? AND verdict <> ?))))`,
			item.Workspace, now.UnixMilli(), item.ID, item.Digest, item.Target.Key,
			wicket.Pending, item.Verdict)
		if err != nil {
			return err
		}
		var pending int
		err = tx.Query(ctx, `SELECT count(*) FROM approvals WHERE workspace = ? AND verdict = ? AND id <> ?`,
			item.Workspace, wicket.Pending, item.ID).Scan(&pending)
		if err != nil {
			return err
		}
		if pending >= maxPending && item.Verdict == wicket.Pending {
			return wicket.Errorf(wicket.TooLarge, "%d approvals are pending already", pending).
				WithHint("ask the user to go through them with `wicket approve`")
		}
		_, err = tx.Exec(ctx, `INSERT INTO approvals
			(workspace, id, caller, tool, title, body, digest, resume, verdict, created, expires, target, target_key)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
			ON CONFLICT (workspace, id) DO UPDATE SET expires = excluded.expires`,
			item.Workspace, item.ID, item.Caller, item.Tool,
			[]byte(item.Title), []byte(item.Body), item.Digest,
			string(item.Resume), item.Verdict, now.UnixMilli(), now.Add(lifetime).UnixMilli(),
			item.Target.Text, item.Target.Key)
		return err
	})
}

// Forget deletes an item.
func (s *Store) Forget(ctx context.Context, item approval.Item) error {
	_, err := s.db.Exec(ctx, `DELETE FROM approvals WHERE workspace = ? AND id = ?`, item.Workspace, item.ID)
	return err
}

func scope(item approval.Item) string { return "/approvals/" + item.Workspace }
