// Package document reads JSON with comments, and TOML, into one kind of tree
// that remembers where each value stands, and edits the text in place.
package document

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"wicket.example/wicket/internal/storage/textfile"
)

// maxSize is the size of the largest file that Read accepts.
const maxSize = 64 << 20

// A Document is a parsed file. It never changes: an edit returns another.
type Document struct {
	Path string
	Root *Node

	data       []byte
	text       []byte // data without a byte order mark
	statements []statement
}

// Read parses the file at path: as TOML if its name says so, else as JSON.
func Read(path string) (*Document, error) {
	data, err := textfile.ReadRaw(path, maxSize)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse is Read for contents at hand. No contents count as an empty object.
func Parse(path string, data []byte) (*Document, error) {
	text := textfile.Decode(data)
	d := &Document{Path: path, data: data, text: text}
	if !utf8.Valid(text) {
		line := 1
		for text := range bytes.Lines(text) {
			if !utf8.Valid(text) {
				break
			}
			line++
		}
		return nil, fmt.Errorf("%s:%d: not UTF-8; save the file as UTF-8", path, line)
	}
	parse := d.parseJSON
	if d.IsTOML() {
		parse = d.parseTOML
	}
	if err := parse(); err != nil {
		return nil, err
	}
	if d.Root.Kind != Object {
		return nil, d.Root.Expect(Object)
	}
	return d, nil
}

// IsTOML reports whether the document is TOML and not JSON.
func (d *Document) IsTOML() bool { return strings.EqualFold(filepath.Ext(d.Path), ".toml") }

// Bytes returns the file's contents.
func (d *Document) Bytes() []byte { return d.data }

func (d *Document) line(offset int) int {
	return 1 + bytes.Count(d.text[:min(offset, len(d.text))], []byte("\n"))
}

// lineStart returns the start of the line that holds offset.
func (d *Document) lineStart(offset int) int {
	return bytes.LastIndexByte(d.text[:offset], '\n') + 1
}

// lineEnd returns the start of the line after the one that holds offset.
func (d *Document) lineEnd(offset int) int {
	if i := bytes.IndexByte(d.text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(d.text)
}
