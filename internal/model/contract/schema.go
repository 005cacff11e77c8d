package contract

import (
	"slices"

	"wicket.example/wicket/internal/model/yamltree"
)

// A Schema is the shape of a value, as far as addressing and describing it
// need: $ref and all branches of allOf, anyOf, oneOf and if are folded in.
// Whether a value fits is for [Kind.Validate] to say. A nil *Schema is any value.
type Schema struct {
	Name        string // of the $defs entry that it is, if any
	Description string
	Types       []string
	Enum        []*yamltree.Node
	Default     *yamltree.Node
	Limits      []*yamltree.Node // pattern, minimum and the like, as written
	Unit        string
	Immutable   bool
	Flow        bool
	Opaque      bool      // it is kept for the pack, and shown only to who asks for it
	Weakens     Weakening // the changes of it that a review points out

	Fields  []Field  // of an object
	Open    bool     // an object that allows keys beyond its fields
	Values  *Schema  // of a map
	KeyRef  *Ref     // of a map whose keys are references
	Items   *Schema  // of a list
	Key     []string // the fields that name a list's member; "." for its own value
	Repeats bool     // two members may have one name

	Ref *Ref
	// Affects is the sibling reference to whose target an impact on this one passes.
	Affects string
	// Mentions are the kinds whose names free text in the value may use.
	Mentions []*Kind
	Rules    []*Rule

	affects *yamltree.Node // as written
}

// A Weakening says which changes of a value weaken a check.
type Weakening struct{ Lower, Higher, Removed, Added bool }

// IsFree reports whether the contract says nothing of the value's shape.
func (s *Schema) IsFree() bool {
	if s == nil {
		return true
	}
	return s.Types == nil && s.Enum == nil && s.Fields == nil && s.Values == nil && s.Items == nil && s.Ref == nil
}

// IsOpaque reports whether the value stays out of descriptions and ordinary reads.
func (s *Schema) IsOpaque() bool { return s != nil && s.Opaque }

// A Field is a declared key of an object.
type Field struct {
	Name     string
	Required bool
	Schema   *Schema
}

// NeedsValue reports whether the field is required, and has no default to fall back on.
func (f Field) NeedsValue() bool { return f.Required && (f.Schema == nil || f.Schema.Default == nil) }

// FieldIndex returns the position of a field in the schema, or -1.
func (s *Schema) FieldIndex(name string) int {
	if s == nil {
		return -1
	}
	return slices.IndexFunc(s.Fields, func(f Field) bool { return f.Name == name })
}

// FieldRank orders keys as the schema lists them, with undeclared ones last.
func (s *Schema) FieldRank(name string) uint { return uint(s.FieldIndex(name)) }

// FieldNames lists the declared fields, but for opaque ones.
func (s *Schema) FieldNames() []string {
	var names []string
	for _, f := range s.Fields {
		if !f.Schema.IsOpaque() {
			names = append(names, f.Name)
		}
	}
	return names
}

// Entry returns the schema of the value under a key of an object or map.
func (s *Schema) Entry(key string) *Schema {
	if s == nil {
		return nil
	}
	if i := s.FieldIndex(key); i >= 0 {
		return s.Fields[i].Schema
	}
	return s.Values
}

// Of returns the schema of an item of a value that has the schema s.
func (s *Schema) Of(item *yamltree.Node) *Schema {
	if s != nil && item.Parent.Kind == yamltree.List {
		return s.Items
	}
	return s.Entry(item.Key)
}

// Knows reports whether an object or map may have this key.
func (s *Schema) Knows(key string) bool {
	return s == nil || s.Fields == nil || s.Open || s.Values != nil || s.FieldIndex(key) >= 0
}

// MayRefer reports whether the value, or one inside it, can name an element of a kind.
func (s *Schema) MayRefer(kind *Kind) bool {
	seen := map[*Schema]bool{nil: true}
	for queue := []*Schema{s}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if seen[s] {
			continue
		}
		seen[s] = true
		if s.Ref != nil && slices.Contains(s.Ref.To, kind) || s.KeyRef != nil && slices.Contains(s.KeyRef.To, kind) {
			return true
		}
		queue = append(queue, s.Items, s.Values)
		for _, field := range s.Fields {
			queue = append(queue, field.Schema)
		}
	}
	return false
}

// Keyed reports whether s is a list whose members have names.
func (s *Schema) Keyed() bool { return s != nil && s.Key != nil }

// IsSet reports whether s is a list of scalars that name themselves.
func (s *Schema) IsSet() bool { return s.Keyed() && s.Key[0] == "." }

// MemberName returns the step that names a member of a keyed list. A scalar,
// which may be a short form of a member, names itself.
func (s *Schema) MemberName(member *yamltree.Node) string {
	if member.IsScalar() {
		return member.Text
	}
	if s.IsSet() { // such as a placeholder
		return string(member.JSON())
	}
	name := member.Get(s.Key[0]).Scalar()
	for _, field := range s.Key[1:] {
		name += "," + member.Get(field).Scalar()
	}
	return name
}
