package files

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/workspace/artifacts"
)

type params = map[string]any

// A tree maps paths to contents. "-> x" is a link, and a path that ends in a slash an empty folder.
type tree map[string]string

// A project is a root with a client on it.
type project struct {
	*domaintest.Client
	t       *testing.T
	root    string
	options setup
}

// A setup is the domain's options, with the working directory of the chat that uses it.
type setup struct {
	Options
	WorkDir string
}

func newProject(t *testing.T, files tree, change ...func(*setup)) *project {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	p := &project{t: t, root: root, options: setup{WorkDir: root}}
	p.options.Options = Options{DataDir: t.TempDir(), Guarded: guarding()}
	p.options.HeldBack = func(context.Context, string) bool { return false }
	p.options.Visible = func(context.Context, string) bool { return true }
	p.write(files)
	for _, apply := range change {
		apply(&p.options)
	}
	if p.options.Store == nil {
		p.options.Store = dbtest.SQLite(t)
	}
	p.Client = p.restart()
	return p
}

func guarding(paths ...Guarded) func() []Guarded { return func() []Guarded { return paths } }

// restart returns a client that shares only what is on the disk.
func (p *project) restart() *domaintest.Client {
	options := p.options
	options.Journal, options.Artifacts = filetx.New(options.DataDir), artifacts.New(options.Store)
	client := domaintest.New(p.t, New(options.Options))
	client.Call.MaxTokens = 400
	client.Call.Dir = options.WorkDir
	return client
}

func eachStore(t *testing.T, files tree, test func(*testing.T, *project)) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		test(t, newProject(t, files, func(o *setup) { o.Store = store }))
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (p *project) write(files tree) {
	for name, text := range files {
		must(p.t, os.MkdirAll(filepath.Dir(p.root+"/"+name), 0o755))
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			if err := os.Symlink(target, filepath.Join(p.root, name)); err != nil {
				p.t.Skip(err)
			}
		} else if !strings.HasSuffix(name, "/") {
			must(p.t, os.WriteFile(filepath.Join(p.root, name), []byte(text), 0o644))
		}
	}
}

// holds checks everything that is in the root.
func (p *project) holds(want tree) {
	p.t.Helper()
	got := tree{}
	must(p.t, fs.WalkDir(os.DirFS(p.root), ".", func(name string, _ fs.DirEntry, err error) error {
		full := filepath.Join(p.root, name)
		if target, err := os.Readlink(full); err == nil {
			got[name] = "-> " + target
		} else if data, err := os.ReadFile(full); err == nil {
			got[name] = string(data)
		} else if entries, _ := os.ReadDir(full); len(entries) == 0 && name != "." {
			got[name+"/"] = ""
		}
		return err
	}))
	if !maps.Equal(got, want) {
		p.t.Errorf("the root holds %q, want %q", got, want)
	}
}

func contains(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, part := range want {
		if !strings.Contains(got, part) {
			t.Errorf("no %s in %.800s", part, got)
		}
	}
}

func sum(text string) string { return filetx.File([]byte(text)).Sum() }

