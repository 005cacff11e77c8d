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

// importAll imports every client's file, and returns each entry's name and outcome.
func importAll(t *testing.T) string {
	t.Helper()
	var files []*clients.File
	for _, path := range ClientFiles() {
		if doc, err := document.Read(path); err == nil {
			files = append(files, clients.Recognize(doc))
		}
	}
	draft := must(Edit(""))
	report, faults, err := draft.Import(files)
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
	c := must(Load(""))
	equal(t, c.Domains, WorkspaceDomains())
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
	first, second := must(Edit(link)), must(Edit(link))
	ok(t, first.Add("a", clients.Server{Command: "x"}))
	ok(t, second.Add("b", clients.Server{Command: "y"}))
	ok(t, first.Save(t.Context(), dir))
	if second.Save(t.Context(), dir) == nil {
		t.Error("a draft of the old contents was saved")
	}
	equal(t, read(real), "{\n  // mine\n  \"mcpServers\": {\n    \"a\": {\n      \"command\": \"x\"\n    }\n  }\n}\n")
}

// install points a client at Wicket, where every server answers but "dead".
func install(t *testing.T, client clients.Client, data, profile string) *Installation {
	t.Helper()
	target := Target{Client: client, Path: client.UserFile(), Command: "/bin/wicket", Profile: profile}
	in, err := PlanInstall(must(Load("")), target, func(names []string) map[string]error {
		answers := map[string]error{}
		for _, name := range names {
			if answers[name] = nil; name == "dead" {
				answers[name] = errors.New("no answer")
			}
		}
		return answers
	})
	ok(t, err)
	if in.Changed() {
		must(in.Save(t.Context(), data))
	}
	return in
}

func uninstall(t *testing.T, client clients.Client, data string) {
	t.Helper()
	ok(t, must(PlanUninstall(data, client, client.UserFile())).Save(t.Context(), data))
}

func keysOf(client clients.Client) (keys []string) {
	for _, e := range must(client.File(must(document.Read(client.UserFile()))).Entries()) {
		keys = append(keys, e.Node.Key)
	}
	return keys
}

func TestInstallAndUninstallInEveryClient(t *testing.T) {
	for _, client := range clients.All() {
		t.Run(string(client), func(t *testing.T) {
			data := home(t)
			original := "\ufeff{\r\n\t// mine\r\n\t\"font\": 12,\r\n\t\"" + client.ServersKey() + "\": {\r\n" +
				"\t\t\"dead\": {\"command\": \"d\"},\r\n\t\t\"live\": {\"command\": \"l\", /* why */ \"env\": {\"K\": \"the-secret\"}}\r\n\t}\r\n}"
			if client == clients.Codex {
				original = "# mine\nfont = 12\n\n[mcp_servers.dead]\ncommand = 'd'\n\n[mcp_servers.live]\ncommand = 'l' # why\nenv.K = 'the-secret'\n"
			}
			path := write(t, client.UserFile(), original)
			importAll(t)
			if diff := install(t, client, data, "").Diff(); strings.Contains(diff, "the-secret") || !strings.Contains(diff, "/bin/wicket") {
				t.Errorf("the diff:\n%s", diff)
			}
			equal(t, keysOf(client), []string{"dead", "wicket"})
			equal(t, install(t, client, data, "").Changed(), false)
			equal(t, importAll(t), "dead:present :skipped")
			uninstall(t, client, data)
			equal(t, read(path), original)

			install(t, client, data, "")
			write(t, path, strings.Replace(read(path), "12", "14", 1))
			uninstall(t, client, data)
			equal(t, read(path), strings.Replace(original, "12", "14", 1))
		})
	}
}

func TestTheDiffShowsNoSecretWhereverItStands(t *testing.T) {
	for client, text := range map[clients.Client]string{
		clients.Cursor: `{"apiKey": "hush1", "mcpServers": {
			// don't use "hush2", it's old
			"a": {"command": "npx", "args": ["--key=hush3", "a\"hush4", "\u0068ush5"], "env": {"K": "${env:K}", "PIN": "hush6", "D": "${D:-hush7}"}},
			"b": {"url": "https://me:hush8@b.example/?key=hush9"},
			"c": {"command": "run --key hush10"}}}`,
		clients.Codex: "[mcp_servers.a]\ncommand = 'npx'\nargs = ['hush1', \"\"\"\nhush2\"\"\", '''\nhush3''']\nenv.K = '${env:K}'\n",
	} {
		data := home(t)
		write(t, client.UserFile(), text)
		importAll(t)
		diff := install(t, client, data, "").Diff()
		if contains(t, diff, "npx", "${env:K}", `"serve"`, "/bin/wicket"); strings.Contains(diff, "ush") {
			t.Errorf("%s:\n%s", client, diff)
		}
	}
}

func TestImportMakesAConfigThatOthersCouldReadPrivate(t *testing.T) {
	home(t)
	write(t, clients.Cursor.UserFile(), `{"mcpServers": {"a": {"command": "x", "env": {"K": "the-secret"}}}}`)
	path := write(t, must(Path("")), "{}")
	ok(t, os.Chmod(path, 0o644))
	importAll(t)
	if info := must(os.Stat(path)); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
}

