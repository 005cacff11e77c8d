package script

import (
	"bytes"
	"encoding/base64"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// maxBlockDepth is how deep in a returned value images are looked for.
const maxBlockDepth = 8

// contentOf returns the blocks for what a script returns. A string is a text, and any other value
// its JSON. Images, sounds and resources in it become blocks of their own, as a model cannot read base64.
func contentOf(value jsontext.Value) []jsontext.Value {
	switch {
	case value == nil:
		return nil
	case value.Kind() == '"':
		return []jsontext.Value{envelope.TextBlock(rawjson.Text(value))}
	case !bytes.Contains(value, []byte(`"mimeType"`)) && !bytes.Contains(value, []byte(`"uri"`)):
		return []jsontext.Value{envelope.TextBlock(string(value))}
	}
	if blocks := asBlocks(value); blocks != nil {
		return blocks
	}
	var lifted []jsontext.Value
	rest := lift(value, &lifted, 0)
	return append([]jsontext.Value{envelope.TextBlock(string(rest))}, lifted...)
}

// asBlocks returns nil unless the value is a block, or a list of blocks that are not all text.
func asBlocks(value jsontext.Value) (blocks []jsontext.Value) {
	if isBlock(value) {
		return []jsontext.Value{value}
	}
	textAlone := true
	for element := range rawjson.Elements(value) {
		if !isBlock(element) && !isText(element) {
			return nil
		}
		textAlone = textAlone && isText(element)
		blocks = append(blocks, element)
	}
	if textAlone {
		return nil
	}
	return blocks
}

// lift moves each block that holds base64 to lifted, and returns the value with a mark in its place.
func lift(value jsontext.Value, lifted *[]jsontext.Value, depth int) jsontext.Value {
	switch {
	case depth > maxBlockDepth:
		return value
	case isBinary(value):
		*lifted = append(*lifted, value)
		return rawjson.Quote(fmt.Sprintf("<%s %d>", typeOf(value), len(*lifted)))
	}
	within := func(inner jsontext.Value) jsontext.Value { return lift(inner, lifted, depth+1) }
	if value.Kind() == '[' {
		return rawjson.MapElements(value, within)
	}
	return rawjson.MapMembers(value, func(_ []byte, inner jsontext.Value) jsontext.Value { return within(inner) })
}

func typeOf(block jsontext.Value) string { return rawjson.Text(rawjson.Get(block, "type")) }

func hasString(block jsontext.Value, path ...string) bool {
	return rawjson.Get(block, path...).Kind() == '"'
}

func isText(block jsontext.Value) bool { return typeOf(block) == "text" && hasString(block, "text") }

// isBlock reports whether a value is a valid block other than a text. A client refuses a result with any other.
func isBlock(block jsontext.Value) bool {
	switch typeOf(block) {
	case "resource_link":
		return hasString(block, "uri") && hasString(block, "name")
	case "resource":
		holdsText := hasString(block, "resource", "uri") && hasString(block, "resource", "text")
		return holdsText || isBinary(block)
	}
	return isBinary(block)
}

func isBinary(block jsontext.Value) bool {
	switch typeOf(block) {
	case "image", "audio":
		return hasString(block, "mimeType") && isBase64(rawjson.Get(block, "data"))
	case "resource":
		return hasString(block, "resource", "uri") && isBase64(rawjson.Get(block, "resource", "blob"))
	}
	return false
}

func isBase64(quoted jsontext.Value) bool {
	_, err := base64.StdEncoding.DecodeString(rawjson.Text(quoted))
	return quoted.Kind() == '"' && err == nil
}
