package tools

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/schema"
)

const (
	maxHelp   = 240  // bytes of one parameter's description that are indexed
	maxSchema = 4096 // bytes of each kind of text in one schema
	maxDepth  = 32
)

// schemaText holds the words of a JSON Schema that are worth searching.
type schemaText struct {
	parameters, enums, help []byte
}

// read replaces the text with a schema's.
func (s *schemaText) read(root jsontext.Value) {
	s.parameters, s.enums, s.help = s.parameters[:0], s.enums[:0], s.help[:0]
	schema.Walker[*schemaText]{MaxDepth: maxDepth, Visit: (*schemaText).add}.Walk(root, s)
}

// add takes an entry's words. A definition is read where it stands, so no reference is followed.
func (s *schemaText) add(e schema.Entry) (*schemaText, bool) {
	switch {
	case e.Role == schema.Property:
		s.parameters = appendText(s.parameters, e.Name)
	case e.Role != schema.Plain:
	case string(e.Name) == "description":
		s.help = appendText(s.help, unquote(e.Value))
	case string(e.Name) == "const":
		s.enums = appendText(s.enums, unquote(e.Value))
	case string(e.Name) == "enum":
		for value := range rawjson.Elements(e.Value) {
			s.enums = appendText(s.enums, unquote(value))
		}
	}
	return s, e.Role != schema.Reference
}

// unquote returns what a JSON string says, or nil for any other value. It copies only a string with escapes.
func unquote(value jsontext.Value) []byte {
	switch {
	case value.Kind() != '"':
		return nil
	case bytes.IndexByte(value, '\\') < 0:
		return bytes.Trim(value, `"`)
	}
	return []byte(rawjson.Text(value))
}

func appendText(text, more []byte) []byte {
	if len(text) >= maxSchema {
		return text
	}
	text = append(text, more[:min(len(more), maxHelp)]...)
	return append(text, ' ')
}
