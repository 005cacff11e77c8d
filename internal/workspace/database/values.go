package database

import (
	"errors"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// arguments are the values to bind. They stay JSON text until then, so that
// no digit is lost.
type arguments struct {
	list  []jsontext.Value
	named map[string]jsontext.Value
}

func oneArgument(text string) arguments {
	return arguments{list: []jsontext.Value{textCell([]byte(text))}}
}

// SchemaType names the usual form, since a schema cannot hold a union.
func (*arguments) SchemaType() string { return "array" }

// UnmarshalJSON reads a list or an object.
func (a *arguments) UnmarshalJSON(data []byte) error {
	switch jsontext.Value(data).Kind() {
	case '[':
		return json.Unmarshal(data, &a.list)
	case '{':
		return json.Unmarshal(data, &a.named)
	}
	return errors.New("must be a list or an object")
}

// argument returns a value's text, or its bytes if it is a blob. Any other
// list or object is bound as JSON text.
func argument(v jsontext.Value) (text string, bytes []byte, err error) {
	var object map[string]jsontext.Value
	switch {
	case v.Kind() == '"':
		err = json.Unmarshal(v, &text)
	case v.Kind() == '{' && json.Unmarshal(v, &object) == nil && len(object) == 1 && object["base64"].Kind() == '"':
		if err = json.Unmarshal(object["base64"], &bytes); err != nil {
			err = errors.New("is not valid base64")
		}
	default:
		text = string(v)
	}
	return text, bytes, err
}

const null = "null"

// textCell returns text as a string, or as a blob if a string would lose bytes.
func textCell(text []byte) jsontext.Value {
	if !utf8.Valid(text) {
		return blobCell(text)
	}
	cell, _ := jsontext.AppendQuote(nil, text)
	return cell
}

func blobCell(data []byte) jsontext.Value {
	cell, _ := json.Marshal(map[string][]byte{"base64": data})
	return cell
}

// literalCell returns a number or JSON as it is, and anything else, such as NaN, as a string.
func literalCell(text []byte) jsontext.Value {
	if cell := jsontext.Value(text); cell.IsValid() {
		return cell.Clone()
	}
	return textCell(text)
}
