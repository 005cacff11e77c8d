package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/schema"
)

const (
	maxSchema = 5000 // bytes, past which Codex strips descriptions and depth
	maxDepth  = 32
)

func (s *server) checkSchema(t *tool) {
	input := t.Schema()
	if t.Definition != nil {
		input = rawjson.Get(t.Definition, "inputSchema")
	}
	input = input.Clone()
	if input.Format(rawjson.Lenient()) != nil || rawjson.Text(rawjson.Get(input, "type")) != "object" {
		s.report(noObjectSchema, t.Name)
	}
	for _, keyword := range []string{"oneOf", "anyOf", "allOf", "enum", "not"} {
		if rawjson.Get(input, keyword) != nil {
			s.report(topUnion, fmt.Sprintf("%s (%s)", t.Name, keyword))
		}
	}
	if len(input) > maxSchema {
		s.report(longSchema, fmt.Sprintf("%s (%d bytes)", t.Name, len(input)))
	}
	if unused := unusedDefinitions(input); unused != nil {
		s.report(unusedSchemas, fmt.Sprintf("%s (%d unused)", t.Name, len(unused)))
	}
	reported := map[string]bool{}
	walk(input, func(node jsontext.Value, path string) {
		for _, f := range faultsOf(node) {
			if !reported[f.Message] {
				reported[f.Message] = true
				s.report(f, strings.TrimSuffix(fmt.Sprintf("%s (%s)", t.Name, strings.TrimPrefix(path, ".")), " ()"))
			}
		}
	})
}

func unusedDefinitions(input jsontext.Value) []string {
	used := map[string]bool{}
	for _, after := range strings.Split(string(input), `"$ref":"`)[1:] {
		target, _, _ := strings.Cut(after, `"`)
		if steps := strings.Split(target, "/"); len(steps) > 2 {
			used[steps[2]] = true
		}
	}
	var unused []string
	for _, keyword := range []string{"$defs", "definitions"} {
		for name := range rawjson.Members(rawjson.Get(input, keyword)) {
			if !used[string(name)] {
				unused = append(unused, string(name))
			}
		}
	}
	return unused
}

func faultsOf(node jsontext.Value) []Finding {
	has := func(keyword string) bool { return rawjson.Get(node, keyword) != nil }
	types := []string{rawjson.Text(rawjson.Get(node, "type"))}
	for name := range rawjson.Elements(rawjson.Get(node, "type")) {
		types = append(types, rawjson.Text(name))
	}
	var faults []Finding
	if slices.Contains(types, "array") && !has("items") {
		faults = append(faults, noItems)
	}
	known := []string{"", "object", "array", "string", "number", "integer", "boolean", "null"}
	unknownType := slices.ContainsFunc(types, func(name string) bool { return !slices.Contains(known, name) })
	if unknownType || has("required") && rawjson.Get(node, "required").Kind() != '[' {
		faults = append(faults, invalidSchema)
	}
	if has("enum") && !has("type") {
		faults = append(faults, untypedEnum)
	}
	if has("$ref") {
		faults = append(faults, reference)
	}
	return faults
}

// A place is where a schema stands in a tool's input.
type place struct {
	path    string
	defined bool // whether it lies in a definition
}

// walk visits a schema and those of its parameters.
func walk(root jsontext.Value, visit func(node jsontext.Value, path string)) {
	enter := func(at place, e schema.Entry) (place, bool) {
		switch e.Role {
		case schema.Plain, schema.Reference, schema.Pattern:
			return at, false
		case schema.Property, schema.Definition:
			at.path += "." + string(e.Name)
			at.defined = at.defined || e.Role == schema.Definition
		case schema.Item, schema.Rest:
			at.path += "[]"
		}
		// A reference inside a definition is no new fault: the one that leads there is reported.
		if !at.defined || rawjson.Get(e.Value, "$ref") == nil {
			visit(e.Value, at.path)
		}
		return at, true
	}
	visit(root, "")
	schema.Walker[place]{MaxDepth: maxDepth, Visit: enter}.Walk(root, place{})
}
