package manual

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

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
		return []string{p.text(d.Head().Name), string(d.Head().Kind), p.text(d.Head().Path())}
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
		withTask := func(runnable string) string { return runnable + " in " + i.Tasks()[runnable] }
		tasks := joined(slices.Sorted(maps.Keys(i.Tasks())), withTask)
		ecu := cmp.Or(p.ECU(i.ECU()), &swc.ECU{})
		partitions := joined(i.Partitions(ecu), func(in *swc.Partition) string { return in.Name })
		component := p.link(swc.KindComponent, i.Type.Name)
		return []string{
			p.text(i.Path), component, string(i.Type.ASIL), p.text(i.ECU()), p.text(partitions), p.text(tasks),
		}
	})
	uses := func(header string, list []resources.Use, format string, scale float64) {
		table(p, header, list, func(u resources.Use) []string {
			budget := ""
			if u.Budget != nil {
				budget = fmt.Sprintf(format, *u.Budget*scale)
			}
			missing := joined(u.Missing[:min(len(u.Missing), 3)], p.text)
			return []string{
				p.text(u.ECU),
				p.text(u.Name),
				fmt.Sprintf(format, u.Used*scale),
				budget,
				string(u.Verdict),
				missing,
			}
		})
	}
	uses("ECU|Core|Load|Budget|Verdict|Missing", report.Cores, "%.1f %%", 100)
	uses("ECU|Memory|Bytes|Budget|Verdict|Missing", report.Memory, "%.0f", 1)
}

func (p *page) ecu(ecu *swc.ECU) {
	p.section(ecu, "An ECU")
	table(p, "Partition|ASIL|Core|Coexistence|Description", ecu.Partitions, func(in *swc.Partition) []string {
		return []string{
			p.text(in.Name), string(in.ASIL), p.text(in.Core), p.text(in.Coexistence), p.text(in.Description),
		}
	})
	const header = "Task|Core|Partition|Period|Priority|Budget|Coexistence|Description"
	table(p, header, ecu.Tasks, func(t *swc.Task) []string {
		return []string{
			p.text(t.Name), p.text(t.Core), p.text(t.Partition), given(string(t.Period), "%s s"), string(t.Priority),
			given(string(t.Budget), "%s s"), p.text(t.Coexistence), p.text(t.Description),
		}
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
