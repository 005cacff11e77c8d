package rules

import (
	"slices"
	"strconv"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// A uses holds what the runnables of one component do, by "port.operation".
type uses struct {
	servers         map[string][]string
	called, fetched map[string]bool // asynchronously
}

func (c *checker) behavior(d *swc.Component) {
	if d.Kind != swc.KindComponent {
		return
	}
	if d.Type == swc.Parameter && (len(d.Runnables)+len(d.Variables)+len(d.Parameters)+len(d.ExclusiveAreas) > 0 ||
		d.Behavior+d.Symbol != "" || d.Multiple || d.Implementation != nil) {
		c.fail("shape", "", "a parameter component has no behavior").
			hint("keep only its ports and mappingSets, or change its type")
	}
	c.mappedTypes(d)
	c.locals("/variables", d.Variables, swc.VariableLists, "explicit, implicit, perInstance or static")
	c.locals("/parameters", d.Parameters, swc.ParameterLists, "shared, perInstance or constant")
	u := uses{map[string][]string{}, map[string]bool{}, map[string]bool{}}
	for _, r := range d.Runnables {
		for _, to := range r.CallsAsync {
			u.called[to] = true
		}
		for _, to := range r.Results {
			u.fetched[to] = true
		}
	}
	symbols := map[string]string{}
	for _, r := range d.Runnables {
		at := "/runnables/" + r.Name
		symbol := d.SymbolOf(r)
		if r.Symbol != "" {
			c.symbol(at+"/symbol", symbol)
		}
		if other := symbols[symbol]; other != "" && other != r.Name {
			c.fail("symbol", at, "the symbol %s is also that of %s", symbol, other).hint("give each its own symbol")
		}
		symbols[symbol] = r.Name
		for i, e := range r.Events {
			c.event(d, r, at+"/events/"+strconv.Itoa(i), e, u)
		}
		made := map[[2]string]bool{}
		for _, access := range swc.Accesses {
			for _, to := range *access.Of(r) {
				made[[2]string{access.Field, to}] = true
				c.access(d, at+"/"+access.Field+"/"+to, access, to, u)
			}
		}
		for _, p := range r.Points {
			if p.Timeout != "" && p.Access != "calls" && p.Access != "callsAsync" {
				c.fail("shape", at+"/points/"+p.Key()+"/timeout", "only a call has a timeout").hint("remove it")
			}
			if !made[[2]string{p.Access, p.To}] {
				c.warn("port-access", at+"/points/"+p.Key(), "the runnable has no %s in %s", p.To, p.Access).
					hint("remove this point")
			}
		}
	}
	c.servers(d, u)
}

func (c *checker) locals(at string, list []*swc.Prototype, scopes swc.Vocabulary, words string) {
	c.typed(at, list)
	for _, p := range list {
		if scopes.Tag(p.Scope) == "" {
			c.fail("shape", at+"/"+p.Name+"/scope", "%s is no scope here", p.Scope).hint("use %s", words)
		}
	}
}

// port checks the port in "port.member" and returns its interface, if that suits.
func (c *checker) port(d *swc.Component, at, ref string, want swc.Access) *swc.Interface {
	p, _ := c.Split(d, ref)
	switch i := c.InterfaceOf(p); {
	case i == nil:
	case !slices.Contains(want.Types, i.Type):
		c.fail("port-access", at, "%s is a %s port, and %s needs %s", p.Name, i.Type, want.Field, want.Types[0]).
			hint("use another port, or another kind of access")
	case !want.Either && !p.Has(want.Provided):
		side := "requires"
		if want.Provided {
			side = "provides"
		}
		c.fail("port-access", at, "%s needs a port that %s, and %s does not", want.Field, side, p.Name).
			hint("use another port, or turn this one round")
	default:
		return i
	}
	return nil
}

func (c *checker) access(d *swc.Component, at string, access swc.Access, to string, u uses) {
	if access.Local(to) {
		parameter, variable := swc.Find(d.Parameters, to), swc.Find(d.Variables, to)
		if access.Field == "parameters" && variable != nil || access.Field != "parameters" && parameter != nil {
			c.fail("port-access", at, "%s cannot be in %s", to, access.Field).
				hint("list variables in reads or writes, and parameters in parameters")
		}
		return
	}
	i := c.port(d, at, to, access)
	_, member := c.Split(d, to)
	switch {
	case i == nil:
	case i.Queued(member) && (access.Field == "reads" || access.Field == "receivesByValue"):
		c.fail("queued-access", at, "%s is queued, so it cannot be read implicitly or by value", member).
			hint("move it to receives")
	case i.Queued(member) && access.Field == "writes":
		c.fail("queued-access", at, "%s is queued, so it cannot be written implicitly", member).hint("move it to sends")
	case access.Field == "calls" && u.called[to]:
		c.fail("call-kind", at, "%s is called both synchronously and asynchronously", to).
			hint("keep one way, or call through a second port")
	case access.Field == "results" && !u.called[to]:
		c.fail("port-access", at, "no runnable calls %s asynchronously", to).hint("add it to a runnable's callsAsync")
	}
}

func (c *checker) event(d *swc.Component, r *swc.Runnable, at string, e *swc.Event, u uses) {
	causes := e.Causes()
	if transition := len(causes) == 2 && e.Exit != "" && e.Entry != ""; len(causes) != 1 && !transition {
		c.fail("shape", at, "an event has exactly one cause").
			hint("set one of period, init, background, data, dataError, operation, returns, entry and exit")
	}
	for _, cause := range causes {
		switch cause.Field {
		case "period":
			c.period(at, e.Period)
		case "data", "dataError":
			c.port(d, at, cause.Value, swc.Access{Field: cause.Field, Types: swc.DataInterfaces})
		case "operation":
			served := swc.Access{Field: cause.Field, Types: []string{swc.ClientServer}, Provided: true}
			c.port(d, at, cause.Value, served)
			if !slices.Contains(u.servers[e.Operation], r.Name) {
				u.servers[e.Operation] = append(u.servers[e.Operation], r.Name)
			}
		case "returns":
			if !u.fetched[e.Returns] {
				c.fail("port-access", at, "no runnable takes the result of %s", e.Returns).
					hint("add it to this runnable's results")
			}
		case "exit", "entry":
			c.mode(d, at, cause.Field, cause.Value)
		}
	}
	for _, ref := range e.DisabledIn {
		c.mode(d, at, "disabledIn", ref)
	}
}

func (c *checker) mode(d *swc.Component, at, field, ref string) {
	i := c.port(d, at, ref, swc.Access{Field: field, Types: []string{swc.ModeSwitch}, Either: true})
	if i != nil && i.External && c.ModeGroup(i.Group) == nil {
		c.fail("external", at, "ARXML must name the mode group of %s", i.Name).hint("set group in %s", i.Address())
	}
}

func (c *checker) servers(d *swc.Component, u uses) {
	for _, p := range d.Ports {
		i := c.InterfaceOf(p)
		if i == nil || p.Provides == "" {
			continue
		}
		for _, op := range i.Operations {
			ref := p.Name + "." + op.Name
			if runnables := u.servers[ref]; len(runnables) == 0 {
				c.fail("server-runnable", "/ports/"+p.Name, "no runnable serves %s", ref).
					hint("give one the event {operation: %s}", ref).warnIf(!d.HasBehavior())
			} else if len(runnables) > 1 {
				c.fail("server-runnable", "/ports/"+p.Name, "%s starts both %s and %s",
					ref, runnables[0], runnables[1]).
					hint("keep the event in one of them")
			}
		}
	}
}
