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
	Cores      []*Core      `json:"cores"`
	Memories   []*Memory    `json:"memories"`
	Partitions []*Partition `json:"partitions"`
	Tasks      []*Task      `json:"tasks"`
}

// A Core runs tasks. Its budget is the share of its time that they may take.
type Core struct {
	Member
	Budget Number `json:"budget"`
}

// A Memory is a store of bytes. Its budget is the share that may be used.
type Memory struct {
	Member
	Type   string `json:"type"`
	Size   Number `json:"size"`
	Budget Number `json:"budget"`
}

// A Task runs runnables on a core.
type Task struct {
	Member
	Core        string  `json:"core"`
	Period      Number  `json:"period"`
	Priority    Number  `json:"priority"`
	Partition   string  `json:"partition"`
	Budget      Number  `json:"budget"` // in seconds, for one run
	Coexistence string  `json:"coexistence"`
	Satisfies   []Trace `json:"satisfies"`
}

// A System puts the instances of a root composition on ECUs.
type System struct {
	Element
	Root        string     `json:"root"`
	Mappings    []*Mapping `json:"mappings"`
	ECUs        []string   `json:"ecus"`
	Category    string     `json:"category"`
	Version     string     `json:"version"`
	RootName    string     `json:"rootName"`
	MappingName string     `json:"mappingName"`
}

// RootShort returns the ARXML name of the system's root instance.
func (s *System) RootShort() string { return cmp.Or(s.RootName, "Root") }

// MappingShort returns the ARXML name of the system's mappings.
func (s *System) MappingShort() string { return cmp.Or(s.MappingName, "Mapping") }

// A Mapping puts an instance, with all inside it, on an ECU.
type Mapping struct {
	Instance  string            `json:"instance"`
	ECU       string            `json:"ecu"`
	Tasks     map[string]string `json:"tasks"` // by runnable
	Partition string            `json:"partition"`
	Name      string            `json:"name"`
	Kept      arxml.Edits       `json:"kept"`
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
	var placed []Placed
	count := 0
	open := map[*Component]bool{}
	var walk func(c *Component, prefix string, around []*Mapping) error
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

// Mapping returns the innermost of the instance's mappings, or an empty one.
func (p Placed) Mapping() Mapping {
	if len(p.Mappings) == 0 {
		return Mapping{}
	}
	return *p.Mappings[len(p.Mappings)-1]
}

// ECUOf returns the ECU that an instance is mapped to, or nil.
func (m *Model) ECUOf(p Placed) *ECU { return m.ECU(p.Mapping().ECU) }

// ByECU groups instances by their ECU. Those that have none are under nil.
func (m *Model) ByECU(placed []Placed) map[*ECU][]Placed {
	on := map[*ECU][]Placed{}
	for _, p := range placed {
		ecu := m.ECUOf(p)
		on[ecu] = append(on[ecu], p)
	}
	return on
}

// TaskOf returns the task in which an ECU runs a runnable of the instance, or nil. The ECU may be nil.
func (p Placed) TaskOf(ecu *ECU, runnable string) *Task {
	if ecu == nil {
		return nil
	}
	return Find(ecu.Tasks, p.Mapping().Tasks[runnable])
}
