package swc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
)

// An ECU is a computer in the vehicle.
type ECU struct {
	Element
	Cores      []*Core      `json:"cores,omitzero"`
	Memories   []*Memory    `json:"memories,omitzero"`
	Partitions []*Partition `json:"partitions,omitzero"`
	Tasks      []*Task      `json:"tasks,omitzero"`
}

// A Core runs tasks. Its budget is the share of its time that they may take.
type Core struct {
	Member
	Budget Number `json:"budget,omitzero"`
}

// A Memory is a store of bytes. Its budget is the share that may be used.
type Memory struct {
	Member
	Type   string `json:"type"`
	Size   Number `json:"size,omitzero"`
	Budget Number `json:"budget,omitzero"`
}

// A Task runs runnables on a core.
type Task struct {
	Member
	Core        string  `json:"core"`
	Period      Number  `json:"period,omitzero"`
	Priority    Number  `json:"priority,omitzero"`
	Partition   string  `json:"partition,omitzero"`
	Budget      Number  `json:"budget,omitzero"` // in seconds, for one run
	Coexistence string  `json:"coexistence,omitzero"`
	Satisfies   []Trace `json:"satisfies,omitzero"`
}

// A System puts the instances of a root composition on ECUs.
type System struct {
	Element
	Root        string     `json:"root,omitzero"`
	Mappings    []*Mapping `json:"mappings,omitzero"`
	ECUs        []string   `json:"ecus,omitzero"`
	Category    string     `json:"category,omitzero"`
	Version     string     `json:"version,omitzero"`
	RootName    string     `json:"rootName,omitzero"`
	MappingName string     `json:"mappingName,omitzero"`
}

// RootShort returns the ARXML name of the system's root instance.
func (s *System) RootShort() string { return cmp.Or(s.RootName, "Root") }

// MappingShort returns the ARXML name of the system's mappings.
func (s *System) MappingShort() string { return cmp.Or(s.MappingName, "Mapping") }

// A Mapping puts an instance, with all inside it, on an ECU.
type Mapping struct {
	Instance  string            `json:"instance"`
	ECU       string            `json:"ecu"`
	Tasks     map[string]string `json:"tasks,omitzero"` // by runnable
	Partition string            `json:"partition,omitzero"`
	Name      string            `json:"name,omitzero"`
	Kept      arxml.Edits       `json:"kept,omitzero"`
}

// Short returns the mapping's name in ARXML. Mappings of one name are written as one.
func (m *Mapping) Short() string {
	return cmp.Or(m.Name, "To_"+m.ECU[strings.IndexByte(m.ECU, ':')+1:])
}

// A Placed is an instance somewhere below a root composition.
type Placed struct {
	Path     string // instance names, joined by dots
	Type     *Component
	Mappings []*Mapping // of it and of the instances around it, outermost first
}

// MaxInstances is how many instances a system may have, at all depths.
const MaxInstances = 100_000

// Flatten returns the atomic and external instances of a system.
func (m *Model) Flatten(s *System) ([]Placed, error) {
	mappings := map[string][]*Mapping{}
	for _, mapping := range s.Mappings {
		mappings[mapping.Instance] = append(mappings[mapping.Instance], mapping)
	}
	var (
		placed []Placed
		count  int
		open   = map[*Component]bool{}
		walk   func(c *Component, prefix string, around []*Mapping) error
	)
	walk = func(c *Component, prefix string, around []*Mapping) error {
		if open[c] {
			return errors.New(c.Name + " contains itself")
		}
		open[c] = true
		defer delete(open, c)
		for _, i := range c.Instances {
			count++
			if count > MaxInstances {
				return fmt.Errorf("it has more than %d instances", MaxInstances)
			}
			p := Placed{prefix + i.Name, m.Component(i.Type), slices.Concat(around, mappings[prefix+i.Name])}
			switch {
			case p.Type == nil:
			case p.Type.Kind == KindComponent || p.Type.External:
				placed = append(placed, p)
			default:
				if err := walk(p.Type, p.Path+".", p.Mappings); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if root := m.Component(s.Root); root != nil {
		if err := walk(root, "", nil); err != nil {
			return nil, err
		}
	}
	return placed, nil
}

// ECU returns the ECU that the instance is mapped to, as a reference, or "".
func (p Placed) ECU() string {
	if len(p.Mappings) == 0 {
		return ""
	}
	return p.Mappings[len(p.Mappings)-1].ECU
}

// Tasks returns the instance's tasks by runnable.
func (p Placed) Tasks() map[string]string {
	if len(p.Mappings) == 0 {
		return nil
	}
	return p.Mappings[len(p.Mappings)-1].Tasks
}
