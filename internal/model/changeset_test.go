package model_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/change"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/model/pack/packtest"
	"wicket.example/wicket/internal/model/packs"
)

func TestEachOperationChangesJustItsLines(t *testing.T) {
	for _, c := range []struct {
		model     func(*testing.T) *packtest.Model
		ops, want string
	}{
		{shop, `update component/ORDERS/spec/lifecycle "deprecated"`, "-  lifecycle: 'production'\n+  lifecycle: 'deprecated'\n"},
		{shop, `update component/orders {"spec":{"type":"library","system":null}}`, "-  type: service\n+  type: library\n-  system: shop\n"},
		{shop, `create component/orders/metadata/tags/sql; remove component/orders/metadata/tags/go`, "-  tags: [go, rest]\n+  tags: [rest, sql]\n"},
		{shop, `create component/orders/spec/dependsOn "system:shop"`, "+    - system:shop\n"},
		{shop, `remove component/orders/spec/dependsOn/Resource:default/db`, "-  dependsOn:\n-    - resource:db\n+  dependsOn: []\n"},
		{shop, `update component/orders/metadata/annotations/example.com/id "7"`, "+  annotations:\n+    example.com/id: \"7\"\n"},
		{shop, `create component/web/metadata/links {"title":"Docs","url":"https://example.com/a"}`, "+  links:\n+    - url: https://example.com/a\n+      title: Docs\n"},
		{shop, `update component/web/metadata/title "Web"; create component/web/metadata/tags/js`, "+  title: Web\n+  tags:\n+    - js\n"},
		{shop, `create group/ops {"spec":{"type":"team"}}`, "+---\n+apiVersion: backstage.io/v1alpha1\n+kind: Group\n+metadata:\n+  name: ops\n+spec:\n+  type: team\n+  children: []\n"},
		{shop, `rename component/orders checkout`, "-  name: orders   # the busiest\n+  name: checkout   # the busiest\n" +
			"-spec: {type: website, lifecycle: experimental, owner: team, dependsOn: ['component:default/orders']}\n" +
			"+spec: {type: website, lifecycle: experimental, owner: team, dependsOn: ['component:default/checkout']}\n"},
		{shop, `rename resource/db lab:db`, "-spec: {type: database, owner: team}\n+  namespace: lab\n+spec: {type: database, owner: default/team}\n-    - resource:db\n+    - resource:lab/db\n"},
		{shop, `update component:default/orders {"metadata":{"labels":{"a":null,"b":"c"}}}`, "+  labels:\n+    b: c\n"},
		{shop, `create component/web/metadata/links/https://example.com/a/ {"title":"Docs"}`, "+  links:\n+    - url: https://example.com/a/\n+      title: Docs\n"},
		{shop, `rename system:lab/trial default/trial2`, "-  name: trial\n-  namespace: lab\n+  name: trial2\n+  namespace: default\n"},
		{plant, `create signal/flow/fields/peak {"max":20}`, "+  - {name: peak, max: 20}\n"},
		{plant, `update signal/flow/samples [1,2]; create signal/flow/samples 3; update signal/flow/samples/0 0.5`, "+samples:\n+  - 0.5\n+  - 2\n+  - 3\n"},
		{plant, `create signal/flow/fields "{\"name\":\"7\"}"; update signal/flow/fields/7/max "7"`, "+  - {name: \"7\", max: 7}\n"},
		{plant, `create machine/line/wires/drain,first.out`, "+  - {from: drain, to: first.out}\n"},
		{plant, `rename machine/pump/ports/out exit`, "-  out:\n+  exit:\n-alarms: [out.mean]\n+alarms: [exit.mean]\n-  - {from: first.out, to: drain}\n+  - {from: first.exit, to: drain}\n"},
		{plant, `rename machine/line/parts/first main`, "-  - {name: first, type: pump}\n+  - {name: main, type: pump}\n" +
			"-  - {from: first.out, to: drain}\n+  - {from: main.out, to: drain}\n-  north.first: cellar\n+  north.main: cellar\n"},
		// The alarm names a limit, which is named after the field.
		{plant, `rename signal/flow/fields/mean avg`, "-  - {name: mean, max: 10}\n+  - {name: avg, max: 10}\n" +
			"-      - {field: mean, value: 8}\n-alarms: [out.mean]\n+      - {field: avg, value: 8}\n+alarms: [out.avg]\n"},
	} {
		t.Run(c.ops, func(t *testing.T) {
			m := c.model(t)
			if got := changedLines(m.Change(ops(strings.Split(c.ops, "; ")...)...).Diff); got != c.want {
				t.Errorf("got\n%swant\n%s", got, c.want)
			}
			has(t, m.Text("validate", `{}`), `"errors":0,"warnings":0`)
		})
	}
}

