package shape

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// FuzzShape holds that the shape of any value or schema is one line, and that seeing a value twice changes nothing.
func FuzzShape(f *testing.F) {
	f.Add(`[{"id":1,"user":{"login":"b"},"by":{"ann":1}},{"id":null,"labels":["c"],"a\nb":true}]`)
	f.Add(`{"required":["a"],"properties":{"a":{"items":{"$ref":"#"}},"b":{"anyOf":[{"type":"null"},{"enum":[1]}]}},
		"additionalProperties":{"allOf":[{"$ref":"#/$defs/c"}]},"$defs":{"c":{"type":["string"]}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		value := jsontext.Value(text)
		if value.Compact() != nil || !value.IsValid() {
			return
		}
		learned := Of(value, "")
		if once, twice := learned.Short(400), Merge(learned, learned).Short(400); once != twice {
			t.Errorf("%s became %s", once, twice)
		}
		for _, written := range []string{learned.Short(400), FromSchema(value).Short(400), Describe(value)} {
			if written == "" || strings.ContainsAny(written, "\r\n") {
				t.Errorf("%s gives %q", value, written)
			}
		}
	})
}
