package autosar

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/model/pack/packtest"
)

func TestResourcesAreUnknownOnlyWhereAGapMatters(t *testing.T) {
	const stalk, vehicle, body = "components/Stalk.yaml", "systems/Vehicle.yaml", "ecus/Body.yaml"
	for _, c := range []struct {
		name  string
		edits [][3]string
		want  string
	}{
		{"load", nil, `{"ecu":"Body","name":"Core0","used":0.027,"budget":0.6,"verdict":"ok"}`},
		{"code is shared and data is not", nil, `"name":"ram","used":1752,"budget":3072,"verdict":"ok"},{"ecu":"Wiper","name":"rom","used":14300`},
		{"no wcet", [][3]string{{stalk, "    wcet: 0.0001\n", ""}}, `"used":0.017,"budget":0.6,"verdict":"unknown","missing":["Stalk.Sample has no wcet"]`},
		{"over whatever is missing", [][3]string{{stalk, "    wcet: 0.0001\n", ""}, {body, "budget: 0.6", "budget: 0.01"}}, `"used":0.017,"budget":0.01,"verdict":"over"}`},
		{"no task, but room on either core", [][3]string{{vehicle, ", tasks: {Sample: Inputs}", ""}}, `"system":"Vehicle","verdict":"ok"`},
		{"no task, and no room on one", [][3]string{{vehicle, ", tasks: {Sample: Inputs}", ""}, {body, "budget: 0.6", "budget: 0.02"}}, `"missing":["stalk.Sample has no task"]`},
		{"no rate", [][3]string{{vehicle, ", tasks: {React: Slow}", ""}}, "WashControl.React has no minInterval"},
		{"no memory", [][3]string{{stalk, "ram: 48, ", ""}}, `"missing":["Stalk has no memory.ram"]`},
		{"no size", [][3]string{{body, "size: 32768, ", ""}}, `"used":2016,"verdict":"unknown","missing":["Body has no size for ram"]`},
		{"exactly full", [][3]string{{body, "32768", "2688"}}, `"used":2016,"budget":2016,"verdict":"ok"`},
		{"no ECU", [][3]string{{body, "32768", "2688"}, {vehicle, "  - {instance: pump, ecu: Wiper}\n", ""}}, `"missing":["pump has no ECU"]`},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := texts(t, example)
			for _, e := range c.edits {
				wantAll(t, files[e[0]], e[1])
				files[e[0]] = strings.Replace(files[e[0]], e[1], e[2], 1)
			}
			wantAll(t, packtest.New(t, Pack(), files).Text("resources", `{}`), c.want)
		})
	}
}

func TestNoAnswerComesFromPartOfAModel(t *testing.T) {
	m := open(t, example)
	edit(m, "components/Stalk.yaml", "wcet: 0.0001", "wcet: slow")
	wantAll(t, m.Fail("resources", `{}`, wicket.Refused).Message, "Stalk.yaml")
}

func TestInterfacesFitByStructure(t *testing.T) {
	m := open(t, example)
	m.Write("more.yaml", `
{kind: constraint, name: Town, min: 0, max: 50}
---
{kind: applicationType, name: Slow, compuMethod: SpeedScale, constraint: Town}
---
{kind: interface, name: ISlow, type: senderReceiver, elements: [{name: value, type: Slow}, {name: more, type: uint8}]}
---
{kind: interface, name: IRaw, type: senderReceiver, elements: [{name: value, type: uint16}]}
---
{kind: interface, name: IByte, type: senderReceiver, elements: [{name: value, type: uint8}]}
---
{kind: interface, name: IQueue, type: senderReceiver, elements: [{name: value, type: Speed, queued: true}]}
---
{kind: interface, name: IQuiet, type: clientServer, operations: [{name: SetDuty, arguments: [{name: duty, type: Share}]}]}
---
{external: "interface:IFar", type: senderReceiver}`)
	for pair, want := range map[string]string{
		"Stalk.Position WipeArbiter.Stalk":                `{"verdict":"compatible"}`,
		"component/Stalk/ports/Position interface/IStalk": `{"verdict":"compatible"}`,
		"WipeArbiter.Stalk Stalk.Position":                "WipeArbiter.Stalk does not provide",
		"ISlow ISpeed":                                    `{"verdict":"compatible"}`,
		"ISpeed ISlow":                                    "Speed allows the raw values 0 to 32000, but Slow only 0 to 5000",
		"ISpeed IRaw":                                     `{"verdict":"compatible"}`,
		"ISpeed IByte":                                    "no mapping set pairs Speed with uint8",
		"IRaw IByte":                                      "uint16 is 16 bits",
		"IQueue ISpeed":                                   "queued on one side only",
		"IQuiet IMotor":                                   `{"verdict":"compatible"}`,
		"IMotor IQuiet":                                   "does not expect the error Blocked",
		"IFar ISpeed":                                     `"verdict":"unknown"`,
	} {
		from, to, _ := strings.Cut(pair, " ")
		wantAll(t, m.Text("compatibility", map[string]string{"from": from, "to": to}), want)
	}
	wantAll(t, m.Fail("compatibility", `{"from":"Stalk.Posittion","to":"IStalk"}`, wicket.NotFound).Hint, "Position")
	m.Fail("compatibility", `{"from":"IStalk"}`, wicket.Invalid)
}

