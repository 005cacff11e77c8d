package validate

import (
	"cmp"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestAStringBecomesTheDeclaredTypeOnlyWhereThatIsPlain(t *testing.T) {
	const definitions = `"$defs":{"box":{"type":"object","properties":{"w":{"type":"integer"}}},` +
		`"loop":{"anyOf":[{"$ref":"#/$defs/loop"},{"$ref":"#/$defs/loop"}]}}`
	for _, c := range []struct{ schema, given, want string }{
		{`{"type":"integer"}`, `"9007199254740993"`, `9007199254740993`},
		{`{"type":"number"}`, `" -1.5e3 "`, `-1.5e3`},
		{`{"type":"boolean"}`, `"false"`, `false`},
		{`{"type":["integer","null"]}`, `"null"`, `null`},
		{`{"enum":[1,2]}`, `"2"`, `2`},
		{`{"type":"array","items":{"type":"integer"}}`, `"[1,\n \"2\"]"`, `[1,2]`},
		{`{"anyOf":[{"$ref":"#/$defs/box"},{"type":"null"}]}`, `"{\"w\":\"3\",\"h\":\"4\"}"`, `{"w":3,"h":"4"}`},
		{`{"allOf":[{"$ref":"#/$defs/box"}]}`, `{"v":"x","w":"3"}`, `{"v":"x","w":3}`},
		{`{"additionalProperties":{"type":"boolean"}}`, `{"x":"true"}`, `{"x":true}`},
		{`{"prefixItems":[{"type":"string"}],"items":{"type":"integer"}}`, `["1","2"]`, `["1",2]`},

		{schema: `{"type":"string"}`, given: `"5"`},
		{schema: `{"type":["string","integer"]}`, given: `"5"`},
		{schema: `{"anyOf":[{"type":"integer"},{}]}`, given: `"5"`},
		{schema: `{"enum":["1",1]}`, given: `"1"`},
		{schema: `{}`, given: `"5"`},
		{schema: `{"$ref":"#/nowhere"}`, given: `"5"`},
		{schema: `{"$ref":"#/$defs/loop"}`, given: `"5"`},
		{schema: `{"type":"integer"}`, given: `"5.5"`},
		{schema: `{"type":"integer"}`, given: `"007"`},
		{schema: `{"type":"integer"}`, given: `"1 2"`},
		{schema: `{"type":"integer"}`, given: `" "`},
		{schema: `{"type":"integer"}`, given: `"null"`},
		{schema: `{"type":"boolean"}`, given: `"1"`},
		{schema: `{"type":"array"}`, given: `"[1],\"b\":2"`},
		{schema: `{"type":"object"}`, given: `"{\"k\":1,\"k\":2}"`},
		{schema: `{"oneOf":[{"$ref":"#/$defs/box"},{"properties":{"w":{"type":"string"}}}]}`, given: `{ "w": "3" }`},
	} {
		schema := func() jsontext.Value {
			return jsontext.Value(`{"properties":{"a":` + c.schema + `},` + definitions + `}`)
		}
		got := Coerce(schema, jsontext.Value(`{"a":`+c.given+`}`))
		if want := `{"a":` + cmp.Or(c.want, c.given) + `}`; string(got) != want {
			t.Errorf("%s: got %s, want %s", c.schema, got, want)
		}
	}
}
