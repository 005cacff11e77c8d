package autosar

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"wicket.example/wicket/internal/domaintest"
	"wicket.example/wicket/internal/model/pack"
)

// Each case edits the example, and lists all the faults that it then has.
func TestSafetyRequirementsAndSequencesAreChecked(t *testing.T) {
	const (
		body, vehicle, stalk = "ecus/Body.yaml", "systems/Vehicle.yaml", "components/Stalk.yaml"
		needs, wash          = "requirements.yaml", "sequences/Washing.yaml"
	)
	type edit struct{ file, old, new string }
	unrated := edit{stalk, "asil: A\nsatisfies: [WIPE-2@1]\n", ""}
	ratedWash := edit{"components/WashControl.yaml", "ports:\n", "asil: A\nsatisfies: [WIPE-1@1]\nports:\n"}
	for name, c := range map[string]struct {
		edits []edit
		want  string
	}{
		"above its partition":   {[]edit{{body, "asil: A", "asil: QM"}}, "error asil-partition, error asil-partition"},
		"below its requirement": {[]edit{{needs, "10 ms.\nversion: 1\nasil: A", "10 ms.\nversion: 1\nasil: B"}}, "error asil-requirement"},
		"with no requirement":   {[]edit{{stalk, "satisfies: [WIPE-2@1]\n", ""}}, "warning asil-requirement"},
		"levels side by side":   {[]edit{unrated}, "error asil-memory, error asil-time"},
		"and argued": {
			[]edit{unrated, {body, "core: Core0}", "core: Core0, coexistence: MPU}"}, {body, "priority: 3", "priority: 3, coexistence: watchdog"}}, "",
		},
		"no partition": {[]edit{{body, ", partition: Driver", ""}}, "warning asil-memory"},
		"a partition by mapping": {
			[]edit{{vehicle, "tuning, ecu: Body", "tuning, ecu: Body, partition: Driver"}}, "error asil-memory",
		},
		"half in a partition": {
			[]edit{{vehicle, "{Sample: Inputs}", "{Sample: Logic}, partition: Driver"}}, "error asil-time, error one-partition, error period",
		},
		"a partition's core": {[]edit{{body, "asil: A, core: Core0", "asil: A, core: Core1"}}, "error one-partition"},
		"preempted":          {[]edit{{body, "priority: 1", "priority: 4"}}, "warning asil-time, warning priority"},
		"within a budget":    {[]edit{{body, "priority: 1", "priority: 4, budget: 0.001"}}, "warning priority"},
		"over a budget":      {[]edit{{body, "priority: 1", "priority: 1, budget: 0.000001"}}, "warning budget"},
		"lower inputs": {
			[]edit{ratedWash, {"ecus/Wiper.yaml", "priority: 1", "priority: 3, coexistence: watchdog"}, {"components/WashControl.yaml", "IMotor}", "IMotor, measures: read back}"}},
			"error asil-input, warning asil-memory, warning priority",
		},
		"a stale link":         {[]edit{{needs, "version: 2", "version: 3"}}, "warning stale-link"},
		"a link to no version": {[]edit{{stalk, "WIPE-2@1", "WIPE-2"}}, "warning stale-link"},
		"a link to nothing":    {[]edit{{stalk, "WIPE-2@1", "WIPE-9@1"}}, "error broken-reference"},
		"a link to elsewhere":  {[]edit{{stalk, "WIPE-2@1", "SYS-9@4"}, {needs, "---\n", "---\nexternal: requirement:SYS-*\n---\n"}}, ""},
		"derived and lower":    {[]edit{{needs, "asil: A", "asil: B"}}, "error asil-requirement, error asil-requirement"},
		"derived from itself":  {[]edit{{needs, "asil: A", "asil: A\nderivedFrom: [WIPE-2@1]"}}, "error cycle"},
		"no such operation":    {[]edit{{wash, "reply: SetDuty", "reply: Stop"}}, "error broken-reference, error sequence-reply"},
		"no such port":         {[]edit{{wash, "to: left.Command", "to: left.Order"}}, "error broken-reference, error sequence-connector"},
		"no connector":         {[]edit{{wash, "to: arbiter.AfterWash", "to: left.Command"}}, "error sequence-connector"},
		"a call by the server": {[]edit{{wash, "reply: SetDuty", "call: SetDuty"}}, "error sequence-connector, warning sequence-runnable"},
		"two messages":         {[]edit{{wash, "call: SetDuty", "call: SetDuty, reply: SetDuty"}}, "error sequence-reply, error shape"},
		"never called":         {[]edit{{"components/WashControl.yaml", "    calls: [Pump.SetDuty]\n", ""}}, "warning sequence-runnable"},
	} {
		t.Run(name, func(t *testing.T) {
			files := texts(t, example)
			for _, e := range c.edits {
				wantAll(t, files[e.file], e.old)
				files[e.file] = strings.Replace(files[e.file], e.old, e.new, 1)
			}
			var got []string
			faults := load(t, files).Faults()
			for _, f := range faults {
				got = append(got, fmt.Sprint(f.Severity, " ", f.Rule))
			}
			if slices.Sort(got); strings.Join(got, ", ") != c.want {
				t.Errorf("got %v", faults)
			}
		})
	}
}

