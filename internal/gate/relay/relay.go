// Package relay is the gate as an MCP server. Tools come from the surface.
// Resources and prompts come from upstreams, through dispatch, as operations
// named SERVER/resources/URI and SERVER/prompts/NAME.
package relay

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/header"
	"wicket.example/wicket/internal/mcp/rawjson"
)

type member = rawjson.Member

type relay struct {
	surface    *surface.Surface
	dispatcher *dispatch.Dispatcher
	upstreams  mcp.Upstreams
}

// A request is the relay as it serves one message, in that message's session.
type request struct {
	*relay
	session dispatch.Session
}

func (h *relay) requestIn(ctx context.Context) *request { return &request{h, sessionOf(ctx)} }

// New returns the handler for a surface. Without upstreams it offers only tools.
// The context of its transport must come from [WithSession].
func New(s *surface.Surface, dispatcher *dispatch.Dispatcher, upstreams mcp.Upstreams) mcp.Handler {
	return &relay{surface: s, dispatcher: dispatcher, upstreams: upstreams}
}

// Greet declares all that an upstream could offer: most have not been started yet.
func (h *relay) Greet(ctx context.Context) mcp.Greeting {
	r := h.requestIn(ctx)
	declared := jsontext.Value(`{"tools":{"listChanged":true}}`)
	if r.upstreams != nil {
		r.upstreams.Greet(r.session.Key(), r.session.Client)
		declared = jsontext.Value(`{"tools":{"listChanged":true},"prompts":{"listChanged":true},` +
			`"resources":{"listChanged":true,"subscribe":true},"completions":{},"logging":{}}`)
	}
	if r.upstreams != nil && r.session.Client.DrawsPages() {
		extensions := rawjson.Object(member{Name: mcp.AppsExtension, Value: rawjson.Object()})
		declared = rawjson.With(declared, member{Name: "extensions", Value: extensions})
	}
	return mcp.Greeting{Capabilities: declared, Instructions: r.surface.Instructions(ctx, r.session)}
}

func (h *relay) Handle(ctx context.Context, method string, params jsontext.Value) (jsontext.Value, error) {
	r := h.requestIn(ctx)
	switch method {
	case "tools/call":
		return r.callTool(ctx, params)
	case "tools/list":
		if client := r.session.Client; r.upstreams != nil && client != nil && client.Modern {
			r.upstreams.Greet(r.session.Key(), client) // it need not have sent server/discover
		}
		return listResult(mcp.Tools, params, func() []jsontext.Value { return r.surface.List(ctx, r.session) })
	}
	if r.upstreams != nil {
		for _, list := range []mcp.List{mcp.Prompts, mcp.Resources, mcp.Templates} {
			if method == list.Method() {
				return listResult(list, params, func() []jsontext.Value { return r.list(ctx, list) })
			}
		}
		switch method {
		case "prompts/get":
			return r.getPrompt(ctx, params)
		case "resources/read":
			return r.readResource(ctx, params)
		case "completion/complete":
			return r.complete(ctx, params)
		}
	}
	return nil, mcp.Errorf(mcp.MethodNotFound, "method not found: %.100s", method)
}

// listResult returns a list as one page, since several clients read no further.
func listResult(list mcp.List, params jsontext.Value, items func() []jsontext.Value) (jsontext.Value, error) {
	if rawjson.Text(rawjson.Get(params, "cursor")) != "" {
		return nil, mcp.Errorf(mcp.InvalidParams, "the cursor is not valid: the list has one page")
	}
	return rawjson.Object(member{Name: string(list), Value: rawjson.Array(items())}), nil
}

func (r *request) callTool(ctx context.Context, params jsontext.Value) (jsontext.Value, error) {
	name := rawjson.Text(rawjson.Get(params, "name"))
	arguments := rawjson.Get(params, "arguments")
	if name == "" {
		return nil, mcp.Errorf(mcp.InvalidParams, "params.name must name a tool")
	}
	client := r.session.Client
	if client == nil || !client.Modern {
		return r.surface.Call(ctx, r.session, name, arguments)
	}
	schema := r.surface.Schema(ctx, r.session, name)
	client.Unassisted = schema != nil // the tool is listed as its server has it
	if client.Header != nil {
		// A faulty schema has nothing mirrored.
		if mirrored, err := header.ParamsOf(schema); err == nil {
			if err := mirrored.Check(client.Header, arguments); err != nil {
				return nil, err
			}
		}
	}
	return r.surface.Call(ctx, r.session, name, arguments)
}

// protocolError words a failure for a request whose result has no room for one.
func protocolError(err error) error {
	failure, ok := errors.AsType[*wicket.Error](err)
	if !ok {
		return err
	}
	code := int64(mcp.InternalError)
	if failure.Code == wicket.Invalid {
		code = mcp.InvalidParams
	}
	return &mcp.Error{Code: code, Message: failure.Error()}
}
