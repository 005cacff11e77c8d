package wicket_test

import (
	"context"
	stdjson "encoding/json"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/validate"
)

// same returns an operation that answers with its input.
func same[T any]() *wicket.Operation {
	return wicket.Op("op", wicket.Read, "", func(_ context.Context, _ *wicket.Call, in T) (T, error) { return in, nil })
}

func returning[T any](out T) *wicket.Operation {
	return wicket.Op("op", wicket.Read, "", func(context.Context, *wicket.Call, struct{}) (T, error) { return out, nil })
}

func check(ops ...*wicket.Operation) error {
	return (&wicket.Domain{Name: "d", Operations: ops}).Check()
}

// answer runs an operation, and checks its data against its output schema.
func answer(t *testing.T, op *wicket.Operation, arguments string) string {
	t.Helper()
	if err := check(op); err != nil {
		t.Fatal(err)
	}
	run, err := op.Bind(jsontext.Value(arguments))
	if err != nil {
		t.Fatal(err)
	}
	result, err := run(t.Context(), &wicket.Call{})
	if err != nil {
		t.Fatal(err)
	}
	data, err := json.Marshal(result.Data, json.Deterministic(true))
	if err != nil {
		t.Fatal(err)
	}
	if op.OutputSchema != nil {
		mustFit(t, op.OutputSchema(), data)
	}
	return string(data)
}

func mustFit(t *testing.T, schema, value jsontext.Value) {
	t.Helper()
	validator := validate.Compile(schema)
	if validator == nil {
		t.Fatalf("%s does not compile", schema)
	}
	if err := validator.Check(value); err != nil {
		t.Errorf("%s does not fit %s: %v", value, schema, err)
	}
}

type (
	tree struct {
		Name     string `json:"name"`
		Children []tree `json:"children,omitzero"`
		Next     *tree  `json:"next,omitzero"`
	}
	lists      []lists
	nested     map[string]nested
	Page       struct{ Size int }
	Other      struct{ Size int }
	one[T any] struct {
		V T `json:"v"`
	}
	selfPointer *selfPointer
)

func TestWhatJSONCanHoldComesBackAsItWasSent(t *testing.T) {
	type tagged struct {
		paging `json:"page"`
	}
	type shadowing struct {
		paging
		Own string `json:"limit"`
	}
	type quoted struct {
		ID int64 `json:"id,string"`
	}
	type alike struct {
		A int `json:"user_id"`
		B int `json:"userId"`
	}
	type open struct {
		Name string         `json:"name"`
		Rest map[string]int `json:",embed"` //nolint:staticcheck // an option of JSON v2
	}
	for name, c := range map[string]struct {
		op        *wicket.Operation
		arguments string
	}{
		"a recursive struct":       {same[tree](), `{"name":"a","children":[{"name":"b","next":{"name":"c"}}]}`},
		"a recursive list":         {same[one[lists]](), `{"v":[[],[[]]]}`},
		"a recursive map":          {same[nested](), `{"a":{"b":{}}}`},
		"a pointer":                {same[*paging](), `{"limit":3}`},
		"an embedded pointer":      {same[struct{ *Page }](), `{"Size":3}`},
		"an unexported one":        {same[struct{ *paging }](), `{"limit":3}`},
		"a tagged embedded struct": {same[tagged](), `{"page":{"limit":3}}`},
		"a hidden field":           {same[shadowing](), `{"limit":"x"}`},
		"names that fold alike":    {same[alike](), `{"user_id":1,"userId":2}`},
		"a map":                    {same[map[string]any](), `{"a":null,"detail":"full"}`},
		"a map with number keys":   {same[map[int]bool](), `{"1":true}`},
		"an embedded map":          {same[open](), `{"name":"a","x":1}`},
		"raw JSON":                 {same[jsontext.Value](), `{"n":9007199254740993}`},
		"any":                      {same[any](), `{"a":[1]}`},
		"a raw message":            {same[one[stdjson.RawMessage]](), `{"v":{"a":1}}`},
		"a quoted number":          {same[quoted](), `{"id":"9007199254740993"}`},
		"a nested quoted number":   {same[one[quoted]](), `{"v":{"id":"7"}}`},
		"big integers":             {same[one[[]*big.Int]](), `{"v":[123456789012345678901234567890]}`},
		"a big fraction":           {same[one[*big.Rat]](), `{"v":"1/3"}`},
		"a time":                   {same[one[time.Time]](), `{"v":"2026-01-02T03:04:05Z"}`},
		"an array of bytes":        {same[one[[2]byte]](), `{"v":"aGk="}`},
	} {
		t.Run(name, func(t *testing.T) {
			if got := answer(t, c.op, c.arguments); got != c.arguments {
				t.Errorf("got %s", got)
			}
			mustFit(t, c.op.Schema(), jsontext.Value(c.arguments))
		})
	}
}

