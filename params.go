package wicket

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

const (
	maxFaults = 20
	// maxQuoted is how many commas a list that is sent as a string may hold.
	maxQuoted = 100_000
)

// paramsOf returns the parameters that an input type stands for.
func paramsOf(t reflect.Type) (*object, error) {
	switch inner := indirect(t); {
	case takesAnyName(inner):
		return &object{rest: &field{typ: inner}}, nil
	case inner.Kind() != reflect.Struct:
		return nil, fmt.Errorf("the type must be a struct or a map, not %v", t)
	}
	params, err := objectOf(indirect(t))
	if err != nil {
		return nil, err
	}
	_, readsItself := describer{}.ownType(indirect(t))
	if readsItself && params.fields == nil {
		return nil, fmt.Errorf("%v has no fields to fill; make it a field of a struct", t)
	}
	return params, nil
}

// A decoding fills one input value from a call's arguments.
type decoding struct {
	*object
	target reflect.Value
	given  []bool           // by field
	others []rawjson.Member // what the rest takes
	detail *Detail
	faults []string
}

// decode fills the input that into points to, and reports every fault at
// once. It returns the detail, if the caller put that among the parameters.
func (o *object) decode(arguments jsontext.Value, into any) (*Detail, error) {
	d := decoding{object: o, target: allocate(reflect.ValueOf(into).Elem()), given: make([]bool, len(o.fields))}
	for _, index := range o.pointers {
		allocate(d.field(index)) // so that the function can read its promoted fields
	}
	err := eachMember(arguments, func(name string, value jsontext.Value) {
		if len(d.faults) < maxFaults {
			d.note(name, d.take(name, value))
		}
	})
	if err != nil {
		return nil, Errorf(Invalid, "the parameters must be a JSON object: %v", err)
	}
	if o.rest != nil {
		d.note("", unmarshal(rawjson.Object(d.others...), d.field(o.rest.index)))
	}
	for i, f := range o.fields {
		if !f.optional && !d.given[i] {
			d.note(f.name, errors.New("required"))
		}
	}
	if d.faults != nil {
		return nil, Errorf(Invalid, "%s", strings.Join(d.faults, "; "))
	}
	return d.detail, nil
}

func (d *decoding) note(name string, err error) {
	if err != nil && len(d.faults) < maxFaults {
		d.faults = append(d.faults, explain(name, err))
	}
}

// take stores one argument.
func (d *decoding) take(name string, value jsontext.Value) error {
	i := d.find(name)
	switch {
	case i < 0 && d.rest != nil:
		d.others = append(d.others, rawjson.Member{Name: name, Value: value.Clone()})
		return nil
	case value.Kind() == 'n':
		return nil
	case i < 0 && fold(name) == "detail":
		return json.Unmarshal(value, &d.detail)
	case i < 0:
		return errors.New("unknown parameter")
	case d.given[i]:
		return errors.New("given twice")
	}
	d.given[i] = true
	return d.fields[i].set(d.field(d.fields[i].index), value)
}

// find returns the position of the field that a name means, or -1. The exact name wins.
func (o *object) find(name string) int {
	if i := slices.IndexFunc(o.fields, func(f field) bool { return f.name == name }); i >= 0 {
		return i
	}
	key := fold(name)
	return slices.IndexFunc(o.fields, func(f field) bool { return slices.Contains(f.keys, key) })
}

// field returns a part of the target that can be set, even if it is an embedded struct of an unexported type.
func (d *decoding) field(index []int) reflect.Value {
	if index == nil {
		return d.target
	}
	part := d.target.FieldByIndex(index)
	return reflect.NewAt(part.Type(), part.Addr().UnsafePointer()).Elem()
}

// allocate points a pointer at a new value and returns that. It returns any other value as it is.
func allocate(v reflect.Value) reflect.Value {
	if v.Kind() != reflect.Pointer {
		return v
	}
	v.Set(reflect.New(v.Type().Elem()))
	return v.Elem()
}

func eachMember(object jsontext.Value, visit func(string, jsontext.Value)) error {
	if len(object) == 0 {
		return nil
	}
	if object.Kind() != '{' {
		return fmt.Errorf("got %s", kindName(object.Kind()))
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(object))
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		value, err := dec.ReadValue()
		if err != nil {
			return err
		}
		visit(name, value)
	}
	return nil
}

func unmarshal(value []byte, target reflect.Value) error {
	target.SetZero()
	into := target.Addr().Interface()
	return json.Unmarshal(value, into, json.MatchCaseInsensitiveNames(true), json.RejectUnknownMembers(true))
}

func (f field) set(target reflect.Value, value jsontext.Value) error {
	if err := unmarshal(value, target); err != nil {
		fits := func(reading []byte) bool { return unmarshal(reading, target) == nil }
		if !slices.ContainsFunc(readings(value), fits) {
			return err
		}
	}
	if len(f.enum) == 0 {
		return nil
	}
	return f.matchEnum(reflect.Indirect(target))
}

// matchEnum gives a string, or each string of a list, the enum's spelling.
func (f field) matchEnum(target reflect.Value) error {
	if target.Kind() == reflect.Slice {
		for _, item := range target.Seq2() {
			if err := f.matchEnum(item); err != nil {
				return err
			}
		}
	}
	if target.Kind() != reflect.String || target.Len() == 0 && f.optional {
		return nil
	}
	i := slices.IndexFunc(f.enum, func(name string) bool { return fold(name) == fold(target.String()) })
	if i < 0 {
		return fmt.Errorf("%.80q is not one of %s", target.String(), strings.Join(f.enum, ", "))
	}
	target.SetString(f.enum[i])
	return nil
}

// readings lists what a value of the wrong type can only have meant. Clients
// send numbers and lists as strings, and models send one item for a list.
func readings(value jsontext.Value) [][]byte {
	list := slices.Concat([]byte("["), value, []byte("]"))
	var text string
	switch {
	case value.Kind() == '"' && bytes.Count(value, []byte(",")) > maxQuoted:
		return nil
	case json.Unmarshal(value, &text) == nil:
		return [][]byte{[]byte(text), list}
	case value.Kind() == '0':
		return [][]byte{fmt.Appendf(nil, `"%s"`, value), list}
	}
	return [][]byte{list}
}

// explain words a decoding error for a caller who knows JSON and not Go.
func explain(name string, err error) string {
	name = fmt.Sprintf("%.80s", name)
	mismatch, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return fmt.Sprintf("%s: %v", name, err)
	}
	name = strings.TrimPrefix(name+string(mismatch.JSONPointer), "/")
	switch {
	case errors.Is(mismatch.Err, json.ErrUnknownName):
		return name + ": unknown parameter"
	case mismatch.Err != nil:
		return fmt.Sprintf("%s: %v", name, mismatch.Err)
	}
	return fmt.Sprintf("%s: cannot be %s", name, kindName(mismatch.JSONKind))
}

func kindName(k jsontext.Kind) string {
	switch k {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case 't', 'f':
		return "a boolean"
	}
	return "a " + k.String()
}
