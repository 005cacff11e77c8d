package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/storage/ignore"
	"wicket.example/wicket/internal/storage/textfile"
)

const maxIgnoreSize = 1 << 20

// Ignored reads the folder's [contract.IgnoreFile], which may be missing.
func (f *Folder) Ignored() (rules ignore.Rules, _ error) {
	data, err := textfile.Read(filepath.Join(f.dir, contract.IgnoreFile), maxIgnoreSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errUnreadable(err)
	}
	for line := range strings.FieldsFuncSeq(string(data), func(r rune) bool { return r == '\n' || r == '\r' }) {
		glob := strings.TrimSuffix(strings.TrimSpace(line), "/")
		if glob == "" || glob[0] == '#' {
			continue
		}
		pattern := glob
		if rest, ok := strings.CutPrefix(glob, "./"); ok {
			pattern = "/" + rest
		}
		var valid bool
		rules, valid = rules.With("", pattern)
		if !valid || glob[0] == '!' {
			return nil, wicket.Errorf(wicket.Unavailable, "%s: %q is not a glob", contract.IgnoreFile, glob)
		}
	}
	return rules, nil
}

// CanHold says why a file written at a path would not be read as part of the model.
func (f *Folder) CanHold(file string) error {
	ignored, err := f.Ignored()
	if err != nil {
		return err
	}
	if ignored.Cover(file) {
		return fmt.Errorf("%s is ignored by %s", file, contract.IgnoreFile)
	}
	for at := file; at != "."; at = path.Dir(at) {
		info, err := os.Lstat(filepath.Join(f.dir, at))
		isParent := err == nil && at != file && info.IsDir()
		isEmptyFile := err == nil && at == file && info.Mode().IsRegular() && info.Size() == 0
		if err == nil && !isParent && !isEmptyFile {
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
