package model_test

import (
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/model"
	"wicket.example/wicket/internal/model/change"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/model/pack/packtest"
)

func rigPack() pack.Pack {
	literal := func(v graph.Value) []graph.Value {
		if found := v.Follow("../type/literals").Get(v.String()); found.Exists() {
			return []graph.Value{found}
		}
		return nil
	}
	return pack.Pack{Name: "rig", Files: os.DirFS("testdata/rig"), Code: graph.Code{Resolvers: map[string]graph.Resolver{"literal": literal}}}
}

func rig(t *testing.T) *packtest.Model {
	text, err := fs.ReadFile(rigPack().Files, "starter/rig.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return packtest.New(t, rigPack(), map[string]string{"rig.yaml": string(text)})
}

// series splits "update a 1; remove b" into operations.
func series(text string) []string { return ops(strings.Split(text, "; ")...) }

func deltaLines(deltas []change.Delta) string {
	var lines []string
	for _, d := range deltas {
		lines = append(lines, d.String())
	}
	return strings.Join(lines, "\n")
}

func TestAPackWithEveryAnnotationPassesTheSuite(t *testing.T) { packtest.Run(t, rigPack()) }

func TestAChangeThatWeakensACheckIsMarked(t *testing.T) {
	m := rig(t)
	for operations, want := range map[string]string{
		`update unit/sensor/level "low"`:                        "unit/sensor/level is lowered from high to low",
		`remove unit/sensor/level`:                              "unit/sensor/level is lowered from high to none",
		`update unit/sensor/limits/load 0.9`:                    "unit/sensor/limits/load is raised from 0.5 to 0.9",
		`remove unit/sensor/limits`:                             "unit/sensor/limits/load is removed",
		`remove unit/sensor/meets/stop@2`:                       "unit/sensor/meets/stop@2 is removed",
		`remove unit/sensor/meets`:                              "unit/sensor/meets is removed",
		`update unit/sensor/meets/stop@2 "spare@1"`:             "unit/sensor/meets/spare@1 no longer names stop@2",
		`remove rule/spare`:                                     "rule/spare is removed",
		`rename unit/sensor eye; update unit/eye/level "low"`:   "unit/eye/level is lowered from high to low",
		`update unit/dial/ports/in/waiver "x"`:                  "unit/dial/ports/in/waiver is added",
		`create unit/dial/ports/new {"waiver":"x"}`:             "unit/dial/ports/new/waiver is added",
		`create unit/new {"ports":[{"name":"p","waiver":"x"}]}`: "unit/new/ports/p/waiver is added",
		`update unit/lever/level "low"`:                         "",
		`update unit/sensor/limits/load 0.1`:                    "",
		`update unit/lever/limits/load 0.1`:                     "",
		`update unit/sensor/meets/stop@2 "stop@3"`:              "",
		`rename rule/stop halt`:                                 "",
	} {
		staged := m.Stage(series(operations)...)
		if got := strings.Join(staged.Weakens, "; "); got != want {
			t.Errorf("%s weakens %q, want %q", operations, got, want)
		}
		if marked := slices.ContainsFunc(staged.Delta, func(d change.Delta) bool { return d.Weakens }); marked != (want != "") {
			t.Errorf("%s has the delta\n%s", operations, deltaLines(staged.Delta))
		}
	}
}

func TestARuleReadsThroughAReferenceInsideAString(t *testing.T) {
	faults := rig(t).Stage(op(`update rule/stop/version 3`)).Faults
	if len(faults) != 1 || faults[0].Message != "stop@2 is behind version 3" {
		t.Errorf("got %+v", faults)
	}
}

func TestOpaqueContentIsShownOnlyToWhoAsksForIt(t *testing.T) {
	m := rig(t)
	for _, text := range []string{
		m.Text("discover", `{"at":"unit"}`),
		m.Text("read", `{"at":"unit"}`),
		m.Text("read", `{"at":"unit/lever"}`),
		m.Text("read", `{"at":"unit/lever/events"}`),
		m.Text("find", `{"query":"secret"}`),
	} {
		if strings.Contains(text, "kept") || strings.Contains(text, "secret") {
			t.Errorf("it shows in %s", text)
		}
	}
	has(t, m.Text("read", `{"at":"unit/lever/kept"}`), "secret")
}

func TestReplacingAListDropsNoOpaqueContent(t *testing.T) {
	m := rig(t)
	if got := changedLines(m.Stage(op(`update unit/lever/events [{"period":1}]`)).Diff); got != "-  - {period: 2}\n" {
		t.Errorf("got %s", got)
	}
	if faults := m.Refuse(op(`update unit/lever/events [{"period":5}]`)); faults[0].Address != "unit/lever/events/0" {
		t.Errorf("got %+v", faults)
	}
}

func TestARenameReachesEveryFormOfReference(t *testing.T) {
	m := rig(t)
	for operations, want := range map[string][]string{
		`rename unit/sensor/ports/aux spare`: {"+    <secret>{{unit/sensor/ports/spare}}</secret>\n     <own>"},
		`rename unit/sensor eye`:             {"{{unit/eye/ports/aux}}"},
		`rename unit/sensor/ports/out exit`:  {"{{unit/box/wires/s.exit,out}}"},
		`rename unit/lever stick`:            {"{{unit/stick/ports/out}}"},
		`rename rule/stop halt`:              {"+meets: [halt@2]"},
		`rename type/gear/literals/park p`:   {"+  - {name: out, type: gear, start: p}"},
		`rename unit/box crate; rename unit/crate/parts/s t; rename unit/sensor eye`: {"{{unit/crate/wires/t.out,out}}", "{{unit/eye/"},
	} {
		has(t, m.Stage(series(operations)...).Diff, want...)
	}
}

func TestARemovalIsRefusedForEveryFormOfReference(t *testing.T) {
	m := rig(t)
	for removed, user := range map[string]string{
		"unit/sensor/ports/aux":   "unit/lever/kept",
		"rule/stop":               "unit/sensor/meets/stop@2",
		"type/gear/literals/park": "unit/lever/ports/out/start",
	} {
		faults := m.Refuse(op("remove " + removed))
		if len(faults) != 1 || faults[0].Rule != "still-referenced" || !strings.Contains(faults[0].Message, user) {
			t.Errorf("%s: %+v", removed, faults)
		}
	}
	m.Stage(op("remove unit/lever"))
	m.Stage(series("remove unit/sensor/ports/aux; remove unit/lever/kept")...)
}

func TestImpactGoesWhereTheContractSays(t *testing.T) {
	m := rig(t)
	for at, want := range map[string]string{
		"type/gear/literals/park":  "unit/lever",
		"type/gear/literals/drive": "",
		"type/gear":                "table/all unit/lever unit/lever",
		"table/all":                "unit/box unit/car unit/lever unit/sensor",
		"unit/sensor/ports/out":    "unit/box unit/car unit/dial unit/lever",
		"type/byte":                "table/all type/speed unit/box unit/car unit/dial unit/lever unit/sensor",
	} {
		var got []string
		for _, d := range domaintest.Run[[]model.Dependent](m.Client, "impact", `{"at":"`+at+`"}`).Data {
			got = append(got, d.At)
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%s affects %v, want %s", at, got, want)
		}
	}
}

func TestMembersMayNotFormACycle(t *testing.T) {
	m := rig(t)
	for member, want := range map[string]string{"send": "send → read → send", "read": "read → read"} {
		faults := m.Refuse(op("create unit/sensor/steps/read/after/" + member))
		if len(faults) != 1 || faults[0].Rule != "cycle" || !strings.HasSuffix(faults[0].Message, want) {
			t.Errorf("%s: %+v", member, faults)
		}
	}
}

func TestARenamedMemberShowsAsRenamed(t *testing.T) {
	const want = "> unit/sensor/steps/read → poll\n"
	m := rig(t)
	for path, text := range m.Files() {
		m.Write(".old/"+path, text)
	}
	staged := m.Change(op("rename unit/sensor/steps/read poll"))
	if got := deltaLines(staged.Delta); got != want+`~ unit/sensor/steps/send/after/poll: "read" → "poll"` {
		t.Errorf("the delta is\n%s", got)
	}
	has(t, deltaLines(domaintest.Run[[]change.Delta](m.Client, "diff", `{"against":`+strconv.Quote(m.Dir+"/.old")+`}`).Data), want)

	replaced := m.Stage(series("remove type/gear/literals/drive; create type/gear/literals/back")...)
	has(t, deltaLines(replaced.Delta), "- type/gear/literals/drive", "+ type/gear/literals/back")
}
