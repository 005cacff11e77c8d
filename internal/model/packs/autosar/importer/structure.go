package importer

import (
	"cmp"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// unknown stands for the interface of an external component's port.
const unknown = "?"

func (r *importer) connectors(c *swc.Component, n *node) {
	end := r.model.Ends(c)
	seen := map[string]bool{}
	outer := func(ref *node) string {
		if name := below(ref, c.Path()); end(name).Port != nil {
			return name
		}
		return ""
	}
	inner := func(iref *node) string {
		instance := below(iref.Child("CONTEXT-COMPONENT-REF"), c.Path())
		ref := cmp.Or(iref.Child("TARGET-P-PORT-REF"), iref.Child("TARGET-R-PORT-REF"))
		owner := end(instance + ".").Owner
		if instance == "" || owner == nil {
			return ""
		}
		name := below(ref, owner.Path())
		known := swc.Lookup(r.model, owner.Ports, name) != nil
		if name == "" || !known && !owner.External {
			return ""
		}
		// Which end it is tells the other kinds of port apart.
		if !known && ref.Attr("DEST") == "PR-PORT-PROTOTYPE" {
			added := &swc.Port{Member: swc.Member{Name: name}, Provides: unknown, Requires: unknown}
			owner.Ports = append(owner.Ports, added)
		}
		return instance + "." + name
	}
	c.Connectors = members(n.Take("CONNECTORS"), func(m swc.Member, n *node) *swc.Connector {
		k := &swc.Connector{}
		switch n.Tag {
		case "ASSEMBLY-SW-CONNECTOR":
			k.From, k.To = inner(n.Take("PROVIDER-IREF")), inner(n.Take("REQUESTER-IREF"))
		case "PASS-THROUGH-SW-CONNECTOR":
			k.From, k.To = outer(n.Child("REQUIRED-OUTER-PORT-REF")), outer(n.Child("PROVIDED-OUTER-PORT-REF"))
		case "DELEGATION-SW-CONNECTOR":
			iref := first(n.Take("INNER-PORT-IREF"))
			k.From = inner(iref)
			k.To = outer(n.Child("OUTER-PORT-REF"))
			if iref.Child("TARGET-R-PORT-REF") != nil {
				k.From, k.To = k.To, k.From
			}
		}
		if k.From == "" || k.To == "" || seen[k.Key()] {
			return nil
		}
		m.Name = unless(m.Name, k.Short())
		k.Member = m
		seen[k.Key()] = true
		return k
	})
}

func (r *importer) system(s *swc.System, n *node) {
	s.Category = unless(category(n), "SYSTEM_DESCRIPTION")
	s.Version = n.Take("SYSTEM-VERSION").String()
	root := n.Take("ROOT-SOFTWARE-COMPOSITIONS").Child("ROOT-SW-COMPOSITION-PROTOTYPE")
	s.Root = r.ref(root, "SOFTWARE-COMPOSITION-TREF", swc.KindComposition)
	if s.Root != "" {
		s.RootName = unless(root.Take().Take("SHORT-NAME").String(), s.RootShort())
	}
	mapped, used := map[string]bool{}, map[string]bool{}
	for _, group := range n.Take("MAPPINGS").All() {
		for _, mapping := range group.Take("SW-MAPPINGS").All() {
			ecu := r.ref(mapping, "ECU-INSTANCE-REF", swc.KindECU)
			for _, iref := range mapping.Take("COMPONENT-IREFS").All() {
				m := &swc.Mapping{Instance: r.instancePath(s, iref), ECU: ecu}
				if m.Instance == "" || ecu == "" || mapped[m.Instance] {
					continue
				}
				iref.Take()
				m.Name = unless(mapping.Take().Take("SHORT-NAME").String(), m.Short())
				if s.Mappings == nil {
					s.MappingName = unless(group.Name(), s.MappingShort())
				}
				group.Take().TakeIf("SHORT-NAME", s.MappingShort())
				s.Mappings = append(s.Mappings, m)
				mapped[m.Instance] = true
				used[ecu] = true
			}
		}
	}
	for _, element := range n.Take("FIBEX-ELEMENTS").All() {
		if ecu := r.ref(element, "FIBEX-ELEMENT-REF", swc.KindECU); ecu != "" {
			element.Take()
			if !used[ecu] {
				s.ECUs = append(s.ECUs, ecu)
				used[ecu] = true
			}
		}
	}
	slices.Sort(s.ECUs)
}

// instancePath reads the names of instances from the system's root down.
func (r *importer) instancePath(s *swc.System, iref *node) string {
	var names []string
	c := r.model.Component(s.Root)
	iref.Take("CONTEXT-COMPOSITION-REF")
	for _, ref := range iref.All() {
		if ref.Tag == "CONTEXT-COMPOSITION-REF" {
			continue
		}
		if c == nil {
			return ""
		}
		instance := swc.Lookup(r.model, c.Instances, below(ref, c.Path()))
		if instance == nil {
			return ""
		}
		names = append(names, instance.Name)
		c = r.model.Component(instance.Type)
	}
	return strings.Join(names, ".")
}
