package mcpsdk_test

import (
	"context"
	"fmt"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"wicket.example/wicket/mcpsdk"
	"wicket.example/wicket/server"
)

func Example() {
	type person struct {
		Name string `json:"name"`
	}
	sdkServer := mcp.NewServer(&mcp.Implementation{Name: "greeter"}, nil)
	mcp.AddTool(sdkServer, &mcp.Tool{Name: "greet", Description: "Greet someone."},
		func(_ context.Context, _ *mcp.CallToolRequest, in person) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Hello, " + in.Name}}}, nil, nil
		})

	gate, err := mcpsdk.Attach(sdkServer, mcpsdk.Options{Options: server.Options{Expose: server.Search}})
	if err != nil {
		log.Fatal(err)
	}
	defer gate.Close()

	ctx := context.Background()
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	if _, err := sdkServer.Connect(ctx, serverEnd, nil); err != nil {
		log.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(ctx, clientEnd, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "call_tool", Arguments: map[string]any{
		"name": "tools/greet", "arguments": person{"world"},
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Content[0].(*mcp.TextContent).Text)
	// Output: Hello, world
}
