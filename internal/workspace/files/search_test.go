package files

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
)

// lists checks the paths in a reply, which are given with spaces between.
func (p *project) lists(cmd string, arguments any, want string) {
	p.t.Helper()
	var paths []string
	for _, row := range domaintest.Run[[]found](p.Client, cmd, arguments).Data {
		paths = append(paths, row.Path)
	}
	if got := strings.Join(paths, " "); got != want {
		p.t.Errorf("%s %v: got %s, want %s", cmd, arguments, got, want)
	}
}

func TestListTakesGlobs(t *testing.T) {
	p := newProject(t, tree{"a.go": "", "a/b.go": "", "a/c/d.go": "", "a/e.md": "", "[id]/f.md": ""})
	for arguments, want := range map[string]string{
		`{}`:                              "[id]/ a/ a.go",
		`{"path":"a","recursive":true}`:   "a/b.go a/c/ a/c/d.go a/e.md",
		`{"pattern":"e.*"}`:               "a/e.md",
		`{"glob":"*.go"}`:                 "a/b.go a/c/d.go a.go",
		`{"glob":"./a/*.{go,md}"}`:        "a/b.go a/e.md",
		`{"path":"a","glob":"a/**/*.go"}`: "a/b.go a/c/d.go",
		`{"path":"a/*.go"}`:               "a/b.go",
		`{"path":"[id]"}`:                 "[id]/f.md",
		`{"path":"a.go"}`:                 "a.go",
	} {
		p.lists("list", arguments, want)
	}
	p.Fail("list", `{"glob":"["}`, wicket.Invalid)
	p.Fail("list", `{"path":"nowhere"}`, wicket.NotFound)
}

func TestGitignoreIsRespected(t *testing.T) {
	p := newProject(t, tree{
		".git/info/exclude": "mine", ".gitignore": "\ufeff*.log\r\n!keep.log\r\n# x\r\n/top \r\nbuild/\r\nout/**\r\n!out/k\r\n{a,b}\r\n", "sub/.gitignore": "!again.log\nlocal",
		"x.log": "", "keep.log": "", "top": "", "sub/top": "", "build/x.log": "", "sub/build": "", "out/j": "", "out/k": "", "a": "", "{a,b}": "", "mine": "",
		"sub/again.log": "", "sub/y.log": "", "sub/local": "", "local": "",
	})
	p.lists("list", `{"glob":"[!.]*"}`, "a keep.log local out/ out/k sub/ sub/again.log sub/build sub/top")
	p.lists("list", `{"path":"build"}`, "build/x.log")
	p.lists("list", `{"glob":"?.log","ignored":true}`, "build/x.log sub/y.log x.log")
	p.options.WorkDir += "/sub"
	p.Client = p.restart()
	p.lists("list", `{}`, ".gitignore again.log build top")
}

func TestSearchFindsLines(t *testing.T) {
	p := newProject(t, tree{
		"a.go": "\ufefffunc A() {\r\n\tb(1)\r\n}\r\n", "b.txt": "École\nb.1", "bin": "\x00func", "wide": "\xff\xfef\x00u\x00n\x00c\x00",
		"long": strings.Repeat("é", 500) + "needle" + strings.Repeat("é", 500),
	})
	contains(t, p.Text("search", `{"query":"b(1)","context":2}`), `[{"path":"a.go","line":2,"before":["func A() {"],"text":"\tb(1)","after":["}"]}]`)
	p.lists("search", `{"query":"^func .*{$","regex":true}`, "a.go")
	p.lists("search", `{"query":"func"}`, "a.go wide")
	p.lists("search", `{"query":"éCOLE","ignoreCase":true}`, "b.txt")
	p.lists("search", `{"pattern":"b","glob":"*.txt"}`, "b.txt")
	contains(t, p.Text("search", `{"query":"needle"}`), `"…é`, "éneedleé", `é…"`)
	contains(t, p.Text("search", `{"query":"x|y"}`), "regex is not set")
	p.Fail("search", `{"query":"(","regex":true}`, wicket.Invalid)
}

