// Package library_test measures what package mcpsdk adds to a call of the official SDK, in memory:
//
//	go test -bench . ./bench/library
package library_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"wicket.example/wicket/mcpsdk"
)

type message struct {
	Text string `json:"text"`
}

func echo(_ context.Context, _ *mcp.CallToolRequest, in message) (*mcp.CallToolResult, any, error) {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: in.Text}}}, nil, nil
}

func BenchmarkCall(b *testing.B) {
	for _, size := range []struct{ tools, bytes int }{{20, 10}, {1000, 10}, {20, 1 << 20}} {
		for _, gated := range []bool{false, true} {
			b.Run(fmt.Sprintf("tools=%d/bytes=%d/gated=%v", size.tools, size.bytes, gated), func(b *testing.B) {
				params := &mcp.CallToolParams{Name: "echo0", Arguments: message{strings.Repeat("x", size.bytes)}}
				if gated {
					params.Arguments = map[string]any{"name": params.Name, "arguments": params.Arguments}
					params.Name = "call_tool"
				}
				session := connect(b, size.tools, gated)
				for b.Loop() {
					if result, err := session.CallTool(b.Context(), params); err != nil || result.IsError {
						b.Fatal(result, err)
					}
				}
			})
		}
	}
}

func connect(b *testing.B, tools int, gated bool) *mcp.ClientSession {
	sdk := mcp.NewServer(&mcp.Implementation{Name: "echo"}, nil)
	for i := range tools {
		mcp.AddTool(sdk, &mcp.Tool{Name: fmt.Sprint("echo", i)}, echo)
	}
	if gated {
		gate, err := mcpsdk.Attach(sdk, mcpsdk.Options{})
		if err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { _ = gate.Close() })
	}
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	if _, err := sdk.Connect(b.Context(), serverEnd, nil); err != nil {
		b.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(b.Context(), clientEnd, nil)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = session.Close() })
	return session
}
