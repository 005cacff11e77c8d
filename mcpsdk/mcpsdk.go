// Package mcpsdk puts the tools of a server of the official Go SDK behind
// facades, or behind find_tool, read_tool and call_tool:
//
//	gate, err := mcpsdk.Attach(sdkServer, mcpsdk.Options{Options: server.Options{Expose: server.Search}})
//	if err != nil {
//		log.Fatal(err)
//	}
//	defer gate.Close()
//
// The server keeps its transports, resources and prompts, and its tools' handlers run as before.
package mcpsdk

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/library"
	"wicket.example/wicket/server"
)

// Options say how to serve. The zero value puts every tool behind one facade.
type Options struct {
	// Options are as for package server, but for Version and Hosts, which stay the SDK's business.
	// Name is the domain of the server's own tools. It defaults to "tools".
	server.Options
	// DomainOf, if set, names the domain of each of the server's own tools. A tool
	// for which it returns "" stays listed as it is, outside scopes, steps and audit.
	DomainOf func(*mcp.Tool) string
	// Identify, if set, names the caller and workspace of each handshake, list and call, and refuses it by failing.
	// Without it, the caller is the user of the request's bearer token, or else "local".
	Identify func(mcp.Request) (caller, workspace string, err error)
}

// A Gate stands between a server's clients and its tools.
type Gate struct {
	options Options
	domains []*wicket.Domain
	shared  *library.Gate
	views   views
	parked  parkedCalls
}

// Attach puts a gate on a server, which then offers the given domains too. One that
// has the name of a domain of the server's own tools gives that its description.
//
// Call it after adding other receiving middleware, which then still sees each tool's call
// under the tool's own name. Tools may be added and removed later. Close the gate when done.
func Attach(sdk *mcp.Server, options Options, domains ...*wicket.Domain) (*Gate, error) {
	g := &Gate{options: options, domains: domains}
	known, err := g.knownDomains(sdk)
	if err != nil {
		return nil, err
	}
	s, err := server.New(options.Options, known...)
	if err != nil {
		return nil, err
	}
	g.shared = (*library.Gate)(s)
	sdk.AddReceivingMiddleware(g.middleware)
	return g, nil
}

// knownDomains returns the domains that scopes are checked against.
// The server is asked for its tools only if a scope depends on them.
func (g *Gate) knownDomains(sdk *mcp.Server) ([]*wicket.Domain, error) {
	namesDomain := func(scope string) bool { return !strings.HasPrefix(scope, "*/") && !strings.HasPrefix(scope, "*:") }
	if !slices.ContainsFunc(slices.Concat(g.options.Deny, g.options.Ask), namesDomain) {
		return g.domains, nil
	}
	tools, err := listInProcess(context.Background(), sdk)
	if err != nil {
		return nil, fmt.Errorf("cannot check the scopes against the server's tools, so write them as */NAME: %w", err)
	}
	domains, _, err := g.group(tools)
	return domains, err
}

// Close ends the calls that wait for a person, and writes out the audit log.
func (g *Gate) Close() error {
	g.parked.clear()
	return g.shared.Close()
}

func (g *Gate) middleware(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		switch request := request.(type) {
		case *mcp.CallToolRequest:
			return g.callTool(ctx, next, request)
		case *mcp.ListToolsRequest:
			return g.listTools(ctx, next, request)
		}
		result, err := next(ctx, method, request)
		if err != nil {
			return nil, err
		}
		switch result := result.(type) {
		case *mcp.InitializeResult:
			err = g.greet(ctx, next, request, result.Capabilities, &result.Instructions)
		case *mcp.DiscoverResult:
			g.keepPrivate(&result.Cacheable)
			err = g.greet(ctx, next, request, result.Capabilities, &result.Instructions)
		}
		return result, err
	}
}

// greet adds to a handshake that there are tools, and how to reach them.
func (g *Gate) greet(
	ctx context.Context, next mcp.MethodHandler, request mcp.Request, offers *mcp.ServerCapabilities, text *string,
) error {
	offers.Tools = cmp.Or(offers.Tools, &mcp.ToolCapabilities{ListChanged: true})
	listed, err := listOwn(ctx, next, request)
	if err != nil {
		return nil // a client that may not list tools can still use the rest of the server
	}
	v, session, err := g.enter(request, listed.Tools)
	if err != nil {
		return err
	}
	*text = strings.TrimSpace(*text + "\n\n" + v.Instructions(ctx, session))
	return nil
}

func (g *Gate) listTools(ctx context.Context, next mcp.MethodHandler, request mcp.Request) (mcp.Result, error) {
	listed, err := listOwn(ctx, next, request)
	if err != nil {
		return nil, err
	}
	v, session, err := g.enter(request, listed.Tools)
	if err != nil {
		return nil, err
	}
	listed.Tools = append([]*mcp.Tool{}, v.outside...)
	for _, definition := range v.List(ctx, session) {
		tool := &mcp.Tool{}
		if err := json.Unmarshal(definition, tool); err != nil {
			return nil, err
		}
		if v.leavesOutside(tool.Name) {
			return nil, fmt.Errorf("the tool %q has the name of one of Wicket's; rename it or its domain", tool.Name)
		}
		listed.Tools = append(listed.Tools, tool)
	}
	g.keepPrivate(&listed.Cacheable)
	return listed, nil
}

// keepPrivate keeps a shared cache from giving one caller's list to another.
func (g *Gate) keepPrivate(c *mcp.Cacheable) {
	if g.options.ScopesOf != nil {
		c.CacheScope = "private"
	}
}

func (g *Gate) callTool(ctx context.Context, next mcp.MethodHandler, request *mcp.CallToolRequest) (mcp.Result, error) {
	listed, err := listOwn(ctx, next, request)
	if err != nil {
		return nil, err
	}
	v, session, err := g.enter(request, listed.Tools)
	if err != nil {
		return nil, err
	}
	if v.leavesOutside(request.Params.Name) {
		return next(ctx, "tools/call", request)
	}
	owner := owner{session.Caller, session.Workspace}
	if strings.HasPrefix(request.Params.RequestState, statePrefix) {
		return g.parked.resume(ctx, owner, request)
	}
	c, ctxOfCall := newCall(ctx, next, request)
	if session.Client, err = c.client(); err != nil {
		return nil, err
	}
	go func() {
		c.finish(v.Call(ctxOfCall, session, request.Params.Name, []byte(request.Params.Arguments)))
	}()
	return g.parked.attend(ctx, owner, c)
}

// enter returns the view of the tools that the server lists for a request, and the request's session.
func (g *Gate) enter(request mcp.Request, tools []*mcp.Tool) (*view, dispatch.Session, error) {
	caller, workspace, err := g.identify(request)
	if err != nil {
		return nil, dispatch.Session{}, err
	}
	v, err := g.views.of(tools, g.newView)
	if err != nil {
		return nil, dispatch.Session{}, err
	}
	session, err := g.shared.Session(caller, workspace)
	session.Chat = request.GetSession().ID()
	return v, session, err
}

func (g *Gate) identify(request mcp.Request) (caller, workspace string, err error) {
	if g.options.Identify != nil {
		return g.options.Identify(request)
	}
	if extra := request.GetExtra(); extra != nil && extra.TokenInfo != nil {
		// "local" would pass a token that names no user for the person who runs the process.
		return cmp.Or(extra.TokenInfo.UserID, "unknown"), "default", nil
	}
	return "local", "default", nil
}
