package spec

import (
	"io/fs"
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/source/openapi/request"
)

const (
	seedOpenAPI = `{"openapi":"3.1.0","servers":[{"url":"https://{h}/v1","variables":{"h":{"default":"a"}}}],
"paths":{"/a/{id}/b?k={q}":{"parameters":[{"name":"id","in":"path","style":"matrix","explode":true}],
"post":{"operationId":"make","parameters":[{"name":"q","in":"query","style":"deepObject"},
{"name":"X-A","in":"header"},{"name":"c","in":"cookie","required":true,"schema":{"default":1}}],
"requestBody":{"content":{"multipart/form-data":{"schema":{"$ref":"#/components/schemas/A"}}}},
"responses":{"200":{"content":{"application/json":{"schema":{"items":{"$ref":"#/components/schemas/A"}}}}}}}}},
"components":{"securitySchemes":{"k":{"type":"apiKey","in":"query","name":"k"}},"schemas":{"A":{"allOf":[
{"properties":{"f":{"type":"string","format":"binary"},"n":{"enum":[1,null],"minimum":0}}},
{"oneOf":[{"$ref":"#/components/schemas/A"},{"additionalProperties":{"type":["string","null"]}}]}]}}}}`

	seedSwagger = `swagger: "2.0"
host: a
paths:
  /a/{id}.{q}:
    put: &put
      consumes: [application/x-www-form-urlencoded]
      parameters:
        - {name: id, in: path, type: array, collectionFormat: pipes, items: {type: integer}}
        - {name: f, in: formData, type: string}
    get: *put
`
)

// FuzzRead holds that each operation of any file has valid schemas and a name of its own,
// and that no value of an argument changes the host, the path's segments or another header.
func FuzzRead(f *testing.F) {
	for _, value := range []string{`"a/b?c#d"`, `["..",1]`, `{"a":{"b":"%2e"}}`, `"a\r\nHost: b"`, `"QQ=="`} {
		f.Add(seedOpenAPI, value)
		f.Add(seedSwagger, value)
	}
	address := &url.URL{Scheme: "file", Path: "/api"}
	f.Fuzz(func(t *testing.T, text, value string) {
		api, err := Read(address, func(wanted *url.URL) ([]byte, error) {
			if wanted.Path != address.Path {
				return nil, fs.ErrNotExist
			}
			return []byte(text), nil
		}, nil)
		if err != nil {
			return
		}
		argument := jsontext.Value(value)
		if argument.Compact() != nil {
			argument = rawjson.Quote(value)
		}
		named := map[string]bool{}
		for _, op := range api.Operations {
			if op.Name == "" || named[op.Name] {
				t.Errorf("the name %q is empty or taken", op.Name)
			}
			named[op.Name] = true
			summary := op.Summarize("api")
			for _, schema := range []jsontext.Value{summary.Input, summary.Output} {
				if schema != nil && (!schema.IsValid(rawjson.Lenient()) || strings.ContainsAny(string(schema), "\t\n")) {
					t.Errorf("the schema %q is not compact JSON", schema)
				}
			}
			var arguments []rawjson.Member
			for name := range rawjson.Members(rawjson.Get(summary.Input, "properties")) {
				arguments = append(arguments, rawjson.Member{Name: string(name), Value: argument})
			}
			checkRequest(t, &op.Plan, rawjson.Object(arguments...))
		}
	})
}

func checkRequest(t *testing.T, plan *request.Plan, arguments jsontext.Value) {
	built, err := plan.Build(arguments)
	if err != nil {
		return
	}
	sent, err := built.To(t.Context(), &url.URL{Scheme: "https", Host: "api.example", Path: "/v1"})
	if err != nil {
		return
	}
	path := sent.URL.EscapedPath()
	if sent.URL.Host != "api.example" || sent.URL.Fragment != "" || !strings.HasPrefix(path, "/v1/") {
		t.Errorf("%s leads to %s", arguments, sent.URL)
	}
	if strings.Count(path, "/") > strings.Count("/v1"+plan.Path, "/") {
		t.Errorf("%s makes %s of %s", arguments, path, plan.Path)
	}
	for _, parameter := range plan.Parameters {
		if parameter.In == request.InHeader && strings.ContainsAny(sent.Header.Get(parameter.Name), "\r\n") {
			t.Errorf("%s breaks the header %s", arguments, parameter.Name)
		}
	}
	if strings.ContainsAny(sent.Header.Get("Cookie"), "\r\n") {
		t.Errorf("%s breaks the cookies", arguments)
	}
}
