package config

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/storage/keyring"
	"wicket.example/wicket/internal/storage/keyring/keyringtest"
)

// withSecrets gives the test an empty home folder and the secrets that are named, each before its value.
func withSecrets(t *testing.T, pairs ...string) keyring.Secrets {
	home(t)
	secrets := keyring.Secrets{DataDir: must(DataDir(""))}
	for pair := range slices.Chunk(pairs, 2) {
		must(secrets.Set(t.Context(), pair[0], pair[1]))
	}
	return secrets
}

func loadError(t *testing.T, text string) string {
	t.Helper()
	_, err := Load(write(t, filepath.Join(t.TempDir(), "c.json"), text), "")
	if err == nil {
		t.Fatalf("no mistake in %s", text)
	}
	return err.Error()
}

// nowhereIn fails if a file under dir holds the text.
func nowhereIn(t *testing.T, dir, text string) {
	t.Helper()
	ok(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(read(path), text) {
			t.Errorf("%s holds %s", path, text)
		}
		return err
	}))
}

func TestASecretStandsWhereverAVariableDoes(t *testing.T) {
	secrets := withSecrets(t, "k", "pa${ss}word")
	c := load(t, "c.json", `{"store": "postgres://u:${secret:k}@h/db",
		"mcpServers": {
			"a": {"command": "x", "args": ["${secret:k}", "${secret:none:-plain}", "${NOT_SET:-${secret:k}}"]},
			"other": {"command": "x"},
			"missing": {"command": "x", "env": {"A": "${secret:none}"}}},
		"apis": {
			"api": {"spec": "s.json", "headers": {"X": "${secret:k}"}},
			"lacking": {"spec": "s.json", "headers": {"X": "${secret:none}"}}}}`)
	equal(t, c.Store, "postgres://u:pa${ss}word@h/db")
	equal(t, c.Servers[0].Args, []string{"pa${ss}word", "plain", "pa${ss}word"})
	equal(t, c.APIs[0].Headers["X"], "pa${ss}word")
	equal(t, slices.Contains(c.Servers[0].Secrets(), "pa${ss}word"), true)
	equal(t, c.APIs[0].Stored, []string{"pa${ss}word"})
	equal(t, len(c.Servers[1].Env)+len(c.Servers[1].Stored)+len(c.APIs[1].Stored), 0)
	contains(t, c.Servers[2].Broken.Error(), "c.json:5: mcpServers.missing", "`wicket secret set none`")
	contains(t, c.APIs[1].Broken.Error(), "`wicket secret set none`")
	equal(t, c.Reads, []string{secrets.Path()})
	contains(t, loadError(t, `{"store": "${secret:none}"}`), "c.json:1: store", "`wicket secret set none`")
}

func TestAMistakeDoesNotRepeatASecret(t *testing.T) {
	withSecrets(t, "k", `hunter"two`)
	for _, text := range []string{`{"domains": ["${secret:k}"]}`, `{"results": {"lifetime": "${secret:k}"}}`} {
		if message := loadError(t, text); strings.Contains(message, "hunter") {
			t.Error(message)
		}
	}
}

func TestALockedKeyringCostsOnlyTheServersThatReadIt(t *testing.T) {
	session := keyringtest.Start(t).Enter()
	withSecrets(t, "k", "value")
	session.Lock()
	c := load(t, "c.json", `{"mcpServers": {
		"a": {"command": "x", "args": ["${secret:k:-not this}"]}, "b": {"command": "x"}}}`)
	contains(t, c.Servers[0].Broken.Error(), "the secret k cannot be read", "unlock it")
	equal(t, c.Servers[1].Broken, nil)
}

