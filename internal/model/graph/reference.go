package graph

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/contract"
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

// A miss is why a reference does not resolve.
type miss struct {
	rule, message string
	advice        func() string
}

// Refs returns the element's references, as far as they resolve. One to
// something defined elsewhere leads to the [Element.External] that declares it.
func (e *Element) Refs() []Ref {
	occurrences := e.occurrences()
	refs := make([]Ref, 0, len(occurrences))
	for _, s := range occurrences {
		refs = e.appendRefs(refs, s)
	}
	return refs
}

func (e *Element) appendRefs(refs []Ref, s occurrence) []Ref {
	var room [4]Value
	targets, _ := e.resolve(room[:0], s, 0)
	for i, to := range targets {
		ref := Ref{From: Value{e, s.node, s.schema}, To: to, occurrence: s}
		if s.ref.Dotted {
			ref.part = i
		}
		refs = append(refs, ref)
	}
	return refs
}

// Users returns the references from other elements to this one or into it.
func (e *Element) Users() []Ref { return e.model.users()[e] }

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
		for _, s := range e.occurrences() {
			if !s.namesElement() {
				continue
			}
			if to, _ := e.resolveElement(s); to != nil {
				referrers[to] = append(referrers[to], Value{e, s.node, s.schema})
			}
		}
	}
	return referrers
}

// Target returns what a reference names. It is absent if the value is no
// reference, or if that leads nowhere or to something external.
func (v Value) Target() Value { return v.target(0) }

func (v Value) target(hops int) Value {
	s, ok := v.firstOccurrence()
	if !ok || hops > maxHops {
		return Value{}
	}
	var room [4]Value
	targets, _ := v.owner.resolve(room[:0], s, hops)
	if !s.isAnswered(targets) || targets[0].owner.External() {
		return Value{}
	}
	return targets[len(targets)-1]
}

