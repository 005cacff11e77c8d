package files

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/storage/db"
)

func editOf(path, old, replacement string) params {
	return params{"path": path, "edits": []params{{"old": old, "new": replacement}}}
}

func TestAConflictShowsWhatChangedAndMergesOnRequest(t *testing.T) {
	eachStore(t, tree{"f": "1\n2\n3\n", "read": "a\n", "moved": "x\ny\n"}, func(t *testing.T, p *project) {
		move := editOf("moved", "x", "X")
		move["to"] = "there"
		request := params{"manifestId": p.begin("."), "changes": []params{editOf("f", "1", "one"), move}}
		theirs := tree{"f": "1\n2\nthree\n", "read": "b\n", "moved": "x\nY\n"}
		p.write(theirs)
		failure := p.restart().Fail("roundtrip_commit", request, wicket.Conflict)
		shown, err := json.Marshal(failure)
		must(t, err)
		contains(t, string(shown), `"mergeable":true`, `-3\n+three\n`, `-a\n+b\n`, "set merge")
		p.holds(theirs)

		request["merge"] = true
		contains(t, p.Text("roundtrip_preview", request), `-1\n+one\n 2\n three\n`, `"conflicts":[]`)
		contains(t, p.Text("roundtrip_commit", request), `"merged":["f","moved","read"]`)
		p.holds(tree{"f": "one\n2\nthree\n", "read": "b\n", "there": "X\nY\n"})
		p.Text("undo", `{}`)
		p.holds(theirs)
	})
}

func TestAMergeNeverLosesWhatChangedMeanwhile(t *testing.T) {
	p := newProject(t, tree{"same": "1\n", "deleted": "1\n", "gone": "1\n", "binary": "\x001\n2\n", "fine": "1\n"})
	id := p.begin(".", "created")
	theirs := tree{"same": "2\n", "deleted": "2\n", "binary": "\x001\n3\n", "created": "2\n", "fine": "1\n"}
	p.write(theirs)
	must(t, os.Remove(filepath.Join(p.root, "gone")))
	for _, change := range []params{
		editOf("same", "1", "3"),
		editOf("gone", "1", "3"),
		{"path": "gone", "to": "there"},
		{"path": "deleted", "delete": true},
		{"path": "binary", "content": "\x000\n2\n"},
		{"path": "created", "content": "3\n"},
	} {
		request := params{"manifestId": id, "merge": true, "changes": []params{editOf("fine", "1", "2"), change}}
		contains(t, p.Fail("roundtrip_commit", request, wicket.Conflict).Error(), fmt.Sprint("conflicts in ", change["path"], ";"))
	}
	p.Text("roundtrip_commit", params{"manifestId": id, "merge": true, "zip": zipOf(t, "same", "1\n", "gone", "1\n")})
	p.holds(theirs)
}

func TestAConflictShowsNothingThatIsGuardedNow(t *testing.T) {
	p := newProject(t, tree{".env": "1\n"}, func(o *setup) { o.Allow = []string{".env"} })
	request := params{"manifestId": p.begin(".env"), "changes": []params{{"path": "g", "content": ""}}}
	p.write(tree{".env": "secret\n"})
	p.options.Allow = nil
	contains(t, p.restart().Text("roundtrip_preview", request), `"changed since the manifest","mergeable":true}`)
	p.options.Deny = []string{".env"}
	refusal := p.restart().Fail("roundtrip_preview", request, wicket.Refused)
	contains(t, refusal.Message, "that holds a file which is out of reach")
}

func TestAManifestWithoutASnapshotStillCommitsAndSaysWhyItCannotMerge(t *testing.T) {
	p := newProject(t, tree{"f": "1\n2\n"})
	request := params{"manifestId": p.begin("f"), "merge": true, "changes": []params{editOf("f", "1", "one")}}
	_, err := p.options.Store.Exec(t.Context(), `UPDATE file_manifests SET snapshot = ''`)
	must(t, err)
	p.write(tree{"f": "1\ntwo\n"})
	contains(t, p.Text("roundtrip_preview", request), "no longer kept")
	p.write(tree{"f": "1\n2\n"})
	p.Text("roundtrip_commit", request)
	p.holds(tree{"f": "one\n2\n"})
}

func TestARoundTripOfChangesLeavesOnlyOtherRoundTripsZips(t *testing.T) {
	eachStore(t, tree{"f": "1"}, func(t *testing.T, p *project) {
		other := domaintest.Run[startReply](p.Client, "roundtrip_start", `{"paths":"f"}`).Data
		p.Text("roundtrip_commit", params{"manifestId": p.begin("f"), "changes": []params{editOf("f", "1", "2")}})
		buckets, err := db.Column[string](p.options.Store.Query(t.Context(), `SELECT bucket FROM blobs ORDER BY bucket`))
		must(t, err)
		if got := strings.Join(buckets, " "); got != "artifacts file_snapshots file_undo" {
			t.Errorf("the blobs are in %s", got)
		}
		contains(t, p.Text("roundtrip_preview", params{"manifestId": other.ManifestID, "zip": other.ArtifactID}), `+2`)
	})
}
