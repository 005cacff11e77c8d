package surface

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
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
	if properties := rawjson.Get(schema, "properties"); t.Effect == wicket.Read && rawjson.Get(properties, "detail") == nil {
		properties = rawjson.With(properties, rawjson.Member{Name: "detail", Value: jsontext.Value(detailSchema)})
		schema = rawjson.With(schema, rawjson.Member{Name: "properties", Value: properties})
	}
	return definition(name, t.Description, schema, t.Effect)
}

func (t direct) prompted(v *view) bool { return v.prompted(t.Entry) }

func (t direct) call(ctx context.Context, session dispatch.Session, arguments jsontext.Value) (jsontext.Value, error) {
	return t.view.run(ctx, session, dispatch.Request{
		Target:    dispatch.Found(t.Entry),
		Arguments: withoutClientKeys(arguments, t.Schema),
		Route:     routeDirect,
		ForPages:  t.UI.NotModels, // it is listed only for a client that draws pages
		Verbatim:  true,
	})
}
