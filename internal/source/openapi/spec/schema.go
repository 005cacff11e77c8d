package spec

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

// A schema is one level of a JSON Schema, the same for every version of OpenAPI. It never allows less than the
// file's does, so that the API has the last word.
type schema struct {
	types       []string
	description string
	enum        jsontext.Value
	keywords    []rawjson.Member // such as format and minimum
	properties  []property
	required    []string
	items       link
	others      link   // additionalProperties
	variants    []link // of anyOf and oneOf

	open, closed        bool // what additionalProperties says, if anything
	nullable            bool
	readOnly, writeOnly bool
	binary              bool
	file                bool // it is an argument of the form request.FileSchema
}

// A link leads to a schema that is read when it is needed, so a cycle is never expanded.
type link struct {
	node node
	made *schema
}

func (l link) exists() bool { return l.made != nil || l.node.exists() }

type property struct {
	name string
	link
}

func (s *schema) is(name string) bool { return slices.Contains(s.types, name) }

func (s *schema) find(name string) int {
	return slices.IndexFunc(s.properties, func(p property) bool { return p.name == name })
}

func (s *schema) has(name string) bool { return s.find(name) >= 0 }

func (s *schema) add(name string, field *schema, required bool) {
	s.properties = append(s.properties, property{name, link{made: field}})
	if required {
		s.required = append(s.required, name)
	}
}

func (s *schema) keyword(name string) jsontext.Value {
	for _, k := range s.keywords {
		if k.Name == name {
			return k.Value
		}
	}
	return nil
}

// addKeyword leaves a keyword that the schema has already as it is.
func (s *schema) addKeyword(k rawjson.Member) {
	if s.keyword(k.Name) == nil {
		s.keywords = append(s.keywords, k)
	}
}

// nameless returns the schemas within s that are no fields: those of its elements, its other members and its variants.
func (s *schema) nameless() []link {
	links := append([]link{s.items, s.others}, s.variants...)
	return slices.DeleteFunc(links, func(l link) bool { return !l.exists() })
}

// schemaOf returns the same schema each time for one place in a file. What cannot be read allows any value.
func (r *reader) schemaOf(l link) *schema {
	if l.made != nil {
		return l.made
	}
	if !l.node.exists() {
		return &schema{}
	}
	if s := r.schemas[l.node.key()]; s != nil {
		return s
	}
	s := &schema{}
	r.schemas[l.node.key()] = s // a schema that includes itself finds this
	var parts []link
	count := 0
	for name, value := range l.node.members() {
		count++
		parts = append(parts, r.readKeyword(s, name, value)...)
	}
	if count == 1 && len(parts) == 1 { // it is only another name, which must not hide a cycle
		s = r.schemaOf(parts[0])
		r.schemas[l.node.key()] = s
		return s
	}
	own := len(s.properties)
	for _, part := range parts {
		s.include(r.schemaOf(part), own)
	}
	return s
}

// readKeyword returns the further schemas that the keyword says a value must fit.
func (r *reader) readKeyword(s *schema, name string, value node) (parts []link) {
	switch name {
	case "$ref":
		target, err := r.follow(value.file, value.text())
		if err != nil {
			r.fault("a schema takes any value: %v", err)
		}
		return []link{{node: target}}
	case "allOf":
		return linksOf(value)
	case "anyOf", "oneOf":
		s.variants = linksOf(value)
	case "type":
		s.readTypes(value.texts())
	case "description":
		s.description = strings.TrimSpace(value.text())
	case "enum":
		if value.raw.Kind() == '[' && len(value.raw) > len("[]") {
			s.enum = value.raw
		}
	case "const":
		s.enum = rawjson.Array([]jsontext.Value{value.raw})
	case "properties":
		for name, field := range value.members() {
			if !s.has(name) {
				s.properties = append(s.properties, property{name, link{node: field}})
			}
		}
	case "required":
		if value.raw.Kind() == '[' {
			s.required = addNew(s.required, value.texts()...)
		}
	case "items":
		s.items = link{node: value}
	case "additionalProperties":
		s.closed = value.raw.Kind() == 'f'
		s.open = !s.closed
		if value.raw.Kind() == '{' {
			s.others = link{node: value}
		}
	default:
		s.readAnnotation(name, value)
	}
	return nil
}

func (s *schema) readAnnotation(name string, value node) {
	keep := false
	switch name {
	case "nullable", "x-nullable":
		s.nullable = s.nullable || value.isTrue()
	case "readOnly":
		s.readOnly = value.isTrue()
	case "writeOnly":
		s.writeOnly = value.isTrue()
	case "contentEncoding":
		s.binary = s.binary || value.text() == "binary"
	case "contentMediaType":
		s.binary = s.binary || !strings.HasPrefix(value.text(), "text/") && !strings.HasSuffix(value.text(), "json")
	case "format":
		s.binary = s.binary || value.text() == "binary"
		keep = value.raw.Kind() == '"' && !slices.Contains([]string{"int32", "int64", "double", "float"}, value.text())
	case "pattern":
		keep = value.raw.Kind() == '"'
	case "default":
		keep = value.exists()
	case "deprecated":
		keep = value.raw.Kind() == 't'
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxItems":
		keep = value.raw.Kind() == '0'
	}
	if keep {
		s.addKeyword(rawjson.Member{Name: name, Value: value.raw})
	}
}

func (s *schema) readTypes(names []string) {
	for _, name := range names {
		switch name {
		case "string", "integer", "number", "boolean", "array", "object", "null":
			s.types = addNew(s.types, name)
		case "file":
			s.binary = true
		}
	}
}

func linksOf(list node) (links []link) {
	for _, element := range list.elements() {
		links = append(links, link{node: element})
	}
	return links
}
