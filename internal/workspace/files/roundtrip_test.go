package files

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/workspace/artifacts"
)

func (p *project) begin(paths ...string) string {
	return domaintest.Run[startReply](p.Client, "roundtrip_start", params{"paths": paths}).Data.ManifestID
}

// zipOf packs names and contents, given in turn.
func zipOf(t testing.TB, members ...string) []byte {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for i := 0; i < len(members); i += 2 {
		header, text := &zip.FileHeader{Name: members[i]}, members[i+1]
		if strings.HasPrefix(text, "-> ") {
			header.SetMode(fs.ModeSymlink | 0o777)
		}
		create := archive.CreateHeader
		if _, err := fmt.Sscanf(text, "claims %d", &header.UncompressedSize64); err == nil {
			create, header.CompressedSize64 = archive.CreateRaw, uint64(len(text))
		}
		w, err := create(header)
		must(t, err)
		fmt.Fprint(w, text)
	}
	must(t, archive.Close())
	return buffer.Bytes()
}

func TestARoundTripWithChangesOutlivesTheProcess(t *testing.T) {
	files := tree{"src/a.go": "one\r\ntwo\r\n", "src/b.go": "b", "src/c.go": "c"}
	eachStore(t, files, func(t *testing.T, p *project) {
		contains(t, p.Text("roundtrip_start", `{"paths":["src/a.*"]}`), `"entries":[{"path":"src/a.go","sha256":"`+sum(files["src/a.go"])+`","size":10}]`)
		request := `{"manifestId":"` + p.begin("src", "src/a.go") + `","changes":[
			{"path":"src/a.go","edits":[{"old":"two","new":"2"}]}, {"path":"src/b.go","delete":true}, {"path":"new/d.go","content":""}, {"path":"src/c.go","content":"c"}]}`
		contains(t, p.restart().Text("roundtrip_preview", request), `"action":"update","diff":"--- a/src/a.go\n+++ b/src/a.go\n@@ -1,2 +1,2 @@\n one\r\n-two\r\n+2\r\n"`, `"conflicts":[]`)
		p.holds(files)
		stranger := p.restart()
		stranger.Call.Workspace = "other"
		stranger.Fail("roundtrip_commit", request, wicket.NotFound)
		contains(t, p.restart().Text("roundtrip_commit", request), `{"undo":1,"created":["new/d.go"],"updated":["src/a.go"],"deleted":["src/b.go"],"unchanged":1},"count":3`)
		p.holds(tree{"src/a.go": "one\r\n2\r\n", "src/c.go": "c", "new/d.go": ""})
		p.Fail("roundtrip_commit", request, wicket.Conflict)
		p.Text("undo", `{}`)
		p.holds(files)
	})
}

func TestAZipGoesOutAndComesBack(t *testing.T) {
	p := newProject(t, tree{"a": "1", "dir/é": "\x00\xff"})
	inline := domaintest.Run[startReply](p.Client, "roundtrip_start", `{"paths":".","inline":true}`).Data
	if files, err := readZip(inline.Zip); err != nil || len(files) != 2 || files[1].path != "dir/é" || string(files[1].content.Data) != "\x00\xff" {
		t.Fatal(files, err)
	}
	stored := domaintest.Run[startReply](p.Client, "roundtrip_start", `{"paths":"."}`).Data
	contains(t, p.Text("roundtrip_preview", params{"manifestId": stored.ManifestID, "modifiedZip": stored.ArtifactID}), `"changes":[],"conflicts":[],"unchanged":2`)
	ref, err := artifacts.New(p.options.Store).Put(t.Context(), "default", artifacts.Info{Title: "back.zip"}, bytes.NewReader(zipOf(t, "a", "2")))
	must(t, err)
	p.Text("roundtrip_commit", params{"manifestId": stored.ManifestID, "zip": ref.ID})
	p.holds(tree{"a": "2", "dir/é": "\x00\xff"})
}

