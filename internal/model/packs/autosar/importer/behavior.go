package importer

import (
	"cmp"
	"path"
	"reflect"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
	"wicket.example/wicket/internal/model/packs/autosar/writer"
)

func (r *importer) component(c *swc.Component, n *node) {
	c.Ports = members(n.Take("PORTS"), r.port)
	r.mappingSets(c, n)
	if c.Kind == swc.KindComposition {
		c.Instances = members(n.Take("COMPONENTS"), func(m swc.Member, n *node) *swc.Instance {
			if name := r.ref(n, "TYPE-TREF", swc.KindComponent, swc.KindComposition); name != "" {
				return &swc.Instance{Member: m, Type: name}
			}
			return nil
		})
		return
	}
	if !c.CanBehave() {
		return
	}
	if symbol := n.Child("SYMBOL-PROPS", "SYMBOL").String(); symbol != "" {
		c.Symbol = n.Take("SYMBOL-PROPS", "SYMBOL").String()
		n.Child("SYMBOL-PROPS").TakeIf("SHORT-NAME", symbol)
	}
	if b := n.Take("INTERNAL-BEHAVIORS", "SWC-INTERNAL-BEHAVIOR"); b != nil {
		name := b.Take("SHORT-NAME").String()
		behavior{r, c, c.Path() + "/" + name, map[string]string{}}.read(b)
		if name != c.BehaviorName() || !c.HasBehavior() {
			c.Behavior = name
		}
	}
}

func (r *importer) mappingSets(c *swc.Component, n *node) {
	for _, ref := range n.Take("DATA-TYPE-MAPPING-REFS").All() {
		d := r.at(ref.Text, ref.Attr("DEST"), swc.KindMappingSet)
		if d != nil && !slices.Contains(c.MappingSets, d.Head().Name) {
			c.MappingSets = append(c.MappingSets, d.Head().Name)
			ref.Take()
		}
	}
}

func implementation(c *swc.Component, folder string, n *node) {
	n.Take().Take("BEHAVIOR-REF")
	usual := c.Implemented()
	languages := swc.Vocabulary{{Tag: "C"}, {Word: "CPP", Tag: "CPP"}, {Word: "JAVA", Tag: "JAVA"}}
	i := swc.Implementation{
		Name:     unless(n.Take("SHORT-NAME").String(), usual.Name),
		Package:  unless(folder, usual.Package),
		UUID:     n.TakeAttr("UUID"),
		Language: word(n, "PROGRAMMING-LANGUAGE", languages),
		Version:  n.Take("SW-VERSION").String(),
		Vendor:   natural(n, "VENDOR-ID"),
	}
	code := n.Child("CODE-DESCRIPTORS")
	if code != nil && arxml.Equal(code, writer.Implementation(c).Child("CODE-DESCRIPTORS")) {
		code.Walk(func(n *node) { n.Take() })
	}
	if !reflect.ValueOf(i).IsZero() {
		c.Implementation = &i
	}
}

type behavior struct {
	*importer
	c      *swc.Component
	path   string
	points map[string]string // "port.operation" by the path of an asynchronous call or its result
}

