package shape

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestAShapeHasTypesAndNamesButNoData(t *testing.T) {
	for value, want := range map[string]string{
		`"a secret"`: "string",
		`[{"id":1,"title":"a","user":{"login":"b"}},{"id":2,"title":null,"labels":["c"]}]`: "" +
			"[{id: number, title: string|null, user?: {login}, labels?: [string]}]",
		`{"temperature":21.5,"conditions":"sunny"}`:       "{temperature: number, conditions}",
		`[{"sku":"a","bay":"b"},{"sku":"c","bay":"d"}]`:   "[{sku, bay}]",
		`{"id":1,"name":"a","sku":"b"}`:                   "{id: number, name, sku}",
		`{"user":1,"admin":2,"owner":3}`:                  "{user: number, owner: number, [key]: number}",
		`{"parcels":[]}`:                                  "{parcels: [any]}",
		`{"alice":3,"bob":5}`:                             "{[key]: number}",
		`{"alice":3,"bob":null,"total":8,"status":"ok"}`:  "{total: number, status, [key]: number|null}",
		`{"zebra":{"id":1}}`:                              "{[key]: {id: number}}",
		`{"ann@example.com":1,"src/a.go":"x","U024B":[]}`: "{[key]: [any]|string|number}",
		`{"DB_PASSWORD":"x","Falcon":1}`:                  "{[key]: string|number}",
		`[{"alice":1},{"bob":2}]`:                         "[{[key]: number}]",
		`[{"by":{"ann":1}},{"by":{"ann":2}}]`:             "[{by: {[key]: number}}]",
		`[{"2026-01-01":1},{"2026-01-01":2}]`:             "[{[key]: number}]",
	} {
		if got := Of(jsontext.Value(value), "list_parcels").Short(400); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", value, got, want)
		}
	}
}

func TestASchemaGivesAShape(t *testing.T) {
	const schema = `{"type":"object","required":["rows"],"properties":{
		"rows":{"type":"array","items":{"$ref":"#/$defs/row"}},
		"next":{"anyOf":[{"type":"string"},{"type":"null"}]},
		"totals":{"type":"object","additionalProperties":{"type":"integer"}}},
		"$defs":{"row":{"allOf":[{"properties":{"state":{"enum":["on"]}},"required":["state"]},
			{"properties":{"parent":{"$ref":"#/$defs/row"}}}]}}}`
	const want = "{rows: [{state, parent?: {…}}], next?: string|null, totals?: {[key]: number}}"
	if got := FromSchema(jsontext.Value(schema)).Short(90); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestALargeShapeKeepsToItsBudget(t *testing.T) {
	var fields []string
	for c := range 26 {
		fields = append(fields, `"field_`+string(rune('a'+c))+`":{"id":1}`)
	}
	row := "{" + strings.Join(fields, ",") + "}"
	const want = "{items: [{field_a: {…}, field_b: {…}, field_c: {…}, field_d: {…}, +22 more}]}"
	if got := Of(jsontext.Value(`{"items":[`+row+`,`+row+`]}`), "").Short(100); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestACallerIsToldWhatItWasGiven(t *testing.T) {
	for value, want := range map[string]string{
		`"a\nb"`:      `the string "a\nb"`,
		`{"alice":3}`: "{alice: number}",
	} {
		if got := Describe(jsontext.Value(value)); got != want {
			t.Errorf("%s: got %s", value, got)
		}
	}
}
