package openapi_test

import (
	"mime"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/source/openapi"
	"wicket.example/wicket/internal/source/openapi/openapitest"
)

func TestTheOracleAcceptsEveryRequest(t *testing.T) {
	// The oracle's converter drops collectionFormat, and so misreads that operation when it has arguments.
	for name, onlyRequired := range map[string]bool{"styles.yaml": false, "swagger.json": true} {
		verdicts, err := openapitest.Judge(t.Context(), sample(name), t.TempDir(), onlyRequired)
		if err != nil || len(verdicts) < 4 {
			t.Fatalf("%s: %d operations, %v", name, len(verdicts), err)
		}
		for operation, err := range verdicts {
			if err != nil {
				t.Errorf("%s: %s: %v", name, operation, err)
			}
		}
	}
}

func TestRequestsAreAsTheFileSays(t *testing.T) {
	s := serve(t, nil)
	styles := open(t, openapi.Config{Spec: sample("styles.yaml"), URL: s.URL + "/v1/"})
	swagger := open(t, openapi.Config{Spec: sample("swagger.json"), URL: s.URL + "/v1"})
	const point = `{"x":1,"y":2}`
	for _, c := range []struct {
		api                   api
		name, arguments, want string
	}{
		{styles, "path_simple", `{"list":["a,b","c"],"object":P,"exploded":P}`, "GET /v1/simple/a%2Cb,c/x,1,y,2/x=1,y=2"},
		{styles, "label", `{"list":["a","b"],"exploded":P}`, "GET /v1/label/.a,b/.x=1.y=2"},
		{styles, "matrix", `{"one":5,"list":["a","b"],"exploded":P}`, "GET /v1/matrix/;one=5/;list=a;list=b/;x=1;y=2"},
		{styles, "query", `{"many":["a b","&"],"commas":["a","b"],"pipes":null}`, "GET /v1/query?many=a%20b&many=%26&commas=a,b"},
		{styles, "query", `{"pipes":["a","b"],"spaces":[1,2],"spread":P}`, "GET /v1/query?pipes=a%7Cb&spaces=1%202&x=1&y=2"},
		{styles, "query", `{"deep":P,"json":P}`, "GET /v1/query?deep%5Bx%5D=1&deep%5By%5D=2&json=%7B%22x%22%3A1%2C%22y%22%3A2%7D"},
		{styles, "clash", `{"id":"a","id_query":2,"requestBody":{"id":3}}`, `PUT /v1/things/a?id=2 application/json {"id":3}`},
		{styles, "tree", `{"id":"a","name":"<","size":12345678901234567890}`, `POST /v1/things/a application/json {"name":"<","size":12345678901234567890}`},
		{styles, "tree", `{"id":"a","name":"b","size":null}`, `POST /v1/things/a application/json {"name":"b","size":null}`},
		{styles, "delete_things_id", `{"id":"a/b?c#d"}`, "DELETE /v1/things/a%2Fb%3Fc%23d"},
		{styles, "form", `{"name":"a&b","points":[P],"meta":{}}`, "POST /v1/form application/x-www-form-urlencoded name=a%26b&points%5B0%5D%5Bx%5D=1&points%5B0%5D%5By%5D=2&meta="},
		{styles, "raw", `{"requestBody":{"base64":"AAE=","mediaType":"image/png"}}`, "PUT /v1/upload image/png \x00\x01"},
		{styles, "raw", `{"requestBody":"text"}`, "PUT /v1/upload application/octet-stream text"},
		{swagger, "lists", `{"multi":[1,2],"csv":[3,4]}`, "GET /v1/lists?multi=1&multi=2&csv=3,4"},
		{swagger, "add", `{"name":"Rex"}`, `POST /v1/pets application/json {"name":"Rex"}`},
		{swagger, "patch", `{"requestBody":{"a":null}}`, `PATCH /v1/pets application/merge-patch+json {"a":null}`},
		{swagger, "patch", `{"requestBody":[]}`, `PATCH /v1/pets application/json-patch+json []`},
	} {
		c.api.call(c.name, strings.ReplaceAll(c.arguments, "P", point))
		r := s.take()[0]
		equal(t, strings.TrimSpace(r.Method+" "+r.RequestURI+" "+r.Header.Get("Content-Type")+" "+r.body), c.want)
	}
}

