package files

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"wicket.example/wicket"
)

func TestAMoveTakesEverythingAlongAndIsUndone(t *testing.T) {
	files := tree{"dir/run.sh": "#!", "dir/sub/empty/": "", "dir/link": "-> run.sh", "f": "1", "into/": ""}
	eachStore(t, files, func(t *testing.T, p *project) {
		script := filepath.Join(p.root, "dir/run.sh")
		must(t, os.Chmod(script, 0o750))
		must(t, os.Chtimes(script, time.Time{}, time.Unix(1e9, 0)))
		before, _ := os.Stat(script)
		contains(t, p.Text("move", `{"path":"dir/","to":"new/name/"}`), `{"path":"dir","to":"new/name","undo":1}`)
		contains(t, p.Text("move", `{"path":"f","to":"into"}`), `"to":"into/f"`)
		contains(t, p.Text("move", `{"source":"into/f","destination":"made/"}`), `"to":"made/f"`)
		p.holds(tree{"new/name/run.sh": "#!", "new/name/sub/empty/": "", "new/name/link": "-> run.sh", "into/": "", "made/f": "1"})
		after, _ := os.Stat(filepath.Join(p.root, "new/name/run.sh"))
		if after.Mode() != before.Mode() || !after.ModTime().Equal(before.ModTime()) {
			t.Errorf("the file has %v and %v", after.Mode(), after.ModTime())
		}
		for range 3 {
			p.restart().Text("undo", `{}`)
		}
		p.holds(files)
	})
}

func TestAMoveOverwritesNothingAndPassesNoGuard(t *testing.T) {
	files := tree{"a": "1", "b": "2", "dir/tasks.json": "3", "keys/.env": "4", "link": "-> dir"}
	p := newProject(t, files)
	for _, test := range []struct {
		path, to string
		code     wicket.Code
	}{
		{"a", "b", wicket.Conflict},
		{"a", "b/below", wicket.Conflict},
		{"a", "a", wicket.Invalid},
		{"a", "", wicket.Invalid},
		{"dir", "dir/inner", wicket.Invalid},
		{"absent", "c", wicket.NotFound},
		{".", "c", wicket.Refused},
		{"a", "../out", wicket.Refused},
		{"a", ".mcp.json", wicket.Refused},
		{"keys/.env", "open", wicket.Refused},
		{"keys", "open", wicket.Refused},
		{"dir", ".vscode", wicket.Refused},
		{"link", ".vscode", wicket.Refused},
	} {
		p.Fail("move", params{"path": test.path, "to": test.to}, test.code)
	}
	p.Fail("move", params{"path": "a", "to": "c", "ifSha256": sum("other")}, wicket.Conflict)
	p.holds(files)
}

func TestAMoveCanMendANamesSpelling(t *testing.T) {
	p := newProject(t, tree{"a\u202fb": "1"})
	p.Text("move", `{"path":"a b","to":"a b"}`)
	p.holds(tree{"a b": "1"})
	p.Text("undo", `{}`)
	p.holds(tree{"a\u202fb": "1"})
}

func TestARoundTripMovesAndEditsAtOnce(t *testing.T) {
	files := tree{"old.go": "package old\n", "lib/a": "1", "main.go": "import old\n", "unheld": "2"}
	p := newProject(t, files)
	start := `{"manifestId":"` + p.begin("old.go", "lib", "main.go") + `","changes":[`
	for changes, code := range map[string]wicket.Code{
		`{"path":"old.go","to":"main.go"}`:                       wicket.Conflict,
		`{"path":"unheld","to":"x"}`:                             wicket.Conflict,
		`{"path":"old.go","to":"x"},{"path":"main.go","to":"x"}`: wicket.Invalid,
		`{"path":"lib","to":"x"},{"path":"lib/a","content":"3"}`: wicket.Invalid,
		`{"path":"lib","to":"x","content":""}`:                   wicket.Invalid,
		`{"path":"old.go","to":"x","delete":true}`:               wicket.Invalid,
	} {
		p.Fail("roundtrip_commit", start+changes+`]}`, code)
	}
	request := start + `{"path":"old.go","to":"new/new.go","edits":[{"old":"old","new":"new"}]},
		{"path":"lib","to":"pkg"}, {"path":"pkg/b","content":"3"}, {"path":"main.go","content":"import new\n"}]}`
	contains(t, p.Text("roundtrip_preview", request), `"action":"move","to":"new/new.go","diff"`, `{"path":"lib","action":"move","to":"pkg"}`)
	p.holds(files)
	contains(t, p.Text("roundtrip_commit", request), `"moved":["new/new.go","pkg"]`)
	p.holds(tree{"new/new.go": "package new\n", "pkg/a": "1", "pkg/b": "3", "main.go": "import new\n", "unheld": "2"})
	p.Text("undo", `{}`)
	p.holds(files)
}
