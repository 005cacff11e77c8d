package upstream

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/dial"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// A tool is a server's tool as an operation. Its JSON stays where the catalog has it.
type tool struct {
	wicket.Operation
	server     *server
	domain     *wicket.Domain
	quotedName jsontext.Value
	schema     jsontext.Value
}

// domainOf makes a domain of a catalog's tools. Of two with one name, the first counts.
func (s *server) domainOf(c *catalog) *wicket.Domain {
	lines := c.tools
	count := bytes.Count(lines, []byte("\n"))
	tools, seen := make([]tool, count), make(map[string]bool, count)
	domain := &wicket.Domain{
		Name: s.Name, Description: cmp.Or(s.Description, c.Description), Instructions: c.Instructions,
		Operations: make([]*wicket.Operation, 0, count),
	}
	for i := range tools {
		var line []byte
		line, lines, _ = bytes.Cut(lines, []byte("\n"))
		t := &tools[i]
		t.read(slices.Clip(line))
		if t.Name != "" && !seen[t.Name] {
			seen[t.Name] = true
			t.server, t.domain = s, domain
			t.Schema, t.Bind = t.inputSchema, t.bind
			domain.Operations = append(domain.Operations, &t.Operation)
		}
	}
	// A lock holds instructions back by hiding the tools that they come with.
	if len(domain.Operations) == 0 && s.pool.locked() {
		domain.Instructions = ""
	}
	return domain
}

func (t *tool) read(definition jsontext.Value) {
	t.Definition = definition
	var title jsontext.Value
	for name, value := range rawjson.Members(definition) {
		switch string(name) {
		case "name":
			t.Name, t.quotedName = rawjson.Text(value), value
		case "title":
			title = value
		case "description":
			t.Description = rawjson.Text(value)
		case "inputSchema":
			t.schema = value
		case "_meta":
			t.Keywords = rawjson.Text(rawjson.Get(value, mcp.KeywordsKey))
		case "annotations":
			if string(rawjson.Get(value, "readOnlyHint")) == "true" {
				t.Effect = wicket.Read
			} else if string(rawjson.Get(value, "destructiveHint")) == "false" {
				t.Effect = wicket.Write
			}
		}
	}
	if t.Description == "" {
		t.Description = rawjson.Text(title)
	}
	if t.schema.Kind() != '{' { // one such tool would make a strict client reject the whole list
		t.schema = jsontext.Value(`{"type":"object"}`)
		t.Definition = rawjson.With(definition, rawjson.Member{Name: "inputSchema", Value: t.schema})
	}
}

// checkUnchanged refuses a call that was authorized for a weaker effect than the tool
// has now, or under a lock for another definition, as when a server was upgraded after its catalog was saved.
func (t *tool) checkUnchanged(now *wicket.Domain) error {
	if t == nil || now == nil || now == t.domain {
		return nil
	}
	for _, op := range now.Operations {
		if op.Name == t.Name && t.server.pool.locked() && !slices.Equal(op.Definition, t.Definition) {
			return wicket.Errorf(wicket.Conflict, "not run: the server has changed %s since it was accepted", t.Name).
				WithHint(`ask the user to review that with "wicket lock --check"`)
		}
		if op.Name == t.Name && op.Effect > t.Effect {
			const message = "not run: the server has just changed the effect of %s from %v to %v"
			return wicket.Errorf(wicket.Conflict, message, t.Name, t.Effect, op.Effect).
				WithHint("repeat the call if you still mean it")
		}
	}
	return nil
}

func (t *tool) inputSchema() jsontext.Value { return t.schema }

func (t *tool) bind(arguments jsontext.Value) (wicket.Func, error) {
	return func(ctx context.Context, call *wicket.Call) (*wicket.Result, error) {
		if len(arguments) == 0 {
			arguments = jsontext.Value("{}")
		}
		params := slices.Concat([]byte(`{"name":`), t.quotedName, []byte(`,"arguments":`), arguments, []byte("}"))
		request := dial.Request{
			Request: mcp.Request{Method: "tools/call", Params: params},
			Caller:  call.Caller,
			Schema:  t.schema,
		}
		if callerOf := t.server.pool.options.Caller; callerOf != nil {
			request.Caller = callerOf(ctx)
		}
		if err := t.server.tellDisplaced(request.Caller); err != nil {
			return nil, err
		}
		raw, err := t.server.call(ctx, request, t)
		if err != nil {
			return nil, err
		}
		return &wicket.Result{Raw: raw}, nil
	}, nil
}
