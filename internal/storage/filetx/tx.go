package filetx

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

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
		if err := tx.roots.syncParents(r.places()); err != nil {
			slog.Warn("a changed folder may not be on the disk yet", "error", err)
		}
		return nil
	}
	err := tx.applyAll()
	if err == nil {
		tx.staged = nil
		return nil
	}
	if stuck := j.takeBack(tx.roots, r); stuck != nil {
		tx.staged = nil // the next commit needs the journal's file
		return fmt.Errorf("%w; the commit is half done and will be settled before the next one, "+
			"since taking it back failed too: %w", err, stuck)
	}
	return err
}

// applyAll takes the steps of a commit that has several.
func (tx *Tx) applyAll() error {
	r, j := tx.staged, tx.journal
	if err := tx.roots.syncParents(r.tempPlaces()); err != nil {
		return err
	}
	if err := j.advance(); err != nil {
		return err
	}
	for i, c := range tx.changes {
		if err := j.apply(tx.roots, r, i, c.New); err != nil {
			return err
		}
	}
	return j.finish(tx.roots, r)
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
