package change

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/yamltree"
)

// checkNewFaults notes the new faults that block the change set, and returns the other new ones.
func (s *stager) checkNewFaults(after *graph.Model, lenient bool) (tolerated []graph.Fault) {
	stillUsed := s.refuseRemovals(after)
	if len(after.Faults()) == 0 {
		return nil
	}
	old := map[string]int{}
	unrename := s.unrename()
	for _, fault := range s.base.Faults() {
		old[signature(fault, unrename)]++
	}
	// A key that the contract lacks is taken for a typing mistake, unless the model already uses it there.
	customs := sync.OnceValue(func() map[field]bool { return customFields(s.base) })
	for _, fault := range after.Faults() {
		key := signature(fault, unrename)
		old[key]--
		switch {
		case old[key] >= 0, stillUsed[fault.Address] && fault.Rule == graph.BrokenReference:
		case fault.Severity == graph.Warning && (fault.Rule != graph.UnknownField || customs()[fieldOf(after, fault)]),
			lenient && fault.OfPack:
			tolerated = append(tolerated, fault)
		default:
			s.blame(fault)
		}
	}
	return tolerated
}

// A field is a key of the objects that have one schema.
type field struct {
	of  *contract.Schema
	key string
}

func fieldOf(m *graph.Model, fault graph.Fault) field {
	v := m.Get(fault.Address)
	return field{v.Parent().Schema(), v.Key()}
}

func customFields(m *graph.Model) map[field]bool {
	fields := map[field]bool{}
	for _, fault := range m.Faults() {
		if fault.Rule == graph.UnknownField {
			fields[fieldOf(m, fault)] = true
		}
	}
	return fields
}

// signature is the same for a fault before and after the change set, although
// that may rename what it mentions, or move it within a list.
func signature(f graph.Fault, unrename *strings.Replacer) string {
	isPosition := func(step string) bool { return strings.Trim(step, "0123456789") == "" }
	steps := slices.DeleteFunc(strings.Split(f.Address, "/"), isPosition)
	return string(f.Severity) + f.Rule + " " + unrename.Replace(strings.Join(steps, "/")+" "+f.Message)
}

// unrename returns what replaces all the names that one thing has had by one mark.
func (s *stager) unrename() *strings.Replacer {
	marks := map[string]string{}
	for i, r := range s.renames {
		const privateUse = 0xf0000 // no name has these characters
		mark := cmp.Or(marks[r.from], marks[r.to], string(rune(privateUse+i)))
		if other := marks[r.to]; other != "" && other != mark {
			for name := range marks {
				if marks[name] == other {
					marks[name] = mark
				}
			}
		}
		marks[r.from], marks[r.to] = mark, mark
	}
	// One name may hold another, so the longest go first.
	var pairs []string
	for _, name := range slices.SortedFunc(maps.Keys(marks), func(a, b string) int { return len(b) - len(a) }) {
		if name != "" {
			pairs = append(pairs, name, marks[name])
		}
	}
	return strings.NewReplacer(pairs...)
}

// refuseRemovals refuses each removal of something that is still referred to,
// and returns the addresses of those references.
func (s *stager) refuseRemovals(after *graph.Model) map[string]bool {
	stillUsed := map[string]bool{}
	type attempt struct{ from, to graph.Value }
	tried := map[attempt]bool{} // since one long string may hold a reference many times
	into := map[*graph.Element]map[*yamltree.Node][]graph.Ref{}
	for _, r := range s.removed {
		gone := s.base.Get(r.address)
		if !gone.Exists() || after.Get(r.address).Exists() {
			continue
		}
		if into[gone.Owner()] == nil {
			into[gone.Owner()] = referencesInto(gone.Owner())
		}
		var users []string
		for _, ref := range into[gone.Owner()][gone.Node()] {
			address := ref.From.Address()
			if stillUsed[address] || tried[attempt{ref.From, ref.To}] {
				continue
			}
			tried[attempt{ref.From, ref.To}] = true
			if target, kept := ref.Again(after.Get(address)); kept && !s.isSuccessor(target, gone.Owner()) {
				stillUsed[address] = true
				users = append(users, address)
			}
		}
		if users != nil {
			const shown = 20
			list := someOf(users, shown)
			if len(users) > shown {
				list += ", which impact lists"
			}
			s.number = r.number
			s.refuse(r.address, "still-referenced", "update or remove those references in the same change set",
				"it is referred to by %s", list)
		}
	}
	return stillUsed
}

// referencesInto returns, for each value of an element, the references to it or into it.
func referencesInto(e *graph.Element) map[*yamltree.Node][]graph.Ref {
	refs := map[*yamltree.Node][]graph.Ref{}
	for _, ref := range e.RefsInto() {
		for n := ref.To.Node(); n != nil; n = n.Parent {
			refs[n] = append(refs[n], ref)
		}
	}
	return refs
}

// isSuccessor reports whether a reference's new target makes up for the one that went:
// a real one does, and an external other than an old pattern, which would cover up the loss.
func (s *stager) isSuccessor(target graph.Value, gone *graph.Element) bool {
	if !target.Exists() {
		return false
	}
	e := target.Owner()
	if e.Identity().LooseDefault && e.Namespace != gone.Namespace && s.base.Namesake(e) != nil {
		return false // it only happens to have the name
	}
	return !e.External() || !strings.Contains(e.Name, "*") || s.base.Find(e.Address()) == nil
}

// blame notes a fault against the operation that most likely caused it: the
// nearest one at or around its address, else in its element, else in one that
// its element refers to.
func (s *stager) blame(f graph.Fault) {
	f.Severity = ""
	f.Position = graph.Position{}
	fault := Fault{Fault: f}
	if len(s.effects) == 1 {
		fault.Operation = 1
	}
	if s.byElement == nil {
		s.byElement = map[string][]int{}
		for i, place := range s.effects {
			s.byElement[graph.ElementOf(place)] = append(s.byElement[graph.ElementOf(place)], i)
		}
	}
	suspects := s.byElement[graph.ElementOf(f.Address)]
	if e := s.base.Find(graph.ElementOf(f.Address)); e != nil && suspects == nil {
		for _, ref := range e.Refs() {
			suspects = append(suspects, s.byElement[ref.To.Owner().Address()]...)
		}
	}
	closest := -1
	for _, i := range suspects {
		score := 0
		if place := s.effects[i]; strings.HasPrefix(f.Address+"/", place+"/") {
			score = len(place)
		} else if strings.HasPrefix(place, f.Address+"/") {
			score = len(f.Address)
		}
		if score >= closest && f.Address != "" {
			closest = score
			fault.Operation = i + 1
		}
	}
	s.faults = append(s.faults, fault)
}
