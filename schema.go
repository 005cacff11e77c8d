package wicket

import (
	"bytes"
	"encoding"
	"fmt"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// inferSchema returns a flat schema, with no unions and no references, since
// several clients reject those. An unfit type is the program's mistake.
func inferSchema(t reflect.Type) jsontext.Value { return schemaOf(field{typ: t}, nil) }

// schemaOf describes a field that lies within the given types.
func schemaOf(f field, within []reflect.Type) []byte {
	t := f.typ
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if slices.Contains(within, t) {
		panic(fmt.Sprintf("wicket: parameters %v: %v holds itself", within[0], t))
	}
	within = append(within, t)

	var keywords [][]byte
	add := func(keyword string, value []byte) { keywords = append(keywords, member(keyword, value)) }
	kind, opaque := jsonType(t)
	if kind != "" {
		add("type", quote(kind))
	} else if f.description == "" {
		f.description = "any JSON value" // some clients reject a schema with no keyword
	}
	if f.description != "" {
		add("description", quote(f.description))
	}
	if len(f.enum) > 0 {
		add("enum", quoteAll(f.enum))
	}
	switch {
	case opaque:
	case kind == "array":
		add("items", schemaOf(field{typ: t.Elem()}, within))
	case t.Kind() == reflect.Map:
		add("additionalProperties", schemaOf(field{typ: t.Elem()}, within))
	case t.Kind() == reflect.Struct:
		var properties [][]byte
		var required []string
		for _, f := range fieldsOf(t) {
			if properties = append(properties, member(f.name, schemaOf(f, within))); f.required {
				required = append(required, f.name)
			}
		}
		add("properties", enclose("{", properties, "}"))
		if required != nil {
			add("required", quoteAll(required))
		}
	}
	return enclose("{", keywords, "}")
}

// jsonType returns the JSON type from which t is decoded, or "" for any. It is
// opaque if t decodes itself, so that its Go parts say nothing of its JSON.
func jsonType(t reflect.Type) (kind string, opaque bool) {
	switch value := reflect.New(t).Interface().(type) {
	case interface{ SchemaType() string }:
		return value.SchemaType(), true
	case *jsontext.Value:
		return "", true
	case encoding.TextUnmarshaler, *[]byte:
		return "string", true
	}
	switch zero := reflect.Zero(t); {
	case zero.CanInt(), zero.CanUint():
		return "integer", false
	case zero.CanFloat():
		return "number", false
	}
	switch t.Kind() {
	case reflect.Bool:
		return "boolean", false
	case reflect.String:
		return "string", false
	case reflect.Slice, reflect.Array:
		return "array", false
	case reflect.Map, reflect.Struct:
		return "object", false
	case reflect.Interface:
		return "", false
	}
	panic(fmt.Sprintf("wicket: a parameter cannot be a %v", t))
}

func quote(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text) // invalid UTF-8 is replaced
	return quoted
}

func quoteAll(texts []string) []byte {
	items := make([][]byte, len(texts))
	for i, text := range texts {
		items[i] = quote(text)
	}
	return enclose("[", items, "]")
}

func member(name string, value []byte) []byte { return append(append(quote(name), ':'), value...) }

func enclose(open string, items [][]byte, end string) []byte {
	return slices.Concat([]byte(open), bytes.Join(items, []byte(",")), []byte(end))
}
