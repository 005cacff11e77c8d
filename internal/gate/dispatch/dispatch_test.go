package dispatch_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/step/approval"
	"wicket.example/wicket/internal/step/audit"
)

// A gate is a dispatcher of the domain "notes", with a real audit log and nobody to approve anything.
type gate struct {
	*dispatch.Dispatcher
	t       *testing.T
	log     *audit.Log
	session dispatch.Session
	added   []string // the workspace and text of each note
}

type note struct {
	Text string `json:"text"`
}

// An inner is a call for an operation to make.
type inner struct {
	Name string `json:"name"`
}

func newGate(t *testing.T, grant *policy.Grant, added ...wicket.Step) *gate {
	g := &gate{t: t, log: audit.New(t.TempDir(), audit.Config{}), session: dispatch.Local(grant)}
	t.Cleanup(func() { g.log.Close() })
	add := func(_ context.Context, call *wicket.Call, n note) (note, error) {
		g.added = append(g.added, call.Workspace+" "+n.Text)
		return n, nil
	}
	count := func(context.Context, *wicket.Call, note) (int, error) { return len(g.added), nil }
	invoke := func(ctx context.Context, call *wicket.Call, in inner) (*wicket.Result, error) {
		if in.Name == call.Operation {
			return call.Invoke(ctx, in.Name, call.Arguments)
		}
		return call.Invoke(ctx, in.Name, jsontext.Value(`{"text":"inner"}`))
	}
	peek := func(ctx context.Context, _ *wicket.Call, _ struct{}) (bool, error) {
		return dispatch.MayRun(ctx, "notes/count"), nil
	}
	notes := &wicket.Domain{Name: "notes", Operations: []*wicket.Operation{
		wicket.Op("add", wicket.Write, "", add),
		wicket.Op("count", wicket.Read, "", count),
		wicket.Op("read_through", wicket.Read, "", invoke),
		wicket.Op("write_through", wicket.Write, "", invoke),
		wicket.Op("peek", wicket.Read, "", peek),
		wicket.Op("crash", wicket.Write, "", func(context.Context, *wicket.Call, struct{}) (int, error) { panic("boom") }),
	}}
	live := catalog.NewLive(catalog.Contents{Builtin: []*wicket.Domain{notes}})
	g.Dispatcher = dispatch.New(live, dispatch.Steps{Approve: approval.Approver{}.Step, Audit: g.log, Added: added})
	return g
}

func scopes(t *testing.T, deny, ask string) *policy.Grant {
	profile, err := policy.Parse(nil, strings.Fields(deny), strings.Fields(ask))
	if err != nil {
		t.Fatal(err)
	}
	return policy.Fixed(profile)
}

func rules(t *testing.T, texts ...string) *policy.Grant {
	parsed, err := policy.ParseRules(texts)
	if err != nil {
		t.Fatal(err)
	}
	return policy.Named("", parsed)
}

func (g *gate) run(name, arguments string) (*wicket.Result, error) {
	ctx := g.t.Context()
	request := dispatch.Request{Target: g.Resolve(ctx, g.session, name), Arguments: jsontext.Value(arguments)}
	return g.Run(ctx, g.session, request)
}

func (g *gate) calls() (calls []audit.Call) {
	for call, err := range g.log.Calls(g.t.Context(), audit.Query{}) {
		if err != nil {
			g.t.Fatal(err)
		}
		calls = append(calls, call)
	}
	slices.Reverse(calls)
	return calls
}

// wantLog checks each call's tool, outcome and code, in the order in which the calls ended.
func (g *gate) wantLog(want ...string) {
	g.t.Helper()
	var got []string
	for _, call := range g.calls() {
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %s", call.Tool, call.Outcome, call.Code)))
	}
	if !slices.Equal(got, want) {
		g.t.Errorf("the log has %q, want %q", got, want)
	}
}

func TestACallGivesItsOperationsOwnValue(t *testing.T) {
	g := newGate(t, policy.Fixed(nil))
	result, err := g.run(" ADD ", `{"text":"a"}`)
	if err != nil || result.Data != (note{"a"}) {
		t.Fatalf("got %+v, %v", result, err)
	}
	g.wantLog("notes/add ok")
}

