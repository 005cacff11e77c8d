package signature

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/schema"
)

// A shape is as much of a JSON Schema as a signature shows.
type shape struct {
	Types      []string
	Enum       []jsontext.Value
	Items      *shape
	Properties []property
	Required   []string
	Variants   []*shape // of anyOf and oneOf
}

type property struct {
	name   string
	schema jsontext.Value
	shape  *shape
}

const (
	maxDepth   = 7    // how far references and nesting are followed
	maxListed  = 1000 // how many properties, values or variants of one schema are read
	maxSchemas = 2000 // how many schemas are read in all, since references can multiply them
)

func parse(root jsontext.Value) *shape {
	left := maxSchemas
	visit := func(outer *shape, e schema.Entry) (*shape, bool) {
		inner := outer.add(e)
		if inner != nil {
			left--
		}
		return inner, inner != nil && left > 0
	}
	s := &shape{}
	schema.Walker[*shape]{Root: root, MaxDepth: maxDepth, Visit: visit}.Walk(root, s)
	return s
}

// add takes in an entry, and returns the shape that the entry's own schema fills, if any.
func (s *shape) add(e schema.Entry) *shape {
	switch {
	case e.Role == schema.Plain:
		s.addKeyword(e.Name, e.Value)
	case e.Role == schema.Part, e.Role == schema.Reference:
		return s
	case e.Role == schema.Item:
		s.Items = &shape{}
		return s.Items
	case e.Role == schema.Positional && string(e.Name) == "items":
		s.Items = &shape{} // A tuple shows as a list of anything.
	case e.Role == schema.Property && len(s.Properties) < maxListed:
		inner := &shape{}
		s.Properties = append(s.Properties, property{string(e.Name), e.Value, inner})
		return inner
	case e.Role == schema.Variant && len(s.Variants) < maxListed:
		inner := &shape{}
		s.Variants = append(s.Variants, inner)
		return inner
	}
	return nil
}

func (s *shape) addKeyword(keyword []byte, value jsontext.Value) {
	switch string(keyword) {
	case "type":
		if value.Kind() == '"' {
			s.Types = append(s.Types, rawjson.Text(value))
		}
		s.Types = append(s.Types, texts(value)...)
	case "enum":
		s.Enum = append(s.Enum, take(value)...)
	case "const":
		s.Enum = append(s.Enum, value)
	case "required":
		s.Required = append(s.Required, texts(value)...)
	}
}

// take returns a list's first elements.
func take(list jsontext.Value) []jsontext.Value {
	var taken []jsontext.Value
	for element := range rawjson.Elements(list) {
		if len(taken) == maxListed {
			break
		}
		taken = append(taken, element)
	}
	return taken
}

func (s *shape) params() []Param {
	var required, optional []Param
	seen := map[string]bool{}
	for _, of := range append([]*shape{s}, s.Variants...) {
		for _, p := range of.Properties {
			if seen[p.name] {
				continue
			}
			seen[p.name] = true
			param := Param{
				Name:        p.name,
				Required:    slices.Contains(s.Required, p.name),
				Description: rawjson.Text(rawjson.Get(p.schema, "description")),
				shape:       p.shape,
			}
			if param.Required {
				required = append(required, param)
			} else {
				optional = append(optional, param)
			}
		}
	}
	position := func(p Param) int { return slices.Index(s.Required, p.Name) }
	slices.SortFunc(required, func(a, b Param) int { return position(a) - position(b) })
	return append(required, optional...)
}

func (s *shape) names() []string {
	var names []string
	for _, p := range s.params() {
		names = append(names, p.label())
	}
	return names
}

func (s *shape) typeName(depth int, brief bool) string {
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
		size += len(name) + 1
		if brief && size > briefEnum && i > 0 {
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
