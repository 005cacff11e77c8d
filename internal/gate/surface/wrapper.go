package surface

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// A facade or a runner stands for many operations. Its arguments say which one
// under the key target, and hold that one's own arguments under the key inner.

// wrapperSchema is the schema of the arguments that unwrap reads.
func wrapperSchema(target, inner string, selects bool) jsontext.Value {
	const schema = `{"type":"object","properties":{%q:{"type":"string"},` +
		`%q:{"type":"object","additionalProperties":true},"detail":%s%s},"required":[%[1]q]}`
	filter := ""
	if selects {
		filter = `,"select":{"type":"string","description":"jq filter on the result"}`
	}
	return fmt.Appendf(nil, schema, target, inner, detailSchema, filter)
}

// maxFlat is how many arguments may stand beside the target.
const maxFlat = 100

// unwrap returns the operation's name, and a request that lacks only its target and route.
// Models also send the operation's arguments as a JSON string, or flat beside the target.
func (w *wrapper) unwrap(client *mcp.Client, arguments jsontext.Value) (string, dispatch.Request, error) {
	w.request.Verbatim = fromScript(client)
	w.readMembers(arguments)
	if w.takesScripts {
		w.readScript()
	}
	w.readInner()
	w.checkFlat()
	if w.name == "" && w.script == nil {
		w.faults = append(w.faults, w.target+": a string is required")
	}
	if w.faults != nil {
		w.request.Arguments = arguments
		return w.name, w.request, wicket.Errorf(wicket.Invalid, "%s", strings.Join(w.faults, "; ")).
			WithHint(`send {"%s":"…","%s":{…}}`, w.target, w.inner)
	}
	if own := w.request.Arguments; len(w.flat) > 0 && (len(own) == 0 || own.Kind() == '{') {
		w.request.Arguments = rawjson.With(own, w.flat...)
	}
	if w.script != nil {
		args := rawjson.Member{Name: "arguments", Value: w.request.Arguments}
		w.request.Arguments = rawjson.Object(append(w.script, args)...)
	}
	return w.name, w.request, nil
}

// A wrapper is what has been read so far of a facade's or a runner's arguments.
type wrapper struct {
	target, inner string
	takesScripts  bool

	name    string
	request dispatch.Request
	flat    []rawjson.Member // the operation's arguments that stand beside the target
	script  []rawjson.Member // script or resume, in place of the target
	faults  []string
}

func (w *wrapper) readMembers(arguments jsontext.Value) {
	seen := map[string]bool{}
	for key, value := range rawjson.Members(arguments) {
		if len(w.flat)+len(w.faults) > maxFlat {
			w.faults = append(w.faults, fmt.Sprintf("over %d arguments outside %s", maxFlat, w.inner))
			return
		}
		name := string(key)
		if seen[name] {
			w.faults = append(w.faults, clip.To(name, 200)+": given twice")
		}
		seen[name] = true
		if !isClientKey(key) {
			w.readMember(name, value)
		}
	}
}

func (w *wrapper) readMember(name string, value jsontext.Value) {
	isOwnKey := slices.Contains([]string{w.target, "params", "arguments", "select", "detail"}, name)
	switch {
	case isOwnKey && value.Kind() == 'n', name == "detail" && string(value) == `""`:
	case name == w.target:
		w.name = rawjson.Text(value)
	case name == w.inner && w.request.Arguments == nil:
		w.request.Arguments = value
	case name == "select" && value.Kind() == '"':
		w.request.Select = rawjson.Text(value)
	case name == "detail":
		w.request.Verbatim = false
		if err := w.request.Detail.UnmarshalText([]byte(rawjson.Text(value))); err != nil {
			w.faults = append(w.faults, "detail: "+err.Error())
		}
	default:
		w.flat = append(w.flat, rawjson.Member{Name: name, Value: value})
	}
}

// readInner finds the operation's arguments under the other kind of tool's key, or in a string.
func (w *wrapper) readInner() {
	// That key counts only if it is alone: tools have parameters of its name.
	alone := w.request.Arguments == nil && len(w.flat) == 1
	if alone && (w.flat[0].Name == "params" || w.flat[0].Name == "arguments") {
		w.request.Arguments, w.flat = w.flat[0].Value, nil
	}
	if w.request.Arguments.Kind() != '"' {
		return
	}
	w.request.Arguments = jsontext.Value(strings.TrimSpace(rawjson.Text(w.request.Arguments)))
	if len(w.request.Arguments) == 0 {
		return
	}
	if err := w.request.Arguments.Compact(); err != nil {
		w.faults = append(w.faults, w.inner+": a string that is not JSON: "+err.Error())
		w.request.Arguments = nil
	}
}

// checkFlat notes the flat arguments that are doubtful, or are also given inside.
func (w *wrapper) checkFlat() {
	if len(w.request.Arguments) > 0 { // beside the arguments a null is padding; in their place it is a value
		w.flat = slices.DeleteFunc(w.flat, func(m rawjson.Member) bool { return m.Value.Kind() == 'n' })
	}
	if len(w.flat) == 0 {
		return
	}
	for _, member := range w.flat {
		if member.Value.Kind() == '{' || member.Name == "select" {
			w.request.Doubtful = append(w.request.Doubtful, member.Name)
		}
	}
	for name := range rawjson.Members(w.request.Arguments) {
		isNamed := func(m rawjson.Member) bool { return m.Name == string(name) }
		if len(w.faults) < maxFlat && slices.ContainsFunc(w.flat, isNamed) {
			w.faults = append(w.faults, string(name)+": given both inside and outside "+w.inner)
		}
	}
}
