package swc

import (
	"path"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
)

// A File is an imported ARXML file. Its Verbatim is all of it but its elements.
type File struct {
	Element
	Location string `json:"path"` // below the build's arxml folder
}

// An Other is an imported element that the pack does not model, such as a bus or an ECU's configuration.
type Other struct {
	Element
	Tag string `json:"tag"`
}

// A Source is a place in an imported file. An element that is split or repeated has several.
type Source struct {
	File string `json:"file"`
	Rank int    `json:"rank"` // among its package's elements, from 1
	// Earlier says how often the file has had that package before.
	Earlier int `json:"earlier"`
}

// Sides holds the edits of a com spec, of which a port that provides and requires has two in ARXML.
type Sides struct {
	KeptRequired arxml.Edits `json:"kept"`
	KeptProvided arxml.Edits `json:"keptProvided"`
}

// Side returns the edits of one side.
func (s *Sides) Side(provided bool) *arxml.Edits {
	if provided {
		return &s.KeptProvided
	}
	return &s.KeptRequired
}

// Elsewhere reports whether the model holds nothing of the element, not even its ARXML.
func (e *Element) Elsewhere() bool { return e.External && e.Verbatim == "" }

// Parts visits the address and the ARXML path of a definition, and of each part of it that has both.
func Parts(d Definition, visit func(address, path string)) {
	top := part{d.Head().Address(), d.Head().Path(), visit}
	visit(top.address, top.path)
	switch d := d.(type) {
	case *DataType:
		top.shape(d.Shape)
	case *ModeGroup:
		visitAll(top, "modes", d.Modes)
	case *Interface:
		visitAll(top, "elements", d.Elements)
		visitAll(top, "errors", d.Errors)
		for _, op := range d.Operations {
			visitAll(top.enter("operations/"+Step(op.Name), op.Name), "arguments", op.Arguments)
		}
		if d.Prototype != "" {
			top.enter("prototype", d.Prototype)
		}
	case *Component:
		top.component(d)
	case *System:
		if d.RootName != "" {
			top.enter("rootName", d.RootName)
		}
	}
}

type part struct {
	address, path string
	visit         func(address, path string)
}

func (p part) enter(steps, name string) part {
	p.address, p.path = p.address+"/"+steps, p.path+"/"+name
	p.visit(p.address, p.path)
	return p
}

func visitAll[T interface{ Key() string }](p part, field string, list []T) {
	for _, member := range list {
		p.enter(field+"/"+Step(member.Key()), member.Key())
	}
}

func (p part) shape(s Shape) {
	for _, f := range s.Fields {
		p.enter("fields/"+Step(f.Name), f.Name).shape(f.Shape)
	}
	if s.Array != nil {
		p.enter("array", s.Array.Short()).shape(s.Array.Shape)
	}
}

func (p part) component(c *Component) {
	visitAll(p, "ports", c.Ports)
	visitAll(p, "instances", c.Instances)
	for _, k := range c.Connectors {
		p.enter("connectors/"+k.Key(), k.Short())
	}
	if c.Behavior != "" {
		p.enter("behavior", c.Behavior)
	}
	if c.Implementation != nil {
		i := c.Implemented()
		p.visit(p.address+"/implementation", path.Join(i.Package, i.Name))
	}
	p.path += "/" + c.BehaviorName()
	visitAll(p, "runnables", c.Runnables)
	visitAll(p, "variables", c.Variables)
	visitAll(p, "parameters", c.Parameters)
	visitAll(p, "exclusiveAreas", c.ExclusiveAreas)
}

// Owner returns the definition that an address is in, or nil.
func (m *Model) Owner(address string) Definition {
	kind, rest, _ := strings.Cut(address, "/")
	name, _, _ := strings.Cut(rest, "/")
	return m.Get(Kind(kind), name)
}