func TestModes(t *testing.T) {
	for mode, want := range map[string]tree{
		"replace":     {"old": "2", "new": "2"},
		"add_only":    {"old": "1", "new": "2", "gone": "1"},
		"update_only": {"old": "2", "gone": "1"},
	} {
		p := newProject(t, tree{"old": "1", "gone": "1"})
		p.Text("roundtrip_commit", params{"manifestId": p.begin("."), "mode": mode,
			"changes": []params{{"path": "old", "content": "2"}, {"path": "new", "content": "2"}, {"path": "gone", "delete": true}}})
		p.holds(want)
	}
}

func TestEveryConflictIsNamedAndNothingIsWritten(t *testing.T) {
	p := newProject(t, tree{"fine": "1", "changed": "1", "removed": "1", "unheld": "1"})
	request := params{"manifestId": p.begin("fine", "changed", "removed", "created"), "zip": zipOf(t, "fine", "2", "changed", "1", "unheld", "2", "new/f", "2")}
	p.write(tree{"changed": "by hand", "created": "by hand"})
	must(t, os.Remove(filepath.Join(p.root, "removed")))
	contains(t, p.Text("roundtrip_preview", request), `"changed","reason":"changed since`, `"removed","reason":"removed since`, `"created","reason":"created since`, `"unheld","reason":"exists`)
	contains(t, p.Fail("roundtrip_commit", request, wicket.Conflict).Message, "changed, removed, created, unheld")
	p.holds(tree{"fine": "1", "changed": "by hand", "created": "by hand", "unheld": "1"})
}

func TestOneBadChangeStopsAll(t *testing.T) {
	files := tree{"a": "1", "b": "1", "link": "-> b"}
	p := newProject(t, files)
	id := p.begin("a", "b")
	for bad, code := range map[string]wicket.Code{
		`{"path":"b","edits":[{"old":"x","new":"y"}]}`: wicket.NotFound,
		`{"path":"c","delete":true}`:                   wicket.NotFound,
		`{"path":"b"}`:                                 wicket.Invalid,
		`{"path":"b","content":"","delete":true}`:      wicket.Invalid,
		`{"path":"b","content":"","encoding":"utf-7"}`: wicket.Invalid,
		`{"path":"./a","content":"3"}`:                 wicket.Invalid,
		`{"path":"b/below","content":""}`:              wicket.Conflict,
		`{"path":"link","delete":true}`:                wicket.Refused,
	} {
		p.Fail("roundtrip_commit", `{"manifestId":"`+id+`","changes":[{"path":"a","content":"2"},`+bad+`]}`, code)
	}
	p.holds(files)
}

