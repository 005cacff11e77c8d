package swc

import (
	"cmp"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
)

// A ModeGroup is a set of modes, of which one is active.
type ModeGroup struct {
	Element
	Initial    string  `json:"initial,omitzero"`
	Modes      []*Mode `json:"modes,omitzero"`
	Transition Number  `json:"transition,omitzero"`
}

// A Mode is a member of a mode group.
type Mode struct {
	Member
	Value Number `json:"value,omitzero"`
}

// The types of interface.
const (
	SenderReceiver = "senderReceiver"
	ClientServer   = "clientServer"
	ModeSwitch     = "modeSwitch"
	Parameter      = "parameter"
	NvData         = "nvData"
	Trigger        = "trigger"
)

// An Interface is what a port provides or requires.
type Interface struct {
	Element
	Type       string       `json:"type,omitzero"`
	Service    bool         `json:"service,omitzero"`
	Elements   []*Prototype `json:"elements,omitzero"`
	Operations []*Operation `json:"operations,omitzero"`
	Errors     []*Error     `json:"errors,omitzero"`
	Group      string       `json:"group,omitzero"`
	Prototype  string       `json:"prototype,omitzero"`
}

// GroupName returns the name that a mode interface gives its group.
func (i *Interface) GroupName() string { return cmp.Or(i.Prototype, "mode") }

// Queued reports whether the named element is queued.
func (i *Interface) Queued(name string) bool {
	e := Find(i.Elements, name)
	return e != nil && e.Queued
}

// ElementForm returns the form of an element of i, which may be nil.
func (m *Model) ElementForm(i *Interface, name string) Form {
	if i == nil || Find(i.Elements, name) == nil {
		return Form{Unknown: true}
	}
	return m.FormOf(Find(i.Elements, name).Type)
}

// A Prototype is a data element, argument, variable or parameter.
type Prototype struct {
	Member
	Type        string `json:"type,omitzero"`
	Direction   string `json:"direction,omitzero"`
	Scope       string `json:"scope,omitzero"`
	Queued      bool   `json:"queued,omitzero"`
	Init        *Value `json:"init,omitzero"`
	Calibration string `json:"calibration,omitzero"`
}

// An Operation is something that a client can call.
type Operation struct {
	Member
	Arguments []*Prototype `json:"arguments,omitzero"`
	Errors    []string     `json:"errors,omitzero"`
}

// An Error is an application error.
type Error struct {
	Member
	Code int `json:"code"`
}

// A Component is an atomic component or a composition.
type Component struct {
	Element
	Type           string          `json:"type,omitzero"`
	ASIL           ASIL            `json:"asil,omitzero"`
	Ports          []*Port         `json:"ports,omitzero"`
	MappingSets    []string        `json:"mappingSets,omitzero"`
	Runnables      []*Runnable     `json:"runnables,omitzero"`
	Variables      []*Prototype    `json:"variables,omitzero"`
	Parameters     []*Prototype    `json:"parameters,omitzero"`
	ExclusiveAreas []*Member       `json:"exclusiveAreas,omitzero"`
	Memory         map[string]int  `json:"memory,omitzero"`
	Symbol         string          `json:"symbol,omitzero"`
	Multiple       bool            `json:"multiple,omitzero"`
	Behavior       string          `json:"behavior,omitzero"`
	Implementation *Implementation `json:"implementation,omitzero"`
	Instances      []*Instance     `json:"instances,omitzero"`
	Connectors     []*Connector    `json:"connectors,omitzero"`
}

// CanBehave reports whether the component is of a sort that may have a behavior.
func (c *Component) CanBehave() bool { return c.Kind == KindComponent && c.Type != Parameter }

// HasImplementation reports whether the ARXML describes the component's code. None is made up for an imported one.
func (c *Component) HasImplementation() bool {
	return c.HasBehavior() && (c.Source == nil || c.Implementation != nil)
}

// HasBehavior reports whether the component is more than its ports.
func (c *Component) HasBehavior() bool {
	return c.CanBehave() && (c.Behavior != "" || c.Multiple || c.Implementation != nil ||
		len(c.Runnables)+len(c.Variables)+len(c.Parameters)+len(c.ExclusiveAreas)+len(c.MappingSets) > 0)
}

// BehaviorName returns the name of the component's internal behavior.
func (c *Component) BehaviorName() string { return cmp.Or(c.Behavior, c.Short()+"_Behavior") }

