package permission

import (
	"path/filepath"
	"slices"
	"strings"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/gate/policy"
)

func openCodeName(server, tool string) string { return underscored(server) + "_" + underscored(tool) }

// readOpenCode reads "tools" and then "permission", as OpenCode merges them from its files. The last match wins.
func readOpenCode(s *Set) error {
	folder := clients.OpenCode.Folder()
	var paths []string
	for _, name := range []string{"config.json", "opencode.json", "opencode.jsonc"} {
		paths = append(paths, filepath.Join(folder, name))
	}
	if !slices.Contains(paths, s.file.Path) {
		paths = append(paths, s.file.Path)
	}
	var tools, permissions, ofAgents []rule
	for _, path := range paths {
		doc, err := s.open(path)
		if err != nil {
			return err
		}
		tools = append(tools, openCodeRules(doc.Root.Get("tools"))...)
		permissions = append(permissions, openCodeRules(doc.Root.Get("permission"))...)
		ofAgents = append(ofAgents, openCodeAgentRules(doc.Root)...)
	}
	for _, r := range append(tools, permissions...) {
		// A key that is given again keeps its first place.
		if i := slices.IndexFunc(s.rules, func(other rule) bool { return other.pattern == r.pattern }); i >= 0 {
			r.priority = i
			s.rules[i] = r
			continue
		}
		r.priority = len(s.rules)
		s.rules = append(s.rules, r)
	}
	for _, root := range s.otherRoots() {
		ofAgents = slices.Concat(ofAgents, openCodeRulesIn(root), openCodeAgentRules(root))
	}
	for _, r := range ofAgents {
		r.conditional = true
		s.rules = append(s.rules, r)
	}
	for _, r := range s.rules {
		if r.standing == "" {
			return r.node.Errorf(`must be "allow", "ask" or "deny"`)
		}
	}
	return nil
}

func openCodeAgentRules(root *document.Node) (rules []rule) {
	for _, agent := range slices.Concat(root.Get("agent").Items(), root.Get("mode").Items()) {
		rules = append(rules, openCodeRulesIn(agent)...)
	}
	return rules
}

// openCodeRulesIn returns the rules of a file or an agent.
func openCodeRulesIn(n *document.Node) []rule {
	return append(openCodeRules(n.Get("tools")), openCodeRules(n.Get("permission"))...)
}

// openCodeRules returns a section's rules. One whose action is unknown has no standing.
func openCodeRules(section *document.Node) (rules []rule) {
	// Its prompt shows only a tool's name, so a tool that it asks about must keep its own.
	standings := map[string]policy.Standing{
		"allow": policy.Runs, "true": policy.Runs, "ask": policy.Pinned, "deny": policy.Denied, "false": policy.Denied,
	}
	if section.Is(document.String) {
		return []rule{{node: section, pattern: "*", standing: standings[section.Text]}}
	}
	for _, n := range section.Items() {
		action := n
		if n.Is(document.Object) { // by arguments, which for an MCP tool are always *
			action = n.Get("*")
		}
		if action.Is(document.String) || action.Is(document.Bool) {
			rules = append(rules, rule{node: action, pattern: n.Key, standing: standings[action.Text]})
		}
	}
	return rules
}

func openCodeGrants(doc *document.Document, key string) []*document.Node {
	return slices.DeleteFunc(slices.Clone(doc.Root.Get("permission").Items()), func(n *document.Node) bool {
		return !strings.HasPrefix(n.Key, openCodeName(key, "")) || n.Says("deny")
	})
}

func grantOpenCode(s *Set, r Request) error {
	var grants []document.Member
	// A tool that a server gains may be one to ask about, so asking is the rule and running the exception.
	asks := r.Rules.Has(policy.Prompts, policy.Pinned)
	if asks {
		grants = append(grants, document.Member{Key: openCodeName(r.Key, "") + "*", Value: "ask"})
	}
	for _, listed := range r.Listing {
		usual := s.standing(tool{server: unknownServer, name: listed.Name})
		name := openCodeName(r.Key, listed.Name)
		denied := s.file.Root.Get("permission", name).Says("deny")
		heldBack := asks || usual != policy.Runs || s.listedStanding(r.Key, listed) != policy.Runs
		if !listed.Prompted && heldBack && !denied {
			grants = append(grants, document.Member{Key: name, Value: "allow"})
		}
	}
	return s.edit(s.file.Path, func(doc *document.Document) (*document.Document, error) {
		present := openCodeGrants(doc, r.Key)
		same := func(n *document.Node, m document.Member) bool { return n.Key == m.Key && n.Text == m.Value }
		if slices.EqualFunc(present, grants, same) {
			return doc, nil
		}
		if all := doc.Root.Get("permission"); all.Is(document.String) {
			present = []*document.Node{all}
			grants = slices.Insert(grants, 0, document.Member{Key: "*", Value: all.Text})
		}
		doc, err := doc.Remove(present...)
		if err != nil {
			return nil, err
		}
		return doc.Add([]string{"permission"}, grants...)
	})
}
