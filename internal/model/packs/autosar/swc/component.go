package swc

import (
	"cmp"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
)

// A ModeGroup is a set of modes, of which one is active.
type ModeGroup struct {
	Element
	Initial    string  `json:"initial"`
	Modes      []*Mode `json:"modes"`
	Transition Number  `json:"transition"`
}

// A Mode is a member of a mode group.
type Mode struct {
	Member
	Value Number `json:"value"`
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
	Type       string       `json:"type"`
	Service    bool         `json:"service"`
	Elements   []*Prototype `json:"elements"`
	Operations []*Operation `json:"operations"`
	Errors     []*Error     `json:"errors"`
	Group      string       `json:"group"`
	Prototype  string       `json:"prototype"`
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
	Type        string `json:"type"`
	Direction   string `json:"direction"`
	Scope       string `json:"scope"`
	Queued      bool   `json:"queued"`
	Init        *Value `json:"init"`
	Calibration string `json:"calibration"`
}

// An Operation is something that a client can call.
type Operation struct {
	Member
	Arguments []*Prototype `json:"arguments"`
	Errors    []string     `json:"errors"`
}

// An Error is an application error.
type Error struct {
	Member
	Code Code `json:"code"`
}

// A Code is the number of an [Error].
type Code int

// IsZero is false, so that [Marshal] also writes the code 0.
func (Code) IsZero() bool { return false }

// A Component is an atomic component or a composition.
type Component struct {
	Element
	Type           string          `json:"type"`
	ASIL           ASIL            `json:"asil"`
	Ports          []*Port         `json:"ports"`
	MappingSets    []string        `json:"mappingSets"`
	Runnables      []*Runnable     `json:"runnables"`
	Variables      []*Prototype    `json:"variables"`
	Parameters     []*Prototype    `json:"parameters"`
	ExclusiveAreas []*Member       `json:"exclusiveAreas"`
	Memory         map[string]int  `json:"memory"`
	Symbol         string          `json:"symbol"`
	Multiple       bool            `json:"multiple"`
	Behavior       string          `json:"behavior"`
	Implementation *Implementation `json:"implementation"`
	Instances      []*Instance     `json:"instances"`
	Connectors     []*Connector    `json:"connectors"`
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
	Name     string      `json:"name"`
	Package  string      `json:"package"`
	UUID     string      `json:"uuid"`
	Language string      `json:"language"`
	Version  string      `json:"version"`
	Vendor   Number      `json:"vendor"`
	Source   []Source    `json:"source"`
	Kept     arxml.Edits `json:"kept"`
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
	Provides string     `json:"provides"`
	Requires string     `json:"requires"`
	ComSpecs []*ComSpec `json:"comSpecs"`
	ModeSpec *ModeSpec  `json:"modeSpec"`
	Measures string     `json:"measures"`
}

// Has reports whether the port has the providing side or, if provided is false, the requiring one.
func (p *Port) Has(provided bool) bool {
	return provided && p.Provides != "" || !provided && p.Requires != ""
}

// InterfaceOf returns the interface of a port. It is nil if the port is, or if its reference is broken.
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
	Init          *Value `json:"init"`
	AliveTimeout  Number `json:"aliveTimeout"`
	QueueLength   Number `json:"queueLength"`
	AckTimeout    Number `json:"ackTimeout"`
	EnableUpdate  bool   `json:"enableUpdate"`
	NeverReceived bool   `json:"neverReceived"`
	EndToEnd      bool   `json:"endToEnd"`
	Sides
}

func (c ComSpec) Key() string { return c.Name }

// A ModeSpec is the com spec of a mode port.
type ModeSpec struct {
	QueueLength  Number `json:"queueLength"`
	Enhanced     bool   `json:"enhanced"`
	Asynchronous bool   `json:"asynchronous"`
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
