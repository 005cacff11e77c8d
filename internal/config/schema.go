package config

import (
	"encoding"
	"reflect"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/gate/surface"
)

// Schema returns the JSON Schema of a config written for Wicket, for editors.
// It follows the types by the rules that [Load] reads them by.
func Schema() []byte {
	root := schemaOf(reflect.TypeFor[Config](), "")
	root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", "Wicket's config"
	root.Extra = map[string]any{"allowComments": true, "allowTrailingCommas": true}

	server := schemaOf(reflect.TypeFor[clients.Server](), "")
	server.AdditionalProperties = nil // clients add keys of their own
	server.Properties["timeout"].Type = ""
	server.Properties["timeout"].Types = []string{"string", "number"}
	root.Properties["$schema"] = &jsonschema.Schema{Type: "string"}
	root.Properties["mcpServers"] = &jsonschema.Schema{
		Type:                 "object",
		Description:          "the upstream servers, by name",
		AdditionalProperties: server,
	}
	api := schemaOf(reflect.TypeFor[API](), "")
	api.Properties["timeout"] = server.Properties["timeout"].CloneSchemas()
	root.Properties[apisKey] = &jsonschema.Schema{
		Type:                 "object",
		Description:          "the REST APIs, by name",
		AdditionalProperties: api,
	}
	root.PropertyOrder = append([]string{"$schema", "mcpServers", apisKey}, root.PropertyOrder...)

	text, err := json.Marshal(root, jsontext.WithIndent("  "))
	if err != nil {
		panic(err) // it depends on the types alone
	}
	return append(text, '\n')
}

func schemaOf(t reflect.Type, tag reflect.StructTag) *jsonschema.Schema {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return schemaOf(t.Elem(), tag)
	case t == reflect.TypeFor[wicket.Effect]():
		return &jsonschema.Schema{Type: "string", Enum: []any{wicket.Read, wicket.Write, wicket.Destructive}}
	case t == reflect.TypeFor[surface.Mode]():
		return &jsonschema.Schema{Type: "string", Enum: []any{surface.Search, surface.Facade, surface.Direct}}
	case isText(t):
		s := &jsonschema.Schema{Type: "string"}
		for name := range strings.FieldsFuncSeq(tag.Get("enum"), func(r rune) bool { return r == ',' }) {
			s.Enum = append(s.Enum, name)
		}
		return s
	case kind == reflect.Struct:
		fields := fieldsOf(t)
		s := &jsonschema.Schema{
			Type: "object", Properties: map[string]*jsonschema.Schema{}, PropertyOrder: fields.names,
			AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
		}
		for _, name := range fields.names {
			field := fields.named[name]
			s.Properties[name] = schemaOf(field.Type, field.Tag)
			s.Properties[name].Description = field.Tag.Get("jsonschema")
			if isRequired(field) {
				s.Required = append(s.Required, name)
			}
		}
		return s
	case kind == reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: schemaOf(t.Elem(), tag)}
	case kind == reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: schemaOf(t.Elem(), tag)}
	case kind == reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case kind == reflect.Float32 || kind == reflect.Float64:
		return &jsonschema.Schema{Type: "number"}
	}
	return &jsonschema.Schema{Type: "integer"}
}

// isText reports whether a value of type t is written as a string.
func isText(t reflect.Type) bool {
	return t.Kind() == reflect.String || t == reflect.TypeFor[time.Duration]() ||
		reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func isRequired(field reflect.StructField) bool {
	return !strings.Contains(field.Tag.Get("json"), ",omit")
}
