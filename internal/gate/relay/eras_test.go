package relay_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/mcptest"
	"wicket.example/wicket/internal/source/upstream"
)

// The official SDK is at both ends of these tests, so that nothing passes
// because Wicket makes the same mistake twice.

func TestMain(m *testing.M) {
	mcptest.Main()
	if len(os.Args) > 2 && os.Args[1] == "sdk" {
		_ = sdkServer(os.Args[2:]...).Run(context.Background(), &sdk.StdioTransport{})
		syscall.Exit(0)
	}
	m.Run()
}

func said(format string, args ...any) (*sdk.CallToolResult, any, error) {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: fmt.Sprintf(format, args...)}}}, nil, nil
}

//nolint:staticcheck // roots, sampling and logging are deprecated, and still relayed
func sdkServer(versions ...string) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "sdk"}, &sdk.ServerOptions{
		SupportedProtocolVersions: versions,
		SubscribeHandler:          func(context.Context, *sdk.SubscribeRequest) error { return nil },
		UnsubscribeHandler:        func(context.Context, *sdk.UnsubscribeRequest) error { return nil },
	})
	tool := func(name string, fn func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, any, error)) {
		sdk.AddTool(server, &sdk.Tool{Name: name}, func(ctx context.Context, r *sdk.CallToolRequest, _ any) (*sdk.CallToolResult, any, error) {
			return fn(ctx, r)
		})
	}
	tool("ask", func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, any, error) {
		if answers := r.Params.InputResponses; len(answers) == 3 {
			return said("%v %s %s %s", answers["who"].(*sdk.ElicitResult).Content["name"], answers["where"].(*sdk.ListRootsResult).Roots[0].URI,
				answers["what"].(*sdk.CreateMessageWithToolsResult).Model, r.Params.RequestState)
		}
		return &sdk.CallToolResult{RequestState: "kept", InputRequests: sdk.InputRequestMap{
			"who":   &sdk.ElicitParams{Message: "Name?", RequestedSchema: map[string]any{"type": "object", "properties": map[string]any{"name": map[string]any{"type": "string"}}}},
			"where": &sdk.ListRootsParams{},
			"what":  &sdk.CreateMessageParams{MaxTokens: 1, Messages: []*sdk.SamplingMessage{{Role: "user", Content: &sdk.TextContent{Text: "Hi"}}}},
		}}, nil, nil
	})
	cancelled := make(chan struct{}, 1)
	tool("wait", func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, any, error) {
		_ = r.Session.Log(ctx, &sdk.LoggingMessageParams{Level: "debug", Data: "too quiet"})
		_ = r.Session.Log(ctx, &sdk.LoggingMessageParams{Level: "error", Data: "loud"})
		_ = r.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1, Message: "waiting"})
		<-ctx.Done()
		cancelled <- struct{}{}
		return nil, nil, ctx.Err()
	})
	tool("await_cancel", func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, any, error) {
		<-cancelled
		return said("cancelled")
	})
	read := func(_ context.Context, r *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{URI: r.Params.URI, Text: "text"}}}, nil
	}
	server.AddResource(&sdk.Resource{URI: "test://note", Name: "note"}, read)
	tool("touch", func(ctx context.Context, _ *sdk.CallToolRequest) (*sdk.CallToolResult, any, error) {
		return nil, nil, server.ResourceUpdated(ctx, &sdk.ResourceUpdatedNotificationParams{URI: "test://note"})
	})
	var grown atomic.Int32
	tool("grow", func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, any, error) {
		server.AddResource(&sdk.Resource{URI: fmt.Sprint("test://new", grown.Add(1)), Name: "new"}, read)
		return said("grown")
	})
	tool("era", func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, any, error) {
		return said("%s", r.ProtocolVersion())
	})
	return server
}

func sdkUpstream(t *testing.T, transport string, versions ...string) upstream.Config {
	if transport == "stdio" {
		command, _ := mcptest.Command()
		return upstream.Config{Name: "s", Command: command, Args: append([]string{"sdk"}, versions...)}
	}
	server := sdkServer(versions...)
	get := func(*http.Request) *sdk.Server { return server }
	var handler http.Handler = sdk.NewStreamableHTTPHandler(get, &sdk.StreamableHTTPOptions{Stateless: versions[0] == mcp.Modern, PropagateRequestCancellation: true})
	if transport == "sse" {
		handler = sdk.NewSSEHandler(get, nil)
	}
	listening := httptest.NewServer(handler)
	t.Cleanup(listening.Close)
	return upstream.Config{Name: "s", URL: listening.URL}
}

func TestEachClientEraWithEachUpstreamEra(t *testing.T) {
	for _, down := range []string{"stdio " + mcp.Legacy, "stdio " + mcp.Modern, "http " + mcp.Legacy, "http " + mcp.Modern} {
		for _, up := range []string{"stdio " + mcp.Legacy, "stdio " + mcp.Modern, "http " + mcp.Legacy, "http " + mcp.Modern, "sse 2024-11-05"} {
			t.Run(down+" to "+up, func(t *testing.T) {
				t.Parallel()
				down, up := strings.Fields(down), strings.Fields(up)
				crossEras(t, newGateway(t, sdkUpstream(t, up[0], up[1])).connect(down[0], down[1], local))
			})
		}
	}
}

//nolint:staticcheck // logging is deprecated, and still relayed
func crossEras(t *testing.T, c *client) {
	if got := c.call("s/ask"); got != "local file:///local a-model kept" {
		t.Errorf("elicitation, roots and sampling: got %s", got)
	}

	params := &sdk.CallToolParams{Name: "call_tool", Arguments: map[string]any{"name": "s/wait"}, Meta: sdk.Meta{"progressToken": "token"}}
	if c.InitializeResult().ProtocolVersion == mcp.Modern {
		params.Meta[mcp.MetaLogLevel] = "info"
	} else if err := c.SetLoggingLevel(t.Context(), &sdk.SetLoggingLevelParams{Level: "info"}); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() { _, _ = c.CallTool(ctx, params) }()
	c.expect("log loud")
	c.expect("progress token waiting")
	cancel()
	if got := c.call("s/await_cancel"); got != "cancelled" {
		t.Errorf("cancellation: got %s", got)
	}

	if err := c.Subscribe(t.Context(), &sdk.SubscribeParams{URI: "test://note"}); err != nil {
		t.Fatal(err)
	}
	c.repeatUntil("s/touch", "updated test://note")
	c.repeatUntil("s/grow", "resources changed")
	if got := c.read("test://new1"); got != "test://new1: text" {
		t.Errorf("a new resource: got %s", got)
	}
}

func TestAServerOfBothErasIsSpokenToInTheClients(t *testing.T) {
	g := newGateway(t, sdkUpstream(t, "stdio", mcp.Modern, mcp.Legacy))
	for _, version := range []string{mcp.Legacy, mcp.Modern, mcp.Legacy} {
		if got := g.connect("http", version, local).call("s/era"); got != version {
			t.Errorf("a client of %s got %s", version, got)
		}
	}
}
