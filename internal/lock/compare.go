package lock

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/mcp/rawjson"
)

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

// An Edit is one value that differs. A value that was added has no Was, and one that was removed has no Now.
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
	if was, now := rawjson.Quote(s.Instructions), rawjson.Quote(section.Instructions); !same(was, now) {
		edit := Edit{Path: "instructions", Was: was, Now: now}
		changes = append(changes, Change{Kind: Changed, Server: section.Name, Edits: []Edit{edit}, now: now})
	}
	gone := maps.Clone(s.Tools)
	for _, e := range section.Entries {
		delete(gone, e.Name)
		change := Change{Kind: Added, Server: section.Name, Tool: e.Name, now: offered(e)}
		was, recorded := s.Tools[e.Name]
		if recorded && same(was, change.now) {
			continue
		}
		if recorded {
			change.Kind = Changed
			change.Edits = edits("", was, change.now, 0)
		}
		changes = append(changes, change)
	}
	for name := range gone {
		changes = append(changes, Change{Kind: Removed, Server: section.Name, Tool: name})
	}
	return changes
}

// edits returns the innermost values at which two definitions differ.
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
	f.Servers[c.Server] = server
	if len(server.Tools) == 0 && server.Instructions == "" {
		delete(f.Servers, c.Server)
	}
}
