package catalog_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/policy"
)

func domain(name string, operations ...string) *wicket.Domain {
	d := &wicket.Domain{Name: name}
	for _, operation := range operations {
		nothing := func(context.Context, *wicket.Call, struct{}) (int, error) { return 0, nil }
		d.Operations = append(d.Operations, wicket.Op(operation, wicket.Read, "", nothing))
	}
	return d
}

type source struct{ domains []*wicket.Domain }

func (s *source) Domains() []*wicket.Domain { return s.domains }

// servers is a source that loads, and differs by caller.
type servers struct {
	source
	own     map[string][]*wicket.Domain
	missing map[string]error
	waits   int
}

func (s *servers) Own() map[string][]*wicket.Domain     { return s.own }
func (s *servers) Wait(context.Context, ...string)      { s.waits++ }
func (s *servers) Missing() map[string]error            { return s.missing }
func (s *servers) Retry(_ context.Context, name string) { delete(s.missing, name) }

func wantIDs(t *testing.T, entries []*catalog.Entry, want string) {
	t.Helper()
	var ids []string
	for _, e := range entries {
		ids = append(ids, e.ID)
	}
	if got := strings.Join(ids, " "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheFirstSourceOfANameHasIt(t *testing.T) {
	first := &source{[]*wicket.Domain{domain("a", "first", "first")}}
	second := &servers{
		source: source{[]*wicket.Domain{domain("a", "second"), domain("b", "common")}},
		own:    map[string][]*wicket.Domain{"ann": {domain("a", "own"), domain("b", "own")}},
	}
	contents := catalog.Contents{Builtin: []*wicket.Domain{domain("a", "builtin"), domain("c", "builtin")}}
	snapshot := catalog.NewLive(contents, first, second).Current()
	wantIDs(t, snapshot.For("bo").Entries, "c/builtin a/first b/common")
	wantIDs(t, snapshot.For("ann").Entries, "c/builtin a/first b/own")
}

func TestASourceReplacesItsDomainsAndSaysSo(t *testing.T) {
	changing := &source{[]*wicket.Domain{domain("kept", "get"), domain("old", "get")}}
	live := catalog.NewLive(catalog.Contents{}, changing)
	before, changed := live.Current(), live.Changed()
	changing.domains = []*wicket.Domain{changing.domains[0], domain("new", "get")}
	live.Invalidate()
	<-changed
	wantIDs(t, before.Entries, "kept/get old/get")
	wantIDs(t, live.Current().Entries, "kept/get new/get")
	if live.Current().Entry("kept/get") != before.Entry("kept/get") {
		t.Error("an unchanged domain was made anew")
	}
}

func TestNoSnapshotHasAPartOfASwap(t *testing.T) {
	changing := &source{[]*wicket.Domain{domain("old", "get")}}
	live := catalog.NewLive(catalog.Contents{}, changing)
	live.Swap(catalog.Contents{Builtin: []*wicket.Domain{domain("builtin", "get")}}, func() {
		changing.domains = []*wicket.Domain{domain("new", "get")}
		live.Invalidate()
		wantIDs(t, live.Current().Entries, "old/get")
	})
	wantIDs(t, live.Current().Entries, "builtin/get new/get")
}

func TestOperationsAndProfilesAreSwappedTogether(t *testing.T) {
	live := catalog.NewLive(catalog.Contents{})
	before := live.Current()
	live.Replace(catalog.Contents{
		Builtin:  []*wicket.Domain{domain("a", "get", "drop")},
		Profiles: map[string]*policy.Profile{"new": {}},
		Withhold: func(e *catalog.Entry) bool { return e.Name == "drop" },
	})
	after := live.Current()
	if before.Profiles != nil || before.Entries != nil || after.Profiles["new"] == nil {
		t.Errorf("got %+v, then %+v", before, after)
	}
	if after.Entry("a/get").Withheld || !after.Entry("a/drop").Withheld {
		t.Error("the wrong operation is withheld")
	}
}

func TestEveryLoaderIsAsked(t *testing.T) {
	down := errors.New("down")
	one, two := &servers{missing: map[string]error{"a": down}}, &servers{missing: map[string]error{"b": down}}
	live := catalog.NewLive(catalog.Contents{}, one, &source{}, two)
	live.Wait(t.Context())
	if one.waits != 1 || two.waits != 1 || len(live.Missing()) != 2 {
		t.Errorf("waited %d and %d times, and %v are missing", one.waits, two.waits, live.Missing())
	}
	live.Retry(t.Context(), "b")
	if missing := live.Missing(); len(missing) != 1 || missing["a"] == nil {
		t.Errorf("%v are missing", missing)
	}
}

func TestNamesAreFoundInAnyLetterCase(t *testing.T) {
	domains := []*wicket.Domain{domain("Hub", "get_label"), domain("hub", "Get_Label"), domain("chat", "post")}
	snapshot := catalog.NewLive(catalog.Contents{Builtin: domains}).Current()
	wantIDs(t, snapshot.Named("GET_LABEL"), "Hub/get_label hub/Get_Label")
	wantIDs(t, snapshot.Section("hub").Entries, "hub/Get_Label")
	wantIDs(t, snapshot.Section("CHAT").Entries, "chat/post")
	hits, _ := snapshot.Search(t.Context(), "label", []bool{false, true, true}, 5)
	wantIDs(t, hits, "hub/Get_Label")
}

func TestAForeignToolIsValidatedAndItsOverrideShowsInItsHints(t *testing.T) {
	tool := &wicket.Operation{
		Name:       "get",
		Definition: jsontext.Value(`{"name":"get"}`),
		Schema:     func() jsontext.Value { return jsontext.Value(`{"type":"object","required":["id"]}`) },
	}
	contents := catalog.Contents{
		Builtin:   []*wicket.Domain{domain("own", "get")},
		Overrides: map[string]catalog.Override{"hub/get": {Effect: new(wicket.Read)}},
	}
	hub := &source{[]*wicket.Domain{{Name: "hub", Operations: []*wicket.Operation{tool}}}}
	snapshot := catalog.NewLive(contents, hub).Current()
	own, foreign := snapshot.Entry("own/get"), snapshot.Entry("hub/get")
	if slices.Contains([]bool{own.Foreign, own.NeedsShortening, !foreign.Foreign, !foreign.NeedsShortening}, true) {
		t.Errorf("got %+v and %+v", own, foreign)
	}
	if foreign.Check([]byte(`{}`)) == nil || foreign.Check([]byte(`{"id":1}`)) != nil {
		t.Error("the arguments were not checked against the schema")
	}
	if !strings.Contains(string(foreign.Definition), `"readOnlyHint":true`) || tool.Effect != wicket.Destructive {
		t.Errorf("got %s, and the server's own effect is %v", foreign.Definition, tool.Effect)
	}
}