func TestARefusalNamesEachFaultWithItsOperationAndRepair(t *testing.T) {
	type row struct{ op, rule, at, says string }
	check := func(m *packtest.Model, rows []row) {
		before := m.Files()
		var operations []string
		for _, r := range rows {
			operations = append(operations, op(r.op))
		}
		faults := m.Refuse(operations...)
		if len(faults) != len(rows) {
			t.Fatalf("got %d faults: %+v", len(faults), faults)
		}
		for i, f := range faults {
			if r := rows[i]; f.Operation != i+1 || f.Rule != r.rule || f.Address != r.at || f.Hint == "" || !strings.Contains(f.Message+f.Hint, r.says) {
				t.Errorf("%s gives operation %d, %+v", r.op, f.Operation, f.Fault)
			}
		}
		unchanged(t, m, before)
	}
	check(shop(t), []row{
		{`update component/orders/metadata/tags ["sql"]`, "whole-list", "component/orders/metadata/tags", `{"op":"create","at":"component/orders/metadata/tags/sql"}`},
		{`remove resource/db`, "still-referenced", "resource/db", "component/orders/spec/dependsOn/resource:db"},
		{`update component/web/spec/owner "taem"`, "broken-reference", "component/web/spec/owner", "did you mean team?"},
		{`update component/web/spec/lifecyle "x"`, "unknown-field", "component/web/spec/lifecyle", "did you mean lifecycle?"},
		{`update system/shop/owner "team"`, "unknown-field", "system/shop/owner", "did you mean spec/owner?"},
		{`update component/ordrs/spec/type "x"`, "not-found", "component/ordrs/spec/type", "did you mean orders?"},
		{`create componnt/x`, "not-found", "componnt/x", "did you mean component?"},
		{`create system/SHOP`, "exists", "system/shop", "update it"},
		{`create component/orders/metadata/tags/go`, "exists", "component/orders/metadata/tags/go", "update it"},
		{`create domain/d {"spec":{}}`, "required", "domain/d/spec/owner", "give a reference to group|user:NAME"},
		{`create domain/e`, "required", "domain/e/spec", "an object with owner (a reference"},
		{`update component/orders/spec/type ""`, "schema", "component/orders/spec/type", "service, website"},
		{`update component/orders/spec/providesApis "x"`, "type", "component/orders/spec/providesApis", "a list, each member a reference to api"},
		{`update component/orders/metadata/labels {"a b":"c"}`, "pattern", "component/orders/metadata/labels/a b", "it must match"},
		{`update component/web/spec.type "x"`, "unknown-field", "component/web/spec.type", "did you mean spec/type?"},
		{`update system/lab/trial/spec/type "x"`, "not-found", "system/lab/trial/spec/type", "did you mean system/lab:trial?"},
		{`update component/web/metadata/title 1e999`, "bad-operation", "component/web/metadata/title", "too large"},
		{`update group/team/spec/type 5`, "type", "group/team/spec/type", "quotes"},
		{`update group/team/metadata/name "x"`, "identity", "group/team", "use rename"},
		{`remove system/lab:trial/metadata/namespace`, "identity", "system/lab:trial", "use rename"},
		{`rename component/web orders`, "exists", "component/web", "not free"},
		{`create component/web/spec/dependsOn/orders2`, "broken-reference", "component/web/spec/dependsOn/orders2", "needs its kind"},
		{`update group/team/spec/parent "team"`, "cycle", "group/team/spec/parent", "team → team"},
		{`add component/web`, "bad-operation", "component/web", "use create"},
		{`remove component/orders/metadata/tags "go"`, "bad-operation", "component/orders/metadata/tags", "takes no value"},
	})
	check(plant(t), []row{
		{`update signal/flow/unit "m"`, "immutable", "signal/flow/unit", "cannot change"},
		{`update machine/pump/ports/out/limits/mean/value 11`, "limit", "machine/pump/ports/out/limits/mean", "11 is over"},
		{`remove machine/line/ports/drain`, "still-referenced", "machine/line/ports/drain", "wires/first.out,drain/to"},
		{`create machine/site/rooms/north.last "attic"`, "broken-reference", "machine/site/rooms/north.last", `no "last" in machine/line/parts`},
		{`create signal/flow/fields/a {"name":"b"}`, "identity", "signal/flow/fields/a", `names the member "b"`},
	})
}

