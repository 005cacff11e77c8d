package files

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/blob"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/filetx"
)

// A manifest records files of one root as they were when a round trip began.
type manifest struct {
	id      string
	root    *root
	entries []entry
	// snapshot is the hash of the blob with the files' ZIP, or "" if that is not kept.
	snapshot string
}

// An entry without a hash records that nothing was at its path.
type entry struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256,omitzero"`
	Size   int    `json:"size"`
}

func newManifestID() string { return "rtp_" + strings.ToLower(rand.Text()[:12]) }

const zipExtension = ".zip"

// zipTitle names the round trip's ZIP among the artifacts.
func (m manifest) zipTitle() string { return m.id + zipExtension }

// saveManifest keeps the ZIP with it, apart from the artifact, which a caller may lack or delete.
func (v *view) saveManifest(ctx context.Context, m manifest, archive []byte) error {
	entries, err := json.Marshal(m.entries)
	if err != nil {
		return err
	}
	workspace := v.call.Workspace
	_, err = v.snapshots.Put(ctx, workspace, bytes.NewReader(archive), func(tx *db.Tx, ref blob.Ref) error {
		if err := v.trimManifests(ctx, tx, ref.Size); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `INSERT INTO file_manifests
			(workspace, id, created, root, entries, snapshot, snapshot_size) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			workspace, m.id, time.Now().UnixMilli(), m.root.Name(), string(entries), ref.Hash, ref.Size)
		return err
	})
	return err
}

// trimManifests makes room for one more manifest, whose snapshot has the given size.
func (v *view) trimManifests(ctx context.Context, tx *db.Tx, size int64) error {
	workspace := v.call.Workspace
	oldest := time.Now().Add(-keptFor).UnixMilli()
	err := tx.Query(ctx, `SELECT created + 1 FROM file_manifests WHERE workspace = ? AND created >= ?
		ORDER BY created DESC LIMIT 1 OFFSET ?`, workspace, oldest, keptChanges-1).Scan(&oldest)
	if err != nil && !errors.Is(err, db.ErrNoRows) {
		return err
	}
	hashes, err := db.Column[string](tx.Query(ctx, `
		SELECT snapshot FROM (SELECT snapshot, created, sum(snapshot_size) OVER (ORDER BY created DESC, id) AS total
			FROM file_manifests WHERE workspace = ? AND snapshot <> '') AS kept
		WHERE created < ? OR total > ?`, workspace, oldest, keptBytes-size))
	if err != nil {
		return err
	}
	for _, hash := range hashes {
		if err := v.dropSnapshot(ctx, tx, hash); err != nil {
			return err
		}
	}
	_, err = tx.Exec(ctx, `DELETE FROM file_manifests WHERE workspace = ? AND created < ?`, workspace, oldest)
	return err
}

func (v *view) dropSnapshot(ctx context.Context, tx *db.Tx, hash string) error {
	_, err := tx.Exec(ctx, `UPDATE file_manifests SET snapshot = '', snapshot_size = 0
		WHERE workspace = ? AND snapshot = ?`, v.call.Workspace, hash)
	if err != nil {
		return err
	}
	return v.snapshots.Delete(ctx, tx, v.call.Workspace, hash)
}

// dropCopies drops the copies that a committed round trip no longer needs. What stays expires in time.
func (v *view) dropCopies(ctx context.Context, m manifest, usedZip bool) {
	ctx = context.WithoutCancel(ctx)
	var err error
	if m.snapshot != "" {
		err = v.Store.Write(ctx, v.call.Workspace, func(tx *db.Tx) error { return v.dropSnapshot(ctx, tx, m.snapshot) })
	}
	if err == nil && !usedZip {
		err = v.Artifacts.Discard(ctx, v.call.Workspace, m.zipTitle())
	}
	if err != nil {
		slog.Warn("cannot drop a round trip's ZIP", "error", err)
	}
}

func (v *view) loadManifest(ctx context.Context, id string) (manifest, error) {
	m := manifest{id: id}
	var dir, entries string
	err := v.Store.Query(ctx, `SELECT root, entries, snapshot FROM file_manifests WHERE workspace = ? AND id = ?`,
		v.call.Workspace, id).Scan(&dir, &entries, &m.snapshot)
	if errors.Is(err, db.ErrNoRows) {
		err = wicket.Errorf(wicket.NotFound, "the manifest %.40q is unknown or too old", id).
			WithHint("call roundtrip_start")
	}
	if err != nil {
		return m, err
	}
	if m.root, err = v.rootNamed(dir); err != nil {
		return m, err
	}
	if err := json.Unmarshal([]byte(entries), &m.entries); err != nil {
		return m, err
	}
	for _, e := range m.entries {
		if err := v.refuseHidden(place{m.root, e.Path}); err != nil {
			return m, err
		}
	}
	return m, nil
}

// openSnapshot returns the members of a manifest's ZIP by path.
func (v *view) openSnapshot(ctx context.Context, m manifest) (map[string]*zip.File, error) {
	if m.snapshot == "" {
		return nil, errNoSnapshot
	}
	data, err := v.snapshots.Open(ctx, v.call.Workspace, m.snapshot)
	if err != nil {
		return nil, errNoSnapshot
	}
	archive, err := zip.NewReader(data, data.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, err
	}
	members := map[string]*zip.File{}
	for _, member := range archive.File {
		members[member.Name] = member
	}
	return members, nil
}

var errNoSnapshot = errors.New("its content at the start is no longer kept")

// drift says how a file differs from its entry, or returns "".
func (e entry) drift(now *filetx.Content, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case now.Sum() == e.SHA256:
		return ""
	case now == nil:
		return "removed since the manifest"
	case e.SHA256 == "":
		return "created since the manifest"
	}
	return "changed since the manifest"
}
