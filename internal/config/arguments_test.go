package config

import (
	"slices"
	"strings"
	"testing"
)

func TestATildeInArgumentsMeansHomeUnlessAnotherShellReadsIt(t *testing.T) {
	dir := home(t)
	for line, want := range map[string]string{
		"node ~/a.js ~ --root=~/b/ -c ~/c": "HOME/a.js HOME --root=HOME/b/ -c HOME/c",
		"docker -v ~/a:/b/../c":            "-v HOME/a:/b/../c",
		"node ~other/a a~/b --mark=~":      "~other/a a~/b --mark=~",
		"bash ~/run.sh":                    "HOME/run.sh",
		"/bin/bash -c ~/run.sh":            "-c ~/run.sh",
		"ssh host ~/server":                "host ~/server",
		"cmd /c WSL.exe ~/server":          "/c WSL.exe ~/server",
	} {
		words := strings.Fields(line)
		got := strings.ReplaceAll(strings.Join(homeInArguments(words[0], words[1:]), " "), dir, "HOME")
		if got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestATildeInAVariableMeansHomeOnlyWhereTheConfigWritesIt(t *testing.T) {
	dir := home(t)
	t.Setenv("PASSWORD", "~/x")
	c := load(t, "c.json", `{"mcpServers": {"s": {"command": "x", "env": {"A": "~/x", "B": "${PASSWORD}"}}}}`)
	if env := c.Servers[0].Env; !slices.Equal([]string{env["A"], env["B"]}, []string{dir + "/x", "~/x"}) {
		t.Error(env)
	}
}
