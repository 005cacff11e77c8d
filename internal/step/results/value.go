package results

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

// Value returns what a filter or a script gets of a valid MCP tool result. That is the JSON in
// its text, else its structured content, else its blocks if some hold no text, else its text.
func Value(raw jsontext.Value) jsontext.Value { return parse(raw).selectable().json }

// Text returns the text of a valid MCP tool result, or its structured content if it has none.
func Text(raw jsontext.Value) string {
	r := parse(raw)
	if text := r.text(); len(text) > 0 || r.structured == nil {
		return string(text)
	}
	return string(r.structured)
}

// selectable is the body whose JSON is the result's [Value].
func (r result) selectable() body {
	name, wrapped := soleMember(r.structured)
	if wrapped != nil && r.repeatsContent(wrapped) {
		r.structured = nil
		wrapped = nil
	}
	b := r.body()
	// Python's SDKs send a list as a block for each row, so only this tells one row from a list of one.
	if name == "result" && wrapped != nil && (b.ofStructured || !sameJSON(b.json, r.structured)) {
		b.json = wrapped
	}
	switch {
	case isEmptyList(b.json):
		b.json = rawjson.With(b.json, rawjson.Member{Name: "data", Value: jsontext.Value("[]")})
	case b.json != nil:
	case r.structured != nil:
		b.json = r.structured
	case r.media || len(b.text) == 0 && len(b.beside) > 0:
		b.json = r.content()
	default:
		b.json = rawjson.Quote(string(b.text))
	}
	return b
}

// isEmptyList reports whether a value is the envelope of a built-in operation's list, which has no data without rows.
func isEmptyList(value jsontext.Value) bool {
	return bytes.HasPrefix(value, []byte(`{"ok":true,"cmd":`)) &&
		rawjson.Get(value, "data") == nil && string(rawjson.Get(value, "count")) == "0"
}

// repeatsContent reports whether a value is the result's text, or its list of blocks.
func (r result) repeatsContent(value jsontext.Value) bool {
	if value.Kind() == '"' {
		return rawjson.Text(value) == string(r.text())
	}
	return r.media && sameJSON(value, r.content())
}

// soleMember returns the member of an object that has just one. SDKs wrap in such an object what is no object.
func soleMember(object jsontext.Value) (name string, value jsontext.Value) {
	for key, member := range rawjson.Members(object) {
		if value != nil {
			return "", nil
		}
		name = string(key)
		value = member
	}
	return name, value
}