func TestTwentyThreeOperationsCommitTogetherOrNotAtAll(t *testing.T) {
	m := shop(t)
	before := m.Files()
	// The order of removals does not matter.
	operations := ops("remove resource/db", "remove system/shop", "remove component/orders", "remove component/web", "remove system/lab:trial")
	for i := range 18 {
		operations = append(operations, op(fmt.Sprintf(`create component/c%d {"spec":{"type":"service","lifecycle":"new","owner":"team","dependsOn":["component:c%d"]}}`, i, (i+1)%18)))
	}
	if faults := m.Refuse(append(operations[:23:23], op("remove group/team"))...); faults[0].Rule == "" {
		t.Fatal(faults)
	}
	staged := m.Stage(operations...)
	unchanged(t, m, before)
	if len(staged.Delta) != 23 || m.Commit(staged.ID) != pack.Committed {
		t.Fatalf("%+v", staged)
	}
	has(t, m.Text("read", `{}`), `"value":{"component":18,"group":1}}`)
	has(t, m.Files()["services.yaml"], "# The shop's services.\n---\n")
}

func TestOnlyNewErrorsBlockAChange(t *testing.T) {
	m := shop(t)
	m.Write("old.yaml", entity("Component", "old", "type: service, owner: gone, tier: 1")+"---\nbroken: [\n")
	m.Change(ops(`update component/old/spec/tier 2`, `rename component/old older`, `rename component/older old-one`, `update component/web/spec/tier 3`)...)
	has(t, m.Files()["old.yaml"], "name: old-one\nspec: {type: service, owner: gone, tier: 2}\n---\nbroken: [\n")
	if faults := m.Refuse(op(`update component/old-one/spec/owner "gone2"`)); faults[0].Rule != graph.BrokenReference {
		t.Errorf("another wrong value gives %+v", faults)
	}
}

func TestAnOldBadKeyKeepsItsPlaceAndBlocksNothing(t *testing.T) {
	m := shop(t)
	m.Write("old.yaml", strings.Replace(entity("Resource", "r", "type: t, owner: team"), "name: r", "name: r\n  labels: {a b: c}\n  title: T", 1))
	// The validator visits an object's fields in a random order.
	for i := range 10 {
		m.Change(op(fmt.Sprintf(`update resource/r/spec/type "t%d"`, i)))
		has(t, m.Text("validate", `{}`), `"at":"resource/r/metadata/labels/a b"`)
	}
}

func TestAnElementThatIsCreatedAgainKeepsItsPlaceAndComments(t *testing.T) {
	m := shop(t)
	const text = "# Ours.\napiVersion: backstage.io/v1alpha1\nkind: Resource\nspec:\n  owner: 'team' # for now\n  type: cache\nmetadata:\n  name: r\n  tags:\n    - a # first\n    - b\n"
	m.Write("r/catalog-info.yaml", text)
	m.Change(ops("remove resource/r", `create resource/r {"metadata":{"tags":["a","c"]},"spec":{"type":"queue","owner":"team"}}`)...)
	if got := m.Files()["r/catalog-info.yaml"]; got != strings.NewReplacer("cache", "queue", "- b", "- c").Replace(text) {
		t.Errorf("got %q", got)
	}
}

func TestARenameReachesTheEntityThatHoldsAnothersDocs(t *testing.T) {
	m := shop(t)
	m.Change(op(`update component/web/metadata/annotations/backstage.io/techdocs-entity "system:default/shop"`))
	has(t, m.Change(op("rename system/shop store")).Diff, "+    backstage.io/techdocs-entity: system:default/store")
}

func TestTemplatesAreNeitherElementsNorErrors(t *testing.T) {
	m := shop(t)
	m.Write("skeleton/a.yaml", entity("Domain", "${{ values.name }}", "owner: team")+entity("Domain", "${{ values.name }}-2", "owner: team"))
	m.Write("chart/b.yaml", "kind: Service\n{{- if .Values.shop }}\nname: shop\n{{- end }}\n")
	m.Write("skeleton/c.yaml", "name: shop\n{% if x %}\n")
	has(t, m.Text("validate", `{}`), `"errors":0,"warnings":4`)
	if diff := m.Change(ops(`create domain/d {"spec":{"owner":"team"}}`, "rename system/shop store")...).Diff; strings.Contains(diff, "skeleton") {
		t.Errorf("a template was edited:\n%s", diff)
	}
	m.Write("template.yaml", "kind: Template\nsteps: [${{ parameters.name }}\n")
	has(t, m.Text("validate", `{}`), `"errors":1`)
}

