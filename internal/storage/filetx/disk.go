package filetx

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"syscall"
	"time"
)

// roots holds open folders by name. Each is opened when it is modeAtFirst needed.
type roots map[string]*os.Root

func (open roots) get(dir string) (*os.Root, error) {
	if root, ok := open[dir]; ok {
		return root, nil
	}
	root, err := os.OpenRoot(dir)
	if err == nil {
		open[dir] = root
	}
	return root, err
}

func (open roots) read(dir, path string) (*Content, error) {
	root, err := open.get(dir)
	if err != nil {
		return nil, err
	}
	return Read(root, path)
}

// unreadable reports whether err shows that a path holds something no commit put there.
func unreadable(err error) bool { return errors.Is(err, ErrTooLarge) || errors.Is(err, ErrSpecial) }

func (open roots) close() {
	for _, root := range open {
		_ = root.Close()
	}
}

// A place is a path within a root.
type place struct{ root, path string }

func (p place) parent() place { return place{p.root, path.Dir(p.path)} }

// renames reports whether the step puts a staged file in place.
func (s Step) renames() bool { return s.New != "" && s.New != folderSum }

// places returns where the steps' files end up.
func (r *record) places() (places []place) {
	for _, s := range r.Steps {
		places = append(places, place{s.Root, s.Path})
	}
	return places
}

// tempPlaces returns where the steps' files are staged.
func (r *record) tempPlaces() (places []place) {
	for i, s := range r.Steps {
		places = append(places, place{s.Root, r.Temps[i]})
	}
	return places
}

// syncParents waits until the names of some places are on the disk. It passes over a folder that is gone.
func (open roots) syncParents(places []place) error {
	done := map[place]bool{}
	for _, p := range places {
		folder := p.parent()
		if done[folder] {
			continue
		}
		done[folder] = true
		root, err := open.get(folder.root)
		if err == nil {
			err = syncFolder(root.Open(folder.path))
		}
		if err != nil && !Missing(err) {
			return err
		}
	}
	return nil
}

// SyncFolder waits until the names in a folder are on the disk.
func SyncFolder(dir string) error { return syncFolder(os.Open(dir)) }

func syncFolder(f *os.File, err error) error {
	if err != nil {
		return err
	}
	defer f.Close()
	if runtime.GOOS == "windows" {
		return nil
	}
	// Some network file systems cannot sync a folder.
	if err := f.Sync(); err != nil && !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// writeTemp writes c.New under the name temp, with the mode and the [Access] of
// the file that it will replace or bring back. Its errors name c.Path.
func writeTemp(root *os.Root, temp string, c Change) (err error) {
	defer func() {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
		if err != nil {
			err = &fs.PathError{Op: "write", Path: c.Path, Err: err}
		}
	}()
	if !c.New.Mode.IsRegular() {
		return root.Symlink(string(c.New.Data), temp)
	}
	mode, access := c.New.Mode, c.New.access
	old, err := root.Lstat(c.Path)
	if err == nil && old.Mode().IsRegular() {
		mode = old.Mode()
		access, err = readAccess(root, c.Path)
	}
	if err != nil && !Missing(err) {
		return err
	}
	modeAtFirst := cmp.Or(mode.Perm(), 0o666)
	if access != nil {
		modeAtFirst = 0o600
	}
	f, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, modeAtFirst)
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := f.Write(c.New.Data); err != nil {
		return err
	}
	if !c.New.modified.IsZero() {
		_ = root.Chtimes(temp, time.Time{}, c.New.modified) // some network file systems refuse
	}
	if access != nil {
		err = access.give(f, mode)
	} else if mode != 0 {
		_ = f.Chmod(mode) // this undoes the umask
	}
	synced := f.Sync()
	closed := f.Close()
	return cmp.Or(err, synced, closed)
}

// makeFolder gives a folder the mode and the [Access] of content, if that has them.
func makeFolder(root *os.Root, path string, content *Content) error {
	switch {
	case content == nil || content.Mode.Perm() == 0:
		return root.Mkdir(path, fs.ModePerm)
	case content.access == nil:
		return root.Mkdir(path, content.Mode.Perm()|0o700)
	}
	if err := root.Mkdir(path, 0o700); err != nil {
		return err
	}
	f, err := root.Open(path)
	if err == nil {
		err = content.access.give(f, content.Mode|0o700)
		closed := f.Close()
		err = cmp.Or(err, closed)
	}
	if err != nil {
		_ = root.Remove(path)
	}
	return err
}
