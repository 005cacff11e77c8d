package validate

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

// types is a set of JSON Schema's types.
type types uint8

const (
	nullType types = 1 << iota
	booleanType
	integerType
	fractionType // a number that is not an integer
	stringType
	arrayType
	objectType

	allTypes = objectType<<1 - 1
)

// typeNamed returns what the name of a type allows. Anything else allows all.
func typeNamed(name jsontext.Value) types {
	switch rawjson.Text(name) {
	case "null":
		return nullType
	case "boolean":
		return booleanType
	case "integer":
		return integerType
	case "number":
		return integerType | fractionType
	case "string":
		return stringType
	case "array":
		return arrayType
	case "object":
		return objectType
	}
	return allTypes
}

func typeOf(value jsontext.Value) types {
	switch value.Kind() {
	case 'n':
		return nullType
	case 't', 'f':
		return booleanType
	case '"':
		return stringType
	case '[':
		return arrayType
	case '{':
		return objectType
	}
	whole, fraction, _ := bytes.Cut(value, []byte("."))
	if bytes.ContainsAny(whole, "eE") || len(bytes.Trim(fraction, "0")) > 0 {
		return fractionType
	}
	return integerType
}

// union returns the types that any element of a list stands for, or all types if there is no element.
func union(list jsontext.Value, of func(jsontext.Value) types) types {
	var found types
	for element := range rawjson.Elements(list) {
		found |= of(element)
	}
	if found == 0 {
		return allTypes
	}
	return found
}
