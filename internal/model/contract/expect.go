package contract

import (
	"cmp"
	"strings"
)

// Expected says what a value must be, for the hint of one that is missing or wrong.
func (s *Schema) Expected() string {
	if s == nil {
		return "a value"
	}
	text := s.form()
	if s.Fields != nil {
		var required []string
		for _, field := range s.Fields {
			if field.NeedsValue() {
				required = append(required, field.Name+" ("+field.Schema.form()+")")
			}
		}
		if required != nil {
			text += " with " + strings.Join(required, ", ")
		} else {
			text += " with any of " + strings.Join(s.FieldNames(), ", ")
		}
	}
	if s.Description != "" {
		text += ": " + strings.TrimSuffix(s.Description, ".")
	}
	return text
}

func (s *Schema) form() string {
	switch {
	case s == nil:
		return "any value"
	case s.Enum != nil:
		return "one of " + strings.Join(s.Choices(), ", ")
	case s.Ref != nil && s.Ref.Labels == nil && s.Ref.Pattern == nil && s.Ref.Resolver == "":
		return "a reference to " + s.Ref.Forms()
	case s.Items != nil && s.Items.Items == nil && len(s.Types) < 2:
		return "a list, each member " + s.Items.form()
	case s.Fields != nil && len(s.Types) < 2:
		return "an object"
	case s.Types == nil:
		return "any value"
	}
	article := "a "
	if strings.ContainsAny(s.Types[0][:1], "aio") {
		article = "an "
	}
	return article + strings.Join(s.Types, " or ") + s.Bounds()
}

// Choices returns the values of an enum, as text.
func (s *Schema) Choices() []string {
	values := make([]string, len(s.Enum))
	for i, value := range s.Enum {
		values[i] = cmp.Or(value.Text, string(value.JSON()))
	}
	return values
}

// Bounds words the unit and the limits, each after a space. It leaves out a pattern, and that a string is not empty.
func (s *Schema) Bounds() (text string) {
	if s.Unit != "" {
		text = " in " + s.Unit
	}
	signs := map[string]string{"minimum": "≥", "maximum": "≤", "exclusiveMinimum": ">", "exclusiveMaximum": "<"}
	for _, limit := range s.Limits {
		if limit.Key != "pattern" && (limit.Key != "minLength" || limit.Text != "1") {
			text += " " + cmp.Or(signs[limit.Key], limit.Key+" ") + limit.Text
		}
	}
	return text
}
