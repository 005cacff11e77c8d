package manual

import (
	"cmp"
	"fmt"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

func (p *page) components() {
	p.paragraph("# Components")
	for _, c := range sorted[*swc.Component](p.Model, swc.KindComponent) {
		level := given(string(c.ASIL), " and the level %s")
		p.section(c, "A component of the type "+cmp.Or(c.Type, "application")+level)
		p.ports(c)
		table(p, "Runnable|Started by|Accesses|Worst case|Description", c.Runnables, func(r *swc.Runnable) []string {
			var accesses []string
			for _, access := range swc.Accesses {
				if list := strings.Join(*access.Of(r), ", "); list != "" {
					accesses = append(accesses, access.Field+" "+list)
				}
			}
			starts := joined(r.Events, event)
			return p.cells(r.Name, starts, strings.Join(accesses, "; "), seconds(r.WCET), r.Description)
		})
		p.prototypes("Variable", c.Variables)
		p.prototypes("Parameter", c.Parameters)
	}
}

func event(e *swc.Event) string {
	if e.Period != "" {
		return "every " + seconds(e.Period)
	}
	return joined(e.Causes(), func(c swc.Cause) string { return c.Field + given(c.Value, " %s") })
}

func (p *page) ports(c *swc.Component) {
	table(p, "Port|Provides|Requires|Measures|Description", c.Ports, func(port *swc.Port) []string {
		provides, requires := p.link(swc.KindInterface, port.Provides), p.link(swc.KindInterface, port.Requires)
		return []string{p.text(port.Name), provides, requires, p.text(port.Measures), p.text(port.Description)}
	})
}

func (p *page) prototypes(heading string, list []*swc.Prototype) {
	table(p, heading+"|Type|Queued|Initial value|Description", list, func(e *swc.Prototype) []string {
		queued := ""
		if e.Queued {
			queued = "yes"
		}
		return p.cells(e.Name, e.Type, queued, value(e.Init), e.Description)
	})
}

func value(v *swc.Value) string {
	if v == nil {
		return ""
	}
	text, _ := v.MarshalJSON() // it was read from JSON
	return string(text)
}

func (p *page) interfaces() {
	p.paragraph("# Interfaces")
	for _, i := range sorted[*swc.Interface](p.Model, swc.KindInterface) {
		p.section(i, "A "+i.Type+" interface")
		p.prototypes("Element", i.Elements)
		table(p, "Operation|Arguments|Errors|Description", i.Operations, func(op *swc.Operation) []string {
			signature := func(a *swc.Prototype) string {
				return cmp.Or(a.Direction, "in") + " " + a.Type + " " + a.Name
			}
			return p.cells(op.Name, joined(op.Arguments, signature), strings.Join(op.Errors, ", "), op.Description)
		})
		if g := p.ModeGroup(i.Group); g != nil && !g.External {
			modes := joined(g.Modes, func(m *swc.Mode) string { return p.text(m.Name) })
			p.paragraph("Its modes are %s; it starts in %s.", modes, p.text(g.Initial))
		}
	}
}

func (p *page) types() {
	p.paragraph("# Data types")
	for _, kind := range []swc.Kind{swc.KindApplication, swc.KindImplementation} {
		heading := "Application type"
		if kind == swc.KindImplementation {
			heading = "Implementation type"
		}
		types := sorted[*swc.DataType](p.Model, kind)
		table(p, heading+"|Made of|Values|Range|Unit|Description", types, func(t *swc.DataType) []string {
			unit := ""
			if u := p.UnitOf(p.Form(t.Shape)); u != nil {
				unit = cmp.Or(u.Symbol, u.Name)
			}
			values := meaning(p.CompuMethod(t.CompuMethod))
			allowed := limits(p.Constraint(t.Constraint))
			return p.cells(t.Name, shape(t.Shape), values, allowed, unit, t.Description)
		})
	}
	for _, s := range sorted[*swc.MappingSet](p.Model, swc.KindMappingSet) {
		p.section(s, "A mapping set")
		table(p, "Application type|Implementation type", s.Types, func(m *swc.TypeMap) []string {
			return p.cells(m.Application, m.Implementation)
		})
	}
	constants := sorted[*swc.Constant](p.Model, swc.KindConstant)
	if len(constants) > 0 {
		p.paragraph("## Constants")
	}
	table(p, "Constant|Value|Description", constants, func(c *swc.Constant) []string {
		return p.cells(c.Name, value(c.Value), c.Description)
	})
}

func shape(s swc.Shape) string {
	switch {
	case s.Array != nil:
		return fmt.Sprintf("%d × %s", s.Array.Length, shape(s.Array.Shape))
	case s.Pointer != nil:
		return "pointer to " + shape(*s.Pointer)
	case len(s.Fields) > 0:
		return "{" + joined(s.Fields, func(f *swc.Field) string { return f.Name + ": " + shape(f.Shape) }) + "}"
	}
	return s.Type + s.Base
}

func meaning(m *swc.CompuMethod) string {
	if m == nil {
		return ""
	}
	text := joined(m.Table, func(l *swc.Literal) string {
		return l.Shown() + " = " + string(l.Value) + given(string(l.Max), " to %s")
	})
	if !m.Linear() {
		return text
	}
	factor, offset := m.Scale()
	if offset == 0 {
		return fmt.Sprintf("raw × %g", factor) + given(text, "; %s")
	}
	return fmt.Sprintf("raw × %g %+g", factor, offset) + given(text, "; %s")
}

func limits(c *swc.Constraint) string {
	switch {
	case c == nil:
		return ""
	case c.Min+c.Max != "":
		return strings.TrimSpace(given(string(c.Min), "from %s") + given(string(c.Max), " to %s"))
	}
	return given(given(string(c.RawMin), " from %s")+given(string(c.RawMax), " to %s"), "raw%s")
}
