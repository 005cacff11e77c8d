package validate

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestMendRepairsWhatStrictClientsRefuse(t *testing.T) {
	input := func(members string) string { return `{"inputSchema":{"type":"object",` + members + `}}` }
	for _, c := range [][2]string{
		{input(`"properties":null,"required":null`), input(`"properties":{}`)},
		{input(`"properties":[],"required":["a",1]`), input(`"properties":{},"required":["a"]`)},
		{input(`"properties":{"a":true,"b":"integer"}`), input(`"properties":{"a":{},"b":{"type":"integer"}}`)},
		{input(`"properties":{"a":{"type":"STRING","required":true}}`), input(`"properties":{"a":{"type":"string"}}`)},
		{input(`"properties":{"a":{"type":"any","title":null}}`), input(`"properties":{"a":{}}`)},
		{`{"inputSchema":{}}`, `{"inputSchema":{"type":"object"}}`},
		{`{"name":"t","description":null,"annotations":null,"_meta":[],"outputSchema":null}`, `{"name":"t"}`},
		{`{"annotations":{"readOnlyHint":"true","openWorldHint":false}}`, `{"annotations":{"openWorldHint":false}}`},
		{`{"outputSchema":{"type":"object","properties":{"a":{"$ref":"#/$defs/gone"}}}}`, `{}`},
		{`{"icons":[{"src":"a","sizes":"any"},{}]}`, `{"icons":[{"src":"a","sizes":["any"]}]}`},
	} {
		if got := Mend(jsontext.Value(c[0])); string(got) != c[1] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[1])
		}
	}
}

func TestMendLeavesASoundDefinitionAsItIs(t *testing.T) {
	const sound = `{ "name": "t", "future": null,
		"inputSchema": {"type": "object", "additionalProperties": false, "properties": {
			"type": {"type": ["string", "null"], "default": null, "enum": ["A", null]},
			"required": {"type": "object", "properties": {"any": true}, "maximum": 9007199254740993}}},
		"outputSchema": {"type": "array", "items": {"$ref": "#/$defs/a%20b/anyOf/0"}, "$defs": {"a b": {"anyOf": [{}]}}}}`
	if got := Mend(jsontext.Value(sound)); string(got) != sound {
		t.Errorf("got %s", got)
	}
}
