package permission

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/gate/policy"
)

// A Lapse is a rule on a server that would not hold for calls through Wicket.
type Lapse struct {
	Text string // with its place
	// Permits says that the rule only lets a tool run, so that nothing opens up without it.
	Permits bool
}

// Lapses returns the rules on a server's entry that [Set.Restate] cannot carry over:
// those with a condition, and those in places and forms that Wicket does not follow.
func (s *Set) Lapses(e *clients.Entry, server Server) []Lapse {
	lapses := s.conditionalLapses(e, server)
	for _, n := range e.Node.Children {
		if slices.Contains([]string{"trust", "autoApprove", "alwaysAllow"}, n.Key) && !s.Followed() {
			lapses = append(lapses, describe(n)...)
		}
	}
	for _, known := range server.Tools {
		lost := known.Withheld && offers(e, known.Name)
		if lost && s.standing(tool{e.Node.Key, known.Name, known.Definition}) != policy.Denied {
			text := e.Node.Errorf("has the tool %s, which Wicket's config leaves out", known.Name).Error()
			lapses = append(lapses, Lapse{Text: text, Permits: true})
		}
	}
	roots := s.otherRoots()
	if s.file.Client != clients.ClaudeCode { // the rest of that file is history, not rules
		roots = append(roots, s.file.Root)
	} else {
		lapses = append(lapses, s.switchedOffElsewhere(e)...)
		for _, path := range s.claudeSettings() {
			if doc, err := s.open(path); err == nil {
				roots = append(roots, doc.Root)
			}
		}
	}
	for _, root := range roots {
		lapses = append(lapses, s.mentions(root, e.Node.Key)...)
	}
	for _, path := range s.glob(textPlaces) {
		lapses = append(lapses, mentionsInText(path, e.Node.Key)...)
	}
	return lapses
}

func (s *Set) conditionalLapses(e *clients.Entry, server Server) (lapses []Lapse) {
	var tools []tool
	for _, known := range server.Tools {
		tools = append(tools, tool{e.Node.Key, known.Name, known.Definition})
	}
	for _, r := range s.rules {
		if !r.conditional || s.coversWicket(r) {
			continue
		}
		candidates := append(slices.Clone(tools), tool{server: e.Node.Key, name: s.toolPart(r, e.Node.Key)})
		covered := slices.DeleteFunc(candidates, func(t tool) bool { return !s.covers(r, t) })
		if len(covered) == 0 {
			continue
		}
		// Without a rule that frees what is otherwise denied, the tool would be lost.
		denied := slices.ContainsFunc(covered, func(t tool) bool { return s.standing(t) == policy.Denied })
		text := strings.TrimSuffix(r.node.Errorf("%s", r.node.Text).Error(), ": ")
		lapses = append(lapses, Lapse{Text: text, Permits: r.standing == policy.Runs && !denied})
	}
	return lapses
}

// switchedOffElsewhere finds the projects in which Claude Code has one of the user's servers off.
func (s *Set) switchedOffElsewhere(e *clients.Entry) (lapses []Lapse) {
	for _, project := range s.file.Root.Get("projects").Items() {
		for _, n := range project.Get("disabledMcpServers").Items() {
			if n.Text == e.Node.Key && e.Project == "" {
				lapses = append(lapses, describe(n)...)
			}
		}
	}
	return lapses
}

// mentions finds whatever names a server outside its entry and the rules that were read, such as a hook.
func (s *Set) mentions(n *document.Node, server string) (lapses []Lapse) {
	switch {
	case n == s.file.Map():
	case slices.ContainsFunc(s.rules, func(r rule) bool { return r.node != nil && r.node.SamePlace(n) }):
	case namesServer(n, server):
		return describe(n)
	default:
		for _, child := range n.Children {
			lapses = append(lapses, s.mentions(child, server)...)
		}
	}
	return lapses
}

// namesServer reports whether a key or string names a server or its tools, in any client's way.
func namesServer(n *document.Node, server string) bool {
	switch {
	case n.Text == server && (n.Key == "mcpName" || n.Key == "serverName"):
		return true
	case n.Key == server:
		// A project may switch the user's server off, or narrow it, in an entry that is only that.
		isOverride := n.Is(document.Object) && n.Get("command") == nil && n.Get("url") == nil
		under := n.Keys()[max(len(n.Keys())-2, 0)]
		return under == "context_servers" || isOverride && (under == "mcp_servers" || under == "mcp")
	case n.Text == server:
		return slices.Contains(n.Keys(), "excluded")
	case strings.HasPrefix(strings.ToLower(n.Text), strings.ToLower(server)+":"):
		return slices.Contains(n.Keys(), "mcpAllowlist")
	}
	plain := underscored(server)
	prefixes := []string{
		"mcp__" + plain + "__", "mcp_" + plain + "_", plain + "__",
		"mcp:" + server + ":", "Mcp(" + server + ":", "mcp(" + server + "/", "@" + server + "/",
	}
	for text := range strings.SplitSeq(n.Key+"|"+n.Text, "|") {
		text = strings.TrimLeft(text, "^(") // a hook's matcher is a regular expression
		starts := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
		if text == "mcp__"+plain || text == "@"+server || slices.ContainsFunc(prefixes, starts) {
			return true
		}
	}
	return false
}

// describe returns a lapse for each value in n.
func describe(n *document.Node) (lapses []Lapse) {
	if n.Kind == document.Object || n.Kind == document.List {
		for _, child := range n.Children {
			lapses = append(lapses, describe(child)...)
		}
		return lapses
	}
	permitting := strings.Fields("allow allowed allowedTools mcpAllowlist tool_approvals trust autoApprove alwaysAllow")
	isPermitting := func(word string) bool { return slices.Contains(permitting, word) }
	permits := slices.ContainsFunc(append(n.Keys(), n.Text), isPermitting)
	return []Lapse{{Text: n.Errorf("%s", n.Text).Error(), Permits: permits}}
}

// mentionsInText finds a server's tools in a YAML file, or in the front matter of an agent's Markdown file.
func mentionsInText(path, server string) (lapses []Lapse) {
	data, _ := os.ReadFile(path) // what the client cannot read holds no rule
	text := string(data)
	if filepath.Ext(path) == ".md" {
		text, _, _ = strings.Cut(text, "\n---")
	}
	asPrefix := `(^|[^A-Za-z0-9-])` + regexp.QuoteMeta(server) + `[_/*]`
	mention := regexp.MustCompile(asPrefix + `|mcp__` + underscored(server) + `\b`)
	for i, line := range strings.Split(text, "\n") {
		if mention.MatchString(line) && !strings.HasPrefix(line, "description:") {
			lapses = append(lapses, Lapse{Text: fmt.Sprintf("%s:%d: %s", path, i+1, strings.TrimSpace(line))})
		}
	}
	return lapses
}
