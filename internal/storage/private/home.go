package private

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
)

// Homes keeps replicas that share a store from each making a scratch database of
// their own for one workspace. The store records which folder has it. A folder is
// known by a [mark] in it, so it may be moved, or mounted by several machines.
// Of a folder and its copy, the one that writes a database first keeps it.
type Homes struct {
	Store *db.Store
	// Dir is this process's data folder.
	Dir string
}

// A Home is where a scratch database is.
type Home struct {
	// Path is what [Database] returns.
	Path string `json:"path"`
	// Location is the folder's host and path at the last write, for people to read.
	Location string `json:"location"`
}

// Enter refuses the use of a scratch database that another folder has. One that
// no folder has comes to this one if the use is a write, or if its data is here.
func (h Homes) Enter(ctx context.Context, workspace string, write bool) error {
	if !h.Store.Shared() {
		return nil
	}
	return h.enter(ctx, Database(workspace), write)
}

func (h Homes) enter(ctx context.Context, path string, write bool) error {
	needsClaim := func(hasHome bool) bool { return write || !hasHome && HasHadTables(h.file(path)) }
	if !write {
		// A refusal is left to the check under the lock, which sees no mark half written.
		if hasHome, err := h.check(ctx, h.Store, path); err == nil && !needsClaim(hasHome) {
			return nil
		}
	}
	return h.Store.Write(ctx, scopeOf(path), func(tx *db.Tx) error {
		if hasHome, err := h.check(ctx, tx, path); err != nil || !needsClaim(hasHome) {
			return err
		}
		return h.Claim(ctx, tx, path)
	})
}

// scopeOf names the lock that orders the changes of one database's mark.
func scopeOf(path string) string { return "/" + path }

func (h Homes) file(path string) string { return filepath.Join(h.Dir, path) }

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
		if !HasHadTables(h.file(path)) {
			continue
		}
		if failure := h.enter(ctx, path, false); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", path, failure))
		}
	}
	return err
}

// A record is what the store knows of one scratch database.
type record struct {
	Home
	mark
}

const selectRecords = `SELECT path, location, folder, writes, stamp FROM scratch_homes`

func (r *record) fields() []any { return []any{&r.Path, &r.Location, &r.folder, &r.writes, &r.stamp} }

// marks returns the store's record of a database, which is zero if it has no home, and this folder's mark.
func (h Homes) marks(ctx context.Context, q db.Querier, path string) (recorded record, own mark, err error) {
	err = q.Query(ctx, selectRecords+` WHERE path = ?`, path).Scan(recorded.fields()...)
	if errors.Is(err, db.ErrNoRows) {
		return recorded, own, nil
	}
	if err == nil {
		own, err = readMark(h.file(path))
	}
	return recorded, own, err
}

// check reports whether a database has a home, and fails if that is not this folder.
func (h Homes) check(ctx context.Context, q db.Querier, path string) (hasHome bool, err error) {
	recorded, own, err := h.marks(ctx, q, path)
	if err != nil || recorded.Path == "" {
		return false, err
	}
	if own.covers(recorded.mark) {
		return true, nil
	}
	cause := "which this replica does not share"
	if own.folder == recorded.folder {
		cause = "and this replica has only a copy from before its last write"
	}
	return true, wicket.Errorf(wicket.Unavailable,
		"this workspace's scratch database is in another data folder (%s), %s", recorded.Location, cause).
		WithHint("the operator must share scratch/ between the replicas, or send the workspace to that replica")
}

// Elsewhere lists the scratch databases that other folders have.
func (h Homes) Elsewhere(ctx context.Context) (away []Home, err error) {
	if !h.Store.Shared() {
		return nil, nil
	}
	records, err := db.All(h.Store.Query(ctx, selectRecords+` ORDER BY path`), (*record).fields)
	if err != nil {
		return nil, err
	}
	for _, recorded := range records {
		own, err := readMark(h.file(recorded.Path))
		if err != nil {
			return nil, err
		}
		if !own.covers(recorded.mark) {
			away = append(away, recorded.Home)
		}
	}
	return away, nil
}

// Claim makes this folder the only home of the scratch database at path, whichever was before.
func (h Homes) Claim(ctx context.Context, tx *db.Tx, path string) error {
	if !h.Store.Shared() {
		return nil
	}
	if err := tx.Lock(ctx, scopeOf(path)); err != nil {
		return err
	}
	recorded, own, err := h.marks(ctx, tx, path)
	if err != nil {
		return err
	}
	if recorded.Path == "" || !own.covers(recorded.mark) {
		own = firstMark()
	}
	own = own.next()
	if err := own.save(h.file(path)); err != nil {
		return err
	}
	host, _ := os.Hostname() // The path alone still helps.
	location := fmt.Sprintf("%s:%s", host, filepath.Dir(h.file(path)))
	_, err = tx.Exec(ctx, `INSERT INTO scratch_homes (path, location, folder, writes, stamp) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (path) DO UPDATE SET location = excluded.location, folder = excluded.folder,
			writes = excluded.writes, stamp = excluded.stamp`,
		path, location, own.folder, own.writes, own.stamp)
	return err
}

// HasHadTables reports whether the database in a file is longer than its first page.
func HasHadTables(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Size() > 4096
}
