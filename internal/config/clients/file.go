package clients

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wicket.example/wicket/internal/config/document"
)

// A File is a config that lists MCP servers.
type File struct {
	*document.Document
	Client Client
	// Project is the folder of the project that the file belongs to, if it is not the user's own.
	Project string
}

// Recognize works out whose file doc is. Its path must be absolute.
func Recognize(doc *document.Document) *File {
	client, project := identify(doc)
	return &File{Document: doc, Client: client, Project: project}
}

// File returns doc as a file of this client's, whatever it looks like.
func (c Client) File(doc *document.Document) *File {
	f := Recognize(doc)
	f.Client = c
	return f
}

// MapKeys returns the keys that lead to the file's map of servers, or would.
func (f *File) MapKeys() []string {
	if n := f.Map(); n != nil {
		return n.Keys()
	}
	return []string{f.Client.ServersKey()}
}

// Map returns the file's map of servers, or nil.
func (f *File) Map() *document.Node {
	if n := f.Root.Get(f.Client.ServersKey()); n != nil || f.Client != VSCode {
		return n
	}
	return f.Root.Get("mcp", "servers") // VS Code's settings.json
}

// Entries returns the servers that the client would run in the working
// directory, in the file's order.
func (f *File) Entries() ([]*Entry, error) {
	entries, err := f.entriesOf(f.Map(), f.Project)
	if f.Client != ClaudeCode || err != nil {
		return entries, err
	}
	// Claude Code also keeps servers for single projects here, and those win.
	dir, _ := os.Getwd()
	project := f.Root.Get("projects", filepath.ToSlash(dir))
	local, err := f.entriesOf(project.Get("mcpServers"), dir)
	for _, e := range local {
		e.OnlyIn = dir
	}
	entries = slices.DeleteFunc(entries, func(e *Entry) bool {
		return slices.ContainsFunc(local, func(l *Entry) bool { return l.Name == e.Name })
	})
	entries = append(entries, local...)
	for _, e := range entries {
		e.Disabled = e.Disabled || slices.Contains(project.Get("disabledMcpServers").Strings(), e.Node.Key)
	}
	return entries, err
}

// OtherProjects returns the folders, other than the working directory, for
// which Claude Code keeps servers in this file.
func (f *File) OtherProjects() []string {
	projects := f.Root.Get("projects")
	if f.Client != ClaudeCode || !projects.Is(document.Object) {
		return nil
	}
	here, _ := os.Getwd()
	var dirs []string
	for _, p := range projects.Children {
		if len(p.Get("mcpServers").Items()) > 0 && p.Key != filepath.ToSlash(here) {
			dirs = append(dirs, p.Key)
		}
	}
	return dirs
}

func (f *File) entriesOf(servers *document.Node, project string) ([]*Entry, error) {
	if servers == nil || servers.Kind == document.Null {
		return nil, nil
	}
	if err := servers.Expect(document.Object); err != nil {
		return nil, err
	}
	var entries []*Entry
	var faults []error
	named, switches := map[string]*Entry{}, f.switches()
	for _, n := range servers.Children {
		if isRemark(n.Key) && n.Kind != document.Object {
			continue
		}
		e, err := f.readEntry(n, project)
		if err != nil {
			faults = append(faults, err)
			continue
		}
		// Scopes ignore case, so they could not tell two such servers apart.
		if other := named[strings.ToLower(e.Name)]; other != nil {
			clash := n.Errorf("too like the name %q on line %d; rename one", other.Node.Key, other.Node.Line())
			faults = append(faults, clash)
		}
		named[strings.ToLower(e.Name)] = e
		e.Disabled = e.Disabled || switches.isOff(n.Key)
		entries = append(entries, e)
	}
	return entries, document.Join(faults)
}

// Owns reports whether a top-level key is the client's business, even if
// Wicket has a key of that name.
func (f *File) Owns(n *document.Node) bool {
	switch {
	case n.Key == f.Client.ServersKey(), isRemark(n.Key), f.Client == Codex, f.Client == OpenCode:
		return true
	case f.Client == Zed && n.Key == "profiles":
		return true
	case f.Client == Gemini && n.Key == "model":
		return n.Get("dir") == nil
	case f.Client == Gemini && n.Key == "tools":
		return !slices.ContainsFunc(n.Children, func(c *document.Node) bool { return strings.Contains(c.Key, "/") })
	}
	return slices.Contains([]string{
		"globalShortcut", "preferences", "isUsingBuiltInNodeForMcp", "inputs", "projects", "mcp", "theme",
		"allowMCPServers", "excludeMCPServers", "powers",
	}, n.Key)
}

// isRemark reports whether a key is one of those that people use for notes in
// JSON, such as "_comment", "//" and "$schema".
func isRemark(key string) bool { return strings.IndexAny(key, "_/$#") == 0 || key == "comment" }
