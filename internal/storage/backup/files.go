package backup

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/storage/private"
)

// A place is a scratch database or a private folder, by its path from the data folder.
type place string

func (p place) matches(glob string) bool {
	matched, _ := path.Match(glob, string(p))
	return matched && !strings.Contains(string(p), `\`)
}

func (p place) isDatabase() bool { return p.matches(private.Databases) }

func (p place) isFolder() bool { return p.matches(private.Folders) }

func (p place) in(dir string) string { return filepath.Join(dir, string(p)) }

func placesOf(workspaces ...string) (places []place) {
	for _, workspace := range workspaces {
		places = append(places, place(private.Folder(workspace)), place(private.Database(workspace)))
	}
	return places
}

// placesIn lists the places of a workspace, or with "" of all, that exist.
func placesIn(dir, workspace string) (places []place, err error) {
	for _, glob := range []string{private.Folders, private.Databases} {
		entries, err := os.ReadDir(filepath.Join(dir, path.Dir(glob)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			p := place(path.Join(path.Dir(glob), entry.Name()))
			if p.matches(glob) && (workspace == "" || slices.Contains(placesOf(workspace), p)) {
				places = append(places, p)
			}
		}
	}
	return places, nil
}

// A file is a database, or a file, folder or link in a private folder. Its
// content follows it as strings of base64.
type file struct {
	Place    place       `json:"place"`
	Path     []byte      `json:"path,omitzero"` // a name need not be UTF-8
	Link     []byte      `json:"link,omitzero"`
	Mode     fs.FileMode `json:"mode"`
	Modified time.Time   `json:"modified,omitzero"`
}

const chunkBytes = 256 << 10

// A fileWriter adds files to a backup.
type fileWriter struct {
	encoder *jsontext.Encoder
	summary *Summary
	chunk   []byte
}

func (w *fileWriter) folder(dir string, p place) error {
	top, err := filepath.EvalSymlinks(p.in(dir))
	if err != nil {
		return err
	}
	return filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == top {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		relative := filepath.ToSlash(name[len(top)+1:])
		f := file{Place: p, Path: []byte(relative), Mode: info.Mode(), Modified: info.ModTime().UTC()}
		switch info.Mode().Type() {
		case fs.ModeSymlink:
			target, err := os.Readlink(name)
			if err != nil {
				return err
			}
			f.Link = []byte(target)
		case 0, fs.ModeDir:
		default:
			return nil // a socket or pipe holds nothing
		}
		return w.file(f, name)
	})
}

// file adds f, with the content of the file source.
func (w *fileWriter) file(f file, source string) error {
	if err := json.MarshalEncode(w.encoder, marker{File: &f}); err != nil || !f.Mode.IsRegular() {
		return err
	}
	w.summary.count(f)
	content, err := os.Open(source)
	if err != nil {
		return err
	}
	defer content.Close()
	for {
		n, err := content.Read(w.chunk)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := json.MarshalEncode(w.encoder, w.chunk[:n]); err != nil {
			return err
		}
	}
}

// stageFile writes the file that the backup has come to into the staging folder.
func (r *restoration) stageFile(f file) error {
	to, known := r.places[f.Place]
	name := string(f.Path)
	if !known || to.isFolder() && !filepath.IsLocal(name) || to.isDatabase() && (name != "" || !f.Mode.IsRegular()) {
		return damaged(fmt.Errorf("the file %.80q is in none of its workspaces", path.Join(string(f.Place), name)))
	}
	if r.spared[to] {
		return r.skipContent()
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
	for r.decoder.PeekKind() == '"' {
		var chunk []byte
		if err := json.UnmarshalDecode(r.decoder, &chunk); err != nil {
			return damaged(err)
		}
		if _, err := out.Write(chunk); err != nil {
			return err
		}
	}
	_ = out.Chmod(f.Mode.Perm()) // a file system without modes refuses, and loses nothing
	if err := errors.Join(out.Sync(), out.Close()); err != nil {
		return err
	}
	return root.Chtimes(name, time.Time{}, f.Modified)
}
