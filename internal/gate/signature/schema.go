package signature

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// A schema is as much of a JSON Schema as a signature shows.
type schema struct {
	Types       []string
	Description string
	Enum        []jsontext.Value
	Items       *schema
	Properties  []property
	Required    []string
	Variants    []*schema // of anyOf and oneOf
}

type property struct {
	name   string
	schema *schema
}

const (
	maxDepth  = 7    // how far references and nesting are followed
	maxListed = 1000 // how many properties, values or variants of one schema are read
)

// parse reads what it can: real servers' schemas hold wrong types, cycles and booleans.
func parse(raw jsontext.Value) *schema {
	return (&parser{root: raw, budget: 2000}).parse(raw, 0)
}

type parser struct {
	root   jsontext.Value
	budget int // schemas left to read, since references can multiply them
}

// take returns a list's first elements.
func take(list jsontext.Value) (taken []jsontext.Value) {
	for element := range rawjson.Elements(list) {
		if taken = append(taken, element); len(taken) == maxListed {
			break
		}
	}
	return taken
}

func (p *parser) parse(raw jsontext.Value, depth int) *schema {
	s := &schema{}
	if p.budget--; depth > maxDepth || p.budget < 0 {
		return s
	}
	for name, value := range rawjson.Members(raw) {
		switch string(name) {
		case "type":
			if s.Types = texts(value); s.Types == nil {
				s.Types = []string{rawjson.Text(value)}
			}
		case "description":
			s.Description = rawjson.Text(value)
		case "enum":
			s.Enum = take(value)
		case "const":
			s.Enum = []jsontext.Value{value}
		case "required":
			s.Required = append(s.Required, texts(value)...)
		case "items":
			s.Items = p.parse(value, depth+1)
		case "properties":
			for name, field := range rawjson.Members(value) {
				if len(s.Properties) == maxListed {
					break
				}
				s.Properties = append(s.Properties, property{string(name), p.parse(field, depth+1)})
			}
		case "anyOf", "oneOf":
			for _, variant := range take(value) {
				s.Variants = append(s.Variants, p.parse(variant, depth+1))
			}
		case "allOf":
			for _, part := range take(value) {
				s.merge(p.parse(part, depth+1))
			}
		case "$ref":
			s.merge(p.parse(rawjson.Follow(p.root, rawjson.Text(value)), depth+1))
		}
	}
	return s
}

func (s *schema) merge(other *schema) {
	s.Types = append(s.Types, other.Types...)
	s.Enum = append(s.Enum, other.Enum...)
	s.Properties = append(s.Properties, other.Properties...)
	s.Required = append(s.Required, other.Required...)
	s.Variants = append(s.Variants, other.Variants...)
	if s.Items == nil {
		s.Items = other.Items
	}
}

func (s *schema) params() []Param {
	var required, optional []Param
	seen := map[string]bool{}
	for _, of := range append([]*schema{s}, s.Variants...) {
		for _, p := range of.Properties {
			if seen[p.name] {
				continue
			}
			seen[p.name] = true
			param := Param{Name: p.name, Required: slices.Contains(s.Required, p.name), Description: p.schema.Description, schema: p.schema}
			if param.Required {
				required = append(required, param)
			} else {
				optional = append(optional, param)
			}
		}
	}
	slices.SortFunc(required, func(a, b Param) int { return slices.Index(s.Required, a.Name) - slices.Index(s.Required, b.Name) })
	return append(required, optional...)
}

func (s *schema) names() []string {
	var names []string
	for _, p := range s.params() {
		names = append(names, p.label())
	}
	return names
}

func (s *schema) typeName(depth int, brief bool) string {
	var names []string
	add := func(name string) {
		if name != "null" && name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	switch {
	case len(s.Enum) > 0:
		for _, value := range s.Enum {
			if value.Kind() == '"' {
				add(clip.OneLine(rawjson.Text(value)))
			} else {
				add(clip.OneLine(string(value)))
			}
		}
	case s.Items != nil:
		item := s.Items.typeName(depth, brief)
		if strings.Contains(item, "|") && !strings.HasPrefix(item, "{") {
			item = "(" + item + ")"
		}
		return item + "[]"
	case len(s.Properties) > 0 && depth == 0:
		return "{" + s.list(depth+1, brief) + "}"
	case len(s.Variants) > 0:
		for _, variant := range s.Variants {
			if !slices.Equal(variant.Types, []string{"null"}) {
				add(variant.typeName(depth, brief))
			}
		}
	default:
		for _, name := range s.Types {
			add(clip.OneLine(name))
		}
	}
	if names == nil {
		return "any"
	}
	size := 0
	for i, name := range names {
		if size += len(name) + 1; brief && size > briefEnum && i > 0 {
			names = append(names[:i], "…")
			break
		}
	}
	return strings.Join(names, "|")
}

func texts(list jsontext.Value) (all []string) {
	for _, item := range take(list) {
		all = append(all, rawjson.Text(item))
	}
	return all
}
