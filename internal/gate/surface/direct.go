package surface

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/validate"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// The routes that the audit log names, besides read_tool, write_tool and call_tool.
const (
	routeDirect = "direct"
	routeFacade = "facade"
)

const detailSchema = `{"type":"string","enum":["minimal","standard","full"]}`

func definition(name, description string, schema jsontext.Value, effect wicket.Effect) jsontext.Value {
	return rawjson.Object(
		rawjson.Member{Name: "name", Value: rawjson.Quote(name)},
		rawjson.Member{Name: "description", Value: rawjson.Quote(description)},
		rawjson.Member{Name: "inputSchema", Value: schema},
		rawjson.Member{Name: "annotations", Value: catalog.Annotate(nil, effect)})
}

// withMeta adds a member to a definition's _meta.
func withMeta(definition jsontext.Value, key string, value jsontext.Value) jsontext.Value {
	meta := rawjson.With(rawjson.Get(definition, "_meta"), rawjson.Member{Name: key, Value: value})
	return rawjson.With(definition, rawjson.Member{Name: "_meta", Value: meta})
}

// A direct tool is one operation.
type direct struct {
	*catalog.Entry
	view *view
}

func (t direct) define(name string) jsontext.Value {
	if t.Foreign {
		listed := mcp.WithOptionalTask(validate.Mend(t.Definition))
		if name == t.Name {
			return listed
		}
		return rawjson.With(listed, rawjson.Member{Name: "name", Value: rawjson.Quote(name)})
	}
	schema := t.Schema()
	properties := rawjson.Get(schema, "properties")
	// An operation that takes any name would get "detail" as one of its own.
	takesDetail := rawjson.Get(properties, "detail") != nil || rawjson.Get(schema, "additionalProperties").Kind() == '{'
	if t.Effect == wicket.Read && !takesDetail {
		properties = rawjson.With(properties, rawjson.Member{Name: "detail", Value: jsontext.Value(detailSchema)})
		schema = rawjson.With(schema, rawjson.Member{Name: "properties", Value: properties})
	}
	listed := definition(name, t.Description, schema, t.Effect)
	if keywords := strings.TrimSpace(t.Keywords); keywords != "" {
		listed = withMeta(listed, mcp.KeywordsKey, rawjson.Quote(keywords))
	}
	if t.structured() {
		return rawjson.With(listed, rawjson.Member{Name: "outputSchema", Value: envelope.Schema(t.OutputSchema())})
	}
	return listed
}

func (t direct) structured() bool { return t.view.layout.Structured && t.OutputSchema != nil }

func (t direct) prompted(v *view) bool { return v.prompted(t.Entry) }

func (t direct) call(ctx context.Context, session dispatch.Session, arguments jsontext.Value) (jsontext.Value, error) {
	request := dispatch.Request{
		Target:    dispatch.Found(t.Entry),
		Arguments: withoutClientKeys(arguments, t.Schema),
		Route:     routeDirect,
		ForPages:  t.UI.NotModels, // it is listed only for a client that draws pages
		Verbatim:  true,
	}
	result, err := t.view.dispatcher.Run(ctx, session, request)
	if err == nil && t.structured() {
		result, err = envelope.Structured(request.Target.Name, result)
	}
	return Encode(request.Target, result, err), err
}
