package mcpsdk

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/library"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// listOwn returns all pages of what the server itself would list for a request's sender.
// It is asked each time, since the SDK tells only clients of a change, and middleware may hide tools from some.
func listOwn(ctx context.Context, next mcp.MethodHandler, from mcp.Request) (*mcp.ListToolsResult, error) {
	session, _ := from.GetSession().(*mcp.ServerSession)
	var tools []*mcp.Tool
	for cursor := ""; ; {
		params := &mcp.ListToolsParams{Meta: metaOf(from), Cursor: cursor}
		request := &mcp.ListToolsRequest{Session: session, Params: params, Extra: from.GetExtra()}
		result, err := next(ctx, "tools/list", request)
		if err != nil {
			return nil, err
		}
		page, ok := result.(*mcp.ListToolsResult)
		if !ok {
			return nil, fmt.Errorf("a middleware answered tools/list with a %T", result)
		}
		tools = append(tools, page.Tools...)
		cursor = page.NextCursor
		if cursor == "" {
			return &mcp.ListToolsResult{Meta: page.Meta, Cacheable: page.Cacheable, Tools: tools}, nil
		}
	}
}

func metaOf(request mcp.Request) mcp.Meta {
	if list, ok := request.(*mcp.ListToolsRequest); ok && list.Params == nil {
		return nil
	}
	return request.GetParams().GetMeta()
}

// listInProcess lists a server's tools through a client that is gone when it returns.
func listInProcess(ctx context.Context, sdk *mcp.Server) ([]*mcp.Tool, error) {
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	served, err := sdk.Connect(ctx, serverEnd, nil)
	if err != nil {
		return nil, err
	}
	defer served.Close()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "wicket"}, nil).Connect(ctx, clientEnd, nil)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	var tools []*mcp.Tool
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		tools = append(tools, tool)
	}
	return tools, nil
}

// A view is the gate over one list of the server's own tools.
type view struct {
	*library.Tools
	own     []*mcp.Tool
	outside []*mcp.Tool // those that are in no domain
}

func (g *Gate) newView(own []*mcp.Tool) (*view, error) {
	domains, outside, err := g.group(own)
	if err != nil {
		return nil, err
	}
	tools, err := g.shared.Offer(domains)
	return &view{Tools: tools, own: own, outside: outside}, err
}

func (v *view) leavesOutside(name string) bool {
	return slices.ContainsFunc(v.outside, func(tool *mcp.Tool) bool { return tool.Name == name })
}

// maxViews is how many lists keep their search index and compiled schemas.
const maxViews = 16

// views holds the latest views, the newest first.
type views struct {
	mu     sync.Mutex
	latest []*view
}

// of returns the view of a list. The SDK lists a tool by the same pointer until it is replaced.
func (vs *views) of(own []*mcp.Tool, build func([]*mcp.Tool) (*view, error)) (*view, error) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	for _, v := range vs.latest {
		if slices.Equal(v.own, own) {
			return v, nil
		}
	}
	v, err := build(own)
	if err != nil {
		return nil, err
	}
	vs.latest = slices.Insert(vs.latest[:min(len(vs.latest), maxViews-1)], 0, v)
	return v, nil
}

// group returns the gate's domains with the server's own tools in them, and the tools that are in none.
func (g *Gate) group(own []*mcp.Tool) (domains []*wicket.Domain, outside []*mcp.Tool, err error) {
	for _, given := range g.domains {
		if err := given.Check(); err != nil {
			return nil, nil, err
		}
		copied := *given
		copied.Operations = slices.Clone(given.Operations)
		domains = append(domains, &copied)
	}
	for _, tool := range own {
		name := cmp.Or(g.options.Name, "tools")
		if g.options.DomainOf != nil {
			name = g.options.DomainOf(tool)
		}
		if name == "" {
			outside = append(outside, tool)
			continue
		}
		i := slices.IndexFunc(domains, func(d *wicket.Domain) bool { return d.Name == name })
		if i < 0 {
			i = len(domains)
			domains = append(domains, &wicket.Domain{Name: name})
		}
		op, err := operationOf(tool)
		if err != nil {
			return nil, nil, fmt.Errorf("%s/%s: %w", name, tool.Name, err)
		}
		domains[i].Operations = append(domains[i].Operations, op)
	}
	return domains, outside, nil
}

func operationOf(tool *mcp.Tool) (*wicket.Operation, error) {
	definition, err := json.Marshal(tool)
	if err != nil {
		return nil, err
	}
	schema := rawjson.Get(definition, "inputSchema")
	return &wicket.Operation{
		Name:        tool.Name,
		Description: cmp.Or(tool.Description, tool.Title),
		Effect:      effectOf(tool.Annotations),
		Definition:  definition,
		Schema:      func() jsontext.Value { return schema },
		Bind: func(arguments jsontext.Value) (wicket.Func, error) {
			return func(ctx context.Context, _ *wicket.Call) (*wicket.Result, error) {
				return callFrom(ctx).runTool(ctx, tool.Name, arguments)
			}, nil
		},
	}, nil
}

// effectOf reads a tool's hints. As MCP has it, a tool without any is destructive.
func effectOf(hints *mcp.ToolAnnotations) wicket.Effect {
	switch {
	case hints == nil:
	case hints.ReadOnlyHint:
		return wicket.Read
	case hints.DestructiveHint != nil && !*hints.DestructiveHint:
		return wicket.Write
	}
	return wicket.Destructive
}