func TestAMultipartBodyKeepsItsNamesAsText(t *testing.T) {
	s := serve(t, nil)
	a := open(t, openapi.Config{Spec: sample("styles.yaml"), URL: s.URL})
	a.call("upload", `{"file":{"filename":"a\"\r\nX: y.png","base64":"AAE="},"at":{"x":1,"y":2},"tags":["a","b"]}`)
	r := s.take()[0]
	_, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	const want = `--B
Content-Disposition: form-data; name="file"; filename="a%22%0D%0AX: y.png"
Content-Type: image/png

` + "\x00\x01" + `
--B
Content-Disposition: form-data; name="at"
Content-Type: application/json

{"x":1,"y":2}
--B
Content-Disposition: form-data; name="tags"

a
--B
Content-Disposition: form-data; name="tags"

b
--B--
`
	equal(t, strings.NewReplacer(parameters["boundary"], "B", "\r\n", "\n").Replace(r.body), want)
}

func TestWhatIsNotDataIsRefusedUnsent(t *testing.T) {
	s := serve(t, nil)
	a := open(t, openapi.Config{Spec: sample("styles.yaml"), URL: s.URL})
	for id, want := range map[string]string{
		"": "cannot be empty", ".": "cannot be empty", "..": "cannot be empty", "/": "cannot be empty",
		"a/../b": "cannot be empty", `..\b`: "cannot be empty", "%2e%2e": "cannot be empty", "..;a": "cannot be empty",
		"all": "another operation", "ALL": "another operation", "1/keys": "another operation", "1/keys/": "another operation",
	} {
		_, err := a.try("delete_things_id", `{"id":`+string(rawjson.Quote(id))+`}`)
		fails(t, err, want)
	}
	_, err := a.try("query", `{"mnay":["a"]}`)
	fails(t, err, "mnay: not a parameter")
	_, err = a.try("upload", `{"file":{"path":"notes.txt"}}`)
	fails(t, err, "either text or base64")
	_, err = a.try("raw", `{"requestBody":{"text":"","mediaType":"a/b\r\nX: y"}}`)
	fails(t, err, "mediaType")
	equal(t, len(s.take()), 0)
}

func TestASlashIsDataUnlessItLeadsToAnotherOperation(t *testing.T) {
	a := open(t, openapi.Config{URL: serve(t, nil).URL, Spec: specOf(t, `paths:
  /r/{repo}: {get: {operationId: repo}}
  /r/{repo}/files/{path}: {get: {operationId: file}}
  /r/{repo}/issues/open/mine: {get: {operationId: issues}}
  /p/{owner}: {get: {operationId: packages}}
  /p/{owner}/{name}: {get: {}}`)})
	equal(t, a.call("file", `{"repo":"a","path":"docs/b/c.md"}`), "HTTP 200 OK")
	equal(t, a.call("issues", `{"repo":"group/a"}`), "HTTP 200 OK")
	for name, arguments := range map[string]string{
		"repo": `{"repo":"a/files/b/c"}`, "issues": `{"repo":"a/files"}`, "packages": `{"owner":"a/b"}`,
	} {
		_, err := a.try(name, arguments)
		fails(t, err, "another operation")
	}
}

func TestAnyTextArrivesInItsOwnPlaceOrIsRefused(t *testing.T) {
	s := serve(t, nil)
	a := open(t, openapi.Config{URL: s.URL, Spec: specOf(t, `paths:
  "/é [1]/{p}/end":
    get: {operationId: get, parameters: [{name: q, in: query}, {name: H, in: header}, {name: c, in: cookie}]}`)})
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("ab/\\.%2e?#&=;, é{}@:\"\r\n")), 1, 6, -1).Draw(t, "text")
		if _, err := a.try("get", strings.ReplaceAll(`{"p":T,"q":T,"H":T,"c":T}`, "T", string(rawjson.Quote(text)))); err != nil {
			if len(s.take()) > 0 || !strings.ContainsAny(text, "/\\.%\r\n") {
				t.Fatal(err)
			}
			return
		}
		r := s.take()[0]
		segments := strings.Split(r.URL.EscapedPath(), "/")
		inPath, _ := url.PathUnescape(segments[2])
		isWhole := inPath == text && r.URL.Query().Get("q") == text && r.Header.Get("H") == strings.TrimSpace(text)
		if !isWhole || len(segments) != 4 || len(r.URL.Query()) != 1 || len(r.Cookies()) != 1 {
			t.Fatalf("%s %v", r.RequestURI, r.Header)
		}
	})
}
