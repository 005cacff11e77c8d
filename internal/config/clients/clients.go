// Package clients knows where MCP clients keep their servers, and in what form.
package clients

import (
	"path/filepath"
	"slices"
	"strings"

	"wicket.example/wicket/internal/config/document"
)

// A Client is an MCP client, by the name that commands take.
type Client string

// The clients. Generic stands for any file with "mcpServers", Wicket's own included.
const (
	Generic       Client = ""
	ClaudeDesktop Client = "claude-desktop"
	ClaudeCode    Client = "claude-code"
	Cursor        Client = "cursor"
	VSCode        Client = "vscode"
	Codex         Client = "codex"
	Gemini        Client = "gemini"
	Windsurf      Client = "windsurf"
	Zed           Client = "zed"
	OpenCode      Client = "opencode"
	Copilot       Client = "copilot"
	Cline         Client = "cline"
	Kiro          Client = "kiro"
	Antigravity   Client = "antigravity"
)

// All lists the clients.
func All() []Client {
	return []Client{
		ClaudeDesktop, ClaudeCode, Cursor, VSCode, Codex, Gemini, Windsurf, Zed,
		OpenCode, Copilot, Cline, Kiro, Antigravity,
	}
}

// Parse returns the client that a name stands for, whatever its case and punctuation.
func Parse(name string) (Client, bool) {
	plain := strings.NewReplacer("-", "", "_", "", " ", "")
	name = strings.TrimSuffix(plain.Replace(strings.ToLower(name)), "cli")
	if name == "devin" || name == "devindesktop" { // Windsurf's present name
		return Windsurf, true
	}
	for _, c := range All() {
		if plain.Replace(string(c)) == name {
			return c, true
		}
	}
	return Generic, false
}

// SearchesTools reports whether the client can keep tools' definitions from
// its model until the model searches for them, as Wicket does.
func (c Client) SearchesTools() bool {
	return slices.Contains([]Client{ClaudeCode, Cursor, Codex, Copilot, Kiro, Antigravity}, c)
}

// RunsScripts reports whether the client's model calls tools from JavaScript of its own.
func (c Client) RunsScripts() bool { return c == Codex }

// ServersKey returns the key of the client's map of servers.
func (c Client) ServersKey() string {
	switch c {
	case VSCode:
		return "servers"
	case Codex:
		return "mcp_servers"
	case Zed:
		return "context_servers"
	case OpenCode:
		return "mcp"
	}
	return "mcpServers"
}

// identify tells whose file doc is: by its place, else by its form. For a
// project's file it also returns the project's folder.
func identify(doc *document.Document) (client Client, project string) {
	for _, c := range All() {
		if slices.Contains(c.UserFiles(), doc.Path) {
			return c, ""
		}
	}
	for _, c := range All() {
		for _, name := range c.ProjectFiles() {
			if dir, ok := strings.CutSuffix(doc.Path, string(filepath.Separator)+name); ok {
				return c, dir
			}
		}
	}
	return identifyByForm(doc), ""
}

func identifyByForm(doc *document.Document) Client {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool {
			return doc.Root.Get(strings.Split(key, ".")...) != nil
		})
	}
	isOpenCodeEntry := func(n *document.Node) bool {
		return n.Get("type").Says("local") || n.Get("type").Says("remote")
	}
	switch {
	case doc.IsTOML():
		return Codex
	case slices.ContainsFunc(doc.Root.Get("mcp").Items(), isOpenCodeEntry):
		return OpenCode
	case has("numStartups", "hasCompletedOnboarding", "oauthAccount"):
		return ClaudeCode
	case has("general", "ui", "security.auth", "selectedAuthType", "mcp.allowed", "mcp.excluded", "model.name",
		"tools.sandbox", "tools.core", "tools.allowed", "tools.exclude"):
		return Gemini
	case has("mcpServers"):
	case has("servers", "mcp.servers"):
		return VSCode
	case has("context_servers"):
		return Zed
	}
	switch filepath.Base(doc.Path) {
	case "claude_desktop_config.json":
		return ClaudeDesktop
	case "cline_mcp_settings.json":
		return Cline
	}
	return Generic
}
