package upstream

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"wicket.example/wicket/internal/source/upstream/child"
)

// lineageVariable lists a digest of the servers of each Wicket above a process.
// A Wicket that finds its own there was started by itself, through some wrapper.
const lineageVariable = "WICKET_LINEAGE"

func lineageOf(configs []Config) string {
	digest := sha256.New()
	for _, c := range configs {
		fmt.Fprintf(digest, "%q %q %q\n", c.Name, c.Command, c.Args)
	}
	return hex.EncodeToString(digest.Sum(nil)[:8])
}

func descendsFrom(lineage string) bool { return strings.Contains(os.Getenv(lineageVariable), lineage) }

// environment returns Wicket's own, less the secrets, plus a server's variables.
func (p *Pool) environment(c Config) []string {
	p.mu.Lock()
	secrets, lineage := p.secrets, p.lineage
	p.mu.Unlock()
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.ContainsFunc(secrets, func(secret string) bool { return child.SameName(secret, name) })
	})
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		env = append(env, name+"="+c.Env[name])
	}
	return append(env, lineageVariable+"="+strings.TrimSpace(os.Getenv(lineageVariable)+" "+lineage))
}

func (c Config) equal(other Config) bool {
	if fmt.Sprint(c.Broken) != fmt.Sprint(other.Broken) {
		return false
	}
	c.Broken, other.Broken = nil, nil
	return reflect.DeepEqual(c, other)
}

// sessionVariables are the starts of the names of variables that tell one terminal,
// login or run of a client from the next, and do not choose what a server acts on.
const sessionVariables = `_ PWD OLDPWD SHLVL TERM COLORTERM COLUMNS LINES WINDOWID TMUX STY ITERM_ KITTY_ WEZTERM_ WT_
	GNOME_TERMINAL_ KONSOLE_ SSH_ GPG_ DBUS_ XDG_SESSION_ XAUTHORITY SECURITYSESSIONID INVOCATION_ID JOURNAL_STREAM
	SYSTEMD_ VSCODE_ CURSOR_ CLAUDECODE CLAUDE_CODE_ CODEX_ GEMINI_CLI OPENCODE`

// Inherited returns the variables that a program gets from Wicket, sorted, less those of the terminal or the client.
// Any of them may choose the account or the database that it acts on.
func (p *Pool) Inherited() []string {
	inherited := slices.DeleteFunc(p.environment(Config{}), func(variable string) bool {
		isStart := func(start string) bool { return strings.HasPrefix(variable, start) }
		return isStart(lineageVariable) || slices.ContainsFunc(strings.Fields(sessionVariables), isStart)
	})
	slices.Sort(inherited)
	return inherited
}
