package openapi_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/validate"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/source/openapi"
)

// A server is on loopback, and keeps what it has been sent.
type server struct {
	*httptest.Server
	mu       sync.Mutex
	requests []received
}

type received struct {
	*http.Request
	body string
}

func serve(t *testing.T, handler http.HandlerFunc) *server {
	s := new(server)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.requests = append(s.requests, received{r, string(body)})
		s.mu.Unlock()
		if handler != nil {
			handler(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

// take returns the requests since it was last called.
func (s *server) take() []received {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// An api is a source of one API, which has loaded or failed.
type api struct {
	*openapi.Source
	t *testing.T
}

func open(t *testing.T, config openapi.Config) api { return openIn(t, t.TempDir(), config) }

func openIn(t *testing.T, dir string, config openapi.Config) api {
	config.Name = "api"
	source := openapi.New([]openapi.Config{config}, openapi.Options{Dir: dir})
	t.Cleanup(source.Close)
	source.Wait(t.Context())
	return api{source, t}
}

func sample(name string) string {
	path, _ := filepath.Abs(filepath.Join("testdata", name))
	return path
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// specOf writes a YAML file of OpenAPI 3.1 with these further members.
func specOf(t *testing.T, members string) string {
	return write(t, filepath.Join(t.TempDir(), "api.yaml"), "openapi: 3.1.0\n"+members)
}

func (a api) operation(name string) *wicket.Operation {
	a.t.Helper()
	for _, op := range a.Domains()[0].Operations {
		if op.Name == name {
			return op
		}
	}
	a.t.Fatalf("there is no operation %s: %+v", name, a.Status())
	return nil
}

func (a api) try(name, arguments string) (jsontext.Value, error) {
	a.t.Helper()
	op := a.operation(name)
	if err := validate.Compile(op.Schema()).Check(jsontext.Value(arguments)); err != nil {
		return nil, err
	}
	run, err := op.Bind(jsontext.Value(arguments))
	if err != nil {
		return nil, err
	}
	result, err := run(a.t.Context(), &wicket.Call{})
	if err != nil {
		return nil, err
	}
	return result.Raw, nil
}

// call returns a result's blocks with " | " between, after "error" if it is one.
func (a api) call(name, arguments string) string {
	a.t.Helper()
	raw, err := a.try(name, arguments)
	if err != nil {
		a.t.Fatalf("%s %s: %v", name, arguments, err)
	}
	var parts []string
	if rawjson.Get(raw, "isError") != nil {
		parts = append(parts, "error")
	}
	for block := range rawjson.Elements(rawjson.Get(raw, "content")) {
		if text := rawjson.Get(block, "text"); text != nil {
			block = []byte(rawjson.Text(text))
		}
		parts = append(parts, string(block))
	}
	return strings.Join(parts, " | ")
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}
