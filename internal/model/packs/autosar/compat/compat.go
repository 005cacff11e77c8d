// Package compat says whether interfaces fit each other, by their structure,
// and whether a new version of a component can stand in for the old.
package compat

import (
	"cmp"
	"fmt"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// A Reason is one way in which a provider fails a requirer.
type Reason struct {
	Text string
	// Missing names a required member that the provider lacks.
	Missing string
	// Unsure is set where an external hides the answer.
	Unsure bool
}

// A Checker compares what one model provides with what another requires. They
// may be the same model, or share definitions that refer to different things in each.
type Checker struct {
	from, to *side
	same     bool // a definition means the same on both sides
	types    map[typePair]Reason
	depth    int // in types that have no name, and so no place in types
}

// New returns a checker. Where both sides name a component, it also compares the C types that those components'
// mapping sets give application types.
func New(provider, requirer Version) *Checker {
	c := &Checker{from: newSide(provider), to: newSide(requirer), types: map[typePair]Reason{}}
	c.same = provider.Model == requirer.Model && (provider.Component == nil || requirer.Component == nil)
	return c
}

// Interfaces returns the reasons why p cannot serve r.
func (c *Checker) Interfaces(p, r *swc.Interface) (reasons []Reason) {
	add := func(reason Reason) {
		if reason.Text != "" {
			reasons = append(reasons, reason)
		}
	}
	lacks := func(sort, name string) {
		add(Reason{Text: fmt.Sprintf("%s has no %s %s", p.Name, sort, name), Missing: name})
	}
	switch {
	case p == r && c.same:
		return nil
	case p.Type != r.Type:
		return []Reason{differs("%s is %s and %s is %s", p.Name, p.Type, r.Name, r.Type)}
	case p.External || r.External:
		add(external(p, r))
		return reasons
	case p.Service != r.Service:
		add(differs("only one of %s and %s is a service", p.Name, r.Name))
	}
	for _, want := range r.Elements {
		switch got := swc.Find(p.Elements, want.Name); {
		case got == nil:
			lacks("element", want.Name)
		case got.Queued != want.Queued:
			add(differs("it is queued on one side only").in(want.Name))
		case p.Type != swc.Trigger:
			add(c.fit(c.from, got.Type, c.to, want.Type).in(want.Name))
		}
	}
	for _, want := range r.Operations {
		if got := swc.Find(p.Operations, want.Name); got == nil {
			lacks("operation", want.Name)
		} else {
			add(c.arguments(got, want).in(want.Name))
			add(errorCodes(p, got, r, want).in(want.Name))
		}
	}
	if p.Type == swc.ModeSwitch {
		provided, required := c.from.ModeGroup(p.Group), c.to.ModeGroup(r.Group)
		add(worse(modes(provided, required), c.stored(c.from, provided, c.to, required)))
	}
	return reasons
}

func differs(format string, args ...any) Reason { return Reason{Text: fmt.Sprintf(format, args...)} }

// external compares two elements of which one is external.
func external(first, second swc.Definition) Reason {
	a, b := first.Head(), second.Head()
	if a.Path() == b.Path() {
		return Reason{}
	}
	if !a.External {
		a, b = b, a
	}
	return Reason{Text: fmt.Sprintf("%s is external, so it cannot be compared with %s", a.Name, b.Name), Unsure: true}
}

// worse returns the reason that weighs more.
func worse(a, b Reason) Reason {
	if a.Text == "" || a.Unsure && b.Text != "" && !b.Unsure {
		return b
	}
	return a
}

func (r Reason) in(name string) Reason {
	if r.Text != "" {
		r.Text = name + ": " + r.Text
	}
	return r
}

func (c *Checker) arguments(server, client *swc.Operation) (reason Reason) {
	if len(server.Arguments) != len(client.Arguments) {
		return differs("the server takes %d arguments and the client passes %d",
			len(server.Arguments), len(client.Arguments))
	}
	for i, got := range server.Arguments {
		want := client.Arguments[i]
		direction := cmp.Or(got.Direction, "in")
		if other := cmp.Or(want.Direction, "in"); other != direction {
			return differs("%s is %s at the server and %s at the client", want.Name, direction, other)
		}
		if direction != "in" {
			reason = worse(reason, c.fit(c.from, got.Type, c.to, want.Type).in(want.Name))
		}
		if direction != "out" {
			reason = worse(reason, c.fit(c.to, want.Type, c.from, got.Type).in(want.Name))
		}
	}
	return reason
}

// errorCodes checks that the client knows each error that the server may return.
func errorCodes(p *swc.Interface, server *swc.Operation, r *swc.Interface, client *swc.Operation) Reason {
	known := map[swc.Code]bool{0: true}
	for _, name := range client.Errors {
		if e := swc.Find(r.Errors, name); e != nil {
			known[e.Code] = true
		}
	}
	for _, name := range server.Errors {
		if e := swc.Find(p.Errors, name); e != nil && !known[e.Code] {
			return differs("the client does not expect the error %s (%d)", name, e.Code)
		}
	}
	return Reason{}
}

func modes(p, r *swc.ModeGroup) Reason {
	switch {
	case p == nil || r == nil || p == r:
		return Reason{}
	case p.External || r.External:
		return external(p, r)
	case len(p.Modes) != len(r.Modes):
		return differs("%s has %d modes and %s has %d", p.Name, len(p.Modes), r.Name, len(r.Modes))
	case p.Initial != r.Initial:
		return differs("the initial modes are %s and %s", p.Initial, r.Initial)
	}
	for _, want := range r.Modes {
		if got := swc.Find(p.Modes, want.Name); got == nil || got.Value != want.Value {
			return differs("%s has no mode %s of the same value", p.Name, want.Name)
		}
	}
	return Reason{}
}
