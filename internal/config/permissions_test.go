package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/gate/policy"
)

// A ruledClient has the server gh, and files of rules by their paths from the home folder.
type ruledClient struct {
	client clients.Client
	config string
	files  map[string]string
}

const plainServers = `{"mcpServers": {"gh": {"command": "x"}}}`

func (c ruledClient) install(t *testing.T) (in *Installation, dir string) {
	t.Helper()
	dir = c.create(t)
	return install(t, c.client, dir), dir
}

// create writes the client's files into a new home folder.
func (c ruledClient) create(t *testing.T) (dir string) {
	t.Helper()
	dir = home(t)
	t.Chdir(dir)
	// Wicket has the server under another name, and one that the client never had.
	write(t, must(Path("")), `{"mcpServers": {"github": {"command": "x"}, "other": {"command": "y"}}}`)
	write(t, c.client.UserFile(), c.config)
	for name, text := range c.files {
		write(t, filepath.Join(dir, name), text)
	}
	return dir
}

// standings returns those of get, make and drop, of drop_all, which the server may gain, and of another server's get.
func standings(rules policy.Rules) string {
	return strings.Join([]string{
		string(rules.Of("github/get", wicket.Read)),
		string(rules.Of("github/make", wicket.Write)),
		string(rules.Of("github/drop", wicket.Destructive)),
		string(rules.Of("github/drop_all", wicket.Destructive)),
		string(rules.Of("other/get", wicket.Read)),
	}, " ")
}

func TestInstallRestatesAClientsRules(t *testing.T) {
	const codex = "[mcp_servers.gh]\ncommand = 'x'\n"
	openCode := func(rest string) string { return `{"mcp": {"gh": {"type": "local", "command": ["x"]}}` + rest + "}" }
	gemini := func(rest string) string { return `{"mcpServers": {"gh": {"command": "x", "trust": true}}` + rest + "}" }
	claude := func(lists string) map[string]string {
		return map[string]string{".claude/settings.json": `{"permissions": {` + lists + "}}"}
	}
	policyFile := func(text string) map[string]string {
		return map[string]string{".gemini/policies/own.toml": "[[rule]]\n" + text}
	}
	for _, test := range []struct {
		want string
		ruledClient
	}{
		{"hints hints hints hints hints", ruledClient{clients.Codex, codex, nil}},
		{"allow allow prompt allow hints", ruledClient{clients.Codex,
			codex + "default_tools_approval_mode = 'approve'\ntools.drop.approval_mode = 'prompt'", nil}},
		{"allow prompt prompt prompt hints", ruledClient{clients.Codex, codex + "default_tools_approval_mode = 'writes'", nil}},
		{"hints deny deny deny hints", ruledClient{clients.Codex, codex + "enabled_tools = ['get']", nil}},
		{"deny deny deny deny hints", ruledClient{clients.Codex, codex + "enabled = false", nil}},

		{"prompt prompt prompt prompt prompt", ruledClient{clients.Gemini, plainServers, nil}},
		{"allow allow deny allow prompt", ruledClient{clients.Gemini, gemini(`, "tools": {"exclude": ["mcp_gh_drop"]}`), nil}},
		{"allow allow deny allow prompt", ruledClient{clients.Gemini, gemini(`, "tools": {"exclude": ["drop"]}`), nil}},
		{"allow allow allow allow prompt", ruledClient{clients.Gemini, `{"mcp": {"allowed": ["gh"]}, ` + plainServers[1:], nil}},
		{"allow deny deny deny deny", ruledClient{clients.Gemini, gemini(`, "tools": {"core": ["mcp_gh_get"]}`), nil}},
		{"allow pin allow allow prompt", ruledClient{clients.Gemini, gemini(""),
			policyFile("mcpName = 'gh'\ntoolName = ['make']\ndecision = 'ask_user'\npriority = 300")}},
		{"allow deny allow allow prompt", ruledClient{clients.Gemini, gemini(""),
			policyFile("toolName = 'mcp_gh_make'\ndecision = 'deny'\npriority = 300.0")}},
		{"allow allow allow allow prompt", ruledClient{clients.Gemini, gemini(""),
			policyFile("toolName = 'mcp_gh_make'\ndecision = 'deny'\npriority = 100")}},
		{"allow prompt prompt prompt allow", ruledClient{clients.Gemini, plainServers,
			policyFile("mcpName = '*'\ntoolName = '*'\ntoolAnnotations = { readOnlyHint = true }\ndecision = 'allow'\npriority = 1")}},

		{"allow allow allow allow allow", ruledClient{clients.OpenCode, openCode(""), nil}},
		{"prompt prompt prompt prompt prompt", ruledClient{clients.OpenCode, openCode(`, "permission": "ask"`), nil}},
		{"allow pin deny deny allow", ruledClient{clients.OpenCode,
			openCode(`, "permission": {"gh_*": "ask", "gh_get": "allow", "*_drop*": "deny"}`), nil}},
		{"allow deny deny deny allow", ruledClient{clients.OpenCode,
			openCode(`, "tools": {"gh*": false}, "permission": {"gh_get": {"*": "allow"}}`), nil}},
		{"allow allow allow allow deny", ruledClient{clients.OpenCode, openCode(`, "permission": {"*": "deny", "gh_*": "allow"}`), nil}},

		{"allow pin deny deny prompt", ruledClient{clients.ClaudeCode, plainServers,
			claude(`"allow": ["mcp__gh"], "ask": ["mcp__gh__make"], "deny": ["Bash", "mcp__*__drop*", "mcp__ghost__get"]`)}},
		{"allow prompt prompt prompt prompt", ruledClient{clients.ClaudeCode, plainServers,
			claude(`"allow": ["mcp__gh__get", "mcp__*", "mcp__other", "mcp__wicket"]`)}},

		{"allow prompt deny prompt prompt", ruledClient{clients.Kiro,
			`{"mcpServers": {"gh": {"command": "x", "autoApprove": ["get"], "disabledTools": ["drop"]}}}`, nil}},
		{"prompt allow prompt prompt prompt", ruledClient{clients.Cline, `{"mcpServers": {"gh": {"command": "x", "autoApprove": ["*", "make"]}}}`, nil}},
		{"allow allow deny allow allow", ruledClient{clients.Windsurf, `{"mcpServers": {"gh": {"command": "x", "disabledTools": ["drop"]}}}`, nil}},
	} {
		in, dir := test.install(t)
		if got := standings(in.Launch.Rules); got != test.want {
			t.Errorf("%v:\n got %s, from %v\nwant %s", test.ruledClient, got, in.Launch.Rules, test.want)
		}
		if unmet := slices.Concat(in.Freer, in.Stricter, in.Lapsed); len(unmet) > 0 {
			t.Errorf("%v: the client does not treat Wicket's tools to match: %v", test.ruledClient, unmet)
		}
		if again := install(t, test.client, dir); again.Changed() {
			t.Errorf("%v: a second install changed\n%s", test.ruledClient, again.Diff())
		}
		uninstall(t, test.client, dir)
		equal(t, read(test.client.UserFile()), test.config)
		for name, text := range test.files {
			equal(t, read(filepath.Join(dir, name)), text)
		}
		if _, err := os.Stat(filepath.Join(dir, ".gemini", "policies", "wicket.toml")); err == nil {
			t.Errorf("%v: Wicket's policy file stayed", test.ruledClient)
		}
	}
}

