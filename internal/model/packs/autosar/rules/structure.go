package rules

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/resources"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// A feed is a connector that leads to some requirer, with the interface at its start.
type feed struct {
	*swc.Connector
	provided *swc.Interface
}

func (c *checker) connectors(d *swc.Component) {
	if len(d.Connectors) == 0 {
		return
	}
	end, feeds, pairs := c.Ends(d), map[string][]feed{}, map[string]bool{}
	var requirers []string
	for _, k := range d.Connectors {
		at := "/connectors/" + k.Key()
		switch {
		case pairs[k.Key()]: // the contract reports the repeated key
		case !c.direction(at, end(k.From), end(k.To)):
		case k.From == k.To || pairs[k.To+","+k.From]:
			c.fail("connected-twice", at, "%s and %s are joined already", k.From, k.To).hint("remove this connector")
		default:
			if feeds[k.To] == nil {
				requirers = append(requirers, k.To)
			}
			feeds[k.To], pairs[k.Key()] = append(feeds[k.To], feed{k, c.InterfaceOf(end(k.From).Port)}), true
		}
	}
	for _, to := range requirers {
		if required := c.InterfaceOf(end(to).Port); required != nil {
			c.feeds(feeds[to], required, end(to).Instance == "")
		}
	}
}

// direction checks that a connector runs from a provider to a requirer. Seen
// from inside, a composition's own ports are the other way round.
func (c *checker) direction(at string, from, to swc.End) bool {
	suits := func(e swc.End, source bool) bool { return e.Port == nil || e.Port.Has(source == (e.Instance != "")) }
	if suits(from, true) && suits(to, false) {
		return true
	}
	var f *Fault
	if from.Instance != "" && to.Instance != "" {
		f = c.fail("connector-direction", at, "a connector runs from a port that provides to one that requires").
			hint("choose one port of each kind")
	} else {
		f = c.fail("delegation-direction", at,
			"a delegation runs from an inner to an outer port that both provide, "+
				"or from an outer to an inner port that both require").
			hint("give the composition's port the direction of the inner one")
	}
	if suits(to, true) && suits(from, false) {
		f.hint("swap from and to")
	}
	return false
}

// feeds checks what reaches one requirer. Several inner ports may together
// provide the members of an outer one.
func (c *checker) feeds(feeds []feed, required *swc.Interface, outer bool) {
	sources := map[string][]string{} // by member
	for _, f := range feeds {
		if f.provided == nil {
			continue
		}
		for _, e := range f.provided.Elements {
			sources[e.Name] = append(sources[e.Name], f.From)
		}
		for _, op := range f.provided.Operations {
			sources[op.Name] = append(sources[op.Name], f.From)
		}
	}
	for _, f := range feeds {
		if f.provided == nil {
			continue
		}
		var problems []string
		for _, reason := range c.compat.Interfaces(f.provided, required) {
			if !reason.Unsure && (!outer || sources[reason.Missing] == nil) {
				problems = append(problems, reason.Text)
			}
		}
		if problems != nil {
			c.fail("connector-interface", "/connectors/"+f.Key(), "%s does not fit %s: %s",
				f.From, f.To, strings.Join(problems, "; ")).
				hint("give both ports one interface, or make the interfaces match")
		}
	}
	last := feeds[len(feeds)-1]
	at := "/connectors/" + last.Key()
	hasSeveralServers := func(op *swc.Operation) bool { return len(sources[op.Name]) > 1 }
	switch shared := slices.IndexFunc(required.Operations, hasSeveralServers); {
	case len(feeds) == 1:
	case required.Type == swc.ModeSwitch:
		c.fail("one-mode-provider", at, "%s gets its mode from both %s and %s", last.To, feeds[0].From, last.From).
			hint("keep one of these connectors")
	case required.Type == swc.ClientServer && (shared >= 0 || required.External && !outer):
		c.fail("one-server", at, "calls through %s reach more than one server, among them %s and %s",
			last.To, feeds[0].From, last.From).
			hint("keep one of these connectors")
	}
}

func (c *checker) ecu(e *swc.ECU) {
	for _, t := range e.Tasks {
		if t.Period.Or(1) <= 0 {
			c.fail("period", "/tasks/"+t.Name+"/period", "the period is %s", t.Period).
				hint("give a time above 0, in seconds")
		}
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
		at, ecu := "/mappings/"+p.Mappings[len(p.Mappings)-1].Instance, c.ECU(p.ECU())
		if i := slices.IndexFunc(p.Mappings, func(m *swc.Mapping) bool { return c.ECU(m.ECU) != ecu }); i >= 0 {
			c.fail("ecu-mapping", at, "%s is on %s, and through %s on %s",
				p.Path, p.ECU(), p.Mappings[i].Instance, p.Mappings[i].ECU).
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
		c.fail("ecu-mapping", "", "no instance is on an ECU").hint("add mappings").warnIf(true)
	}
	c.budgets(s, placed)
	c.taskBudgets(placed)
	c.safety(s, placed)
}

func (c *checker) tasks(at string, p swc.Placed, ecu *swc.ECU) {
	for _, r := range p.Type.Runnables {
		task := swc.Find(ecu.Tasks, p.Tasks()[r.Name])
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
			c.fail("budget", "", "%s of %s is over its budget", u.Name, u.ECU).
				hint("see the command resources; move an instance or raise the budget").warnIf(true)
		}
	}
}
