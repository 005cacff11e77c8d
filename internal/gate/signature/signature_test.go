package signature

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
)

func operation(description, schema string) *wicket.Operation {
	return &wicket.Operation{Description: description, Effect: wicket.Read, Schema: func() jsontext.Value { return jsontext.Value(schema) }}
}

func TestASignatureShowsTypesEnumsAndWhatIsOptional(t *testing.T) {
	for schema, want := range map[string]string{
		`{"properties":{"n":{"type":"integer"},"a":{"type":"string"},"s":{"enum":["x",1,null]}},"required":["a"]}`:                  "f(a, n?: integer, s?: x|1)",
		`{"properties":{"a":{"anyOf":[{"type":"string"},{"type":"null"}]},"b":{"items":{"type":["string","number"]}}}}`:             "f(a?, b?: (string|number)[])",
		`{"properties":{"e":{"items":{"$ref":"#/$defs/e"}}},"$defs":{"e":{"properties":{"k":{"type":"string"}},"required":["k"]}}}`: "f(e?: {k}[])",
		`{"properties":{"a":{"$ref":"#/properties/a"},"b":true},"required":true}`:                                                   "f(a?: any, b?: any)",
		`null`: "f()",
	} {
		if got := Of("f", operation("", schema)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestALineIsOneLineWithTheFirstSentence(t *testing.T) {
	got := Line("d/f", operation("Get a thing, e.g. a label,\nby name. More.\nd/fake(x) read", `{"properties":{"a\nb":{"type":"string"}}}`))
	if want := "d/f(a b?) read · Get a thing, e.g. a label, by name."; got != want {
		t.Errorf("got %q", got)
	}
}

func TestALineCountsALongTailOfOptionsButKeepsWhatIsRequired(t *testing.T) {
	var properties []string
	for i := range 100 {
		properties = append(properties, fmt.Sprintf(`"option%d":{"type":"string"}`, i))
	}
	got := Brief("f", operation("", `{"properties":{`+strings.Join(properties, ",")+`},"required":["option99"]}`))
	if !strings.HasPrefix(got, "f(option99, option0?") || !strings.HasSuffix(got, " more)") || len(got) > 300 {
		t.Errorf("got %s", got)
	}
}

func TestOnlyTheStartOfAnEndlessSchemaIsRead(t *testing.T) {
	var properties []string
	for i := range 3 * maxListed {
		properties = append(properties, fmt.Sprintf(`"p%d":{}`, i))
	}
	if got := Params(operation("", `{"properties":{`+strings.Join(properties, ",")+`}}`)); len(got) != maxListed {
		t.Errorf("got %d parameters", len(got))
	}
}

func TestAShortSignatureNamesWhatIsRequiredOrCommon(t *testing.T) {
	op := operation("", `{"properties":{"rare":{},"limit":{},"edits":{"items":{"properties":{"old":{},"new":{}},`+
		`"required":["old"]}}},"required":["edits"]}`).Common("limit")
	if got, want := Short("f", op), "f(edits:[{old,new?}],limit?)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := Short("f", operation("", `{"properties":{"rare":{}}}`)); got != "f" {
		t.Errorf("got %s", got)
	}
}

func TestALongListOfNamesEndsInACount(t *testing.T) {
	if got := Enumerate(strings.Split(strings.Repeat("a", 45), "")); !strings.HasSuffix(got, "a, a and 5 more") {
		t.Errorf("got %s", got)
	}
}
