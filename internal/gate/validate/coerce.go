package validate

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/schema"
)

// Coerce replaces each string in the arguments that is plainly the JSON of its declared type with that JSON, since
// some clients and models quote numbers, booleans, lists and objects. Where the schema allows a string, or does not
// say, the string stays. The schema is asked for only if some string is JSON.
func Coerce(schema func() jsontext.Value, arguments jsontext.Value) jsontext.Value {
	if schema == nil || !holdsQuotedJSON(arguments) {
		return arguments
	}
	c := &coercion{root: schema(), work: maxCoercionWork}
	return c.apply(arguments, []jsontext.Value{c.root}, 0)
}

// How far a schema is followed, and how many of its bytes are read in all. References can multiply it without end.
const (
	maxCoercionDepth = 32
	maxCoercionWork  = 64 << 20
)

type coercion struct {
	root  jsontext.Value
	work  int // what is left of maxCoercionWork
	depth int // how many references and combinations are being followed
}

// apply coerces a value, which must fit one or more of the schemas.
func (c *coercion) apply(value jsontext.Value, schemas []jsontext.Value, depth int) jsontext.Value {
	if len(schemas) == 0 || depth > maxCoercionDepth {
		return value
	}
	if value.Kind() == '"' {
		var allowed types
		for _, schema := range schemas {
			allowed |= c.allowed(schema)
		}
		if allowed&stringType != 0 {
			return value
		}
		meant := quotedJSON(value)
		if meant == nil || allowed&typeOf(meant) == 0 {
			return value
		}
		value = meant
	}
	if value.Kind() != '{' && value.Kind() != '[' {
		return value
	}
	var parts []jsontext.Value
	for _, schema := range schemas {
		parts = c.appendParts(parts, schema)
	}
	if value.Kind() == '[' {
		index := -1
		return rawjson.MapElements(value, func(element jsontext.Value) jsontext.Value {
			index++
			pick := func(of jsontext.Value) jsontext.Value { return item(of, index) }
			return c.applyToChild(element, parts, depth, pick)
		})
	}
	return rawjson.MapMembers(value, func(name []byte, member jsontext.Value) jsontext.Value {
		pick := func(of jsontext.Value) jsontext.Value { return property(of, name) }
		return c.applyToChild(member, parts, depth, pick)
	})
}

// applyToChild coerces a member or an element, whose schema pick finds in each schema of its parent.
func (c *coercion) applyToChild(
	child jsontext.Value, parents []jsontext.Value, depth int, pick func(jsontext.Value) jsontext.Value,
) jsontext.Value {
	if !holdsQuotedJSON(child) {
		return child
	}
	var schemas []jsontext.Value
	for _, parent := range parents {
		if !c.afford(parent) {
			return child
		}
		if schema := pick(parent); schema != nil {
			schemas = append(schemas, schema)
		}
	}
	return c.apply(child, schemas, depth+1)
}

func (c *coercion) afford(schema jsontext.Value) bool {
	c.work -= len(schema) + 1
	return c.work >= 0
}

// appendParts appends a schema, and all that it is made of by references and combinations.
func (c *coercion) appendParts(parts []jsontext.Value, whole jsontext.Value) []jsontext.Value {
	parts = append(parts, whole)
	c.walk(whole, func(e schema.Entry) {
		if isPart(e) {
			parts = c.appendParts(parts, e.Value)
		}
	})
	return parts
}

// allowed returns the types that a schema allows. In doubt, it returns more.
func (c *coercion) allowed(whole jsontext.Value) types {
	allowed := allTypes
	variants := types(0)
	c.walk(whole, func(e schema.Entry) {
		switch {
		case e.Role == schema.Variant:
			variants |= c.allowed(e.Value)
		case isPart(e):
			allowed &= c.allowed(e.Value)
		case e.Role != schema.Plain:
		case string(e.Name) == "type":
			allowed &= typeNamed(e.Value) & union(e.Value, typeNamed)
		case string(e.Name) == "const":
			allowed &= typeOf(e.Value)
		case string(e.Name) == "enum":
			allowed &= union(e.Value, typeOf)
		}
	})
	return allowed & cmp.Or(variants, allTypes)
}

// isPart reports whether an entry is a schema for the same value as the schema that holds it.
func isPart(e schema.Entry) bool {
	return e.Role == schema.Reference || e.Role == schema.Part || e.Role == schema.Variant
}

// walk visits the entries of one schema, with references looked up, as far as the limits allow.
func (c *coercion) walk(whole jsontext.Value, visit func(schema.Entry)) {
	if c.depth > maxCoercionDepth || !c.afford(whole) {
		return
	}
	c.depth++
	for e := range schema.Entries(whole) {
		if e.Role == schema.Reference {
			e.Value = c.follow(e.Value)
		}
		visit(e)
	}
	c.depth--
}

func (c *coercion) follow(reference jsontext.Value) jsontext.Value {
	if !c.afford(c.root) {
		return nil
	}
	return rawjson.Follow(c.root, rawjson.Text(reference))
}

// property returns the schema that an object's schema gives to one member, or nil.
func property(schema jsontext.Value, name []byte) jsontext.Value {
	if declared := rawjson.Get(schema, "properties", string(name)); declared != nil {
		return declared
	}
	if rawjson.Get(schema, "patternProperties") != nil {
		return nil // One of the patterns may be for this name.
	}
	return only('{', rawjson.Get(schema, "additionalProperties"))
}

// item returns the schema that an array's schema gives to one element, or nil.
func item(schema jsontext.Value, index int) jsontext.Value {
	items := rawjson.Get(schema, "items")
	tuple := rawjson.Get(schema, "prefixItems")
	if items.Kind() == '[' { // a tuple, as older drafts write it
		items, tuple = nil, items
	}
	for positional := range rawjson.Elements(tuple) {
		if index == 0 {
			return positional
		}
		index--
	}
	return items
}

// holdsQuotedJSON reports whether some string in a value may be JSON, to judge by its start.
func holdsQuotedJSON(value jsontext.Value) bool {
	for text := range rawjson.Strings(value) {
		if startsAsJSON(text) {
			return true
		}
	}
	return false
}

func startsAsJSON(quoted jsontext.Value) bool {
	switch string(quoted) {
	case `"true"`, `"false"`, `"null"`:
		return true
	}
	return len(quoted) > len(`""`) && strings.IndexByte(`0123456789-[{ \`, quoted[1]) >= 0
}

// quotedJSON returns the JSON that a string holds, or nil.
func quotedJSON(value jsontext.Value) jsontext.Value {
	meant := jsontext.Value(strings.TrimSpace(rawjson.Text(value)))
	if !rawjson.Within(meant, maxValues, maxDepth) || meant.Compact(jsontext.AllowDuplicateNames(false)) != nil {
		return nil
	}
	return meant
}
