package writer

import (
	"cmp"
	"fmt"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

func modeGroup(g *swc.ModeGroup) []*node {
	return []*node{
		category(g.Category()),
		when(g.Initial != "", arxml.Ref("INITIAL-MODE-REF", "MODE-DECLARATION", g.Path()+"/"+g.Initial)),
		list("MODE-DECLARATIONS", g.Modes, func(m *swc.Mode) *node {
			return member("MODE-DECLARATION", &m.Member, number("VALUE", m.Value))
		}),
		number("ON-TRANSITION-VALUE", g.Transition),
	}
}

func (w *Writer) portInterface(i *swc.Interface) []*node {
	service := flag("IS-SERVICE", i.Service)
	switch i.Type {
	case swc.ModeSwitch:
		group := w.ref("TYPE-TREF", swc.KindModeGroup, i.Group)
		return []*node{service, arxml.Named("MODE-GROUP", i.GroupName(), group)}
	case swc.ClientServer:
		return []*node{service,
			list("OPERATIONS", i.Operations, func(op *swc.Operation) *node { return w.operation(i, op) }),
			list("POSSIBLE-ERRORS", i.Errors, func(e *swc.Error) *node {
				return member("APPLICATION-ERROR", &e.Member, arxml.Leaf("ERROR-CODE", fmt.Sprint(e.Code)))
			}),
		}
	}
	return []*node{service, list(swc.MemberLists.Tag(i.Type), i.Elements, func(p *swc.Prototype) *node {
		return w.prototype(swc.MemberTags.Tag(i.Type), p)
	})}
}

func (w *Writer) operation(i *swc.Interface, op *swc.Operation) *node {
	return member("CLIENT-SERVER-OPERATION", &op.Member,
		list("ARGUMENTS", op.Arguments, func(p *swc.Prototype) *node {
			direction := arxml.Leaf("DIRECTION", swc.Directions.Tag(p.Direction))
			return w.prototype("ARGUMENT-DATA-PROTOTYPE", p).Add(direction)
		}),
		list("POSSIBLE-ERROR-REFS", op.Errors, func(name string) *node {
			return w.memberRef("POSSIBLE-ERROR-REF", "APPLICATION-ERROR", i, name)
		}))
}

func (w *Writer) prototype(tag string, p *swc.Prototype) *node {
	return member(tag, &p.Member,
		dataProps(calibration(p.Calibration), when(p.Queued, arxml.Leaf("SW-IMPL-POLICY", "QUEUED"))),
		w.ref("TYPE-TREF", swc.KindImplementation, p.Type), w.value("INIT-VALUE", p.Init, w.model.FormOf(p.Type)))
}

func (w *Writer) port(p *swc.Port) *node {
	n := member(p.Tag(), &p.Member,
		w.comSpecs("PROVIDED-COM-SPECS", p, true), w.comSpecs("REQUIRED-COM-SPECS", p, false))
	return n.Add(w.ref(swc.InterfaceRefs.Tag(p.Tag()), swc.KindInterface, cmp.Or(p.Provides, p.Requires)))
}

func (w *Writer) comSpecs(tag string, p *swc.Port, provided bool) *node {
	i := w.model.InterfaceOf(p)
	if i == nil || !p.Has(provided) {
		return nil
	}
	if s := p.ModeSpec; s != nil {
		enhanced := flag("ENHANCED-MODE-API", s.Enhanced)
		group := w.interfaceMember("MODE-GROUP-REF", p, i.GroupName())
		spec := arxml.New("MODE-SWITCH-SENDER-COM-SPEC", enhanced, group, number("QUEUE-LENGTH", s.QueueLength))
		if !provided {
			asynchronous := flag("SUPPORTS-ASYNCHRONOUS-MODE-SWITCH", s.Asynchronous)
			spec = arxml.New("MODE-SWITCH-RECEIVER-COM-SPEC", enhanced, group, asynchronous)
		}
		return arxml.New(tag, spec.Keeps(s.Side(provided)))
	}
	return list(tag, p.ComSpecs, func(s *swc.ComSpec) *node {
		return w.comSpec(p, i, s, provided).Keeps(s.Side(provided))
	})
}

func (w *Writer) comSpec(p *swc.Port, i *swc.Interface, s *swc.ComSpec, provided bool) *node {
	side := func(ifProvided, ifRequired string) string {
		if provided {
			return ifProvided
		}
		return ifRequired
	}
	target := func(tag string) *node { return w.interfaceMember(tag, p, s.Name) }
	form := w.model.ElementForm(i, s.Name)
	queue := number("QUEUE-LENGTH", s.QueueLength)
	suffix := side("PROVIDE", "REQUIRE") + "-COM-SPEC"
	switch i.Type {
	case swc.ClientServer:
		return arxml.New(side("SERVER", "CLIENT")+"-COM-SPEC", target("OPERATION-REF"), when(provided, queue))
	case swc.Parameter:
		return arxml.New("PARAMETER-"+suffix, w.value("INIT-VALUE", s.Init, form), target("PARAMETER-REF"))
	case swc.NvData:
		init := w.value(side("RAM-BLOCK-", "")+"INIT-VALUE", s.Init, form)
		return arxml.New("NV-"+suffix, init, target("VARIABLE-REF"))
	}
	n := arxml.New("QUEUED-"+side("SENDER", "RECEIVER")+"-COM-SPEC",
		target("DATA-ELEMENT-REF"),
		arxml.Leaf("HANDLE-OUT-OF-RANGE", "NONE"),
		when(provided, arxml.List("TRANSMISSION-ACKNOWLEDGE", number("TIMEOUT", s.AckTimeout))),
		flag("USES-END-TO-END-PROTECTION", s.EndToEnd))
	if i.Queued(s.Name) || i.External && s.QueueLength != "" {
		return n.Add(when(!provided, queue))
	}
	n.Tag = "NON" + n.Tag
	if !provided {
		n.Add(number("ALIVE-TIMEOUT", cmp.Or(s.AliveTimeout, "0")), flag("ENABLE-UPDATE", s.EnableUpdate),
			flag("HANDLE-NEVER-RECEIVED", s.NeverReceived), arxml.Leaf("HANDLE-TIMEOUT-TYPE", "NONE"))
	}
	return n.Add(w.value("INIT-VALUE", s.Init, form))
}

// interfaceMember refers to a member of a port's interface.
func (w *Writer) interfaceMember(tag string, p *swc.Port, name string) *node {
	i := w.model.InterfaceOf(p)
	if i == nil {
		return nil
	}
	return w.memberRef(tag, swc.MemberTags.Tag(i.Type), i, name)
}

func (w *Writer) portRef(tag string, c *swc.Component, p *swc.Port) *node {
	if p == nil {
		return nil
	}
	return w.memberRef(tag, p.Tag(), c, p.Name)
}
