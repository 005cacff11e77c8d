package graph

import "strings"

// findCycles reports each reference that closes a cycle of acyclic references.
func (m *Model) findCycles() []Fault {
	starts, leaving := m.acyclicRefs()
	var faults []Fault
	var trail []Value
	const done = -1
	depth := map[Value]int{} // in the trail, from 1
	var visit func(Value)
	visit = func(v Value) {
		if leaving[v] == nil || depth[v] != 0 {
			return
		}
		trail = append(trail, v)
		depth[v] = len(trail)
		for _, step := range leaving[v] {
			if depth[step.to] > 0 {
				faults = append(faults, cycleFault(step.from, trail[depth[step.to]-1:]))
			} else {
				visit(step.to)
			}
		}
		trail = trail[:len(trail)-1]
		depth[v] = done
	}
	for _, v := range starts {
		visit(v)
	}
	return faults
}

// An edge is a reference and what its last name names.
type edge struct{ from, to Value }

// acyclicRefs returns the values that acyclic references leave, in order, and those references.
// One to an element leaves its own element, and one to a member leaves each member around it.
func (m *Model) acyclicRefs() (starts []Value, leaving map[Value][]edge) {
	leaving = map[Value][]edge{}
	add := func(v Value, step edge) {
		if leaving[v] == nil {
			starts = append(starts, v)
		}
		leaving[v] = append(leaving[v], step)
	}
	var buffer [4]Value
	for _, e := range m.elements {
		for _, o := range e.document.references {
			if !o.ref.Acyclic {
				continue
			}
			targets, _ := e.resolve(buffer[:0], o, 0)
			if !o.isAnswered(targets) {
				continue
			}
			step := edge{e.valueAt(o), targets[len(targets)-1]}
			if step.to.IsElement() {
				add(e.Value, step)
				continue
			}
			around := step.from
			if o.key { // the entry is the reference, and no member that another could name
				around = around.Parent()
			}
			for ; !around.IsElement(); around = around.Parent() {
				add(around, step)
			}
		}
	}
	return starts, leaving
}

func cycleFault(closing Value, circle []Value) Fault {
	var names []string
	for _, v := range circle[:min(len(circle), 100)] { // more than the message has room for
		if v.IsElement() {
			names = append(names, v.owner.Label())
		} else {
			names = append(names, v.Key())
		}
	}
	fault := closing.Errorf("cycle", "it leads in a circle: %.300s → %s", strings.Join(names, " → "), names[0])
	return fault.WithHint("remove one of these references")
}
