package permission

import (
	"os"
	"path/filepath"
	"slices"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
)

// places are where a client keeps rules that Wicket does not carry over, as globs.
type places struct {
	user    []string // from the client's folder
	project []string // from a project's
	system  []string // an administrator's
}

func documentPlaces(client clients.Client) places {
	switch client {
	case clients.ClaudeCode:
		return places{
			project: []string{".claude/settings.json", ".claude/settings.local.json"},
			system:  systemPlaces("claude-code", "ClaudeCode", "managed-settings.json"),
		}
	case clients.Cursor:
		return places{
			user:    []string{"permissions.json", "cli-config.json"},
			project: []string{".cursor/permissions.json", ".cursor/cli.json"},
		}
	case clients.Codex:
		return places{
			user:    []string{"hooks.json", "*.config.toml"},
			project: []string{".codex/config.toml", ".codex/hooks.json"},
		}
	case clients.Gemini:
		return places{
			project: []string{".gemini/settings.json", ".gemini/policies/*.toml"},
			system:  systemPlaces("gemini-cli", "GeminiCli", "policies/*.toml", "settings.json"),
		}
	case clients.OpenCode, clients.Zed:
		return places{project: client.ProjectFiles()}
	case clients.Windsurf:
		return places{
			user:    []string{"config.json"},
			project: []string{".devin/config.json", ".devin/config.local.json"},
		}
	case clients.Copilot:
		return places{user: []string{"permissions-config.json"}}
	case clients.Kiro:
		return places{user: []string{"../agents/*.json"}, project: []string{".kiro/agents/*.json"}}
	case clients.Antigravity:
		return places{user: []string{"../antigravity-cli/settings.json"}}
	}
	return places{}
}

func textPlaces(client clients.Client) places {
	switch client {
	case clients.ClaudeCode:
		return places{user: []string{"agents/*.md"}, project: []string{".claude/agents/*.md"}}
	case clients.OpenCode:
		return places{user: []string{"agent*/*.md"}, project: []string{".opencode/agent*/*.md"}}
	case clients.Kiro:
		return places{user: []string{"permissions.yaml", "../workspace-roots/*/permissions.yaml"}}
	}
	return places{}
}

// systemPlaces returns where an administrator keeps a client's files on Linux, macOS and Windows.
func systemPlaces(name, macName string, files ...string) (paths []string) {
	for _, file := range files {
		paths = append(paths,
			"/etc/"+name+"/"+file,
			"/Library/Application Support/"+macName+"/"+file,
			filepath.Join(os.Getenv("ProgramData"), name, file),
		)
	}
	return paths
}

// glob returns the files that exist in a client's places.
func (s *Set) glob(placesOf func(clients.Client) places) []string {
	where := placesOf(s.file.Client)
	patterns := slices.DeleteFunc(where.system, func(pattern string) bool { return !filepath.IsAbs(pattern) })
	for _, pattern := range where.user {
		patterns = append(patterns, filepath.Join(s.file.Client.Folder(), pattern))
	}
	for _, project := range s.projects() {
		for _, pattern := range where.project {
			patterns = append(patterns, filepath.Join(project, pattern))
		}
	}
	var paths []string
	for _, pattern := range patterns {
		found, _ := filepath.Glob(pattern)
		paths = append(paths, found...)
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// projects returns the folders in which the file's servers are known to run:
// its own project, or else the working directory and those that the client lists.
func (s *Set) projects() []string {
	if s.file.Project != "" {
		return []string{s.file.Project}
	}
	here, _ := os.Getwd()
	projects := []string{here}
	for _, n := range s.file.Root.Get("projects").Items() {
		projects = append(projects, n.Key)
	}
	return projects
}

// otherRoots returns the contents of the files whose rules Wicket does not carry over.
func (s *Set) otherRoots() (roots []*document.Node) {
	carried := []string{s.file.Path}
	switch s.file.Client {
	case clients.ClaudeCode:
		carried = append(carried, s.claudeSettings()...)
	case clients.Gemini: // the home folder looks like a project's
		carried = append(carried, s.geminiPolicyFiles(nil)...)
	}
	for _, path := range s.glob(documentPlaces) {
		// A file that cannot be read holds no rule that the client applies.
		if doc, err := s.open(path); err == nil && !slices.Contains(carried, path) {
			roots = append(roots, doc.Root)
		}
	}
	return roots
}
