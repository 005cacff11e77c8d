// Package filetx changes many files all or nothing, also across a crash or a
// full disk.
//
// A commit first writes every new file beside its place, under a temporary
// name, and only then renames them. A journal names the steps, so that whoever
// takes the lock next can finish an interrupted commit or take it back.
package filetx

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"
)

// A Journal runs one commit at a time among all processes that share its folder.
type Journal struct {
	dir  string
	turn chan struct{}
	// beforeStep lets tests fail or die before each write to the disk.
	beforeStep func() error
}

// The journal's file is named for how far the commit has come.
const (
	staging  = "staging.json"  // nothing shows yet, or a single step does
	applying = "applying.json" // some steps may show
)

// A record is the content of the journal's file.
type record struct {
	Version int    `json:"version"`
	Steps   []Step `json:"steps"`
	// Temps holds, for each step, a free name near its path.
	Temps []string `json:"temps"`
}

const recordVersion = 1

// New returns the journal in Wicket's data folder. It does no I/O.
func New(dataDir string) *Journal {
	return &Journal{
		dir:        filepath.Join(dataDir, "journal"),
		turn:       make(chan struct{}, 1),
		beforeStep: func() error { return nil },
	}
}

// Commit calls plan under the lock and applies the changes that it returns.
// If a path does not hold its change's Old, the error is a *[ConflictError].
func (j *Journal) Commit(ctx context.Context, plan func() ([]Change, error)) error {
	tx, err := j.Begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Close()
	changes, err := plan()
	if err != nil {
		return err
	}
	if err := tx.Stage(ctx, changes, func([]Step) error { return nil }); err != nil {
		return err
	}
	return tx.Commit()
}

// Recover finishes or takes back a commit that a crash interrupted, and waits for one that is
// being applied. It costs one system call when there is neither. Call it before
// reading files, but not while holding the lock.
func (j *Journal) Recover(ctx context.Context) error {
	if _, err := os.Lstat(j.path(applying)); err != nil {
		return nil
	}
	return j.Commit(ctx, func() ([]Change, error) { return nil, nil })
}

// Start is like Recover, and also clears away the temporary files of a commit
// that never came to show. It leaves a running commit alone and never waits.
func (j *Journal) Start() error {
	_, errStaging := os.Lstat(j.path(staging))
	_, errApplying := os.Lstat(j.path(applying))
	if errStaging != nil && errApplying != nil {
		return nil
	}
	lock := flock.New(j.path("lock"))
	if free, err := lock.TryLock(); !free {
		return err
	}
	defer lock.Close()
	return j.recoverCommit()
}

const lockWait = time.Minute

// Begin takes the lock, having recovered from any interrupted commit. Close the result.
func (j *Journal) Begin(ctx context.Context) (*Tx, error) {
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	select {
	case j.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for another commit: %w", ctx.Err())
	}
	tx := &Tx{journal: j, lock: flock.New(j.path("lock")), roots: roots{}}
	if err := j.lockAndRecover(ctx, tx.lock); err != nil {
		tx.Close()
		return nil, err
	}
	return tx, nil
}

func (j *Journal) lockAndRecover(ctx context.Context, lock *flock.Flock) error {
	if err := os.MkdirAll(j.dir, 0o700); err != nil {
		return err
	}
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return fmt.Errorf("waiting for another process's commit: %w", err)
	}
	return j.recoverCommit()
}

func (j *Journal) path(name string) string { return filepath.Join(j.dir, name) }

// write saves r. A single step needs no journal to be atomic, only to have its
// temporary file cleared away, which is not worth waiting for the disk.
func (j *Journal) write(r *record) error {
	if err := j.beforeStep(); err != nil {
		return err
	}
	if len(r.Steps) == 1 {
		r = &record{r.Version, []Step{{Root: r.Steps[0].Root}}, r.Temps}
	}
	f, err := os.OpenFile(j.path(staging), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	err = json.MarshalWrite(f, r)
	if err == nil && len(r.Steps) > 1 {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

// advance is the point from which a crash no longer simply drops the commit.
func (j *Journal) advance() error {
	if err := j.beforeStep(); err != nil {
		return err
	}
	if err := os.Rename(j.path(staging), j.path(applying)); err != nil {
		return err
	}
	return SyncFolder(j.dir)
}

func (j *Journal) clear(name string) error {
	if err := j.beforeStep(); err != nil {
		return err
	}
	if err := os.Remove(j.path(name)); err != nil && !Missing(err) {
		return err
	}
	if name == staging {
		return nil
	}
	return SyncFolder(j.dir)
}
