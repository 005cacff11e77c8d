package returns

import (
	"context"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
)

func tool(definition string) *catalog.Entry {
	op := &wicket.Operation{Name: "get", Definition: jsontext.Value(definition)}
	return catalog.NewEntry(&wicket.Domain{Name: "s"}, op)
}

func TestASchemasWrapperIsTakenOff(t *testing.T) {
	for properties, want := range map[string]string{
		`"content":{"type":"string"}`:                         "string",
		`"result":{"type":"array","items":{"type":"number"}}`: "[number]",
		`"count":{"type":"integer"}`:                          "{count?: number}",
		``:                                                    "",
	} {
		e := tool(`{"outputSchema":{"type":"object","properties":{` + properties + `}}}`)
		if got := New(t.TempDir()).Of(dispatch.Local(nil), e, 100); got != want {
			t.Errorf("%s: got %q", properties, got)
		}
	}
}

func TestATypedOperationsDataIsInItsEnvelope(t *testing.T) {
	list := func(context.Context, *wicket.Call, struct{}) ([]int, error) { return nil, nil }
	e := catalog.NewEntry(&wicket.Domain{Name: "s"}, wicket.Op("list", wicket.Read, "", list))
	if got := New(t.TempDir()).Of(dispatch.Local(nil), e, 100); got != "{data: [number]}" {
		t.Errorf("got %q", got)
	}
}

func TestWhatIsLearnedLastsForOneCallerWorkspaceAndDefinition(t *testing.T) {
	dir, session, e := t.TempDir(), dispatch.Local(nil), tool(`{"name":"get"}`)
	for _, raw := range []jsontext.Value{
		envelope.TextResult(`{"id":1}`),
		envelope.ToolError("get", wicket.Errorf(wicket.NotFound, "none")),
		envelope.TextResult(`{"id":2,"title":"a"}`),
	} {
		New(dir).learn(session, e, &wicket.Result{Raw: raw})
	}
	shapes := New(dir)
	if got := shapes.Of(session, e, 100); got != "{id: number, title?}" {
		t.Errorf("got %q", got)
	}
	elsewhere, another := session, session
	elsewhere.Workspace, another.Caller = "other", "other"
	if got := shapes.Of(elsewhere, e, 100) + shapes.Of(another, e, 100) + shapes.Of(session, tool(`{}`), 100); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestNothingIsLearnedFromAVeryLargeReply(t *testing.T) {
	shapes, session, e := New(t.TempDir()), dispatch.Local(nil), tool(`{"name":"get"}`)
	shapes.learn(session, e, &wicket.Result{Raw: envelope.TextResult(strings.Repeat("x", maxSample))})
	if got := shapes.Of(session, e, 100); got != "" {
		t.Errorf("got %q", got)
	}
}
