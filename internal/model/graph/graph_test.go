package graph_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/graph"
)

// starter returns the starter model of a pack in testdata.
func starter(t *testing.T, pack string) *graph.Model {
	t.Helper()
	read := func(name string) string {
		data, err := os.ReadFile("../testdata/" + pack + "/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	c, err := contract.Parse(read("pack.yaml"), nil)
	if err != nil {
		t.Fatal(err)
	}
	return graph.New(c, graph.Code{}, nil).With(map[string]string{pack + ".yaml": read("starter/" + pack + ".yaml")})
}

func plantWith(t *testing.T, text string) *graph.Model {
	t.Helper()
	return starter(t, "plant").With(map[string]string{"more.yaml": text})
}

func TestAnAddressLeadsToItsValueAndBack(t *testing.T) {
	var visit func(m *graph.Model, v graph.Value)
	visit = func(m *graph.Model, v graph.Value) {
		if got := m.Get(v.Address()); got != v || !v.Within(v.Owner().Value) {
			t.Errorf("%s leads to %s", v.Address(), got.Address())
		}
		for _, item := range v.Items() {
			visit(m, item)
		}
	}
	odd := plantWith(t, "kind: machine\nname: a/b~c\nports: {x/y: {signal: flow}}\n")
	for _, m := range []*graph.Model{odd, starter(t, "rig")} {
		if len(m.Elements()) < 5 {
			t.Fatalf("there are only %d elements", len(m.Elements()))
		}
		for _, e := range m.Elements() {
			visit(m, e.Value)
		}
	}
}

func TestAWrongAddressGetsANearName(t *testing.T) {
	m := starter(t, "plant")
	for address, want := range map[string]string{
		"machin/pump":            "machine",
		"machine/pumb":           "pump",
		"machine/pump/rat":       "rate",
		"machine/pump/ports/oul": "out",
	} {
		_, err := m.At(address)
		failure, ok := errors.AsType[*wicket.Error](err)
		if !ok || failure.Code != wicket.NotFound || !strings.Contains(failure.Hint, want) {
			t.Errorf("%s gives %#v", address, err)
		}
	}
}

func TestEachKindOfReferenceFindsItsTarget(t *testing.T) {
	m := starter(t, "plant")
	for from, want := range map[string]string{
		"machine/pump/ports/out/signal":            "signal/flow",
		"machine/pump/ports/out/limits/mean/field": "signal/flow/fields/mean",
		"machine/line/wires/first.out,drain/from":  "machine/pump/ports/out",
		"machine/line/wires/first.out,drain/to":    "machine/line/ports/drain",
	} {
		if got := m.Get(from).Target().Address(); got != want {
			t.Errorf("%s refers to %q", from, got)
		}
	}
	if got := m.Get("machine/pump/ports/out").Follow("signal/unit").String(); got != "l/s" {
		t.Errorf("a path through a reference gives %q", got)
	}
}

func TestUsersAreTheReverseOfReferences(t *testing.T) {
	m := starter(t, "plant")
	var got, want []string
	for _, e := range m.Elements() {
		for _, ref := range e.Users() {
			got = append(got, ref.From.Address()+" "+ref.To.Address())
		}
		for _, ref := range e.Refs() {
			if ref.To.Owner() != e {
				want = append(want, ref.From.Address()+" "+ref.To.Address())
			}
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEachFaultHasItsRuleLineAndHint(t *testing.T) {
	if faults := starter(t, "plant").Faults(); len(faults) > 0 {
		t.Fatalf("the starter has %v", faults)
	}
	const fan = "kind: machine\nname: fan\n"
	for _, test := range []struct {
		text, rule string
		line       int
	}{
		{fan + "rate: @\n", "syntax", 3},
		{"kind: engine\nname: fan\n", "unknown-kind", 1},
		{fan + "rate: fast\n", "type", 3},
		{fan + "rat: 1\n", graph.UnknownField, 3},
		{fan + "ports:\n  a: {signal: flw}\n", graph.BrokenReference, 4},
		{fan + "parts:\n  - {name: a, type: fan}\n", "cycle", 4},
		{fan + "parts:\n  - {name: a}\n  - {name: a}\n", "duplicate", 5},
		{fan + "ports:\n  a:\n    signal: flow\n    limits: [{field: mean, value: 11}]\n", "limit", 6},
	} {
		faults := plantWith(t, test.text).Faults()
		if len(faults) != 1 {
			t.Errorf("%q has the faults %v", test.text, faults)
			continue
		}
		f := faults[0].Explained()
		if f.Rule != test.rule || f.File != "more.yaml" || f.Line != test.line || f.Hint == "" {
			t.Errorf("%q has the fault %v", test.text, f)
		}
	}
}

func TestAnExternalStandsForWhatIsDefinedElsewhere(t *testing.T) {
	m := plantWith(t, "kind: machine\nname: fan\nports: {a: {signal: far1}}\n---\nexternal: signal:far*\n")
	refs := m.Find("machine/fan").Refs()
	if len(m.Faults()) > 0 || len(refs) != 1 || !refs[0].To.Owner().External() {
		t.Errorf("got the faults %v and %d references", m.Faults(), len(refs))
	}
}

func TestAnAddressMeansTheFirstOfTwoDefinitions(t *testing.T) {
	m := starter(t, "plant").With(map[string]string{"z.yaml": "kind: machine\nname: pump\n"})
	pump := m.Find("machine/pump")
	if pump.File.Path != "plant.yaml" || pump.Duplicate().File.Path != "z.yaml" || len(m.Elements("machine")) != 3 {
		t.Errorf("it is in %s, among %d machines", pump.File.Path, len(m.Elements("machine")))
	}
}

func TestTheSumGoesByMeaningAlone(t *testing.T) {
	sum := func(text string) uint64 { return plantWith(t, text).Sum() }
	block := sum("kind: machine\nname: fan\nrate: 1\n")
	if block != sum("# A note.\n{rate: 1, name: 'fan', kind: machine}\n") {
		t.Error("spelling changes the sum")
	}
	if block == sum("kind: machine\nname: fan\nrate: 2\n") {
		t.Error("a value does not change the sum")
	}
}

func TestWithSharesUnchangedFilesAndRemovesEmptyOnes(t *testing.T) {
	m := plantWith(t, "kind: machine\nname: fan\n")
	next := m.With(map[string]string{"more.yaml": ""})
	if next.File("plant.yaml") != m.File("plant.yaml") {
		t.Error("an unchanged file was parsed again")
	}
	if next.File("more.yaml") != nil || next.Find("machine/fan") != nil || m.Find("machine/fan") == nil {
		t.Error("the file is not gone from just the new model")
	}
}

func TestADocumentThatCannotBeReadMayMentionItsWords(t *testing.T) {
	m := plantWith(t, "kind: machine\nname: fan\nparts: [{type: pump\n")
	if m.Unreadable("pump") == nil || m.Unreadable("drain") != nil {
		t.Error("it is not found by just the names in it")
	}
}

func TestARenameInADraftRewritesReferencesAndLeavesTheModel(t *testing.T) {
	m := starter(t, "plant")
	before := m.Sum()
	d := m.Draft()
	d.RenameElement(d.Find("signal/flow"), "", "stream")
	d.RenameMember(d.Get("signal/stream/fields/mean"), "average")
	d.RenameMember(d.Get("machine/line/parts/first"), "main")
	for address, want := range map[string]string{
		"machine/line/ports/drain/signal": `"stream"`,
		"machine/pump/alarms":             `["out.average"]`,
		"machine/line/wires":              `[{"from":"main.out","to":"drain"}]`,
		"machine/site/rooms":              `{"north.main":"cellar"}`,
	} {
		if got := string(d.Get(address).JSON()); got != want {
			t.Errorf("%s is %s", address, got)
		}
	}
	if m.Sum() != before || m.Get("machine/line/ports/drain/signal").String() != "flow" {
		t.Error("the model has changed")
	}
}

func TestAReferenceInADraftFollowsADeletion(t *testing.T) {
	const reference = "machine/site/parts/north/type"
	m := starter(t, "plant")
	d := m.Draft()
	d.Delete(d.Find("machine/line"))
	if d.Get(reference).Target().Exists() || !m.Get(reference).Target().Exists() {
		t.Error("the target is not gone from just the draft")
	}
}

func TestParseGivesUpPastItsLimit(t *testing.T) {
	c := starter(t, "plant").Contract
	sources := []graph.Source{{Path: "a.yaml", Text: "kind: signal\nname: a\nsamples: [1, 2, 3, 4, 5, 6]\n"}}
	files, ok := graph.Parse(c, sources, 1000)
	if !ok {
		t.Fatal("a small file is refused")
	}
	if _, ok := graph.Parse(c, sources, files[0].Values()-1); ok {
		t.Error("a file past the limit is parsed")
	}
}

func TestInParallelDoesAllTheWorkAndPassesOnAPanic(t *testing.T) {
	var sum atomic.Int64
	graph.InParallel(100, func(i int) { sum.Add(int64(i)) })
	if sum.Load() != 4950 {
		t.Errorf("the sum is %d", sum.Load())
	}
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "broken") {
			t.Errorf("the caller got %s", cause)
		}
	}()
	graph.InParallel(3, func(int) { panic("broken") })
}
