package openapitest

import (
	"maps"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

const (
	optionalDepth = 4 // to which optional fields are given
	maxDepth      = 16
)

// A generator makes values that fit the oracle's schemas.
type generator struct{ onlyRequired bool }

// value returns the first candidate that the oracle accepts, or else the first.
func (g generator) value(ref *openapi3.SchemaRef, depth int) (_ any, valid bool) {
	if ref == nil || ref.Value == nil || depth > maxDepth {
		return "x", ref == nil
	}
	candidates := g.candidates(ref.Value, depth)
	for _, candidate := range candidates {
		if candidate != nil && ref.Value.VisitJSON(candidate, openapi3.VisitAsRequest()) == nil {
			return candidate, true
		}
	}
	return candidates[0], false
}

func (g generator) candidates(s *openapi3.Schema, depth int) (candidates []any) {
	if s.Const != nil {
		return []any{s.Const}
	}
	if len(s.Enum) > 0 {
		return s.Enum
	}
	for _, variant := range slices.Concat(s.OneOf, s.AnyOf) {
		value, _ := g.value(variant, depth+1)
		if len(s.Properties) > 0 && variant.Value.Type == nil && len(variant.Value.Properties) == 0 {
			value = map[string]any{}
		}
		if fields, isObject := value.(map[string]any); isObject {
			value = g.withFields(fields, s, variant.Value.Required, depth)
		}
		candidates = append(candidates, value)
	}
	if len(s.AllOf) > 0 {
		all := g.withFields(map[string]any{}, s, nil, depth)
		for _, part := range s.AllOf {
			value, _ := g.value(part, depth)
			fields, _ := value.(map[string]any)
			maps.Copy(all, fields)
			candidates = append(candidates, value)
		}
		candidates = append([]any{all}, candidates...)
	}
	return append(candidates, g.ofType(s, depth)...)
}

func (g generator) ofType(s *openapi3.Schema, depth int) []any {
	switch {
	case s.Type.Includes("object") || len(s.Properties) > 0:
		all := g.withFields(map[string]any{}, s, nil, depth)
		least := generator{onlyRequired: true}.withFields(map[string]any{}, s, nil, depth)
		if depth == 0 || g.onlyRequired && len(s.Properties) > 0 {
			return []any{all, least}
		}
		// A form has no way to write an empty object, so that comes last.
		filled := slices.DeleteFunc([]any{all, least}, func(o any) bool { return len(o.(map[string]any)) == 0 })
		return append(filled, map[string]any{"key": "a b"}, least)
	case s.Type.Includes("array"):
		item, _ := g.value(s.Items, depth+1)
		return []any{slices.Repeat([]any{item}, max(int(s.MinItems), 2)), []any{item}, []any{item, "67890"}}
	case s.Type.Includes("boolean"):
		return []any{true}
	case s.Type.Includes("integer"), s.Type.Includes("number"):
		if s.Min != nil {
			return []any{*s.Min + 1, *s.Min}
		}
		return []any{7.0, 1.0}
	}
	byFormat := map[string]string{
		"date": "2024-05-06", "date-time": "2024-05-06T07:08:09Z", "byte": "aGk=", "uri": "https://example.com/a?b=c",
	}
	if text, known := byFormat[s.Format]; known {
		return []any{text}
	}
	// The later ones are for the patterns that real files have.
	return []any{
		"a b&c=é+%", "12345", strings.Repeat("a", max(int(s.MinLength), 1)), s.Example, s.Default,
		"aGk=", "1.2.3", "sha256:" + strings.Repeat("a", 64), "ssh-rsa a",
	}
}

// withFields adds the fields that a schema or its variant requires, and the optional ones that can be made.
func (g generator) withFields(object map[string]any, s *openapi3.Schema, needed []string, depth int) map[string]any {
	for name, field := range s.Properties {
		required := slices.Contains(s.Required, name) || slices.Contains(needed, name)
		wanted := required || !g.onlyRequired && depth < optionalDepth && len(s.OneOf) == 0
		if _, given := object[name]; given || !wanted || field.Value.ReadOnly {
			continue
		}
		if value, valid := g.value(field, depth+1); valid || required {
			object[name] = value
		}
	}
	return object
}
