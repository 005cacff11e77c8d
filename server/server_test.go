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