func TestAnUnknownSchemeIsAMistakeAndAShellsFormIsNot(t *testing.T) {
	home(t)
	t.Setenv("SET", "set")
	inArgs := func(text string) string {
		return "{\"mcpServers\": {\"a\": {\"command\": \"sh\", \"args\": [\"-c\",\n" + strconv.Quote(text) + "]}}}"
	}
	for _, text := range []string{
		"${vault:x}", "${SECRET:x}", "${secrets:1password}", "${op://a/b}", "${aws-sm:a:b}", "${config:a.b}", "${A:-${vault:x}}",
	} {
		contains(t, loadError(t, inArgs(text)), "c.json:2: mcpServers.a.args.1: unknown scheme", "env, file, input and secret")
	}
	contains(t, loadError(t, inArgs("${secret:a b}")), "c.json:2", "a secret's name")
	contains(t, loadError(t, `{"store": "${vault:x}"}`), "store: unknown scheme")
	contains(t, loadError(t, `{"apis": {"a": {"spec": "${vault:x}"}}}`), "apis.a.spec: unknown scheme")

	want := map[string]string{
		"${VAR:-x}": "x", "$${vault:x}": "${vault:x}", "${SET:-${VAR}}": "set", "${VAR:-${SET}}": "set", "${VAR:-${own}}": "${own}",
	}
	for _, same := range []string{
		"${VAR:0:3}", "${VAR:?}", "${VAR:?is needed}", "${VAR:+x}", "${VAR:=x}", "${file%.*}", "${file:0:3}", "${file:+x}",
		"${VAR:2}", "${VAR: -1}", "${VAR:(-2)}", "${VAR::3}", "${s:i:1}", "${s:$i:$n}", "${s:${#p}}", "${@:2}", "${a[@]:1}",
		"${url#*://}", "${PATH//:/ }", "${1:-x}", "${VAR:+--key ${VAR}}",
	} {
		want[same] = same
	}
	for text, want := range want {
		if s := load(t, "c.json", inArgs(text)).Servers[0]; s.Broken != nil || s.Args[1] != want {
			t.Errorf("%s: got %q, %v", text, s.Args[1], s.Broken)
		}
	}
}

func TestAnImportSkipsOnlyTheServerWithAnUnknownScheme(t *testing.T) {
	home(t)
	write(t, clients.VSCode.UserFile(), `{"servers": {"a": {"command": "${config:python}"}, "b": {"command": "b"}}}`)
	equal(t, importAll(t), ":skipped b:added")
}

func moveLiterals(t *testing.T, secrets keyring.Secrets) {
	draft := must(Edit("", onlyMemory))
	must(draft.MoveLiterals(t.Context(), secrets))
	ok(t, draft.Save(t.Context(), secrets.DataDir))
}

