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
				if list := joined(*access.Of(r), p.text); list != "" {
					accesses = append(accesses, access.Field+" "+list)
				}
			}
			return []string{
				p.text(r.Name),
				p.text(joined(r.Events, event)),
				strings.Join(accesses, "; "),
				given(string(r.WCET), "%s s"),
				p.text(r.Description),
			}
		})
		p.prototypes("Variable", c.Variables)
		p.prototypes("Parameter", c.Parameters)
	}
}

func event(e *swc.Event) string {
	if e.Period != "" {
		return "every " + string(e.Period) + " s"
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
		return []string{p.text(e.Name), p.text(e.Type), queued, p.value(e.Init), p.text(e.Description)}
	})
}

func (p *page) value(v *swc.Value) string {
	if v == nil {
		return ""
	}
	text, _ := v.MarshalJSON() // it was read from JSON
	return p.text(string(text))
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
			arguments := joined(op.Arguments, signature)
			return []string{p.text(op.Name), p.text(arguments), joined(op.Errors, p.text), p.text(op.Description)}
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
			return []string{
				p.text(t.Name),
				p.text(shape(t.Shape)),
				p.text(meaning(p.CompuMethod(t.CompuMethod))),
				limits(p.Constraint(t.Constraint)),
				p.text(unit),
				p.text(t.Description),
			}
		})
	}
	for _, s := range sorted[*swc.MappingSet](p.Model, swc.KindMappingSet) {
		p.section(s, "A mapping set")
		table(p, "Application type|Implementation type", s.Types, func(m *swc.TypeMap) []string {
			return []string{p.text(m.Application), p.text(m.Implementation)}
		})
	}
	constants := sorted[*swc.Constant](p.Model, swc.KindConstant)
	if len(constants) > 0 {
		p.paragraph("## Constants")
	}
	table(p, "Constant|Value|Description", constants, func(c *swc.Constant) []string {
		return []string{p.text(c.Name), p.value(c.Value), p.text(c.Description)}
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
	if factor, offset := m.Scale(); m.Linear() && offset == 0 {
		text = fmt.Sprintf("raw × %g", factor) + given(text, "; %s")
	} else if m.Linear() {
		text = fmt.Sprintf("raw × %g %+g", factor, offset) + given(text, "; %s")
	}
	return text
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
