package main

import (
	"archive/zip"
	"bufio"
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/step/approval"
	"wicket.example/wicket/internal/storage/blob"
	"wicket.example/wicket/internal/storage/db"
)

// A release is a folder that one release of Wicket left behind: data/,
// project/, config.json, wicket.backup and, in facts.json, what it held.
type release struct {
	t   *testing.T
	dir string
}

// releaseFacts is what the release that wrote a folder said of it.
type releaseFacts struct {
	Dir, Token, Manifest, ChangeSet, AuditHead string
	// ApprovedCall holds the arguments of a call that was approved and has not run. 0.1 and 0.2 have none.
	ApprovedCall []string
	// CopiedManifest is a round trip that has a copy of lines.txt, whose first line changed since. 0.1 and 0.2 have none.
	CopiedManifest string
	// Workspace holds replies that a backup must give too, and Others the rest.
	Workspace, Others []releaseReply
}

type releaseReply struct {
	Operation, Params string
	Reply             any
}

func (r release) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// command runs in the home folder, where files uses the private folder, unless the config names a root.
func (r release) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(r.t.Context(), "wicket", args...)
	command.Dir, command.Env = r.dir, cleanEnv(r.dir)
	return command
}

func (r release) run(args ...string) string {
	r.t.Helper()
	var stderr bytes.Buffer
	command := r.command(args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		r.t.Fatalf("wicket %q: %v\n%s%s", args, err, output, &stderr)
	}
	return string(output)
}

func (r release) read(operation, params string, flags ...string) (reply any) {
	r.t.Helper()
	r.check(json.Unmarshal([]byte(r.run(append(flags, "call", operation, params, "--detail", "full")...)), &reply))
	return reply
}

func (r release) expectReplies(replies []releaseReply, flags ...string) {
	r.t.Helper()
	for _, old := range replies {
		if got := r.read(old.Operation, old.Params, flags...); !covers(got, old.Reply) {
			r.t.Errorf("%s %s:\n got %v\nwant %v", old.Operation, old.Params, got, old.Reply)
		}
	}
}

// covers reports whether got has all that want has. Later releases may add fields and reword notes.
func covers(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name, value := range want {
			if name != "note" && !covers(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := got.([]any)
		return slices.EqualFunc(items, want, covers)
	}
	return got == want
}

func (r release) expectFile(path, want string) {
	r.t.Helper()
	if got, err := os.ReadFile(filepath.Join(r.dir, path)); !strings.Contains(string(got), want) {
		r.t.Errorf("%s has %q, want %q: %v", path, got, want, err)
	}
}

func TestEveryReleasesDataOpensWhole(t *testing.T) {
	archives, _ := filepath.Glob("testdata/releases/*.zip")
	if len(archives) == 0 {
		t.Fatal("there is no release to open")
	}
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			r, facts := unpackRelease(t, archive)
			r.run("audit", "--head", facts.AuditHead)
			r.moveHere(facts.Dir)
			r.expectReplies(facts.Workspace)
			r.expectReplies(facts.Others)
			r.expectToken(facts.Token)

			r.run("--config=config.json", "call", "files/roundtrip_commit", `{"manifestId":"`+facts.Manifest+`","changes":[{"path":"b.txt","content":"committed"}]}`)
			r.expectFile("project/b.txt", "committed")
			r.run("--config=config.json", "call", "files/undo", `{"id":3}`)
			r.expectFile("project/a.txt", "first")

			r.run("--config=config.json", "approve", strings.Fields(r.run("approve"))[0], "--yes")
			r.run("--config=config.json", "call", "model/change_set", `{"commit":"`+facts.ChangeSet+`"}`)
			r.expectFile("project/catalog/catalog-info.yaml", "- staged")
			if facts.ApprovedCall != nil {
				r.expectToRunOnce(facts.ApprovedCall)
			}
			if facts.CopiedManifest != "" {
				r.expectMerge(facts.CopiedManifest)
			}
			r.run("audit", "--head", facts.AuditHead)

			r.run("--data=restored", "restore", "wicket.backup")
			r.expectReplies(facts.Workspace, "--data=restored")
		})
	}
}

