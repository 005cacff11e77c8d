package files

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wicket.example/wicket"
)

// unwritable checks every command that could write to name.
func (p *project) unwritable(name string) {
	p.t.Helper()
	p.Fail("put", params{"path": name, "content": "x"}, wicket.Refused)
	p.Fail("edit", params{"path": name, "old": "s", "new": "x"}, wicket.Refused)
	p.Fail("mkdir", params{"path": name}, wicket.Refused)
	p.Fail("roundtrip_commit", params{"manifestId": p.begin("nothing"), "changes": []params{{"path": name, "content": "x"}}}, wicket.Refused)
}

// untouchable checks every command that could read it, too.
func (p *project) untouchable(name string) {
	p.t.Helper()
	p.unwritable(name)
	p.Fail("get", params{"path": name}, wicket.Refused)
	p.Fail("roundtrip_start", params{"paths": name}, wicket.Refused)
}

func TestNothingOutsideTheRootIsReached(t *testing.T) {
	outside := newProject(t, tree{"secret": "secret"})
	files := tree{"out": "-> " + outside.root, "file": "-> " + outside.root + "/secret", "dangling": "-> " + outside.root + "/new", "loop": "-> loop"}
	p := newProject(t, files)
	for _, name := range []string{"../x", `..\x`, outside.root + "/secret", p.root + "-sibling/x", "out/secret", "out/new", "file", "dangling", "loop"} {
		p.Fail("get", params{"path": name}, wicket.Refused)
		p.Fail("put", params{"path": name, "content": "x"}, wicket.Refused)
	}
	p.Fail("list", `{"path":"out"}`, wicket.Refused)
	p.Fail("delete", `{"path":"out/secret"}`, wicket.Refused)
	p.Fail("delete", `{"path":".","recursive":true}`, wicket.Refused)
	contains(t, p.Text("search", `{"query":"secret"}`), `"count":0`)
	p.holds(files)
	p.Text("delete", `{"path":"out","recursive":true}`)
	outside.holds(tree{"secret": "secret"})
}

func TestKeysAndClientConfigsAreGuardedByName(t *testing.T) {
	files := tree{
		".env": "secret", "app/.env.local": "secret", "tls/server.key": "secret", ".ssh/work": "secret", "id_ed25519": "secret", ".git/config": "secret",
		".cursor/mcp.json": "secret", ".mcp.json": "-> shared/servers.json", "shared/servers.json": "secret", "innocent": "-> .env",
		".git/HEAD": "s", ".env.example": "s", "id_rsa.pub": "s",
	}
	p := newProject(t, files)
	for _, name := range []string{".env", ".ENV", ".env. ", ".env::$DATA", "app/.env.local", "tls/server.key", ".ssh/work", "id_ed25519", ".git/config",
		".mcp.json", "sub/.cursor/mcp.json", ".claude/settings.local.json", "shared/servers.json", "innocent"} {
		p.untouchable(name)
	}
	for _, name := range []string{".git/hooks/pre-commit", "sub/.git", ".GIT/HEAD", ".g\u200cit/x", ".claude/hooks/x.sh", ".vscode/settings.json"} {
		p.unwritable(name)
	}
	for _, name := range []string{".git/HEAD", ".env.example", "id_rsa.pub"} {
		p.Text("get", params{"path": name})
	}
	p.Fail("delete", `{"path":"app","recursive":true}`, wicket.Refused)
	p.Fail("search", `{"query":"secret","path":".env"}`, wicket.Refused)
	contains(t, p.Text("search", `{"query":"secret","ignored":true}`), `"count":0`, "not searched")
	contains(t, p.Text("roundtrip_start", `{"paths":["."]}`), `"count":2`, "left out")
	p.holds(files)
}

func TestTheConfigCanAllowAndDenyNames(t *testing.T) {
	p := newProject(t, tree{".env": "s", "sub/.env.test": "s", "private/notes": "s", "my.json": "s"}, func(o *setup) {
		o.Allow, o.Deny = []string{".env.test", "my.json"}, []string{"Private/"}
		o.Guarded = guarding(Guarded{Path: filepath.Join(o.WorkDir, "my.json"), Reason: "is the config"})
	})
	p.Text("edit", `{"path":"sub/.env.test","old":"s","new":"t"}`)
	for _, name := range []string{".env", "private/notes", "my.json"} {
		p.untouchable(name)
	}
	p.lists("list", `{"recursive":true}`, ".env sub/ sub/.env.test")
}

func TestGuardedFoldersHoldThroughLinksAndCase(t *testing.T) {
	files := tree{"réal/model/a.yaml": "s", "arch": "-> réal", "door": "-> réal/model", "one.yaml": "-> réal/model/a.yaml", "next": "-> réal/model/b.yaml", "réal/model2/f": "s"}
	p := newProject(t, files, func(o *setup) {
		o.Guarded = guarding(Guarded{Path: filepath.Join(o.WorkDir, "arch", "model"), Readable: true, Reason: "is the model"})
	})
	for _, name := range []string{"arch/model/a.yaml", "réal/model/new.yaml", "RÉAL/Model/a.yaml", "re\u0301al/model/a.yaml", "door/a.yaml", "one.yaml", "next", "x/../arch/model/a.yaml"} {
		p.unwritable(name)
	}
	for _, name := range []string{"arch", "réal", "réal/model", "door/a.yaml"} {
		p.Fail("delete", params{"path": name, "recursive": true}, wicket.Refused)
	}
	p.holds(files)
	p.Text("get", `{"path":"arch/model/a.yaml"}`)
	p.Text("put", `{"path":"réal/model2/f","content":"t"}`)
	// A ZIP may bring the model back, as long as it is unchanged.
	id := p.begin("réal")
	p.Text("roundtrip_commit", params{"manifestId": id, "zip": zipOf(t, "réal/model/a.yaml", "s", "other", "new")})
}

