// Package rules holds the AUTOSAR constraints that the contract cannot state.
// The contract itself sees to references, and to cycles of compositions,
// application types and constants. Every rule passes over a broken reference.
package rules

import (
	"fmt"

	"wicket.example/wicket/internal/model/packs/autosar/compat"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// A Fault is a broken rule.
type Fault struct {
	Rule    string
	In      swc.Definition
	At      string // the path below the element, empty or starting with a slash
	Message string
	Hint    string
	Warning bool
}

type checker struct {
	*swc.Model
	compat *compat.Checker
	faults []*Fault
	in     swc.Definition // the one being checked

	sets      []*swc.MappingSet
	mapped    map[*swc.MappingSet]map[*swc.DataType]string
	acyclic   map[*swc.DataType]bool // false while it is being visited
	unguarded map[*swc.Port]bool     // reported already, for another instance
	circular  bool                   // a type contains itself, which then explains aliases with no end
}

// Names returns the faults of the names inside a definition, which no other bears on.
func Names(d swc.Definition) []*Fault {
	c := &checker{Model: &swc.Model{}, in: d}
	if !d.Head().External {
		c.names()
	}
	if d.Head().Source != nil && d.Head().Verbatim == "" {
		c.keptNames()
	}
	return c.faults
}

// Check returns the faults of a model, less those of [Names].
func Check(m *swc.Model) []*Fault {
	whole := compat.Version{Model: m}
	c := &checker{
		Model:     m,
		compat:    compat.New(whole, whole),
		sets:      swc.Each[*swc.MappingSet](m),
		mapped:    map[*swc.MappingSet]map[*swc.DataType]string{},
		acyclic:   map[*swc.DataType]bool{},
		unguarded: map[*swc.Port]bool{},
	}
	c.paths()
	for _, d := range m.All {
		c.in = d
		if c.in.Head().External {
			c.external()
			continue
		}
		m.Inits(c.in, c.init)
		switch d := c.in.(type) {
		case *swc.CompuMethod:
			c.compuMethod(d)
		case *swc.Constraint:
			c.constraint(d)
		case *swc.DataType:
			c.dataType(d)
		case *swc.MappingSet:
			c.mappingSet(d)
		case *swc.ModeGroup:
			c.modeGroup(d)
		case *swc.Interface:
			c.portInterface(d)
		case *swc.Component:
			c.ports(d)
			c.behavior(d)
			c.connectors(d)
		case *swc.ECU:
			c.ecu(d)
		case *swc.System:
			c.system(d)
		}
	}
	return c.faults
}

func (c *checker) fail(rule, at, format string, args ...any) *Fault {
	f := &Fault{Rule: rule, In: c.in, At: at, Message: fmt.Sprintf(format, args...)}
	c.faults = append(c.faults, f)
	return f
}

func (c *checker) warn(rule, at, format string, args ...any) *Fault {
	f := c.fail(rule, at, format, args...)
	f.Warning = true
	return f
}

func (f *Fault) hint(format string, args ...any) *Fault {
	f.Hint = fmt.Sprintf(format, args...)
	return f
}

func (f *Fault) warnIf(mild bool) { f.Warning = mild }

// external checks that ARXML can refer to it.
func (c *checker) external() {
	if i, ok := c.in.(*swc.Interface); ok && swc.Tag(i) == "" {
		c.fail("external", "", "ARXML must say what type of interface it refers to").
			hint("add type: senderReceiver, clientServer, modeSwitch, parameter, nvData or trigger")
	} else if swc.Tag(c.in) == "" && c.in.Head().Kind.InPackage() {
		c.fail("external", "", "its type is not one that its kind has").hint("correct or remove the type")
	}
}
