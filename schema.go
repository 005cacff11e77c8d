package wicket

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

// A schema is the keywords of a JSON Schema. It is flat, with no references and
// no unions but for null in a result, since several clients reject those.
type schema []rawjson.Member

func (s *schema) add(keyword string, value jsontext.Value) {
	*s = append(*s, rawjson.Member{Name: keyword, Value: value})
}

// inferSchemas gives the operation the schemas of its parameters and of its data, whose type may be nil.
func (o *Operation) inferSchemas(params func() (*object, error), data reflect.Type) {
	input := sync.OnceValues(func() (jsontext.Value, error) {
		declared, err := params()
		if err != nil {
			return nil, err
		}
		s := schema{{Name: "type", Value: rawjson.Quote("object")}}
		err = describer{within: []reflect.Type{declared.typ}}.addObject(&s, declared)
		return rawjson.Object(s...), err
	})
	output := sync.OnceValues(func() (jsontext.Value, error) {
		return describer{writing: true}.describe(field{typ: data})
	})
	o.Schema = orElse(input, `{"type":"object"}`)
	if data != nil {
		o.OutputSchema = orElse(output, `{}`)
	}
	o.checkTypes = func() error {
		if _, err := input(); err != nil {
			return fmt.Errorf("parameters: %w", err)
		}
		if data == nil {
			return nil
		}
		if _, err := output(); err != nil {
			return fmt.Errorf("result: %w", err)
		}
		return nil
	}
}

// orElse lets a plain schema stand in for one that cannot be inferred. [Domain.Check] tells why.
func orElse(infer func() (jsontext.Value, error), plain string) func() jsontext.Value {
	return func() jsontext.Value {
		inferred, err := infer()
		if err != nil {
			return jsontext.Value(plain)
		}
		return inferred
	}
}

// A describer writes the schema of a Go type.
type describer struct {
	writing bool           // whether the type is written, as a result is, and not read
	within  []reflect.Type // the types that are being described, outermost first
}

// describe returns a field's schema, or why JSON cannot hold it.
func (d describer) describe(f field) (jsontext.Value, error) {
	t := indirect(indirect(f.typ))
	kind, opaque, err := d.jsonType(t)
	if err != nil {
		return nil, err
	}
	isNumber := kind == "integer" || kind == "number"
	switch {
	case f.quoted && isNumber && !opaque:
		kind = "string"
	case f.quoted && !opaque && (d.writing || len(d.within) > 1):
		return nil, errors.New(`the option "string" is for numbers only`)
	}
	if d.repeats(t) {
		opaque = true
		f.description = cmp.Or(f.description, "has the same form as the "+kind+" that it is nested in")
		if kind == "array" {
			kind = "" // some clients reject an array without items
		}
	}
	d.within = append(d.within, t)

	var s schema
	switch {
	case kind == "":
		f.description = cmp.Or(f.description, "any JSON value") // some clients reject a schema with no keyword
	case d.writing && f.mayBeNull():
		s.add("type", quoteAll([]string{kind, "null"}))
	default:
		s.add("type", rawjson.Quote(kind))
	}
	if f.description != "" {
		s.add("description", rawjson.Quote(f.description))
	}
	// Nothing holds a result to its enum, so its schema does not promise that.
	if len(f.enum) > 0 && !d.writing && kind != "array" {
		if kind != "string" && kind != "" {
			return nil, fmt.Errorf("an enum is for strings, and this is a %v", t)
		}
		s.add("enum", quoteAll(f.enum))
	}
	switch {
	case opaque:
	case kind == "array":
		err = d.addInner(&s, "items", field{typ: t.Elem(), enum: f.enum})
	case t.Kind() == reflect.Map:
		err = d.addRest(&s, t)
	case t.Kind() == reflect.Struct:
		err = d.addStruct(&s, t)
	}
	return rawjson.Object(s...), err
}

// repeats reports whether t holds itself. A list of structs is followed once more, to the struct.
func (d describer) repeats(t reflect.Type) bool {
	if t.Kind() == reflect.Slice && indirect(t.Elem()).Kind() == reflect.Struct {
		return false
	}
	return slices.Contains(d.within, t)
}

// mayBeNull reports whether the field can be written as null.
func (f field) mayBeNull() bool {
	if f.optional {
		return indirect(f.typ).Kind() == reflect.Pointer
	}
	return f.typ.Kind() == reflect.Pointer
}

func (d describer) addInner(s *schema, keyword string, f field) error {
	inner, err := d.describe(f)
	s.add(keyword, inner)
	return err
}

// addRest describes the members that a map takes.
func (d describer) addRest(s *schema, t reflect.Type) error {
	if t.Kind() != reflect.Map {
		return d.addInner(s, "additionalProperties", field{typ: t})
	}
	key, _, _ := d.jsonType(t.Key())
	if key != "string" && key != "integer" && key != "number" {
		return fmt.Errorf("a %v cannot be the key of a JSON object", t.Key())
	}
	return d.addInner(s, "additionalProperties", field{typ: t.Elem()})
}

// addStruct describes a struct that the JSON library reads or writes as a whole.
func (d describer) addStruct(s *schema, t reflect.Type) error {
	o, err := objectOf(t)
	if err != nil {
		return err
	}
	zero := reflect.New(t).Interface()
	if decodesItself(zero) {
		return d.addObject(s, o)
	}
	// The library checks a struct's tags as soon as it meets the type.
	if err := json.Unmarshal([]byte("{}"), zero); err != nil {
		return fmt.Errorf("%v: %w", t, cmp.Or(errors.Unwrap(err), err))
	}
	for _, index := range o.pointers {
		if embedded := t.FieldByIndex(index); !embedded.IsExported() && !d.writing {
			return fmt.Errorf("%v embeds the unexported pointer %v; embed it by value", t, embedded.Type)
		}
	}
	return d.addObject(s, o)
}

func (d describer) addObject(s *schema, o *object) error {
	var properties schema
	var required []string
	for _, f := range o.fields {
		if err := d.addInner(&properties, f.name, f); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
		mayBeLeftOut := f.optional || d.writing && f.borrowed
		if !mayBeLeftOut {
			required = append(required, f.name)
		}
	}
	s.add("properties", rawjson.Object(properties...))
	if required != nil {
		s.add("required", quoteAll(required))
	}
	if o.rest != nil {
		return d.addRest(s, indirect(o.rest.typ))
	}
	return nil
}

func quoteAll(texts []string) jsontext.Value {
	items := make([]jsontext.Value, len(texts))
	for i, text := range texts {
		items[i] = rawjson.Quote(text)
	}
	return rawjson.Array(items)
}