func TestGetReturnsLinesAndTheWholeFilesHash(t *testing.T) {
	const text = "1\r\n2\r\n3\r\n4"
	p := newProject(t, tree{"dir/é f.txt": text, "empty": "", "bin": "\x00\x01", "latin": "caf\xe9", "wide": "\xff\xfeh\x00i\x00"})
	for arguments, want := range map[string]string{
		`"startLine":2,"endLine":3`: `"lines":4,"startLine":2,"endLine":3,"content":"2\r\n3\r\n"`,
		`"startLine":-1`:            `"content":"4"`,
		`"offset":3,"limit":9`:      `"content":"3\r\n4"`,
		`"limit":1`:                 `"content":"1\r\n"`,
	} {
		contains(t, p.Text("get", `{"path":"dir/é f.txt",`+arguments+`}`), sum(text), want)
	}
	contains(t, p.Text("get", params{"path": filepath.Join(p.root, "dir", "é f.txt")}), `"path":"dir/é f.txt"`)
	contains(t, p.Text("get", params{"path": `.\dir\é f.txt`}), sum(text))
	contains(t, p.Text("get", `{"path":"empty","limit":5}`), `"content":""`)
	contains(t, p.Text("get", `{"path":"bin"}`), `"size":2},"note":"the file is binary`)
	contains(t, p.Text("get", `{"path":"bin","encoding":"base64"}`), `"content":"AAE="`)
	contains(t, p.Fail("get", `{"path":"latin"}`, wicket.Invalid).Message, "line 1 is not UTF-8")
	contains(t, p.Text("get", `{"path":"latin","encoding":"latin1"}`), `"café"`)
	contains(t, p.Text("get", `{"path":"wide"}`), `"encoding":"utf-16le","content":"`+"\ufeffhi")
	contains(t, p.Fail("get", `{"path":"dir/é f.txt","startLine":5}`, wicket.Invalid).Message, "has 4")
	contains(t, p.Fail("get", `{"path":"empti"}`, wicket.NotFound).Hint, "did you mean empty?")
	p.Fail("get", `{"path":"dir"}`, wicket.Invalid)
}

func TestRepliesStayShortUnlessMoreIsAskedFor(t *testing.T) {
	files := tree{"lines": strings.Repeat("123456789\n", 150), "line": "x" + strings.Repeat("é", 600)}
	var changes []params
	for i := range 20 {
		files[fmt.Sprint("d/", i)], changes = "old", append(changes, params{"path": fmt.Sprint("d/", i), "content": "new"})
	}
	p := newProject(t, files)
	contains(t, p.Text("get", `{"path":"lines"}`), `"endLine":52,"truncated":true`, "startLine 53")
	contains(t, p.Text("get", `{"path":"lines","startLine":101}`), `"endLine":150,"content"`)
	contains(t, p.Text("get", `{"path":"lines","endLine":150}`), `"endLine":150,"content"`)
	contains(t, p.Text("get", `{"path":"line"}`), `éé"},"note":"this is only the start of line 1; set detail to full for all, or search the file"`)
	contains(t, p.Text("get", `{"path":"line","detail":"full"}`), files["line"])
	contains(t, p.Text("roundtrip_start", params{"paths": []string{"d", strings.Repeat("absent/", 60) + "f"}}), `"count":21`, "leaves some out")
	request := params{"manifestId": p.begin("d"), "changes": changes}
	contains(t, p.Text("roundtrip_preview", request), `{"path":"d/19","action":"update"}`, "leaves some out")
	request["detail"] = "full"
	contains(t, p.Text("roundtrip_preview", request), "+++ b/d/19")
}

