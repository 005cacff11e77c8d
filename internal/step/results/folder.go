package results

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A folder keeps each result, as its upstream wrote it, in OWNER/ID.json.
type folder struct{ dir string }

func newFolder(dataDir string) folder { return folder{filepath.Join(dataDir, "results")} }

func (f folder) path(o owner, id string) string {
	sum := sha256.Sum256([]byte(o.workspace + "\x00" + o.caller))
	return filepath.Join(f.dir, fmt.Sprintf("%x", sum[:16]), id+".json")
}

// put needs no rename: nobody learns the id until the file is whole.
func (f folder) put(_ context.Context, o owner, id string, raw []byte) error {
	path := f.path(o, id)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	err := os.WriteFile(path, raw, 0o600)
	if err != nil {
		os.Remove(path)
	}
	return err
}

func (f folder) get(_ context.Context, o owner, id string, after time.Time) ([]byte, error) {
	path := f.path(o, id)
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.ModTime().Before(after) {
		return nil, nil
	}
	return os.ReadFile(path)
}

func (f folder) sweep(_ context.Context, before time.Time, maxBytes int64) error {
	owners, err := os.ReadDir(f.dir)
	for _, o := range owners {
		dir := filepath.Join(f.dir, o.Name())
		entries, _ := os.ReadDir(dir)
		var files []fs.FileInfo
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				files = append(files, info)
			}
		}
		slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
		var total int64
		for _, file := range files {
			total += file.Size()
			if total > maxBytes || file.ModTime().Before(before) {
				os.Remove(filepath.Join(dir, file.Name()))
			}
		}
	}
	return err
}
