package manual

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/diagram"
	"wicket.example/wicket/internal/model/packs/autosar/resources"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

func (p *page) overview() {
	p.paragraph("# Software architecture")
	p.paragraph("Generated from the model. See also the [components](components.md), " +
		"[interfaces](interfaces.md) and [data types](types.md).")
	if swc.Each[*swc.Requirement](p.Model) != nil {
		p.paragraph("The [requirements](requirements.md) are listed with their coverage.")
	}
	if swc.Each[*swc.Sequence](p.Model) != nil {
		p.paragraph("The [sequences](sequences.md) show how the instances work together.")
	}
	for _, s := range sorted[*swc.System](p.Model, swc.KindSystem) {
		p.system(s)
	}
	for _, c := range sorted[*swc.Component](p.Model, swc.KindComposition) {
		p.composition(c)
	}
	for _, ecu := range sorted[*swc.ECU](p.Model, swc.KindECU) {
		p.ecu(ecu)
	}
	externals := slices.DeleteFunc(slices.Clone(p.All), func(d swc.Definition) bool { return !d.Head().Elsewhere() })
	if len(externals) > 0 {
		p.paragraph("## Defined elsewhere")
	}
	table(p, "Name|Kind|Path", externals, func(d swc.Definition) []string {
		return p.cells(d.Head().Name, string(d.Head().Kind), d.Head().Path())
	})
}

func (p *page) system(s *swc.System) {
	p.section(s, "A system"+given(p.link(swc.KindComposition, s.Root), " of %s"))
	placed, err := p.Flatten(s)
	if err != nil {
		p.paragraph("Its instances cannot be listed: %s.", p.text(err.Error()))
		return
	}
	p.picture("deployment/", s.Name, func() ([]byte, error) { return diagram.Deployment(p.Model, s, placed), nil })
	report := resources.Of(p.Model, s, placed)
	table(p, "Instance|Component|ASIL|ECU|Partition|Tasks", placed, func(i swc.Placed) []string {
		mapping := i.Mapping()
		withTask := func(runnable string) string { return runnable + " in " + mapping.Tasks[runnable] }
		tasks := joined(slices.Sorted(maps.Keys(mapping.Tasks)), withTask)
		ecu := cmp.Or(p.ECUOf(i), &swc.ECU{})
		partitions := joined(i.Partitions(ecu), func(in *swc.Partition) string { return in.Name })
		row := []string{p.text(i.Path), p.link(swc.KindComponent, i.Type.Name)}
		return append(row, p.cells(string(i.Type.ASIL), mapping.ECU, partitions, tasks)...)
	})
	uses := func(header string, list []resources.Use, format string, scale float64) {
		table(p, header, list, func(u resources.Use) []string {
			budget := ""
			if u.Budget != nil {
				budget = fmt.Sprintf(format, *u.Budget*scale)
			}
			missing := strings.Join(u.Missing[:min(len(u.Missing), 3)], ", ")
			return p.cells(u.ECU, u.Name, fmt.Sprintf(format, u.Used*scale), budget, string(u.Verdict), missing)
		})
	}
	uses("ECU|Core|Load|Budget|Verdict|Missing", report.Cores, "%.1f %%", 100)
	uses("ECU|Memory|Bytes|Budget|Verdict|Missing", report.Memory, "%.0f", 1)
}

func (p *page) ecu(ecu *swc.ECU) {
	p.section(ecu, "An ECU")
	table(p, "Partition|ASIL|Core|Coexistence|Description", ecu.Partitions, func(in *swc.Partition) []string {
		return p.cells(in.Name, string(in.ASIL), in.Core, in.Coexistence, in.Description)
	})
	const header = "Task|Core|Partition|Period|Priority|Budget|Coexistence|Description"
	table(p, header, ecu.Tasks, func(t *swc.Task) []string {
		period, budget := seconds(t.Period), seconds(t.Budget)
		return p.cells(t.Name, t.Core, t.Partition, period, string(t.Priority), budget, t.Coexistence, t.Description)
	})
}

func (p *page) composition(c *swc.Component) {
	p.section(c, "A composition")
	p.picture("", c.Name, func() ([]byte, error) { return diagram.SVG(p.Model, c) })
	p.ports(c)
	table(p, "Instance|Type|Description", c.Instances, func(i *swc.Instance) []string {
		return []string{p.text(i.Name), p.link(swc.KindComponent, i.Type), p.text(i.Description)}
	})
	end := p.Ends(c)
	table(p, "From|To|Interface|Description", c.Connectors, func(k *swc.Connector) []string {
		carried := ""
		if i := p.InterfaceOf(end(k.To).Port); i != nil {
			carried = p.link(swc.KindInterface, i.Name)
		}
		return []string{p.text(k.From), p.text(k.To), carried, p.text(k.Description)}
	})
}

func (p *page) sequences() {
	p.paragraph("# Sequences")
	for _, s := range sorted[*swc.Sequence](p.Model, swc.KindSequence) {
		p.section(s, "A sequence in "+p.link(swc.KindComposition, s.Composition))
		p.picture("sequences/", s.Name, func() ([]byte, error) { return diagram.Sequence(p.Model, s), nil })
		number := 0
		table(p, "Step|From|To|Sends|Calls|Replies to|Description", s.Steps, func(m *swc.Message) []string {
			number++
			return p.cells(fmt.Sprint(number), m.From, m.To, m.Send, m.Call, m.Reply, m.Description)
		})
	}
}