func TestASafetyRatedComponentIsOneChangeSet(t *testing.T) {
	operations, _, _ := strings.Cut(strings.Split(manualPage(t), "```json\n")[2], "```")
	m := open(t, "starter")
	m.Change(strings.Trim(operations, "[] \n"))
	wantValid(m)
}

func TestAChangeThatWeakensACheckIsMarked(t *testing.T) {
	for at, value := range map[string]string{
		"requirement/WIPE-1/asil":               `"QM"`,
		"ecu/Body/cores/Core0/budget":           "0.9",
		"ecu/Body/memories/Ram/size":            "65536",
		"ecu/Body/tasks/Inputs/partition":       "null",
		"component/Stalk/runnables/Sample/wcet": "0.00001",
		"component/Stalk/memory/ram":            "1",
		"component/Stalk/satisfies":             "null",
		"ecu/Body/tasks/Inputs/coexistence":     `"Trust me."`,
		"requirement/WIPE-2/decomposed":         "true",
	} {
		m := open(t, example)
		baseline := domaintest.Run[pack.Outcome](m.Client, "read", `{}`).Data.Baseline
		reply := m.Text("change_set", fmt.Sprintf(`{"baseline":%q,"operations":[{"op":"update","at":%q,"value":%s}]}`, baseline, at, value))
		if _, marks, _ := strings.Cut(reply, `"weakens"`); !strings.Contains(marks[:min(len(marks), 100)], at) {
			t.Errorf("%s: got %s", at, reply)
		}
	}
}

func TestRenamesReachLinksAndSequences(t *testing.T) {
	m := open(t, example)
	m.Change(`{"op":"rename","at":"requirement/WIPE-3","to":"SPEED-1"}`,
		`{"op":"rename","at":"composition/Wiping/instances/pump","to":"washer"}`,
		`{"op":"rename","at":"interface/IMotor/operations/SetDuty","to":"Drive"}`)
	wantValid(m)
	wantAll(t, m.Files()["components/SpeedGateway.yaml"], "satisfies: [SPEED-1@2]")
	wantAll(t, m.Files()["sequences/Washing.yaml"], "{from: wash.Pump, to: washer.Motor, call: Drive}")
}

func TestTheDocsShowCoverageDeploymentAndSequences(t *testing.T) {
	m := open(t, example)
	m.Change(`{"op":"update","at":"requirement/WIPE-3/version","value":3}`,
		`{"op":"create","at":"requirement/WASH-2","value":{"text":"Warn of <low> fluid."}}`)
	m.Text("build", `{}`)
	files := m.Files()
	wantAll(t, files["build/docs/requirements.md"],
		"2 of 5 are covered, 2 only by stale links, and 1 not at all.",
		"| WASH-2 | 1 |  | Warn of &lt;low> fluid. | not covered |",
		"| stale |  | WIPE-2, WIPE-3 |",
		"| [SpeedGateway](components.md#speedgateway) | WIPE-3 | 2 | 3 |")
	wantAll(t, files["build/docs/README.md"], "(diagrams/deployment/Vehicle.svg)", "| Inputs | Core0 | Driver | 0.01 s | 3 |")
	wantAll(t, files["build/docs/diagrams/deployment/Vehicle.svg"], "partition, ASIL A", "stalk.Sample [ASIL A]", "priority 3")
	wantAll(t, files["build/docs/sequences.md"], "(diagrams/sequences/Washing.svg)", "It satisfies WASH-1@1.")
	wantAll(t, files["build/docs/diagrams/sequences/Washing.svg"], "2. Pump.SetDuty()")
	if arxml := strings.Join([]string{files["build/arxml/DataTypes.arxml"], files["build/arxml/System.arxml"]}, ""); strings.Contains(arxml, "WIPE-") {
		t.Error("a requirement is in the ARXML")
	}
}
