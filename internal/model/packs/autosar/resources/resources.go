// Package resources sums the CPU time and memory that a system's instances need,
// and compares them with the budgets of its ECUs.
//
// Each sum is kept as a range: what is certain, and the most that it could be
// given what is not declared. A budget inside that range has no verdict.
package resources

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// A Verdict says whether a need fits its budget.
type Verdict string

const (
	OK      Verdict = "ok"
	Unknown Verdict = "unknown"
	Over    Verdict = "over"
)

// A Report is the use of one system's ECUs.
type Report struct {
	System  string  `json:"system"`
	Verdict Verdict `json:"verdict"`
	Cores   []Use   `json:"cores,omitempty"`
	Memory  []Use   `json:"memory,omitempty"`
}

// A Use is the load of a core, as a share of its time, or the bytes of one type of memory.
type Use struct {
	ECU     string   `json:"ecu"`
	Name    string   `json:"name"`
	Used    float64  `json:"used"` // as far as it is known
	Budget  *float64 `json:"budget,omitzero"`
	Verdict Verdict  `json:"verdict"`
	Missing []string `json:"missing,omitempty"` // why the verdict is unknown
}

// A sum is a need that is partly known.
type sum struct {
	certain, possible float64
	missing           []string
}

func exactly(x float64) sum { return sum{certain: x} }

func unknown(format string, args ...any) sum {
	return sum{possible: math.Inf(1), missing: []string{fmt.Sprintf(format, args...)}}
}

func (s *sum) add(other sum) {
	s.certain += other.certain
	s.possible += other.possible
	s.missing = append(s.missing, other.missing...)
}

// times multiplies two sums, such as a rate and a time.
func (s sum) times(other sum) sum {
	if s.certain+s.possible == 0 || other.certain+other.possible == 0 {
		return sum{}
	}
	certain := s.certain * other.certain
	most := (s.certain + s.possible) * (other.certain + other.possible)
	return sum{certain, most - certain, slices.Concat(s.missing, other.missing)}
}

// brief lists each missing thing once.
func (s sum) brief() sum {
	s.missing = slices.Compact(slices.Sorted(slices.Values(s.missing)))
	return s
}

// maybe turns a need into one that may fall elsewhere.
func (s sum) maybe(format string, args ...any) sum {
	if s.certain+s.possible == 0 {
		return s
	}
	return sum{0, s.certain + s.possible, append(slices.Clip(s.missing), fmt.Sprintf(format, args...))}
}

func (s sum) against(ecu *swc.ECU, name string, budget *float64) Use {
	u := Use{ECU: ecu.Name, Name: name, Used: math.Round(s.certain*1e6) / 1e6, Budget: budget, Verdict: OK}
	fits := func(x float64) bool { return x == 0 || budget != nil && x <= *budget*(1+1e-12) }
	switch {
	case budget != nil && !fits(s.certain):
		u.Verdict = Over
	case !fits(s.certain + s.possible):
		u.Verdict, u.Missing = Unknown, s.brief().missing
	}
	return u
}

// Of returns the report of a system, given what [swc.Model.Flatten] makes of it.
func Of(m *swc.Model, s *swc.System, placed []swc.Placed) *Report {
	on := m.ByECU(placed)
	meter := newMeter(m, s, placed)
	var stray sum
	for _, p := range on[nil] {
		for _, need := range meter.loads(p) {
			stray.add(need.maybe("%s has no ECU", p.Path))
		}
	}
	r := &Report{System: s.Name, Verdict: OK}
	for _, d := range m.All {
		// An instance that has no ECU may end up on any.
		if ecu, ok := d.(*swc.ECU); ok && (on[ecu] != nil || on[nil] != nil) {
			r.Cores = append(r.Cores, cores(meter, ecu, on[ecu], stray)...)
			r.Memory = append(r.Memory, memory(ecu, on[ecu], on[nil])...)
		}
	}
	if on[nil] != nil && r.Cores == nil {
		r.Verdict = Unknown
	}
	for _, u := range slices.Concat(r.Cores, r.Memory) {
		if u.Verdict == Over || r.Verdict == OK {
			r.Verdict = u.Verdict
		}
	}
	return r
}

func cores(meter *meter, ecu *swc.ECU, placed []swc.Placed, stray sum) []Use {
	sums := map[string]*sum{"": {}}
	for _, core := range ecu.Cores {
		sums[core.Name] = &sum{}
	}
	for _, p := range placed {
		for runnable, need := range meter.loads(p) {
			if task := p.TaskOf(ecu, runnable); task != nil && sums[task.Core] != nil {
				sums[task.Core].add(need)
			} else if len(ecu.Cores) > 1 {
				sums[""].add(need.maybe("%s.%s has no task", p.Path, runnable))
			} else {
				sums[""].add(need)
			}
		}
	}
	sums[""].add(stray)
	if len(ecu.Cores) == 0 {
		sums[""].missing = append(sums[""].missing, ecu.Name+" has no cores")
		return []Use{sums[""].against(ecu, "cpu", nil)}
	}
	var uses []Use
	for _, core := range ecu.Cores {
		sums[core.Name].add(*sums[""])
		uses = append(uses, sums[core.Name].against(ecu, core.Name, new(core.Budget.Or(1))))
	}
	return uses
}

func memory(ecu *swc.ECU, placed, stray []swc.Placed) (uses []Use) {
	for _, kind := range []string{"ram", "rom", "nvm"} {
		var need sum
		counted := map[*swc.Component]bool{}
		for i, p := range slices.Concat(placed, stray) {
			if kind == "rom" && counted[p.Type] {
				continue // instances share their code
			}
			counted[p.Type] = true
			bytes, declared := p.Type.Memory[kind]
			one := exactly(float64(bytes))
			if !declared {
				one = unknown("%s has no memory.%s", p.Type.Name, kind)
			}
			if i >= len(placed) {
				one = one.maybe("%s has no ECU", p.Path)
			}
			need.add(one)
		}
		budget, present := capacity(ecu, kind)
		if budget == nil {
			need.missing = append(need.missing, fmt.Sprintf("%s has no size for %s", ecu.Name, kind))
		}
		if present || kind != "nvm" || need.certain > 0 {
			uses = append(uses, need.against(ecu, kind, budget))
		}
	}
	return uses
}

// capacity returns the bytes of one type that may be used, or nil if a size is missing.
func capacity(ecu *swc.ECU, kind string) (bytes *float64, present bool) {
	for _, m := range ecu.Memories {
		if m.Type != kind {
			continue
		}
		if m.Size == "" {
			return nil, true
		}
		bytes = cmp.Or(bytes, new(0.0))
		*bytes += math.Floor(m.Size.Or(0)*m.Budget.Or(1) + 1e-6)
	}
	return bytes, bytes != nil
}