func TestUninstallRemovesAFileThatInstallMade(t *testing.T) {
	data := home(t)
	install(t, clients.Zed, data, "")
	equal(t, keysOf(clients.Zed), []string{"wicket"})
	uninstall(t, clients.Zed, data)
	if _, err := os.Stat(clients.Zed.UserFile()); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestASecondInstallKeepsTheProfileAndForwardsNewVariables(t *testing.T) {
	data := home(t)
	t.Setenv("TOKEN", "1")
	path := write(t, clients.Codex.UserFile(), "[mcp_servers.a]\ncommand = 'a'\n")
	importAll(t)
	install(t, clients.Codex, data, "review")
	write(t, path, read(path)+"\n[mcp_servers.b]\nurl = 'https://b.example'\nbearer_token_env_var = 'TOKEN'\n")
	importAll(t)
	install(t, clients.Codex, data, "")
	contains(t, read(path), `"--profile", "review"`, `env_vars = ["TOKEN"]`)
	equal(t, keysOf(clients.Codex), []string{"wicket"})
	uninstall(t, clients.Codex, data)
	equal(t, keysOf(clients.Codex), []string{"b", "a"})
}

func TestInstallNamesTheRulesThatStopApplying(t *testing.T) {
	for client, test := range map[clients.Client]struct{ config, file, rules, want string }{
		clients.ClaudeCode: {
			`{"mcpServers": {"gh": {"command": "x"}}}`, ".claude/settings.json",
			`{"permissions": {"deny": ["Bash", "mcp__gh__drop", "mcp__ghost__drop"]}}`, "settings.json:1: permissions.deny.1: mcp__gh__drop",
		},
		clients.Cursor: {`{"mcpServers": {"gh": {"command": "x"}}}`, ".cursor/permissions.json", `{"mcpAllowlist": ["gh:get"]}`, "gh:get"},
		clients.Gemini: {`{"mcpServers": {"gh": {"command": "x"}}}`, ".gemini/policies/a.toml", "[[rule]]\nmcpName = 'gh'", "a.toml:2: rule.0.mcpName: gh"},
		clients.Codex:  {"[mcp_servers.gh]\ncommand = 'x'\ntools.drop.approval_mode = 'prompt'", "none", "", "drop.approval_mode: prompt"},
		clients.Zed: {
			`{"context_servers": {"gh": {"command": "x"}}, "agent": {"tool_permissions": {"tools": {"mcp:gh:drop": {"default": "deny"}}}}}`,
			"none", "", "mcp:gh:drop.default: deny",
		},
		clients.Windsurf: {`{"mcpServers": {"gh": {"command": "x", "disabledTools": ["drop"]}}}`, "none", "", "leaves out the tool drop"},
	} {
		dir := home(t)
		write(t, must(Path("")), `{"mcpServers": {"github": {"command": "x"}}}`)
		write(t, client.UserFile(), test.config)
		write(t, filepath.Join(dir, test.file), test.rules)
		in := install(t, client, dir, "")
		if len(in.Lapsed) != 1 || !strings.Contains(in.Lapsed[0].Text, test.want) || in.Loosens() == (client == clients.Cursor) {
			t.Errorf("%s: got %v, want %s", client, in.Lapsed, test.want)
		}
	}
}

func TestInstallRefusesWhatWouldLoseServers(t *testing.T) {
	home(t)
	path := write(t, clients.Gemini.UserFile(), `{"mcp": {"allowed": ["a"]}, "mcpServers": {"a": {"command": "x"}}}`)
	target := Target{Client: clients.Gemini, Path: path, Command: "wicket"}
	for flag, want := range map[string]string{path: "also Wicket's config", "": "would not start Wicket"} {
		if _, err := PlanInstall(must(Load(flag)), target, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestVSCodeGoesOnPromptingForAMovedServer(t *testing.T) {
	data := home(t)
	t.Setenv("WICKET_INPUT_API_KEY", "1")
	path := write(t, clients.VSCode.UserFile(), `{"inputs": [{"id": "api-key"}], "servers": {"a": {"command": "x", "env": {"K": "${input:api-key}"}}}}`)
	importAll(t)
	equal(t, install(t, clients.VSCode, data, "").Moved, []string{"a"})
	contains(t, read(path), `"WICKET_INPUT_API_KEY": "${input:api-key}"`)
}

func TestClaudeCodesServersAreThoseOfTheWorkingDirectory(t *testing.T) {
	here := filepath.ToSlash(home(t))
	t.Chdir(here)
	original := `{"mcpServers": {"db": {"command": "user"}, "off": {"command": "x"}}, "projects": {
		"` + here + `": {"mcpServers": {"db": {"command": "local"}}, "disabledMcpServers": ["off"]},
		"/elsewhere": {"mcpServers": {"other": {"command": "x"}}}}}`
	path := write(t, clients.ClaudeCode.UserFile(), original)
	equal(t, importAll(t), "off:added db:added")
	c := must(Load(""))
	equal(t, c.ServerNames(), []string{"db"})
	equal(t, c.Servers[0].Command, "local")

	install(t, clients.ClaudeCode, here, "")
	write(t, path, read(path)+"\n")
	uninstall(t, clients.ClaudeCode, here)
	equal(t, must(Load(path)).Servers, c.Servers)
}