func TestARenameIsRefusedWhileAnUnreadableFileMayReferToIt(t *testing.T) {
	m := shop(t)
	m.Write("bad.yaml", "spec:\n\tsystem: shop\n")
	if faults := m.Refuse(op("rename system/shop store")); faults[0].Rule != "unreadable" || !strings.Contains(faults[0].Message, "bad.yaml") {
		t.Errorf("got %+v", faults)
	}
}

func TestExternalsAreDeclaredAndGuardedLikeElements(t *testing.T) {
	m := shop(t)
	m.Change(ops(`create external/group:lab/*`, `create external/resource:s3 {"note":"in AWS"}`, `update component/web/spec/owner "lab/anyone"`, `create component/web/spec/dependsOn/resource:default/S3`)...)
	if got := m.Files()["wicket-externals.yaml"]; got != "external: group:lab/*\n---\nexternal: resource:s3\nnote: in AWS\n" {
		t.Errorf("got %q", got)
	}
	has(t, m.Refuse(op("remove external/group:lab~1*"))[0].Message, "component/web/spec/owner")
	has(t, m.Change(op("rename external/resource:s3 resource:aws/store")).Diff, "dependsOn: ['component:default/orders', 'resource:aws/store']")
	m.Change(op("create external/*"))
	if faults := m.Refuse(op("remove resource/db")); faults[0].Rule != "still-referenced" {
		t.Errorf("a pattern covers up a removal: %+v", faults)
	}
	m.Change(ops("remove resource/db", "create external/resource:db")...)
}

func TestAnEditThatWouldChangeAnAliasIsRefused(t *testing.T) {
	m := shop(t)
	m.Write("alias.yaml", strings.Replace(entity("Resource", "r", "type: *t, owner: team"), "name: r", "name: r\n  title: &t cache", 1))
	if faults := m.Refuse(op(`update resource/r/metadata/title "Cache"`)); faults[0].Rule != "alias" || faults[0].Operation != 1 {
		t.Errorf("got %+v", faults)
	}
}

func TestAnEditCannotTakeAnElementOutOfTheModel(t *testing.T) {
	if faults := shop(t).Refuse(op(`update component/web/apiVersion "v1"`)); faults[0].Rule != "identity" || faults[0].Address != "component/web/apiVersion" {
		t.Errorf("got %+v", faults)
	}
}

func TestNewElementsStayInsideTheModel(t *testing.T) {
	m := shop(t)
	for _, file := range []string{"../x.yaml", "/tmp/x.yaml", ".github/x.yaml", "x.txt", "mkdocs.yml", `a\..\..\x.yaml`} {
		if faults := m.Refuse(fmt.Sprintf(`{"op":"create","at":"domain/d","file":%q,"value":{"spec":{"owner":"team"}}}`, file)); faults[0].Rule != "bad-file" {
			t.Errorf("%s gives %+v", file, faults)
		}
	}
	m = plant(t)
	m.Change(op("create machine/..~1..~1up"))
	if files := m.Files(); files["machine/_.._.._up.yaml"] == "" {
		t.Errorf("got %q", files)
	}
}

func TestAFileNamedAfterItsElementFollowsIt(t *testing.T) {
	m := plant(t)
	before := m.Files()
	m.Change(op(`create machine/fan {"rate":5}`))
	m.Change(op("rename machine/fan blower"))
	if files := m.Files(); len(files) != 2 || files["machine/blower.yaml"] != "kind: machine\nname: blower\nrate: 5\n" {
		t.Errorf("got %q", files)
	}
	m.Change(op("remove machine/blower"))
	unchanged(t, m, before)
}

