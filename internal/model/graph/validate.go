package graph

import (
	"cmp"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/contract"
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
	batches := slices.Collect(slices.Chunk(m.elements, 256))
	found := make([][]Fault, len(batches))
	var ofPack []Fault
	InParallel(1+len(found), func(job int) {
		if job > 0 {
			for _, e := range batches[job-1] {
				found[job-1] = e.appendFaults(found[job-1])
			}
		} else if m.code.Check != nil { // the longest job goes first
			ofPack = m.code.Check(m)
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

// appendPlaced appends a document's faults, with their whole addresses and their positions in the file.
func appendPlaced(faults, local []Fault, address string, f *File, piece int) []Fault {
	for _, fault := range local {
		fault.Address = address + fault.Address
		fault.Position = fault.in(f, piece)
		faults = append(faults, fault)
	}
	return faults
}

func (e *Element) appendFaults(faults []Fault) []Fault {
	m, d := e.model, e.document
	if d.faults != nil {
		faults = appendPlaced(faults, d.faults, e.Address(), e.File, e.Piece)
	}
	if len(m.duplicates) > 0 {
		if first := m.Namesake(e); first != e {
			fault := e.Errorf("duplicate", "it is defined twice").
				WithHint("edit this file by hand, or remove or rename the one at %s, "+
					"which is the one that the address means", first.Position())
			faults = append(faults, fault)
		}
	}
	var buffer [4]Value
	for _, o := range d.references {
		if m.byKey[o.likely] != nil || o.ref.Severity == contract.Harmless || o.ref.Resolver != "" {
			continue
		}
		if _, miss := e.resolve(buffer[:0], o, 0); miss != nil {
			fault := e.valueAt(o).Errorf(miss.rule, "%s", miss.message)
			fault.Severity = Severity(o.ref.Severity)
			fault.advice = miss.advice
			faults = append(faults, fault)
		}
	}
	for _, o := range d.wide {
		faults = e.valueAt(o).appendBrokenRules(faults, true)
	}
	return faults
}
