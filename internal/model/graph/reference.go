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

	site site
	part int // which of a dotted reference's names
}

// A miss is why a reference does not resolve.
type miss struct {
	rule, message string
	advice        func() string
}

func (s site) text() string {
	if s.key {
		return s.node.Key
	}
	return s.node.Text
}

// appendNames appends the names in the reference: one, unless it is dotted.
func (s site) appendNames(names []string) []string {
	text := s.text()
	for s.ref.Dotted {
		name, rest, more := strings.Cut(text, s.ref.Separator)
		if !more {
			break
		}
		names, text = append(names, name), rest
	}
	return append(names, text)
}

func (e *Element) sites() []site {
	if e.edited {
		return appendReferences(nil, e.node, e.schema)
	}
	return e.document.references
}

// Refs returns the element's references, as far as they resolve. One to
// something defined elsewhere leads to the [Element.External] that declares it.
func (e *Element) Refs() []Ref {
	sites := e.sites()
	refs := make([]Ref, 0, len(sites))
	for _, s := range sites {
		refs = e.appendRefs(refs, s)
	}
	return refs
}

func (e *Element) appendRefs(refs []Ref, s site) []Ref {
	var room [4]Value
	targets, _ := e.resolve(room[:0], s, 0)
	for i, to := range targets {
		refs = append(refs, Ref{Value{e, s.node, s.schema}, to, s, i})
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

// Target returns what a reference names. It is absent if the value is no
// reference, or if that leads nowhere or to something external.
func (v Value) Target() Value { return v.target(0) }

func (v Value) target(hops int) Value {
	if !v.isReference() || hops > maxHops {
		return Value{}
	}
	if v.schema.Ref.To != nil {
		if e, _ := v.owner.resolveElement(v.schema.Ref, v.node.Text); e != nil && !e.External() {
			return e.Value
		}
		return Value{}
	}
	if targets := v.owner.resolveFully(site{node: v.node, ref: v.schema.Ref}, hops); len(targets) > 0 {
		return targets[len(targets)-1]
	}
	return Value{}
}

// KeyTargets returns what each name in a map's key names, if that is a reference that resolves.
func (v Value) KeyTargets() []Value {
	if parent := v.Parent(); parent.IsMap() && parent.schema != nil && parent.schema.KeyRef != nil {
		return v.owner.resolveFully(site{node: v.node, ref: parent.schema.KeyRef, key: true}, 0)
	}
	return nil
}

// Elsewhere returns the [Element.External] that the value, or its key, refers to, or nil.
func (v Value) Elsewhere() *Element {
	sites := appendReferences(nil, v.node, v.schema)
	if parent := v.Parent(); parent.IsMap() && parent.schema != nil && parent.schema.KeyRef != nil {
		sites = append(sites, site{node: v.node, ref: parent.schema.KeyRef, key: true})
	}
	for _, s := range sites {
		if targets, _ := v.owner.resolve(nil, s, 0); s.node == v.node && len(targets) > 0 && targets[0].owner.External() {
			return targets[0].owner
		}
	}
	return nil
}

func (v Value) isReference() bool {
	return v.node != nil && v.schema != nil && v.schema.Ref != nil && v.node.IsScalar() && v.node.Kind != yamltree.Null
}

func (e *Element) resolveFully(s site, hops int) []Value {
	targets, _ := e.resolve(nil, s, hops)
	if len(targets) == 0 || targets[0].owner.External() || s.ref.Dotted && len(targets) <= strings.Count(s.text(), s.ref.Separator) {
		return nil
	}
	return targets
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
		if v = v.target(hops + 1); !v.Exists() {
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
func (e *Element) resolve(targets []Value, s site, hops int) ([]Value, *miss) {
	if s.likely != 0 {
		if target := e.model.byKey[s.likely]; target != nil {
			return append(targets, target.Value), nil
		}
	}
	if s.ref.To != nil {
		target, miss := e.resolveElement(s.ref, s.text())
		if target == nil {
			return targets, miss
		}
		return append(targets, target.Value), nil
	}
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
	switch targets = append(targets, best...); {
	case !tried:
		return targets, &miss{BrokenReference, fmt.Sprintf("%q has not the right number of names", s.text()), func() string { return "write it as " + s.ref.Forms() }}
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
			if v, lost = v.step(step, hops); lost {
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
	if i := strings.LastIndexByte(text, '/'); i >= 0 && c.Identity.Namespace != nil {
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

func (e *Element) resolveElement(ref *contract.Ref, text string) (*Element, *miss) {
	m := e.model
	s := spell(m.Contract, text)
	kinds := s.kinds(m.Contract, ref)
	switch {
	case kinds == nil && s.kind != "":
		return nil, &miss{BrokenReference, fmt.Sprintf("%s cannot be referred to here", text), func() string { return "refer to a " + orList(ref.To) }}
	case kinds == nil:
		return nil, &miss{BrokenReference, fmt.Sprintf("%q needs its kind", text), func() string { return "write it as " + ref.Forms() }}
	}
	namespace := cmp.Or(s.namespace, e.Namespace)
	found := make([]*Element, 0, 2)
	for _, kind := range kinds {
		if target := m.Lookup(kind, namespace, s.name); target != nil {
			found = append(found, target)
		}
	}
	if len(found) == 0 && s.namespace == "" {
		for _, kind := range kinds {
			found = append(found, m.anywhere[kind.Key("", s.name)]...)
		}
	}
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		first, second := found[0], found[1]
		return nil, &miss{"ambiguous-reference", fmt.Sprintf("%s is both %s and %s", text, first.Address(), second.Address()), func() string {
			return "write it as " + spelling{first.Kind.Name, first.Namespace, first.Name}.String()
		}}
	}
	for _, kind := range kinds {
		if external := m.external(m.identify(kind, namespace, s.name)); external != nil {
			return external, nil
		}
	}
	name, sought := s.name, kinds
	return nil, &miss{BrokenReference, fmt.Sprintf("there is no %s %q", orList(kinds), text), func() string {
		declaration := spelling{sought[0].Name, namespace, name}
		if namespace == m.Contract.Identity.DefaultNamespace {
			declaration.namespace = ""
		}
		return fmt.Sprintf("%s If it is defined elsewhere, create external/%s", Sentence(m.suggestElement(sought, name)), Escape(declaration.String()))
	}}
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
		if p := m.declared(e); (p.kind == nil || p.kind == id.kind) && matches(p.namespace, id.namespace) && matches(p.name, id.name) {
			return e
		}
	}
	return nil
}
