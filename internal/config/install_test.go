package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/surface"
)

// loaded stands for servers that each have the tools get, make and drop.
type loaded struct {
	domains []*wicket.Domain
}

func (l loaded) Domains() []*wicket.Domain { return l.domains }

func gatewayOf(t *testing.T, cfg *Config) Gateway {
	tool := func(name string, effect wicket.Effect, hints string) *wicket.Operation {
		definition := jsontext.Value(`{"name":"` + name + `","annotations":{` + hints + `}}`)
		return &wicket.Operation{Name: name, Effect: effect, Definition: definition, Schema: func() jsontext.Value { return nil }}
	}
	servers := loaded{}
	for _, name := range cfg.ServerNames() {
		servers.domains = append(servers.domains, &wicket.Domain{Name: name, Operations: []*wicket.Operation{
			tool("get", wicket.Read, `"readOnlyHint":true`),
			tool("make", wicket.Write, `"destructiveHint":false,"openWorldHint":false`),
			tool("drop", wicket.Destructive, ""),
		}})
	}
	withhold := func(e *catalog.Entry) bool { return cfg.Limits[e.Domain.Name].Decide(e.ID, e.Effect) == policy.Deny }
	live := catalog.NewLive(catalog.Contents{Withhold: withhold}, servers)
	return Gateway{
		Catalog: live.Current,
		Reaches: func(string, string) bool { return true },
		Check: func(names []string) map[string]error {
			answers := map[string]error{"dead": errors.New("no answer")}
			for _, name := range names {
				if name != "dead" {
					answers[name] = nil
				}
			}
			return answers
		},
		Listing: func(launch Launch) ([]surface.Listed, error) {
			session := dispatch.Local(policy.Fixed(new(policy.Profile).With(launch.Rules)))
			shown := surface.New(dispatch.New(live, dispatch.Steps{}), surface.Layout{All: launch.Expose})
			return shown.Listing(t.Context(), session), nil
		},
	}
}

// install points a client at Wicket, where every server answers but "dead".
func install(t *testing.T, client clients.Client, data string, changes ...func(*Target)) *Installation {
	t.Helper()
	target := Target{Client: client, Path: client.UserFile(), Command: "/bin/wicket"}
	for _, change := range changes {
		change(&target)
	}
	cfg := must(Load("", ""))
	in, err := PlanInstall(cfg, target, gatewayOf(t, cfg))
	ok(t, err)
	if in.Changed() {
		must(in.Save(t.Context(), data))
	}
	return in
}

func profile(name string) func(*Target) { return func(target *Target) { target.Profile = &name } }

