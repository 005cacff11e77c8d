// Command sdkproxy is a plain MCP proxy on the official SDK, to measure Wicket
// against. It lists the tools of the server whose command line it is given.
package main

import (
	"context"
	"log"
	"os"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	ctx, self := context.Background(), &mcp.Implementation{Name: "sdkproxy"}
	upstream := &mcp.CommandTransport{Command: exec.Command(os.Args[1], os.Args[2:]...)}
	session, err := mcp.NewClient(self, nil).Connect(ctx, upstream, nil)
	if err != nil {
		log.Fatal(err)
	}
	server := mcp.NewServer(self, nil)
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			log.Fatal(err)
		}
		server.AddTool(tool, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return session.CallTool(ctx, &mcp.CallToolParams{Name: r.Params.Name, Arguments: r.Params.Arguments})
		})
	}
	if err := server.Run(ctx, &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