// isAnswered reports whether each name of the reference has found something.
func (s occurrence) isAnswered(targets []Value) bool {
	return len(targets) > 0 && (!s.ref.Dotted || len(targets) > strings.Count(s.text, s.ref.Separator))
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
	for _, s := range inValue.appendEach(nil) {
		if s.text != r.occurrence.text {
			continue
		}
		if targets, _ := v.owner.resolve(nil, s, 0); s.isAnswered(targets) {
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

// resolve appends to an empty slice what the names of a reference name, as far as they resolve.
// If they stop short with no miss, the rest cannot be known.
func (e *Element) resolve(targets []Value, s occurrence, hops int) ([]Value, *miss) {
	if s.likely != 0 {
		if target := e.model.byKey[s.likely]; target != nil {
			return append(targets, target.Value), nil
		}
	}
	switch {
	case s.ref.In != nil:
		return e.resolveMembers(targets, s, hops)
	case s.ref.Labels != nil:
		return e.resolveSelector(targets, s)
	case s.ref.Address:
		return e.model.resolveAddress(targets, s.text)
	case s.ref.Resolver != "":
		if resolver := e.model.code.Resolvers[s.ref.Resolver]; resolver != nil {
			targets = append(targets, resolver(e.valueOf(s.node))...)
		}
		return targets, nil
	}
	target, miss := e.resolveElement(s)
	if target == nil {
		return targets, miss
	}
	return append(targets, target.Value), nil
}

func (m *Model) resolveAddress(targets []Value, text string) ([]Value, *miss) {
	if a, err := ParseAddress(m.Contract, text); err == nil {
		if e := m.Lookup(a.Kind, a.Namespace, a.Name); e != nil {
			if v, rest := e.Walk(a.Steps); len(rest) == 0 {
				return append(targets, v), nil
			}
		} else if e := m.external(m.identify(a.Kind, a.Namespace, a.Name)); e != nil {
			return append(targets, e.Value), nil
		}
	}
	return targets, &miss{BrokenReference, fmt.Sprintf("there is no %.200s", text), func() string {
		_, err := m.At(text)
		return err.Error()
	}}
}

func (e *Element) resolveMembers(targets []Value, s occurrence, hops int) ([]Value, *miss) {
	var best []Value
	names := s.appendNames(make([]string, 0, 4))
	var why struct { // of the best attempt, if that is a miss
		in    Value
		scope contract.Path
	}
	tried := false
	for _, scope := range s.ref.In {
		for s.ref.Repeat != nil && scope.Names() < len(names) {
			scope = slices.Concat(scope, s.ref.Repeat)
		}
		if scope.Names() != len(names) {
			continue
		}
		from := e.Value
		if scope[0] != "" {
			from = e.valueOf(s.node).holder()
		}
		found, in, lost := from.search(targets, scope, names, hops)
		switch {
		case len(found) == len(names):
			return found, nil
		case lost:
			best, why.scope, tried = slices.Clone(found), nil, true
		case !tried || why.scope != nil && (len(found) > len(best) || len(found) == len(best) && in.Exists()):
			best, why.in, why.scope, tried = slices.Clone(found), in, scope, true
		}
	}
	targets = append(targets, best...)
	switch {
	case !tried:
		message := fmt.Sprintf("%q has not the right number of names", s.text)
		return targets, &miss{BrokenReference, message, func() string { return "write it as " + s.ref.Forms() }}
	case why.scope != nil:
		return targets, missingMember(names[len(best)], why.in, why.scope, s.ref)
	}
	return targets, nil
}

// search follows a scope, and collects what the names name in found, which is empty.
// If a name is missing, it returns where that was sought.
func (v Value) search(found []Value, scope contract.Path, names []string, hops int) (_ []Value, in Value, lost bool) {
	for _, step := range scope {
		if step != "*" {
			v, lost = v.step(step, hops)
			if lost {
				return found, v, true
			}
			continue
		}
		member, lost := v.step(names[len(found)], hops)
		if !member.Exists() || member.IsElement() {
			return found, v, lost
		}
		found, v = append(found, member), member
	}
	return found, v, false
}

func missingMember(name string, in Value, scope contract.Path, ref *contract.Ref) *miss {
	where := strings.Trim(scope.String(), "/*")
	if in.Exists() {
		where = in.Address()
	}
	return &miss{BrokenReference, fmt.Sprintf("there is no %q in %s", name, where), func() string {
		if !in.Exists() && len(ref.In) > 1 { // it may be another of the forms that was meant
			return "write it as " + ref.Forms()
		}
		return Suggest(name, in.names())
	}}
}

// A spelling is a reference to an element, in its parts: [kind:][namespace/]name.
type spelling struct{ kind, namespace, name string }

func spell(c *contract.Contract, text string) (s spelling) {
	if kind, rest, ok := strings.Cut(text, ":"); ok && (c.Kind(kind) != nil || kind == "*") {
		s.kind, text = kind, rest
	}
	if i := strings.LastIndexByte(text, '/'); i >= 0 && c.Identity.Namespaced {
		s.namespace, text = text[:i], text[i+1:]
	}
	s.name = text
	return s
}

func (s spelling) String() string {
	text := s.name
	if s.namespace != "" {
		text = s.namespace + "/" + text
	}
	if s.kind != "" {
		text = s.kind + ":" + text
	}
	return text
}

// kinds returns those that a reference spelt so may mean.
func (s spelling) kinds(c *contract.Contract, ref *contract.Ref) []*contract.Kind {
	kind := ref.Default
	if s.kind != "" {
		kind = c.Kind(s.kind)
	} else if ref.Explicit {
		return nil
	} else if kind == nil {
		return ref.To
	}
	if i := slices.Index(ref.To, kind); i >= 0 {
		return ref.To[i : i+1]
	}
	return nil
}

func (e *Element) resolveElement(at occurrence) (*Element, *miss) {
	m, ref, text := e.model, at.ref, at.text
	s := at.spelling(m.Contract)
	kinds := s.kinds(m.Contract, ref)
	switch {
	case kinds == nil && s.kind != "":
		hint := func() string { return "refer to a " + orList(ref.To) }
		return nil, &miss{BrokenReference, fmt.Sprintf("%s cannot be referred to here", text), hint}
	case kinds == nil:
		hint := func() string { return "write it as " + ref.Forms() }
		return nil, &miss{BrokenReference, fmt.Sprintf("%q needs its kind", text), hint}
	}
	namespace := cmp.Or(s.namespace, e.Namespace)
	found := make([]*Element, 0, 2)
	for _, kind := range kinds {
		if target := m.Lookup(kind, namespace, s.name); target != nil {
			found = append(found, target)
		}
	}
	if len(found) == 0 {
		for _, kind := range kinds {
			found = append(found, m.elsewhere(kind, namespace, s)...)
		}
	}
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		first, second := found[0], found[1]
		message := fmt.Sprintf("%s is both %s and %s", text, first.Address(), second.Address())
		return nil, &miss{"ambiguous-reference", message, func() string {
			return "write it as " + spelling{first.Kind.Name, first.Namespace, first.Name}.String()
		}}
	}
	for _, kind := range kinds {
		if external := m.external(m.identify(kind, namespace, s.name)); external != nil {
			return external, nil
		}
		if slices.Contains(kind.Predefined, s.name) {
			return nil, nil
		}
	}
	name, sought := s.name, kinds
	return nil, &miss{BrokenReference, fmt.Sprintf("there is no %s %q", orList(kinds), text), func() string {
		declaration := spelling{sought[0].Name, namespace, name}
		if namespace == m.Contract.Identity.DefaultNamespace {
			declaration.namespace = ""
		}
		near := Sentence(m.suggestElement(sought, name))
		return fmt.Sprintf("%s If it is defined elsewhere, create external/%s", near, Escape(declaration.String()))
	}}
}

// elsewhere returns the elements in other namespaces that a reference may mean, if it finds nothing in its own.
func (m *Model) elsewhere(kind *contract.Kind, namespace string, s spelling) []*Element {
	id := &m.Contract.Identity
	switch {
	case id.AnyNamespace && s.namespace == "", id.LooseDefault && namespace == id.DefaultNamespace:
		return m.anywhere[kind.Key("", s.name)]
	case id.LooseDefault:
		if e := m.Lookup(kind, id.DefaultNamespace, s.name); e != nil {
			return []*Element{e}
		}
	}
	return nil
}

func orList(kinds []*contract.Kind) string { return strings.Join(contract.KindNames(kinds), " or ") }

// declared returns what an external stands for. A nil kind is any.
func (m *Model) declared(external *Element) identity {
	s, id := spell(m.Contract, external.Name), &m.Contract.Identity
	return identity{m.Contract.Kind(s.kind), id.Fold(cmp.Or(s.namespace, id.DefaultNamespace)), id.Fold(s.name)}
}

func (m *Model) external(id identity) *Element {
	if e := cmp.Or(m.externals[id], m.externals[identity{nil, id.namespace, id.name}]); e != nil {
		return e
	}
	matches := func(pattern, name string) bool {
		ok, _ := path.Match(pattern, name)
		return ok || pattern == "*"
	}
	for _, e := range m.patterns {
		p := m.declared(e)
		if (p.kind == nil || p.kind == id.kind) && matches(p.namespace, id.namespace) && matches(p.name, id.name) {
			return e
		}
	}
	return nil
}