func TestAnEmbeddedPointerIsNeverNil(t *testing.T) {
	limit := func(_ context.Context, _ *wicket.Call, in struct{ *paging }) (int, error) { return in.Limit, nil }
	if got := answer(t, wicket.Op("op", wicket.Read, "", limit), `{}`); got != "0" {
		t.Errorf("got %s", got)
	}
}

func TestAnEnumHoldsForEachItemOfAList(t *testing.T) {
	op := same[struct {
		V []string `json:"v" enum:"red,green"`
	}]()
	if got := answer(t, op, `{"v":["RED"]}`); got != `{"v":["red"]}` {
		t.Errorf("got %s", got)
	}
	mustFit(t, op.Schema(), jsontext.Value(`{"v":["red"]}`))
	if _, err := op.Bind([]byte(`{"v":["blue"]}`)); err == nil {
		t.Error("blue was accepted")
	}
}

func TestAFaultInAMapNamesItsKey(t *testing.T) {
	_, err := same[map[string]int]().Bind([]byte(`{"a":true}`))
	if err == nil || err.Error() != "a: cannot be a boolean" {
		t.Errorf("got %v", err)
	}
}

func TestANilResultIsAnEmptyOne(t *testing.T) {
	for want, op := range map[string]*wicket.Operation{
		"null": returning[*wicket.Result](nil),
		"[]":   returning[*wicket.List[int]](nil),
		"7":    returning(wicket.Result{Data: 7}),
	} {
		if got := answer(t, op, `{}`); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheOutputSchemaPromisesOnlyWhatIsAlwaysWritten(t *testing.T) {
	type row struct {
		*Page
		Owner *string `json:"owner"`
		State string  `json:"state,omitempty" enum:"open"`
	}
	want := `{"type":"array","items":{"type":"object","properties":{"Size":{"type":"integer"},` +
		`"owner":{"type":["string","null"]},"state":{"type":"string"}},"required":["owner"]}}`
	if got := string(returning(wicket.List[row]{}).OutputSchema()); got != want {
		t.Errorf("got %s", got)
	}
	if returning[*wicket.Result](nil).OutputSchema != nil || returning[any](1).OutputSchema != nil {
		t.Error("a result of no known type has a schema")
	}
}

func TestWhatCannotBeServedIsNamedWithItsCause(t *testing.T) {
	type twice struct {
		Page
		Other
	}
	type numbered struct {
		N int `enum:"1,2"`
	}
	type flag struct {
		On bool `json:"on,string"`
	}
	for want, op := range map[string]*wicket.Operation{
		"parameters: the type must be a struct or a map, not []int":   same[[]int](),
		"parameters: time.Time has no fields":                         same[time.Time](),
		"parameters: v: JSON cannot hold a chan int":                  same[one[chan int]](),
		"parameters: v: v: JSON cannot hold a func()":                 same[one[[]one[func()]]](),
		"parameters: v: JSON cannot hold a wicket_test.selfPointer":   same[one[selfPointer]](),
		"parameters: v: JSON does not say which type of fmt.Stringer": same[one[fmt.Stringer]](),
		"parameters: v: a time.Duration has no unit":                  same[one[time.Duration]](),
		"parameters: a bool cannot be the key":                        same[map[bool]int](),
		`the fields Page.Size and Other.Size are both named "Size"`:   same[twice](),
		"parameters: N: an enum is for strings":                       same[numbered](),
		`parameters: v: on: the option "string" is for numbers only`:  same[one[flag]](),
		"embeds the unexported pointer *wicket_test.paging":           same[one[struct{ *paging }]](),
		"result: JSON cannot hold a complex128":                       returning(1i),
		"result: struct { secret int }: Go struct has no exported":    returning(struct{ secret int }{}),
		"it has no Schema or no Bind":                                 {Name: "op"},
		"the effect 7 is not":                                         {Name: "op", Effect: 7},
	} {
		err := check(op)
		if err == nil || !strings.HasPrefix(err.Error(), "d/op: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if check(nil) == nil || check(echo(), echo()) == nil || (*wicket.Domain)(nil).Check() == nil {
		t.Error("a nil or repeated part was accepted")
	}
}

// A span is read from text, and written as its fields.
type span struct{ From, To int }

func (s *span) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "%d-%d", &s.From, &s.To)
	return err
}

func TestATypeMayBeReadInOneFormAndWrittenInAnother(t *testing.T) {
	if got := answer(t, same[one[span]](), `{"v":"1-2"}`); got != `{"v":{"From":1,"To":2}}` {
		t.Errorf("got %s", got)
	}
}
