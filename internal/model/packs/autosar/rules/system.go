package rules

import (
	"cmp"
	"math"
	"slices"

	"wicket.example/wicket/internal/model/packs/autosar/resources"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

func (c *checker) ecu(e *swc.ECU) {
	for _, t := range e.Tasks {
		c.period("/tasks/"+t.Name, t.Period)
	}
}

func (c *checker) period(at string, period swc.Number) {
	if period.Or(1) <= 0 {
		c.fail("period", at+"/period", "the period is %s", period).hint("give a time above 0, in seconds")
	}
}

func (c *checker) system(s *swc.System) {
	placed, err := c.Flatten(s)
	if err != nil {
		c.fail("ecu-mapping", "/root", "its instances cannot be listed: %v", err).
			hint("repair the compositions below %s", s.Root)
		return
	}
	type onECU struct {
		ecu  *swc.ECU
		name string
	}
	symbols := make(map[onECU]*swc.Component, 3*len(placed))
	instances := make(map[onECU]string, len(placed))
	unmapped := 0
	for _, p := range placed {
		if len(p.Mappings) == 0 {
			unmapped++
			if len(s.Mappings) > 0 {
				c.fail("ecu-mapping", "/mappings", "%s is on no ECU", p.Path).
					hint("create %s/mappings/%s with its ecu", s.Address(), p.Path)
			}
			continue
		}
		at := "/mappings/" + p.Mapping().Instance
		ecu := c.ECUOf(p)
		if i := slices.IndexFunc(p.Mappings, func(m *swc.Mapping) bool { return c.ECU(m.ECU) != ecu }); i >= 0 {
			c.fail("ecu-mapping", at, "%s is on %s, and through %s on %s",
				p.Path, p.Mapping().ECU, p.Mappings[i].Instance, p.Mappings[i].ECU).
				hint("map either the outer instance or the inner ones")
		}
		if ecu == nil {
			continue
		}
		c.tasks(at, p, ecu)
		if other := instances[onECU{ecu, p.Type.Name}]; other != "" {
			if p.Type.HasBehavior() && !p.Type.Multiple {
				c.fail("symbol", at, "%s and %s are both %s, on %s", other, p.Path, p.Type.Name, ecu.Name).
					hint("set multiple: true in %s", p.Type.Address())
			}
			continue
		}
		instances[onECU{ecu, p.Type.Name}] = p.Path
		names := []string{"component symbol " + cmp.Or(p.Type.Symbol, p.Type.Short())}
		for _, r := range p.Type.Runnables {
			names = append(names, "symbol "+p.Type.Symbol+p.Type.SymbolOf(r))
		}
		for _, name := range names {
			if other := symbols[onECU{ecu, name}]; other != nil && other != p.Type {
				c.fail("symbol", at, "on %s, both %s and %s have the %s", ecu.Name, other.Name, p.Type.Name, name).
					hint("give one of them another symbol")
			}
			symbols[onECU{ecu, name}] = p.Type
		}
	}
	if unmapped > 0 && len(s.Mappings) == 0 {
		// An ECU extract, or a design that is not deployed yet.
		c.warn("ecu-mapping", "", "no instance is on an ECU").hint("add mappings")
	}
	c.budgets(s, placed)
	c.taskBudgets(placed)
	c.safety(s, placed)
}

func (c *checker) tasks(at string, p swc.Placed, ecu *swc.ECU) {
	for _, r := range p.Type.Runnables {
		task := p.TaskOf(ecu, r.Name)
		for _, e := range r.Events {
			if task == nil || task.Period.Or(0) <= 0 || e.Period.Or(0) <= 0 {
				continue
			}
			if cycles := e.Period.Or(0) / task.Period.Or(0); math.Abs(cycles-math.Round(cycles)) > 1e-9*cycles {
				c.fail("period", at+"/tasks/"+r.Name, "%s runs every %s s, which %s cannot do every %s s",
					r.Name, e.Period, task.Name, task.Period).
					hint("choose a task whose period divides the runnable's")
			}
		}
	}
}

func (c *checker) budgets(s *swc.System, placed []swc.Placed) {
	report := resources.Of(c.Model, s, placed)
	for _, u := range slices.Concat(report.Cores, report.Memory) {
		if u.Verdict == resources.Over {
			c.warn("budget", "", "%s of %s is over its budget", u.Name, u.ECU).
				hint("see the command resources; move an instance or raise the budget")
		}
	}
}
