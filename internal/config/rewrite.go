package config

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/storage/filetx"
)

// A rewrite is a file's contents as read and as they are to be.
type rewrite struct {
	path      string
	old       *filetx.Content // nil if there was no file
	read, doc *document.Document
}

// startRewrite reads a file, which may be missing.
func startRewrite(path string) (rewrite, error) {
	doc, err := document.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		doc, err = document.Parse(path, nil)
		return rewrite{path, nil, doc, doc}, err
	}
	if err != nil {
		return rewrite{}, err
	}
	return rewrite{path, filetx.File(doc.Bytes()), doc, doc}, nil
}

// Changed reports whether saving would change the file.
func (r *rewrite) Changed() bool {
	if r.old == nil {
		return len(r.doc.Bytes()) > 0
	}
	return !bytes.Equal(r.old.Data, r.doc.Bytes())
}

// Path returns the file's path.
func (r *rewrite) Path() string { return r.path }

func (r *rewrite) file() *clients.File { return clients.Recognize(r.doc) }

func (r *rewrite) change() filetx.Change { return changeOf(r.path, r.old, private(r.doc.Bytes())) }

// private is content that only its owner may read, if its file is new.
func private(data []byte) *filetx.Content { return &filetx.Content{Data: data, Mode: 0o600} }

// changeOf writes through a link, since people keep their settings in a repository that way.
func changeOf(path string, old, fresh *filetx.Content) filetx.Change {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return filetx.Change{Root: filepath.Dir(path), Path: filepath.Base(path), Old: old, New: fresh}
}

// commit makes all the changes or none, and none if a file has changed since it was read.
func commit(ctx context.Context, dataDir string, changes ...filetx.Change) error {
	for _, c := range changes {
		if err := os.MkdirAll(c.Root, 0o700); err != nil {
			return err
		}
	}
	return filetx.New(dataDir).Commit(ctx, func() ([]filetx.Change, error) { return changes, nil })
}

// contentOf returns what a file of Wicket's own holds. If it is there and cannot
// be read, the commit fails.
func contentOf(path string) *filetx.Content {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	return filetx.File(data)
}
