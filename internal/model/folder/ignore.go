package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/storage/textfile"
)

const maxIgnoreSize = 1 << 20

// Ignored is the globs of an [contract.IgnoreFile].
type Ignored []string

// Ignored reads the folder's [contract.IgnoreFile], which may be missing.
func (f *Folder) Ignored() (globs Ignored, _ error) {
	data, err := textfile.Read(filepath.Join(f.dir, contract.IgnoreFile), maxIgnoreSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errUnreadable(err)
	}
	for line := range strings.FieldsFuncSeq(string(data), func(r rune) bool { return r == '\n' || r == '\r' }) {
		glob := strings.TrimSuffix(strings.TrimSpace(line), "/")
		switch {
		case glob == "" || glob[0] == '#':
		case glob[0] == '!' || !doublestar.ValidatePattern(glob):
			return nil, wicket.Errorf(wicket.Unavailable, "%s: %q is not a glob", contract.IgnoreFile, glob)
		case strings.Contains(glob, "/"):
			globs = append(globs, strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")+"/**")
		default:
			globs = append(globs, "**/"+glob+"/**")
		}
	}
	return globs, nil
}

// Has reports whether a path, or a folder above it, is ignored.
func (globs Ignored) Has(path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) })
}

// CanHold says why a file written at a path would not be read as part of the model.
func (f *Folder) CanHold(file string) error {
	ignored, err := f.Ignored()
	if err != nil {
		return err
	}
	if ignored.Has(file) {
		return fmt.Errorf("%s is ignored by %s", file, contract.IgnoreFile)
	}
	for at := file; at != "."; at = path.Dir(at) {
		info, err := os.Lstat(filepath.Join(f.dir, at))
		if err == nil && (at != file && !info.IsDir() || at == file && (!info.Mode().IsRegular() || info.Size() > 0)) {
			return fmt.Errorf("%s is in the way of %s", at, file)
		}
		if path.Base(at) != contract.StarterFolder {
			continue
		}
		if _, err := os.Lstat(filepath.Join(f.dir, path.Dir(at), contract.FileName)); err == nil {
			return fmt.Errorf("%s belongs to a pack", at)
		}
	}
	return nil
}

func errUnreadable(err error) error {
	return wicket.Errorf(wicket.Unavailable, "the model cannot be read: %v", err)
}
