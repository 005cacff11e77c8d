package model_test

import (
	"testing"
	"testing/fstest"
	"time"

	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/model/pack/packtest"
	"wicket.example/wicket/internal/model/packs"
)

const pipelinePack = `format: 1
name: pipelines
identity: {group: {per: file}}
documents:
  - {files: ["*.ci.yml"], kind: pipeline, holds: {"*": job}}
kinds:
  pipeline:
    schema: {properties: {timeout: {type: integer}}}
  job:
    schema:
      $ref: schemas/ci.json#/definitions/job
      properties:
        needs: {items: {x-ref: {to: job, acyclic: true}}}
`

const pipelineSchema = "\ufeff" + `{"$schema": "http://json-schema.org/draft-07/schema#", "$id": "https://example.com/ci.json",
	"definitions": {"job": {"markdownDescription": "x", "required": ["run"], "additionalProperties": false, "properties": {
		"run": {"$ref": "text.yaml"},
		"needs": {"type": "array", "items": {"type": "string"}},
		"env": {"patternProperties": {"^(?!CI_)": {"type": "string"}}, "additionalProperties": false}}}}}`

func pipelines(t *testing.T) (*packtest.Model, fstest.MapFS) {
	folder := fstest.MapFS{
		"pack.yaml":         {Data: []byte(pipelinePack)},
		"schemas/ci.json":   {Data: []byte(pipelineSchema)},
		"schemas/text.yaml": {Data: []byte("{type: string, description: a command}\n")},
	}
	const jobs = "build: {run: make}\ntimeout: 5\ntest: {run: make test, needs: [build]}\n"
	return packtest.New(t, pack.Pack{Name: "pipelines", Files: folder}, map[string]string{"a.ci.yml": jobs, "b.ci.yml": jobs}), folder
}

func TestAPackTakesItsShapesFromAnExistingSchema(t *testing.T) {
	m, folder := pipelines(t)
	has(t, m.Text("discover", `{"at":"job"}`), `"run*":"string. a command"`, `"needs":"set of →job"`, `"env":"map of string"`)
	m.Stage(op(`update job/a.ci.yml:build/env/MODE "fast"`))
	for _, operation := range []string{`update job/a.ci.yml:build/env/CI_MODE "x"`, `update job/a.ci.yml:build/run 1`, `remove job/a.ci.yml:build/run`} {
		m.Refuse(op(operation))
	}
	folder["schemas/text.yaml"] = &fstest.MapFile{Data: []byte("{type: integer}\n"), ModTime: time.Now()}
	has(t, m.Text("validate", `{}`), `"errors":4`)
}

func TestEachFileCanBeANamespaceWithElementsAtItsTop(t *testing.T) {
	m, _ := pipelines(t)
	m.Change(series(`rename job/b.ci.yml:build make; create job/b.ci.yml:ship {"run":"x"}; update pipeline/b.ci.yml:b.ci.yml/timeout 9`)...)
	if got := m.Files()["b.ci.yml"]; got != "make: {run: make}\ntimeout: 9\ntest: {run: make test, needs: [make]}\nship:\n  run: x\n" {
		t.Errorf("got\n%s", got)
	}
	has(t, m.Files()["a.ci.yml"], "needs: [build]")
}

func TestBackstageTakesAPlaceholderInAnyField(t *testing.T) {
	const head = "---\napiVersion: backstage.io/v1alpha1\nkind: Component\n"
	m := packtest.New(t, packs.Backstage(), map[string]string{"a.yaml": entity("Group", "team", "type: team, children: {$json: c.json}") +
		head + "metadata: {name: a, tags: [{$text: x}, {$text: y}], links: [{$yaml: x}, {$yaml: y}], labels: {$yaml: l.yaml}}\nspec: {$yaml: s.yaml}\n" +
		head + "metadata: {name: b, annotations: {k: {$text: x}}}\nspec: {type: {$text: t}, lifecycle: l, owner: {$text: o}, dependsOn: [{$text: d}]}\n",
	})
	has(t, m.Text("validate", `{}`), `"elements":3,"errors":0,"warnings":0`)
	m.Stage(op(`update component/b/spec/lifecycle {"$text":"l.txt"}`))
	m.Refuse(op(`update component/b/spec/lifecycle {"$txet":"l.txt"}`))
	m.Refuse(op(`update component/b/spec/type/more "x"`))
	has(t, m.Stage(op(`rename group/team crew`)).Faults[0].Message, "component/a/spec, component/b/spec/owner")

	m.Write("b.yaml", head+"metadata: {$yaml: m.yaml}\nspec: {}\n")
	has(t, m.Text("validate", `{}`), `"errors":0,"warnings":1`)
}
