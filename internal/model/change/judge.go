package change

import (
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/graph"
)

// judge notes the new faults that block the change set, and returns the other new ones.
func (s *stager) judge(after *graph.Model, lenient bool) (tolerated []graph.Fault) {
	held := s.refuseRemovals(after)
	if len(after.Faults()) == 0 {
		return nil
	}
	old, known := map[string]int{}, map[string]bool{}
	for _, fault := range s.base.Faults() {
		old[s.signature(fault)]++
		if fault.Rule == graph.UnknownField {
			known[fieldOf(s.base, fault)] = true
		}
	}
	for _, fault := range after.Faults() {
		signature := s.signature(fault)
		switch old[signature]--; {
		case old[signature] >= 0, held[fault.Address] && fault.Rule == graph.BrokenReference:
		// A key that the contract lacks is a slip, unless the model has it there already.
		case fault.Severity == graph.Warning && (fault.Rule != graph.UnknownField || known[fieldOf(after, fault)]), lenient && fault.OfPack:
			tolerated = append(tolerated, fault)
		default:
			s.blame(fault)
		}
	}
	return tolerated
}

func fieldOf(m *graph.Model, fault graph.Fault) string {
	v := m.Get(fault.Address)
	return fmt.Sprintf("%p %s", v.Parent().Schema(), v.Key())
}

// signature is the same for a fault before and after the change set, although
// that may rename what it mentions, or move it within a list.
func (s *stager) signature(f graph.Fault) string {
	steps := slices.DeleteFunc(strings.Split(f.Address, "/"), func(step string) bool { return strings.Trim(step, "0123456789") == "" })
	text := strings.Join(steps, "/") + " " + f.Message
	for i := len(s.renames) - 2; i >= 0; i -= 2 {
		// Either name may hold the other, so both become one mark.
		long, short := s.renames[i], s.renames[i+1]
		if len(long) < len(short) {
			long, short = short, long
		}
		text = strings.ReplaceAll(strings.ReplaceAll(text, long, s.mark(i)), short, s.mark(i))
	}
	return string(f.Severity) + f.Rule + " " + text
}

// mark stands for the i-th new name. Renames that follow on each other share it.
func (s *stager) mark(i int) string {
	for j := i - 2; j >= 0; j -= 2 {
		if s.renames[j] == s.renames[i+1] {
			return s.mark(j)
		}
	}
	return string(rune(0xf0000 + i/2))
}

// refuseRemovals refuses each removal of something that is still referred to,
// and returns the addresses of those references.
func (s *stager) refuseRemovals(after *graph.Model) map[string]bool {
	held := map[string]bool{}
	for _, r := range s.removed {
		gone := s.base.Get(r.address)
		if !gone.Exists() || after.Get(r.address).Exists() {
			continue
		}
		var users []string
		for _, ref := range append(gone.Owner().Refs(), gone.Owner().Users()...) {
			if !ref.To.Within(gone) {
				continue
			}
			address := ref.From.Address()
			if now := after.Get(address); now.Exists() && now.String() == ref.From.String() && !held[address] && !s.resolves(now) {
				held[address], users = true, append(users, address)
			}
		}
		if users != nil {
			const shown = 20
			list := strings.Join(users[:min(shown, len(users))], ", ")
			if len(users) > shown {
				list += fmt.Sprintf(" and %d more, which impact lists", len(users)-shown)
			}
			s.number = r.number
			s.refuse(r.address, "still-referenced", "update or remove those references in the same change set", "it is referred to by %s", list)
		}
	}
	return held
}

// resolves reports whether a reference has found a new target: a real one, or
// an external other than a pattern, which would cover up the loss.
func (s *stager) resolves(v graph.Value) bool {
	return v.Target().Exists() || v.KeyTargets() != nil || slices.ContainsFunc(v.Owner().Refs(), func(ref graph.Ref) bool {
		to := ref.To.Owner()
		return ref.From == v && to.External() && (!strings.Contains(to.Name, "*") || s.base.Find(to.Address()) == nil)
	})
}

// blame notes a fault against the operation that most likely caused it: the
// nearest one at or around its address, else in its element, else in one that
// its element refers to.
func (s *stager) blame(f graph.Fault) {
	f.Severity, f.Position = "", graph.Position{}
	fault := Fault{Fault: f}
	if len(s.places) == 1 {
		fault.Operation = 1
	}
	if s.byElement == nil {
		s.byElement = map[string][]int{}
		for i, place := range s.places {
			s.byElement[elementOf(place)] = append(s.byElement[elementOf(place)], i)
		}
	}
	suspects := s.byElement[elementOf(f.Address)]
	if e := s.base.Find(elementOf(f.Address)); e != nil && suspects == nil {
		for _, ref := range e.Refs() {
			suspects = append(suspects, s.byElement[ref.To.Owner().Address()]...)
		}
	}
	closest := -1
	for _, i := range suspects {
		score := 0
		if place := s.places[i]; strings.HasPrefix(f.Address+"/", place+"/") {
			score = len(place)
		} else if strings.HasPrefix(place, f.Address+"/") {
			score = len(f.Address)
		}
		if score >= closest && f.Address != "" {
			closest, fault.Operation = score, i+1
		}
	}
	s.faults = append(s.faults, fault)
}

func elementOf(address string) string {
	steps := strings.SplitN(address, "/", 3)
	return strings.Join(steps[:min(2, len(steps))], "/")
}
