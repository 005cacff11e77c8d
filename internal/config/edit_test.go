package config

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(path string) string { return string(must(os.ReadFile(path))) }

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func onlyMemory() ([]string, error) { return []string{"memory"}, nil }

// importAll imports every client's file, and returns each entry's name and outcome.
func importAll(t *testing.T) string {
	t.Helper()
	var files []*clients.File
	for _, path := range ClientFiles() {
		if doc, err := document.Read(path); err == nil {
			files = append(files, clients.Recognize(doc))
		}
	}
	draft := must(Edit("", onlyMemory))
	report, faults, err := draft.Import(files, must(SecretsIn("")))
	ok(t, errors.Join(append(faults, err, draft.Save(t.Context(), t.TempDir()))...))
	var outcomes []string
	for _, r := range report {
		outcomes = append(outcomes, r.Name+":"+string(r.Outcome))
	}
	return strings.Join(outcomes, " ")
}

func TestImportMergesDuplicatesKeepsReferencesAndIsIdempotent(t *testing.T) {
	home(t)
	t.Setenv("GH", "the-secret")
	write(t, clients.ClaudeCode.UserFile(), `{"mcpServers": {
		"github": {"command": "gh", "env": {"GH": "${GH}"}}, "db": {"command": "db", "args": ["prod"]},
		"gate": {"command": "/bin/wicket", "args": ["serve"]}}}`)
	write(t, clients.Cursor.UserFile(), `{"mcpServers": {
		"GitHub": {"command": "gh", "env": {"GH": "${env:GH}"}}, "db": {"command": "db", "args": ["test"], "cwd": "here"}}}`)
	write(t, clients.Codex.UserFile(), "[mcp_servers.gh]\ncommand = 'gh'\nenv_vars = ['GH']\ndisabled_tools = ['delete_repo']")

	equal(t, importAll(t), "github:added db:added :skipped github:merged db-cursor:added github:merged")
	path := must(Path(""))
	first := read(path)
	contains(t, first, `"GH": "${GH}"`, `"delete_repo"`, `"$schema"`)
	equal(t, read(filepath.Join(filepath.Dir(path), schemaFile)), string(Schema()))
	if info := must(os.Stat(path)); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
	c := must(Load("", ""))
	equal(t, c.Domains, []string{"memory"})
	equal(t, c.Servers[2].Dir, filepath.Join(filepath.Dir(clients.Cursor.UserFile()), "here"))

	equal(t, importAll(t), "github:present db:present :skipped github:present db-cursor:present github:present")
	equal(t, read(path), first)
}

func TestEditsFollowALinkAndYieldToAnEditor(t *testing.T) {
	dir := home(t)
	real := write(t, filepath.Join(dir, "dotfiles", "c.json"), "{\n  // mine\n  \"mcpServers\": {}\n}\n")
	link := filepath.Join(dir, "c.json")
	if os.Symlink(real, link) != nil {
		t.Skip("no links here")
	}
	first, second := must(Edit(link, onlyMemory)), must(Edit(link, onlyMemory))
	ok(t, first.Add("a", clients.Server{Command: "x"}))
	ok(t, second.Add("b", clients.Server{Command: "y"}))
	ok(t, first.Save(t.Context(), dir))
	if second.Save(t.Context(), dir) == nil {
		t.Error("a draft of the old contents was saved")
	}
	equal(t, read(real), "{\n  // mine\n  \"mcpServers\": {\n    \"a\": {\n      \"command\": \"x\"\n    }\n  }\n}\n")
}
