package wicket

import (
	"encoding"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
)

// jsonType returns the JSON type of t, or "" for any. It is opaque if t's Go parts say nothing of its JSON.
func (d describer) jsonType(t reflect.Type) (kind string, opaque bool, err error) {
	if t == reflect.TypeFor[time.Duration]() {
		return "", false, errors.New("a time.Duration has no unit in JSON; use a number such as seconds, or a string")
	}
	if kind, ok := d.ownType(t); ok {
		return kind, true, nil
	}
	switch zero := reflect.Zero(t); {
	case zero.CanInt(), zero.CanUint():
		return "integer", false, nil
	case zero.CanFloat():
		return "number", false, nil
	}
	switch t.Kind() {
	case reflect.Bool:
		return "boolean", false, nil
	case reflect.String:
		return "string", false, nil
	case reflect.Slice, reflect.Array:
		if t.Elem() == reflect.TypeFor[byte]() {
			return "string", true, nil // in base64
		}
		return "array", false, nil
	case reflect.Map, reflect.Struct:
		return "object", false, nil
	case reflect.Interface:
		if d.writing || t.NumMethod() == 0 {
			return "", true, nil
		}
		return "", false, fmt.Errorf("JSON does not say which type of %v to make; use a struct or any", t)
	}
	return "", false, fmt.Errorf("JSON cannot hold a %v", t)
}

// ownType returns the JSON type of a type that reads or writes itself.
func (d describer) ownType(t reflect.Type) (kind string, ok bool) {
	value := reflect.New(t).Interface()
	switch value.(type) {
	case *time.Time:
		return "string", true
	case *big.Int:
		return "integer", true
	}
	if d.writing {
		switch value.(type) {
		case json.Marshaler, json.MarshalerTo:
			return "", true
		case encoding.TextMarshaler, encoding.TextAppender:
			return "string", true
		}
		return "", false
	}
	switch value := value.(type) {
	case interface{ SchemaType() string }:
		return value.SchemaType(), true
	case encoding.TextUnmarshaler:
		return "string", true
	}
	// A struct with tags that decodes itself usually does so only to set defaults.
	return "", decodesItself(value) && !hasJSONTags(t)
}

func decodesItself(pointer any) bool {
	switch pointer.(type) {
	case json.Unmarshaler, json.UnmarshalerFrom, encoding.TextUnmarshaler:
		return true
	}
	return false
}

func hasJSONTags(t reflect.Type) bool {
	tagged := func(f reflect.StructField) bool { return f.Tag.Get("json") != "" }
	return t.Kind() == reflect.Struct && slices.ContainsFunc(reflect.VisibleFields(t), tagged)
}
