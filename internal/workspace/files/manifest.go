package files

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
)

// A manifest records files of one root as they were when a round trip began.
type manifest struct {
	root    *root
	entries []entry
}

// An entry without a hash records that nothing was at its path.
type entry struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256,omitzero"`
	Size   int    `json:"size"`
}

func (v *view) saveManifest(ctx context.Context, m manifest) (string, error) {
	entries, err := json.Marshal(m.entries)
	if err != nil {
		return "", err
	}
	id, workspace, now := "rtp_"+strings.ToLower(rand.Text()[:12]), v.call.Workspace, time.Now()
	oldest := now.Add(-keptFor).UnixMilli()
	return id, v.Store.Write(ctx, workspace, func(tx *db.Tx) error {
		_, err := tx.Exec(ctx, `DELETE FROM file_manifests WHERE workspace = ? AND created < coalesce(
			(SELECT created + 1 FROM file_manifests WHERE workspace = ? AND created >= ? ORDER BY created DESC LIMIT 1 OFFSET ?), ?)`,
			workspace, workspace, oldest, keptChanges-1, oldest)
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `INSERT INTO file_manifests (workspace, id, created, root, entries) VALUES (?, ?, ?, ?, ?)`,
			workspace, id, now.UnixMilli(), m.root.Name(), string(entries))
		return err
	})
}

func (v *view) loadManifest(ctx context.Context, id string) (m manifest, err error) {
	var dir, entries string
	err = v.Store.Query(ctx, `SELECT root, entries FROM file_manifests WHERE workspace = ? AND id = ?`, v.call.Workspace, id).Scan(&dir, &entries)
	if errors.Is(err, db.ErrNoRows) {
		err = wicket.Errorf(wicket.NotFound, "the manifest %.40q is unknown or too old", id).WithHint("call roundtrip_start")
	}
	if err != nil {
		return m, err
	}
	if m.root, err = v.rootNamed(dir); err != nil {
		return m, err
	}
	return m, json.Unmarshal([]byte(entries), &m.entries)
}
