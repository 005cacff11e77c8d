package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/storage/keyring"
)

// home gives the test an empty home folder.
func home(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA"} {
		t.Setenv(name, dir)
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "WICKET_CONFIG", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME",
		"COPILOT_HOME", "CLINE_DIR", "CLINE_DATA_DIR", "CLINE_MCP_SETTINGS_PATH", "LOCALAPPDATA"} {
		t.Setenv(name, "")
	}
	t.Setenv("WICKET_DATA", filepath.Join(dir, "data"))
	return dir
}

func write(t testing.TB, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, name, text string) *Config {
	t.Helper()
	c, err := Load(write(t, filepath.Join(t.TempDir(), name), text), "")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestOnlyTheUsualFileMayBeMissing(t *testing.T) {
	dir := home(t)
	c, err := Load("", "")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, c.Domains, WorkspaceDomains())
	if _, err := Load(filepath.Join(dir, "none.json"), ""); err == nil {
		t.Error("a named file that is missing gave defaults")
	}
}

func TestWorkspaceDomainsAreOffBesideServersUnlessListed(t *testing.T) {
	equal(t, len(load(t, "c.json", `{"mcpServers": {}}`).Domains), 0)
	equal(t, len(load(t, "c.json", `{"domains": []}`).Domains), 0)
	equal(t, load(t, "c.json", `{"mcpServers": {}, "domains": ["tasks"]}`).Domains, []string{"tasks"})
	equal(t, load(t, "c.json", "// nothing yet").Domains, WorkspaceDomains())
}

