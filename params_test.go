package wicket_test

import (
	"context"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
)

type paging struct {
	Limit int `json:"limit,omitzero" alias:"topK"`
}

type level int

func (level) SchemaType() string { return "string" }

type edit struct {
	OldText string `json:"oldText"`
}

type input struct {
	ProjectKey string `json:"projectKey" jsonschema:"which project"`
	paging
	Sort  *string        `json:"sort,omitzero" enum:"best,most_recent"`
	Tags  []string       `json:"tags,omitzero"`
	Edits []edit         `json:"edits,omitzero"`
	Level *level         `json:"level,omitzero"`
	Value jsontext.Value `json:"value,omitzero"`
}

func echo() *wicket.Operation {
	return wicket.Op("echo", wicket.Read, "Echo.", func(_ context.Context, _ *wicket.Call, in input) (input, error) { return in, nil })
}

func TestParametersAreReadAsAModelMeantThem(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"project_key":"a","TOPK":3}`:                       `{"projectKey":"a","limit":3}`,
		`{"projectKey":7,"limit":"3","sort":null}`:           `{"projectKey":"7","limit":3}`,
		`{"projectKey":"a","tags":"x","sort":"Most-Recent"}`: `{"projectKey":"a","sort":"most_recent","tags":["x"]}`,
		`{"projectKey":"a","tags":"[\"x\",\"y\"]"}`:          `{"projectKey":"a","tags":["x","y"]}`,
		`{"projectKey":"a","edits":{"old_text":"x"}}`:        `{"projectKey":"a","edits":[{"oldText":"x"}]}`,
		`{"projectKey":"a","value":9007199254740993}`:        `{"projectKey":"a","value":9007199254740993}`,
	} {
		run, err := echo().Bind(jsontext.Value(arguments))
		if err != nil {
			t.Errorf("%s: %v", arguments, err)
			continue
		}
		result, _ := run(t.Context(), &wicket.Call{})
		if got, _ := json.Marshal(result.Data); string(got) != want {
			t.Errorf("%s: got %s, want %s", arguments, got, want)
		}
	}
}

func TestEveryFaultIsNamedAtOnce(t *testing.T) {
	_, err := echo().Bind(jsontext.Value(`{"colour":1,"limit":true,"top_k":2,"sort":"worst","edits":[{"olde":""}]}`))
	want := `colour: unknown parameter; limit: cannot be a boolean; top_k: given twice; ` +
		`sort: "worst" is not one of best, most_recent; edits/0/olde: unknown parameter; projectKey: required`
	if err == nil || err.Error() != want {
		t.Errorf("got %v\nwant %s", err, want)
	}
}

func TestDetailAmongTheParametersSetsTheCalls(t *testing.T) {
	run, err := echo().Bind(jsontext.Value(`{"projectKey":"a","detail":"FULL"}`))
	if err != nil {
		t.Fatal(err)
	}
	var call wicket.Call
	if _, err := run(t.Context(), &call); err != nil || call.Detail != wicket.Full {
		t.Errorf("detail %v, error %v", call.Detail, err)
	}
}

func TestSchemasAreFlat(t *testing.T) {
	want := strings.Join(strings.Fields(`{"type":"object","properties":{
		"projectKey":{"type":"string","description":"which\x20project"},"limit":{"type":"integer"},
		"sort":{"type":"string","enum":["best","most_recent"]},"tags":{"type":"array","items":{"type":"string"}},
		"edits":{"type":"array","items":{"type":"object","properties":{"oldText":{"type":"string"}},"required":["oldText"]}},
		"level":{"type":"string"},"value":{"description":"any\x20JSON\x20value"}},"required":["projectKey"]}`), "")
	if got := string(echo().Schema()); got != strings.ReplaceAll(want, `\x20`, " ") {
		t.Errorf("got %s", got)
	}
}

func TestATypeThatIsReadFromTextIsAString(t *testing.T) {
	type texts struct {
		Data    []byte        `json:"data"`
		At      time.Time     `json:"at"`
		Address *netip.Addr   `json:"address"`
		Effect  wicket.Effect `json:"effect"`
	}
	op := wicket.Op("x", wicket.Read, "", func(context.Context, *wicket.Call, texts) (int, error) { return 0, nil })
	if got := string(op.Schema()); strings.Count(got, `{"type":"string"}`) != 4 {
		t.Errorf("got %s", got)
	}
	if _, err := op.Bind([]byte(`{"data":"aGk=","at":"2026-01-02T03:04:05Z","address":"::1","effect":"write"}`)); err != nil {
		t.Error(err)
	}
}