func TestPagesMissNothing(t *testing.T) {
	files := tree{}
	for i := range 150 {
		files[fmt.Sprintf("d%s/%d", []string{"", ".x", "/e"}[i%3], i)] = "hit\nhit\nhit"
	}
	p := newProject(t, files)
	for cmd, arguments := range map[string]params{"list": {"recursive": true}, "search": {"query": "hit"}} {
		arguments["limit"] = 1000
		want := domaintest.Run[[]found](p.Client, cmd, arguments).Data
		var got []found
		for arguments["limit"] = 37; arguments["cursor"] != ""; {
			reply := domaintest.Run[[]found](p.Client, cmd, arguments)
			got, arguments["cursor"] = append(got, reply.Data...), reply.Next
		}
		if fmt.Sprint(got) != fmt.Sprint(want) || len(want) < 150 {
			t.Errorf("%s: got %d rows, want %d", cmd, len(got), len(want))
		}
	}
}

// The shortcut through needles must find what the pattern finds line by line.
func FuzzMatcher(f *testing.F) {
	for _, query := range []string{"ab|Cd", "a+b?", "^$", "(?i)ks", "é(?i:É)x", `\bb\x{fffd}`, "(a|)c"} {
		f.Add(query, []byte("ab\r\n\ncD\nKſ\nééX\nb\xff\nc"), true)
	}
	f.Fuzz(func(t *testing.T, query string, text []byte, ignoreCase bool) {
		m, err := newMatcher(query, true, ignoreCase)
		if err != nil {
			return
		}
		var got, want []int
		for found := range m.matches(text, new([]byte)) {
			got = append(got, found.number)
		}
		for i, line := range slices.Collect(bytes.Lines(text)) {
			if m.pattern.Match(bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))) {
				want = append(want, i+1)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got lines %v, want %v", got, want)
		}
	})
}

func TestAnIgnoreFileThatCannotBeAppliedIsAnError(t *testing.T) {
	p := newProject(t, tree{"sub/.gitignore": "dump\n" + strings.Repeat("#", maxIgnoreBytes), "sub/dump": "x", "sub/in/a": ""})
	for _, path := range []string{".", "sub/in"} {
		contains(t, p.Fail("roundtrip_start", params{"paths": path}, wicket.TooLarge).Error(), ".gitignore", "set ignored")
	}
	p.lists("search", `{"query":"x","ignored":true}`, "sub/dump")
}

func TestSearchStaysShortUnlessALimitIsGiven(t *testing.T) {
	p := newProject(t, tree{"a": strings.Repeat("match "+strings.Repeat("x", 100)+"\n", 10), "b": "match"})
	var sizes []int
	for cursor := ""; cursor != "" || sizes == nil; {
		reply := domaintest.Run[[]found](p.Client, "search", params{"query": "match", "context": 1, "cursor": cursor})
		sizes, cursor = append(sizes, len(reply.Data)), reply.Next
	}
	if !slices.Equal(sizes, []int{3, 3, 3, 2}) {
		t.Errorf("the pages have %v rows", sizes)
	}
	contains(t, p.Text("search", `{"query":"match","context":1,"limit":11}`), `"count":11`)
}

func TestSearchFallsBackToOtherCasesAndListPointsToSubfolders(t *testing.T) {
	p := newProject(t, tree{"a": "ClaimWatch", "dir/b": "CLAIMWATCH"})
	p.lists("search", `{"query":"ClaimWatch"}`, "a")
	first := domaintest.Run[[]found](p.Client, "search", `{"query":"claimwatch","limit":1}`)
	contains(t, first.Note, "in another")
	p.lists("search", params{"query": "claimwatch", "cursor": first.Next}, "dir/b")
	contains(t, p.Text("list", `{}`), "recursive")
}
