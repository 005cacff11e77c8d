// Package lock records the servers' tools as a person accepted them, and finds
// what has changed since.
package lock

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/natefinch/atomic"

	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/storage/textfile"
)

const (
	version = 1
	maxFile = 512 << 20
)

// A File is the accepted catalog. It holds whole definitions, so that a change
// to it can be reviewed as a diff.
type File struct {
	Version int               `json:"version"`
	Servers map[string]Server `json:"servers"`
}

// A Server is what one server offered.
type Server struct {
	Instructions string                    `json:"instructions,omitzero"`
	Tools        map[string]jsontext.Value `json:"tools"`
}

// PathFor returns the lock file of a config: config.lock.json beside config.json.
func PathFor(config string) string {
	return strings.TrimSuffix(config, filepath.Ext(config)) + ".lock.json"
}

// Read returns the lock file at path. If there is none, it returns an empty one
// and an error that wraps [fs.ErrNotExist].
func Read(path string) (*File, error) {
	text, err := textfile.Read(path, maxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return &File{Version: version, Servers: map[string]Server{}}, err
	} else if err != nil {
		return nil, err
	}
	f := &File{Servers: map[string]Server{}}
	if err := json.Unmarshal(text, f, rawjson.Lenient()); err != nil {
		return nil, fmt.Errorf(`%s is damaged: %w; restore it, or delete it and run "wicket lock"`, path, err)
	}
	if f.Version != version || f.Servers == nil {
		return nil, fmt.Errorf("%s is not a lock file that this release can read", path)
	}
	return f, nil
}

// Write replaces the file at path, all at once.
func (f *File) Write(path string) error {
	text, err := json.Marshal(f, rawjson.Lenient(), json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(append(text, '\n')))
}

// Accepts reports whether an entry is built in, or is as it was recorded.
func (f *File) Accepts(e *catalog.Entry) bool {
	recorded := f.Servers[e.Domain.Name].Tools[e.Name]
	return !e.Foreign || recorded != nil && (same(recorded, e.Definition) || same(recorded, offered(e)))
}

// offered returns a tool as its server defines it, before the config's corrections.
func offered(e *catalog.Entry) jsontext.Value {
	if !slices.Contains(e.Domain.Operations, e.Operation) {
		for _, op := range e.Domain.Operations {
			if op.Name == e.Name {
				return op.Definition
			}
		}
	}
	return e.Definition
}

// same ignores spacing, escapes and the order of members.
func same(a, b jsontext.Value) bool {
	a = a.Clone()
	_ = a.Compact() // Format below finds any fault
	if bytes.Equal(a, b) {
		return true // the usual case, at a fraction of the cost
	}
	b = b.Clone()
	options := json.JoinOptions(rawjson.Lenient(), jsontext.ReorderRawObjects(true))
	return a.Format(options) == nil && b.Format(options) == nil && bytes.Equal(a, b)
}