// expectToRunOnce checks that an approval still lets its call run, and is then used up.
func (r release) expectToRunOnce(call []string) {
	r.run(call...)
	again, _ := r.command(call...).CombinedOutput()
	pendingID(r.t, string(again))
}

// expectMerge checks that a round trip still has the copy that a merge starts from.
func (r release) expectMerge(manifest string) {
	const changes = `[{"path":"lines.txt","content":"one\ntwo\nthree\nfour\nFIVE\n"}]`
	params := `{"manifestId":"` + manifest + `","merge":true,"changes":` + changes + `}`
	r.run("--config=config.json", "call", "files/roundtrip_commit", params)
	r.expectFile("project/lines.txt", "ONE\ntwo\nthree\nfour\nFIVE\n")
}

func unpackRelease(t *testing.T, archive string) (r release, facts releaseFacts) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	r = release{t, dir}
	r.check(err)
	packed, err := zip.OpenReader(archive)
	r.check(err)
	defer packed.Close()
	r.check(os.CopyFS(dir, packed)) // which also makes the saved result new
	text, err := os.ReadFile(filepath.Join(dir, "facts.json"))
	r.check(err)
	r.check(json.Unmarshal(text, &facts))
	return r, facts
}

// moveHere makes the data as if it had been written in this folder, and just now.
func (r release) moveHere(from string) {
	ctx, store := r.t.Context(), db.New(filepath.Join(r.dir, "data"), "")
	defer store.Close()
	update := func(statement string, args ...any) {
		changed, err := store.Exec(ctx, statement, args...)
		if r.check(err); changed == 0 {
			r.t.Fatalf("no row for %s", statement)
		}
	}
	moved := func(encoded []byte) []byte {
		for _, folder := range []string{"project/catalog", "project"} {
			to, _ := json.Marshal(filepath.Join(r.dir, folder))
			encoded = bytes.ReplaceAll(encoded, []byte(`"`+from+"/"+folder+`"`), to)
		}
		return encoded
	}
	now, project := time.Now(), filepath.Join(r.dir, "project")
	for _, table := range []string{"tokens", "approvals", "model_change_sets"} {
		update(`UPDATE `+table+` SET expires = ?`, now.Add(time.Hour).UnixMilli())
	}
	for _, table := range []string{"file_manifests", "file_undo"} {
		update(`UPDATE `+table+` SET created = ?, root = ? WHERE root = ?`, now.UnixMilli(), project, from+"/project")
	}
	// Since 0.3 a change set's approval is bound to the model's folder. Older ones have no key to change.
	was, is := approval.NewTarget("", from+"/project/catalog"), approval.NewTarget("", filepath.Join(project, "catalog"))
	_, err := store.Exec(ctx, `UPDATE approvals SET target_key = ? WHERE target_key = ?`, is.Key, was.Key)
	r.check(err)

	var staged []byte
	r.check(store.Query(ctx, `SELECT record FROM model_change_sets`).Scan(&staged))
	update(`UPDATE model_change_sets SET record = ?`, moved(staged))

	var hash string
	r.check(store.Query(ctx, `SELECT hash FROM file_undo WHERE id = 3`).Scan(&hash))
	records := blob.New(store, "file_undo")
	content, err := records.Open(ctx, "default", hash)
	r.check(err)
	undo, err := io.ReadAll(content)
	r.check(err)
	ref, err := records.Put(ctx, "default", bytes.NewReader(moved(undo)), nil)
	r.check(err)
	update(`UPDATE file_undo SET hash = ? WHERE id = 3`, ref.Hash)
}

// expectToken checks that the token still opens its workspace.
func (r release) expectToken(token string) {
	server := r.command("serve", "--http", "127.0.0.1:0")
	stderr, err := server.StderrPipe()
	r.check(err)
	r.check(server.Start())
	defer stop(server)
	var started struct {
		URL string `json:"url"`
	}
	for lines := bufio.NewScanner(stderr); started.URL == "" && lines.Scan(); {
		_ = json.Unmarshal(lines.Bytes(), &started)
	}
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodPost, started.URL,
		strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"memory","arguments":{"cmd":"list"}}}`))
	r.check(err)
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := http.DefaultClient.Do(request)
	r.check(err)
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); !bytes.Contains(body, []byte("Tuesdays")) {
		r.t.Errorf("with the token: %s %s", response.Status, body)
	}
}
