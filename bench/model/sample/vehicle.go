package sample

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"

	"wicket.example/wicket/bench/harness"
)

const perComposition = 20

// Vehicle returns the folder of the AUTOSAR starter model with more components.
// Each has an interface of its own, four ports and two runnables, and is wired
// to two of the others in its composition. The composition All holds them all.
func Vehicle(components int) string {
	dir := harness.Dir()
	Run("autosar", "init", "--dir", dir)
	write := func(path, format string, args ...any) { save(dir, path, fmt.Sprintf(format, args...)) }
	write("interfaces/IStore.yaml", "kind: interface\nname: IStore\ntype: clientServer\n"+
		"operations:\n  - {name: Put, arguments: [{name: value, type: uint32}]}\n")
	random := rand.New(rand.NewPCG(1, 2))
	var groups, mappings strings.Builder
	for group := range components / perComposition {
		var instances, connectors strings.Builder
		for i := range perComposition {
			first := group * perComposition
			n := first + i
			// Mostly from a little upstream, as in a chain of processing, with some feedback.
			a := first + (i+perComposition-1-random.IntN(4))%perComposition
			b := first + (i+1+random.IntN(perComposition-1))%perComposition
			write(fmt.Sprintf("interfaces/I%d.yaml", n), interfaceText, n)
			write(fmt.Sprintf("components/C%d.yaml", n), componentText, n, a, b)
			fmt.Fprintf(&instances, "  - {name: c%d, type: C%[1]d}\n", n)
			const pair = "  - {from: c%d.Out, to: c%d.Main}\n  - {from: c%d.Out, to: c%[2]d.Extra}\n"
			fmt.Fprintf(&connectors, pair, a, n, b)
			fmt.Fprintf(&mappings, "  - {instance: g%d.c%d, ecu: Engine, tasks: {Step: Every100ms}}\n", group, n)
		}
		const composition = "kind: composition\nname: G%d\ninstances:\n%sconnectors:\n%s"
		write(fmt.Sprintf("compositions/G%d.yaml", group), composition, group, &instances, &connectors)
		fmt.Fprintf(&groups, "  - {name: g%d, type: G%[1]d}\n", group)
	}
	write("compositions/All.yaml", "kind: composition\nname: All\ninstances:\n%s", &groups)
	write("systems/Large.yaml", "kind: system\nname: Large\nroot: All\nmappings:\n%s", &mappings)
	return dir
}

// ARXML returns the path of one file that holds a [Vehicle].
func ARXML(components int) string {
	out := harness.Dir()
	Run("autosar", "export", "All", "--dir", Vehicle(components), "--out", out)
	return filepath.Join(out, "All.arxml")
}

const interfaceText = `kind: interface
name: I%d
type: senderReceiver
elements:
  - {name: value, type: Temperature}
  - {name: age, type: uint8}
`

const componentText = `kind: component
name: C%d
ports:
  - {name: Out, provides: I%[1]d, comSpecs: [{name: value, init: 20}, {name: age, init: 0}]}
  - {name: Main, requires: I%d, comSpecs: [{name: value, init: 20, aliveTimeout: 0.5}]}
  - {name: Extra, requires: I%d, comSpecs: [{name: value, init: 20}]}
  - {name: Store, requires: IStore}
mappingSets: [Types]
runnables:
  - name: Start
    events:
      - {init: true}
    sends: [Out.value]
  - name: Step
    events:
      - {period: 0.1}
    reads: [Main.value, Extra.value]
    writes: [Out.value, Out.age]
    calls: [Store.Put]
    wcet: 0.00001
memory: {ram: 4, rom: 16}
`