func TestANewVersionIsJudgedByItsUsers(t *testing.T) {
	m := open(t, example)
	params := map[string]string{"component": "Stalk", "against": example}
	m.Change(`{"op":"create","at":"component/Stalk/ports/Speed","value":{"requires":"ISpeed"}}`,
		`{"op":"create","at":"interface/IStalk/elements/more","value":{"type":"uint8"}}`)
	wantAll(t, m.Text("compatibility", params), `"verdict":"compatible"`, "port Speed is new")
	m.Change(`{"op":"rename","at":"component/Stalk/ports/Wash","to":"Spray"}`, `{"op":"create","at":"compuMethod/WipeModes/table/Turbo","value":{"value":5}}`)
	wantAll(t, m.Text("compatibility", params), `"verdict":"incompatible"`, "has no literal Turbo",
		`{"reason":"port Wash: it is gone","breaks":["composition/Wiping/connectors/stalk.Wash,wash.Request"]}`)
	wantAll(t, m.Text("compatibility", `{"component":"RainSensor","replaces":"FluidSensor"}`), "port Level: it is gone", "runnable Sample: it is gone")
}

func TestAnExportHoldsWhatItNeedsAndNoMore(t *testing.T) {
	m, other := open(t, example), packtest.New(t, Pack(), nil)
	m.Text("export", `{"component":"FaultMemory"}`)
	if reply := importAll(other, "", m.Dir+"/build"); reply.Externals != nil || reply.Unmodelled != nil {
		t.Errorf("got %+v", reply)
	}
	wantValid(other)
	want := []string{"components/FaultMemory.yaml", "data/base-types.yaml", "data/constants.yaml", "data/implementation-types.yaml",
		"imported/FaultMemory.arxml.yaml", "interfaces/IFaultMemory.yaml"}
	if got := slices.Sorted(maps.Keys(other.Files())); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	edit(m, "components/Stalk.yaml", "period: 0.01", "period: 0")
	m.Text("export", `{"component":"FaultMemory"}`)
	m.Fail("export", `{"component":"Wiping"}`, wicket.Refused)
}

func TestABuildSaysWhatItsARXMLLeavesOutAndKeepsTheOtherPart(t *testing.T) {
	m := open(t, "starter")
	wantAll(t, m.Text("build", `{}`), "leaves out", "cores, memories, memory needs, tasks, wcet")
	wantAll(t, m.Text("export", `{"component":"FanControl"}`), "leaves out", ": memory needs, wcet.")
	m.Text("build", `{"options":{"only":"docs"}}`)
	wantAll(t, m.Files()["build/arxml/System.arxml"], "<ECU-INSTANCE>")
}

func TestALiteralIsAReference(t *testing.T) {
	m := open(t, "starter")
	const door = `{kind: compuMethod, name: Door, table: [{name: Shut, value: 0}]}
---
{kind: compuMethod, name: Lid, table: [{name: Shut, value: 1}]}
---
{kind: applicationType, name: Door, compuMethod: Door, invalid: Shut}
---
{kind: applicationType, name: Lid, compuMethod: Lid}
---
{kind: applicationType, name: Doors, array: {type: Door, length: 2}}
---
{kind: applicationType, name: Car, fields: [{name: lid, type: Lid}, {name: doors, type: Doors}]}
---
{kind: constant, name: One, value: Shut}
---
{kind: constant, name: Both, value: [{constant: One}, Shut]}
---
kind: interface
name: ICar
type: senderReceiver
elements:
  - {name: a, type: Car, init: [Shut, [Shut, {physical: Shut}]]}
  - {name: b, type: Car, init: [Shut, {constant: Both}]}
`
	m.Write("door.yaml", door)
	wantAll(t, m.Text("impact", `{"at":"compuMethod/Door/table/Shut"}`), "applicationType/Door", "constant/One", "ICar")
	m.Change(`{"op":"rename","at":"compuMethod/Door/table/Shut","to":"Closed"}`)
	lids := strings.NewReplacer("Closed, value: 1", "Shut, value: 1", "init: [Closed", "init: [Shut")
	if got := m.Files()["door.yaml"]; got != lids.Replace(strings.ReplaceAll(door, "Shut", "Closed")) {
		t.Error(got)
	}
	wantAll(t, m.Refuse(`{"op":"remove","at":"compuMethod/Lid/table/Shut"}`)[0].Message, "interface/ICar/elements/a/init/0")
}