func (b behavior) read(n *node) {
	c := b.c
	b.mappingSets(c, n)
	c.Multiple = flag(n, "SUPPORTS-MULTIPLE-INSTANTIATION")
	n.TakeIf("HANDLE-TERMINATION-AND-RESTART", "NO-SUPPORT")
	c.ExclusiveAreas = members(n.Take("EXCLUSIVE-AREAS"), func(m swc.Member, _ *node) *swc.Member { return &m })
	c.Variables, c.Parameters = b.locals(n, swc.VariableLists), b.locals(n, swc.ParameterLists)
	var nodes []*node
	c.Runnables = members(n.Take("RUNNABLES"), func(m swc.Member, n *node) *swc.Runnable {
		nodes = append(nodes, n)
		r := &swc.Runnable{
			Member:      m,
			MinInterval: unless(nonNegative(n, "MINIMUM-START-INTERVAL"), "0"),
			Concurrent:  flag(n, "CAN-BE-INVOKED-CONCURRENTLY"),
		}
		r.Symbol = unless(n.Take("SYMBOL").String(), c.SymbolOf(r))
		r.Locks, r.RunsIn = b.areas(n, "CAN-ENTER"), b.areas(n, "RUNS-INSIDE")
		return r
	})
	// One access at a time, since a result refers to a call in any runnable.
	for _, access := range swc.Accesses {
		for i, r := range c.Runnables {
			seen := map[string]bool{"": true}
			for _, point := range slices.Concat(nodes[i].Take(access.Tag).All(), nodes[i].Take(access.LocalTag).All()) {
				if to := b.accessed(access, point); !seen[to] {
					seen[to] = true
					b.point(r, access, to, point)
				}
			}
		}
	}
	members(n.Take("EVENTS"), b.event)
}

func (b behavior) locals(n *node, lists swc.Vocabulary) (all []*swc.Prototype) {
	for _, list := range lists[1:] {
		all = append(all, members(n.Take(list.Tag), func(m swc.Member, n *node) *swc.Prototype {
			if swc.Find(all, m.Name) != nil {
				return nil
			}
			p := b.prototype(m, n)
			p.Scope, _ = lists.Word(list.Tag)
			return p
		})...)
	}
	return all
}

func (b behavior) areas(n *node, role string) (names []string) {
	refs := slices.Clone(n.Take(role + "-EXCLUSIVE-AREA-REFS").All())
	for _, conditional := range n.Take(role + "S").All() { // since R22-11
		refs = append(refs, conditional.Take().Child("EXCLUSIVE-AREA-REF"))
	}
	for _, ref := range refs {
		name := path.Base(ref.String())
		if swc.Find(b.c.ExclusiveAreas, name) != nil && !slices.Contains(names, name) && below(ref, b.path) != "" {
			names = append(names, name)
		}
	}
	return names
}

// iref reads a port and a member of its interface, whatever their tags, as "port.member".
func (b behavior) iref(n *node, types ...string) string {
	if len(n.Take().All()) != 2 {
		return ""
	}
	port := swc.Lookup(b.model, b.c.Ports, below(n.Children[0], b.c.Path()))
	i := b.model.InterfaceOf(port)
	if name := memberOf(i, n.Children[1]); name != "" && slices.Contains(types, i.Type) {
		return port.Name + "." + name
	}
	return ""
}

func (b behavior) point(r *swc.Runnable, access swc.Access, to string, n *node) {
	*access.Of(r) = append(*access.Of(r), to)
	name := n.Take().Take("SHORT-NAME").String()
	p := swc.Point{Access: access.Field, To: to, Timeout: unless(nonNegative(n, "TIMEOUT"), "0")}
	if name != "" {
		p.UUID = n.TakeAttr("UUID")
	}
	p.Name = unless(name, p.Short())
	if p.Name != "" || p.Timeout != "" || p.UUID != "" {
		r.Points = append(r.Points, &p)
	}
	if access.Field == "callsAsync" || access.Field == "results" {
		b.points[b.path+"/"+r.Name+"/"+name] = to
	}
}

