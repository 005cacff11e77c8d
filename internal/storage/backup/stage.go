package backup

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/ncruces/go-sqlite3"

	"wicket.example/wicket"
)

// stage writes the backup's files beside their places, and returns the marker that follows them.
func (r *restoration) stage() (next marker, err error) {
	if err := os.Mkdir(r.staging(), 0o700); err != nil {
		return next, err
	}
	for _, p := range r.places {
		if r.spared[p] {
			continue
		}
		folder := p.in(r.staging())
		if p.isDatabase() {
			folder = filepath.Dir(folder)
		}
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return next, err
		}
	}
	for {
		next, err = r.readMarker()
		if err != nil || next.File == nil {
			return next, err
		}
		if err := r.ctx.Err(); err != nil {
			return next, err
		}
		if err := r.stageFile(*next.File); err != nil {
			return next, err
		}
	}
}

func (r *restoration) readMarker() (next marker, err error) {
	if err := json.UnmarshalDecode(r.decoder, &next); err != nil {
		return next, damaged(err)
	}
	return next, nil
}

// preparePlaces locks the scratch databases and does all that can fail short of changing them.
func (r *restoration) preparePlaces() error {
	for _, p := range slices.Sorted(maps.Values(r.places)) {
		target := p.in(r.Dir)
		staged := p.in(r.staging())
		switch {
		case r.spared[p]:
			continue
		case p.isFolder() && !r.Replace && r.hasData(p):
			return errHasData("the private folder " + target)
		case p.isFolder(), !exists(staged) && !exists(target) && !r.elsewhere[p]:
			continue
		}
		if err := stageEmpty(staged); err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
		t, err := beginTransfer(staged, target)
		if errors.Is(err, sqlite3.NOTADB) || errors.Is(err, sqlite3.CORRUPT) {
			return wicket.Errorf(wicket.Unavailable, "nothing was restored: %s: %v", target, err).
				WithHint("if that file is damaged, move it aside and restore again")
		}
		if err != nil {
			return fmt.Errorf("nothing was restored: %s: %w", target, err)
		}
		r.transfers = append(r.transfers, t)
		if !r.Replace && r.hasData(p) {
			return errHasData("the scratch database " + target)
		}
		if err := t.prepare(); err != nil {
			return fmt.Errorf("nothing was restored: %s: %w", target, err)
		}
	}
	return nil
}

// stageFile writes the file that the backup has come to into the staging folder.
func (r *restoration) stageFile(f file) error {
	to, known := r.places[f.Place]
	name := string(f.Path)
	leavesFolder := to.isFolder() && !filepath.IsLocal(name)
	isOddDatabase := to.isDatabase() && (name != "" || !f.Mode.IsRegular())
	if !known || leavesFolder || isOddDatabase {
		return damaged(fmt.Errorf("the file %.80q is in none of its workspaces", path.Join(string(f.Place), name)))
	}
	if r.spared[to] {
		return r.copyContent(io.Discard)
	}
	top := to.in(r.staging())
	if to.isDatabase() {
		top, name = filepath.Split(top)
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer root.Close()
	switch f.Mode.Type() {
	case fs.ModeDir:
		return root.Mkdir(name, f.Mode.Perm()|0o700)
	case fs.ModeSymlink:
		return root.Symlink(string(f.Link), name)
	}
	r.summary.count(f)
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer out.Close()
	if err := r.copyContent(out); err != nil {
		return err
	}
	_ = out.Chmod(f.Mode.Perm()) // a file system without modes refuses, and loses nothing
	if err := errors.Join(out.Sync(), out.Close()); err != nil {
		return err
	}
	return root.Chtimes(name, time.Time{}, f.Modified)
}

// copyContent writes the content of the file that the backup has come to.
func (r *restoration) copyContent(out io.Writer) error {
	for r.decoder.PeekKind() == '"' {
		var chunk []byte
		if err := json.UnmarshalDecode(r.decoder, &chunk); err != nil {
			return damaged(err)
		}
		if _, err := out.Write(chunk); err != nil {
			return err
		}
	}
	return nil
}
