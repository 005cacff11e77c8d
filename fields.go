package wicket

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// An object is what a Go type holds as a JSON object.
type object struct {
	typ    reflect.Type // the struct, or nil for a map
	fields []field
	// rest, unless nil, is the map that takes every member which no field names.
	rest *field
	// pointers holds the index of each embedded pointer, outer ones first.
	pointers [][]int
}

// A field is one member of an object.
type field struct {
	name        string
	description string
	keys        []string // the name and its aliases, folded
	enum        []string
	goName      string
	index       []int
	typ         reflect.Type
	tagged      bool // whether a tag gives the name
	optional    bool // whether it is omitzero or omitempty
	quoted      bool // whether it has the option "string"
	borrowed    bool // whether it lies behind an embedded pointer
}

// objectOf lists a struct's members by the rules of the JSON library.
func objectOf(t reflect.Type) (*object, error) {
	o := &object{typ: t}
	o.collect(t, field{}, []reflect.Type{t})
	all := o.fields
	o.fields = nil
	for i, f := range all {
		hidden := slices.ContainsFunc(all, func(other field) bool {
			return other.name == f.name && precedence(other, f) < 0
		})
		if hidden {
			continue
		}
		for _, other := range all[:i] {
			if other.name == f.name && precedence(other, f) == 0 {
				return nil, fmt.Errorf("the fields %s and %s are both named %q", other.goName, f.goName, f.name)
			}
		}
		o.fields = append(o.fields, f)
	}
	return o, nil
}

// precedence orders two fields of one name: the less deeply embedded comes first, and then the tagged.
func precedence(a, b field) int {
	switch depth := cmp.Compare(len(a.index), len(b.index)); {
	case depth != 0, a.tagged == b.tagged:
		return depth
	case a.tagged:
		return -1
	}
	return 1
}

// collect adds the fields of the struct t, which parent embeds within the given types.
func (o *object) collect(t reflect.Type, parent field, within []reflect.Type) {
	for declared := range t.Fields() {
		name, optionList, _ := strings.Cut(declared.Tag.Get("json"), ",")
		options := commaList(optionList)
		inner := indirect(declared.Type)
		embedsStruct := declared.Anonymous && inner.Kind() == reflect.Struct
		if name == "-" || !declared.IsExported() && !embedsStruct {
			continue
		}
		f := field{
			name:        cmp.Or(name, declared.Name),
			description: declared.Tag.Get("jsonschema"),
			enum:        commaList(declared.Tag.Get("enum")),
			goName:      strings.TrimPrefix(parent.goName+"."+declared.Name, "."),
			index:       slices.Concat(parent.index, declared.Index),
			typ:         declared.Type,
			tagged:      name != "",
			optional:    slices.Contains(options, "omitzero") || slices.Contains(options, "omitempty"),
			quoted:      slices.Contains(options, "string"),
			borrowed:    parent.borrowed,
		}
		f.keys = commaList(fold(f.name + "," + declared.Tag.Get("alias")))
		switch embedded := !f.tagged && (embedsStruct || slices.Contains(options, "embed")); {
		case embedded && takesAnyName(inner):
			o.rest = &f
		case !embedded, inner.Kind() != reflect.Struct:
			o.fields = append(o.fields, f)
		case !slices.Contains(within, inner):
			if declared.Type.Kind() == reflect.Pointer {
				f.borrowed = true
				o.pointers = append(o.pointers, f.index)
			}
			o.collect(inner, f, append(within, inner))
		}
	}
}

// takesAnyName reports whether t can hold an object whatever its members are called.
func takesAnyName(t reflect.Type) bool {
	return t.Kind() == reflect.Map || t == reflect.TypeFor[jsontext.Value]() || t == reflect.TypeFor[any]()
}

// indirect returns what t points to, or else t.
func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func commaList(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r == ',' })
}

// fold returns a name without what models vary: case, underscores and hyphens.
func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}