func TestZipsFromWindowsAndMacOSWork(t *testing.T) {
	for _, test := range []struct {
		members []string
		unwrap  any
	}{
		{[]string{`src\`, "", `src\café.txt`, "2"}, nil},
		{[]string{"src\\caf\x82.txt", "2"}, nil},
		{[]string{"./src/cafe\u0301.txt", "2", "__MACOSX/src/._café.txt", "x", "src/.DS_Store", "x"}, nil},
		{[]string{"Archive/src/café.txt", "2", "__MACOSX/._Archive", "x"}, true},
	} {
		p := newProject(t, tree{"src/café.txt": "1"})
		request := params{"manifestId": p.begin("src"), "zip": "data:application/zip;base64," + base64.StdEncoding.EncodeToString(zipOf(t, test.members...))}
		if test.unwrap != nil {
			contains(t, p.Fail("roundtrip_commit", request, wicket.Invalid).Hint, "unwrap")
		}
		request["unwrap"] = test.unwrap
		p.Text("roundtrip_commit", request)
		p.holds(tree{"src/café.txt": "2"})
	}
}

func TestAZipMadeInsideAFolderIsNotUnpackedAtTheTop(t *testing.T) {
	p := newProject(t, tree{"src/app/a": "1"})
	for _, name := range []string{"app/a", "a"} {
		request := params{"manifestId": p.begin("src"), "zip": base64.StdEncoding.EncodeToString(zipOf(t, name, "2"))}
		contains(t, p.Fail("roundtrip_commit", request, wicket.Invalid).Message, "src/app/a")
		request["unwrap"] = false
		contains(t, p.Text("roundtrip_commit", request), `"created":["`+name+`"]`)
	}
}

func TestUnfitZipsAreRefused(t *testing.T) {
	p := newProject(t, nil)
	id := p.begin("a")
	for code, zips := range map[wicket.Code][][]byte{
		wicket.Refused:  {zipOf(t, "../x", ""), zipOf(t, `a\..\..\x`, ""), zipOf(t, "/x", ""), zipOf(t, `C:\x`, ""), zipOf(t, "l", "-> a"), zipOf(t, ".git/hooks/x", "")},
		wicket.Invalid:  {zipOf(t, "a", "", "./a", ""), zipOf(t, "a", "", "A", ""), zipOf(t, "a", "claims 1"), zipOf(t, "a", "1")[:60]},
		wicket.TooLarge: {zipOf(t, "a", "claims 9999999999"), zipOf(t, "a", "claims 60000000", "b", "claims 60000000", "c", "claims 60000000")},
	} {
		for _, data := range zips {
			p.Fail("roundtrip_commit", params{"manifestId": id, "zip": data}, code)
		}
	}
	p.holds(tree{})
}

func FuzzReadZip(f *testing.F) {
	f.Add(zipOf(f, `a\b`, "1", "__MACOSX/x", "", "c/", ""))
	f.Fuzz(func(t *testing.T, data []byte) {
		files, _ := readZip(data)
		for _, file := range files {
			if !fs.ValidPath(file.path) || !file.content.Mode.IsRegular() {
				t.Errorf("got %q, %v", file.path, file.content.Mode)
			}
		}
	})
}

func TestARoundTripReadsNoArtifactForACallerWhoMayNot(t *testing.T) {
	p := newProject(t, tree{"a": "1"}, func(o *setup) { o.Visible = func(context.Context, string) bool { return false } })
	ref, err := artifacts.New(p.options.Store).Put(t.Context(), "default", artifacts.Info{}, bytes.NewReader(zipOf(t, "secret", "text")))
	must(t, err)
	started := domaintest.Run[startReply](p.Client, "roundtrip_start", `{"paths":"a"}`).Data
	if started.ArtifactID != 0 {
		t.Error("a ZIP was stored that the caller cannot get")
	}
	p.Fail("roundtrip_preview", params{"manifestId": started.ManifestID, "zip": ref.ID}, wicket.Refused)
}

func TestARoundTripsManifestAndZipExpire(t *testing.T) {
	eachStore(t, tree{"a": "1", "b": "2"}, func(t *testing.T, p *project) {
		old := domaintest.Run[startReply](p.Client, "roundtrip_start", `{"paths":"a"}`).Data
		for _, aging := range []string{`artifacts SET expires = expires - ?`, `file_manifests SET created = created - ?`} {
			_, err := p.options.Store.Exec(t.Context(), `UPDATE `+aging, keptFor.Milliseconds()+1)
			must(t, err)
		}
		id := p.begin("b")
		p.Fail("roundtrip_preview", params{"manifestId": old.ManifestID, "zip": zipOf(t, "a", "")}, wicket.NotFound)
		p.Fail("roundtrip_preview", params{"manifestId": id, "zip": old.ArtifactID}, wicket.NotFound)
		p.Text("roundtrip_preview", params{"manifestId": id, "zip": old.ArtifactID + 1})
	})
}

func TestAZipOfEndlessNamesIsRefused(t *testing.T) {
	var members []string
	for range 300 {
		members = append(members, strings.Repeat("n", 60000)+"/", "")
	}
	_, err := readZip(zipOf(t, members...))
	contains(t, fmt.Sprint(err), "list of files")
}
