package filetx

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"
)

// A Tx holds the journal's lock, for one Stage and one Commit.
type Tx struct {
	journal *Journal
	lock    *flock.Flock
	roots   roots
	changes []Change
	staged  *record // nil unless Close has something to clear away
}

// TempPrefix starts the name of every temporary file.
const TempPrefix = ".wicket-tx-"

// parallelWrites lets the file system join many waits for the disk into one.
const parallelWrites = 16

// Stage writes the new files under temporary names, so that a full disk stops
// the commit before anything shows. A folder is removed only if it is empty by then.
//
// Unless nothing is to change, it calls meanwhile with the steps that Commit will
// take, which include making missing folders. What that writes waits for the disk
// together with the files.
func (tx *Tx) Stage(ctx context.Context, changes []Change, meanwhile func([]Step) error) (err error) {
	r, err := tx.plan(changes)
	if err != nil || len(r.Steps) == 0 {
		return err
	}
	tx.staged = r
	if err := tx.journal.write(r); err != nil {
		return err
	}
	written := make(chan error)
	go func() { written <- tx.writeTemps(ctx) }()
	defer func() { err = cmp.Or(<-written, err) }()
	return meanwhile(r.Steps)
}

func (tx *Tx) writeTemps(ctx context.Context) error {
	writes, ctx := errgroup.WithContext(ctx)
	writes.SetLimit(parallelWrites)
	for i, c := range tx.changes {
		if tx.staged.Steps[i].renames() {
			writes.Go(func() error {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := tx.journal.beforeStep(); err != nil {
					return err
				}
				return writeTemp(tx.roots[c.Root], tx.staged.Temps[i], c)
			})
		}
	}
	return writes.Wait()
}

// plan drops what changes nothing, adds missing folders and puts the steps in order.
func (tx *Tx) plan(changes []Change) (*record, error) {
	type place struct{ root, path string }
	planned := map[place]Change{}
	for _, c := range changes {
		if !filepath.IsAbs(c.Root) || !fs.ValidPath(c.Path) || c.Path == "." {
			return nil, fmt.Errorf("%q is not a path inside the folder %q", c.Path, c.Root)
		}
		if _, twice := planned[place{c.Root, c.Path}]; twice {
			return nil, fmt.Errorf("%s is changed twice", c.Path)
		}
		if c.Old != nil && c.New != nil && c.Old.Mode.IsDir() != c.New.Mode.IsDir() {
			return nil, &ConflictError{[]string{c.Path}}
		}
		planned[place{c.Root, c.Path}] = c
	}
	exists, implicit, temps := map[place]bool{}, map[place]bool{}, map[place]string{}
	for _, c := range changes {
		if c.Old.Equal(c.New) {
			continue
		}
		tx.changes = append(tx.changes, c)
		root, err := tx.roots.open(c.Root)
		if err != nil {
			return nil, err
		}
		parent := place{c.Root, path.Dir(c.Path)}
		for ; c.Old == nil && !exists[parent]; parent.path = path.Dir(parent.path) {
			other, known := planned[parent]
			if known && other.Old == nil && other.New.isFolder() {
				continue
			}
			info, err := root.Stat(parent.path)
			if err == nil && info.IsDir() {
				exists[parent] = true
				break
			}
			if err != nil && !Missing(err) {
				return nil, err
			}
			if err == nil || known {
				return nil, &fs.PathError{Op: "create", Path: c.Path, Err: ErrParent}
			}
			planned[parent] = Change{Root: c.Root, Path: parent.path, New: &Content{Mode: fs.ModeDir}}
			implicit[parent] = true
			tx.changes = append(tx.changes, planned[parent])
		}
		temps[place{c.Root, c.Path}] = parent.path
	}
	slices.SortStableFunc(tx.changes, func(a, b Change) int { return cmp.Compare(rank(a), rank(b)) })
	var hashing sync.WaitGroup // the old sides, while the loop below does the new
	defer hashing.Wait()
	hashing.Go(func() {
		for _, c := range tx.changes {
			c.Old.Sum()
		}
	})
	r, id := &record{Version: recordVersion}, strings.ToLower(rand.Text()[:10])
	for i, c := range tx.changes {
		step := stepOf(c)
		step.Implicit = implicit[place{c.Root, c.Path}]
		if c.Old != nil && c.Old.Mode.Type() != fs.ModeSymlink &&
			(c.New == nil || c.New.Mode.Type() != c.Old.Mode.Type()) {
			var err error
			if step.Access, err = readAccess(tx.roots[c.Root], c.Path); err != nil && !Missing(err) {
				return nil, err
			}
		}
		r.Steps = append(r.Steps, step)
		r.Temps = append(r.Temps, path.Join(temps[place{c.Root, c.Path}], fmt.Sprintf("%s%s-%d", TempPrefix, id, i)))
	}
	return r, nil
}

// ErrParent means that a new path lies below a file.
var ErrParent = errors.New("a file is in the place of its folder")

// rank puts new folders first, outermost first, and removed ones last, innermost first.
func rank(c Change) int {
	const far = 1 << 30
	switch {
	case c.New.isFolder():
		return len(c.Path) - far
	case c.Old.isFolder():
		return far - len(c.Path)
	}
	return 0
}

// Commit checks once more that every path holds its Old, since editors know
// nothing of the lock, and then makes the staged changes show.
func (tx *Tx) Commit() error {
	r, j := tx.staged, tx.journal
	if r == nil {
		return nil
	}
	if err := tx.check(); err != nil {
		return err
	}
	if len(r.Steps) == 1 {
		if err := j.apply(tx.roots, r, 0, tx.changes[0].New); err != nil {
			return err
		}
		// The change shows, so it is too late to report it as failed.
		if err := tx.roots.sync(r.Steps[0].folder()); err != nil {
			slog.Warn("a changed folder may not be on the disk yet", "error", err)
		}
		return nil
	}
	err := tx.roots.sync(r.tempFolders()...)
	if err == nil {
		err = j.advance()
	}
	for i := 0; err == nil && i < len(r.Steps); i++ {
		err = j.apply(tx.roots, r, i, tx.changes[i].New)
	}
	if err == nil {
		err = j.finish(tx.roots, r)
	}
	if err == nil {
		tx.staged = nil
	} else if stuck := j.takeBack(tx.roots, r); stuck != nil {
		tx.staged = nil
		return fmt.Errorf(
			"%w; the commit is half done and will be settled before the next one, since taking it back failed too: %w",
			err,
			stuck)
	}
	return err
}

func (tx *Tx) check() error {
	var conflicts []string
	for _, c := range tx.changes {
		now, err := Read(tx.roots[c.Root], c.Path)
		if err != nil {
			return err
		}
		if !now.Equal(c.Old) {
			conflicts = append(conflicts, c.Path)
		}
	}
	if conflicts != nil {
		return &ConflictError{conflicts}
	}
	return nil
}

// Close drops whatever was staged and not committed, and gives up the lock.
func (tx *Tx) Close() {
	if tx.staged != nil {
		if err := tx.journal.drop(tx.roots, tx.staged); err != nil {
			slog.Warn("temporary files stay until the next commit", "error", err)
		}
	}
	tx.roots.close()
	_ = tx.lock.Close()
	<-tx.journal.turn
}
