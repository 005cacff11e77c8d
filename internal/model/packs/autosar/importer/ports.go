package importer

import (
	"cmp"
	"path"
	"reflect"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

func modeGroup(g *swc.ModeGroup, n *node) {
	g.Modes = members(n.Take("MODE-DECLARATIONS"), func(m swc.Member, n *node) *swc.Mode {
		return &swc.Mode{Member: m, Value: natural(n, "VALUE")}
	})
	if ref := n.Child("INITIAL-MODE-REF"); swc.Find(g.Modes, path.Base(ref.String())) != nil {
		g.Initial = below(ref, g.Path())
	}
	g.Transition = natural(n, "ON-TRANSITION-VALUE")
	n.TakeIf("CATEGORY", g.Category())
}

func (r *importer) portInterface(i *swc.Interface, n *node) {
	i.Service = flag(n, "IS-SERVICE")
	switch i.Type {
	case swc.ModeSwitch:
		group := n.Take("MODE-GROUP")
		i.Prototype = unless(group.Take("SHORT-NAME").String(), i.GroupName())
		i.Group = r.ref(group, "TYPE-TREF", swc.KindModeGroup)
	case swc.ClientServer:
		i.Errors = members(n.Take("POSSIBLE-ERRORS"), func(m swc.Member, n *node) *swc.Error {
			return &swc.Error{Member: m, Code: swc.Code(count(n, "ERROR-CODE"))}
		})
		i.Operations = members(n.Take("OPERATIONS"), func(m swc.Member, n *node) *swc.Operation {
			op := &swc.Operation{Member: m, Arguments: members(n.Take("ARGUMENTS"), r.prototype)}
			for _, ref := range n.Take("POSSIBLE-ERROR-REFS").All() {
				name := path.Base(ref.Text)
				if swc.Find(i.Errors, name) != nil && !slices.Contains(op.Errors, name) && below(ref, i.Path()) != "" {
					op.Errors = append(op.Errors, name)
				}
			}
			return op
		})
	default:
		i.Elements = members(n.Take(swc.MemberLists.Tag(i.Type)), func(m swc.Member, n *node) *swc.Prototype {
			p := r.prototype(m, n)
			p.Queued = i.Type == swc.SenderReceiver && props(n).TakeIf("SW-IMPL-POLICY", "QUEUED")
			return p
		})
	}
}

func (r *importer) prototype(m swc.Member, n *node) *swc.Prototype {
	p := &swc.Prototype{Member: m, Type: r.ref(n, "TYPE-TREF", swc.KindImplementation, swc.KindApplication)}
	p.Calibration = word(props(n), "SW-CALIBRATION-ACCESS", swc.Calibrations)
	props(n).TakeIf("SW-IMPL-POLICY", "STANDARD")
	if n.Tag == "ARGUMENT-DATA-PROTOTYPE" {
		p.Direction = word(n, "DIRECTION", swc.Directions)
		n.TakeIf("SERVER-ARGUMENT-IMPL-POLICY", "USE-ARGUMENT-TYPE")
	} else {
		p.Init = r.value(n, "INIT-VALUE")
	}
	return p
}

func (r *importer) port(m swc.Member, n *node) *swc.Port {
	i, _ := r.target(n, swc.InterfaceRefs.Tag(n.Tag), swc.KindInterface).(*swc.Interface)
	if i == nil {
		return nil
	}
	p := &swc.Port{Member: m}
	if n.Tag != "R-PORT-PROTOTYPE" {
		p.Provides = i.Name
	}
	if n.Tag != "P-PORT-PROTOTYPE" {
		p.Requires = i.Name
	}
	for _, spec := range slices.Concat(n.Take("PROVIDED-COM-SPECS").All(), n.Take("REQUIRED-COM-SPECS").All()) {
		if i.Type == swc.ModeSwitch {
			modeSpec(p, i, spec)
		} else {
			r.comSpec(p, i, spec)
		}
	}
	return p
}

func modeSpec(p *swc.Port, i *swc.Interface, n *node) {
	group := n.Child("MODE-GROUP-REF")
	if !strings.HasPrefix(n.Tag, "MODE-SWITCH-") || group != nil && memberOf(i, group) == "" {
		return
	}
	s := cmp.Or(p.ModeSpec, &swc.ModeSpec{})
	s.QueueLength = cmp.Or(natural(n.Take(), "QUEUE-LENGTH"), s.QueueLength)
	s.Enhanced = flag(n, "ENHANCED-MODE-API") || s.Enhanced
	s.Asynchronous = flag(n, "SUPPORTS-ASYNCHRONOUS-MODE-SWITCH") || s.Asynchronous
	p.ModeSpec = s
}

// comSpec reads one side's com spec; a provide-require port has two for a member.
func (r *importer) comSpec(p *swc.Port, i *swc.Interface, n *node) {
	target := cmp.Or(
		n.Child("DATA-ELEMENT-REF"),
		n.Child("OPERATION-REF"),
		n.Child("PARAMETER-REF"),
		n.Child("VARIABLE-REF"),
	)
	name := memberOf(i, target)
	queued := strings.HasPrefix(n.Tag, "QUEUED-")
	if name != "" && i.External && queued && !i.Queued(name) {
		i.Elements = append(i.Elements, &swc.Prototype{Member: swc.Member{Name: name}, Queued: true})
	}
	if name == "" || queued != i.Queued(name) {
		return
	}
	s := swc.Find(p.ComSpecs, name)
	if s == nil {
		s = &swc.ComSpec{Name: name}
		p.ComSpecs = append(p.ComSpecs, s)
	}
	n.Take().TakeIf("HANDLE-OUT-OF-RANGE", "NONE")
	n.TakeIf("HANDLE-TIMEOUT-TYPE", "NONE")
	if s.Init == nil || n.Child("INIT-VALUE") != nil {
		s.Init = r.sameValue(s.Init, n)
	}
	s.AliveTimeout = cmp.Or(unless(nonNegative(n, "ALIVE-TIMEOUT"), "0"), s.AliveTimeout)
	s.QueueLength = cmp.Or(natural(n, "QUEUE-LENGTH"), s.QueueLength)
	s.AckTimeout = cmp.Or(nonNegative(n.Take("TRANSMISSION-ACKNOWLEDGE"), "TIMEOUT"), s.AckTimeout)
	s.EnableUpdate = flag(n, "ENABLE-UPDATE") || s.EnableUpdate
	s.NeverReceived = flag(n, "HANDLE-NEVER-RECEIVED") || s.NeverReceived
	s.EndToEnd = flag(n, "USES-END-TO-END-PROTECTION") || s.EndToEnd
}

// sameValue reads a com spec's initial value, and leaves one that differs from the other side's.
func (r *importer) sameValue(other *swc.Value, spec *node) *swc.Value {
	v := cmp.Or(r.value(spec, "INIT-VALUE"), r.value(spec, "RAM-BLOCK-INIT-VALUE"))
	if other != nil && !reflect.DeepEqual(v, other) {
		spec.Child("INIT-VALUE").Leave()
	}
	return cmp.Or(other, v)
}

// memberOf takes a reference to a member of an interface, which may be nil,
// and returns its name. An external has whatever is asked of it.
func memberOf(i *swc.Interface, ref *node) string {
	if i == nil {
		return ""
	}
	name := path.Base(ref.String())
	isMember := swc.Find(i.Elements, name) != nil || swc.Find(i.Operations, name) != nil
	isGroup := i.Type == swc.ModeSwitch && name == i.GroupName()
	if !i.External && !isMember && !isGroup {
		return ""
	}
	name = below(ref, i.Path())
	if name != "" && i.External && i.Type == swc.ModeSwitch && name != i.GroupName() {
		i.Prototype = name
	}
	return name
}
