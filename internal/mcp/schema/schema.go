// Package schema walks a JSON Schema as its own bytes. It reads what it can,
// since real servers' schemas hold wrong types, cycles and booleans.
package schema

import (
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

// A Role is what a keyword's value is to the schema that has the keyword.
type Role uint8

// The roles. All but Plain hold schemas.
const (
	Plain      Role = iota // no schema, such as a type or a description
	Property               // of the member with a name
	Pattern                // of the members whose names match a pattern
	Rest                   // of an object's other members
	Item                   // of a list's elements
	Positional             // of one element of a tuple
	Variant                // one of several that a value may fit
	Part                   // one of several that a value must fit
	Reference              // the target of a reference
	Definition             // kept for references to point at
)

// RoleOf returns the role of the schemas in a keyword's value.
func RoleOf(keyword []byte, value jsontext.Value) Role {
	switch string(keyword) {
	case "properties":
		return Property
	case "patternProperties":
		return Pattern
	case "additionalProperties":
		return Rest
	case "items":
		if value.Kind() == '[' { // a tuple, as older drafts write it
			return Positional
		}
		return Item
	case "prefixItems":
		return Positional
	case "anyOf", "oneOf":
		return Variant
	case "allOf":
		return Part
	case "$ref":
		return Reference
	case "$defs", "definitions":
		return Definition
	}
	return Plain
}

// An Entry is a plain keyword with its value, or else a schema inside a schema.
type Entry struct {
	Role Role
	// Name is the keyword, or the schema's own name if it is a Property, Pattern or Definition.
	Name []byte
	// Value is the keyword's value or the inner schema. For a Reference it is the address.
	Value jsontext.Value
}

// Entries yields the entries of one schema, in the order in which they are written.
func Entries(schema jsontext.Value) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for keyword, value := range rawjson.Members(schema) {
			switch role := RoleOf(keyword, value); role {
			case Property, Pattern, Definition:
				for name, inner := range rawjson.Members(value) {
					if !yield(Entry{role, name, inner}) {
						return
					}
				}
			case Positional, Variant, Part:
				for inner := range rawjson.Elements(value) {
					if !yield(Entry{role, keyword, inner}) {
						return
					}
				}
			default:
				if !yield(Entry{role, keyword, value}) {
					return
				}
			}
		}
	}
}

// A Walker visits the entries of a schema, and of the inner schemas that its visitor asks for.
// S is what the visitor knows of the schema that it is in, such as its path.
type Walker[S any] struct {
	// Root is the document in which references are looked up.
	Root jsontext.Value
	// MaxDepth is how many schemas deep the walk goes, references included.
	MaxDepth int
	// Visit says whether to go into the entry's schema, and with what state.
	// References can multiply a schema without end, so a visitor that enters them needs a budget.
	Visit func(outer S, e Entry) (inner S, enter bool)
}

// Walk visits a schema, of which the visitor knows the given state.
func (w Walker[S]) Walk(schema jsontext.Value, state S) { w.walk(schema, state, 0) }

func (w Walker[S]) walk(schema jsontext.Value, outer S, depth int) {
	for e := range Entries(schema) {
		inner, enter := w.Visit(outer, e)
		if !enter || e.Role == Plain || depth == w.MaxDepth {
			continue
		}
		if e.Role == Reference {
			e.Value = rawjson.Follow(w.Root, rawjson.Text(e.Value))
		}
		w.walk(e.Value, inner, depth+1)
	}
}
