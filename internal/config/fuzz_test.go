package config

import (
	"slices"
	"strings"
	"testing"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// FuzzReferences holds that cutting a string at its references loses nothing, that any text can be escaped,
// and that a server is given the same strings once references stand in the place of its credentials.
func FuzzReferences(f *testing.F) {
	f.Add("API_TOKEN", "Bearer a1b2c3d4e5f6g7h8")
	f.Add("--dsn", "postgres://u:pa$s@h/db?password=x1y2z3w4&b=${B:-${C:-c}}")
	f.Add("PASSWORD", "$${a}${b%.*}${ ${userHome}k1k2k3k4k5k6k7k8k9")
	f.Add("--secret", `{"key":"a1b2c3d4e5f6g7h8"}`)
	f.Fuzz(func(t *testing.T, name, text string) {
		if strings.Contains(text, "file:") { // It would read other files.
			return
		}
		joined := ""
		for piece := range piecesOf(text) {
			joined += piece.text
		}
		equal(t, joined, text)
		equal(t, must(new(expander).expand(strings.ReplaceAll(text, "${", "$${"))), text)

		key, value := string(rawjson.Quote(name)), string(rawjson.Quote(text))
		doc, err := document.Parse("/c.json", []byte(`{"mcpServers":{"a":{"url":`+value+
			`,"args":[`+key+`,`+value+`],"env":{`+key+`:`+value+`}}}}`))
		if err != nil || checkText(text) != nil || strings.Contains(name+text, "secret:") {
			return
		}
		draft := &Draft{rewrite: rewrite{doc: doc}}
		for _, l := range draft.Literals() {
			// A variable stands in for the secret, which is expanded alike and needs no disk.
			t.Setenv("WICKET_MOVED", l.value())
			moved := l.node.Text[:l.start] + "${env:WICKET_MOVED}" + l.node.Text[l.end:]
			if want, err := new(expander).expand(l.node.Text); err == nil {
				equal(t, must(new(expander).expand(moved)), want)
			}
		}
	})
}

// FuzzPermissions holds that whatever a client's rules are, a second install leaves Wicket's rules as they were.
func FuzzPermissions(f *testing.F) {
	f.Add(uint8(0), `{"permissions": {"allow": ["mcp__gh"], "ask": ["mcp__gh__make"], "deny": ["mcp__*__drop*"]}}`)
	f.Add(uint8(1), "[[rule]]\nmcpName = 'gh'\ntoolName = ['make']\ndecision = 'deny'\npriority = 300")
	f.Add(uint8(2), `"tools": {"gh*": false}, "permission": {"gh_*": "ask", "gh_get": {"*": "allow"}}`)
	f.Add(uint8(3), "enabled_tools = ['get', 'drop']\ntools.drop.approval_mode = 'prompt'")
	f.Add(uint8(4), `"autoApprove": ["get"], "disabledTools": ["drop"]`)
	f.Fuzz(func(t *testing.T, kind uint8, rules string) {
		if strings.Contains(rules, "envFile") || strings.Contains(rules, "file:") { // These read other files.
			return
		}
		candidates := []ruledClient{
			{clients.ClaudeCode, plainServers, map[string]string{".claude/settings.json": rules}},
			{clients.Gemini, plainServers, map[string]string{".gemini/policies/own.toml": rules}},
			{clients.OpenCode, `{"mcp": {"gh": {"type": "local", "command": ["x"]}}, ` + rules + "}", nil},
			{clients.Codex, "[mcp_servers.gh]\ncommand = 'x'\n" + rules, nil},
			{clients.Kiro, `{"mcpServers": {"gh": {"command": "x", ` + rules + "}}}", nil},
		}
		ruled := candidates[int(kind)%len(candidates)]
		dir := ruled.create(t)
		cfg := must(Load("", ""))
		target := Target{Client: ruled.client, Path: ruled.client.UserFile(), Command: "/bin/wicket"}
		first, err := PlanInstall(cfg, target, gatewayOf(t, cfg))
		if err != nil {
			return
		}
		must(first.Save(t.Context(), dir))
		second := install(t, ruled.client, dir)
		if !slices.Equal(first.Launch.Rules, second.Launch.Rules) {
			t.Errorf("the rules %v became %v", first.Launch.Rules, second.Launch.Rules)
		}
	})
}
