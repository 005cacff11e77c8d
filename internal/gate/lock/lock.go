// Package lock records the servers' tools as a person accepted them, and finds
// what has changed since.
package lock

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/natefinch/atomic"

	"wicket.example/wicket"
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
	return e.Definition == nil || recorded != nil && (same(recorded, e.Definition) || same(recorded, offered(e)))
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
	if _ = a.Compact(); bytes.Equal(a, b) {
		return true // the usual case, at a fraction of the cost
	}
	b = b.Clone()
	options := json.JoinOptions(rawjson.Lenient(), jsontext.ReorderRawObjects(true))
	return a.Format(options) == nil && b.Format(options) == nil && bytes.Equal(a, b)
}

// A Kind says how a tool differs from its record.
type Kind string

// The kinds of change.
const (
	Added   Kind = "added"
	Removed Kind = "removed"
	Changed Kind = "changed"
)

// A Change is one difference between the lock file and the catalog.
type Change struct {
	Kind   Kind   `json:"change"`
	Server string `json:"server"`
	Tool   string `json:"tool,omitzero"` // empty for the server's instructions
	Edits  []Edit `json:"edits,omitempty"`
	// Rivals are the accepted tools whose requests a new tool may draw.
	Rivals []string `json:"competesWith,omitempty"`

	now jsontext.Value
}

// An Edit is one value that differs. Was or Now is absent if the value was or is.
type Edit struct {
	Path string         `json:"path"`
	Was  jsontext.Value `json:"was,omitzero"`
	Now  jsontext.Value `json:"now,omitzero"`
}

// Name returns "server/tool", or the server's name alone for its instructions.
func (c Change) Name() string {
	if c.Tool == "" {
		return c.Server
	}
	return c.Server + "/" + c.Tool
}

// Compare returns how the catalog differs from the file, in order of name. It
// leaves out the servers whose tools are unknown.
func (f *File) Compare(c *catalog.Catalog, unknown map[string]error) []Change {
	var changes []Change
	gone := maps.Clone(f.Servers)
	for _, section := range c.Sections {
		if !section.Upstream {
			continue
		}
		delete(gone, section.Name)
		if unknown[section.Name] == nil {
			changes = append(changes, f.Servers[section.Name].compare(section)...)
		}
	}
	for name, server := range gone {
		changes = append(changes, server.compare(&catalog.Section{Domain: &wicket.Domain{Name: name}})...)
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Name(), b.Name()) })
	return changes
}

func (s Server) compare(section *catalog.Section) []Change {
	var changes []Change
	if now := rawjson.Quote(section.Instructions); !same(rawjson.Quote(s.Instructions), now) {
		changes = append(changes, Change{Kind: Changed, Server: section.Name, now: now,
			Edits: []Edit{{"instructions", rawjson.Quote(s.Instructions), now}}})
	}
	gone := maps.Clone(s.Tools)
	for _, e := range section.Entries {
		delete(gone, e.Name)
		change := Change{Kind: Added, Server: section.Name, Tool: e.Name, now: offered(e)}
		if was, ok := s.Tools[e.Name]; ok && same(was, change.now) {
			continue
		} else if ok {
			change.Kind, change.Edits = Changed, edits("", was, change.now, 0)
		}
		changes = append(changes, change)
	}
	for name := range gone {
		changes = append(changes, Change{Kind: Removed, Server: section.Name, Tool: name})
	}
	return changes
}

func edits(path string, was, now jsontext.Value, depth int) []Edit {
	const maxDepth = 8
	if same(was, now) {
		return nil
	}
	if was.Kind() != '{' || now.Kind() != '{' || depth == maxDepth {
		was = was.Clone()
		_ = was.Compact(rawjson.Lenient()) // the file indents it
		return []Edit{{strings.TrimPrefix(path, "."), was, now}}
	}
	sides := map[string][2]jsontext.Value{}
	for side, object := range []jsontext.Value{was, now} {
		for name, value := range rawjson.Members(object) {
			pair := sides[string(name)]
			pair[side] = value
			sides[string(name)] = pair
		}
	}
	var all []Edit
	for _, name := range slices.Sorted(maps.Keys(sides)) {
		all = append(all, edits(path+"."+name, sides[name][0], sides[name][1], depth+1)...)
	}
	return all
}

// Accept records a change from [File.Compare].
func (f *File) Accept(c Change) {
	server := f.Servers[c.Server]
	if server.Tools == nil {
		server.Tools = map[string]jsontext.Value{}
	}
	switch {
	case c.Tool == "":
		server.Instructions = rawjson.Text(c.now)
	case c.Kind == Removed:
		delete(server.Tools, c.Tool)
	default:
		server.Tools[c.Tool] = c.now
	}
	if f.Servers[c.Server] = server; len(server.Tools) == 0 && server.Instructions == "" {
		delete(f.Servers, c.Server)
	}
}