// An Implementation describes a component's code. Every field has a default.
type Implementation struct {
	Name     string      `json:"name,omitzero"`
	Package  string      `json:"package,omitzero"`
	UUID     string      `json:"uuid,omitzero"`
	Language string      `json:"language,omitzero"`
	Version  string      `json:"version,omitzero"`
	Vendor   Number      `json:"vendor,omitzero"`
	Source   []Source    `json:"source,omitzero"`
	Kept     arxml.Edits `json:"kept,omitzero"`
}

// Implemented returns the component's implementation, with its name and package.
func (c *Component) Implemented() Implementation {
	i := *cmp.Or(c.Implementation, &Implementation{})
	i.Name, i.Package = cmp.Or(i.Name, c.Short()+"_Implementation"), cmp.Or(i.Package, c.Folder())
	return i
}

// A Port provides an interface, requires it, or does both.
type Port struct {
	Member
	Provides string     `json:"provides,omitzero"`
	Requires string     `json:"requires,omitzero"`
	ComSpecs []*ComSpec `json:"comSpecs,omitzero"`
	ModeSpec *ModeSpec  `json:"modeSpec,omitzero"`
	Measures string     `json:"measures,omitzero"`
}

// Has reports whether the port has the providing side, or else the requiring one.
func (p *Port) Has(provided bool) bool {
	return provided && p.Provides != "" || !provided && p.Requires != ""
}

// InterfaceOf returns the interface of a port, which may be nil, or nil.
func (m *Model) InterfaceOf(p *Port) *Interface {
	if p == nil {
		return nil
	}
	return m.Interface(cmp.Or(p.Provides, p.Requires))
}

// Split parses "port.member" into the component's port, or nil, and the member's name.
func (m *Model) Split(c *Component, ref string) (*Port, string) {
	port, member, _ := strings.Cut(ref, ".")
	return Lookup(m, c.Ports, port), member
}

// A ComSpec says how one member of a port's interface is communicated.
type ComSpec struct {
	Name          string `json:"name"`
	Init          *Value `json:"init,omitzero"`
	AliveTimeout  Number `json:"aliveTimeout,omitzero"`
	QueueLength   Number `json:"queueLength,omitzero"`
	AckTimeout    Number `json:"ackTimeout,omitzero"`
	EnableUpdate  bool   `json:"enableUpdate,omitzero"`
	NeverReceived bool   `json:"neverReceived,omitzero"`
	EndToEnd      bool   `json:"endToEnd,omitzero"`
	Sides
}

// Key returns the name.
func (c ComSpec) Key() string { return c.Name }

// A ModeSpec is the com spec of a mode port.
type ModeSpec struct {
	QueueLength  Number `json:"queueLength,omitzero"`
	Enhanced     bool   `json:"enhanced,omitzero"`
	Asynchronous bool   `json:"asynchronous,omitzero"`
	Sides
}

// An Instance is a use of a component in a composition.
type Instance struct {
	Member
	Type string `json:"type"`
}

// A Connector joins two ports, from the provider to the requirer. An end is
// "instance.port", or a port of the composition itself.
type Connector struct {
	From string `json:"from"`
	To   string `json:"to"`
	Member
}

// Short returns the connector's name in ARXML.
func (c *Connector) Short() string {
	return cmp.Or(c.Name, strings.ReplaceAll(c.From+"_"+c.To, ".", "_"))
}

// Key returns the connector's step in an address.
func (c *Connector) Key() string { return c.From + "," + c.To }

// An End is one end of a connector.
type End struct {
	Instance string     // empty at the composition's own port
	Owner    *Component // nil if unknown
	Name     string
	Port     *Port // nil if unknown
}

// Ends returns a function that resolves the ends of a composition's connectors.
func (m *Model) Ends(c *Component) func(ref string) End {
	return func(ref string) End {
		end := End{Owner: c, Name: ref}
		if name, port, inner := strings.Cut(ref, "."); inner {
			end = End{Instance: name, Name: port}
			if instance := Lookup(m, c.Instances, name); instance != nil {
				end.Owner = m.Component(instance.Type)
			}
		}
		if end.Owner != nil {
			end.Port = Lookup(m, end.Owner.Ports, end.Name)
		}
		return end
	}
}

// Category returns the mode group's AUTOSAR category.
func (g *ModeGroup) Category() string {
	if len(g.Modes) > 0 && g.Modes[0].Value != "" {
		return "EXPLICIT_ORDER"
	}
	return "ALPHABETIC_ORDER"
}
