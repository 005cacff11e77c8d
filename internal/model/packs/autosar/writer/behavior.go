package writer

import (
	"cmp"
	"slices"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

func (w *Writer) component(c *swc.Component) []*node {
	ports := list("PORTS", c.Ports, w.port)
	setRef := func(name string) *node { return w.ref("DATA-TYPE-MAPPING-REF", swc.KindMappingSet, name) }
	sets := list("DATA-TYPE-MAPPING-REFS", c.MappingSets, setRef)
	switch {
	case c.Kind == swc.KindComposition:
		return []*node{ports, w.instances(c), w.connectors(c), sets}
	case c.Type == swc.Parameter:
		return []*node{ports, sets}
	}
	var behaviors *node
	if c.HasBehavior() {
		behaviors = arxml.New("INTERNAL-BEHAVIORS", behavior{w, c, c.Path() + "/" + c.BehaviorName()}.write(sets))
	}
	symbol := when(c.Symbol != "", arxml.Named("SYMBOL-PROPS", c.Symbol, arxml.Leaf("SYMBOL", c.Symbol)))
	return []*node{ports, behaviors, symbol}
}

// Implementation returns the description of a component's code, which RTE
// generators ask for.
func Implementation(c *swc.Component) *arxml.Node {
	i := c.Implemented()
	code := arxml.Named("CODE", "Source", arxml.New("ARTIFACT-DESCRIPTORS",
		arxml.New("AUTOSAR-ENGINEERING-OBJECT", arxml.Leaf("SHORT-LABEL", "Source"), category("SWSRC"))))
	n := arxml.Named("SWC-IMPLEMENTATION", i.Name, arxml.New("CODE-DESCRIPTORS", code),
		arxml.Leaf("PROGRAMMING-LANGUAGE", cmp.Or(i.Language, "C")),
		arxml.Leaf("SW-VERSION", i.Version), number("VENDOR-ID", i.Vendor),
		arxml.Ref("BEHAVIOR-REF", "SWC-INTERNAL-BEHAVIOR", c.Path()+"/"+c.BehaviorName())).With("UUID", i.UUID)
	if c.Implementation != nil {
		n.Keeps(&c.Implementation.Kept)
	}
	return n
}

type behavior struct {
	*Writer
	c    *swc.Component
	path string
}

func (b behavior) write(sets *node) *node {
	locals := func(all []*swc.Prototype, lists swc.Vocabulary, tag, scope string) *node {
		return list(lists.Tag(scope), all, func(p *swc.Prototype) *node {
			if lists.Tag(p.Scope) != lists.Tag(scope) {
				return nil
			}
			return b.prototype(tag, p)
		})
	}
	variables := func(scope string) *node {
		return locals(b.c.Variables, swc.VariableLists, "VARIABLE-DATA-PROTOTYPE", scope)
	}
	parameters := func(scope string) *node {
		return locals(b.c.Parameters, swc.ParameterLists, "PARAMETER-DATA-PROTOTYPE", scope)
	}
	var events []*node
	for _, r := range b.c.Runnables {
		for i := range r.Events {
			events = append(events, b.event(r, i))
		}
	}
	return arxml.Named("SWC-INTERNAL-BEHAVIOR", b.c.BehaviorName(),
		parameters("constant"), sets,
		list("EXCLUSIVE-AREAS", b.c.ExclusiveAreas, func(m *swc.Member) *node { return member("EXCLUSIVE-AREA", m) }),
		variables("static"), variables("perInstance"), arxml.List("EVENTS", events...), variables("explicit"),
		arxml.Leaf("HANDLE-TERMINATION-AND-RESTART", "NO-SUPPORT"), variables("implicit"), parameters("perInstance"),
		list("RUNNABLES", b.c.Runnables, b.runnable), parameters("shared"),
		flag("SUPPORTS-MULTIPLE-INSTANTIATION", b.c.Multiple))
}

func (b behavior) event(r *swc.Runnable, index int) *node {
	e := r.Events[index]
	causes := e.Causes()
	if len(causes) == 0 {
		return nil
	}
	n := memberNamed(swc.EventTags.Tag(causes[0].Field), r.EventName(index), &e.Member,
		list("DISABLED-MODE-IREFS", e.DisabledIn, func(ref string) *node { return b.mode("DISABLED-MODE-IREF", ref) }),
		arxml.Ref("START-ON-EVENT-REF", "RUNNABLE-ENTITY", b.path+"/"+r.Name))
	switch cause := causes[0]; cause.Field {
	case "period":
		n.Add(number("PERIOD", e.Period))
	case "data", "dataError":
		n.Add(b.iref("DATA-IREF", "CONTEXT-R-PORT-REF", "TARGET-DATA-ELEMENT-REF", cause.Value))
	case "operation":
		n.Add(b.iref("OPERATION-IREF", "CONTEXT-P-PORT-REF", "TARGET-PROVIDED-OPERATION-REF", cause.Value))
	case "returns":
		n.Add(b.pointRef("EVENT-SOURCE-REF", "ASYNCHRONOUS-SERVER-CALL-RESULT-POINT", "results", cause.Value, r))
	case "exit", "entry":
		activation := "ON-TRANSITION"
		if e.Exit == "" {
			activation = "ON-ENTRY"
		} else if e.Entry == "" {
			activation = "ON-EXIT"
		}
		n.Add(
			arxml.Leaf("ACTIVATION", activation),
			arxml.List("MODE-IREFS", b.mode("MODE-IREF", e.Exit), b.mode("MODE-IREF", e.Entry)),
		)
	}
	return n
}

// iref refers to "port.member".
func (b behavior) iref(tag, portTag, memberTag, ref string) *node {
	port, name := b.model.Split(b.c, ref)
	return arxml.List(tag, b.portRef(portTag, b.c, port), b.interfaceMember(memberTag, port, name))
}

// mode refers to "port.mode".
func (b behavior) mode(tag, ref string) *node {
	port, name := b.model.Split(b.c, ref)
	i := b.model.InterfaceOf(port)
	if i == nil || b.model.ModeGroup(i.Group) == nil {
		return nil
	}
	return arxml.New(tag, b.portRef("CONTEXT-PORT-REF", b.c, port),
		b.interfaceMember("CONTEXT-MODE-DECLARATION-GROUP-PROTOTYPE-REF", port, i.GroupName()),
		b.memberRef("TARGET-MODE-DECLARATION-REF", "MODE-DECLARATION", b.model.ModeGroup(i.Group), name))
}

// pointRef refers to an access point, by preference one of the runnable near.
func (b behavior) pointRef(tag, dest, access, to string, near *swc.Runnable) *node {
	for _, r := range append([]*swc.Runnable{near}, b.c.Runnables...) {
		if slices.Contains(*swc.AccessNamed(access).Of(r), to) {
			return arxml.Ref(tag, dest, b.path+"/"+r.Name+"/"+b.model.Point(r, access, to).Short())
		}
	}
	return nil
}

//nolint:misspell // the schema has three S's
func (b behavior) runnable(r *swc.Runnable) *node {
	points := map[string][]*node{}
	for _, access := range swc.Accesses {
		for _, to := range *access.Of(r) {
			tag := access.Tag
			if access.Local(to) {
				tag = cmp.Or(access.LocalTag, tag)
			}
			p := b.model.Point(r, access.Field, to)
			n := b.point(r, access, p).Keeps(&p.Kept)
			if n.Name() != "" { // what has no name can have no UUID
				n.With("UUID", p.UUID)
			}
			points[tag] = append(points[tag], n)
		}
	}
	areas := func(tag string, names []string) *node {
		areaRef := func(name string) *node { return arxml.Ref(tag, "EXCLUSIVE-AREA", b.path+"/"+name) }
		return list(tag+"S", names, areaRef)
	}
	of := func(tag string) *node { return arxml.List(tag, points[tag]...) }
	return member("RUNNABLE-ENTITY", &r.Member,
		areas("CAN-ENTER-EXCLUSIVE-AREA-REF", r.Locks),
		number("MINIMUM-START-INTERVAL", cmp.Or(r.MinInterval, "0")),
		areas("RUNS-INSIDE-EXCLUSIVE-AREA-REF", r.RunsIn),
		of("ASYNCHRONOUS-SERVER-CALL-RESULT-POINTS"),
		flag("CAN-BE-INVOKED-CONCURRENTLY", r.Concurrent),
		of("DATA-READ-ACCESSS"),
		of("DATA-RECEIVE-POINT-BY-ARGUMENTS"),
		of("DATA-RECEIVE-POINT-BY-VALUES"),
		of("DATA-SEND-POINTS"),
		of("DATA-WRITE-ACCESSS"),
		of("MODE-ACCESS-POINTS"),
		of("MODE-SWITCH-POINTS"),
		of("PARAMETER-ACCESSS"),
		of("READ-LOCAL-VARIABLES"),
		of("SERVER-CALL-POINTS"),
		arxml.Leaf("SYMBOL", b.c.SymbolOf(r)),
		of("WRITTEN-LOCAL-VARIABLES"),
	)
}

func (b behavior) point(r *swc.Runnable, access swc.Access, p *swc.Point) *node {
	data := func(kind string) *node {
		if access.Local(p.To) {
			return arxml.New("ACCESSED-"+kind, arxml.Ref("LOCAL-"+kind+"-REF", kind+"-DATA-PROTOTYPE", b.path+"/"+p.To))
		}
		target := b.iref("AUTOSAR-"+kind+"-IREF", "PORT-PROTOTYPE-REF", "TARGET-DATA-PROTOTYPE-REF", p.To)
		return arxml.New("ACCESSED-"+kind, target)
	}
	call := func(tag string) *node {
		operation := b.iref("OPERATION-IREF", "CONTEXT-R-PORT-REF", "TARGET-REQUIRED-OPERATION-REF", p.To)
		return arxml.Named(tag, p.Short(), operation, number("TIMEOUT", cmp.Or(p.Timeout, "0")))
	}
	switch access.Field {
	case "calls":
		return call("SYNCHRONOUS-SERVER-CALL-POINT")
	case "callsAsync":
		return call("ASYNCHRONOUS-SERVER-CALL-POINT")
	case "results":
		return arxml.Named("ASYNCHRONOUS-SERVER-CALL-RESULT-POINT", p.Short(),
			b.pointRef("ASYNCHRONOUS-SERVER-CALL-POINT-REF", "ASYNCHRONOUS-SERVER-CALL-POINT", "callsAsync", p.To, r))
	case "parameters":
		return arxml.Named("PARAMETER-ACCESS", p.Short(), data("PARAMETER"))
	case "modes", "switches":
		return b.modePoint(p)
	}
	return arxml.Named("VARIABLE-ACCESS", p.Short(), data("VARIABLE"))
}

func (b behavior) modePoint(p *swc.Point) *node {
	port := swc.Lookup(b.model, b.c.Ports, p.To)
	i := b.model.InterfaceOf(port)
	if i == nil {
		return nil
	}
	ref := p.To + "." + i.GroupName()
	if p.Access == "switches" {
		group := b.iref("MODE-GROUP-IREF", "CONTEXT-P-PORT-REF", "TARGET-MODE-GROUP-REF", ref)
		return arxml.Named("MODE-SWITCH-POINT", p.Short(), group)
	}
	side := "R"
	if port.Requires == "" {
		side = "P"
	}
	tag := side + "-MODE-GROUP-IN-ATOMIC-SWC-INSTANCE-REF"
	group := b.iref(tag, "CONTEXT-"+side+"-PORT-REF", "TARGET-MODE-GROUP-REF", ref)
	return arxml.New("MODE-ACCESS-POINT", arxml.New("MODE-GROUP-IREF", group))
}
