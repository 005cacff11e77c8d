package config

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/config/document"
)

// A decoder fills the sections of a Config from a document, and collects every
// fault with its place.
type decoder struct {
	expander
	faults []error
}

// fault records err, and reports whether there was one.
func (d *decoder) fault(err error) bool {
	if err != nil {
		d.faults = append(d.faults, err)
	}
	return err != nil
}

// decode sets v from n. The tag is that of the field that v is, or is in.
func (d *decoder) decode(n *document.Node, v reflect.Value, tag reflect.StructTag) {
	before := len(d.faults)
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.decode(n, v.Elem(), tag)
	case isText(v.Type()):
		d.decodeText(n, v, tag)
	case kind == reflect.Struct:
		d.decodeStruct(n, v)
	case kind == reflect.Map:
		if d.fault(n.Expect(document.Object)) {
			return
		}
		v.Set(reflect.MakeMap(v.Type()))
		for _, member := range n.Children {
			value := reflect.New(v.Type().Elem()).Elem()
			d.decode(member, value, tag)
			v.SetMapIndex(reflect.ValueOf(member.Key).Convert(v.Type().Key()), value)
		}
	case kind == reflect.Slice:
		if d.fault(n.Expect(document.List)) {
			return
		}
		v.Set(reflect.MakeSlice(v.Type(), len(n.Children), len(n.Children)))
		for i, item := range n.Children {
			d.decode(item, v.Index(i), tag)
		}
	case kind == reflect.Bool:
		v.SetBool(!d.fault(n.Expect(document.Bool)) && n.Text == "true")
	case d.fault(n.Expect(document.Number)):
	case json.Unmarshal([]byte(n.Text), v.Addr().Interface()) != nil:
		d.fault(n.Errorf("must be a whole number in range, not %s", n.Text))
	}
	if section, ok := reflect.TypeAssert[interface{ Validate() error }](v.Addr()); ok && len(d.faults) == before {
		if err := section.Validate(); err != nil {
			d.fault(n.Errorf("%w", err))
		}
	}
}

func (d *decoder) decodeText(n *document.Node, v reflect.Value, tag reflect.StructTag) {
	if d.fault(n.Expect(document.String)) {
		return
	}
	if err := checkText(n.Text); err != nil {
		d.fault(n.Errorf("%w", err))
		return
	}
	text, err := d.expand(n.Text)
	if err != nil {
		err = variableError{err}
	}
	names := strings.Split(tag.Get("enum"), ",")
	if err == nil && names[0] != "" && !slices.Contains(names, text) {
		err = fmt.Errorf("%q is not one of %s", text, strings.Join(names, ", "))
	}
	if err == nil {
		if tag.Get("path") == "true" {
			text = d.path(text)
		}
		err = setText(v, text)
	}
	if err != nil {
		d.fault(n.Errorf("%w", err))
	}
}

func setText(v reflect.Value, text string) (err error) {
	switch target := v.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(text))
	case *time.Duration:
		if *target, err = time.ParseDuration(text); err != nil {
			return fmt.Errorf(`%q is not a time, such as "90s" or "24h"`, text)
		}
	default:
		v.SetString(text)
	}
	return nil
}

func (d *decoder) decodeStruct(n *document.Node, v reflect.Value) {
	if d.fault(n.Expect(document.Object)) {
		return
	}
	fields, before := fieldsOf(v.Type()), len(d.faults)
	for _, member := range n.Children {
		if !d.decodeField(member, v, fields) {
			d.fault(member.Unknown(fields.names))
		}
	}
	for _, name := range fields.names {
		if len(d.faults) == before && isRequired(fields.named[name]) && n.Get(name) == nil {
			d.fault(n.Errorf("needs %q", name))
		}
	}
}

// decodeField sets the field of v that member names, and reports whether there is one.
func (d *decoder) decodeField(member *document.Node, v reflect.Value, fields fields) bool {
	field, ok := fields.named[member.Key]
	if ok {
		d.decode(member, v.FieldByIndex(field.Index), field.Tag)
	}
	return ok
}

// fields are the fields of a struct that a file can set, by their JSON names.
type fields struct {
	names []string
	named map[string]reflect.StructField
}

func fieldsOf(t reflect.Type) fields {
	all := fields{named: map[string]reflect.StructField{}}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			all.names = append(all.names, name)
			all.named[name] = field
		}
	}
	return all
}
