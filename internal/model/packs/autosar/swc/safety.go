package swc

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// An ASIL is a safety integrity level. The empty one is QM.
type ASIL string

// Below reports whether a is lower than b.
func (a ASIL) Below(b ASIL) bool {
	levels := []ASIL{"QM", "A", "B", "C", "D"}
	return slices.Index(levels, cmp.Or(a, "QM")) < slices.Index(levels, cmp.Or(b, "QM"))
}

// IsRated reports whether the level is above QM.
func (a ASIL) IsRated() bool { return ASIL("").Below(a) }

// String returns the level as prose has it.
func (a ASIL) String() string {
	if a == "" || a == "QM" {
		return "QM"
	}
	return "ASIL " + string(a)
}

// A Partition is a part of an ECU whose memory is protected from the rest.
type Partition struct {
	Member
	ASIL        ASIL   `json:"asil"`
	Core        string `json:"core"`
	Coexistence string `json:"coexistence"`
}

// Partitions returns those that an instance is in, by its mapping and by its tasks. There should be at most one.
func (p Placed) Partitions(ecu *ECU) (found []*Partition) {
	add := func(name string) {
		if partition := Find(ecu.Partitions, name); partition != nil && !slices.Contains(found, partition) {
			found = append(found, partition)
		}
	}
	for _, m := range p.Mappings {
		add(m.Partition)
	}
	for _, task := range p.TasksOn(ecu) {
		add(task.Partition)
	}
	return found
}

// TasksOn returns the tasks that run an instance's runnables, each once.
func (p Placed) TasksOn(ecu *ECU) (tasks []*Task) {
	for _, r := range p.Type.Runnables {
		if task := p.TaskOf(ecu, r.Name); task != nil && !slices.Contains(tasks, task) {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

// A Requirement is something that the architecture must meet.
type Requirement struct {
	Element
	Text        string  `json:"text"`
	Version     int     `json:"version"`
	ASIL        ASIL    `json:"asil"`
	DerivedFrom []Trace `json:"derivedFrom"`
}

// A Trace is a link to a requirement as it was at one version: NAME@VERSION.
type Trace string

// Split returns the requirement's name, and the version or 0 if none is stated.
func (t Trace) Split() (name string, version int) {
	name, number, _ := strings.Cut(string(t), "@")
	version, _ = strconv.Atoi(number)
	return name, version
}

// Traces visits each link to a requirement in a definition, with the name of the member that has it, or "".
func Traces(d Definition, visit func(member string, t Trace)) {
	all := func(member string, traces []Trace) {
		for _, t := range traces {
			visit(member, t)
		}
	}
	all("", d.Head().Satisfies)
	switch d := d.(type) {
	case *Requirement:
		all("", d.DerivedFrom)
	case *Component:
		for _, r := range d.Runnables {
			all(r.Name, r.Satisfies)
		}
	case *ECU:
		for _, task := range d.Tasks {
			all(task.Name, task.Satisfies)
		}
	}
}

// A Sequence is one scenario among the instances of a composition.
type Sequence struct {
	Element
	Composition string     `json:"composition"`
	Steps       []*Message `json:"steps"`
}

// A Message is a step of a sequence. Its ends are written as a connector's, and it has one of Send, Call and Reply.
type Message struct {
	From        string `json:"from"`
	To          string `json:"to"`
	Send        string `json:"send"`
	Call        string `json:"call"`
	Reply       string `json:"reply"`
	Description string `json:"description"`
}
