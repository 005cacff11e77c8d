package validate

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/schema"
)

// Mend returns a tool's definition without the faults for which a strict client refuses the whole list of tools:
// null for what is absent, [] for an empty object, a missing type. A sound definition comes back byte for byte.
func Mend(definition jsontext.Value) jsontext.Value {
	return rawjson.MapMembers(definition, func(name []byte, value jsontext.Value) jsontext.Value {
		switch string(name) {
		case "title", "description":
			return only('"', value)
		case "icons":
			return rawjson.MapElements(only('[', value), mendIcon)
		case "_meta":
			return only('{', value)
		case "execution":
			return rawjson.WithoutNulls(only('{', value))
		case "annotations":
			return rawjson.MapMembers(only('{', value), mendAnnotation)
		case "inputSchema":
			return mendInput(value)
		case "outputSchema":
			return mendOutput(value)
		}
		return value
	})
}

// only returns a value if it is of the given kind, else nil.
func only(kind jsontext.Kind, value jsontext.Value) jsontext.Value {
	if value.Kind() != kind {
		return nil
	}
	return value
}

func mendIcon(icon jsontext.Value) jsontext.Value {
	if rawjson.Get(icon, "src").Kind() != '"' {
		return nil
	}
	sizes := rawjson.Get(icon, "sizes")
	if sizes.Kind() == '"' { // as a draft of the specification had it
		icon = rawjson.With(icon, rawjson.Member{Name: "sizes", Value: rawjson.Array([]jsontext.Value{sizes})})
	}
	return rawjson.WithoutNulls(icon)
}

func mendAnnotation(name []byte, value jsontext.Value) jsontext.Value {
	switch string(name) {
	case "title":
		return only('"', value)
	case "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint":
		if typeOf(value) != booleanType {
			return nil
		}
	}
	return value
}

func mendInput(schema jsontext.Value) jsontext.Value {
	schema = (&mender{root: schema}).schema(schema, 0)
	if string(rawjson.Get(schema, "type")) != `"object"` {
		return rawjson.With(schema, rawjson.Member{Name: "type", Value: jsontext.Value(`"object"`)})
	}
	return schema
}

// mendOutput leaves out a schema that cannot be compiled, since clients compile each one as they read the list.
func mendOutput(schema jsontext.Value) jsontext.Value {
	m := &mender{root: schema}
	mended := m.schema(schema, 0)
	if schema.Kind() != '{' || m.broken {
		return nil
	}
	return mended
}

// maxReferences is how many references of one schema are looked up.
const maxReferences = 1000

// A mender repairs one schema.
type mender struct {
	root       jsontext.Value
	references int
	broken     bool // whether it has a reference that leads nowhere
}

// schema returns a schema as an object, whose keywords have values of the right kinds.
func (m *mender) schema(schema jsontext.Value, depth int) jsontext.Value {
	switch {
	case depth > maxDepth:
		return schema
	case schema.Kind() == 'f':
		return jsontext.Value(`{"not":{}}`)
	case typeNamed(schema) != allTypes: // "count": "integer"
		return rawjson.Object(rawjson.Member{Name: "type", Value: schema})
	case schema.Kind() != '{':
		return jsontext.Value(`{}`)
	}
	return rawjson.MapMembers(schema, func(keyword []byte, value jsontext.Value) jsontext.Value {
		return m.keyword(keyword, value, depth)
	})
}

func (m *mender) keyword(keyword []byte, value jsontext.Value, depth int) jsontext.Value {
	// Clients want an object for each parameter. Further in, true and false are schemas like any other.
	inner := func(schema jsontext.Value) jsontext.Value {
		if typeOf(schema) == booleanType && (depth > 0 || string(keyword) != "properties") {
			return schema
		}
		return m.schema(schema, depth+1)
	}
	switch schema.RoleOf(keyword, value) {
	case schema.Property, schema.Pattern, schema.Definition:
		if value.Kind() != '{' {
			return jsontext.Value(`{}`)
		}
		return rawjson.MapMembers(value, func(_ []byte, named jsontext.Value) jsontext.Value { return inner(named) })
	case schema.Positional, schema.Variant, schema.Part:
		return rawjson.MapElements(only('[', value), inner)
	case schema.Item, schema.Rest:
		return inner(value)
	case schema.Reference:
		m.checkReference(rawjson.Text(value))
	}
	return mendPlain(keyword, value)
}

// mendPlain repairs the value of a keyword that holds no schema.
func mendPlain(keyword []byte, value jsontext.Value) jsontext.Value {
	switch string(keyword) {
	case "required":
		onlyText := func(name jsontext.Value) jsontext.Value { return only('"', name) }
		return rawjson.MapElements(only('[', value), onlyText)
	case "enum":
		return only('[', value)
	case "type":
		return mendType(value)
	case "default", "const":
		return value
	}
	if value.Kind() == 'n' && !bytes.HasPrefix(keyword, []byte("x-")) {
		return nil
	}
	return value
}

// mendType leaves out a type that JSON Schema does not have, such as "any", or else writes it in lower case.
func mendType(value jsontext.Value) jsontext.Value {
	lower := jsontext.Value(bytes.ToLower(value))
	for name := range rawjson.Elements(lower) {
		if typeNamed(name) == allTypes {
			return nil
		}
	}
	if lower.Kind() != '[' && typeNamed(lower) == allTypes {
		return nil
	}
	return lower
}

func (m *mender) checkReference(reference string) {
	m.references++
	anchor := len(reference) > 1 && reference[0] == '#' && reference[1] != '/'
	if !anchor && m.references <= maxReferences && rawjson.Follow(m.root, reference) == nil {
		m.broken = true
	}
}
