package surface

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// A ScriptTarget returns the operation that runs scripts. That takes script, arguments and resume.
type ScriptTarget func(access dispatch.Access, readsOnly bool) dispatch.Target

// scriptHelp is said once, by read_tool.
const scriptHelp = `In place of name, to chain, loop, join or move data without reading it. JavaScript: ` +
	`const r = await call("domain/name", {…}) gives the whole result (parsed if JSON, else a string) or throws; ` +
	`await result(id) a saved one. Promise.all is parallel. You see only what it returns. For one small call use name.`

// takesScripts reports whether the runners do.
func (v *view) takesScripts() bool {
	return v.layout.ScriptTarget != nil && v.access.Sees(v.layout.ScriptTarget(v.access, true).Entry)
}

// withScripts adds a runner's parameters for scripts to its schema, in which name is then optional.
func (t runner) withScripts(schema jsontext.Value) jsontext.Value {
	help := "As in read_tool, and it may write."
	if t.name == readTool {
		help = scriptHelp
	}
	text := jsontext.Value(`{"type":"string"}`)
	described := rawjson.With(text, rawjson.Member{Name: "description", Value: rawjson.Quote(help)})
	added := []rawjson.Member{{Name: "script", Value: described}}
	if t.name == callTool {
		added = append(added, rawjson.Member{Name: "resume", Value: text})
	}
	properties := rawjson.With(rawjson.Get(schema, "properties"), added...)
	return rawjson.With(schema, rawjson.Member{Name: "properties", Value: properties}, rawjson.Member{Name: "required"})
}

// readScript takes script and resume out of the flat arguments. Beside a
// name they are that tool's own, unless they are a client's empty padding.
func (w *wrapper) readScript() {
	w.flat = slices.DeleteFunc(w.flat, func(m rawjson.Member) bool {
		switch {
		case m.Name != "script" && m.Name != "resume":
			return false
		case m.Value.Kind() == 'n' || string(m.Value) == `""`:
			return true
		case w.name == "":
			w.script = append(w.script, m)
		}
		return w.name == ""
	})
	if w.script != nil && len(w.flat) == 1 && w.flat[0].Name == "args" {
		w.flat[0].Name = w.inner // the script's own word for them
	}
}
