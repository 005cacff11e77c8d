package graph

import (
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/yamltree"
)

// maxHops ends scopes that are defined by each other.
const maxHops = 16

// A Ref is one name in a reference, and what it names.
type Ref struct {
	From Value
	To   Value

	occurrence occurrence
	part       int // which of a dotted reference's names
}

// Spreads reports whether what affects the target from afar also affects the reference's holder.
func (r Ref) Spreads() bool { return r.occurrence.ref.Spreads }

// Affects returns the value to which an impact on the target passes, which is mostly absent.
func (r Ref) Affects() Value {
	if r.occurrence.key || r.occurrence.schema.Affects == "" || r.part < len(r.occurrence.appendNames(nil))-1 {
		return Value{}
	}
	return r.From.holder().Get(r.occurrence.schema.Affects).Target()
}

// A Resolver returns what a string names, where a contract's scopes cannot say.
// It may follow other references and call [Element.Referrers], but not [Element.Users].
type Resolver func(Value) []Value

// Refs returns the element's references, as far as they resolve. One to
// something defined elsewhere leads to the [Element.External] that declares it.
func (e *Element) Refs() []Ref {
	occurrences := e.occurrences()
	refs := make([]Ref, 0, len(occurrences))
	for _, o := range occurrences {
		refs = e.appendRefs(refs, o)
	}
	return refs
}

func (e *Element) appendRefs(refs []Ref, o occurrence) []Ref {
	var buffer [4]Value
	targets, _ := e.resolve(buffer[:0], o, 0)
	for i, to := range targets {
		ref := Ref{From: e.valueAt(o), To: to, occurrence: o}
		if o.ref.Dotted {
			ref.part = i
		}
		refs = append(refs, ref)
	}
	return refs
}

// Users returns the references from other elements to this one or into it.
func (e *Element) Users() []Ref { return e.model.users()[e] }

// RefsInto returns the element's references to itself or into it, and then its [Element.Users].
func (e *Element) RefsInto() []Ref {
	own := slices.DeleteFunc(e.Refs(), func(ref Ref) bool { return ref.To.owner != e })
	return append(own, e.Users()...)
}

func (m *Model) findUsers() map[*Element][]Ref {
	users := map[*Element][]Ref{}
	for _, e := range m.elements {
		for _, ref := range e.Refs() {
			if to := ref.To.owner; to != e {
				users[to] = append(users[to], ref)
			}
		}
	}
	return users
}

// Referrers returns the values that refer to this element by its name.
func (e *Element) Referrers() []Value { return e.model.referrers()[e] }

func (m *Model) findReferrers() map[*Element][]Value {
	referrers := map[*Element][]Value{}
	for _, e := range m.elements {
		for _, o := range e.occurrences() {
			if !o.namesElement() {
				continue
			}
			if to, _ := e.resolveElement(o); to != nil {
				referrers[to] = append(referrers[to], e.valueAt(o))
			}
		}
	}
	return referrers
}

// Target returns what a reference names. It is absent if the value is no
// reference, or if that leads nowhere or to something external.
func (v Value) Target() Value { return v.target(0) }

func (v Value) target(hops int) Value {
	o, ok := v.firstOccurrence()
	if !ok || hops > maxHops {
		return Value{}
	}
	var buffer [4]Value
	targets, _ := v.owner.resolve(buffer[:0], o, hops)
	if !o.isAnswered(targets) || targets[0].owner.External() {
		return Value{}
	}
	return targets[len(targets)-1]
}

// isAnswered reports whether each name of the reference has found something.
func (o occurrence) isAnswered(targets []Value) bool {
	return len(targets) > 0 && (!o.ref.Dotted || len(targets) > strings.Count(o.text, o.ref.Separator))
}

func (v Value) isReference() bool {
	_, ok := v.firstOccurrence()
	return ok
}

// Again looks the reference up in v, which stands in its place in another state
// of the model. The target is absent if it leads nowhere there, and may be an
// [Element.External]. If v no longer holds this reference, held is false.
func (r Ref) Again(v Value) (target Value, held bool) {
	if !v.Exists() || r.occurrence.ref.Labels != nil && !yamltree.Equal(v.node, r.occurrence.node) {
		return Value{}, false
	}
	inValue := occurrence{node: v.node, schema: v.schema, ref: r.occurrence.ref, key: r.occurrence.key}
	for _, o := range inValue.appendEach(nil) {
		if o.text != r.occurrence.text {
			continue
		}
		if targets, _ := v.owner.resolve(nil, o, 0); o.isAnswered(targets) {
			return targets[len(targets)-1], true
		}
		return Value{}, true
	}
	return Value{}, false
}

// Follow goes along a path as a scope does: through references, with ".." for
// the enclosing object and a leading slash for the element. If the path ends
// at a reference, it returns that and not its target.
func (v Value) Follow(path string) Value {
	for step := range strings.SplitSeq(path, "/") {
		v, _ = v.step(step, 0)
	}
	return v
}

// step takes one step of a scope. It is lost if a reference on the way does
// not resolve, so that what lies behind it is unknown.
func (v Value) step(step string, hops int) (next Value, lost bool) {
	switch {
	case step == "" && v.owner != nil:
		return v.owner.Value, false
	case step == "..":
		return v.holder(), false
	}
	// A member of a set of references is one itself, hence the loop.
	for ; v.isReference(); hops++ {
		v = v.target(hops + 1)
		if !v.Exists() || v.IsElement() && v.schema == nil {
			return v, true
		}
	}
	return v.Get(step), false
}

// holder returns the nearest object around the value.
func (v Value) holder() Value {
	for v = v.Parent(); v.Exists(); v = v.Parent() {
		if v.IsMap() && v.schema != nil && v.schema.Fields != nil {
			break
		}
	}
	return v
}
