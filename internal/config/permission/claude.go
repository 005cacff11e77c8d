package permission

import (
	"path/filepath"
	"slices"
	"strings"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/surface"
)

func claudeName(server, tool string) string {
	return "mcp__" + underscored(server) + "__" + underscored(tool)
}

// claudeSettings returns the files whose rules hold wherever this file's servers run. Grants go in the last.
func (s *Set) claudeSettings() []string {
	paths := []string{filepath.Join(clients.ClaudeCode.Folder(), "settings.json")}
	if project := s.file.Project; project != "" {
		folder := filepath.Join(project, ".claude")
		paths = append(paths, filepath.Join(folder, "settings.json"), filepath.Join(folder, "settings.local.json"))
	}
	return paths
}

func readClaude(s *Set) error {
	for _, path := range s.claudeSettings() {
		doc, err := s.open(path)
		if err != nil {
			return err
		}
		s.readClaudeLists(doc.Root, false)
	}
	for _, root := range s.otherRoots() {
		s.readClaudeLists(root, true)
	}
	return nil
}

// readClaudeLists reads a file's three lists. Deny beats ask, and ask beats allow.
func (s *Set) readClaudeLists(root *document.Node, conditional bool) {
	// A rule to ask holds even in the mode that bypasses prompts, as that for call_tool would not.
	standings := []policy.Standing{policy.Runs, policy.Pinned, policy.Denied}
	for priority, list := range []string{"allow", "ask", "deny"} {
		for _, n := range root.Get("permissions", list).Items() {
			pattern := n.Text
			server, _, namesTool := strings.Cut(strings.TrimPrefix(pattern, "mcp__"), "__")
			wildServer := strings.Contains(server, "*")
			if strings.Contains(pattern, "(") || wildServer && list == "allow" {
				continue // Claude Code skips these
			}
			if !namesTool && !wildServer {
				pattern += "__*"
			}
			s.rules = append(s.rules, rule{
				node:        n,
				pattern:     pattern,
				standing:    standings[priority],
				priority:    priority,
				conditional: conditional,
			})
		}
	}
}

func claudeGrants(doc *document.Document, key string) []*document.Node {
	lists := slices.Concat(doc.Root.Get("permissions", "allow").Items(), doc.Root.Get("permissions", "ask").Items())
	prefix := claudeName(key, "")
	return slices.DeleteFunc(lists, func(n *document.Node) bool { return !strings.HasPrefix(n.Text, prefix) })
}

func grantClaude(s *Set, r Request) error {
	paths := s.claudeSettings()
	path := paths[len(paths)-1]
	// An earlier grant may no longer fit.
	err := s.edit(path, func(doc *document.Document) (*document.Document, error) {
		stale := slices.DeleteFunc(claudeGrants(doc, r.Key), func(n *document.Node) bool {
			allows := slices.Contains(n.Keys(), "allow")
			return !slices.ContainsFunc(r.Listing, func(listed surface.Listed) bool {
				return n.Text == claudeName(r.Key, listed.Name) && allows == listed.Prompted
			})
		})
		return doc.Remove(stale...)
	})
	if err != nil {
		return err
	}
	var allow, ask []string
	for _, listed := range r.Listing {
		name := claudeName(r.Key, listed.Name)
		switch standing := s.standing(tool{server: r.Key, name: listed.Name}); {
		case !listed.Prompted && standing == policy.Prompts:
			allow = append(allow, name)
		case listed.Prompted && standing == policy.Runs, listed.Pinned && !s.hasRule(name):
			ask = append(ask, name)
		}
	}
	return s.edit(path, func(doc *document.Document) (*document.Document, error) {
		doc, err := doc.Append([]string{"permissions", "allow"}, slices.DeleteFunc(allow, s.hasRule)...)
		if err != nil {
			return nil, err
		}
		return doc.Append([]string{"permissions", "ask"}, ask...)
	})
}

func (s *Set) hasRule(pattern string) bool {
	return slices.ContainsFunc(s.rules, func(r rule) bool { return r.pattern == pattern && !r.conditional })
}
