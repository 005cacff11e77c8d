package spec

import (
	"cmp"
	"slices"
)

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
		s.addKeyword(k)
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
	object.variants = nil
	object.properties = slices.Clone(s.properties)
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
			doesWithout := func(v *schema) bool { return !slices.Contains(v.required, name) }
			if !slices.ContainsFunc(variants, doesWithout) {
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
