package preview

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"wicket.example/wicket/internal/search/tokens"
)

func list(n int, row func(i int) string) jsontext.Value {
	rows := make([]string, n)
	for i := range rows {
		rows[i] = row(i)
	}
	return jsontext.Value("[" + strings.Join(rows, ",") + "]")
}

var filler = `"` + strings.Repeat("the same words ", 30) + `"`

func TestATablePrintsConstantColumnsOnce(t *testing.T) {
	rows := `[{"id":9007199254740993,"user":{"bio":` + filler + `,"a.b":"1"},"draft":true},{"id":2,"user":{"bio":` + filler + `,"a.b":1}}]`
	want := `{"count":2,"same":{"user.bio":` + filler + `},"columns":["id","user.\"a.b\"","draft?"],"rows":[[9007199254740993,"1",true],[2,1,null]]}`
	if got, whole := JSON([]byte(rows), 180); string(got) != want || !whole {
		t.Errorf("got %s, whole %v", got, whole)
	}
}

func TestRowsCanBeToldApart(t *testing.T) {
	for row, want := range map[string]string{
		`{"id":#,"title":"t#","state":"open","user":{"id":7}}`: `"columns":["id","title"]`,
		`{"metadata":{"name":"p#","uid":"#"},"spec":{"a":#}}`:  `"columns":["metadata.name"]`,
		`{"name":"build","at":"day #","ok":true}`:              `"same":{"name":"build"},"columns":["at"]`,
		`{"ts":"1.#","type":"message"}`:                        `"columns":["ts"]`,
	} {
		rows := list(5, func(i int) string { return strings.ReplaceAll(row, "#", fmt.Sprint(i)) })
		if got := Identities(rows, 1000); !strings.Contains(string(got), want) {
			t.Errorf("%s: got %s", row, got)
		}
	}
}

func TestPreviewsOfAwkwardLists(t *testing.T) {
	unlike := list(600, func(i int) string { return fmt.Sprintf(`{"labels":{"k%d":1},"state":"open","id":%[1]d}`, i) })
	if got, _ := JSON(unlike, 200); !strings.Contains(string(got), `"count":600,"shown":20,"sameInShown":{"state":"open"},"columns":["id"`) {
		t.Errorf("with unlike nested objects, got %s", got)
	}
	if got := Identities([]byte(`{"id":"request 1","result":{"items":`+string(unlike)+`}}`), 8000); !strings.Contains(string(got), "[599]") {
		t.Errorf("inside a wrapper with an id, got %.300s", got)
	}
}

func TestEveryShapeFitsItsBudget(t *testing.T) {
	record := func(i int) string { return fmt.Sprintf(`{"id":%d,"name":"row %d","text":"%d %s}`, i, i, i, filler[1:]) }
	var members []string
	for i := range 5000 {
		members = append(members, fmt.Sprintf(`"key%d":%s`, i, record(i)))
	}
	long := `"` + strings.Repeat("word ", 50000) + `"`
	for name, value := range map[string]string{
		"a long list":   string(list(5000, record)),
		"two lists":     `{"a":` + string(list(500, record)) + `,"b":` + string(list(500, record)) + `}`,
		"a map":         "{" + strings.Join(members, ",") + "}",
		"numbers":       string(list(50000, func(i int) string { return fmt.Sprint(i) })),
		"a matrix":      string(list(200, func(int) string { return string(list(200, func(i int) string { return fmt.Sprint(i) })) })),
		"unlike rows":   string(list(2000, func(i int) string { return "{" + members[i] + "}" })),
		"a long string": `{"id":1,"text":` + long + `}`,
		"long names":    string(list(3, func(int) string { return `{"name":` + long + `,` + long + `:1}` })),
		"deep":          strings.Repeat(`{"a":[`, 2000) + long + strings.Repeat("]}", 2000),
	} {
		for _, budget := range []int{120, 1000, 8000} {
			standard, whole := JSON([]byte(value), budget)
			for _, got := range []jsontext.Value{standard, Identities([]byte(value), budget)} {
				if cost := tokens.Estimate(got); whole || !got.IsValid() || cost > budget*11/10 {
					t.Errorf("%s in %d: %d tokens, whole %v: %.200s", name, budget, cost, whole, got)
				}
			}
		}
	}
}

func TestATableThatClaimsToBeWholeIs(t *testing.T) {
	var object func(depth int) *rapid.Generator[any]
	object = func(depth int) *rapid.Generator[any] {
		value := rapid.SampledFrom([]any{nil, 1.0, "1", []any{}})
		if depth < 2 {
			value = rapid.OneOf(value, object(depth+1), object(depth+1))
		}
		return rapid.MapOf(rapid.SampledFrom([]string{"a", "b", "id"}), value).AsAny()
	}
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.SliceOfN(object(0), 2, 6).Draw(t, "rows")
		for _, row := range rows {
			row.(map[string]any)["constant"] = strings.Repeat("word ", 1000)
		}
		text, _ := json.Marshal(rows, json.Deterministic(true))
		got, whole := JSON(text, 1800)
		var table struct {
			Count   int            `json:"count"`
			Same    map[string]any `json:"same"`
			Columns []string       `json:"columns"`
			Rows    [][]any        `json:"rows"`
		}
		if err := json.Unmarshal(got, &table); err != nil || table.Count != len(rows) {
			t.Fatalf("%v in %s", err, got)
		}
		for i, want := range rows {
			row := map[string]any{}
			for path, value := range table.Same {
				set(row, path, value)
			}
			for j, name := range table.Columns {
				if path, optional := strings.CutSuffix(name, "?"); !optional || table.Rows[i][j] != nil {
					set(row, path, table.Rows[i][j])
				}
			}
			if whole && !reflect.DeepEqual(row, want) {
				t.Fatalf("row %d came back as %v from %s", i, row, got)
			}
		}
	})
}

func set(object map[string]any, path string, value any) {
	first, rest, nested := strings.Cut(path, ".")
	if !nested {
		object[first] = value
		return
	}
	if object[first] == nil {
		object[first] = map[string]any{}
	}
	set(object[first].(map[string]any), rest, value)
}
