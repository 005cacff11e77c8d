// Package openapitest judges the requests of an API's operations by kin-openapi, which shares no code with Wicket.
package openapitest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/validate"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/source/openapi"
	"wicket.example/wicket/internal/source/openapi/request"
)

// A Recorder is an API whose calls go to a server on loopback, which hands their requests back.
type Recorder struct {
	// Operations are by "METHOD /path".
	Operations map[string]*wicket.Operation

	source   *openapi.Source
	server   *httptest.Server
	requests chan *http.Request
}

// Record reads the file at a path. dir is a data folder.
func Record(ctx context.Context, path, dir string) (*Recorder, error) {
	r := &Recorder{Operations: map[string]*wicket.Operation{}, requests: make(chan *http.Request, 1)}
	r.server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, received *http.Request) {
		body, _ := io.ReadAll(received.Body) // a short one is refused later
		kept := received.Clone(ctx)
		kept.Body = io.NopCloser(bytes.NewReader(body))
		r.requests <- kept
	}))
	r.source = openapi.New([]openapi.Config{{Name: "api", Spec: path, URL: r.server.URL}}, openapi.Options{Dir: dir})
	if status := r.source.Check(ctx, "api"); status.Err != nil {
		r.Close()
		return nil, status.Err
	}
	for _, op := range r.source.Domains()[0].Operations {
		r.Operations[op.Description[strings.LastIndex(op.Description, "\n")+1:]] = op
	}
	return r, nil
}

// Close ends the server.
func (r *Recorder) Close() {
	r.source.Close()
	r.server.Close()
}

// Call checks arguments as dispatch does, runs the operation, and returns its request.
func (r *Recorder) Call(ctx context.Context, op *wicket.Operation, arguments map[string]any) (*http.Request, error) {
	text, err := json.Marshal(arguments)
	if err != nil {
		return nil, err
	}
	text = validate.Coerce(op.Schema, text)
	if err := validate.Compile(op.Schema()).Check(text); err != nil {
		return nil, fmt.Errorf("the arguments are refused: %w", err)
	}
	run, err := op.Bind(text)
	if err != nil {
		return nil, fmt.Errorf("the arguments are refused: %w", err)
	}
	if _, err := run(ctx, &wicket.Call{}); err != nil {
		return nil, err
	}
	return <-r.requests, nil
}

// Takes reports whether an operation has an argument.
func Takes(op *wicket.Operation, argument string) bool {
	return rawjson.Get(op.Schema(), "properties", argument) != nil
}

// Judge calls each operation that the oracle finds in a file, with arguments made from the oracle's schemas: all
// that it can make, or else only the required ones.
// It returns by "METHOD /path" why a request was not accepted, or nil.
func Judge(ctx context.Context, path, dir string, onlyRequired bool) (map[string]error, error) {
	document, err := load(path)
	if err != nil {
		return nil, fmt.Errorf("the oracle cannot read it: %w", err)
	}
	r, err := Record(ctx, path, dir)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	verdicts := map[string]error{}
	for template, item := range document.Paths.Map() {
		for method, described := range item.Operations() {
			route := &routers.Route{Spec: document, Path: template, PathItem: item, Method: method}
			route.Operation = described
			verdicts[method+" "+template] = r.judge(ctx, route, generator{onlyRequired})
		}
	}
	return verdicts, nil
}

func load(path string) (*openapi3.T, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if rawjson.Get(data, "swagger") == nil {
		return openapi3.NewLoader().LoadFromData(data)
	}
	var old openapi2.T
	if err := json.Unmarshal(data, &old); err != nil {
		return nil, err
	}
	// Only requests are judged, and the converter refuses the sloppy replies of real files.
	old.Responses = nil
	for _, item := range old.Paths {
		for _, op := range item.Operations() {
			op.Responses = nil
		}
	}
	return openapi2conv.ToV3(&old)
}

func (r *Recorder) judge(ctx context.Context, route *routers.Route, g generator) error {
	op := r.Operations[route.Method+" "+route.Path]
	if op == nil {
		return fmt.Errorf("%s is left out", route.Path)
	}
	sent, err := r.Call(ctx, op, g.arguments(route, op))
	if err != nil {
		return err
	}
	route.Operation = asDeepObjects(*route.Operation, sent)
	return openapi3filter.ValidateRequest(ctx, &openapi3filter.RequestValidationInput{
		Request:    sent,
		PathParams: PathValues(route.Path, sent.URL.EscapedPath()),
		Route:      route,
		Options: &openapi3filter.Options{
			AuthenticationFunc:  openapi3filter.NoopAuthenticationFunc,
			SkipSettingDefaults: true,
		},
	})
}

// PathValues returns what a path has for a template's placeholders, or nil if it does not fit.
func PathValues(template, path string) map[string]string {
	names := request.Placeholders(template)
	pattern := regexp.QuoteMeta(template)
	for _, name := range names {
		pattern = strings.Replace(pattern, regexp.QuoteMeta("{"+name+"}"), "([^/]+)", 1)
	}
	match := regexp.MustCompile("^" + pattern + "$").FindStringSubmatch(path)
	if match == nil {
		return nil
	}
	values := map[string]string{}
	for i, name := range names {
		values[name], _ = url.PathUnescape(match[i+1]) // a fault gives a wrong value, which is judged
	}
	return values
}

func (g generator) arguments(route *routers.Route, op *wicket.Operation) map[string]any {
	arguments := map[string]any{}
	for _, parameters := range []openapi3.Parameters{route.PathItem.Parameters, route.Operation.Parameters} {
		for _, p := range parameters {
			name, schema := p.Value.Name, p.Value.Schema
			for _, media := range p.Value.Content {
				schema = media.Schema
			}
			if renamed := name + "_" + p.Value.In; Takes(op, renamed) {
				name = renamed
			}
			value, valid := g.value(schema, 1)
			if p.Value.Required || valid && !g.onlyRequired && Takes(op, name) {
				arguments[name] = value
			}
		}
	}
	body := route.Operation.RequestBody
	if body == nil || g.onlyRequired && !body.Value.Required && !hasRequired(op, arguments) {
		return arguments
	}
	value, _ := g.value(bodySchema(body.Value.Content), 0)
	if fields, isObject := value.(map[string]any); isObject && !Takes(op, request.WholeBody) {
		maps.Copy(arguments, fields)
	} else {
		arguments[request.WholeBody] = value
	}
	return arguments
}

// hasRequired reports whether an operation requires more than these arguments.
func hasRequired(op *wicket.Operation, arguments map[string]any) bool {
	for name := range rawjson.Elements(rawjson.Get(op.Schema(), "required")) {
		if _, given := arguments[rawjson.Text(name)]; !given {
			return true
		}
	}
	return false
}

func bodySchema(content openapi3.Content) *openapi3.SchemaRef {
	for _, mediaType := range []string{request.JSON, request.Form, request.Multipart} {
		if media := content[mediaType]; media != nil {
			return media.Schema
		}
	}
	for _, media := range content {
		return media.Schema
	}
	return nil
}
