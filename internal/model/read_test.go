package model_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/model/pack/packtest"
	"wicket.example/wicket/internal/model/packs"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

func TestReadGivesWhatIsAsked(t *testing.T) {
	m := shop(t)
	names := func(kind, where string) string {
		return `{"at":"` + kind + `","detail":"minimal","where":{` + where + `}}`
	}
	for params, want := range map[string]string{
		`{}`: `"value":{"component":2,"resource":1,"system":2,"group":1}`,
		`{"at":"component/orders/spec/lifecycle"}`:                    `"value":"production"`,
		`{"at":"System/lab:trial/spec"}`:                              `"value":{"owner":"default/team"}`,
		`{"at":"component","limit":1}`:                                `"value":[{"name":"orders","spec/type":"service","spec/lifecycle":"production","spec/owner":"Team","spec/system":"shop"}],"total":2},"count":1,"next":"1"}`,
		`{"at":"component","cursor":"1","fields":["spec/type"]}`:      `"value":[{"name":"web","spec/type":"website"}],"total":2},"count":1}`,
		`{"at":"component/*/spec/owner/spec/type"}`:                   `{"name":"web","spec/owner/spec/type":"team"}`,
		`{"at":"resource/db/spec/type","detail":"full"}`:              `"position":"org/rest.yml:18:14"`,
		`{"at":"resource/db","detail":"full"}`:                        `"usedBy":["component/orders/spec/dependsOn/resource:db"]`,
		`{"at":["group/team/spec/type","group/taem"]}`:                `"values":{"group/team/spec/type":"team"},"missing":{"group/taem":"there is no group \"taem\"; did you mean team?"}`,
		names("system", ``):                                           `"value":["lab:trial","shop"]`,
		names("system", `"spec/owner":"team"`):                        `"value":["lab:trial","shop"]`,
		names("component", `"metadata/tags":"go"`):                    `"value":["orders"]`,
		names("component", `"spec/dependsOn":"component/orders"`):     `"value":["web"]`,
		names("component", `"spec/system":null`):                      `"value":["web"]`,
		names("component", `"spec/type":{"not":"web*"}`):              `"value":["orders"]`,
		names("component", `"spec/type":["a","website"],"name":"w*"`): `"value":["web"]`,
		names("component", `"spec/type":"none"`):                      `"value":[]},"count":0`,
	} {
		has(t, m.Text("read", params), want)
	}
	has(t, m.Fail("read", names("component", `"owner":"team"`), wicket.NotFound).Hint, "spec/owner")
	has(t, m.Fail("read", `{"at":"component/orders/spec/ownr"}`, wicket.NotFound).Hint, "owner")
	has(t, plant(t).Text("read", `{"at":"machine/line/parts","where":{"type/rate":50}}`), `"value":[{"name":"first","type":"pump"}]`)
}

func TestDiscoverDescribesKindsAndFields(t *testing.T) {
	m := plant(t)
	has(t, m.Text("discover", `{}`), "signal", "machine", "external")
	has(t, m.Text("discover", `{"at":"machine"}`), `"rate":"number in Hz"`, `["list by from,to",`, `"signal*":"→signal"`, "limit: lower it")
	has(t, m.Text("discover", `{"at":"machine/pump/ports/out/limits"}`), `"at":"machine/ports/limits"`, "list by field")
	has(t, m.Fail("discover", `{"at":"machine/prots"}`, wicket.NotFound).Hint, "ports")
}

func TestAnEditByHandIsSeenOnTheNextCall(t *testing.T) {
	m := shop(t)
	for _, kind := range []string{"aaaa", "bbbb", "cccc"} {
		m.Write("services.yaml", strings.Replace(orders, "type: service", "type: "+kind, 1))
		has(t, m.Text("read", `{"at":"component/orders/spec/type"}`), kind)
	}
	if err := os.Remove(filepath.Join(m.Dir, "services.yaml")); err != nil {
		t.Fatal(err)
	}
	m.Fail("read", `{"at":"component/orders"}`, wicket.NotFound)
}

func TestAnEditOfTheContractIsSeenOnTheNextCall(t *testing.T) {
	dir := t.TempDir()
	m := packtest.New(t, pack.Pack{Name: "own", Files: os.DirFS(dir)}, nil)
	contract := &packtest.Model{Client: m.Client, Dir: dir}
	contract.Write("pack.yaml", "format: 1\nkinds: {one: {}}\n")
	has(t, m.Text("discover", `{}`), `"one"`)
	contract.Write("pack.yaml", "format: 1\nkinds: {one: {layr: x}}\n")
	has(t, m.Fail("discover", `{}`, wicket.Unavailable).Message, "pack.yaml:2:15")
	contract.Write("pack.yaml", "format: 1\nkinds: {two: {}}\n")
	has(t, m.Text("discover", `{}`), `"two"`)
}