func TestAServerStaysInTheClientIfARestrictionOnItWouldLapse(t *testing.T) {
	for want, test := range map[string]ruledClient{
		"permissions.deny.0: Mcp(gh:drop)": {clients.Cursor, plainServers,
			map[string]string{".cursor/cli-config.json": `{"permissions": {"deny": ["Mcp(gh:drop)"]}}`}},
		"mcp:gh:drop.default: deny": {clients.Zed,
			`{"context_servers": {"gh": {"command": "x"}}, "agent": {"tool_permissions": {"tools": {"mcp:gh:drop": {"default": "deny"}}}}}`, nil},
		"own.toml:1: rule.0": {clients.Gemini, plainServers, map[string]string{
			".gemini/policies/own.toml": "[[rule]]\nmcpName = 'gh'\ntoolName = 'drop'\nargsPattern = 'prod'\ndecision = 'deny'\npriority = 1"}},
		"agent.plan.tools.gh*: false": {clients.OpenCode,
			`{"mcp": {"gh": {"type": "local", "command": ["x"]}}, "agent": {"plan": {"tools": {"gh*": false}}}}`, nil},
		"agent.git.tools.gh*: true": {clients.OpenCode,
			`{"mcp": {"gh": {"type": "local", "command": ["x"]}}, "tools": {"gh*": false}, "agent": {"git": {"tools": {"gh*": true}}}}`, nil},
		"review.md:3: gh_*: deny": {clients.OpenCode, `{"mcp": {"gh": {"type": "local", "command": ["x"]}}}`,
			map[string]string{".opencode/agents/review.md": "---\npermission:\n  gh_*: deny\n---\nReview."}},
		"matcher: mcp__gh__.*": {clients.ClaudeCode, plainServers,
			map[string]string{".claude/settings.json": `{"hooks": {"PreToolUse": [{"matcher": "mcp__gh__.*"}]}}`}},
		"settings.local.json:1: permissions.deny.0": {clients.ClaudeCode, plainServers,
			map[string]string{".claude/settings.local.json": `{"permissions": {"deny": ["mcp__gh"]}}`}},
		"disabledMcpServers.0: gh": {clients.ClaudeCode, `{"projects": {"/app": {"disabledMcpServers": ["gh"]}}, ` + plainServers[1:], nil},
		"mcp_servers.gh.enabled: false": {clients.Codex, "[mcp_servers.gh]\ncommand = 'x'",
			map[string]string{".codex/safe.config.toml": "[mcp_servers.gh]\nenabled = false"}},
		"permissions.yaml:2": {clients.Kiro, plainServers,
			map[string]string{".kiro/settings/permissions.yaml": "rules:\n  - {capability: mcp, match: [gh/drop], effect: deny}"}},
		"mcp(gh/drop)": {clients.Antigravity, plainServers,
			map[string]string{".gemini/antigravity-cli/settings.json": `{"permissions": {"ask": ["mcp(gh/drop)"]}}`}},
	} {
		in, _ := test.install(t)
		if len(in.Kept) != 1 || !strings.Contains(in.Kept[0].Reason, want) {
			t.Errorf("%s: kept %v, want it for %s", test.client, in.Kept, want)
		}
		if got := standings(in.Launch.Rules); !strings.HasPrefix(got, "deny deny deny deny") {
			t.Errorf("%s: Wicket is a way around %s: %s", test.client, want, got)
		}
	}
}

