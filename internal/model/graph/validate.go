package graph

import (
	"cmp"
	"slices"
	"strings"
)

// Faults returns all that is wrong with the model, by position. Do not change the slice.
func (m *Model) Faults() []Fault { return m.faults() }

func (m *Model) findFaults() []Fault {
	var faults []Fault
	for _, f := range m.Files {
		for piece, d := range f.documents {
			if d.kind == nil {
				faults = appendPlaced(faults, d.faults, "", f, piece)
			}
		}
	}
	const batch = 256
	found := make([][]Fault, (len(m.elements)+batch-1)/batch)
	var ofPack []Fault
	InParallel(1+len(found), func(job int) {
		if i := job - 1; i >= 0 {
			for _, e := range m.elements[i*batch : min((i+1)*batch, len(m.elements))] {
				found[i] = e.appendFaults(found[i])
			}
		} else if m.rules != nil { // the longest job goes first
			ofPack = m.rules(m)
		}
	})
	faults = slices.Concat(faults, slices.Concat(found...), m.findCycles())
	for _, fault := range ofPack {
		fault.OfPack = true
		faults = append(faults, fault)
	}
	slices.SortStableFunc(faults, func(a, b Fault) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	return faults
}

func appendPlaced(faults, local []Fault, address string, f *File, piece int) []Fault {
	for _, fault := range local {
		fault.Address, fault.Position = address+fault.Address, fault.in(f, piece)
		faults = append(faults, fault)
	}
	return faults
}

func (e *Element) appendFaults(faults []Fault) []Fault {
	m, d := e.model, e.document
	if d.faults != nil {
		faults = appendPlaced(faults, d.faults, e.Address(), e.File, e.Piece)
	}
	if len(m.twins) > 0 {
		if first := m.Namesake(e); first != e {
			faults = append(faults, e.Errorf("duplicate", "it is defined twice").WithHint("edit this file by hand, or remove or rename the one at %s, which is the one that the address means", first.Position()))
		}
	}
	var room [4]Value
	for _, s := range d.references {
		if m.byKey[s.likely] != nil {
			continue
		}
		if _, miss := e.resolve(room[:0], s, 0); miss != nil {
			fault := Value{e, s.node, s.schema}.Errorf(miss.rule, "%s", miss.message)
			fault.advice = miss.advice
			faults = append(faults, fault)
		}
	}
	for _, s := range d.wide {
		faults = Value{e, s.node, s.schema}.appendBrokenRules(faults, true)
	}
	return faults
}

// findCycles reports each reference that closes a cycle of acyclic references.
func (m *Model) findCycles() []Fault {
	var faults []Fault
	var trail []*Element
	const done = -1
	depth := map[*Element]int{} // in the trail, from 1
	var visit func(*Element)
	visit = func(e *Element) {
		if !e.document.acyclic || depth[e] != 0 {
			return
		}
		trail = append(trail, e)
		depth[e] = len(trail)
		for _, s := range e.document.references {
			if !s.ref.Acyclic || s.ref.To == nil {
				continue
			}
			switch to, _ := e.resolveElement(s.ref, s.text()); {
			case to == nil:
			case depth[to] > 0:
				var names []string
				circle := trail[depth[to]-1:]
				for _, link := range circle[:min(len(circle), 100)] { // more than the message has room for
					names = append(names, link.Label())
				}
				fault := Value{e, s.node, s.schema}.Errorf("cycle", "it leads in a circle: %.300s → %s", strings.Join(names, " → "), to.Label())
				faults = append(faults, fault.WithHint("remove one of these references"))
			default:
				visit(to)
			}
		}
		trail, depth[e] = trail[:len(trail)-1], done
	}
	for _, e := range m.elements {
		visit(e)
	}
	return faults
}
