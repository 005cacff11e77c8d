package surface

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// The fixed tools.
const (
	findTool = "find_tool"
	readTool = "read_tool"
	callTool = "call_tool"
)

// A runner is read_tool or call_tool.
type runner struct{ readOnly, selects bool }

func (t runner) define(name string) jsontext.Value {
	schema := wrapperSchema("name", "arguments", t.selects)
	if t.readOnly {
		return definition(name, "Run a read tool by its domain/name.", schema, wicket.Read)
	}
	return definition(name, "Run any tool by its domain/name.", schema, wicket.Destructive)
}

func (t runner) call(ctx context.Context, s *Surface, arguments jsontext.Value) (jsontext.Value, error) {
	route, writeWith := callTool, ""
	if t.readOnly {
		route, writeWith = readTool, callTool
	}
	request := unwrap(arguments, "name", "arguments")
	request.Route, request.WriteWith = route, writeWith
	return s.dispatcher.Run(ctx, request)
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
func unwrap(arguments jsontext.Value, target, inner string) dispatch.Request {
	var request dispatch.Request
	var flat []rawjson.Member
	var faults []string
	for key, value := range rawjson.Members(arguments) {
		if len(flat)+len(faults) > maxFlat {
			faults = append(faults, fmt.Sprintf("over %d arguments outside %s", maxFlat, inner))
			break
		}
		switch name := string(key); {
		case value.Kind() == 'n' && slices.Contains([]string{target, "params", "arguments", "select", "detail"}, name):
		case name == target:
			request.Name = rawjson.Text(value)
		case name == inner && request.Arguments == nil:
			request.Arguments = value
		case name == "select" && value.Kind() == '"':
			request.Select = rawjson.Text(value)
		case name == "detail" && string(value) != `""`:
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