func TestEachCallThatFailsIsRecordedOnce(t *testing.T) {
	for _, c := range []struct {
		grant                *policy.Grant
		name, arguments, log string
	}{
		{nil, "notes/add", `{"text":"a"}`, "notes/add denied not_found"},
		{policy.Named("gone", nil), "notes/add", `{"text":"a"}`, "notes/add denied not_found"},
		{scopes(t, "notes/add", ""), "add", `{"text":"a"}`, "notes/add denied not_found"},
		{scopes(t, "", "notes/add"), "add", `{"text":"a"}`, "notes/add denied unavailable"},
		{scopes(t, "", "notes/add"), "add", `{}`, "notes/add error invalid_arguments"},
		{policy.Fixed(nil), "notes/ad", `{}`, "notes/ad error not_found"},
		{policy.Fixed(nil), "add", `[]`, "notes/add error invalid_arguments"},
		{policy.Fixed(nil), "add", `{"text":"a","text":"b"}`, "notes/add error invalid_arguments"},
		{policy.Fixed(nil), "add", `{"text":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + `}`, "notes/add error too_large"},
		{policy.Fixed(nil), "crash", ``, "notes/crash error internal"},
	} {
		g := newGate(t, c.grant)
		if result, err := g.run(c.name, c.arguments); err == nil || result != nil || g.added != nil {
			t.Errorf("%s: got %v, %v, and added %q", c.log, result, err, g.added)
		}
		g.wantLog(c.log)
	}
}

func TestARefusalByTheRouteIsADenialOnlyOfAHiddenOperation(t *testing.T) {
	g := newGate(t, scopes(t, "notes/add", ""))
	g.Refuse(g.session, dispatch.Request{Target: dispatch.Missed("nothing", nil)})
	g.Refuse(g.session, dispatch.Request{Target: dispatch.Found(g.Catalog.Current().Entry("notes/add"))})
	g.wantLog("nothing error not_found", "notes/add denied not_found")
}

func TestOnlyAMistakeInAVisibleOperationIsExplained(t *testing.T) {
	g := newGate(t, scopes(t, "notes/count", ""))
	for name, explained := range map[string]bool{"notes/add": true, "notes/count": false} {
		_, err := g.run(name, `{}`)
		text := g.Resolve(t.Context(), g.session, name).Explain(err).Error()
		if strings.Contains(text, name+"(text") != explained {
			t.Errorf("%s: %s", name, text)
		}
	}
}

func TestWithoutAnApprovalStepNothingThatNeedsOneRuns(t *testing.T) {
	g := newGate(t, scopes(t, "", "*:write"))
	g.Dispatcher = dispatch.New(g.Catalog, dispatch.Steps{})
	if _, err := g.run("add", `{"text":"a"}`); err == nil || g.added != nil {
		t.Errorf("got %v, and added %q", err, g.added)
	}
}

func TestAnAddedStepSeesOnlyCallsThatAreApprovedAndRecorded(t *testing.T) {
	var g *gate
	var seen []string
	watch := func(ctx context.Context, call *wicket.Call, next wicket.Next) (*wicket.Result, error) {
		last := g.calls()[len(g.calls())-1]
		seen = append(seen, fmt.Sprint(call.Operation, " ", last.Tool, " ", last.Unfinished))
		return next(ctx)
	}
	g = newGate(t, scopes(t, "notes/count", "notes/crash"), watch)
	for _, name := range []string{"count", "add"} {
		_, _ = g.run(name, `{"text":"a"}`)
	}
	_, _ = g.run("crash", `{}`)
	if want := []string{"notes/add notes/add true"}; !slices.Equal(seen, want) {
		t.Errorf("it saw %q", seen)
	}
}

func TestAnAddedStepCannotChangeTheCallOrRepeatAWrite(t *testing.T) {
	var again error
	meddle := func(_ context.Context, call *wicket.Call, next wicket.Next) (*wicket.Result, error) {
		call.Workspace, call.Effect = "other", wicket.Read
		copy(call.Arguments, `{"text":"b"}`)
		result, err := next(context.Background())
		_, again = next(context.Background())
		return result, err
	}
	var later string
	watch := func(ctx context.Context, call *wicket.Call, next wicket.Next) (*wicket.Result, error) {
		later = string(call.Arguments)
		return next(ctx)
	}
	g := newGate(t, policy.Fixed(nil), meddle, watch)
	_, err := g.run("add", `{"text":"a"}`)
	if err != nil || again == nil || later != `{"text":"a"}` || !slices.Equal(g.added, []string{"default a"}) {
		t.Errorf("got %v, then %v; the next step saw %s; added %q", err, again, later, g.added)
	}
	if _, err := g.run("count", `{"text":"a"}`); err != nil || again != nil {
		t.Errorf("a read: got %v, then %v", err, again)
	}
}

func TestAnAddedStepMayAnswerInTheOperationsPlace(t *testing.T) {
	closed := errors.New("closed")
	answer := func(_ context.Context, call *wicket.Call, _ wicket.Next) (*wicket.Result, error) {
		if call.Effect == wicket.Read {
			return nil, nil
		}
		return nil, closed
	}
	g := newGate(t, policy.Fixed(nil), answer)
	if _, err := g.run("add", `{"text":"a"}`); !errors.Is(err, closed) || g.added != nil {
		t.Errorf("got %v, and added %q", err, g.added)
	}
	if result, err := g.run("count", `{"text":"a"}`); result == nil || err != nil {
		t.Errorf("got %v, %v", result, err)
	}
	g.wantLog("notes/add error internal", "notes/count ok")
}

func TestAnInnerCallIsRecordedUnderItsParent(t *testing.T) {
	for outer, name := range map[string]string{"read_through": "notes/count", "write_through": "notes/add"} {
		g := newGate(t, policy.Fixed(nil))
		if _, err := g.run(outer, `{"name":"`+name+`"}`); err != nil {
			t.Fatal(err)
		}
		g.wantLog(name+" ok", "notes/"+outer+" ok")
		child, parent := g.calls()[0], g.calls()[1]
		if parent.ID == "" || child.Parent != parent.ID || parent.Parent != "" || child.Route != "invoke" {
			t.Errorf("got %+v under %+v", child, parent)
		}
		if report, err := g.log.Verify(t.Context(), ""); err != nil || report.Faults != nil {
			t.Errorf("got %+v, %v", report, err)
		}
	}
}

func TestAnInnerCallIsNoWayRoundAScopeOrAPrompt(t *testing.T) {
	for _, c := range []struct {
		grant       *policy.Grant
		outer, code string
	}{
		{policy.Fixed(nil), "read_through", "refused"},
		{scopes(t, "notes/add", ""), "write_through", "not_found"},
		{scopes(t, "", "notes/add"), "write_through", "unavailable"},
		{rules(t, "notes/add=prompt"), "write_through", "unavailable"},
		{rules(t, "notes=prompt", "notes/add=pin"), "write_through", "unavailable"},
	} {
		g := newGate(t, c.grant)
		if _, err := g.run(c.outer, `{"name":"notes/add"}`); err == nil || g.added != nil {
			t.Errorf("got %v, and added %q", err, g.added)
		}
		g.wantLog("notes/add denied "+c.code, "notes/"+c.outer+" error "+c.code)
	}
}

func TestAnApprovalOfTheOuterCallDoesNotCoverAnInnerOne(t *testing.T) {
	g := newGate(t, scopes(t, "", "notes"))
	_, err := g.Run(t.Context(), g.session, dispatch.Request{
		Target:    g.Resolve(t.Context(), g.session, "write_through"),
		Arguments: jsontext.Value(`{"name":"notes/add"}`),
		Consent:   dispatch.WicketAsked,
	})
	if err == nil || g.added != nil {
		t.Errorf("got %v, and added %q", err, g.added)
	}
	g.wantLog("notes/add denied unavailable", "notes/write_through error unavailable")
}

func TestCallsNestOnlySoDeep(t *testing.T) {
	g := newGate(t, policy.Fixed(nil))
	_, err := g.run("read_through", `{"name":"notes/read_through"}`)
	if err == nil || !strings.Contains(err.Error(), "nest over 8 deep") || len(g.calls()) != 10 {
		t.Errorf("got %v after %d calls", err, len(g.calls()))
	}
}

func TestAResultSaysWhatItWentWithoutUnlessThatIsHidden(t *testing.T) {
	for _, c := range []struct {
		deny, ask  string
		may, noted bool
	}{{"", "", true, false}, {"notes/count", "", false, false}, {"", "notes/count", false, true}} {
		result, err := newGate(t, scopes(t, c.deny, c.ask)).run("peek", `{}`)
		if err != nil || result.Data != c.may || strings.Contains(result.Note, "notes/count") != c.noted {
			t.Errorf("%+v: got %+v, %v", c, result, err)
		}
	}
	if dispatch.MayRun(t.Context(), "notes/count") || !dispatch.HoldsBack(t.Context(), "notes/count") {
		t.Error("a context of no call may run something")
	}
}

func TestAFilterIsRefusedBeforeTheCallIfNothingCanApplyIt(t *testing.T) {
	g := newGate(t, policy.Fixed(nil))
	target := g.Resolve(t.Context(), g.session, "add")
	request := dispatch.Request{Target: target, Arguments: jsontext.Value(`{"text":"a"}`), Select: ".text"}
	if _, err := g.Run(t.Context(), g.session, request); err == nil || g.added != nil {
		t.Errorf("got %v, and added %q", err, g.added)
	}
	g.wantLog("notes/add error invalid_arguments")
}

func TestAHiddenCommandReadsLikeOneThatIsNotThere(t *testing.T) {
	g := newGate(t, scopes(t, "notes/add", ""))
	access := g.Access(g.session)
	all := access.Catalog.Entries
	hidden, absent := access.ResolveAmong("add", all), access.ResolveAmong("add", access.Visible(all))
	if hidden.Entry == nil || absent.Entry != nil || hidden.Err.Error() != absent.Err.Error() {
		t.Errorf("got %+v and %+v", hidden, absent)
	}
	if found := access.ResolveAmong("COUNT", all); found.Err != nil || found.Name != "count" {
		t.Errorf("got %+v", found)
	}
}
