package graph

import (
	"slices"

	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/yamltree"
)

// A search finds references in a draft for as long as that does not change.
type search struct {
	*Draft
	done  map[uint64]bool   // by nameKey
	found map[valueID][]Ref // by target
	// addresses are the references by address, which found leaves out, by their target's element.
	addresses map[*Element][]Ref
}

// A valueID identifies a value.
type valueID struct {
	owner *Element
	node  *yamltree.Node
}

func (d *Draft) search() search {
	if d.mentions == nil {
		d.mentions = make(map[uint64][]*Element, len(d.elements))
		d.touched = slices.Clone(d.elements)
	}
	for _, e := range slices.Compact(d.touched) {
		keys := e.document.mentions
		if e.edited {
			keys = mentionsOf(d.Contract, e.occurrences())
		}
		for _, key := range keys {
			if in := d.mentions[key]; in == nil || in[len(in)-1] != e {
				d.mentions[key] = append(in, e)
			}
		}
	}
	d.touched = nil
	return search{d, map[uint64]bool{}, map[valueID][]Ref{}, map[*Element][]Ref{}}
}

// nameKey stands for a name, whatever its kind and namespace.
func nameKey(c *contract.Contract, name string) uint64 { return c.External.Key("", name) }

// mentionsOf returns the [nameKey] of each target of some references, in order.
func mentionsOf(c *contract.Contract, occurrences []occurrence) []uint64 {
	keys := make([]uint64, 0, len(occurrences))
	for _, o := range occurrences {
		for _, name := range o.appendNames(make([]string, 0, 4)) {
			if o.ref.To != nil {
				name = o.spelling(c).name
			} else if o.ref.Address {
				a, _ := ParseAddress(c, name)
				name = a.Name
			}
			keys = append(keys, nameKey(c, name))
		}
	}
	return keys
}

// referencesTo finds the references to a value, all of which hold its name.
func (s search) referencesTo(v Value, name string) []Ref {
	s.lookFor(name)
	return slices.Clone(s.found[valueID{v.owner, v.node}])
}

// lookFor gathers the references that hold a name, once.
func (s search) lookFor(name string) {
	key := nameKey(s.Contract, name)
	if s.done[key] {
		return
	}
	s.done[key] = true
	seen := map[*Element]bool{}
	for _, e := range s.mentions[key] {
		if !seen[e] && !s.IsRemoved(e) {
			seen[e] = true
			s.gather(e, key)
		}
	}
}

// gather notes where an element's references lead by one name.
func (s search) gather(e *Element, key uint64) {
	for _, at := range e.occurrences() {
		keys := mentionsOf(s.Contract, []occurrence{at})
		if !slices.Contains(keys, key) || at.ref.Labels != nil {
			continue
		}
		for _, ref := range e.appendRefs(nil, at) {
			if at.ref.Address {
				s.addresses[ref.To.owner] = append(s.addresses[ref.To.owner], ref)
			} else if to := (valueID{ref.To.owner, ref.To.node}); keys[ref.part] == key {
				s.found[to] = append(s.found[to], ref)
			}
		}
	}
}

// followers returns the references to a member whose own name is the given
// reference, and which is therefore renamed with that reference's target.
func (s search) followers(ref Ref, depth int) []Ref {
	member := ref.From
	if ref.occurrence.text != ref.occurrence.whole() {
		return nil
	}
	list := member.Parent().Parent()
	isKeyField := list.IsList() && list.schema.Keyed() && slices.Equal(list.schema.Key, []string{member.node.Key})
	if !ref.occurrence.key && isKeyField {
		member = member.Parent()
	} else if !ref.occurrence.key && !member.Parent().IsList() {
		return nil
	}
	if !s.Contract.HasScopes || len(ref.occurrence.appendNames(nil)) > 1 || depth > maxHops {
		return nil
	}
	refs := s.referencesTo(member, member.Key())
	for _, next := range refs {
		refs = append(refs, s.followers(next, depth+1)...)
	}
	return refs
}

// An addressRef is a reference by address, with the address that its target had.
type addressRef struct {
	Ref
	was string
}

// addressRefs returns the addresses that lead into an element or into the holders of
// some references. A rename that edits those may change any step of them.
func (s search) addressRefs(renamed *Element, refs []Ref) []addressRef {
	if !s.Contract.HasAddresses {
		return nil
	}
	owners := []*Element{renamed}
	for _, ref := range refs {
		owners = append(owners, ref.From.owner)
	}
	var addressRefs []addressRef
	seen := map[*Element]bool{}
	for _, owner := range owners {
		if seen[owner] {
			continue
		}
		seen[owner] = true
		s.lookFor(owner.Name)
		for _, ref := range s.addresses[owner] {
			addressRefs = append(addressRefs, addressRef{ref, ref.To.Address()})
		}
	}
	return addressRefs
}
