package files

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/blob"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/workspace/pager"
)

// How much of a workspace's past can be undone. Manifests last as long, and as many are kept.
const (
	keptFor     = 30 * 24 * time.Hour
	keptChanges = 1000
	keptBytes   = 512 << 20
)

// An undoRecord is the blob that a row of file_undo refers to.
type undoRecord struct {
	Version int `json:"version"`
	// Salt keeps two equal changes from sharing a blob, which one would delete.
	Salt  string        `json:"salt"`
	Steps []filetx.Step `json:"steps"`
}

const undoVersion = 1

func (v *view) saveUndo(ctx context.Context, steps []filetx.Step) (id int64, err error) {
	// The record can be as large as the files, so it is never whole in memory.
	data, encoded := io.Pipe()
	defer data.Close()
	go func() {
		encoded.CloseWithError(json.MarshalWrite(encoded, undoRecord{undoVersion, rand.Text(), steps}))
	}()
	workspace := v.call.Workspace
	_, err = v.undoData.Put(ctx, workspace, data, func(tx *db.Tx, ref blob.Ref) (err error) {
		if id, err = tx.Next(ctx, workspace, "file_undo", 1); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `INSERT INTO file_undo (workspace, id, created, root, redo, hash, size, caller, chat)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			workspace, id, time.Now().UnixMilli(), v.roots[0].Name(), v.undoing, ref.Hash, ref.Size,
			v.call.Caller, v.call.Chat)
		if err != nil {
			return err
		}
		return v.trimUndo(ctx, tx, id, ref.Size)
	})
	if err != nil {
		return 0, err
	}
	return id, nil
}

// trimUndo drops the records that are past keeping. That reads them all, so it
// waits for many small records or one large one.
func (v *view) trimUndo(ctx context.Context, tx *db.Tx, newest, size int64) error {
	if newest%32 != 0 && size < 1<<20 {
		return nil
	}
	old, err := db.Column[int64](tx.Query(ctx, `
		SELECT id FROM (SELECT id, created, sum(size) OVER (ORDER BY id DESC) AS total
			FROM file_undo WHERE workspace = ?) AS records
		WHERE id <= ? OR created < ? OR total > ?`,
		v.call.Workspace, newest-keptChanges, time.Now().Add(-keptFor).UnixMilli(), keptBytes))
	if err != nil || len(old) == 0 {
		return err
	}
	return v.dropUndo(ctx, tx, old)
}

func (v *view) dropUndo(ctx context.Context, tx *db.Tx, ids []int64) error {
	const query = `DELETE FROM file_undo WHERE workspace = ? AND id IN (?) RETURNING hash`
	hashes, err := db.Column[string](tx.Query(ctx, query, v.call.Workspace, ids))
	if err != nil {
		return err
	}
	for _, hash := range hashes {
		if err := v.undoData.Delete(ctx, tx, v.call.Workspace, hash); err != nil {
			return err
		}
	}
	return nil
}

// discardUndo drops a record whose change does not show. One that stays does no
// harm: undo finds that out.
func (v *view) discardUndo(ctx context.Context, id int64) {
	ctx = context.WithoutCancel(ctx)
	err := v.Store.Write(ctx, v.call.Workspace, func(tx *db.Tx) error { return v.dropUndo(ctx, tx, []int64{id}) })
	if err != nil {
		slog.Warn("cannot drop an undo record", "error", err)
	}
}

// loadUndo loads a record. With no id it takes the latest change that this chat made
// from this root, since one workspace serves many chats and projects. Undoing
// an undo makes a change like any other.
func (v *view) loadUndo(ctx context.Context, id int64) (int64, []filetx.Step, error) {
	var hash string
	err := v.Store.Query(ctx, `SELECT id, hash, NOT redo FROM file_undo
		WHERE workspace = ? AND (id = ? OR (? AND root = ? AND caller = ? AND chat = ? AND NOT redo))
		ORDER BY id DESC LIMIT 1`,
		v.call.Workspace, id, id == 0, v.roots[0].Name(), v.call.Caller, v.call.Chat).Scan(&id, &hash, &v.undoing)
	switch {
	case errors.Is(err, db.ErrNoRows) && id == 0:
		return 0, nil, wicket.Errorf(wicket.NotFound, "there is no change to undo in this chat").
			WithHint("give the undo number that the write returned")
	case errors.Is(err, db.ErrNoRows):
		return 0, nil, wicket.Errorf(wicket.NotFound, "change %d is unknown, too old or undone already", id)
	case err != nil:
		return 0, nil, err
	}
	data, err := v.undoData.Open(ctx, v.call.Workspace, hash)
	if err != nil {
		return 0, nil, err
	}
	var saved undoRecord
	err = json.UnmarshalRead(data, &saved)
	if err == nil && saved.Version != undoVersion {
		err = wicket.Errorf(wicket.Unavailable, "change %d was recorded by a later release of Wicket", id)
	}
	return id, saved.Steps, err
}

type undoParams struct {
	ID int64 `json:"id,omitzero" alias:"undo,undoId" jsonschema:"the undo number that a write returned; this chat's latest change by default"`
}

type undoReply struct {
	Undone int64    `json:"undone"`
	Paths  []string `json:"paths,omitempty"`
	Undo   int64    `json:"undo,omitzero"` // makes the change again
}

func (v *view) undo(ctx context.Context, p undoParams) (*wicket.Result, error) {
	var reply undoReply
	var err error
	reply.Undo, err = v.commit(ctx, func() (changes []filetx.Change, err error) {
		id, steps, err := v.loadUndo(ctx, p.ID)
		if err != nil {
			return nil, err
		}
		reply.Undone = id
		changes, reply.Paths, err = v.revert(id, steps)
		return changes, err
	})
	if err != nil {
		return nil, err
	}
	v.discardUndo(ctx, reply.Undone)
	if reply.Undo == 0 {
		return &wicket.Result{Data: reply, Note: "the files were already as before that change"}, nil
	}
	room := v.replyBudget()
	count := len(reply.Paths)
	reply.Paths = pager.Fitting(room, reply.Paths)
	return &wicket.Result{Data: reply, Count: &count, Note: noteIfCut(room, writeWasCut)}, nil
}

// revert plans the way back. The guards apply as they are now.
func (v *view) revert(id int64, steps []filetx.Step) (changes []filetx.Change, paths []string, err error) {
	var changed []string
	for _, step := range steps {
		base, err := v.rootNamed(step.Root)
		if err != nil {
			return nil, nil, err
		}
		if err := v.refuseHidden(place{base, step.Path}); err != nil && !step.Implicit {
			return nil, nil, err
		}
		at, err := v.resolveRecorded(base, step.Path, remove)
		if step.Implicit && err != nil {
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		now, err := filetx.Read(at.root.Root, at.path)
		if err != nil {
			return nil, nil, err
		}
		back, intact := step.Revert(now)
		switch {
		case now.Sum() == step.Old:
		case intact && at == (place{base, step.Path}):
			changes = append(changes, back)
			if !step.Implicit {
				paths = append(paths, v.show(at))
			}
		case !step.Implicit:
			changed = append(changed, v.show(at))
		}
	}
	if changed != nil {
		const message = "change %d was not undone, since this has changed after it: %s"
		return nil, nil, wicket.Errorf(wicket.Conflict, message, id, some(changed)).
			WithHint("undo the later changes first, or edit the files")
	}
	slices.Sort(paths)
	return changes, paths, nil
}
