package private

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/filetx"
)

// Homes keeps replicas that share a store from each making a scratch database of
// their own for one workspace. The store records which folder has it. A folder is
// known by a file in it, so it may be moved, or mounted by several machines.
type Homes struct {
	Store *db.Store
	// Dir is this process's data folder.
	Dir string
}

// A Home is where a scratch database is.
type Home struct {
	// Path is what [Database] returns.
	Path string `json:"path"`
	// Location is the folder's host and path when it got the database, for people to read.
	Location string `json:"location"`
}

// homeScope orders all changes of homes, and the naming of a folder.
const homeScope = "/scratch homes"

// Enter refuses the use of a scratch database that another folder has. One that
// no folder has comes to this one if the use is a write, or if its data is here.
func (h Homes) Enter(ctx context.Context, workspace string, write bool) error {
	if !h.Store.Shared() {
		return nil
	}
	path := Database(workspace)
	recorded, err := h.check(ctx, h.Store, path)
	if err != nil || recorded {
		return err
	}
	if !write && !HasHadTables(filepath.Join(h.Dir, path)) {
		return nil
	}
	return h.claimIfFree(ctx, path)
}

func (h Homes) claimIfFree(ctx context.Context, path string) error {
	return h.Store.Write(ctx, homeScope, func(tx *db.Tx) error {
		if recorded, err := h.check(ctx, tx, path); err != nil || recorded {
			return err
		}
		return h.Claim(ctx, tx, path)
	})
}

// Announce records the scratch databases in this folder that the store does not know
// of, such as those of an earlier release. It reports those that another folder has too.
func (h Homes) Announce(ctx context.Context) error {
	if !h.Store.Shared() {
		return nil
	}
	paths, err := fs.Glob(os.DirFS(h.Dir), Databases)
	if len(paths) == 0 {
		return err
	}
	if err := h.Store.Ping(ctx); err != nil {
		return err
	}
	for _, path := range paths {
		if !HasHadTables(filepath.Join(h.Dir, path)) {
			continue
		}
		if failure := h.claimIfFree(ctx, path); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", path, failure))
		}
	}
	return err
}

// check reports whether a database has a home, and fails if that is not this folder.
func (h Homes) check(ctx context.Context, q db.Querier, path string) (recorded bool, err error) {
	var folder, location string
	err = q.Query(ctx, `SELECT folder, location FROM scratch_homes WHERE path = ?`, path).Scan(&folder, &location)
	if errors.Is(err, db.ErrNoRows) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	own, err := h.folderID()
	if err != nil || own == folder {
		return true, err
	}
	return true, wicket.Errorf(wicket.Unavailable,
		"this workspace's scratch database is in another data folder (%s), which this replica does not share",
		location).
		WithHint("the operator must share scratch/ between the replicas, or send the workspace to that replica")
}

// Elsewhere lists the scratch databases that other folders have.
func (h Homes) Elsewhere(ctx context.Context) ([]Home, error) {
	if !h.Store.Shared() {
		return nil, nil
	}
	own, err := h.folderID()
	if err != nil {
		return nil, err
	}
	rows := h.Store.Query(ctx, `SELECT path, location FROM scratch_homes WHERE folder <> ? ORDER BY path`, own)
	return db.All(rows, func(home *Home) []any { return []any{&home.Path, &home.Location} })
}

// Claim makes this folder the home of the scratch database at path, whichever was before.
func (h Homes) Claim(ctx context.Context, tx *db.Tx, path string) error {
	if !h.Store.Shared() {
		return nil
	}
	if err := tx.Lock(ctx, homeScope); err != nil {
		return err
	}
	id, err := h.folderID()
	if err == nil && id == "" {
		id, err = h.nameFolder()
	}
	if err != nil {
		return err
	}
	host, _ := os.Hostname() // The path alone still helps.
	location := fmt.Sprintf("%s:%s", host, filepath.Dir(h.idFile()))
	_, err = tx.Exec(ctx, `INSERT INTO scratch_homes (path, folder, location) VALUES (?, ?, ?)
		ON CONFLICT (path) DO UPDATE SET folder = excluded.folder, location = excluded.location`,
		path, id, location)
	return err
}

func (h Homes) idFile() string { return filepath.Join(h.Dir, "scratch", "home") }

// folderID returns "" for a folder that has never been a home.
func (h Homes) folderID() (string, error) {
	id, err := os.ReadFile(h.idFile())
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(id), err
}

// nameFolder puts the id on the disk before the store can refer to it.
func (h Homes) nameFolder() (string, error) {
	folder := filepath.Dir(h.idFile())
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	file, err := os.OpenFile(h.idFile(), os.O_WRONLY|os.O_CREATE|os.O_SYNC, 0o600)
	if err != nil {
		return "", err
	}
	id := rand.Text()
	_, err = file.WriteString(id)
	return id, errors.Join(err, file.Close(), filetx.SyncFolder(folder))
}

// HasHadTables reports whether the database in a file is longer than its first page.
func HasHadTables(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Size() > 4096
}
