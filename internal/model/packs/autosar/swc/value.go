package swc

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Number is a number in decimal, or "" for none. It is text so that 64-bit
// limits stay exact.
type Number string

// NumberOf returns the shortest text of x.
func NumberOf(x float64) Number {
	if size := math.Abs(x); size != 0 && size < 1e-9 || size >= 1e21 {
		return Number(strconv.FormatFloat(x, 'e', -1, 64))
	}
	if x == 0 {
		return "0" // also for -0
	}
	return Number(strconv.FormatFloat(x, 'f', -1, 64))
}

// ParseNumber reads a finite number in any of AUTOSAR's notations, or returns "".
func ParseNumber(text string) Number {
	if len(text) > 100 || strings.Contains(text, "_") {
		return ""
	}
	if whole, ok := new(big.Int).SetString(text, 0); ok {
		return Number(whole.String())
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(x, 0) || math.IsNaN(x) {
		return ""
	}
	return NumberOf(x)
}

// Or returns the number's value, or otherwise if there is none.
func (n Number) Or(otherwise float64) float64 {
	if n == "" {
		return otherwise
	}
	x, _ := strconv.ParseFloat(string(n), 64)
	return x
}

// MarshalJSON writes a JSON number.
func (n Number) MarshalJSON() ([]byte, error) { return []byte(n), nil }

// UnmarshalJSON reads a JSON number.
func (n *Number) UnmarshalJSON(data []byte) error {
	*n = ParseNumber(string(data))
	if *n == "" {
		return errors.New("not a number")
	}
	return nil
}

// A Domain says how a scalar value is meant.
type Domain int

const (
	ByType   Domain = iota // physical for an application type, else raw
	Raw                    // as stored
	Physical               // before conversion
)

// A Value is an initial value: a number, a text, a list or a constant.
type Value struct {
	Number   Number
	Text     string
	Domain   Domain
	Unit     string   // of a Physical value
	Items    []*Value // not nil in a list
	Record   bool     // the list is a record, whatever its type
	Constant string
}

// spelledValue is the long way to write a value.
type spelledValue struct {
	Constant string   `json:"constant,omitzero"`
	Record   []*Value `json:"record,omitzero"`
	Raw      *Value   `json:"raw,omitzero"`
	Physical *Value   `json:"physical,omitzero"`
	Unit     string   `json:"unit,omitzero"`
}

// MarshalJSON writes the value as the YAML has it.
func (v *Value) MarshalJSON() ([]byte, error) {
	scalar := &Value{Number: v.Number, Text: v.Text}
	switch {
	case v.Constant != "":
		return json.Marshal(spelledValue{Constant: v.Constant})
	case v.Record:
		return json.Marshal(spelledValue{Record: v.Items})
	case v.Items != nil:
		return json.Marshal(v.Items)
	case v.Domain == Raw:
		return json.Marshal(spelledValue{Raw: scalar})
	case v.Domain == Physical:
		return json.Marshal(spelledValue{Physical: scalar, Unit: v.Unit})
	case v.Number != "":
		return []byte(v.Number), nil
	}
	return json.Marshal(v.Text)
}

var errValue = errors.New(
	"a value is a number, a text, a list, {constant: NAME}, {record: [...]}, {raw: X} or {physical: X, unit: NAME}")

// UnmarshalJSON reads a value as the YAML has it.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	switch jsontext.Value(data).Kind() {
	case 't':
		v.Number = "1"
	case 'f':
		v.Number = "0"
	case '0':
		err = v.Number.UnmarshalJSON(data)
	case '"':
		err = json.Unmarshal(data, &v.Text)
	case '[':
		err = json.Unmarshal(data, &v.Items)
	default:
		err = v.unmarshalSpelled(data)
	}
	if slices.Contains(v.Items, nil) {
		return errValue
	}
	return err
}

func (v *Value) unmarshalSpelled(data []byte) error {
	var s spelledValue
	scalar := func(x *Value) bool { return x != nil && x.Items == nil && x.Constant == "" }
	if json.Unmarshal(data, &s, json.RejectUnknownMembers(true)) != nil {
		return errValue
	}
	switch {
	case CountTrue(s.Constant != "", s.Record != nil, s.Raw != nil, s.Physical != nil) > 1,
		s.Unit != "" && s.Physical == nil:
		return errors.New("it mixes forms, and may have only one of constant, record, raw, and physical with its unit")
	case s.Constant != "":
		v.Constant = s.Constant
	case s.Record != nil:
		v.Items, v.Record = s.Record, true
	case scalar(s.Raw):
		*v = Value{Number: s.Raw.Number, Text: s.Raw.Text, Domain: Raw}
	case scalar(s.Physical):
		*v = Value{Number: s.Physical.Number, Text: s.Physical.Text, Domain: Physical, Unit: s.Unit}
	default:
		return errValue
	}
	return nil
}

// Part returns the form of the i-th item of a list of form f.
func (m *Model) Part(f Form, i int) Form {
	switch {
	case f.Array != nil:
		return m.Form(f.Array.Shape)
	case i < len(f.Fields):
		return m.Form(f.Fields[i].Shape)
	}
	return Form{Unknown: true}
}

// Inits visits the initial and invalid values in a definition, each with its
// path below the element and the form of its type.
func (m *Model) Inits(d Definition, visit func(at string, v *Value, f Form)) {
	prototypes := func(field string, list []*Prototype) {
		for _, p := range list {
			if p.Init != nil {
				visit("/"+field+"/"+p.Name+"/init", p.Init, m.FormOf(p.Type))
			}
		}
	}
	switch d := d.(type) {
	case *DataType:
		if d.Invalid != nil {
			visit("/invalid", d.Invalid, m.FormOf(d.Name))
		}
	case *Interface:
		prototypes("elements", d.Elements)
	case *Component:
		prototypes("variables", d.Variables)
		prototypes("parameters", d.Parameters)
		for _, port := range d.Ports {
			for _, spec := range port.ComSpecs {
				if spec.Init != nil {
					form := m.ElementForm(m.InterfaceOf(port), spec.Name)
					visit("/ports/"+port.Name+"/comSpecs/"+spec.Name+"/init", spec.Init, form)
				}
			}
		}
	}
}