func TestMovingLiteralsChangesNothingThatAServerGets(t *testing.T) {
	const key = "k3y9a8b7c6d5e4f3g2"
	t.Setenv("TOKEN", "from-outside")
	for written, want := range map[string]string{
		`"env": {"GH_TOKEN": "ghp_KEY", "LOG_LEVEL": "debug"}`:    `"env": {"GH_TOKEN": "${secret:gh-token}", "LOG_LEVEL": "debug"}`,
		`"env": {"DB_PASSWORD": "abc"}`:                           `"env": {"DB_PASSWORD": "${secret:gh-db-password}"}`,
		`"env": {"TAKEN": "KEY"}`:                                 `"env": {"TAKEN": "${secret:gh-taken-2}"}`,
		`"env": {"H": "{\"key\": \"a\\nKEY\"}"}`:                  `"env": {"H": "${secret:gh-h}"}`,
		`"args": ["--api-key", "KEY", "--token=KEY", "-y"]`:       `"args": ["--api-key", "${secret:gh-api-key}", "--token=${secret:gh-token}", "-y"]`,
		`"args": ["--password", "abc", "--no-token", "-v"]`:       `"args": ["--password", "${secret:gh-password}", "--no-token", "-v"]`,
		`"args": ["-e", "DB_PASSWORD=abc", "-e", "A_TOKEN"]`:      `"args": ["-e", "DB_PASSWORD=${secret:gh-db-password}", "-e", "A_TOKEN"]`,
		`"args": ["--password", "mypass=word1"]`:                  `"args": ["--password", "${secret:gh-password}"]`,
		`"args": ["postgres://postgres:postgres@h/postgres"]`:     `"args": ["postgres://postgres:${secret:gh}@h/postgres"]`,
		`"args": ["-H", "Authorization: Bearer KEY"]`:             `"args": ["-H", "Authorization: Bearer ${secret:gh-h}"]`,
		`"url": "https://u:p%40ss1234@h/KEY/mcp?t=${TOKEN}"`:      `"url": "https://u:${secret:gh-url}@h/${secret:gh-url-2}/mcp?t=${TOKEN}"`,
		`"url": "https://h/?key=KEY&team=1"`:                      `"url": "https://h/?key=${secret:gh-url}&team=1"`,
		`"url": "https://h", "headers": {"X-Key": "Bearer KEY"}`:  `"url": "https://h", "headers": {"X-Key": "Bearer ${secret:gh-x-key}"}`,
		`"url": "https://h", "oauth": {"clientSecret": "s"}`:      `"url": "https://h", "oauth": {"clientSecret": "${secret:gh-client-secret}"}`,
		`"env": {"A_TOKEN": "${TOKEN}", "B_TOKEN": "$TOKEN"}`:     "",
		`"env": {"KEY_FILE": "~/a/key.pem", "USE_TOKEN": "true"}`: "",
		`"env": {"A_TOKEN": "", "B_TOKEN": "$${escaped}"}`:        "",
	} {
		secrets := withSecrets(t, "gh-taken", "another")
		entry := func(keys string) string {
			if !strings.HasPrefix(keys, `"url"`) {
				keys = `"command": "x", ` + keys
			}
			return "// mine\n" + `{"mcpServers": {"gh": {` + strings.ReplaceAll(keys, `KEY"`, key+`"`) + `}}}`
		}
		written = strings.NewReplacer("KEY/", key+"/", "KEY&", key+"&", `KEY\`, key+`\`).Replace(written)
		path := write(t, must(Path("")), entry(written))
		before := must(Load("", "")).Servers[0]
		moveLiterals(t, secrets)
		if want == "" {
			want = written
		}
		equal(t, read(path), entry(want))
		after := must(Load("", "")).Servers[0]
		after.Stored = nil
		equal(t, after, before)
		equal(t, len(must(Edit("", onlyMemory)).Literals()), 0)
	}
}

const cursorWithSecrets = "{\r\n// old: hush-comment\r\n\"apiKey\": \"hush-other\", \"font\": 12, \"mcpServers\": {\r\n" +
	"\"a\": {\"command\": \"a\", \"env\": {\"TOKEN\": \"hush-t\\u006fken\"}}\r\n}}"

func TestWicketKeepsNoLiteralSecretAndStillUninstallsByteForByte(t *testing.T) {
	session := keyringtest.Start(t).Enter()
	secrets := withSecrets(t)
	path := write(t, clients.Cursor.UserFile(), cursorWithSecrets)
	importAll(t)
	moveLiterals(t, secrets)
	equal(t, importAll(t), "a:present")
	equal(t, install(t, clients.Cursor, secrets.DataDir).Moved, []string{"a"})
	nowhereIn(t, secrets.DataDir, "hush")
	nowhereIn(t, filepath.Dir(must(Path(""))), "hush")

	must(secrets.Remove(t.Context(), "a-token"))
	uninstall(t, clients.Cursor, secrets.DataDir)
	equal(t, read(path), cursorWithSecrets)
	equal(t, session.Values(), nil)
	equal(t, must(filepath.Glob(filepath.Join(secrets.DataDir, installsDir, "*", "*"+sealedSuffix))), nil)
}

func TestAnInstallationThatFailsLeavesNoKeyBehind(t *testing.T) {
	session := keyringtest.Start(t).Enter()
	data := withSecrets(t).DataDir
	target := Target{Client: clients.Cursor, Path: write(t, clients.Cursor.UserFile(), "{}"), Command: "/bin/wicket"}
	cfg := must(Load("", ""))
	in := must(PlanInstall(cfg, target, gatewayOf(t, cfg)))
	write(t, target.Path, "{ }")
	if _, err := in.Save(t.Context(), data); err == nil {
		t.Error("a file that had changed was overwritten")
	}
	equal(t, session.Values(), nil)
}

func TestThePlainBackupsOfVersion1StillUninstall(t *testing.T) {
	for _, seal := range []bool{false, true} {
		data := withSecrets(t).DataDir
		path := write(t, clients.Cursor.UserFile(), cursorWithSecrets)
		importAll(t)
		install(t, clients.Cursor, data)
		h := must(readHistory(data, clients.Cursor, path))
		ok(t, os.RemoveAll(h.dir))
		write(t, filepath.Join(h.dir, "then-mcp.json"), cursorWithSecrets)
		write(t, h.file(), `{"version":1,"path":`+strconv.Quote(path)+`,"steps":[{"backup":"then-mcp.json","written":"`+
			h.Steps[0].Written+`","key":"wicket","removed":[["mcpServers","a"]]}]}`)
		if seal {
			ok(t, SealBackups(t.Context(), data))
			nowhereIn(t, data, "hush")
		}
		uninstall(t, clients.Cursor, data)
		equal(t, read(path), cursorWithSecrets)
		nowhereIn(t, data, "hush")
	}
}
