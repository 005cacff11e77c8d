package wicket

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxFaults = 20
	// maxQuoted is how many commas a list that is sent as a string may hold.
	maxQuoted = 100_000
)

// params describes an input struct. It is worked out at first use, so that
// declaring a hundred operations costs nothing at start-up.
type params struct {
	fields func() []field
	schema func() jsontext.Value
}

type field struct {
	name     string
	keys     []string // the name and its aliases, folded
	index    []int
	typ      reflect.Type
	required bool
	enum     []string

	description string
}

func paramsOf[In any]() params {
	t := reflect.TypeFor[In]()
	return params{
		fields: sync.OnceValue(func() []field { return fieldsOf(t) }),
		schema: sync.OnceValue(func() jsontext.Value { return inferSchema(t) }),
	}
}

func fieldsOf(t reflect.Type) []field {
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.Anonymous || !f.IsExported() || name == "-" {
			continue
		}
		if name == "" {
			name = f.Name
		}
		fields = append(fields, field{
			name:     name,
			keys:     commaList(fold(name + "," + f.Tag.Get("alias"))),
			index:    f.Index,
			typ:      f.Type,
			required: !strings.Contains(options, "omit"),
			enum:     commaList(f.Tag.Get("enum")),

			description: f.Tag.Get("jsonschema"),
		})
	}
	return fields
}

func commaList(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r == ',' })
}

func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}

// decode fills the struct that into points to, and reports every fault at
// once. It returns the detail, if the caller put that among the parameters.
func (p params) decode(arguments jsontext.Value, into any) (detail *Detail, err error) {
	fields, target := p.fields(), reflect.ValueOf(into).Elem()
	given := make([]bool, len(fields))
	var faults []string
	err = eachMember(arguments, func(name string, value jsontext.Value) {
		if len(faults) == maxFaults {
			return
		}
		key := fold(name)
		i := slices.IndexFunc(fields, func(f field) bool { return slices.Contains(f.keys, key) })
		var err error
		switch {
		case value.Kind() == 'n':
		case i < 0 && key == "detail":
			err = json.Unmarshal(value, &detail)
		case i < 0:
			err = errors.New("unknown parameter")
		case given[i]:
			err = errors.New("given twice")
		default:
			given[i] = true
			err = fields[i].set(target.FieldByIndex(fields[i].index), value)
		}
		if err != nil {
			faults = append(faults, explain(name, err))
		}
	})
	if err != nil {
		return nil, Errorf(Invalid, "the parameters must be a JSON object: %v", err)
	}
	for i, f := range fields {
		if f.required && !given[i] && len(faults) < maxFaults {
			faults = append(faults, f.name+": required")
		}
	}
	if faults != nil {
		return nil, Errorf(Invalid, "%s", strings.Join(faults, "; "))
	}
	return detail, nil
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

func (f field) set(target reflect.Value, value jsontext.Value) error {
	try := func(v []byte) error {
		target.SetZero()
		return json.Unmarshal(v, target.Addr().Interface(), json.MatchCaseInsensitiveNames(true), json.RejectUnknownMembers(true))
	}
	if err := try(value); err != nil && !slices.ContainsFunc(readings(value), func(v []byte) bool { return try(v) == nil }) {
		return err
	}
	text := reflect.Indirect(target)
	if len(f.enum) == 0 || text.Kind() != reflect.String || (text.Len() == 0 && !f.required) {
		return nil
	}
	i := slices.IndexFunc(f.enum, func(name string) bool { return fold(name) == fold(text.String()) })
	if i < 0 {
		return fmt.Errorf("%.80q is not one of %s", text.String(), strings.Join(f.enum, ", "))
	}
	text.SetString(f.enum[i])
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
	name += string(mismatch.JSONPointer)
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
