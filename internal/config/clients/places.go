package clients

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"wicket.example/wicket/internal/config/document"
)

// UserFiles returns the files that may hold the user's servers for all projects,
// whether or not they exist. The client's present one is first.
func (c Client) UserFiles() []string {
	home, _ := os.UserHomeDir()
	settings, _ := os.UserConfigDir()
	// dir returns the folder that a variable names, or else a folder at home.
	dir := func(variable string, atHome ...string) string {
		return cmp.Or(os.Getenv(variable), filepath.Join(home, filepath.Join(atHome...)))
	}
	// Some clients use ~/.config on macOS too.
	dotConfig := settings
	if runtime.GOOS == "darwin" {
		dotConfig = filepath.Join(home, ".config")
	}
	switch c {
	case ClaudeDesktop:
		return within("claude_desktop_config.json", append(packagedClaude(), filepath.Join(settings, "Claude"))...)
	case ClaudeCode:
		return within(".claude.json", dir("CLAUDE_CONFIG_DIR"))
	case Cursor:
		return within("mcp.json", filepath.Join(home, ".cursor"))
	case VSCode:
		return within("mcp.json", filepath.Join(settings, "Code", "User"))
	case Codex:
		return within("config.toml", dir("CODEX_HOME", ".codex"))
	case Gemini:
		return within("settings.json", filepath.Join(dir("GEMINI_CLI_HOME"), ".gemini"))
	case Windsurf:
		return within("mcp_config.json", filepath.Join(dotConfig, "devin"), filepath.Join(home, ".codeium", "windsurf"))
	case Zed:
		if runtime.GOOS == "windows" {
			return within("settings.json", filepath.Join(settings, "Zed"))
		}
		return within("settings.json", filepath.Join(dotConfig, "zed"))
	case OpenCode:
		folder := filepath.Join(dir("XDG_CONFIG_HOME", ".config"), "opencode")
		return []string{
			filepath.Join(folder, "opencode.json"),
			filepath.Join(folder, "opencode.jsonc"),
			filepath.Join(folder, "config.json"),
		}
	case Copilot:
		return within("mcp-config.json", dir("COPILOT_HOME", ".copilot"))
	case Cline:
		if path := os.Getenv("CLINE_MCP_SETTINGS_PATH"); path != "" {
			return []string{path}
		}
		data := cmp.Or(os.Getenv("CLINE_DATA_DIR"), filepath.Join(dir("CLINE_DIR", ".cline"), "data"))
		extension := filepath.Join(settings, "Code", "User", "globalStorage", "saoudrizwan.claude-dev")
		return within("cline_mcp_settings.json", filepath.Join(data, "settings"), filepath.Join(extension, "settings"))
	case Kiro:
		return within("mcp.json", filepath.Join(home, ".kiro", "settings"))
	case Antigravity:
		gemini := filepath.Join(home, ".gemini")
		return within("mcp_config.json", filepath.Join(gemini, "config"), filepath.Join(gemini, "antigravity"))
	}
	return nil
}

// within returns the path of a file of this name in each folder.
func within(name string, dirs ...string) []string {
	paths := make([]string, len(dirs))
	for i, dir := range dirs {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}

// packagedClaude returns the folder that Claude Desktop sees in place of its usual one
// if it was installed on Windows as an MSIX package.
func packagedClaude() []string {
	local := os.Getenv("LOCALAPPDATA")
	if local == "" {
		return nil
	}
	dirs, _ := filepath.Glob(filepath.Join(local, "Packages", "Claude_*", "LocalCache", "Roaming", "Claude"))
	return dirs
}

// UserFile returns the one of [Client.UserFiles] that is in use: the first that
// lists servers, else the first that exists, else the first.
func (c Client) UserFile() string {
	paths := c.UserFiles()
	if len(paths) == 0 {
		return ""
	}
	existing := ""
	for _, path := range paths {
		doc, err := document.Read(path)
		if err == nil && len(doc.Root.Get(c.ServersKey()).Items()) > 0 {
			return path
		}
		if _, err := os.Stat(path); err == nil {
			existing = cmp.Or(existing, path)
		}
	}
	return cmp.Or(existing, paths[0])
}

// ProjectFiles returns the files that may hold a project's servers, relative to the project's folder.
func (c Client) ProjectFiles() []string {
	names := map[Client][]string{
		ClaudeCode:  {".mcp.json"},
		Cursor:      {".cursor/mcp.json"},
		VSCode:      {".vscode/mcp.json"},
		Codex:       {".codex/config.toml"},
		Gemini:      {".gemini/settings.json"},
		Windsurf:    {".devin/mcp_config.json", ".devin/mcp_config.local.json"},
		Zed:         {".zed/settings.json"},
		OpenCode:    {".opencode/opencode.json", ".opencode/opencode.jsonc", "opencode.json", "opencode.jsonc"},
		Copilot:     {".github/mcp.json"},
		Kiro:        {".kiro/settings/mcp.json"},
		Antigravity: {".agents/mcp_config.json"},
	}[c]
	for i, name := range names {
		names[i] = filepath.FromSlash(name)
	}
	return names
}

// Folder returns the folder of the client's settings for the user.
func (c Client) Folder() string {
	folder := filepath.Dir(c.UserFiles()[0])
	if c == ClaudeCode && os.Getenv("CLAUDE_CONFIG_DIR") == "" {
		return filepath.Join(folder, ".claude")
	}
	return folder
}
