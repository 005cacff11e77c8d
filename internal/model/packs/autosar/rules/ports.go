package rules

import (
	"slices"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

func (c *checker) portInterface(i *swc.Interface) {
	check := func(field string, given, suits bool) {
		if given && !suits {
			c.fail("shape", "/"+field, "a %s interface has no %s", i.Type, field).
				hint("remove that, or change the type")
		}
	}
	check("elements", len(i.Elements) > 0, i.Type != swc.ClientServer && i.Type != swc.ModeSwitch)
	check("operations", len(i.Operations) > 0, i.Type == swc.ClientServer)
	check("errors", len(i.Errors) > 0, i.Type == swc.ClientServer)
	check("group", i.Group != "", i.Type == swc.ModeSwitch)
	check("prototype", i.Prototype != "", i.Type == swc.ModeSwitch)
	if i.Type == swc.ModeSwitch && i.Group == "" {
		c.fail("shape", "", "a modeSwitch interface needs a mode group").hint("set group")
	}
	for _, e := range i.Elements {
		if e.Queued && i.Type != swc.SenderReceiver || i.Type == swc.Trigger && (e.Type != "" || e.Init != nil) {
			c.fail("shape", "/elements/"+e.Name,
				"only senderReceiver elements are queued, and a trigger has only a name").
				hint("remove the field")
		}
	}
	if i.Type != swc.Trigger {
		c.typed("/elements", i.Elements)
	}
	for _, op := range i.Operations {
		c.typed("/operations/"+op.Name+"/arguments", op.Arguments)
	}
}

func (c *checker) typed(at string, list []*swc.Prototype) {
	for _, p := range list {
		if p.Type == "" {
			c.fail("shape", at+"/"+p.Name, "it has no type").
				hint("set type to an applicationType or implementationType")
		}
	}
}

func (c *checker) ports(d *swc.Component) {
	for _, p := range d.Ports {
		at := "/ports/" + p.Name
		i := c.InterfaceOf(p)
		switch {
		case p.Provides == "" && p.Requires == "":
			c.fail("shape", at, "the port has no interface").hint("set provides or requires")
		case p.Provides != "" && p.Requires != "" && c.Interface(p.Provides) != c.Interface(p.Requires):
			c.fail("shape", at, "a port that provides and requires has one interface").
				hint("name the same in both, or make two ports")
		case i == nil:
		case d.Type == swc.Parameter && (p.Requires != "" || i.Type != swc.Parameter):
			c.fail("shape", at, "a parameter component only provides parameter interfaces").
				hint("remove the port, or change the component's type")
		default:
			c.comSpecs(d, p, i)
		}
	}
}

func (c *checker) comSpecs(d *swc.Component, p *swc.Port, i *swc.Interface) {
	at := "/ports/" + p.Name
	s := p.ModeSpec
	onWrongSide := s != nil && (s.QueueLength != "" && p.Provides == "" || s.Asynchronous && p.Requires == "")
	if s != nil && i.Type != swc.ModeSwitch || onWrongSide {
		c.fail("com-spec", at+"/modeSpec",
			"modeSpec is for mode ports: queueLength where provided, asynchronous where required").
			hint("remove what does not suit")
	}
	if len(p.ComSpecs) > 0 && (i.Type == swc.ModeSwitch || i.Type == swc.Trigger) {
		c.fail("com-spec", at+"/comSpecs", "a %s port has no comSpecs", i.Type).hint("remove them")
		return
	}
	for _, s := range p.ComSpecs {
		if i.External { // nothing else has seen its members' names
			c.name(nil, at+"/comSpecs/"+swc.Step(s.Name), s.Name)
		}
		data := i.Type == swc.SenderReceiver
		queued := i.Queued(s.Name) || i.External && data && s.QueueLength != ""
		receiver := data && !queued && p.Requires != ""
		hasQueue := queued && p.Requires != "" || i.Type == swc.ClientServer && p.Provides != ""
		check := func(field string, given, suits bool, what string) {
			if given && !suits {
				c.fail("com-spec", at+"/comSpecs/"+s.Name+"/"+field, "%s is only for %s", field, what).hint("remove it")
			}
		}
		const unqueued = "data that is not queued"
		check("init", s.Init != nil, !queued && i.Type != swc.ClientServer, unqueued)
		check("aliveTimeout", s.AliveTimeout != "", receiver, "a receiver of "+unqueued)
		check("enableUpdate", s.EnableUpdate, receiver, "a receiver of "+unqueued)
		check("neverReceived", s.NeverReceived, receiver, "a receiver of "+unqueued)
		check("queueLength", s.QueueLength != "", hasQueue, "a server or a receiver of queued data")
		check("ackTimeout", s.AckTimeout != "", data && p.Provides != "", "a sender")
		check("endToEnd", s.EndToEnd, data, "a sender or receiver")
	}
	for _, e := range i.Elements {
		s := swc.Find(p.ComSpecs, e.Name)
		isZero := s != nil && s.QueueLength == "0"
		isUnset := s == nil || s.QueueLength == ""
		if e.Queued && p.Requires != "" && (isZero || isUnset && d.Kind == swc.KindComponent) {
			c.fail("com-spec", at, "%s is queued, so its receiver needs a queue", e.Name).
				hint("add {name: %s, queueLength: N} to comSpecs, with N of 1 or more", e.Name)
		}
	}
}

// mappedTypes checks that each application type that a component uses has one implementation.
func (c *checker) mappedTypes(d *swc.Component) {
	seen := map[*swc.DataType]bool{}
	check := func(at string, prototypes ...*swc.Prototype) {
		for _, p := range prototypes {
			t := c.Type(p.Type)
			if t == nil || t.Kind != swc.KindApplication || seen[t] {
				continue
			}
			seen[t] = true
			switch names, complete := c.implementations(d, t); {
			case len(names) > 1:
				c.fail("type-mapping", "/mappingSets", "%s is mapped to both %s and %s", t.Name, names[0], names[1]).
					hint("keep one of them in this component's mapping sets")
			case len(names) == 0 && complete:
				// A component that is only its ports generates no code yet.
				c.fail("type-mapping", at, "none of the component's mapping sets has %s", t.Name).
					hint("%s", c.mappingAdvice(t)).warnIf(!d.HasBehavior() && d.Type != swc.Parameter)
			}
		}
	}
	for _, p := range d.Ports {
		if i := c.InterfaceOf(p); i != nil {
			check("/ports/"+p.Name, i.Elements...)
			for _, op := range i.Operations {
				check("/ports/"+p.Name, op.Arguments...)
			}
		}
	}
	check("/variables", d.Variables...)
	check("/parameters", d.Parameters...)
}

func (c *checker) mappingAdvice(t *swc.DataType) string {
	if i := slices.IndexFunc(c.sets, func(s *swc.MappingSet) bool { return c.pairs(s)[t] != "" }); i >= 0 {
		return "add " + c.sets[i].Name + " to mappingSets"
	}
	return "add {application: " + t.Name + ", implementation: …} to a mapping set, and that to mappingSets"
}
