package clients

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wicket.example/wicket/internal/config/document"
)

// A Rule is one of a client's permission rules.
type Rule struct {
	Text string // with its place
	// Permits says that the rule only spares the user a question, so that nothing opens up without it.
	Permits bool
}

// Rules returns the client's permission rules that name one of the servers. The
// client cannot apply them to calls that go through Wicket.
func (f *File) Rules(servers []*Entry) []Rule {
	var rules []Rule
	for _, e := range servers {
		for _, n := range e.Node.Children {
			if slices.Contains([]string{"trust", "autoApprove", "alwaysAllow", "default_tools_approval_mode"}, n.Key) || n.Key == "tools" && n.Kind == document.Object {
				rules = append(rules, describe(n)...)
			}
		}
	}
	roots := []*document.Node{f.Root}
	if f.Client == ClaudeCode {
		roots = nil // the rest of that file is history, not rules
	}
	for _, path := range f.ruleFiles() {
		// A file that cannot be read holds no rule that the client applies.
		if doc, err := document.Read(path); err == nil {
			roots = append(roots, doc.Root)
		}
	}
	var walk func(n *document.Node)
	walk = func(n *document.Node) {
		switch {
		case n == f.Map():
		case slices.ContainsFunc(servers, func(e *Entry) bool { return namesServer(n, e.Node.Key) }):
			rules = append(rules, describe(n)...)
		default:
			for _, c := range n.Children {
				walk(c)
			}
		}
	}
	for _, root := range roots {
		walk(root)
	}
	return rules
}

// ruleFiles returns the other files, the user's and the working directory's, in
// which the client may keep permission rules.
func (f *File) ruleFiles() []string {
	home, _ := os.UserHomeDir()
	here, _ := os.Getwd()
	var paths []string
	for _, dir := range slices.Compact([]string{home, here}) {
		switch f.Client {
		case ClaudeCode:
			paths = append(paths, filepath.Join(dir, ".claude", "settings.json"), filepath.Join(dir, ".claude", "settings.local.json"))
		case Cursor:
			for _, name := range []string{"permissions.json", "cli-config.json", "cli.json"} {
				paths = append(paths, filepath.Join(dir, ".cursor", name))
			}
		case Gemini:
			policies, _ := os.ReadDir(filepath.Join(dir, ".gemini", "policies"))
			for _, policy := range policies {
				paths = append(paths, filepath.Join(dir, ".gemini", "policies", policy.Name()))
			}
		}
	}
	if dir := os.Getenv("CLAUDE_CONFIG_DIR"); dir != "" && f.Client == ClaudeCode {
		paths = append(paths, filepath.Join(dir, "settings.json"))
	}
	return slices.Compact(paths)
}

// namesServer reports whether a key or string names a server or its tools, in
// any client's way.
func namesServer(n *document.Node, server string) bool {
	if n.Key == "mcpName" && n.Text == server || n.Key == server && slices.Contains(n.Keys(), "context_servers") {
		return true
	}
	if strings.HasPrefix(n.Text, server+":") && slices.Contains(n.Keys(), "mcpAllowlist") {
		return true
	}
	// Clients put _ for the characters that a tool's name cannot hold.
	plain := strings.NewReplacer(" ", "_", ".", "_", "/", "_").Replace(server)
	for text := range strings.SplitSeq(n.Key+"|"+n.Text, "|") {
		if text == "mcp__"+plain || slices.ContainsFunc([]string{
			"mcp__" + plain + "__", "mcp_" + plain + "_", plain + "__", "mcp:" + server + ":", "Mcp(" + server + ":",
		}, func(prefix string) bool { return strings.HasPrefix(text, prefix) }) {
			return true
		}
	}
	return false
}

// describe returns a rule for each value in n.
func describe(n *document.Node) []Rule {
	if n.Kind != document.Object && n.Kind != document.List {
		permits := slices.ContainsFunc(append(n.Keys(), n.Text), func(word string) bool {
			return slices.Contains([]string{"allow", "allowed", "mcpAllowlist", "trust", "autoApprove", "alwaysAllow"}, word)
		})
		return []Rule{{n.Errorf("%s", n.Text).Error(), permits}}
	}
	var rules []Rule
	for _, c := range n.Children {
		rules = append(rules, describe(c)...)
	}
	return rules
}

// LimitsBeyond returns each limit on tools that e sets and Wicket's entry for
// the same server does not.
func (e *Entry) LimitsBeyond(own *Entry) (rules []Rule) {
	note := func(format string, args ...any) {
		rules = append(rules, Rule{Text: e.Node.Errorf(format, args...).Error()})
	}
	if e.Disabled {
		note("is off here, and on in Wicket")
	}
	for _, tool := range e.ExcludeTools {
		if !slices.Contains(own.ExcludeTools, tool) && (own.IncludeTools == nil || slices.Contains(own.IncludeTools, tool)) {
			note("leaves out the tool %s", tool)
		}
	}
	wider := own.IncludeTools == nil || slices.ContainsFunc(own.IncludeTools, func(tool string) bool { return !slices.Contains(e.IncludeTools, tool) })
	if e.IncludeTools != nil && !slices.Contains(e.IncludeTools, "*") && wider {
		note("allows only the tools [%s]", strings.Join(e.IncludeTools, ", "))
	}
	return rules
}