func TestValidateGivesEachFaultItsPlace(t *testing.T) {
	m := shop(t)
	m.Write("a.yaml", "\ufeff# é\r\n---\r\nx: [\r\n"+strings.ReplaceAll(entity("Group", "TEAM", "type: é, children: [nobody], size: 3")+entity("Widget", "w", ""), "\n", "\r\n"))
	has(t, m.Text("validate", `{}`), `"valid":false,"elements":6,"errors":4,"warnings":1`,
		`"rule":"syntax"`, `"rule":"unknown-kind"`, `the one at a.yaml:5:1, which is the one that the address means","file":"org/rest.yml","line":2`,
		`"at":"group/TEAM/spec/children/nobody"`, `"file":"a.yaml","line":9,"column":28`)
	has(t, m.Text("validate", `{"at":"component"}`), `"valid":true`)
	m.Dir = filepath.Join(m.Dir, "mistyped")
	served(m, packs.Backstage(), nil, "")().Fail("validate", `{}`, wicket.NotFound)
}

func TestImpactFollowsReferencesBackwards(t *testing.T) {
	m := shop(t)
	has(t, m.Text("impact", `{"at":"resource/db"}`), `[{"at":"component/orders","depth":1,"via":"spec/dependsOn"},`+
		`{"at":"component/web","depth":2,"via":"spec/dependsOn","on":"component/orders"}],"count":2`, "the first 1 refer to it directly")
	has(t, m.Text("impact", `{"at":"resource/db","detail":"full"}`), `"path":["component/web/spec/dependsOn","component/orders/spec/dependsOn"]`)
	has(t, plant(t).Text("impact", `{"at":"machine/pump/ports/out","depth":1}`), `"via":"alarms"`, `"via":"wires/first.out,drain/from"}],"count":2`)
}

func TestSeveralMissingAddressesShareOneHint(t *testing.T) {
	has(t, shop(t).Text("read", `{"at":["component/xxxxxx","component/yyyyyy"]}`), `there are orders, web"`, `there is no component \"yyyyyy\""`)
}

func TestFindAndMetrics(t *testing.T) {
	m := shop(t)
	has(t, m.Text("find", `{"query":"Orders"}`), `[{"at":"component/orders"},{"at":"component/web","field":"spec/dependsOn/`)
	has(t, m.Text("find", `{"query":"checkout go","kind":"component"}`), `"text":"Takes orders at the checkout."}],"count":1`)
	m.Change(op("create component/orders/spec/dependsOn/component:web"))
	has(t, m.Text("metrics", `{}`), `"references":9`, `"mostUsed":[{"at":"group/team","count":5}`, `"cycles":[{"count":2,"first":["component/orders","component/web"]}]`)
}

