package diagram

import (
	"cmp"
	"fmt"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// bundled returns a composition with one connector for all those from one
// instance to another, whose ports say how many it stands for.
func bundled(m *swc.Model, c *swc.Component) (*swc.Model, *swc.Component) {
	const outside = "(outside)"
	out, summary := &swc.Model{}, &swc.Component{Element: c.Element}
	add := func(name string, like swc.Element) {
		t := &swc.Component{Element: like}
		t.Name = name
		t.ShortName = like.Short()
		out.Add(t)
		summary.Instances = append(summary.Instances, &swc.Instance{Member: swc.Member{Name: name}, Type: name})
	}
	for _, i := range c.Instances {
		if t := m.Component(i.Type); t != nil {
			add(i.Name, t.Element)
		}
	}
	if len(c.Ports) > 0 {
		member := swc.Member{Name: "the composition's ports"}
		add(outside, swc.Element{Kind: swc.KindComponent, External: true, Member: member})
	}
	var pairs [][2]string
	end := m.Ends(c)
	count := map[[2]string]int{}
	for _, k := range c.Connectors {
		pair := [2]string{cmp.Or(end(k.From).Instance, outside), cmp.Or(end(k.To).Instance, outside)}
		count[pair]++
		if count[pair] == 1 {
			pairs = append(pairs, pair)
		}
	}
	for _, pair := range pairs {
		summary.Connectors = append(summary.Connectors, &swc.Connector{
			From: fmt.Sprintf("%s.%d to %s", pair[0], count[pair], pair[1]),
			To:   fmt.Sprintf("%s.%d from %s", pair[1], count[pair], pair[0]),
		})
	}
	return out, summary
}