func TestAnEditKeepsEveryOtherByte(t *testing.T) {
	p := newProject(t, nil)
	for _, test := range []struct{ before, old, new, encoding, after string }{
		{"a\r\nb\r\nc\r\n", "b", "$&x", "", "a\r\n$&x\r\nc\r\n"},
		{"a\r\nb\r\nc", "a\nb", "1\n2\n3", "", "1\r\n2\r\n3\r\nc"},
		{"a\r\nb\r\nc", "c", "c\nd", "", "a\r\nb\r\nc\r\nd"},
		{"a\r\nb\r\nc", "\nb", "", "", "a\r\nc"},
		{"a\r\nb\r\nc", "a\r\n", "a\n", "", "a\nb\r\nc"},
		{"a\r\nb\nc\r\n", "b", "b\nb", "", "a\r\nb\nb\nc\r\n"},
		{"\ufeffa\n", "a", "é", "", "\ufeffé\n"},
		{"a\rb\rc", "a\nb", "1\n2", "", "1\r2\rc"},
		{"\x95\\ a\\b", `\`, "/", "shift_jis", "\x95\\ a/b"},
		{"caf\xe9 \x80", "é", "è", "windows-1252", "caf\xe8 \x80"},
		{"\xfe\xff\x00a\x00\r\x00\n\x00b", "a\nb", "é", "", "\xfe\xff\x00\xe9"},
	} {
		p.write(tree{"f": test.before})
		contains(t, p.Text("edit", params{"path": "f", "old": test.old, "new": test.new, "encoding": test.encoding}), sum(test.after))
		p.holds(tree{"f": test.after})
	}
}

func TestADoubtfulEditChangesNothing(t *testing.T) {
	files := tree{"f": "aaa\nb\n  c\nb\n", "latin": "caf\xe9", "odd": "\xff\xfea\x00b"}
	p := newProject(t, files)
	contains(t, p.Fail("edit", `{"path":"f","old":"b","new":"x"}`, wicket.Conflict).Message, "lines 2, 4")
	p.Fail("edit", `{"path":"f","old":"aa","new":"x"}`, wicket.Conflict)
	contains(t, p.Fail("edit", `{"path":"f","old":"\tc","new":"x"}`, wicket.NotFound).Hint, "line 3")
	contains(t, p.Fail("edit", `{"path":"f","edits":[{"old":"c","new":"d"},{"old":"c","new":"e"}]}`, wicket.NotFound).Message, "edit 2 of 2")
	p.Fail("edit", `{"path":"f","old":"c"}`, wicket.Invalid)
	p.Fail("edit", `{"path":"f","edits":[{"old":"c"}]}`, wicket.Invalid)
	p.Fail("edit", params{"path": "f", "old": "c", "new": "d", "ifSha256": sum("other")}, wicket.Conflict)
	p.Fail("edit", `{"path":"latin","old":"caf","new":"thé"}`, wicket.Invalid)
	p.Fail("edit", `{"path":"latin","old":"caf","new":"茶","encoding":"latin1"}`, wicket.Invalid)
	p.Fail("edit", `{"path":"odd","old":"a","new":"b"}`, wicket.Invalid)
	p.Fail("put", `{"path":"f","content":"","ifSha256":"none"}`, wicket.Conflict)
	p.Fail("put", `{"path":"f/below","content":""}`, wicket.Conflict)
	must(t, os.Chmod(filepath.Join(p.root, "latin"), 0o444))
	p.Fail("put", `{"path":"latin","content":""}`, wicket.Refused)
	p.holds(files)
	contains(t, p.Text("edit", params{"path": "f", "old": "b\n", "new": "", "all": true, "ifSha256": sum(files["f"]), "detail": "full"}), `-b\n   c\n-b\n`)
}

func TestParallelEditsAllLand(t *testing.T) {
	p := newProject(t, tree{"f": "a0 a1 a2 a3 a4 a5 a6 a7 a8 a9"})
	clients := []*domaintest.Client{p.Client, p.restart()}
	var all sync.WaitGroup
	for i := range 10 {
		all.Go(func() {
			if _, err := clients[i%2].Try("edit", params{"path": "f", "old": fmt.Sprint("a", i), "new": fmt.Sprint("b", i)}); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	p.holds(tree{"f": "b0 b1 b2 b3 b4 b5 b6 b7 b8 b9"})
}

func TestUndoWalksBackThroughEveryKindOfWrite(t *testing.T) {
	files := tree{"f": "one", "dir/run.sh": "#!", "dir/empty/": "", "dir/link": "-> ../f", "dir/.gitignore": "*"}
	eachStore(t, files, func(t *testing.T, p *project) {
		script := filepath.Join(p.root, "dir/run.sh")
		must(t, os.Chmod(script, 0o750))
		before, _ := os.Stat(script)
		p.Text("edit", `{"path":"dir/link","old":"one","new":"two"}`)
		p.Text("put", `{"path":"a/b/c","content":"AP8=","encoding":"base64","ifSha256":"none"}`)
		p.Text("mkdir", `{"path":"x/y"}`)
		p.Fail("delete", `{"path":"dir"}`, wicket.Refused)
		contains(t, p.Text("delete", `{"path":"dir","recursive":true}`), `"deleted":5,"undo":4`)
		p.holds(tree{"f": "two", "a/b/c": "\x00\xff", "x/y/": ""})
		for range 4 {
			p.restart().Text("undo", `{}`)
		}
		p.holds(files)
		if after, _ := os.Stat(script); after.Mode() != before.Mode() {
			t.Errorf("the mode is %v", after.Mode())
		}
		p.Fail("undo", `{}`, wicket.NotFound)
		contains(t, p.Text("undo", `{"id":8}`), `"paths":["f"]`)
		contains(t, p.Text("get", `{"path":"f"}`), "two")
	})
}

func TestUndoKeepsLaterWork(t *testing.T) {
	p := newProject(t, nil)
	p.Text("put", `{"path":"new/a","content":"1"}`)
	p.Text("put", `{"path":"b","content":"1"}`)
	p.write(tree{"b": "by hand", "new/c": "by hand"})
	p.Fail("undo", `{}`, wicket.Conflict)
	p.Text("undo", `{"id":1}`)
	p.holds(tree{"b": "by hand", "new/c": "by hand"})
}

func TestUndoStaysInItsWorkspaceAndProject(t *testing.T) {
	p := newProject(t, nil)
	p.Text("put", `{"path":"f","content":"1"}`)
	other := newProject(t, nil, func(o *setup) { o.Store = p.options.Store })
	other.Fail("undo", `{}`, wicket.NotFound)
	other.Fail("undo", `{"id":1}`, wicket.Refused)
	p.Call.Workspace = "other"
	p.Fail("undo", `{"id":1}`, wicket.NotFound)
	p.holds(tree{"f": "1"})
}

func TestOldUndoRecordsAreDropped(t *testing.T) {
	eachStore(t, tree{"big": strings.Repeat("x", 1<<20)}, func(t *testing.T, p *project) {
		p.Text("put", `{"path":"f","content":"1"}`)
		_, err := p.options.Store.Exec(t.Context(), `UPDATE file_undo SET created = 0`)
		must(t, err)
		p.Text("delete", `{"path":"big"}`)
		p.Fail("undo", `{"id":1}`, wicket.NotFound)
		var blobs int
		if err := p.options.Store.Query(t.Context(), `SELECT count(*) FROM blobs`).Scan(&blobs); err != nil || blobs != 1 {
			t.Error(cmp.Or(err, fmt.Errorf("%d blobs", blobs)))
		}
	})
}

func TestAChangeThatWasMadeAgainIsTheLatest(t *testing.T) {
	p := newProject(t, nil)
	p.Text("put", `{"path":"a","content":"1"}`)
	p.Text("put", `{"path":"b","content":"2"}`)
	p.Text("undo", `{}`)
	p.Text("undo", `{"id":3}`)
	p.Text("undo", `{}`)
	p.holds(tree{"a": "1"})
}

func TestInputPastItsLimitIsRefused(t *testing.T) {
	p := newProject(t, tree{"large": ""})
	must(t, os.Truncate(filepath.Join(p.root, "large"), filetx.MaxFileSize+1))
	p.Fail("get", `{"path":"large"}`, wicket.TooLarge)
	p.Fail("delete", `{"path":"large"}`, wicket.TooLarge)
	contains(t, p.Text("put", params{"path": "long", "content": strings.Repeat("\n", 500_001), "detail": "full"}), "not compared")
	p.Fail("mkdir", params{"path": strings.Repeat("a/", maxPathDepth)}, wicket.Invalid)
	p.Fail("get", params{"path": strings.Repeat("a", maxPathBytes+1)}, wicket.Invalid)
	p.Text("list", params{"glob": strings.Repeat("a", maxPatternBytes)})
	p.Fail("list", params{"glob": strings.Repeat("a", maxPatternBytes+1)}, wicket.Invalid)
	p.Fail("search", params{"query": strings.Repeat("a", maxPatternBytes+1)}, wicket.Invalid)
}
