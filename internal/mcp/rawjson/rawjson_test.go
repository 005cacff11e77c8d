package rawjson

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestWithKeepsWhatItDoesNotSet(t *testing.T) {
	object := jsontext.Value(` { "n" : 9007199254740993, "\u0061":[1, {"a":"}"}], "gone":1, "a":2, "s":"\u00e9\\" } `)
	got := With(object, Member{"a", jsontext.Value("null")}, Member{Name: "gone"}, Member{"new", Quote("é\n")})
	if want := `{"n":9007199254740993,"a":null,"s":"\u00e9\\","new":"é\n"}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestStringsEndAtTheRightQuoteAtEveryAlignment(t *testing.T) {
	for pad := range 20 {
		for _, tricky := range []string{`\"`, `\\`, `\\\"`, `\\\\`, `\"\"\"\"\"\"`, `\\\\\\\\\\\"`} {
			text := `"` + strings.Repeat("x", pad) + tricky + `"`
			if got := Get(jsontext.Value(`{"a":`+text+`,"b":"and more text to read"}`), "a"); string(got) != text {
				t.Errorf("got %s, want %s", got, text)
			}
		}
	}
}

// FuzzMembers compares the walk with a real decoder's.
func FuzzMembers(f *testing.F) {
	for _, seed := range []string{`{}`, `[]`, `{"a":"\\\"","b":[1,{"c":null}] , "\u0064":-1e5}`, `[1, "a,]", [[]],true ]`, `{"a":`, `"\`, `{"a"}}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got := slices.Collect(Elements(data))
		for name, value := range Members(data) {
			got = append(got, name, value)
		}
		value := jsontext.Value(data)
		if !value.IsValid() || value.Kind() != '{' && value.Kind() != '[' {
			return
		}
		var want []jsontext.Value
		decoder := jsontext.NewDecoder(bytes.NewReader(data))
		for _, _ = decoder.ReadToken(); decoder.PeekKind() != '}' && decoder.PeekKind() != ']'; {
			if value.Kind() == '{' {
				name, _ := decoder.ReadToken()
				want = append(want, []byte(name.String()))
			}
			next, _ := decoder.ReadValue()
			want = append(want, next.Clone())
		}
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("got %s, want %s", got, want)
		}
		if edited := With(data, Member{"a", Quote("b")}); !edited.IsValid() || Text(Get(edited, "a")) != "b" {
			t.Errorf("edited to %s", edited)
		}
	})
}

func TestWithinCountsValuesAndLevelsOutsideStrings(t *testing.T) {
	value := []byte(`{"a":[1,2,{"b":"[[[,,,\"[,"}],"c":3}`)
	if !Within(value, 6, 3) || Within(value, 5, 3) || Within(value, 6, 2) {
		t.Error("it holds six values in three levels")
	}
}