func TestInstallNamesThePermissionsThatLapse(t *testing.T) {
	for want, test := range map[string]ruledClient{
		"mcpAllowlist.0: gh:get": {clients.Cursor, plainServers, map[string]string{".cursor/permissions.json": `{"mcpAllowlist": ["gh:get"]}`}},
		"permissions.allow.0: mcp__gh__get": {clients.ClaudeCode, plainServers,
			map[string]string{".claude/settings.local.json": `{"permissions": {"allow": ["mcp__gh__get"]}}`}},
		"serverName: gh": {clients.Copilot, plainServers,
			map[string]string{".copilot/permissions-config.json": `{"locations": {"/app": {"tool_approvals": [{"serverName": "gh"}]}}}`}},
	} {
		if in, _ := test.install(t); len(in.Moved) != 1 || len(in.Lapsed) != 1 || !strings.Contains(in.Lapsed[0], want) {
			t.Errorf("%s: moved %v with %v, want %s", test.client, in.Moved, in.Lapsed, want)
		}
	}
}

func TestUninstallTakesOnlyWicketsPermissionsFromAFileThatHasChanged(t *testing.T) {
	const settings = `{"permissions": {"allow": ["mcp__gh__get"]}, "theme": "dark"}`
	_, dir := ruledClient{clients.ClaudeCode, plainServers, map[string]string{".claude/settings.json": settings}}.install(t)
	path := filepath.Join(dir, ".claude", "settings.json")
	contains(t, read(path), `"mcp__gh__get", "mcp__wicket__find_tool", "mcp__wicket__read_tool"]`)
	write(t, path, strings.Replace(read(path), "dark", "light", 1))
	uninstall(t, clients.ClaudeCode, dir)
	equal(t, read(path), strings.Replace(settings, "dark", "light", 1))
}

func TestAServerThatNeedsPromptsTakesCallToolsAllowanceBack(t *testing.T) {
	dir := home(t)
	write(t, must(Path("")), `{"mcpServers": {}}`)
	path := write(t, clients.ClaudeCode.UserFile(), plainServers)
	settings := write(t, filepath.Join(dir, ".claude", "settings.json"), `{"permissions": {"allow": ["mcp__gh"]}}`)
	importAll(t)
	install(t, clients.ClaudeCode, dir)
	contains(t, read(settings), "mcp__wicket__call_tool")

	write(t, path, strings.Replace(read(path), `"wicket":`, `"bank": {"command": "y"}, "wicket":`, 1))
	importAll(t)
	rules := install(t, clients.ClaudeCode, dir).Launch.Rules
	equal(t, []policy.Standing{rules.Of("gh/drop", wicket.Destructive), rules.Of("bank/get", wicket.Read)}, []policy.Standing{policy.Runs, policy.Prompts})
	contains(t, read(settings), "mcp__wicket__write_tool")
	equal(t, strings.Contains(read(settings), "call_tool"), false)
}

func TestInstallRefusesARuleThatItCannotRead(t *testing.T) {
	const policyFile, rule = ".gemini/policies/own.toml", "[[rule]]\ntoolName = 'mcp_gh_drop'\n"
	for want, c := range map[string]ruledClient{
		`opencode.json:1: permission.gh_drop: must be "allow"`: {clients.OpenCode, `{"permission": {"gh_drop": "Deny"}}`, nil},
		`opencode.json:1: permission: must be "allow"`:         {clients.OpenCode, `{"permission": "never"}`, nil},
		`own.toml:3: rule.0.decision: the decision must be`: {clients.Gemini, plainServers,
			map[string]string{policyFile: rule + "decision = 'DENY'"}},
		`own.toml:1: rule.0: the decision must be`: {clients.Gemini, plainServers, map[string]string{policyFile: rule}},
		`own.toml:4: rule.0.priority: must be`: {clients.Gemini, plainServers,
			map[string]string{policyFile: rule + "decision = 'deny'\npriority = 'high'"}},
	} {
		dir := home(t)
		write(t, must(Path("")), plainServers)
		write(t, c.client.UserFile(), c.config)
		for name, text := range c.files {
			write(t, filepath.Join(dir, name), text)
		}
		cfg := must(Load("", ""))
		_, err := PlanInstall(cfg, Target{Client: c.client, Path: c.client.UserFile()}, gatewayOf(t, cfg))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
