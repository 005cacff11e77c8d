package main

import (
	"bufio"
	"context"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"wicket.example/wicket/internal/source/upstream/oauth/oauthtest"
)

func TestARunningWicketPicksUpALogin(t *testing.T) {
	remote := sdk.NewServer(&sdk.Implementation{Name: "crm"}, nil)
	sdk.AddTool(remote, &sdk.Tool{Name: "hello"}, func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "welcome"}}}, nil, nil
	})
	provider := oauthtest.New(t, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return remote }, nil))
	home := t.TempDir()
	wicket := func(args ...string) *exec.Cmd {
		command := exec.CommandContext(t.Context(), "wicket", args...)
		command.Env = cleanEnv(home)
		return command
	}
	run := func(args ...string) {
		t.Helper()
		if output, err := wicket(args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	run("add", "crm", provider.URL+"/mcp")

	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: wicket("serve")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	expect := func(want string) {
		t.Helper()
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "call_tool", Arguments: map[string]string{"name": "crm/hello"}})
		if err != nil {
			t.Fatal(err)
		}
		if got := result.Content[0].(*sdk.TextContent).Text; !strings.Contains(got, want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	expect("`wicket login crm`")

	login := wicket("login", "crm", "--no-browser")
	messages, _ := login.StderrPipe()
	if err := login.Start(); err != nil {
		t.Fatal(err)
	}
	var last string
	for lines := bufio.NewScanner(messages); lines.Scan(); {
		if last = strings.TrimSpace(lines.Text()); strings.HasPrefix(last, provider.URL) {
			page, err := http.Get(last)
			if err != nil {
				t.Fatal(err)
			}
			page.Body.Close()
		}
	}
	if err := login.Wait(); err != nil || last != "Logged in to crm: 1 tool." {
		t.Fatalf("%v: %s", err, last)
	}
	expect("welcome")

	provider.Revoke(false)
	expect("welcome")
	run("login", "crm", "--forget")
	expect("`wicket login crm`")
}