func uninstall(t *testing.T, client clients.Client, data string) {
	t.Helper()
	ok(t, must(PlanUninstall(t.Context(), data, client, client.UserFile())).Save(t.Context(), data))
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
			if diff := install(t, client, data).Diff(); strings.Contains(diff, "the-secret") || !strings.Contains(diff, "/bin/wicket") {
				t.Errorf("the diff:\n%s", diff)
			}
			equal(t, keysOf(client), []string{"dead", "wicket"})
			equal(t, install(t, client, data).Changed(), false)
			equal(t, importAll(t), "dead:present :skipped")
			uninstall(t, client, data)
			equal(t, read(path), original)

			install(t, client, data)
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
		diff := install(t, client, data).Diff()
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

func TestInstallKeepsTheClientWaitingAsLongAsItDidForAServer(t *testing.T) {
	for _, c := range []struct {
		client      clients.Client
		file, limit string
	}{
		{clients.Codex, "[mcp_servers.live]\ncommand = 'l'\ntool_timeout_sec = 1800\n", "1800s"},
		{clients.Codex, "[mcp_servers.live]\ncommand = 'l'\ntool_timeout_sec = 90\n", "600s"},
		{clients.Gemini, `{"mcpServers": {"live": {"command": "l", "timeout": 1800000}}}`, "1800s"},
		{clients.Gemini, `{"mcpServers": {"live": {"command": "l", "timeout": 5000}}}`, ""},
	} {
		t.Run(string(c.client)+c.limit, func(t *testing.T) {
			data := home(t)
			path := write(t, c.client.UserFile(), c.file)
			importAll(t)
			install(t, c.client, data)
			equal(t, must(c.client.File(must(document.Read(path))).Entries())[0].Timeout, c.limit)
			equal(t, install(t, c.client, data).Changed(), false)
		})
	}
}

func TestUninstallBringsBackALostFileWhole(t *testing.T) {
	data, path := home(t), clients.Cursor.UserFile()
	const original = `{"font": 12, "mcpServers": {"live": {"command": "l"}}}`
	write(t, path, original)
	importAll(t)
	install(t, clients.Cursor, data)
	write(t, path, `{"font`)
	if _, err := PlanUninstall(t.Context(), data, clients.Cursor, path); !strings.Contains(fmt.Sprint(err), "move it away") {
		t.Errorf("a damaged file gives %v", err)
	}
	ok(t, os.Remove(path))
	uninstall(t, clients.Cursor, data)
	equal(t, read(path), original)
}

func TestUninstallRemovesAFileThatInstallMade(t *testing.T) {
	data := home(t)
	install(t, clients.Zed, data)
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
	install(t, clients.Codex, data, profile("review"))
	write(t, path, read(path)+"\n[mcp_servers.b]\nurl = 'https://b.example'\nbearer_token_env_var = 'TOKEN'\n")
	importAll(t)
	install(t, clients.Codex, data)
	contains(t, read(path), `"--profile", "review"`, `env_vars = ["TOKEN"]`)
	install(t, clients.Codex, data, profile(""))
	equal(t, strings.Contains(read(path), "--profile"), false)
	equal(t, keysOf(clients.Codex), []string{"wicket"})
	uninstall(t, clients.Codex, data)
	equal(t, keysOf(clients.Codex), []string{"b", "a"})
}

func TestInstallRefusesWhatWouldLoseServers(t *testing.T) {
	home(t)
	path := write(t, clients.Gemini.UserFile(), `{"mcp": {"excluded": ["wicket"]}, "mcpServers": {"a": {"command": "x"}}}`)
	target := Target{Client: clients.Gemini, Path: path, Command: "wicket"}
	for flag, want := range map[string]string{path: "also Wicket's config", "": "would not start Wicket"} {
		cfg := must(Load(flag, ""))
		if _, err := PlanInstall(cfg, target, gatewayOf(t, cfg)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestInstallKeepsWhatTheUserAddedToWicketsEntry(t *testing.T) {
	data := home(t)
	path := write(t, clients.Codex.UserFile(), "[mcp_servers.a]\ncommand = 'a'\n")
	importAll(t)
	install(t, clients.Codex, data)
	write(t, path, read(path)+"tool_timeout_sec = 900\n")
	install(t, clients.Codex, data, func(target *Target) { target.Expose = new(surface.Direct) })
	contains(t, read(path), "tool_timeout_sec = 900", `"--expose", "direct"`)
	if strings.Contains(read(path), "deferred") {
		t.Errorf("Codex is kept from searching tools that are all listed:\n%s", read(path))
	}
}

func TestInstallFindsAClientsOlderFile(t *testing.T) {
	data := home(t)
	older := write(t, clients.Windsurf.UserFiles()[1], `{"mcpServers": {"a": {"command": "x"}}}`)
	write(t, clients.Windsurf.UserFiles()[0], `{}`)
	importAll(t)
	equal(t, install(t, clients.Windsurf, data).Path(), older)
}

func TestEachClientsOwnFormImports(t *testing.T) {
	for client, text := range map[clients.Client]string{
		clients.OpenCode: `{"mcp": {"a": {"type": "local", "command": ["x", "-y"], "environment": {"K": "{env:K}"}, "timeout": 1800000}}}`,
		clients.Cline: `{"mcpServers": {"a": {"transport": {"type": "stdio", "command": "x", "args": ["-y"], "env": {"K": "${env:K}"}},
			"timeout": 1800, "oauth": {"clientInformation": {}}}}}`,
		clients.Copilot:     `{"mcpServers": {"a": {"type": "local", "command": "x", "args": ["-y"], "env": {"K": "$K"}, "tools": ["*"], "timeout": 1800000}}}`,
		clients.Kiro:        `{"mcpServers": {"a": {"command": "x", "args": ["-y"], "env": {"K": "${K}"}, "timeout": 1800000}}}`,
		clients.Antigravity: `{"mcpServers": {"a": {"command": "x", "args": ["-y"], "env": {"K": "${K}"}, "timeoutSeconds": 1800}}}`,
	} {
		home(t)
		t.Setenv("K", "the-secret")
		write(t, client.UserFile(), text)
		equal(t, importAll(t), "a:added")
		server := must(Load("", "")).Servers[0]
		got := []string{server.Command, server.Args[0], server.Env["K"], server.Timeout.String()}
		equal(t, got, []string{"x", "-y", "the-secret", "30m0s"})
	}
}

func TestAServerThatIsSwitchedOffInAnotherFileIsImportedAsOff(t *testing.T) {
	for client, off := range map[clients.Client][2]string{
		clients.Gemini:  {"mcp-server-enablement.json", `{"notes": {"enabled": false}}`},
		clients.Copilot: {"settings.json", `{"disabledMcpServers": ["Notes"]}`},
	} {
		home(t)
		write(t, client.UserFile(), `{"mcpServers": {"Notes": {"command": "x"}}}`)
		write(t, filepath.Join(client.Folder(), off[0]), off[1])
		importAll(t)
		equal(t, must(Load("", "")).Off, []string{"Notes"})
	}
}

func TestVSCodeGoesOnPromptingForAMovedServer(t *testing.T) {
	data := home(t)
	t.Setenv("WICKET_INPUT_API_KEY", "1")
	path := write(t, clients.VSCode.UserFile(), `{"inputs": [{"id": "api-key"}], "servers": {"a": {"command": "x", "env": {"K": "${input:api-key}"}}}}`)
	importAll(t)
	equal(t, install(t, clients.VSCode, data).Moved, []string{"a"})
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
	c := must(Load("", ""))
	equal(t, c.ServerNames(), []string{"db"})
	equal(t, c.Servers[0].Command, "local")

	install(t, clients.ClaudeCode, here)
	write(t, path, read(path)+"\n")
	uninstall(t, clients.ClaudeCode, here)
	equal(t, must(Load(path, "")).Servers, c.Servers)
}

func TestAProjectsServerInClaudeCodeServesOnlyThatProject(t *testing.T) {
	top := filepath.ToSlash(home(t))
	shop, blog := top+"/shop", top+"/shop-blog"
	write(t, shop+"/src/main.go", "")
	write(t, blog+"/index.md", "")
	const servers = `{"mcpServers": {"db": {"type": "http", "url": "https://db.example.com/mcp"}}}`
	write(t, clients.ClaudeCode.UserFile(), `{"mcpServers": {"all": {"command": "x"}},
		"projects": {"`+shop+`": `+servers+`, "`+blog+`": `+servers+`}}`)
	serversIn := func(dir string) []string {
		t.Chdir(dir)
		return must(Load("", "")).ServerNames()
	}
	t.Chdir(shop)
	equal(t, importAll(t), "all:added db:added")
	equal(t, serversIn(shop+"/src"), []string{"all", "db"})
	equal(t, serversIn(top), []string{"all"})
	equal(t, serversIn(blog), []string{"all"})

	equal(t, importAll(t), "all:present db-claude-code:added")
	equal(t, serversIn(blog), []string{"all", "db-claude-code"})
	equal(t, serversIn(shop), []string{"all", "db"})
}
