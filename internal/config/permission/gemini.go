package permission

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/surface"
)

// The priorities that Gemini CLI gives its settings, on the scale of a user's policy files.
const (
	geminiAllowedServer = 100
	geminiTrust         = 200
	geminiCoreDenial    = 240
	geminiCoreTool      = 250
	geminiAllowedTool   = 300
	geminiConfirmation  = 350
	geminiExcludedTool  = 400
	geminiHighest       = 999
)

func geminiName(server, tool string) string {
	name := server + "_" + tool
	if !strings.HasPrefix(name, "mcp_") {
		name = "mcp_" + name
	}
	name = regexp.MustCompile(`[^\w.:-]`).ReplaceAllString(name, "_")
	if len(name) > 63 {
		return name[:30] + "..." + name[len(name)-30:]
	}
	return name
}

func readGemini(s *Set) error {
	for _, e := range s.entries {
		if trust := e.Node.Get("trust"); trust.Says("true") {
			s.allowServer(trust, e.Node.Key, geminiTrust)
		}
	}
	s.readGeminiSettings(s.file.Root)
	policies := s.file.Root.Get("policyPaths").Strings()
	if s.file.Project != "" {
		user, err := s.open(clients.Gemini.UserFile())
		if err != nil {
			return err
		}
		s.readGeminiSettings(user.Root)
		policies = append(policies, user.Root.Get("policyPaths").Strings()...)
	}
	for _, path := range s.geminiPolicyFiles(policies) {
		doc, err := s.open(path)
		if err != nil {
			return err
		}
		for _, n := range doc.Root.Get("rule").Items() {
			if err := s.readGeminiRule(n); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Set) readGeminiSettings(root *document.Node) {
	each := func(list *document.Node, standing policy.Standing, priority int) {
		for _, n := range list.Items() {
			s.addGeminiRule(rule{node: n, standing: standing, priority: priority}, clients.ToolName(n.Text))
		}
	}
	each(root.Get("tools", "exclude"), policy.Denied, geminiExcludedTool)
	each(root.Get("tools", "confirmationRequired"), policy.Pinned, geminiConfirmation)
	each(root.Get("tools", "allowed"), policy.Runs, geminiAllowedTool)
	if core := root.Get("tools", "core"); core != nil {
		each(core, policy.Runs, geminiCoreTool)
		s.rules = append(s.rules, rule{pattern: "*", standing: policy.Denied, priority: geminiCoreDenial})
	}
	for _, n := range root.Get("mcp", "allowed").Items() {
		s.allowServer(n, strings.TrimSuffix(n.Text, "*"), geminiAllowedServer)
	}
}

// allowServer adds a rule that lets all of a server's tools run.
func (s *Set) allowServer(n *document.Node, server string, priority int) {
	s.rules = append(s.rules, rule{node: n, server: server, pattern: "*", standing: policy.Runs, priority: priority})
}

// geminiPolicyFiles returns the user's policy files. Paths in the settings replace the usual folder.
func (s *Set) geminiPolicyFiles(paths []string) []string {
	if len(paths) == 0 {
		paths = []string{filepath.Dir(geminiGrantsFile())}
	}
	var files []string
	for _, path := range paths {
		if strings.HasSuffix(path, ".toml") {
			files = append(files, path)
		}
		inside, _ := os.ReadDir(path)
		for _, file := range inside {
			if strings.HasSuffix(file.Name(), ".toml") {
				files = append(files, filepath.Join(path, file.Name()))
			}
		}
		if path == filepath.Dir(geminiGrantsFile()) && !slices.Contains(files, geminiGrantsFile()) {
			files = append(files, geminiGrantsFile())
		}
	}
	return files
}

func (s *Set) readGeminiRule(n *document.Node) error {
	r := rule{node: n, hints: map[string]string{}}
	if server := n.Get("mcpName"); server != nil && server.Text != "*" {
		r.server = server.Text
	}
	if priority := n.Get("priority"); priority != nil {
		number, err := strconv.ParseFloat(priority.Text, 64)
		if err != nil {
			return priority.Errorf("must be a decimal number")
		}
		r.priority = int(number)
	}
	for _, hint := range n.Get("toolAnnotations").Items() {
		r.hints[hint.Key] = string(hint.JSON())
	}
	modes := n.Get("modes").Strings()
	holdsIn := func(mode string) bool { return len(modes) == 0 || slices.Contains(modes, mode) }
	switch decision := n.Get("decision"); {
	case decision.Says("allow"):
		r.standing = policy.Runs
	case decision.Says("deny"):
		r.standing = policy.Denied
	case !decision.Says("ask_user"):
		return cmp.Or(decision, n).Errorf(`the decision must be "allow", "deny" or "ask_user"`)
	case holdsIn("yolo"): // in which call_tool would not prompt
		r.standing = policy.Pinned
	default:
		r.standing = policy.Prompts
	}
	conditions := []string{"argsPattern", "commandPrefix", "commandRegex", "subagent", "interactive"}
	isGiven := func(key string) bool { return n.Get(key) != nil }
	r.conditional = !holdsIn("default") || slices.ContainsFunc(conditions, isGiven)
	names := []string{"*"}
	if name := n.Get("toolName"); name.Is(document.List) {
		names = name.Strings()
	} else if name != nil {
		names = []string{name.Text}
	}
	for _, name := range names {
		if n.Get("mcpName") != nil && name != "*" && !strings.HasPrefix(name, "mcp_") {
			s.addGeminiShortName(r, name)
			continue
		}
		s.addGeminiRule(r, name)
	}
	return nil
}

// addGeminiRule adds a rule for a tool's full name. The only wildcards are *, mcp_* and mcp_SERVER_*.
func (s *Set) addGeminiRule(r rule, name string) {
	server, wholeServer := strings.CutSuffix(strings.TrimPrefix(name, "mcp_"), "_*")
	switch {
	case name == "*" || name == "mcp_*":
		r.pattern = "*"
	case wholeServer && strings.HasPrefix(name, "mcp_"):
		r.pattern = "*"
		r.server = server
	case strings.Contains(name, "*") && r.standing == policy.Runs:
		return
	case !strings.HasPrefix(name, "mcp_"):
		// Hiding a tool by a bare name, such as write_file, hides every server's tool of that name too.
		if r.standing != policy.Denied || r.conditional {
			return
		}
		r.pattern = "*"
		r.bareName = name
	default:
		r.pattern = name
	}
	s.rules = append(s.rules, r)
}

// addGeminiShortName adds a rule that names its server apart from its tool.
func (s *Set) addGeminiShortName(r rule, name string) {
	r.pattern = geminiName(r.server, name)
	if r.server == "" {
		r.pattern = "*"
		r.bareName = name
		if r.standing == policy.Runs { // the docs promise this wildcard, but it matches nothing
			return
		}
	}
	s.rules = append(s.rules, r)
}

// geminiGrantsFile is a policy file that is all Wicket's.
func geminiGrantsFile() string {
	return filepath.Join(clients.Gemini.Folder(), "policies", "wicket.toml")
}

func grantGemini(s *Set, r Request) error {
	if allowed := s.file.Root.Get("mcp", "allowed").Strings(); len(allowed) > 0 && !slices.Contains(allowed, r.Key) {
		err := s.edit(s.file.Path, func(doc *document.Document) (*document.Document, error) {
			return doc.Append([]string{"mcp", "allowed"}, r.Key)
		})
		if err != nil {
			return err
		}
	}
	// A project has no policy files, so there Wicket is trusted whole or not at all.
	if s.file.Path != clients.Gemini.UserFile() {
		clients.Set(r.Launcher, "trust", len(r.names(unprompted)) == len(r.Listing))
		return nil
	}
	write := func(text string) error {
		return s.edit(geminiGrantsFile(), func(*document.Document) (*document.Document, error) {
			return document.Parse(geminiGrantsFile(), []byte(text))
		})
	}
	if err := write(""); err != nil {
		return err
	}
	const attended, notPlanning = `["default", "autoEdit"]`, `["default", "autoEdit", "yolo"]`
	isFinder := func(listed surface.Listed) bool { return listed.Name == "find_tool" }
	runs := func(listed surface.Listed) bool { return !listed.Prompted && !isFinder(listed) }
	pinned := func(listed surface.Listed) bool { return listed.Pinned }
	needsRule := func(listed surface.Listed) bool {
		return listed.Prompted && !listed.Pinned && s.listedStanding(r.Key, listed) != policy.Prompts
	}
	return write("# Written by `wicket install`, and taken back by `wicket uninstall`.\n" +
		geminiRule(r.Key, r.names(isFinder), "allow", "") +
		geminiRule(r.Key, r.names(runs), "allow", notPlanning) +
		geminiRule(r.Key, r.names(needsRule), "ask_user", attended) +
		geminiRule(r.Key, r.names(pinned), "ask_user", notPlanning))
}

func geminiRule(server string, tools []string, decision, modes string) string {
	if len(tools) == 0 {
		return ""
	}
	names, _ := json.Marshal(tools) // a list of strings is alike in TOML
	const format = "\n[[rule]]\nmcpName = %q\ntoolName = %s\ndecision = %q\npriority = %d\n"
	text := fmt.Sprintf(format, server, names, decision, geminiHighest)
	if modes != "" {
		text += "modes = " + modes + "\n"
	}
	return text
}
