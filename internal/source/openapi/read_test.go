package openapi_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/source/openapi"
)

// unused is the address of an API that is never called.
const unused = "http://127.0.0.1:1"

func TestAnOperationHasItsEffectWordsAndSchemas(t *testing.T) {
	a := open(t, openapi.Config{Spec: sample("styles.yaml"), URL: unused})
	equal(t, a.Domains()[0].Description, "Styles")
	equal(t, a.operation("query").Effect, wicket.Read)
	bare := a.operation("delete_things_id_keys")
	equal(t, bare.Effect, wicket.Destructive)
	equal(t, bare.Description+"; "+bare.Keywords, "DELETE /things/{id}/keys; things keys")

	const fields = `"name":{"type":"string"},"size":{"type":["integer","null"]}`
	tree := a.operation("tree")
	if want := `{"type":"object","properties":{"id":{"type":"string"},` + fields; !strings.HasPrefix(string(tree.Schema()), want) {
		t.Errorf("the input is %s", tree.Schema())
	}
	equal(t, string(tree.OutputSchema()),
		`{"type":"object","properties":{"serial":{"type":"integer"},`+fields+`,"children":{"type":"array","items":{"type":"object"}}}}`)
}

func TestAFaultCostsOnlyItsOperation(t *testing.T) {
	a := open(t, openapi.Config{URL: unused, Spec: specOf(t, `paths:
  /lost: {get: {parameters: [$ref: "#/nowhere"]}}
  /round: {$ref: "#/paths/~1round"}
  /odd: {get: 3, put: {parameters: [{name: a, in: nowhere}]}, post: {parameters: [null]}}
  /sloppy/{forgotten}:
    get:
      operationId: same
      parameters:
        - {name: a, in: Query, required: "false", schema: {$ref: "#/gone"}}
        - {name: b, in: query, required: "true", schema: {type: string, enum: [1, true], required: true}}
        - {name: c, in: query, schema: {$ref: "#/paths/~1sloppy~1%7Bforgotten%7D/get/parameters/2/schema"}}
    put: {operationId: same}`)})
	equal(t, string(a.operation("same").Schema()), `{"type":"object","properties":{"forgotten":{"type":"string"},`+
		`"a":{},"b":{"type":"string","enum":["1","true"]},"c":{}},"required":["forgotten","b"]}`)
	equal(t, a.operation("same_2").Description, "PUT /sloppy/{forgotten}")
	equal(t, strings.Join(a.Status()[0].Faults, "\n"), `GET /lost is left out: a parameter: the reference "#/nowhere" leads nowhere
/round is left out: its references go round in a circle
GET /odd is left out: it is not an object
PUT /odd is left out: the parameter a is in "nowhere", which is no part of a request
POST /odd is left out: a parameter has no name
a schema takes any value: the reference "#/gone" leads nowhere`)
}

func TestWhatIsNoSpecSaysWhy(t *testing.T) {
	for text, want := range map[string]string{
		"": "empty", "# nothing": "empty", "<html>": "web page", `{"a":`: "not valid JSON", "a: [": "not valid YAML",
		`{"a":1}`: "no OpenAPI file", "[1]": "no OpenAPI file", "swagger: 1.2": "version", "openapi: 3.0.0": `give it as "url"`,
	} {
		a := open(t, openapi.Config{Spec: write(t, filepath.Join(t.TempDir(), "api"), text)})
		fails(t, a.Missing()["api"], want)
	}
}

func TestReferencesReachOnlyFilesBesideTheSpec(t *testing.T) {
	dir, other := t.TempDir(), serve(t, nil)
	write(t, filepath.Join(dir, "outside.yaml"), "get: {operationId: outside}")
	write(t, filepath.Join(dir, "my api", "paths", "a.yaml"), `get: {operationId: a, parameters: [$ref: "../common.json#/p"]}`)
	common := write(t, filepath.Join(dir, "my api", "common.json"), "\ufeff"+`{"p": {"name": "first", "in": "query"}}`)
	config := openapi.Config{URL: unused, Spec: write(t, filepath.Join(dir, "my api", "api.yaml"), `openapi: 3.0.0
paths: {/a: {$ref: paths/a.yaml}, /b: {$ref: ../outside.yaml}, /c: {$ref: "`+other.URL+`/c.yaml"}}`)}
	data := t.TempDir()
	a := openIn(t, data, config)
	equal(t, string(a.operation("a").Schema()), `{"type":"object","properties":{"first":{}}}`)
	equal(t, len(a.Domains()[0].Operations), 1)
	equal(t, len(a.Status()[0].Faults), 2)
	equal(t, len(other.take()), 0)
	equal(t, strings.Contains(strings.Join(a.Files(), "\n"), common), true)

	write(t, common, `{"p": {"name": "second one", "in": "query"}}`)
	equal(t, string(openIn(t, data, config).operation("a").Schema()), `{"type":"object","properties":{"second one":{}}}`)
}