func TestImpactFollowsUseAndDataAndNotMappingSets(t *testing.T) {
	m := open(t, example)
	for at, want := range map[string]string{
		"applicationType/Speed":              "SpeedGateway WipeArbiter",
		"compuMethod/WipeModes/table/Parked": "BladeControl Stalk WashControl WipeArbiter",
		"component/BladeSensor/ports/Angle":  "BladeControl BladeSensor RainSensor",
	} {
		var got []string
		for _, found := range regexp.MustCompile(`"at":"component/(\w+)`).FindAllStringSubmatch(m.Text("impact", map[string]string{"at": at}), -1) {
			got = append(got, found[1])
		}
		if slices.Sort(got); strings.Join(slices.Compact(got), " ") != want {
			t.Errorf("%s: got %q", at, got)
		}
	}
}

func TestAServersTimeIsCountedWhereItRuns(t *testing.T) {
	const model = `{kind: interface, name: I, type: clientServer, operations: [{name: Do}]}
---
kind: component
name: Server
ports: [{name: In, provides: I}]
runnables: [{name: Serve, events: [{operation: In.Do}], wcet: 0.05}]
---
kind: component
name: Client
ports: [{name: Out, requires: I}]
runnables: [{name: Step, events: [{period: 0.02}], calls: [Out.Do], wcet: 0.002}]
---
{kind: composition, name: Inner, ports: [{name: In, provides: I}], instances: [{name: s, type: Server}], connectors: [{from: s.In, to: In}]}
---
kind: composition
name: Top
ports: [{name: Far, provides: I}]
instances: [{name: c, type: Client}, {name: inner, type: Inner}]
connectors: [{from: inner.In, to: c.Out}]
---
{kind: ecu, name: A, cores: [{name: Main}]}
---
{kind: ecu, name: B, cores: [{name: Main}]}
---
{kind: system, name: S, root: Top, mappings: [{instance: c, ecu: A}, {instance: inner, ecu: A}]}`
	const remote = "inner, ecu: B"
	for name, c := range map[string]struct {
		edits []string
		want  string
	}{
		"in its caller":         {nil, `"ecu":"A","name":"Main","used":2.5,"budget":1,"verdict":"over"`},
		"on another ECU":        {[]string{"inner, ecu: A", remote}, `"ecu":"B","name":"Main","used":2.5,"budget":1,"verdict":"over"`},
		"asynchronously":        {[]string{"calls:", "callsAsync:"}, `"used":2.6,"budget":1,"verdict":"over"`},
		"short":                 {[]string{"0.05", "0.001"}, `"used":0.1,"budget":1,"verdict":"ok"`},
		"included, or too long": {[]string{"0.05", "0.019"}, "may or may not include"},
		"in its caller's wcet":  {[]string{", wcet: 0.05", ""}, `"used":0.1,"budget":1,"verdict":"ok"`},
		"remote with no wcet":   {[]string{", wcet: 0.05", "", "inner, ecu: A", remote}, "Server.Serve has no wcet"},
		"from beyond the model": {[]string{"to: c.Out", "to: Far"}, "is called through Far"},
	} {
		t.Run(name, func(t *testing.T) {
			m := packtest.New(t, Pack(), map[string]string{"model.yaml": strings.NewReplacer(c.edits...).Replace(model)})
			wantAll(t, m.Text("resources", `{}`), c.want)
		})
	}
}

func TestAnotherCTypeIsIncompatible(t *testing.T) {
	m := open(t, example)
	m.Change(`{"op":"update","at":"mappingSet/WiperTypes/types/WipeMode/implementation","value":"uint16"}`)
	wantAll(t, m.Text("compatibility", map[string]string{"component": "Stalk", "against": example}),
		`"verdict":"incompatible"`, "the C type of WipeMode: uint16 is 16 bits")
	wantAll(t, m.Text("compatibility", map[string]string{"component": "SpeedGateway", "against": example}), `"verdict":"compatible"`)

	m = open(t, "starter")
	m.Change(`{"op":"create","at":"mappingSet/Wide","value":{"types":[{"application":"Temperature","implementation":"uint32"}]}}`,
		`{"op":"remove","at":"component/FanControl/mappingSets/Types"}`,
		`{"op":"create","at":"component/FanControl/mappingSets/Wide"}`)
	wantAll(t, m.Text("compatibility", `{"from":"CoolantSensor.Temperature","to":"FanControl.Temperature"}`), "the C type of")
	wantAll(t, m.Text("compatibility", `{"component":"Cooling","against":"starter"}`), `"verdict":"compatible"`)
}

func TestTooLongAChainOfAliasesIsAnError(t *testing.T) {
	m := open(t, "starter")
	text := "{kind: implementationType, name: A1, type: uint8}\n"
	for i := 2; i < 64; i++ {
		text += fmt.Sprintf("---\n{kind: implementationType, name: A%d, type: A%d}\n", i, i-1)
	}
	m.Write("aliases.yaml", text)
	wantValid(m)
	wantAll(t, m.Refuse(`{"op":"create","at":"implementationType/A64","value":{"type":"A63"}}`)[0].Message, "more than 63 aliases")
}
