package server_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"wicket.example/wicket"
	"wicket.example/wicket/server"
)

func who() *wicket.Domain {
	answer := func(_ context.Context, call *wicket.Call, _ struct{}) (string, error) {
		return call.Caller + "@" + call.Workspace, nil
	}
	return &wicket.Domain{Name: "who", Operations: []*wicket.Operation{
		wicket.Op("ami", wicket.Read, "Name the caller.", answer),
		wicket.Op("forget", wicket.Write, "Forget the caller.", answer),
	}}
}

func TestEveryModeServesADomainToItsIdentifiedCaller(t *testing.T) {
	for mode, call := range map[server.Mode]*mcp.CallToolParams{
		server.Facade: {Name: "who", Arguments: map[string]string{"cmd": "forget"}},
		server.Search: {Name: "call_tool", Arguments: map[string]string{"name": "who/forget"}},
		server.Direct: {Name: "forget"},
	} {
		s, err := server.New(server.Options{Expose: mode, Ask: []string{"*:write"}, DataDir: t.TempDir()}, who())
		if err != nil {
			t.Fatal(err)
		}
		site := httptest.NewServer(s.Handler(func(r *http.Request) (string, string, error) {
			if r.URL.Path != "/key" {
				return "", "", errors.New("unknown")
			}
			return "agent", "blue", nil
		}))
		asked := 0
		client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
			ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				asked++
				return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}, nil
			},
		})
		if _, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: site.URL}, nil); err == nil {
			t.Error("an unknown caller was served")
		}
		session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: site.URL + "/key"}, nil)
		if err != nil {
			t.Fatal(err)
		}
		result, err := session.CallTool(t.Context(), call)
		if err != nil || asked != 1 || !strings.Contains(result.Content[0].(*mcp.TextContent).Text, `"data":"agent@blue"`) {
			t.Errorf("%s: asked %d times, got %+v, %v", mode, asked, result, err)
		}
		if mode == server.Search {
			result, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "read_tool", Arguments: map[string]string{"name": "who/ami", "select": "[range(1e9)]"}})
			if err != nil || !result.IsError {
				t.Errorf("a filter ran with no cap on its memory: %+v, %v", result, err)
			}
		}
		if err := errors.Join(session.Close(), s.Close()); err != nil {
			t.Error(err)
		}
		site.Close()
	}
}

func TestAMistakeInTheSetUpIsAnError(t *testing.T) {
	_, twice := server.New(server.Options{}, who(), who())
	_, mode := server.New(server.Options{Expose: "hidden"}, who())
	_, scope := server.New(server.Options{Deny: []string{"*:wirte"}}, who())
	if twice == nil || mode == nil || scope == nil {
		t.Errorf("got %v, %v, %v", twice, mode, scope)
	}
}

func TestAScopeThatHoldsNothingBackIsAnError(t *testing.T) {
	for scope, valid := range map[string]bool{"forget": false, "delete_*": false, "who/forgot": false, "who": true, "*/delete_*": true} {
		for _, options := range []server.Options{{Deny: []string{scope}}, {Ask: []string{scope}}} {
			if _, err := server.New(options, who()); (err == nil) != valid {
				t.Errorf("%s: got %v", scope, err)
			}
		}
	}
}

func TestASessionBelongsToACallerInOneWorkspace(t *testing.T) {
	s, err := server.New(server.Options{}, who())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	handler := s.Handler(func(r *http.Request) (string, string, error) { return "agent", r.URL.Path[1:], nil })
	send := func(workspace, session, message string) *httptest.ResponseRecorder {
		request := httptest.NewRequest(http.MethodPost, "http://localhost/"+workspace, strings.NewReader(message))
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Mcp-Session-Id", session)
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, request)
		return reply
	}
	const initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{}}}`
	session := send("blue", "", initialize).Header().Get("Mcp-Session-Id")
	for workspace, want := range map[string]int{"blue": http.StatusOK, "red": http.StatusNotFound} {
		if got := send(workspace, session, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).Code; got != want {
			t.Errorf("%s: got %d, want %d", workspace, got, want)
		}
	}
}
