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

// roots holds open folders by name.
type roots map[string]*os.Root

func (open roots) open(dir string) (*os.Root, error) {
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
	root, err := open.open(dir)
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

type folder struct{ root, path string }

func (s Step) folder() folder { return folder{s.Root, path.Dir(s.Path)} }

// renames reports whether the step puts a staged file in place.
func (s Step) renames() bool { return s.New != "" && s.New != folderSum }

func (r *record) tempFolders() []folder {
	folders := make([]folder, len(r.Steps))
	for i, s := range r.Steps {
		folders[i] = folder{s.Root, path.Dir(r.Temps[i])}
	}
	return folders
}

// sync waits until the names in the folders that still exist are on the disk.
func (open roots) sync(folders ...folder) error {
	done := map[folder]bool{}
	for _, f := range folders {
		if done[f] {
			continue
		}
		done[f] = true
		root, err := open.open(f.root)
		if err == nil {
			err = syncFolder(root.Open(f.path))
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
	first := cmp.Or(mode.Perm(), 0o666)
	if access != nil {
		first = 0o600
	}
	f, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, first)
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
