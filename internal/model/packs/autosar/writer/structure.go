package writer

import (
	"cmp"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

func (w *Writer) instances(c *swc.Component) *node {
	return list("COMPONENTS", c.Instances, func(i *swc.Instance) *node {
		return member("SW-COMPONENT-PROTOTYPE", &i.Member, w.ref("TYPE-TREF", swc.KindComponent, i.Type))
	})
}

func instanceRef(tag string, c *swc.Component, name string) *node {
	return arxml.Ref(tag, "SW-COMPONENT-PROTOTYPE", c.Path()+"/"+name)
}

func (w *Writer) connectors(c *swc.Component) *node {
	end := w.model.Ends(c)
	inner := func(tag, side string, e swc.End) *node {
		if e.Owner == nil {
			return nil
		}
		dest := side + "-PORT-PROTOTYPE" // all that is known of an external's port
		if e.Port != nil {
			dest = e.Port.Tag()
		}
		port := w.memberRef("TARGET-"+side+"-PORT-REF", dest, e.Owner, e.Name)
		return arxml.New(tag, instanceRef("CONTEXT-COMPONENT-REF", c, e.Instance), port)
	}
	return list("CONNECTORS", c.Connectors, func(k *swc.Connector) *node {
		from, to := end(k.From), end(k.To)
		connector := func(tag string, ends ...*node) *node { return memberNamed(tag, k.Short(), &k.Member, ends...) }
		delegation := func(side string, inside, outside swc.End) *node {
			return connector("DELEGATION-SW-CONNECTOR",
				arxml.List("INNER-PORT-IREF", inner(side+"-PORT-IN-COMPOSITION-INSTANCE-REF", side, inside)),
				w.portRef("OUTER-PORT-REF", c, outside.Port))
		}
		switch {
		case from.Instance != "" && to.Instance != "":
			return connector("ASSEMBLY-SW-CONNECTOR",
				inner("PROVIDER-IREF", "P", from), inner("REQUESTER-IREF", "R", to))
		case from.Instance != "":
			return delegation("P", from, to)
		case to.Instance != "":
			return delegation("R", to, from)
		}
		return connector("PASS-THROUGH-SW-CONNECTOR",
			w.portRef("PROVIDED-OUTER-PORT-REF", c, to.Port), w.portRef("REQUIRED-OUTER-PORT-REF", c, from.Port))
	})
}

func (w *Writer) system(s *swc.System) []*node {
	var groups []*node
	ecus := slices.Clone(s.ECUs)
	irefs := map[string]*node{} // by the mapping's name
	for _, m := range s.Mappings {
		ecus = append(ecus, m.ECU)
		if irefs[m.Short()] == nil {
			irefs[m.Short()] = arxml.New("COMPONENT-IREFS")
			ecu := w.ref("ECU-INSTANCE-REF", swc.KindECU, m.ECU)
			groups = append(groups, arxml.Named("SWC-TO-ECU-MAPPING", m.Short(), irefs[m.Short()], ecu))
		}
		irefs[m.Short()].Add(w.instancePath(s, m.Instance).Keeps(&m.Kept))
	}
	slices.Sort(ecus)
	var root, mappings *node
	if groups != nil || s.MappingName != "" {
		mappings = arxml.Named("SYSTEM-MAPPING", s.MappingShort(), arxml.List("SW-MAPPINGS", groups...))
	}
	if s.Root != "" {
		composition := w.ref("SOFTWARE-COMPOSITION-TREF", swc.KindComposition, s.Root)
		root = arxml.Named("ROOT-SW-COMPOSITION-PROTOTYPE", s.RootShort(), composition)
	}
	return []*node{
		category(cmp.Or(s.Category, "SYSTEM_DESCRIPTION")),
		list("FIBEX-ELEMENTS", slices.Compact(ecus), func(name string) *node {
			return arxml.New("FIBEX-ELEMENT-REF-CONDITIONAL", w.ref("FIBEX-ELEMENT-REF", swc.KindECU, name))
		}),
		arxml.List("MAPPINGS", mappings),
		arxml.List("ROOT-SOFTWARE-COMPOSITIONS", root),
		arxml.Leaf("SYSTEM-VERSION", s.Version),
	}
}

func (w *Writer) instancePath(s *swc.System, path string) *node {
	rootPath := s.Path() + "/" + s.RootShort()
	n := arxml.New("COMPONENT-IREF", arxml.Ref("CONTEXT-COMPOSITION-REF", "ROOT-SW-COMPOSITION-PROTOTYPE", rootPath))
	c := w.model.Component(s.Root)
	for name := range strings.SplitSeq(path, ".") {
		if c == nil {
			return nil
		}
		instance := swc.Lookup(w.model, c.Instances, name)
		if instance == nil {
			return nil
		}
		n.Add(instanceRef("CONTEXT-COMPONENT-REF", c, name))
		c = w.model.Component(instance.Type)
	}
	n.Children[len(n.Children)-1].Tag = "TARGET-COMPONENT-REF"
	return n
}
