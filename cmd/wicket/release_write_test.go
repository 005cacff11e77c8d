//go:build release

package main

import (
	"archive/zip"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var newRelease = flag.String("release", "", "write testdata/releases/`NAME`.zip")

// releaseDir is the same on every machine, since stored records hold their folder.
const releaseDir = "/tmp/wicket-release"

// TestWriteRelease adds this release's data to those that every later one must open.
func TestWriteRelease(t *testing.T) {
	if *newRelease == "" {
		t.Fatal("needs -release NAME")
	}
	r := release{t, releaseDir}
	r.check(os.Mkdir(r.dir, 0o700))
	defer os.RemoveAll(r.dir)
	r.check(os.Mkdir(filepath.Join(r.dir, "project"), 0o700))
	write := func(name, text string) { r.check(os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o600)) }
	find := func(pattern, text string) string { return regexp.MustCompile(pattern).FindStringSubmatch(text)[1] }
	write("config.json", `{"files": {"roots": ["project"]}, "model": {"dir": "project/catalog", "pack": "backstage"}}`)
	facts := releaseFacts{Dir: r.dir}

	for _, line := range []string{
		`projects/upsert {"key":"shop","title":"Café shop","body":"Sells beans."}`,
		`projects/upsert {"key":"api","parentKey":"shop"}`,
		`memory/add {"title":"Deploys","body":"Deploys go out on Tuesdays.","tags":["ops"],"projectKey":"api","pinned":true,"importance":8,"ttlIso":"2999-01-01T00:00Z","scope":"team","memoryType":"fact","userId":"u","chatId":"c","sourceKind":"file","sourceRef":"a.txt"}`,
		`memory/add {"body":"The roastery is in 東京."}`,
		`memory/update {"id":4,"body":"The roastery is in 東京, by the river."}`,
		`memory/link {"from":3,"to":4,"type":"affects"}`,
		`memory/add {"body":"Deleted, not purged."}`,
		`memory/delete {"id":5}`,
		`tasks/upsert {"title":"Design","projectKey":"api","priority":"high","due":"2999-01-01T00:00Z"}`,
		`tasks/upsert {"title":"Build","projectKey":"api","dependsOn":[6]}`,
		`tasks/upsert {"title":"Test","parentId":7}`,
		`tasks/add_note {"id":7,"body":"Start small."}`,
		`docs/upsert {"key":"runbook","body":"# Runbook\n## Rollback\nRevert the tag.","projectKey":"shop","pinned":true}`,
		`docs/upsert {"key":"runbook","section":"Rollback","body":"Redeploy the previous image."}`,
		`artifacts/upsert {"title":"prices.csv","content":"bean,price\narabica,12\n"}`,
		`artifacts/upsert {"title":"bytes","base64":"AP8A"}`,
		`hydration/identity_set {"body":"The shop's assistant."}`,
		`hydration/persona_set {"name":"terse","body":"Be brief."}`,
		`hydration/preferences_set {"key":"units","value":{"weight":"kg"}}`,
		`database/exec {"sql":"CREATE TABLE t (n, b); INSERT INTO t VALUES (42, x'00ff')"}`,
		`files/put {"path":"notes/private.txt","content":"kept\r\n"}`,
		`memory/add {"key":"roaster","body":"The roaster is a drum of 5 kg.","date":"2024-03"}`,
		`memory/add {"key":"roaster","body":"The roaster is a drum of 12 kg, run by C++ v1.10.","date":"2025-06-01"}`,
		`tasks/claim {"id":6,"assignee":"designer"}`,
		`docs/upsert {"key":"runbook","title":"Runbook of the shop"}`,
	} {
		r.run(append([]string{"call"}, strings.SplitN(line, " ", 2)...)...)
	}
	embedder := httptest.NewServer(http.HandlerFunc(embedAlike))
	defer embedder.Close()
	write("other.json", `{"domains": ["memory"], "embeddings": {"url": "`+embedder.URL+`", "model": "example"}, "mcpServers": {"up": {"command": "mcptest"}}}`)
	r.run("--config=other.json", "call", "memory/embed")
	saved := find(`"id": ?"(r[0-9a-f]+)"`, r.run("--config=other.json", "call", "up/rows", `{"bytes":60000}`))
	r.check(os.Remove(filepath.Join(r.dir, "other.json")))

	r.run("--config=config.json", "call", "files/put", `{"path":"a.txt","content":"first"}`)
	r.run("--config=config.json", "call", "files/edit", `{"path":"a.txt","old":"first","new":"second"}`)
	facts.Manifest = find(`"(rtp_\w+)"`, r.run("--config=config.json", "call", "files/roundtrip_start", `{"paths":["a.txt"]}`))
	write("project/lines.txt", "one\ntwo\nthree\nfour\nfive\n")
	started := r.run("--config=config.json", "call", "files/roundtrip_start", `{"paths":["lines.txt"]}`)
	facts.CopiedManifest = find(`"(rtp_\w+)"`, started)
	write("project/lines.txt", "ONE\ntwo\nthree\nfour\nfive\n")

	write("careful.json", `{"profiles": {"careful": {"ask": ["memory"]}}}`)
	facts.ApprovedCall = []string{"--config=careful.json", "--profile=careful", "call", "memory/add", `{"body":"Approved."}`}
	asked, _ := r.command(facts.ApprovedCall...).CombinedOutput()
	r.run("--config=careful.json", "approve", pendingID(t, string(asked)), "--yes")

	r.run("--config=config.json", "model", "init")
	facts.ChangeSet = find(`"id":"(\w+)"`, r.run("--config=config.json", "call", "model/change_set",
		`{"intent":"Tag the orders service","operations":[{"op":"create","at":"component/orders/metadata/tags/staged"}]}`))
	facts.Token = strings.TrimSpace(r.run("token", "create", "example", "--workspace", "default"))

	record := func(lines ...string) (replies []releaseReply) {
		for _, line := range lines {
			operation, params, _ := strings.Cut(line, " ")
			replies = append(replies, releaseReply{operation, params, r.read(operation, params)})
		}
		return replies
	}
	facts.Workspace = record(`projects/list {}`, `projects/get_tree {"key":"shop"}`,
		`memory/list {}`, `memory/list {"deleted":true}`, `memory/get {"id":3}`, `memory/history {"id":4}`, `memory/search {"query":"deploying"}`, `memory/search {"query":"東京"}`,
		`memory/get {"id":15}`, `memory/get {"id":16}`, `memory/history {"id":16}`, `memory/search {"query":"C++"}`,
		`tasks/list {}`, `tasks/get {"id":6}`, `tasks/get {"id":7}`, `tasks/history {"id":6}`,
		`docs/history {"id":"runbook"}`, `docs/get {"id":"runbook","version":2}`,
		`docs/get {"id":"runbook"}`, `docs/get {"id":"runbook","version":1}`, `docs/search {"query":"image"}`,
		`artifacts/get {"id":10}`, `artifacts/get {"id":11}`, `artifacts/search {"query":"arabica"}`,
		`hydration/identity_get {}`, `hydration/persona_get {}`, `hydration/preferences_get {}`,
		`database/query {"sql":"SELECT * FROM t"}`, `files/get {"path":"notes/private.txt"}`)
	facts.Others = record(`results/get {"id":"` + saved + `"}`)
	r.run("backup", "wicket.backup")
	facts.AuditHead = find(`([0-9a-f]{32,})`, r.run("audit", "--verify"))
	text, err := json.Marshal(facts, json.Deterministic(true), jsontext.Multiline(true))
	r.check(err)
	write("facts.json", string(text))

	file, err := os.OpenFile(filepath.Join("testdata", "releases", *newRelease+".zip"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	r.check(err)
	defer file.Close()
	archive := zip.NewWriter(file)
	r.check(archive.AddFS(os.DirFS(r.dir)))
	r.check(archive.Close())
}

// embedAlike is an embedding service that gives every text the same vector.
func embedAlike(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Input []string `json:"input"`
	}
	type embedding struct {
		Index     int       `json:"index"`
		Embedding []float32 `json:"embedding"`
	}
	var data []embedding
	_ = json.UnmarshalRead(io.LimitReader(r.Body, 1<<20), &request)
	for i := range request.Input {
		data = append(data, embedding{i, []float32{0.6, 0.8}})
	}
	_ = json.MarshalWrite(w, map[string][]embedding{"data": data})
}
