package autosar

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"wicket.example/wicket/internal/model/graph"
)

func load(t testing.TB, files map[string]string) *graph.Model {
	p := Pack()
	c, err := p.Contract()
	if err != nil {
		t.Fatal(err)
	}
	return graph.New(c, p.Code, nil).With(files)
}

// Each case breaks the example with one edit. The numbers are those of docs/autosar.md.
func TestEachConstraintIsCaughtWithARepair(t *testing.T) {
	const (
		arbiter, wash, blade = "components/WipeArbiter.yaml", "components/WashControl.yaml", "components/BladeControl.yaml"
		wiping, vehicle      = "compositions/Wiping.yaml", "systems/Vehicle.yaml"
		stored, methods      = "data/implementation-types.yaml", "data/compu-methods.yaml"
		sets, faults         = "data/mapping-sets.yaml", "components/FaultMemory.yaml"
	)
	valid := load(t, texts(t, example))
	for _, c := range []struct{ name, file, old, new, rule, want string }{
		{"1 a bad name", faults, "name: Restore", "name: 2nd", "short-name", "start with a letter"},
		{"1 a long generated name", "", "", "{kind: component, name: " + strings.Repeat("a", 125) + ", multiple: true}", "short-name", "more than 128"},
		{"1 a bad package", "", "", "{kind: unit, name: U, package: a/b}", "short-name", "write it as /Name"},
		{"2 members", faults, "name: Restore", "name: LATEST", "name-clash", "runnables/LATEST"},
		{"2 elements", "", "", "{kind: composition, name: stalk}", "name-clash", "component/Stalk"},
		{"2 a package", "", "", "{kind: unit, name: U, package: /datatypes}", "name-clash", "the package /DataTypes"},
		{"2 two sorts of type", "", "", "{kind: applicationType, name: uint32}", "name-clash", "shortName"},
		{"3", wash, "requires: IMotor", "requires: Stalk", "broken-reference", "no interface"},
		{"4 application", "data/application-types.yaml", "type: Pause, length", "type: PauseTable, length", "cycle", "remove one"},
		{"4 implementation", stored, "name: pause, type: uint16", "name: pause, array: {type: WipeCommandData, length: 1}", "cycle", "WipeCommandData → WipeCommandData"},
		{"5", "compositions/Blade.yaml", "instances:", "instances:\n  - {name: again, type: Wiping}", "cycle", "remove one"},
		{"6 none", arbiter, "mappingSets: [WiperTypes]\n", "", "type-mapping", "add WiperTypes to mappingSets"},
		{"6 two", "", "", "{kind: mappingSet, name: S, types: [{application: Share, implementation: uint16}]}\n---\n" +
			"{kind: component, name: C, mappingSets: [WiperTypes, S], variables: [{name: v, type: Share}]}", "type-mapping", "both uint8 and uint16"},
		{"7 length", stored, "type: uint16, length: 4", "type: uint16, length: 5", "mapping-shape", "array of 5"},
		{"7 form", sets, "implementation: WipeCommandData", "implementation: uint32", "mapping-shape", "STRUCTURE but is mapped to VALUE"},
		{"8 order", "data/constraints.yaml", "max: 320", "max: -1", "limits", "make min the lower"},
		{"8 fit", "data/constraints.yaml", "max: 100", "max: 128", "limits", "0 to 256, but uint8 holds 0 to 255"},
		{"9 unit", methods, "unit: Percent\n", "", "linear-method", "set unit"},
		{"9 factor", methods, "factor: 0.5", "factor: 0", "linear-method", "other than 0"},
		{"10 overlap", methods, "Slow, value: 2", "Slow, value: 2, max: 3", "text-table", "Slow and Fast"},
		{"10 scaling", stored, "base: uint32", "base: uint32\ncompuMethod: SpeedScale", "text-table", "move it to an application type"},
		{"11 range", wash, "init: 100", "init: 101", "init-value", "outside the constraint PercentRange"},
		{"11 literal", wash, "[Parked, 0]", "[Parkd, 0]", "init-value", "(Parked, Interval"},
		{"11 shape", wash, "[Parked, 0]", "[Parked]", "init-value", "list of 2"},
		{"11 constant", "data/constants.yaml", "0, 0]", "0, 256]", "init-value", "the constant NoFaults: item 4: 256 does not fit"},
		{"12 direction", wiping, "from: rain.Rain, to: arbiter.Rain", "from: arbiter.Rain, to: rain.Rain", "connector-direction", "swap from and to"},
		{"12 elsewhere", wiping, "from: left.Angle", "from: sensor.Angle", "broken-reference", "composition/Wiping/instances"},
		{"13 kind", wiping, "from: fluid.Level", "from: pump.Motor", "connector-interface", "IMotor is clientServer"},
		{"13 members", wiping, "from: fluid.Level", "from: rain.Rain", "connector-interface", "IRain has no element level"},
		{"14", "compositions/Blade.yaml", "Angle, provides", "Angle, requires", "delegation-direction", "direction of the inner"},
		{"15", wiping, "connectors:", "connectors:\n  - {from: rain.Rain, to: arbiter.Rain, name: Again}", "duplicate", "rain.Rain,arbiter.Rain"},
		{"16", wiping, "connectors:", "  - {name: spare, type: MotorDriver}\nconnectors:\n  - {from: spare.Motor, to: wash.Pump}", "one-server", "spare.Motor and pump.Motor"},
		{"17", wiping, "connectors:", "  - {name: spare, type: PowerManager}\nconnectors:\n  - {from: spare.Power, to: arbiter.Power}", "one-mode-provider", "keep one"},
		{"18 direction", wash, "sends: [Wipe.command]", "sends: [Fluid.level]", "port-access", "sends needs a port that provides"},
		{"18 kind", arbiter, "reads: [", "reads: [Tuning.pauses, ", "port-access", "parameter port"},
		{"18 member", wash, "data: Request.pulled", "data: Request.level", "broken-reference", "IWashRequest/elements"},
		{"19 implicit", wash, "reads: [", "reads: [Request.pulled, ", "queued-access", "move it to receives"},
		{"19 by value", wash, "receives:", "receivesByValue:", "queued-access", "move it to receives"},
		{"20 queue", wash, "queueLength: 4", "queueLength: 0", "com-spec", "queueLength: N"},
		{"20 field", wash, "init: [Parked, 0]", "aliveTimeout: 1", "com-spec", "only for a receiver"},
		{"21", blade, "period: 0.005", "period: 0", "period", "above 0"},
		{"21 task", blade, "period: 0.005", "period: 0.0075", "period", "whose period divides"},
		{"22 none", faults, "operation: Faults.Count", "background: true", "server-runnable", "{operation: Faults.Count}"},
		{"22 two", faults, "init: true", "operation: Faults.Count", "server-runnable", "both Restore and Count"},
		{"23", blade, "calls: [", "calls: [Faults.Report, ", "call-kind", "keep one way"},
		{"24 identifier", wash, "    wcet", "    symbol: switch\n    wcet", "symbol", "not a C identifier"},
		{"24 on one ECU", wash, "    wcet", "    symbol: FluidSensor_Sample\n    wcet", "symbol", "on Wiper, both WashControl and FluidSensor"},
		{"24 instances", blade, "multiple: true\n", "", "symbol", "set multiple: true"},
		{"25 none", vehicle, "  - {instance: pump, ecu: Wiper}\n", "", "ecu-mapping", "create system/Vehicle/mappings/pump"},
		{"25 two", vehicle, "mappings:", "mappings:\n  - {instance: left, ecu: Body}", "ecu-mapping", "through left on Body"},
		{"a version", vehicle, "root:", "version: v1\nroot:", "shape", "three numbers"},
		{"a literal's symbol", methods, "Slow, value: 2", "Slow, value: 2, symbol: a b", "symbol", "not a C identifier"},
		{"an external of no type", "", "", "external: interface:IFar", "external", "add type"},
		{"an external pattern", "", "", "external: interface:I*", "external", "without *"},
		{"an external with a gap", "", "", "{external: 'interface:IFar', elements: [null]}", "external", "empty value"},
		{"a value of no form", wash, "init: 100", "init: {}", "shape", "{raw: X}"},
		{"a value of two forms", wash, "init: 100", "init: {raw: 7, physical: 50}", "shape", "mixes forms"},
		{"a raw value with a unit", wash, "init: 100", "init: {raw: 7, unit: Percent}", "shape", "mixes forms"},
		{"a category of an array", "", "", "{kind: applicationType, name: T, category: BOOLEAN, array: {type: Pause, length: 2}}", "shape", "make it ARRAY"},
		{"a prototype of no group", "", "", "{kind: interface, name: I, type: trigger, prototype: p}", "shape", "has no prototype"},
		{"a parameter component's symbol", "", "", "{kind: component, name: C, type: parameter, symbol: S}", "shape", "no behavior"},
		{"a timeout of no call", wash, "    wcet", "    points: [{access: sends, to: Wipe.command, timeout: 1}]\n    wcet", "shape", "only a call"},
		{"an event of two causes", blade, "period: 0.005", "period: 0.005, init: true", "shape", "exactly one cause"},
	} {
		t.Run(c.name, func(t *testing.T) {
			file, text := "new.yaml", c.new
			if c.file != "" {
				file, text = c.file, texts(t, example)[c.file]
				wantAll(t, text, c.old)
				text = strings.Replace(text, c.old, c.new, 1)
			}
			found := valid.With(map[string]string{file: text}).Faults()
			if !slices.ContainsFunc(found, func(f graph.Fault) bool {
				return f.Severity == graph.Error && strings.HasPrefix(f.Rule, c.rule) && f.Explained().Hint != "" && strings.Contains(f.String(), c.want)
			}) {
				t.Errorf("want %s with %q, got %v", c.rule, c.want, found)
			}
		})
	}
}

