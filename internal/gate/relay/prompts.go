package relay

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

func (r *request) getPrompt(ctx context.Context, params jsontext.Value) (jsontext.Value, error) {
	const method = "prompts/get"
	name := rawjson.Text(rawjson.Get(params, "name"))
	arguments := rawjson.Get(params, "arguments")
	it, err := r.named(ctx, name, method, mcp.Prompts)
	if err != nil {
		return nil, err
	}
	return r.forward(ctx, it, method, arguments,
		rawjson.TextMember("name", it.name),
		member{Name: "arguments", Value: arguments})
}

// complete asks the server of a prompt or a template for an argument's values.
func (r *request) complete(ctx context.Context, params jsontext.Value) (jsontext.Value, error) {
	const method = "completion/complete"
	kind := rawjson.Get(params, "ref", "type")
	lists := []mcp.List{mcp.Prompts}
	field := "name"
	if rawjson.Text(kind) == "ref/resource" {
		lists = []mcp.List{mcp.Templates, mcp.Resources}
		field = "uri"
	}
	name := rawjson.Text(rawjson.Get(params, "ref", field))
	it, err := r.named(ctx, name, method, lists...)
	if err != nil {
		return nil, err
	}
	if !r.declares(ctx, it.server, "completions") {
		// Wicket declares completions for all its servers, so this is no fault of the client's.
		return jsontext.Value(`{"completion":{"values":[]}}`), nil
	}
	argument := rawjson.Get(params, "argument")
	ref := rawjson.Object(member{Name: "type", Value: kind}, rawjson.TextMember(field, it.name))
	return r.forward(ctx, it, method, argument,
		member{Name: "ref", Value: ref},
		member{Name: "argument", Value: argument},
		member{Name: "context", Value: rawjson.Get(params, "context")})
}

// declares reports whether a server has the capability at a path.
func (r *request) declares(ctx context.Context, server string, path ...string) bool {
	for _, offer := range r.offers(ctx) {
		if offer.Server == server {
			kind := rawjson.Get(offer.Capabilities, path...).Kind()
			return kind == '{' || kind == 't'
		}
	}
	return false
}