func TestASavedCatalogSparesTheFetchUnlessItIsDamaged(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "openapi: 3.0.0\nservers: [{url: '/{v}', variables: {v: {default: 2}}}]\npaths: {/a: {get: {}}}")
	})
	dir, config := t.TempDir(), openapi.Config{Spec: s.URL + "/docs/api.yaml"}
	for _, fetches := range []int{1, 0} {
		equal(t, openIn(t, dir, config).Status()[0].Address, s.URL+"/2")
		equal(t, len(s.take()), fetches)
	}
	saved, _ := filepath.Glob(filepath.Join(dir, "catalogs", "*"))
	text, _ := os.ReadFile(saved[0])
	write(t, saved[0], strings.ReplaceAll(string(text), "GET", "PUT"))
	equal(t, openIn(t, dir, config).operation("get_a").Effect, wicket.Read)
	equal(t, len(s.take()), 1)
}

func TestAHugeSchemaIsShortAndGivesItsPartsOnRequest(t *testing.T) {
	specWith := func(help string) string {
		var text strings.Builder
		text.WriteString(`paths: {/a: {post: {requestBody: {content: {application/json: {schema: {$ref: "#/s0"}}}}}}}`)
		for depth := range 30 { // expanded, this would have 10^30 fields
			fmt.Fprintf(&text, "\ns%d:\n  properties:", depth)
			for i := range 10 {
				fmt.Fprintf(&text, "\n    f%d: {$ref: '#/s%d'}", i, depth+1)
			}
		}
		return specOf(t, text.String()+"\ns30: {type: string, description: "+help+"}")
	}
	a := open(t, openapi.Config{URL: unused, Spec: specWith("deepest")})
	op := a.operation("post_a")
	if len(op.Schema()) > 9000 || !strings.Contains(string(op.Schema()), "api/post_a#FIELD") {
		t.Fatalf("the schema is %s", op.Schema())
	}
	part, err := a.Part(t.Context(), "api", op, strings.Repeat("f3/", 30))
	equal(t, err, nil)
	equal(t, part, `{"type":"string","description":"deepest"}`)
	_, err = a.Part(t.Context(), "api", op, "f1/g")
	fails(t, err, "its fields are: f0, f1")

	// A lock compares definitions, and must notice what they do not show.
	changed := open(t, openapi.Config{URL: unused, Spec: specWith("changed")})
	equal(t, string(changed.operation("post_a").Definition) == string(op.Definition), false)
	_, err = changed.Part(t.Context(), "api", op, "f1")
	fails(t, err, "has changed")
}

func TestVariantsThatMultiplyAreNotAllVisited(t *testing.T) {
	text := `paths: {/a: {get: {parameters: [{name: a, in: query, schema: {$ref: "#/s0"}}]}}}`
	for depth := range 20 {
		text += fmt.Sprintf("\ns%d: {anyOf: [%s]}", depth, strings.Repeat(fmt.Sprintf("$ref: '#/s%d',", depth+1), 10))
	}
	a := open(t, openapi.Config{URL: unused, Spec: specOf(t, text+"\ns20: {}")})
	equal(t, strings.HasPrefix(string(a.operation("get_a").Schema()), `{"type":"object","properties":{"a":{}}`), true)
}

func TestTheVariantsOfABodyGiveOneSetOfArguments(t *testing.T) {
	a := open(t, openapi.Config{URL: unused, Spec: specOf(t, `paths:
  /a:
    post:
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - {required: [kind, size], properties: {kind: {const: box}, size: {type: integer}}}
                - {required: [kind], properties: {kind: {const: bag}}}
          multipart/form-data: {schema: {properties: {photo: {type: string, contentEncoding: binary}}}}`)})
	schema := string(a.operation("post_a").Schema())
	const start = `{"type":"object","properties":{"kind":{"anyOf":[{"enum":["box"]},{"enum":["bag"]}]},"size":{"type":"integer"},"photo":`
	if !strings.HasPrefix(schema, start) || !strings.HasSuffix(schema, `"required":["kind"]}`) {
		t.Error(schema)
	}
}
