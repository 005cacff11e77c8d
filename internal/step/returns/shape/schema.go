package shape

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

// FromSchema returns the shape that a JSON Schema describes.
func FromSchema(schema jsontext.Value) *Shape {
	reader := &schemaReader{document: schema}
	return reader.read(schema, 0)
}

type schemaReader struct {
	document jsontext.Value
	schemas  int
}

func (r *schemaReader) read(schema jsontext.Value, depth int) *Shape {
	const maxSchemas = 2000
	r.schemas++
	if depth > 2*maxDepth || r.schemas > maxSchemas {
		return &Shape{}
	}
	if reference := rawjson.Get(schema, "$ref"); reference != nil {
		return r.read(rawjson.Follow(r.document, rawjson.Text(reference)), depth+1)
	}
	s := &Shape{Types: declaredTypes(schema)}
	r.readMembers(s, schema, depth)
	if items := rawjson.Get(schema, "items"); items != nil {
		s.Types |= array
		s.Items = r.read(items, depth+1)
	}
	for part := range rawjson.Elements(rawjson.Get(schema, "allOf")) {
		s.include(r.read(part, depth+1))
	}
	var choices *Shape
	for _, keyword := range []string{"anyOf", "oneOf"} {
		for choice := range rawjson.Elements(rawjson.Get(schema, keyword)) {
			choices = Merge(choices, r.read(choice, depth+1))
		}
	}
	if choices != nil {
		s.include(choices)
	}
	return s
}

func (r *schemaReader) readMembers(s *Shape, schema jsontext.Value, depth int) {
	var required []string
	for name := range rawjson.Elements(rawjson.Get(schema, "required")) {
		required = append(required, rawjson.Text(name))
	}
	for _, m := range membersOf(rawjson.Get(schema, "properties")) {
		s.Types |= object
		optional := !slices.Contains(required, m.key)
		s.Fields = append(s.Fields, Field{Name: fieldName(m.key), Optional: optional, Shape: r.read(m.value, depth+1)})
	}
	if others := rawjson.Get(schema, "additionalProperties"); others.Kind() == '{' && s.Fields == nil {
		s.Others = r.read(others, depth+1)
	}
}

// include adds what another schema says of the same value.
func (s *Shape) include(part *Shape) {
	s.Types |= part.Types
	s.Items = Merge(s.Items, part.Items)
	s.Others = Merge(s.Others, part.Others)
	for _, field := range part.Fields {
		if s.field(field.Name) == nil {
			s.Fields = append(s.Fields, field)
		}
	}
}

func declaredTypes(schema jsontext.Value) (declared types) {
	for quoted := range rawjson.Strings(rawjson.Get(schema, "type")) {
		name := rawjson.Text(quoted)
		if name == "integer" {
			name = "number"
		}
		if i := slices.Index(typeNames, name); i >= 0 {
			declared |= 1 << i
		}
	}
	for value := range rawjson.Elements(rawjson.Get(schema, "enum")) {
		declared |= typeOf(value)
	}
	if value := rawjson.Get(schema, "const"); value != nil {
		declared |= typeOf(value)
	}
	return declared
}