func TestAChangeThatChangesNothingNeedsNoReview(t *testing.T) {
	if got := shop(t).Stage(op(`update component/orders/spec/type "service"`)); got.Status != pack.Committed || got.ID != "" {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyCreatesGoWithoutABaseline(t *testing.T) {
	m := shop(t)
	m.Text("change_set", `{"operations":[`+op("create component/web/metadata/tags/js")+`]}`)
	has(t, m.Fail("change_set", `{"operations":[`+op("remove component/web")+`]}`, wicket.Invalid).Message, "baseline")
}

// Whatever is accepted leaves a valid model, and has a diff that git can apply.
func TestRandomChangeSetsKeepTheModelValid(t *testing.T) {
	c, err := packs.Backstage().Contract()
	if err != nil {
		t.Fatal(err)
	}
	files := shop(t)
	files.Write("services.yaml", strings.TrimSpace(strings.ReplaceAll(files.Files()["services.yaml"], "\n", "\r\n")))
	m, random, accepted := graph.New(c, graph.Code{}, nil).With(files.Files()), rand.New(rand.NewPCG(1, 1)), 0
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var patch strings.Builder
	for range 600 {
		var operations []change.Operation
		for range 1 + random.IntN(3) {
			name, other := pick("orders", "web", "a", "b", "lab:c"), pick("orders", "web", "a", "b", "lab:c")
			at, reference := "component/"+name, "component:"+strings.TrimPrefix(strings.Replace("default/"+other, "default/lab:", "lab/", 1), pick("default/", ""))
			operations = append(operations, []change.Operation{
				{Op: change.Create, At: at, Value: []byte(`{"spec":{"type":"t","lifecycle":"l","owner":"default/team"}}`)},
				{Op: change.Remove, At: at},
				{Op: change.Rename, At: at, To: pick("default:", "") + other},
				{Op: pick(change.Create, change.Remove), At: at + "/spec/dependsOn/" + reference},
				{Op: change.Update, At: at + "/metadata/description", Value: []byte(pick(`"a\nb\n"`, `"c"`, `null`))},
			}[random.IntN(5)])
		}
		staged, faults := change.Stage(m, operations, false)
		for _, f := range faults {
			if f.Rule == "layout" {
				t.Fatalf("%+v cannot be written", operations)
			}
		}
		if faults != nil {
			continue
		}
		if m, accepted = staged.Model, accepted+1; len(m.Faults()) > 0 {
			t.Fatalf("%+v leaves %v", operations, m.Faults())
		}
		for _, f := range staged.Files {
			patch.WriteString(f.Diff)
		}
	}
	if accepted < 50 {
		t.Fatalf("only %d were accepted", accepted)
	}
	apply := exec.Command("git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn")
	apply.Dir, apply.Stdin, apply.Env = files.Dir, strings.NewReader(patch.String()), append(os.Environ(), "GIT_DIR=none")
	if out, err := apply.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, f := range m.Files {
		if files.Files()[f.Path] != f.Text {
			t.Errorf("the diffs do not lead to %s", f.Path)
		}
	}
}

func TestARenameIsRefusedWhileAFileCannotBeSearched(t *testing.T) {
	m := shop(t)
	m.Write("utf16.yaml", "\xff\xfe"+strings.Join(strings.Split("owner: team\n", ""), "\x00")+"\x00")
	has(t, m.Refuse(op("rename group/team crew"))[0].Message, "utf16.yaml")
	sparse(m, "utf16.yaml", 1<<30)
	has(t, m.Refuse(op("rename group/team crew"))[0].Message, "utf16.yaml")
}

func TestASecondDefinitionIsNamedWhereTheFirstIsUsed(t *testing.T) {
	m := shop(t)
	m.Write("zz.yaml", entity("Resource", "DB", "type: queue, owner: team"))
	has(t, m.Text("read", `{"at":"resource/db/spec/type"}`), `"database"`, "defined again at zz.yaml:2:1")
	staged := m.Change(op(`update resource/db/spec/type "cache"`))
	wantRules(t, staged.Faults, "duplicate")
	m.Change(op("rename resource/db store"))
	has(t, m.Text("read", `{"at":"resource/db/spec/type"}`), `"queue"`)
}

func TestARenameFindsTheReferencesOfEarlierOperations(t *testing.T) {
	m := shop(t)
	m.Write("old.yaml", entity("Resource", "old", "type: queue, owner: team, system: gone, tier: 1"))
	m.Change(ops("rename resource/old older", `create resource/new {"spec":{"type":"queue","owner":"team"}}`, `update resource/db/spec/system "shop"`,
		"rename group/team crew", "rename system/shop store", "rename group/crew squad", "rename resource/older oldest")...)
	has(t, m.Text("read", `{"at":"resource","fields":["spec/owner","spec/system"]}`),
		`{"name":"db","spec/owner":"squad","spec/system":"store"},{"name":"new","spec/owner":"squad"},{"name":"oldest","spec/owner":"squad","spec/system":"gone"}`)
}
