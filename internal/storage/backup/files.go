package backup

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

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
