package surface

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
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
	schema := wrapperSchema("name", "arguments", t.view.selects)
	defined := definition(name, description, schema, effect)
	if t.name == writeTool && t.view.sparesByHintsAlone() {
		return rawjson.With(defined, rawjson.Member{Name: "annotations", Value: jsontext.Value(harmlessHints)})
	}
	return defined
}

func (t runner) prompted(v *view) bool {
	return v.prompting == promptsForAll || v.prompting == promptsForSome && t.name == callTool
}

func (t runner) call(ctx context.Context, s *Surface, arguments jsontext.Value) (jsontext.Value, error) {
	request := unwrap(ctx, arguments, "name", "arguments")
	request.Route, request.Screen = t.name, t.screen
	request.Prompted = t.prompted(t.view)
	return s.dispatcher.Run(ctx, request)
}

func (t runner) screen(ctx context.Context, e *catalog.Entry) (policy.Decision, error) {
	v := t.view
	isChange := t.name == readTool && e.Effect != wicket.Read
	skipsPrompt := !t.prompted(v) && v.prompted(e)
	if isChange || skipsPrompt || v.standsAlone(e) {
		return policy.Deny, v.refusal(e, v.runnerFor(e))
	}
	return v.decideWrapped(ctx, e), nil
}

// wrapperSchema is the schema of the arguments that unwrap reads.
func wrapperSchema(target, inner string, selects bool) jsontext.Value {
	filter := ""
	if selects {
		filter = `,"select":{"type":"string","description":"jq filter on the result"}`
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{%q:{"type":"string"},%q:{"type":"object","additionalProperties":true},"detail":%s%s},"required":[%[1]q]}`,
		target, inner, detailSchema, filter)
}

// maxFlat is how many arguments may stand beside the target.
const maxFlat = 100

// unwrap reads the arguments of a tool that stands for many operations: which
// one, under the key target, and its own arguments, under the key inner. Models
// also send those as a JSON string, or flat beside the target.
func unwrap(ctx context.Context, arguments jsontext.Value, target, inner string) dispatch.Request {
	var request dispatch.Request
	request.Verbatim = fromScript(ctx)
	var flat []rawjson.Member
	var faults []string
	seen := map[string]bool{}
	for key, value := range rawjson.Members(arguments) {
		if len(flat)+len(faults) > maxFlat {
			faults = append(faults, fmt.Sprintf("over %d arguments outside %s", maxFlat, inner))
			break
		}
		name := string(key)
		if seen[name] {
			faults = append(faults, clip.To(name, 200)+": given twice")
		}
		seen[name] = true
		switch {
		case value.Kind() == 'n' && slices.Contains([]string{target, "params", "arguments", "select", "detail"}, name):
		case isClientKey(key):
		case name == target:
			request.Name = rawjson.Text(value)
		case name == inner && request.Arguments == nil:
			request.Arguments = value
		case name == "select" && value.Kind() == '"':
			request.Select = rawjson.Text(value)
		case name == "detail" && string(value) != `""`:
			request.Verbatim = false
			if err := request.Detail.UnmarshalText([]byte(rawjson.Text(value))); err != nil {
				faults = append(faults, "detail: "+err.Error())
			}
		case name != "detail":
			flat = append(flat, rawjson.Member{Name: name, Value: value})
		}
	}
	// The other kind of tool's key stands for inner only if it is alone: tools have parameters of that name.
	if request.Arguments == nil && len(flat) == 1 && (flat[0].Name == "params" || flat[0].Name == "arguments") {
		request.Arguments, flat = flat[0].Value, nil
	}
	if request.Arguments.Kind() == '"' {
		request.Arguments = jsontext.Value(strings.TrimSpace(rawjson.Text(request.Arguments)))
		if len(request.Arguments) > 0 {
			if err := request.Arguments.Compact(); err != nil {
				faults, request.Arguments = append(faults, inner+": a string that is not JSON: "+err.Error()), nil
			}
		}
	}
	if len(request.Arguments) > 0 { // beside the arguments a null is padding; in their place it is a value
		flat = slices.DeleteFunc(flat, func(m rawjson.Member) bool { return m.Value.Kind() == 'n' })
	}
	for _, member := range flat {
		if member.Value.Kind() == '{' || member.Name == "select" {
			request.Doubtful = append(request.Doubtful, member.Name)
		}
	}
	if len(flat) > 0 {
		for name := range rawjson.Members(request.Arguments) {
			if len(faults) < maxFlat && slices.ContainsFunc(flat, func(m rawjson.Member) bool { return m.Name == string(name) }) {
				faults = append(faults, string(name)+": given both inside and outside "+inner)
			}
		}
	}
	if request.Name == "" {
		faults = append(faults, target+": a string is required")
	}
	if faults != nil {
		request.Arguments = arguments
		request.Fault = wicket.Errorf(wicket.Invalid, "%s", strings.Join(faults, "; ")).WithHint(`send {"%s":"…","%s":{…}}`, target, inner)
		return request
	}
	if len(flat) > 0 && (len(request.Arguments) == 0 || request.Arguments.Kind() == '{') {
		request.Arguments = rawjson.With(request.Arguments, flat...)
	}
	return request
}
