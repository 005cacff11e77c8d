package files

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"wicket.example/wicket/internal/storage/filetx"
)

// Guarded is a file, or a folder with all in it, that the agent must not change.
type Guarded struct {
	Path     string // absolute; it need not exist
	Readable bool
	// Reason ends a sentence that starts with the refused path.
	Reason string
}

// A guard decides which paths inside the roots stay out of reach. It compares
// folded paths on every system, since a disk may ignore case anywhere.
type guard struct {
	fixed       []Guarded // folded, both as given and with links resolved
	linked      []Guarded // where a root's guarded names lead, if they are links
	allow, deny []string
}

// oftenLinked holds the guarded names at the top of a root whose targets are guarded too, if they are links.
var oftenLinked = [...]string{
	".git", ".git/hooks", ".env", ".mcp.json", ".claude/settings.json", ".cursor/mcp.json", ".vscode/mcp.json",
	".codex/config.toml", ".gemini/settings.json", ".zed/settings.json",
}

// forbids reports whether the path may not be used so.
func (g Guarded) forbids(need access) bool { return need >= write || !g.Readable }

func (v *view) newGuard() *guard {
	g := &guard{allow: foldGlobs(v.Allow), deny: foldGlobs(v.Deny)}
	fixed := v.Guarded()
	if !v.private { // A private root lies in the data folder, and has no way out of itself.
		fixed = append([]Guarded{{Path: v.DataDir, Reason: "is Wicket's own data"}}, fixed...)
	}
	for _, f := range fixed {
		for _, name := range slices.Compact([]string{f.Path, v.realParent(f.Path), v.real(f.Path)}) {
			g.fixed = append(g.fixed, Guarded{fold(name), f.Readable, f.Reason})
		}
	}
	for _, r := range v.roots {
		for _, name := range oftenLinked {
			given := filepath.Join(r.Name(), name)
			if target := v.real(given); target != given && !matchAny(g.allow, name) {
				readable, reason := guardedName(name)
				g.linked = append(g.linked, Guarded{fold(target), readable, reason})
			}
		}
	}
	return g
}

// refuses returns why p cannot be used so, or "".
func (g *guard) refuses(p place, need access) string {
	absolute := fold(p.absolute())
	relative := fold(p.path)
	if reason := g.refusesCopy(p, relative, need); reason != "" {
		return reason
	}
	for _, f := range g.fixed {
		// Removing a link on the way to a guarded path would make room for another.
		onTheWay := need == remove && within(f.Path, absolute)
		if onTheWay || within(absolute, f.Path) && f.forbids(need) {
			return f.Reason
		}
	}
	if matchAny(g.deny, relative) || matchAny(g.deny, absolute) {
		return `is denied by "files.deny" in the config`
	}
	if strings.HasPrefix(path.Base(relative), filetx.TempPrefix) {
		return "is a temporary file of a commit"
	}
	if need == look || matchAny(g.allow, relative) {
		return ""
	}
	const unless = ` (the user can list it under "files.allow" in the config)`
	// The root's own name counts, and no folder's above it.
	readable, reason := guardedName(fold(filepath.Base(p.root.Name())) + "/" + relative)
	if reason != "" && (need >= write || !readable) {
		return reason + unless
	}
	for _, f := range g.linked {
		if within(absolute, f.Path) && f.forbids(need) {
			return f.Reason + unless
		}
	}
	return ""
}

// guardedName says why a folded path is guarded for its name, if it is.
func guardedName(name string) (readable bool, reason string) {
	const (
		secret = "may hold keys or passwords"
		client = "is an MCP client's config, which starts programs"
		git    = "is inside .git, whose hooks and config start programs"
	)
	base := path.Base(name)
	switch path.Base(path.Dir(name)) + "/" + base {
	case ".docker/config.json", ".kube/config", ".cargo/credentials", ".cargo/credentials.toml", "gh/hosts.yml":
		return false, secret
	case ".claude/settings.json", ".claude/settings.local.json", ".codex/config.toml", ".gemini/settings.json",
		".zed/settings.json":
		return false, client
	case ".vscode/settings.json", ".vscode/tasks.json":
		return true, client
	}
	switch base {
	case ".mcp.json", "mcp.json", "mcp_config.json", "mcp-config.json", "claude_desktop_config.json", ".claude.json",
		"opencode.json", "opencode.jsonc":
		return false, client
	case ".envrc", ".netrc", "_netrc", ".pgpass", ".npmrc", ".pypirc", ".git-credentials", ".dev.vars",
		".credentials.json", "credentials.json", "application_default_credentials.json", "credentials.tfrc.json",
		".terraformrc", ".vault-token", ".htpasswd", ".my.cnf", ".s3cfg", "kubeconfig":
		return false, secret
	}
	inGit := strings.Contains("/"+name, "/.git/") // a submodule or a worktree has a config further down
	if inGit && (base == "config" || base == "config.worktree") || strings.Contains(base, ".tfstate.") {
		return false, secret
	}
	if strings.HasPrefix(base, "client_secret") && strings.HasSuffix(base, ".json") {
		return false, secret
	}
	switch extension := path.Ext(base); extension {
	case ".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".jks", ".keystore", ".ppk", ".kdbx", ".tfstate":
		return false, secret
	case ".example", ".sample", ".template", ".dist", ".pub":
	default:
		if strings.HasPrefix(base, ".env.") || isSSHKey(base) {
			return false, secret
		}
	}
	for step := range strings.SplitSeq(name, "/") {
		switch step {
		case ".ssh", ".gnupg", ".aws":
			return false, secret
		case ".git":
			reason = git
		case ".claude", ".cursor", ".codex", ".gemini", ".zed", ".windsurf", ".roo", ".kiro", ".continue", ".amazonq",
			".opencode":
			reason = client
		}
	}
	return true, reason
}

func isSSHKey(name string) bool {
	rest, isID := strings.CutPrefix(name, "id_")
	algorithm, _, _ := strings.Cut(rest, "_")
	return isID && slices.Contains([]string{"rsa", "dsa", "ecdsa", "ed25519"}, algorithm)
}

// fold returns one spelling for all the names that some file system takes for
// the same: in another case or Unicode form, with invisible characters, or
// with the trailing dots, spaces and stream names that Windows drops. Every
// kind of space is one too, as it is to [view.respell].
func fold(name string) string {
	name = filepath.ToSlash(name)
	if !isASCII(name) {
		name = strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Cf, r) {
				return -1
			}
			return unicode.ToUpper(r)
		}, strings.ReplaceAll(strings.ToLower(plain(name)), "ß", "ss"))
	}
	name = strings.ToLower(name)
	if !strings.Contains(name+"/", "./") && !strings.ContainsAny(name, " :") {
		return name
	}
	steps := strings.Split(name, "/")
	for i, step := range steps {
		step, _, _ = strings.Cut(step, ":")
		step = strings.TrimRight(step, ". ")
		if step != "" {
			steps[i] = step
		}
	}
	return strings.Join(steps, "/")
}

// within reports whether a folded path is dir or lies below it.
func within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	return ok && (rest == "" || rest[0] == '/')
}

// foldGlobs prepares the config's globs, each of which also covers what is below a match.
func foldGlobs(globs []string) []string {
	var folded []string
	for _, glob := range globs {
		glob = strings.TrimSuffix(fold(glob), "/")
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		glob = strings.TrimPrefix(glob, "./")
		folded = append(folded, glob, glob+"/**")
		if rooted, ok := strings.CutPrefix(glob, "/"); ok { // as in .gitignore
			folded = append(folded, rooted, rooted+"/**")
		}
	}
	return folded
}

func matchAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}
