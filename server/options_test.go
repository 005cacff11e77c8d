package server_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"wicket.example/wicket"
	"wicket.example/wicket/server"
)

func TestBearerAdmitsOnlyItsOwnTokens(t *testing.T) {
	identify := server.Bearer(map[string]server.Caller{"secret": {Name: "ann"}, "": {Name: "unset"}})
	for header, want := range map[string]string{
		"Bearer secret": "ann", "bearer  secret": "ann", "Bearer secre": "", "Basic secret": "", "secret": "", "Bearer ": "", "": "",
	} {
		caller, _, err := identify(&http.Request{Header: http.Header{"Authorization": {header}}})
		if caller != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v", header, caller, err)
		}
	}
	s, err := server.New(server.Options{}, notes())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	refusal := httptest.NewRecorder()
	s.Handler(identify).ServeHTTP(refusal, httptest.NewRequest(http.MethodPost, "/", nil))
	if refusal.Code != http.StatusUnauthorized || refusal.Header().Get("WWW-Authenticate") != "Bearer" {
		t.Errorf("got %d, %v", refusal.Code, refusal.Header())
	}
}

func TestATextOnlyCoreIsListedAndTheRestIsFoundByKeywords(t *testing.T) {
	show := func(_ context.Context, _ *wicket.Call, in struct{ Type string }) (*wicket.Result, error) {
		return wicket.Media("a b", in.Type, []byte("data"))
	}
	domain := notes()
	domain.Operations = append(domain.Operations, wicket.Op("show", wicket.Read, "Show a file.", show).FoundBy("sketch"))
	options := server.Options{Expose: server.Search, Pin: []string{"notes/add"}, TextOnly: true}
	inBothEras(t, options, []*wicket.Domain{domain}, func(t *testing.T, s site) {
		session := s.connect(t, "ann", nil)
		call := func(tool string, arguments map[string]string) *mcp.CallToolResult {
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
			if err != nil {
				t.Fatal(err)
			}
			return result
		}
		for tool, err := range session.Tools(t.Context(), nil) {
			if err != nil || tool.OutputSchema != nil || tool.Name == "show" {
				t.Errorf("got %v, %v", tool, err)
			}
		}
		if got := call("add", map[string]string{"text": "milk"}); got.IsError || got.StructuredContent != nil {
			t.Errorf("got %v", got)
		}
		if got := call("find_tool", map[string]string{"query": "sketch"}).Content[0].(*mcp.TextContent); !strings.HasPrefix(got.Text, "notes/show(") {
			t.Errorf("got %s", got.Text)
		}
		for mimeType, want := range map[string]mcp.Content{
			"image/png":              &mcp.ImageContent{MIMEType: "image/png", Data: []byte("data")},
			"audio/ogg; codecs=opus": &mcp.AudioContent{MIMEType: "audio/ogg", Data: []byte("data")},
			"text/csv":               &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "attachment:a%20b", MIMEType: "text/csv", Blob: []byte("data")}},
		} {
			if got := call("read_tool", map[string]string{"name": "notes/show", "type": mimeType}).Content[0]; !reflect.DeepEqual(got, want) {
				t.Errorf("got %#v", got)
			}
		}
	})
}
