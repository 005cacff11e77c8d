// Package shape says in few words what a JSON value is made of: its types and its fields' names, and none of its data.
package shape

import (
	"slices"
	"strconv"
	"strings"
)

// What a shape keeps, at most.
const (
	maxDepth  = 6
	maxFields = 100
)

// A Shape describes some values. The zero Shape describes none, and is shown as "any".
type Shape struct {
	Types types `json:"types,omitzero"`
	// Fields are an object's named members, and Others its members whose keys are data.
	Fields []Field `json:"fields,omitzero"`
	Others *Shape  `json:"others,omitzero"`
	Items  *Shape  `json:"items,omitzero"`
}

// A Field is a member that is known by its name.
type Field struct {
	Name     string `json:"name"`
	Optional bool   `json:"optional,omitzero"`
	Shape    *Shape `json:"shape"`
}

// types is a set of JSON's types.
type types uint8

const (
	object types = 1 << iota
	array
	text
	number
	boolean
	null
)

var typeNames = []string{"object", "array", "string", "number", "boolean", "null"}

// IsText reports whether the shape is of strings alone.
func (s *Shape) IsText() bool { return s.Types == text }

// Merge returns the shape of the values of both. Either may be nil, and neither is changed.
func Merge(a, b *Shape) *Shape {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	merged := &Shape{Types: a.Types | b.Types, Others: Merge(a.Others, b.Others), Items: Merge(a.Items, b.Items)}
	for _, field := range a.Fields {
		if other := b.field(field.Name); other != nil {
			field.Optional = field.Optional || other.Optional
			field.Shape = Merge(field.Shape, other.Shape)
		} else if b.Types&object != 0 {
			field.Optional = true
		}
		merged.Fields = append(merged.Fields, field)
	}
	for _, field := range b.Fields {
		if a.field(field.Name) == nil && len(merged.Fields) < maxFields {
			field.Optional = field.Optional || a.Types&object != 0
			merged.Fields = append(merged.Fields, field)
		}
	}
	return merged
}

func (s *Shape) field(name string) *Field {
	if i := slices.IndexFunc(s.Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return &s.Fields[i]
	}
	return nil
}

// Short writes the shape in about budget bytes, as [{id: number, title, user: {login}, labels?: [string]}].
// As in a signature, a field with no type is a string. What lies deepest goes first, and then the last fields.
func (s *Shape) Short(budget int) string {
	for depth := maxDepth; depth > 1; depth-- {
		if written := s.write(depth, maxFields); len(written) <= budget {
			return written
		}
	}
	// An object that only wraps its rows says nothing without them.
	depth := 1
	if len(s.write(1, maxFields)) < budget/3 {
		depth = 2
	}
	fields := maxFields
	for fields > 1 && len(s.write(depth, fields)) > budget {
		fields = fields * 7 / 8
	}
	return s.write(depth, fields)
}

// write shows objects to a depth, and so many fields of each.
func (s *Shape) write(depth, fields int) string {
	if s == nil || s.Types == 0 {
		return "any"
	}
	var choices []string
	for i, name := range typeNames {
		switch s.Types & (1 << i) {
		case 0:
		case object:
			choices = append(choices, "{"+s.writeMembers(depth, fields)+"}")
		case array:
			choices = append(choices, "["+s.Items.write(depth, fields)+"]")
		default:
			choices = append(choices, name)
		}
	}
	return strings.Join(choices, "|")
}

func (s *Shape) writeMembers(depth, fields int) string {
	if depth == 0 || s.Fields == nil && s.Others == nil {
		return "…"
	}
	var members []string
	for _, field := range s.Fields[:min(fields, len(s.Fields))] {
		member := field.Name
		if field.Optional {
			member += "?"
		}
		if !field.Shape.IsText() {
			member += ": " + field.Shape.write(depth-1, fields)
		}
		members = append(members, member)
	}
	if len(s.Fields) > fields {
		members = append(members, "+"+strconv.Itoa(len(s.Fields)-fields)+" more")
	}
	if s.Others != nil {
		members = append(members, "[key]: "+s.Others.write(depth-1, fields))
	}
	return strings.Join(members, ", ")
}