func TestDiffComparesMeaningWithARevisionOrAFolder(t *testing.T) {
	m := shop(t)
	copied := packtest.New(t, packs.Backstage(), m.Files())
	for _, args := range []string{"init -q", "add .", "-c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm first"} {
		if out, err := exec.Command("git", append([]string{"-C", m.Dir}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	m.Write("services.yaml", strings.NewReplacer("'production'", "production # now", "[go, rest]", "\n  - go\n  - rest").Replace(m.Files()["services.yaml"]))
	has(t, m.Text("diff", `{}`), `"count":0`)
	m.Change(ops("rename component/web site", "remove component/orders/metadata/tags/go")...)
	const want = `[{"op":"rename","at":"component/web","to":"site"},{"op":"remove","at":"component/orders/metadata/tags/go","before":"go"}]`
	has(t, m.Text("diff", `{"against":"HEAD"}`), want)
	has(t, m.Text("diff", map[string]string{"against": copied.Dir}), want)
	m.Fail("diff", `{"against":"--output=x"}`, wicket.NotFound)
	served(m, packs.Backstage(), nil, "")().Fail("diff", map[string]string{"against": copied.Dir}, wicket.Refused)
}

func TestBuildWritesDocsAndOverwritesOnlyItsOwn(t *testing.T) {
	m := served(shop(t), packs.Backstage(), dbtest.SQLite(t), "agent")()
	m.Change(op(`update component/web/metadata/description "<b>a | b</b>\n[x](y)"`))
	m.Text("build", `{}`)
	files := m.Files()
	has(t, files["build/README.md"], "| [component](component.md) | software | 2 |", "```mermaid")
	has(t, files["build/component.md"], `\<b\>a \| b\</b\> \[x\](y)`, "[resource:db](resource.md#db)", `["component/orders"]`)
	m.Change(ops("remove component/orders/spec/dependsOn", "remove resource/db")...)
	if m.Text("build", `{}`); m.Files()["build/resource.md"] != "" {
		t.Error("a page outlived its kind")
	}
	page := m.Files()["build/component.md"]
	m.Write("build/component.md", page+"A remark.\n")
	has(t, m.Fail("build", `{}`, wicket.Conflict).Message, "component.md", "edited")
	m.Write("build/component.md", strings.ReplaceAll(page, "\n", "\r\n"))
	m.Text("build", `{}`)
	m.Write("README.md", "mine")
	m.Fail("build", `{"out":"."}`, wicket.Conflict)
	m.Fail("build", `{"out":"../elsewhere"}`, wicket.Refused)
	m.Fail("build", `{"out":".git"}`, wicket.Refused)
	if err := os.Symlink(t.TempDir(), filepath.Join(m.Dir, "link")); err == nil {
		m.Fail("build", `{"out":"link/docs"}`, wicket.Refused)
	}
	m.Fail("build", `{"options":{"colour":"red"}}`, wicket.Invalid)
}

func TestOtherYAMLInTheFolderIsLeftAlone(t *testing.T) {
	m := shop(t)
	m.Write("deploy/charts/a.yaml", "{{ if }}\n: x\n\t")
	m.Write("NEAR.YAML", strings.Replace(entity("Domain", "typo", ""), "backstage.io", "backstage.oi", 1)+"---\nkind: Domain\nmetadata: {name: bare}\nspec: {owner: team}\n")
	m.Write(".wicketignore", "\ufeff# Helm\r\ncharts/\r\n")
	has(t, m.Text("validate", `{}`), `"errors":1,"warnings":1`, "apiVersion is missing", "this domain is no part of the model")
	for _, file := range []string{"charts/new.yaml", "deploy/charts/a.yaml", "mkdocs.yml/x.yaml"} {
		if faults := m.Refuse(`{"op":"create","at":"domain/d","file":"` + file + `","value":{"spec":{"owner":"team"}}}`); faults[0].Rule != "bad-file" {
			t.Errorf("%s gives %+v", file, faults)
		}
	}
}

func TestLongListsArePagedAndStillHaveNearNames(t *testing.T) {
	m, text := plant(t), "kind: signal\nname: wide\nfields:\n"
	for i := range 500 {
		text += fmt.Sprintf("  - {name: %c%d, note: %s}\n", 'a'+i%26, i, strings.Repeat("x", 1000))
	}
	m.Write("wide.yaml", text)
	has(t, m.Text("read", `{"at":"signal/wide"}`), `"fields":"(500 members: read signal/wide/fields)"`)
	has(t, m.Text("read", `{"at":"signal/wide/fields","cursor":"100"}`), `{"name":"w100"`, `"total":500},"count":30,"next":"130"`)
	m.Call.MaxTokens = 700
	has(t, m.Text("read", `{"at":"signal/wide/fields"}`), `"count":2,"next":"2"`)
	m.Call.MaxTokens = 200
	has(t, m.Text("read", `{"at":"signal/wide/fields"}`), `"count":1,"next":"1"`)
	has(t, m.Fail("read", `{"at":"signal/wide/fields/f4999"}`, wicket.NotFound).Hint, "did you mean f499")
}

func TestAnIgnoreFileMayBeUTF16(t *testing.T) {
	m := shop(t)
	m.Write("bad.yaml", "[")
	m.Write(".wicketignore", "\xff\xfe"+strings.Join(strings.Split("# note\rbad.*\r\n", ""), "\x00")+"\x00")
	has(t, m.Text("validate", `{}`), `"valid":true`)
}

func TestAPathGoesThroughAListOfReferences(t *testing.T) {
	m := shop(t)
	for _, path := range []string{"spec/dependsOn/spec/type", "spec/dependsOn/*/spec/type"} {
		has(t, m.Text("read", `{"at":"component","detail":"minimal","where":{"`+path+`":"database"}}`), `"value":["orders"]`)
	}
}
