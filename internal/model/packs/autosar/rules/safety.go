package rules

import (
	"slices"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// A group stands for the instances that share a task or some memory, by those of the lowest and highest ASIL.
type group struct{ lowest, highest swc.Placed }

func (g *group) mixed() bool { return g != nil && g.lowest.Type.ASIL.Below(g.highest.Type.ASIL) }

// join adds an instance to the group that has the key.
func join[K comparable](groups map[K]*group, key K, p swc.Placed) {
	switch g := groups[key]; {
	case g == nil:
		groups[key] = &group{p, p}
	case p.Type.ASIL.Below(g.lowest.Type.ASIL):
		g.lowest = p
	case g.highest.Type.ASIL.Below(p.Type.ASIL):
		g.highest = p
	}
}

func rated(p swc.Placed) string { return p.Path + " (" + p.Type.ASIL.String() + ")" }

// safety checks that no instance can interfere with one of a higher ASIL: through memory, time or data.
func (c *checker) safety(s *swc.System, placed []swc.Placed) {
	on := c.ByECU(placed)
	anyRated := slices.ContainsFunc(placed, func(p swc.Placed) bool { return p.Type.ASIL.IsRated() })
	for _, ecu := range swc.Each[*swc.ECU](c.Model) {
		if anyRated || ecu.Partitions != nil {
			c.sharedMemory(s, ecu, on[ecu])
			c.sharedTime(ecu, on[ecu])
		}
	}
	if anyRated {
		c.inputs(c.Wire(s, placed), placed)
	}
}

func (c *checker) sharedMemory(s *swc.System, ecu *swc.ECU, placed []swc.Placed) {
	groups := map[*swc.Partition]*group{} // nil stands for the rest of the ECU
	c.in = s
	for _, p := range placed {
		at := "/mappings/" + p.Mapping().Instance
		in := p.Partitions(ecu)
		if len(in) == 0 {
			join(groups, nil, p)
			continue
		}
		join(groups, in[0], p)
		unprotected := func(task *swc.Task) bool { return task.Partition == "" }
		if tasks := p.TasksOn(ecu); len(in) > 1 || slices.ContainsFunc(tasks, unprotected) {
			c.fail("one-partition", at, "%s is in the partition %s, and also outside it", p.Path, in[0].Name).
				hint("give all its tasks that partition")
		}
		if in[0].ASIL.Below(p.Type.ASIL) {
			c.fail("asil-partition", at, "%s is in the partition %s, which is only %s",
				rated(p), in[0].Name, in[0].ASIL).
				hint("move it to a partition of its level, or raise this one")
		}
	}
	c.in = ecu
	for _, partition := range ecu.Partitions {
		if g := groups[partition]; g.mixed() && partition.Coexistence == "" {
			c.fail("asil-memory", "/partitions/"+partition.Name, "%s can write the memory of %s",
				rated(g.lowest), rated(g.highest)).
				hint("give each level its own partition, or say in this one's coexistence why that is safe")
		}
	}
	if g := groups[nil]; g.mixed() {
		c.warn("asil-memory", "", "%s can write the memory of %s, since neither is in a partition",
			rated(g.lowest), rated(g.highest)).
			hint("create %s/partitions/NAME with asil: %s, and make it the partition of that instance's tasks",
				ecu.Address(), string(g.highest.Type.ASIL))
	}
}

func (c *checker) sharedTime(ecu *swc.ECU, placed []swc.Placed) {
	c.in = ecu
	groups := map[*swc.Task]*group{}
	for _, p := range placed {
		for _, task := range p.TasksOn(ecu) {
			join(groups, task, p)
		}
	}
	for _, task := range ecu.Tasks {
		at := "/tasks/" + task.Name
		g := groups[task]
		if g == nil || task.Coexistence != "" {
			continue
		}
		if g.mixed() {
			c.fail("asil-time", at, "%s can hold up %s, which is in the same task", rated(g.lowest), rated(g.highest)).
				hint("create a task for %s alone and map it there, or say in this one's coexistence why that is safe",
					g.highest.Path)
		}
		delayed := slices.IndexFunc(ecu.Tasks, func(other *swc.Task) bool {
			ranked := task.Priority != "" && other.Priority != "" && task.Priority.Or(0) >= other.Priority.Or(0)
			return ranked && other != task && other.Core == task.Core && groups[other] != nil &&
				g.lowest.Type.ASIL.Below(groups[other].highest.Type.ASIL)
		})
		if delayed >= 0 && task.Budget == "" {
			c.warn("asil-time", at, "by its priority, %s can hold up %s",
				rated(g.lowest), rated(groups[ecu.Tasks[delayed]].highest)).
				hint("give this task a budget in seconds, or a lower priority than %s", ecu.Tasks[delayed].Name)
		}
	}
}

func (c *checker) inputs(wiring *swc.Wiring, placed []swc.Placed) {
	for _, p := range placed {
		for _, port := range p.Type.Ports {
			if port.Requires == "" || port.Measures != "" || c.unguarded[port] || p.Type.External {
				continue
			}
			sources := wiring.Providers(p.Path + "." + port.Name)
			lower := slices.IndexFunc(sources, func(e swc.Endpoint) bool {
				return e.Instance.Type.ASIL.Below(p.Type.ASIL)
			})
			if lower >= 0 {
				c.in = p.Type
				c.unguarded[port] = true
				c.fail("asil-input", "/ports/"+port.Name, "%s relies on %s",
					rated(p), rated(*sources[lower].Instance)).
					hint("say in this port's measures how the input is checked, or raise the provider's asil")
			}
		}
	}
}

// taskBudgets warns of each task whose runnables may take longer than it is allowed.
func (c *checker) taskBudgets(placed []swc.Placed) {
	times := map[*swc.Task]float64{}
	for _, p := range placed {
		ecu := c.ECUOf(p)
		for _, r := range p.Type.Runnables {
			times[p.TaskOf(ecu, r.Name)] += r.WCET.Or(0)
		}
	}
	for _, ecu := range swc.Each[*swc.ECU](c.Model) {
		for _, task := range ecu.Tasks {
			if task.Budget != "" && !(swc.Range{Max: task.Budget.Or(0)}).Has(times[task]) {
				c.warn("budget", "", "the task %s of %s is over its budget", task.Name, ecu.Name).
					hint("move a runnable, or raise the budget")
			}
		}
	}
}