func TestUndoObeysTheGuardsOfToday(t *testing.T) {
	p := newProject(t, tree{"model/a.yaml": "1"})
	p.Text("put", `{"path":"model/a.yaml","content":"2"}`)
	p.options.Guarded = guarding(Guarded{Path: filepath.Join(p.root, "model"), Readable: true, Reason: "is the model"})
	p.restart().Fail("undo", `{}`, wicket.Refused)
}

func TestADataFolderInsideTheRootIsHidden(t *testing.T) {
	p := newProject(t, tree{"data/x": "s", "f": "s"}, func(o *setup) { o.DataDir = filepath.Join(o.WorkDir, "data") })
	p.untouchable("data/x")
	p.lists("search", `{"query":"s"}`, "f")
}

func TestHomeAndAboveAreNeverTheDefaultRoot(t *testing.T) {
	p := newProject(t, tree{"home/me/diary": "s"})
	home := filepath.Join(p.root, "home", "me")
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, p.options.WorkDir = range []string{home, filepath.Dir(home), filepath.VolumeName(home) + string(os.PathSeparator)} {
		c := p.restart()
		c.Fail("get", params{"path": filepath.Join(home, "diary")}, wicket.Refused)
		c.Fail("get", `{"path":"../../journal/lock"}`, wicket.Refused)
		c.Text("put", `{"path":"note","content":"x"}`)
		contains(t, c.Text("list", `{}`), `"count":1`, "a private folder")
		c.Call.Workspace = "other"
		contains(t, c.Text("list", `{}`), `"count":0`)
	}
	p.options.WorkDir = ""
	contains(t, p.restart().Fail("list", `{}`, wicket.Unavailable).Hint, "files.roots")
}

func TestASecondRootIsReachedByAbsolutePaths(t *testing.T) {
	second := newProject(t, tree{"f": "old"})
	p := newProject(t, tree{"f": "first"}, func(o *setup) { o.Roots = []string{o.WorkDir, second.root} })
	name := filepath.ToSlash(second.root) + "/f"
	p.lists("list", params{"path": second.root}, name)
	p.Text("roundtrip_commit", params{"manifestId": p.begin(name), "changes": []params{{"path": "f", "content": "new"}}})
	second.holds(tree{"f": "new"})
	p.Fail("roundtrip_start", params{"paths": []string{"f", name}}, wicket.Invalid)
	p.Fail("get", params{"path": strings.Repeat("x", 300)}, wicket.Invalid)
}

func TestASystemFolderIsNeverTheDefaultRoot(t *testing.T) {
	for dir, want := range map[string]bool{
		"C:/Windows/System32":                       true,
		"D:/WINDOWS":                                true,
		"C:/Program Files (x86)/Client/app":         true,
		"C:/Users/me/AppData/Local/Programs/Client": true,
		"/mnt/c/Windows/system32":                   true,
		"/Applications/Client.app/Contents":         true,
		"/usr/local/bin":                            true,
		"/etc":                                      true,
		"C:/Users/me/src/windows":                   false,
		"/mnt/c/src/app":                            false,
		"/usr/src/app":                              false,
		"/var/www":                                  false,
		"/home/me/lib":                              false,
	} {
		if isSystemFolder(dir) != want {
			t.Errorf("%s: want %t", dir, want)
		}
	}
	p := newProject(t, nil, func(o *setup) { o.WorkDir = cmp.Or(os.Getenv("SystemRoot"), "/usr/bin") })
	contains(t, p.Text("list", `{}`), `"count":0`, "a private folder")
}

func TestCopiesOfKeysAndOtherCredentialFilesAreGuarded(t *testing.T) {
	guarded := []string{
		".env~", "#.env#", ".env.swp", "id_rsa.bak", ".id_rsa.swp", "server.key.orig", "server.pem.old.bak", ".npmrc~",
		".git/modules/lib/config", ".git/modules/a/modules/b/config", "terraform.tfstate", "terraform.tfstate.backup",
		"credentials.json", "credentials (1).json", "credentials copy 2.json", ".aws.bak/credentials", "private.txt~",
	}
	open := []string{"main.go~", "notes.bak", "id_rsa.pub~", "config", "~", "(1)", "allowed.key.bak"}
	files := tree{}
	for _, name := range append(open, guarded...) {
		files[name] = "secret"
	}
	p := newProject(t, files, func(o *setup) { o.Deny, o.Allow = []string{"private.txt"}, []string{"allowed.key.bak"} })
	for _, name := range guarded {
		t.Run(name, func(t *testing.T) {
			p.T = t
			p.untouchable(name)
		})
	}
	p.T = t
	for _, name := range open {
		contains(t, p.Text("get", params{"path": name}), "secret")
	}
}

func TestADeniedNameIsNeverSuggested(t *testing.T) {
	files := tree{"customer-data.csv": "secret", "customers.md": "open"}
	p := newProject(t, files, func(o *setup) { o.Deny = []string{"customer-data*"} })
	for _, cmd := range []string{"get", "list"} {
		if hint := p.Fail(cmd, `{"path":"customer"}`, wicket.NotFound).Hint; hint != "did you mean customers.md?" {
			t.Errorf("%s: %s", cmd, hint)
		}
	}
}
