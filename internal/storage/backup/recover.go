package backup

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/filetx"
)

// A restore stages its files in one folder, which is laid out like the data folder.
// The store's commit decides it: that adds a row whose name is also in the staging
// folder. Every step after the commit can be repeated.

func (d Data) staging() string { return filepath.Join(d.Dir, "restoring") }

func (d Data) idFile() string { return filepath.Join(d.staging(), "id") }

func (d Data) lock() *flock.Flock { return flock.New(filepath.Join(d.Dir, "restore.lock")) }

// awaitLock returns the lock that a restore holds while it runs.
func (d Data) awaitLock(ctx context.Context) (*flock.Flock, error) {
	if err := os.MkdirAll(d.Dir, 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := d.lock()
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, fmt.Errorf("waiting for a restore: %w", err)
	}
	return lock, nil
}

// Recover finishes a restore that was killed after the store's commit, and clears
// away one that was killed before. Call it before using a scratch database or a
// private folder. It costs one system call when no restore is under way.
func (d Data) Recover(ctx context.Context) (err error) {
	if !exists(d.staging()) {
		return nil
	}
	lock := d.lock()
	if exists(d.idFile()) {
		if lock, err = d.awaitLock(ctx); err != nil {
			return err
		}
	} else if free, _ := lock.TryLock(); !free {
		return nil // it is running, and has changed nothing yet
	}
	defer lock.Close()
	return d.recoverLocked(ctx)
}

// decide makes the commit of tx the point after which the restore is finished, whatever happens.
func (d Data) decide(ctx context.Context, tx *db.Tx) (id string, err error) {
	id = "restore " + rand.Text()
	file, err := os.OpenFile(d.idFile(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(id)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return "", err
	}
	if err := syncFolders(d.staging()); err != nil {
		return "", err
	}
	if err := filetx.SyncFolder(d.Dir); err != nil {
		return "", err
	}
	_, err = tx.Next(ctx, "", id, 1)
	return id, err
}

func syncFolders(top string) error {
	return filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return filetx.SyncFolder(name)
	})
}

// recoverLocked is Recover for the holder of the lock.
func (d Data) recoverLocked(ctx context.Context) error {
	id, err := os.ReadFile(d.idFile())
	if err == nil {
		// A write also waits for a commit that a server still has under way.
		err = d.Store.Write(ctx, "/restore", func(tx *db.Tx) error {
			const query = `SELECT value FROM counters WHERE workspace = '' AND name = ?`
			return tx.Query(ctx, query, string(id)).Scan(new(int64))
		})
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, db.ErrNoRows) {
		_ = os.RemoveAll(d.staging()) // if it stays, only the next restore fails
		return nil
	}
	if err != nil {
		return err
	}
	unlock, err := lockFiles(ctx, d.Dir, true)
	if err != nil {
		return err
	}
	defer unlock()
	places, err := placesIn(d.staging(), "")
	if err != nil {
		return err
	}
	var transfers []*transfer
	for _, p := range places {
		if p.isDatabase() {
			t, err := beginTransfer(p.in(d.staging()), p.in(d.Dir))
			if err != nil {
				return errUnfinished(err)
			}
			defer t.close()
			transfers = append(transfers, t)
		}
	}
	return d.finish(ctx, string(id), transfers)
}

// finish puts all that is staged in its place, and then forgets the restore.
func (d Data) finish(ctx context.Context, id string, transfers []*transfer) error {
	places, err := placesIn(d.staging(), "")
	for _, t := range transfers {
		err = errors.Join(err, t.commit())
		t.close()
	}
	for _, p := range places {
		if p.isFolder() {
			replaced := p.in(filepath.Join(d.staging(), "replaced"))
			err = errors.Join(err, swapFolder(p.in(d.Dir), p.in(d.staging()), replaced))
		}
	}
	if err == nil {
		err = os.Remove(d.idFile())
	}
	if err == nil {
		err = filetx.SyncFolder(d.staging())
	}
	if err != nil {
		return errUnfinished(err)
	}
	// Neither of these does any harm if it stays.
	_ = os.RemoveAll(d.staging())
	_, _ = d.Store.Exec(ctx, `DELETE FROM counters WHERE workspace = '' AND name = ?`, id)
	return nil
}

func errUnfinished(err error) error {
	const message = "the store was restored, but not yet all scratch databases and private files: %v"
	return wicket.Errorf(wicket.Unavailable, message, err).
		WithHint("mend that; the next call of files or database finishes the restore")
}

// swapFolder trades what the folder holds for what is staged. The folder itself
// stays, since servers have it open. Once it is emptied, replaced exists.
func swapFolder(folder, staged, replaced string) error {
	if !exists(replaced) {
		if err := moveAside(folder, replaced); err != nil {
			return err
		}
	}
	return moveEntries(staged, folder)
}

// moveAside empties a folder into a new one, which gets its name only once it holds everything.
func moveAside(folder, aside string) error {
	partial := aside + ".part"
	if err := os.MkdirAll(partial, 0o700); err != nil {
		return err
	}
	if err := moveEntries(folder, partial); err != nil {
		return err
	}
	if err := os.Rename(partial, aside); err != nil {
		return err
	}
	return filetx.SyncFolder(filepath.Dir(aside))
}

func moveEntries(from, to string) error {
	entries, err := os.ReadDir(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil || len(entries) == 0 {
		return err
	}
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := os.Rename(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return filetx.SyncFolder(to)
}
