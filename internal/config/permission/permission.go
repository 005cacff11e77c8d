// Package permission carries a client's permission rules over to Wicket. It reads how the client
// treats each server's tools, restates that as [policy.Rules], and sets the client up to treat
// Wicket's own tools to match.
package permission

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// A tool is a server's tool, by the names that the client has for it.
type tool struct {
	server, name string
	definition   jsontext.Value
}

// A rule is one of a client's rules, in a form that all clients share.
type rule struct {
	node     *document.Node
	server   string            // if set, the only server that it is for
	pattern  string            // a glob over the client's full name for a tool
	bareName string            // if set, the only tool's own name that it is for
	hints    map[string]string // the annotations that the tool must have
	standing policy.Standing
	priority int
	// conditional is set if the rule holds only for some arguments, agents, modes or projects.
	conditional bool
}

// A dialect is the way that one client writes its rules.
type dialect struct {
	// usual is the standing of a tool that no rule covers.
	usual    policy.Standing
	fullName func(server, tool string) string
	read     func(*Set) error
	// grant has the client prompt for those of Wicket's tools that need it, and for no others.
	grant func(*Set, Request) error
}

// dialectOf returns nil for a client whose rules Wicket can neither follow nor write.
func dialectOf(client clients.Client) *dialect {
	switch client {
	case clients.Codex:
		return &dialect{policy.ByHints, plainName, readCodex, grantCodex}
	case clients.Gemini:
		return &dialect{policy.Prompts, geminiName, readGemini, grantGemini}
	case clients.OpenCode:
		return &dialect{policy.Runs, openCodeName, readOpenCode, grantOpenCode}
	case clients.ClaudeCode:
		return &dialect{policy.Prompts, claudeName, readClaude, grantClaude}
	case clients.Cline, clients.Kiro:
		return &dialect{policy.Prompts, plainName, readAutoApprove, grantAutoApprove}
	}
	return nil
}

func plainName(_, tool string) string { return tool }

// underscored puts _ for the characters that most clients do not allow in a tool's name.
func underscored(name string) string {
	return regexp.MustCompile(`[^\w-]`).ReplaceAllString(name, "_")
}

// A Set is the permissions that go with one of a client's files of servers.
type Set struct {
	// Edited holds, by path, the files as they are to be. The file of servers is among them.
	Edited map[string]*document.Document

	file    *clients.File
	entries []*clients.Entry
	dialect *dialect
	rules   []rule // the strongest first
}

// Read reads the permissions that go with a file. The documents in edited stand in for those on disk.
func Read(file *clients.File, edited map[string]*document.Document) (*Set, error) {
	s := &Set{Edited: edited, file: file, dialect: dialectOf(file.Client)}
	s.Edited[file.Path] = file.Document
	return s, s.reread()
}

func (s *Set) reread() (err error) {
	s.file = s.file.Client.File(s.Edited[s.file.Path])
	s.rules = nil
	if s.entries, err = s.file.Entries(); err != nil || s.dialect == nil {
		return err
	}
	err = s.dialect.read(s)
	slices.SortStableFunc(s.rules, func(a, b rule) int { return cmp.Compare(b.priority, a.priority) })
	return err
}

// Followed reports whether Wicket can read and write this client's rules.
func (s *Set) Followed() bool { return s.dialect != nil }

// open returns a file's document, which is empty if there is no such file.
func (s *Set) open(path string) (*document.Document, error) {
	if doc := s.Edited[path]; doc != nil {
		return doc, nil
	}
	doc, err := document.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return document.Parse(path, nil)
	}
	return doc, err
}

// edit changes a file, and reads the rules anew.
func (s *Set) edit(path string, change func(*document.Document) (*document.Document, error)) error {
	doc, err := s.open(path)
	if err != nil {
		return err
	}
	if doc, err = change(doc); err != nil {
		return err
	}
	s.Edited[path] = doc
	return s.reread()
}

func (s *Set) covers(r rule, t tool) bool {
	if r.server != "" && r.server != t.server || r.bareName != "" && r.bareName != t.name {
		return false
	}
	for name, value := range r.hints {
		if string(rawjson.Get(t.definition, "annotations", name)) != value {
			return false
		}
	}
	name := s.dialect.fullName(t.server, t.name)
	matches, _ := path.Match(r.pattern, name) // a faulty pattern matches only itself
	return matches || r.pattern == "*" || r.pattern == name
}

// coversWicket reports whether a rule is so wide that it goes on holding for calls through Wicket.
func (s *Set) coversWicket(r rule) bool {
	return s.covers(r, tool{server: "wicket", name: "call_tool"})
}

// standing says how the client treats a tool.
func (s *Set) standing(t tool) policy.Standing {
	if s.dialect == nil {
		return policy.Runs // whatever the client does, it does to Wicket's tools too
	}
	standing := s.dialect.usual
	if i := slices.IndexFunc(s.rules, func(r rule) bool { return !r.conditional && s.covers(r, t) }); i >= 0 {
		standing = s.rules[i].standing
		if standing == policy.Pinned && s.coversWicket(s.rules[i]) {
			standing = policy.Prompts
		}
	}
	if standing != policy.Denied && s.file.Client == clients.ClaudeCode && catalog.NeedsPerson(t.definition) {
		return policy.Pinned
	}
	return standing
}

// listedStanding is [Set.standing] for one of Wicket's tools: it runs, prompts or is denied.
func (s *Set) listedStanding(key string, listed surface.Listed) policy.Standing {
	switch standing := s.standing(tool{key, listed.Name, listed.Definition}); {
	case standing == policy.ByHints && surface.Harmless(listed.Definition):
		return policy.Runs
	case standing == policy.ByHints, standing == policy.Pinned:
		return policy.Prompts
	default:
		return standing
	}
}

// freedom orders standings from the strictest.
func freedom(standing policy.Standing) int {
	order := []policy.Standing{policy.Denied, policy.Pinned, policy.Asks, policy.Prompts, policy.ByHints, policy.Runs}
	return slices.Index(order, standing)
}

func byFreedom(a, b policy.Standing) int { return cmp.Compare(freedom(a), freedom(b)) }
