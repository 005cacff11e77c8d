package validate

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWhatAServerWouldAcceptPasses(t *testing.T) {
	for name, c := range map[string][2]string{
		"a format":                  {`{"$schema":"http://json-schema.org/draft-07/schema#","properties":{"a":{"format":"uri"}}}`, `{"a":"no uri"}`},
		"a format in a union":       {`{"$schema":"http://json-schema.org/draft-07/schema#","properties":{"a":{"anyOf":[{"type":"null"},{"type":"string","format":"date"}]}}}`, `{"a":"today"}`},
		"a broken schema":           {`{"properties":{"a":{"type":"str"}},"required":["a"]}`, `{}`},
		"a pattern Go lacks":        {`{"properties":{"a":{"pattern":"^(?!x)"}}}`, `{"a":"y"}`},
		"a word beyond ASCII":       {`{"properties":{"a":{"pattern":"^\\w+$"}}}`, `{"a":"café"}`},
		"a default left out":        {`{"properties":{"a":{"default":1}},"required":["a"]}`, `{}`},
		"a nullable null":           {`{"properties":{"a":{"type":"string","enum":["x"],"nullable":true}}}`, `{"a":null}`},
		"overlapping oneOf members": {`{"properties":{"a":{"oneOf":[{"type":"integer"},{"type":"number"}]}}}`, `{"a":1}`},
		"null for an option":        {`{"properties":{"a":{"type":"boolean"}}}`, `{"a":null}`},
		"big integers that differ":  {`{"properties":{"a":{"uniqueItems":true}}}`, `{"a":[9007199254740992,9007199254740993]}`},
		"a number past any float":   {`{"properties":{"a":{"type":"integer","minimum":0}}}`, `{"a":1e9999999999}`},
		"a big integer":             {`{"properties":{"a":{"type":"integer","minimum":9007199254740993}}}`, `{"a":9007199254740993}`},
	} {
		if err := Compile([]byte(c[0])).Check([]byte(c[1])); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFaultsNameTheirParameters(t *testing.T) {
	schema := `{"properties":{"n":{"type":"integer"},"list":{"items":{"enum":["a"]}},"id":{"pattern":"^\\d+$"}},"required":["owner"]}`
	err := Compile([]byte(schema)).Check([]byte(`{"n":"1","list":["a","b"],"id":"x"}`))
	want := `id: 'x' does not match pattern '^\\d+$'; list/1: value must be 'a'; missing property 'owner'; n: got string, want integer`
	if err == nil || err.Error() != want {
		t.Errorf("got %v\nwant %s", err, want)
	}
}

func TestNoReferenceIsFetched(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a reference was fetched") }))
	defer site.Close()
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte("false"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, ref := range []string{site.URL, "file://" + filepath.ToSlash(file)} {
		if err := Compile([]byte(`{"$ref":"` + ref + `"}`)).Check([]byte("{}")); err != nil {
			t.Errorf("%s: %v", ref, err)
		}
	}
}

func TestWhatWouldTakeTooLongIsLeftToTheServer(t *testing.T) {
	nested := func(depth int) []byte {
		return []byte(strings.Repeat(`{"a":`, depth) + `{"x":1}` + strings.Repeat("}", depth))
	}
	for _, dialect := range []string{"", `"$schema":"http://json-schema.org/draft-07/schema#",`} {
		doubling := Compile([]byte(`{` + dialect + `"properties":{"a":{"anyOf":[{"$ref":"#"},{"$ref":"#"}]},"x":{"type":"string"}}}`))
		if err := doubling.Check(nested(60)); err != nil {
			t.Errorf("deep: %v", err)
		}
		if err := doubling.Check(nested(3)); err == nil {
			t.Error("the next call was not checked")
		}
	}
	if Compile([]byte(strings.Repeat(`{"items":`, 3000)+"{}"+strings.Repeat("}", 3000))) != nil {
		t.Error("a schema past the limit was compiled")
	}
}