func TestAFaultIsAtItsLine(t *testing.T) {
	files := texts(t, "starter")
	files["components/FanControl.yaml"] = strings.Replace(files["components/FanControl.yaml"], "period: 0.1", "period: -1", 1)
	const want = "components/FanControl.yaml:13:18: error: component/FanControl/runnables/Step/events/0/period: the period is -1; give a time above 0, in seconds [period]"
	if found := load(t, files).Faults(); len(found) != 1 || found[0].String() != want {
		t.Errorf("got %v", found)
	}
}

func TestAPortIsFoundAmongMany(t *testing.T) {
	text := "{kind: interface, name: I, type: parameter}\n---\n{kind: modeGroup, name: G, initial: A, modes: [{name: A}]}\n---\n" +
		"{kind: interface, name: M, type: modeSwitch, group: G}\n---\nkind: component\nname: C\nrunnables: [{name: R, modes: [Mode, P70]}]\nports:\n"
	for i := range 100 {
		text += fmt.Sprintf("  - {name: P%d, requires: I}\n", i)
	}
	found := load(t, map[string]string{"model.yaml": text + "  - {name: Mode, requires: M}\n"}).Faults()
	if len(found) != 1 || !strings.Contains(found[0].Message, "P70 is a parameter port") {
		t.Errorf("got %v", found)
	}
}

func TestInnerPortsMayShareAnOuterOne(t *testing.T) {
	m := load(t, map[string]string{"model.yaml": `
{kind: interface, name: A, type: trigger, elements: [{name: a}]}
---
{kind: interface, name: B, type: trigger, elements: [{name: b}]}
---
{kind: interface, name: Both, type: trigger, elements: [{name: a}, {name: b}]}
---
{kind: component, name: C, ports: [{name: A, provides: A}, {name: B, provides: B}]}
---
{kind: composition, name: Top, ports: [{name: Out, provides: Both}], instances: [{name: c, type: C}], connectors: [{from: c.A, to: Out}, {from: c.B, to: Out}]}`})
	if found := m.Faults(); found != nil {
		t.Errorf("got %v", found)
	}
}