func TestEveryClientsFileIsAConfig(t *testing.T) {
	home(t)
	t.Setenv("TOKEN", "s3")
	local := upstream.Config{Name: "a", Command: "run", Args: []string{"x"}, Env: map[string]string{"TOKEN": "s3"}}
	remote := upstream.Config{Name: "b", URL: "https://b.example/mcp", Headers: map[string]string{"Authorization": "Bearer s3"}}
	for name, text := range map[string]string{
		"claude_desktop_config.json": `{"globalShortcut": "", "coworkScheduledTasks": true, "mcpServers": {
			"a": {"command": "run", "args": ["x"], "env": {"TOKEN": "s3"}},
			"b": {"url": "https://b.example/mcp", "headers": {"Authorization": "Bearer s3"}}}}`,
		"claude.json": `{"numStartups": 3, "projects": {"/p": {"mcpServers": {"c": {"command": "no"}}}}, "mcpServers": {
			"a": {"type": "stdio", "command": "run", "args": ["x"], "env": {"TOKEN": "${TOKEN}"}},
			"b": {"type": "http", "url": "${BASE_NOT_SET:-https://b.example}/mcp", "headers": {"Authorization": "Bearer ${TOKEN}"}}}}`,
		".cursor/mcp.json": `{"mcpServers": {"a": {"command": "run", "args": ["x"], "env": {"TOKEN": "${env:TOKEN}"}},
			"b": {"url": "https://b.example/mcp", "headers": {"Authorization": "Bearer ${env:TOKEN}"}}}}`,
		"vscode.json": "\ufeff{\r\n// mine\r\n\"inputs\": [], \"servers\": {" + `
			"a": {"type": "stdio", "command": "run", "args": ["x",], "env": {"TOKEN": "${env:TOKEN}"}, "gallery": true},
			"b": {"type": "http", "url": "https://b.example/mcp", "headers": {"Authorization": "Bearer ${env:TOKEN}"}},},} // end`,
		"config.toml": `model = "o3"
			[profiles.fast]
			model = "mini"
			[[skills.config]]
			path = "x"
			[mcp_servers.a]
			command = "run"
			args = ['x']
			env_vars = ["TOKEN", "NOT_SET"]
			startup_timeout_sec = 20
			[mcp_servers.off]
			command = "no"
			enabled = false
			[mcp_servers."b"]
			url = "https://b.example/mcp"
			bearer_token_env_var = "TOKEN"
			env_http_headers = { X-Extra = "NOT_SET" }`,
		"gemini.json": `{"model": {"name": "g"}, "tools": {"sandbox": true}, "mcp": {"excluded": ["off"]}, "mcpServers": {
			"a": {"command": "run", "args": ["x"], "env": {"TOKEN": "$TOKEN"}, "trust": true}, "off": {"command": "no"},
			"b": {"httpUrl": "https://b.example/mcp", "headers": {"Authorization": "Bearer $TOKEN"}}}}`,
		"mcp_config.json": `{"mcpServers": {"a": {"command": "run", "args": ["x"], "env": {"TOKEN": "${env:TOKEN}"}, "disabled": false},
			"b": {"serverUrl": "https://b.example/mcp", "headers": {"Authorization": "Bearer ${env:TOKEN}"}}}}`,
		"zed.json": `{"vim_mode": true, "profiles": {"talk": {"buffer_font_size": 20}}, "context_servers": {
			"a": {"source": "custom", "command": {"path": "run", "args": ["x"], "env": {"TOKEN": "s3"}}, "settings": {}},
			"b": {"url": "https://b.example/mcp", "headers": {"Authorization": "Bearer s3"}}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			c, local := load(t, name, text), local
			if strings.Contains(name, "/") {
				local.Dir = filepath.Dir(filepath.Dir(c.Path)) // a project's servers start in the project
			}
			equal(t, c.Servers, []upstream.Config{local, remote})
		})
	}
}

func TestAMistakeNamesItsFileLineAndKey(t *testing.T) {
	home(t)
	for text, want := range map[string]string{
		"{\"profiles\": {\"r\": {\n\"denny\": []}}}":                     `c.json:2: profiles.r.denny: unknown key; did you mean "deny"?`,
		"{\"mcpServers\": {},\n\"profile\": {}}":                         `c.json:2: profile: unknown key; did you mean "profiles"?`,
		`{"mcpservers": {}}`:                                             `c.json:1: mcpservers: unknown key; did you mean "mcpServers"?`,
		`{"mcpServers": {}, "deny": ["*"]}`:                              `deny: belongs in a profile`,
		`{"mcpServers": {}, "pin": [], "scopes": {}}`:                    `scopes: unknown key`,
		`{"profiles": {"r": {"allow": null}}}`:                           `profiles.r.allow: must be a list, not null`,
		`{"profiles": {"r": {"deny": ["a/*:wirte"]}}}`:                   `profiles.r.deny.0: scope "a/*:wirte"`,
		"{\"profiles\": {},\n\"profiles\": {}}":                          `c.json:2: profiles: already given on line 1`,
		`{"expose": {"a": "dirct"}}`:                                     `expose.a: "dirct" is not one of`,
		`{"domains": ["memories"]}`:                                      `domains.0: "memories" is not one of memory,`,
		`{"model": {}}`:                                                  `model: needs "dir"`,
		`{"results": {"maxTokens": 1.5}}`:                                `results.maxTokens: must be a whole number`,
		`{"store": "${NOT_SET}"}`:                                        `store: the variable NOT_SET is not set`,
		"{\"mcpServers\": {\"a\": {\n\n\"comand\": \"x\"}}}":             `c.json:3: mcpServers.a.comand: unknown key; did you mean "command"?`,
		`{"mcpServers": {"a": {"command": "x", "exclude_tool": []}}}`:    `did you mean "excludeTools"?`,
		`{"mcpServers": {"a": {"command": "x", "args": "y"}}}`:           `mcpServers.a.args: must be a list, not a string`,
		`{"mcpServers": {"a": {"command": "x", "timeout": "soon"}}}`:     `mcpServers.a.timeout: must be a time`,
		`{"mcpServers": {"a": {"command": "x"}, "A": {"command": "y"}}}`: `too like the name "a"`,
		"{\n\"mcpServers\": {\"a\": {\"command\": \"C:\\Users\\me\"}}}":  `c.json:2:33: invalid string`,
		"{\n\"pin\": []\n\"split\": []}":                                 `c.json:3:1: invalid character '"'`,
		"{\n\"store\": \"caf\xe9\"}":                                     `c.json:2: not UTF-8`,
		`[]`:                                                             `c.json:1: must be an object, not a list`,
		`{"pin": [` + strings.Repeat("1,", 99) + `]}`:                    "pin.19: must be a string, not a number\nand 79 more mistakes",
		strings.Repeat("[", 1e6):                                         `nested more than`,
	} {
		_, err := Load(write(t, filepath.Join(t.TempDir(), "c.json"), text), "")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func TestAServerThatCannotStartBreaksOnlyItself(t *testing.T) {
	c := load(t, "c.json", `{"mcpServers": {
		"unset": {"command": "x", "env": {"A": "${NOT_SET}"}},
		"prompt": {"command": "x", "args": ["${input:api-key}"]},
		"extension": {"source": "extension", "settings": {}},
		"socket": {"type": "ws", "url": "wss://a.example"},
		"bare": {"url": "a.example/mcp"},
		"boxed": {"command": "x", "sandboxEnabled": true},
		"limited": {"command": "x", "blockedTools": ["drop"]},
		"fine": {"command": "x", "icon": "x.png"}}}`)
	for i, want := range []string{"c.json:2: mcpServers.unset: the variable NOT_SET", "WICKET_INPUT_API_KEY", `no "command"`, `"ws"`, "https://", "sandboxEnabled", "excludeTools"} {
		if err := c.Servers[i].Broken; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", c.Servers[i].Name, err, want)
		}
	}
	equal(t, c.Servers[7].Broken, nil)
	equal(t, len(c.Ignored), 2)
}

func TestVariables(t *testing.T) {
	dir := home(t)
	t.Setenv("A", "${B}")
	t.Setenv("EMPTY", "")
	write(t, filepath.Join(dir, "key"), "k\n")
	for text, want := range map[string]string{
		"${A}-${env:A}": "${B}-${B}", "${EMPTY}": "", "${EMPTY:-d}": "d", "$${A}": "${A}", "${f%.*}": "${f%.*}", "${open": "${open",
		"pa$word": "pa$word", "$A": "$A", "${userHome}": dir, "${file:~/key}": "k", "Bearer:${OWN}": "Bearer:${OWN}",
	} {
		s := load(t, "c.json", `{"mcpServers": {"a": {"command": "x", "env": {"OWN": "secret"}, "args": ["`+text+`"]}}}`).Servers[0]
		if s.Broken != nil || s.Args[0] != want {
			t.Errorf("%s: got %q, %v; want %q", text, s.Args[0], s.Broken, want)
		}
	}
}

func TestSecretsAreWhatTheConfigReadsLessWhatEveryProgramNeeds(t *testing.T) {
	home(t)
	t.Setenv("GH", "1")
	t.Setenv("PGPASSWORD", "1")
	t.Setenv("PGPASSFILE", "")
	t.Setenv("PGSSLPASSWORD", "")
	t.Setenv("DB", "postgres://h/db")
	c := load(t, "c.json", `{"store": "${DB}", "mcpServers": {
		"a": {"command": "x", "args": ["${HOME}"], "env": {"TOKEN": "${GH}", "PATH": "/x:${PATH}"}},
		"broken": {"command": "x", "args": ["${NOT_SET}${AFTER}"]},
		"off": {"command": "x", "disabled": true, "env": {"K": "${OFF}"}}}}`)
	equal(t, c.Secrets, []string{"AFTER", "DB", "GH", "NOT_SET", "OFF", "PGPASSWORD"})
}

func TestPathsStartAtTheConfigOrAtHome(t *testing.T) {
	dir := home(t)
	write(t, filepath.Join(dir, "a.env"), "\ufeff# keys\r\nA=1\r\nexport B=\"two words\"\r\n")
	c := load(t, "c.json", `{"files": {"roots": ["~/src", "här"]},
		"mcpServers": {"a": {"command": "~/bin/x", "cwd": "sub", "envFile": "~/a.env", "env": {"A": 2}}}}`)
	beside := filepath.Dir(c.Path)
	equal(t, c.Reads, []string{filepath.Join(dir, "a.env")})
	equal(t, c.Servers[0], upstream.Config{
		Name: "a", Command: filepath.Join(dir, "bin", "x"), Dir: filepath.Join(beside, "sub"), Env: map[string]string{"A": "2", "B": "two words"},
	})
}

func TestADollarInAnEnvFileIsKeptUnlessBracesFollow(t *testing.T) {
	write(t, filepath.Join(home(t), "a.env"), "A=pa$WORD1\nB=\"$2A$10\"\nC='$X'\nD=${A}/x\n")
	c := load(t, "c.json", `{"mcpServers": {"a": {"command": "x", "envFile": "~/a.env"}}}`)
	equal(t, c.Servers[0].Env, map[string]string{"A": "pa$WORD1", "B": "$2A$10", "C": "$X", "D": "pa$WORD1/x"})
}

func TestTimeoutsInEachUnit(t *testing.T) {
	for _, key := range []string{`"timeout": 90`, `"timeout": 90000`, `"timeout": "1m30s"`, `"tool_timeout_sec": 90.0`} {
		equal(t, load(t, "c.json", `{"mcpServers": {"a": {"command": "x", `+key+`}}}`).Servers[0].Timeout, 90*time.Second)
	}
}

func TestListsOfToolsBecomeScopes(t *testing.T) {
	c := load(t, "c.json", `{"mcpServers": {
		"org/a": {"command": "x", "includeTools": ["get", "ns:read", "drop"], "excludeTools": ["drop"]},
		"none": {"command": "x", "includeTools": []}}}`)
	for id, want := range map[string]policy.Decision{
		"org-a/get": policy.Allow, "org-a/ns:read": policy.Allow, "org-a/drop": policy.Deny, "org-a/put": policy.Deny, "none/get": policy.Deny,
	} {
		server, _, _ := strings.Cut(id, "/")
		if got := c.Limits[server].Decide(id, wicket.Destructive); got != want {
			t.Errorf("%s: got %v, want %v", id, got, want)
		}
	}
}

func TestWicketDoesNotListItself(t *testing.T) {
	path := filepath.Join(home(t), "c.json")
	c, err := Load(write(t, path, `{"mcpServers": {
		"self": {"command": "/bin/wicket", "args": ["serve", "--config", "~/c.json"]},
		"other": {"command": "wicket", "args": ["serve", "--config=~/other.json"]}}}`), "")
	if err != nil {
		t.Fatal(err)
	}
	if len(c.Servers) != 1 || slices.Contains(c.Servers[0].Args, "~/c.json") {
		t.Errorf("got %+v", c.Servers)
	}
}

func BenchmarkLoad(b *testing.B) {
	var servers []string
	for _, name := range strings.Fields("a b c d e f g h i j") {
		servers = append(servers, `"`+name+`": {"command": "npx", "args": ["-y", "@scope/server"], "env": {"TOKEN": "${HOME}"}}`)
	}
	path := write(b, filepath.Join(home(b), "c.json"),
		`{"pin": ["a/b"], "profiles": {"r": {"allow": ["a/*:read"]}}, "mcpServers": {`+strings.Join(servers, ",\n")+`}}`)
	for b.Loop() {
		if _, err := Load(path, ""); err != nil {
			b.Fatal(err)
		}
	}
}

// FuzzImport checks that any file is loaded or refused, and that what an import
// writes is valid and needs no second import.
func FuzzImport(f *testing.F) {
	f.Add(`{"mcpServers": {"a/b": {"command": "x", "args": ["${A:-b}$${c}", 1], "env": {"K": "$K"}, "timeout": 5, "cwd": "d"}}}`, false)
	f.Add(`{"profiles": {"r": {"deny": ["a/*:write"]}}, "servers": {"a": {"url": "https://a", "oauth": {"scopes": "x y"}, "tools": ["*"]}}}`, false)
	f.Add(`{"ui": {}, "mcpServers": {"a": {"httpUrl": "https://a/$b", "includeTools": []}, "b": {"command": {"path": "x"}}}}`, false)
	f.Add("[mcp_servers.a]\ncommand = 'x'\nenv_vars = ['A', {name = 'B'}]\ntool_timeout_sec = 1_0.5", true)
	f.Fuzz(func(t *testing.T, text string, isTOML bool) {
		path := must(filepath.Abs(map[bool]string{false: "/none/c.json", true: "/none/c.toml"}[isTOML]))
		doc, err := document.Parse(path, []byte(text))
		if err != nil || strings.Contains(text, "envFile") || strings.Contains(text, "file:") { // these read other files
			return
		}
		file := clients.Recognize(doc)
		fromFile(file, nil)
		draft := &Draft{rewrite: rewrite{doc: must(document.Parse("/own/c.json", nil))}, domainsInUse: onlyMemory}
		for round := range 2 {
			before := draft.doc
			if _, _, err := draft.Import([]*clients.File{file}, keyring.Secrets{}); err != nil || round == 1 && draft.doc != before {
				t.Fatalf("import %d: %v\n%s", round, err, draft.doc.Bytes())
			}
		}
	})
}