func (b behavior) accessed(access swc.Access, n *node) string {
	data := func(kind string, locals []*swc.Prototype) string {
		target := n.Take("ACCESSED-" + kind)
		if name := below(target.Child("LOCAL-"+kind+"-REF"), b.path); swc.Find(locals, name) != nil {
			return name
		}
		return b.iref(target.Child("AUTOSAR-"+kind+"-IREF"), access.Types...)
	}
	switch access.Field {
	case "calls", "callsAsync":
		if (access.Field == "callsAsync") != (n.Tag == "ASYNCHRONOUS-SERVER-CALL-POINT") {
			return ""
		}
		return b.iref(n.Child("OPERATION-IREF"), swc.ClientServer)
	case "results":
		return b.points[n.Take("ASYNCHRONOUS-SERVER-CALL-POINT-REF").String()]
	case "parameters":
		return data("PARAMETER", b.c.Parameters)
	case "modes", "switches":
		group := n.Take("MODE-GROUP-IREF")
		if access.Field == "modes" {
			group = first(group)
		}
		port, _, _ := strings.Cut(b.iref(group, swc.ModeSwitch), ".")
		return port
	case "reads", "writes":
		return data("VARIABLE", b.c.Variables)
	}
	return data("VARIABLE", nil)
}

// event adds an event to the runnable that it starts.
func (b behavior) event(m swc.Member, n *node) *swc.Event {
	r := swc.Lookup(b.model, b.c.Runnables, below(n.Child("START-ON-EVENT-REF"), b.path))
	e := &swc.Event{}
	switch field, _ := swc.EventTags.Word(n.Tag); field {
	case "period":
		e.Period = number(n, "PERIOD")
	case "init":
		e.Init = true
	case "background":
		e.Background = true
	case "data":
		e.Data = b.iref(n.Child("DATA-IREF"), swc.SenderReceiver, swc.NvData)
	case "dataError":
		e.DataError = b.iref(n.Child("DATA-IREF"), swc.SenderReceiver)
	case "operation":
		e.Operation = b.iref(n.Child("OPERATION-IREF"), swc.ClientServer)
	case "returns":
		e.Returns = b.points[n.Take("EVENT-SOURCE-REF").String()]
	case "entry":
		b.modeEvent(e, n)
	}
	if r == nil || len(e.Causes()) == 0 {
		return nil
	}
	for _, iref := range n.Take("DISABLED-MODE-IREFS").All() {
		if mode := b.mode(iref); mode != "" && !slices.Contains(e.DisabledIn, mode) {
			e.DisabledIn = append(e.DisabledIn, mode)
			iref.Take()
		}
	}
	r.Events = append(r.Events, e)
	m.Name = unless(m.Name, r.EventName(len(r.Events)-1))
	e.Member = m
	return e
}

func (b behavior) modeEvent(e *swc.Event, n *node) {
	var modes []string
	for _, iref := range n.Take("MODE-IREFS").All() {
		modes = append(modes, b.mode(iref.Take()))
	}
	switch activation := n.Take("ACTIVATION").String(); {
	case slices.Contains(modes, ""):
	case activation == "ON-ENTRY" && len(modes) == 1:
		e.Entry = modes[0]
	case activation == "ON-EXIT" && len(modes) == 1:
		e.Exit = modes[0]
	case activation == "ON-TRANSITION" && len(modes) == 2:
		e.Exit, e.Entry = modes[0], modes[1]
	}
}

// mode reads "port.mode". It teaches an external interface its group.
func (b behavior) mode(n *node) string {
	port := swc.Lookup(b.model, b.c.Ports, below(n.Child("CONTEXT-PORT-REF"), b.c.Path()))
	i := b.model.InterfaceOf(port)
	ref := n.Child("TARGET-MODE-DECLARATION-REF")
	if memberOf(i, n.Child("CONTEXT-MODE-DECLARATION-GROUP-PROTOTYPE-REF")) == "" || i.Type != swc.ModeSwitch {
		return ""
	}
	g, _ := b.at(path.Dir(ref.String()), "MODE-DECLARATION-GROUP", swc.KindModeGroup).(*swc.ModeGroup)
	if g != nil && i.External {
		i.Group = cmp.Or(i.Group, g.Name)
	}
	if g == nil || g != b.model.ModeGroup(i.Group) {
		return ""
	}
	name := below(ref, g.Path())
	if name == "" || !g.External && swc.Find(g.Modes, name) == nil {
		return ""
	}
	return port.Name + "." + name
}
