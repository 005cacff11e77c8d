package surface

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// The fixed tools.
const (
	findTool  = "find_tool"
	readTool  = "read_tool"
	writeTool = "write_tool"
	callTool  = "call_tool"
)

// A runner is read_tool, write_tool or call_tool.
type runner struct {
	view *view
	name string
}

func (t runner) define(name string) jsontext.Value {
	description, effect := "Run any tool by its domain/name.", wicket.Destructive
	switch {
	case t.name == readTool:
		description, effect = "Run a read tool by its domain/name.", wicket.Read
	case t.name == writeTool:
		description = "Run a tool that find_tool marks for write_tool, by its domain/name."
	case t.view.prompting == promptsForSome:
		description = "Run any other tool by its domain/name. The user is asked first."
	}
	schema := wrapperSchema("name", "arguments", t.view.dispatcher.Selects())
	if t.view.takesScripts() {
		schema = t.withScripts(schema)
	}
	defined := definition(name, description, schema, effect)
	if t.name == writeTool && t.view.sparesByHintsAlone() {
		return rawjson.With(defined, rawjson.Member{Name: "annotations", Value: jsontext.Value(harmlessHints)})
	}
	return defined
}

func (t runner) prompted(v *view) bool {
	return v.prompting == promptsForAll || v.prompting == promptsForSome && t.name == callTool
}

func (t runner) call(ctx context.Context, session dispatch.Session, arguments jsontext.Value) (jsontext.Value, error) {
	w := wrapper{target: "name", inner: "arguments", takesScripts: t.view.takesScripts()}
	name, request, err := w.unwrap(session.Client, arguments)
	switch {
	case err != nil:
		request.Target = dispatch.Missed(name, err)
	case w.script != nil:
		request.Target = t.view.layout.ScriptTarget(t.view.access, t.name == readTool)
	default:
		request.Target = t.view.dispatcher.Resolve(ctx, session, name)
	}
	request.Route, request.Screen = t.name, t.screen
	if t.prompted(t.view) {
		request.Consent = dispatch.ClientAsked
	}
	return t.view.run(ctx, session, request)
}

func (t runner) screen(session dispatch.Session, e *catalog.Entry) (policy.Decision, error) {
	v := t.view
	isChange := t.name == readTool && e.Effect != wicket.Read
	skipsPrompt := !t.prompted(v) && v.prompted(e)
	if isChange || skipsPrompt || v.standsAlone(e) {
		return policy.Deny, v.refusal(e, v.runnerFor(e))
	}
	return v.decideWrapped(session, e), nil
}
