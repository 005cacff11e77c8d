package graph

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/contract"
)

// A miss is why a reference does not resolve.
type miss struct {
	rule, message string
	advice        func() string
}

// resolve appends to an empty slice what the names of a reference name, as far as they resolve.
// If they stop short with no miss, the rest cannot be known.
func (e *Element) resolve(targets []Value, o occurrence, hops int) ([]Value, *miss) {
	if o.likely != 0 {
		if target := e.model.byKey[o.likely]; target != nil {
			return append(targets, target.Value), nil
		}
	}
	switch {
	case o.ref.In != nil:
		return e.resolveMembers(targets, o, hops)
	case o.ref.Labels != nil:
		return e.resolveSelector(targets, o)
	case o.ref.Address:
		return e.model.resolveAddress(targets, o.text)
	case o.ref.Resolver != "":
		if resolver := e.model.code.Resolvers[o.ref.Resolver]; resolver != nil {
			targets = append(targets, resolver(e.valueOf(o.node))...)
		}
		return targets, nil
	}
	target, miss := e.resolveElement(o)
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
		} else if e := m.external(identityOf(a.Kind, a.Namespace, a.Name)); e != nil {
			return append(targets, e.Value), nil
		}
	}
	return targets, &miss{BrokenReference, fmt.Sprintf("there is no %.200s", text), func() string {
		_, err := m.At(text)
		return err.Error()
	}}
}

func (e *Element) resolveMembers(targets []Value, o occurrence, hops int) ([]Value, *miss) {
	var best []Value
	names := o.appendNames(make([]string, 0, 4))
	var why struct { // where the best attempt failed; the scope is nil if that cannot be known
		in    Value
		scope contract.Path
	}
	tried := false
	for _, scope := range o.ref.In {
		for o.ref.Repeat != nil && scope.Names() < len(names) {
			scope = slices.Concat(scope, o.ref.Repeat)
		}
		if scope.Names() != len(names) {
			continue
		}
		from := e.Value
		if scope[0] != "" {
			from = e.valueOf(o.node).holder()
		}
		found, in, lost := from.search(targets, scope, names, hops)
		switch {
		case len(found) == len(names):
			return found, nil
		case lost:
			why.scope = nil
		case !tried || why.scope != nil && (len(found) > len(best) || len(found) == len(best) && in.Exists()):
			why.in, why.scope = in, scope
		default:
			continue
		}
		best = slices.Clone(found)
		tried = true
	}
	targets = append(targets, best...)
	switch {
	case !tried:
		message := fmt.Sprintf("%q has not the right number of names", o.text)
		return targets, &miss{BrokenReference, message, func() string { return "write it as " + o.ref.Forms() }}
	case why.scope != nil:
		return targets, missingMember(names[len(best)], why.in, why.scope, o.ref)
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
		found = append(found, member)
		v = member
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

func (e *Element) resolveElement(o occurrence) (*Element, *miss) {
	m, ref, text := e.model, o.ref, o.text
	spelt := o.spelling(m.Contract)
	kinds := spelt.kinds(m.Contract, ref)
	switch {
	case kinds == nil && spelt.kind != "":
		hint := func() string { return "refer to a " + orList(ref.To) }
		return nil, &miss{BrokenReference, fmt.Sprintf("%s cannot be referred to here", text), hint}
	case kinds == nil:
		hint := func() string { return "write it as " + ref.Forms() }
		return nil, &miss{BrokenReference, fmt.Sprintf("%q needs its kind", text), hint}
	}
	namespace := cmp.Or(spelt.namespace, e.Namespace)
	found := make([]*Element, 0, 2)
	for _, kind := range kinds {
		if target := m.Lookup(kind, namespace, spelt.name); target != nil {
			found = append(found, target)
		}
	}
	if len(found) == 0 {
		for _, kind := range kinds {
			found = append(found, m.elsewhere(kind, namespace, spelt)...)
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
		if external := m.external(identityOf(kind, namespace, spelt.name)); external != nil {
			return external, nil
		}
		if slices.Contains(kind.Predefined, spelt.name) {
			return nil, nil
		}
	}
	return nil, &miss{BrokenReference, fmt.Sprintf("there is no %s %q", orList(kinds), text), func() string {
		declaration := spelling{kinds[0].Name, namespace, spelt.name}
		if namespace == m.Contract.Identity.DefaultNamespace {
			declaration.namespace = ""
		}
		near := Sentence(m.suggestElement(kinds, spelt.name))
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
	s := spell(m.Contract, external.Name)
	id := &m.Contract.Identity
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
