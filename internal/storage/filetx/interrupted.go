package filetx

import (
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/go-json-experiment/json"
)

// recoverCommit deals with the journal's file that a crash left. The caller holds the lock.
func (j *Journal) recoverCommit() error {
	open := roots{}
	defer open.close()
	for _, name := range []string{staging, applying} {
		data, err := os.ReadFile(j.path(name))
		if Missing(err) {
			continue
		}
		if err == nil {
			err = j.recoverRecord(open, name, data)
		}
		if err != nil {
			return fmt.Errorf("cannot settle the interrupted commit in %s: %w", j.path(name), err)
		}
	}
	return nil
}

func (j *Journal) recoverRecord(open roots, name string, data []byte) error {
	r := new(record)
	switch err := json.Unmarshal(data, r); {
	case err != nil && name == staging:
		return j.clear(name) // cut short, so nothing else was written
	case err != nil:
		return err
	case r.Version != recordVersion || len(r.Temps) != len(r.Steps):
		return fmt.Errorf("its format, %d, is not one that this release knows", r.Version)
	}
	r.forgetMissingRoots(open)
	if name == staging {
		return j.drop(open, r)
	}
	finished := j.goForward(open, r)
	if finished {
		slog.Info("finished an interrupted commit", "steps", len(r.Steps))
		return j.finish(open, r)
	}
	slog.Warn("taking back an interrupted commit that cannot be finished", "steps", len(r.Steps))
	return j.takeBack(open, r)
}

// goForward takes the steps that are left, and reports whether it could.
func (j *Journal) goForward(open roots, r *record) bool {
	left, ok := stepsLeft(open, r)
	if !ok {
		return false
	}
	for _, i := range left {
		if err := j.apply(open, r, i, nil); err != nil {
			return false
		}
	}
	return j.removeTemps(open, r) == nil
}

// forgetMissingRoots keeps a folder that was deleted since from blocking every later commit.
func (r *record) forgetMissingRoots(open roots) {
	for i := len(r.Steps) - 1; i >= 0; i-- {
		if _, err := open.get(r.Steps[i].Root); Missing(err) {
			r.Steps = slices.Delete(r.Steps, i, i+1)
			r.Temps = slices.Delete(r.Temps, i, i+1)
		}
	}
}

// stepsLeft lists the steps still to take. It reports false if one of them
// would overwrite what someone changed since, or has lost its staged file.
// What they changed after a step was taken is no obstacle.
func stepsLeft(open roots, r *record) (left []int, ok bool) {
	for i, s := range r.Steps {
		now, err := open.read(s.Root, s.Path)
		if err != nil {
			return nil, false
		}
		var temp *Content
		if s.renames() {
			if temp, err = open.read(s.Root, r.Temps[i]); err != nil {
				return nil, false
			}
		}
		switch {
		case now.Sum() == s.New: // the step was taken
		case now.Sum() == s.Old && (!s.renames() || temp.Sum() == s.New):
			left = append(left, i)
		case now.Sum() != s.Old && s.renames() && temp == nil: // the step was taken, and the file changed since
		default:
			return nil, false
		}
	}
	return left, true
}

// apply takes step i. A new folder gets the mode and access of content, if given.
func (j *Journal) apply(open roots, r *record, i int, content *Content) error {
	s := r.Steps[i]
	root, err := open.get(s.Root)
	if err != nil {
		return err
	}
	if err := j.beforeStep(); err != nil {
		return err
	}
	switch {
	case s.renames():
		return root.Rename(r.Temps[i], s.Path)
	case s.New == folderSum:
		return makeFolder(root, s.Path, content)
	case s.Old == folderSum:
		_ = root.Remove(s.Path) // it stays if someone put something in it
		return nil
	}
	return root.Remove(s.Path)
}

// takeBack reverts the steps that were taken, except where a path has changed since.
func (j *Journal) takeBack(open roots, r *record) error {
	// This frees space, and keeps a later recovery from going forward again.
	if err := j.removeTemps(open, r); err != nil {
		return err
	}
	for i, s := range slices.Backward(r.Steps) {
		now, err := open.read(s.Root, s.Path)
		if err != nil && !unreadable(err) {
			return err
		}
		back, ok := s.Revert(now)
		if err != nil || !ok {
			continue
		}
		undo := &record{Steps: []Step{stepOf(back)}, Temps: r.Temps[i : i+1]}
		if undo.Steps[0].renames() {
			err = writeTemp(open[s.Root], r.Temps[i], back)
		}
		if err == nil {
			err = j.apply(open, undo, 0, back.New)
		}
		if err != nil && !Missing(err) { // its folder may have been deleted since
			return err
		}
	}
	return j.finish(open, r)
}

// finish makes the steps durable and forgets them.
func (j *Journal) finish(open roots, r *record) error {
	if err := open.syncParents(r.places()); err != nil {
		return err
	}
	return j.clear(applying)
}

func (j *Journal) drop(open roots, r *record) error {
	if err := j.removeTemps(open, r); err != nil {
		return err
	}
	return j.clear(staging)
}

func (j *Journal) removeTemps(open roots, r *record) error {
	for i, s := range r.Steps {
		root, err := open.get(s.Root)
		if err != nil {
			return err
		}
		// Looking first spares an error from a read-only disk, where nothing was written.
		if _, err := root.Lstat(r.Temps[i]); err != nil {
			continue
		}
		if err := j.beforeStep(); err != nil {
			return err
		}
		if err := root.Remove(r.Temps[i]); err != nil {
			return err
		}
	}
	return nil
}
