package spec

import (
	"cmp"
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
	if keep && s.keyword(name) == nil {
		s.keywords = append(s.keywords, rawjson.Member{Name: name, Value: value.raw})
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

// include adds what another schema demands. Where both speak, the first is kept. But files use allOf to give an
// inherited field a new type, so such a field replaces any but the schema's own, which are the first ones.
func (s *schema) include(other *schema, own int) {
	s.description = cmp.Or(s.description, other.description)
	s.required = addNew(s.required, other.required...)
	for _, p := range other.properties {
		if i := s.find(p.name); i < 0 {
			s.properties = append(s.properties, p)
		} else if i >= own && (p.node.get("type").exists() || p.node.get("$ref").exists()) {
			s.properties[i] = p
		}
	}
	for _, k := range other.keywords {
		if s.keyword(k.Name) == nil {
			s.keywords = append(s.keywords, k)
		}
	}
	if s.types == nil {
		s.types = other.types
	}
	if s.enum == nil {
		s.enum = other.enum
	}
	if s.variants == nil {
		s.variants = other.variants
	}
	if !s.items.exists() {
		s.items = other.items
	}
	if !s.open {
		s.open, s.others = other.open, other.others
	}
	s.nullable = s.nullable || other.nullable
	s.readOnly = s.readOnly || other.readOnly
	s.writeOnly = s.writeOnly || other.writeOnly
	s.binary = s.binary || other.binary
}

// asObject returns one object with the fields of all of a schema's variants, or nil if it may be something else.
func (r *reader) asObject(s *schema) *schema { return r.merged(s, map[*schema]bool{}) }

func (r *reader) merged(s *schema, seen map[*schema]bool) *schema {
	isOther := func(name string) bool { return name != "object" && name != "null" }
	if slices.ContainsFunc(s.types, isOther) || s.items.exists() {
		return nil
	}
	if s.variants == nil {
		return s
	}
	if seen[s] {
		return &schema{}
	}
	seen[s] = true
	object := *s
	object.variants, object.properties = nil, slices.Clone(s.properties)
	var variants []*schema
	for _, l := range s.variants {
		variant := r.merged(r.schemaOf(l), seen)
		if variant == nil {
			return nil
		}
		if !slices.Equal(variant.types, []string{"null"}) {
			variants = append(variants, variant)
		}
	}
	object.required = slices.Clone(s.required)
	for _, variant := range variants {
		object.open = object.open || variant.open
		for _, p := range variant.properties {
			if !s.has(p.name) {
				r.addChoice(&object, p)
			}
		}
		for _, name := range variant.required {
			if !slices.ContainsFunc(variants, func(v *schema) bool { return !slices.Contains(v.required, name) }) {
				object.required = addNew(object.required, name)
			}
		}
	}
	return &object
}

// addChoice adds a field to an object, or one more form that a field may have.
func (r *reader) addChoice(object *schema, p property) {
	i := object.find(p.name)
	if i < 0 {
		object.properties = append(object.properties, p)
		return
	}
	before := object.properties[i].link
	if before.node.exists() && slices.Equal(before.node.raw, p.node.raw) {
		return
	}
	choices := []link{before}
	if before.made != nil && before.made.variants != nil {
		choices = slices.Clone(before.made.variants)
	}
	either := &schema{description: r.schemaOf(before).description, variants: append(choices, p.link)}
	object.properties[i].link = link{made: either}
}
