// Package watch loads a config, and says when the files that it came from have changed.
package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"

	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/lock"
)

// A Watcher follows one config. It compares the files with what it saw of them, because
// the systems' own notices miss links that are swapped and folders that are mounted from elsewhere.
type Watcher struct {
	flag, dataFlag string
	path           string
	// hadText is set once the config's file has been seen with something in it.
	hadText bool

	loaded stamps // as they were before the last load
	seen   stamps // as they were at the last look
}

// New returns a watcher of the config that [config.Load] would read.
func New(flag, dataFlag string) (*Watcher, error) {
	path, err := config.Path(flag)
	if err != nil {
		return nil, err
	}
	// A config that cannot be loaded for want of a secret does not say what it reads.
	secrets, err := config.SecretsIn(dataFlag)
	if err != nil {
		return nil, err
	}
	return &Watcher{flag: flag, dataFlag: dataFlag, path: path, loaded: stamps{path: nil, secrets.Path(): nil}}, nil
}

// Load reads the config. A file that has gone or has been emptied is a mistake
// and not the defaults, since those may allow more than the file did.
func (w *Watcher) Load() (*config.Config, error) {
	w.loaded = w.loaded.again()
	w.seen = w.loaded
	file := w.loaded[w.path]
	hasText := file != nil && file.Size() > 0
	if w.hadText && !hasText {
		return nil, fmt.Errorf("%s is gone or empty; for the defaults, write {} in it", w.path)
	}
	w.hadText = hasText

	cfg, err := config.Load(w.flag, w.dataFlag)
	if missing, ok := errors.AsType[*fs.PathError](err); ok {
		w.add(missing.Path)
	}
	if err != nil {
		return nil, err
	}
	w.add(cfg.Reads...)
	w.add(lock.PathFor(cfg.Path))
	return cfg, nil
}

func (w *Watcher) add(paths ...string) {
	for _, path := range paths {
		if _, known := w.loaded[path]; !known {
			w.loaded[path] = stamp(path)
		}
	}
}

// Changed reports whether the files differ from those that were last loaded, and
// have not changed since it was last called. So a file that is being written is left alone.
func (w *Watcher) Changed() bool {
	before := w.seen
	w.seen = w.loaded.again()
	return w.seen.equal(before) && !w.seen.equal(w.loaded)
}

// stamps holds what is known of files, by path.
type stamps map[string]fs.FileInfo

// stamp returns nil for a file that is missing, and for one that cannot be read twice, such as a pipe.
func stamp(path string) fs.FileInfo {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return info
}

// again returns the stamps that the same files have now.
func (s stamps) again() stamps {
	now := make(stamps, len(s))
	for path := range s {
		now[path] = stamp(path)
	}
	return now
}

func (s stamps) equal(other stamps) bool { return maps.EqualFunc(s, other, sameStamp) }

func sameStamp(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}
