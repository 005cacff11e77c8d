package compat

import (
	"cmp"
	"math"
	"slices"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

// A side is a model, with the implementation types that its application types and mode groups map to.
type side struct {
	*swc.Model
	mapped map[swc.Definition][]string // in any mapping set
	own    map[swc.Definition][]string // in those of the side's component, and of all inside it
}

func newSide(v Version) *side {
	s := &side{v.Model, map[swc.Definition][]string{}, map[swc.Definition][]string{}}
	for _, set := range swc.Each[*swc.MappingSet](v.Model) {
		s.enter(s.mapped, set)
	}
	seen := map[*swc.Component]bool{nil: true}
	for queue := []*swc.Component{v.Component}; len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		if seen[c] {
			continue
		}
		seen[c] = true
		for _, name := range c.MappingSets {
			if set := s.MappingSet(name); set != nil {
				s.enter(s.own, set)
			}
		}
		for _, i := range c.Instances {
			queue = append(queue, s.Component(i.Type))
		}
	}
	return s
}

func (s *side) enter(pairs map[swc.Definition][]string, set *swc.MappingSet) {
	add := func(d swc.Definition, implementation string) {
		if d != nil && !slices.Contains(pairs[d], implementation) {
			pairs[d] = append(pairs[d], implementation)
		}
	}
	for _, pair := range set.Types {
		add(s.Get(swc.KindApplication, pair.Application), pair.Implementation)
	}
	for _, pair := range set.Modes {
		add(s.Get(swc.KindModeGroup, pair.Group), pair.Implementation)
	}
}

// implementations returns those of an application type: the component's own, or else all that there are.
func (s *side) implementations(t *swc.DataType) []string {
	if own := s.own[t]; own != nil {
		return own
	}
	return s.mapped[t]
}

type typePair struct {
	from        *side
	sent, taken *swc.DataType
}

// stored compares the C types that two components give an application type or a mode group. Inside a composition
// there may be several, and each must then have its like on the other side.
func (c *Checker) stored(from *side, a swc.Definition, to *side, b swc.Definition) (reason Reason) {
	sent, taken := from.own[a], to.own[b]
	if sent == nil || taken == nil {
		return Reason{}
	}
	fitting := func(sent, taken []string) (last Reason) {
		for _, x := range sent {
			for _, y := range taken {
				last = c.fit(from, x, to, y)
				if last.Text == "" {
					return last
				}
			}
		}
		return last
	}
	for _, x := range sent {
		reason = worse(reason, fitting([]string{x}, taken))
	}
	for _, y := range taken {
		reason = worse(reason, fitting(sent, []string{y}))
	}
	return reason.in("the C type of " + b.Head().Name)
}

// fit says why values of the type sent cannot be taken as the other.
func (c *Checker) fit(from *side, sent string, to *side, taken string) Reason {
	pair := typePair{from, from.Type(sent), to.Type(taken)}
	if pair.sent == nil || pair.taken == nil || pair.sent == pair.taken && c.same {
		return Reason{}
	}
	if _, known := c.types[pair]; !known {
		c.types[pair] = Reason{} // a type may point to itself
		shape := c.forms(from, from.FormOf(sent), to, to.FormOf(taken))
		c.types[pair] = worse(shape, c.stored(from, pair.sent, to, pair.taken))
	}
	return c.types[pair]
}

func (c *Checker) shapes(from *side, a swc.Shape, to *side, b swc.Shape) Reason {
	if a.Type != "" && b.Type != "" && a.CompuMethod+a.Constraint+b.CompuMethod+b.Constraint == "" {
		return c.fit(from, a.Type, to, b.Type)
	}
	if c.depth == swc.MaxDepth {
		return Reason{}
	}
	c.depth++
	defer func() { c.depth-- }()
	return c.forms(from, from.Form(a), to, to.Form(b))
}

func (c *Checker) forms(from *side, a swc.Form, to *side, b swc.Form) Reason {
	switch {
	case (a.Unknown || b.Unknown) && a.Def != nil && b.Def != nil && (a.Def.External || b.Def.External):
		return external(a.Def, b.Def)
	case a.Unknown || b.Unknown:
		return Reason{}
	case a.Application() != b.Application():
		return c.throughMapping(from, a, to, b)
	case a.ImplementationCategory() != b.ImplementationCategory():
		return differs("%s is %s and %s is %s",
			name(a), a.ImplementationCategory(), name(b), b.ImplementationCategory())
	case a.Pointer != nil:
		return c.shapes(from, *a.Pointer, to, *b.Pointer)
	case a.Array != nil && (a.Array.Length != b.Array.Length || a.Array.Variable != b.Array.Variable):
		return differs("%s and %s differ in length: %d and %d", name(a), name(b), a.Array.Length, b.Array.Length)
	case a.Array != nil:
		return c.shapes(from, a.Array.Shape, to, b.Array.Shape)
	case len(a.Fields) != len(b.Fields):
		return differs("%s has %d fields and %s has %d", name(a), len(a.Fields), name(b), len(b.Fields))
	case len(a.Fields) == 0:
		return primitives(from, a, to, b)
	}
	var reason Reason
	for i, field := range b.Fields {
		reason = worse(reason, c.shapes(from, a.Fields[i].Shape, to, field.Shape).in(field.Name))
	}
	return reason
}

func name(f swc.Form) string {
	if f.Def == nil {
		return "an unnamed type"
	}
	return f.Def.Name
}

// throughMapping compares an application type with an implementation type.
func (c *Checker) throughMapping(from *side, a swc.Form, to *side, b swc.Form) Reason {
	if a.Def == nil || b.Def == nil {
		return Reason{}
	}
	var reasons []Reason
	for _, implementation := range from.implementations(a.Def) {
		reasons = append(reasons, c.fit(from, implementation, to, b.Def.Name))
	}
	for _, implementation := range to.implementations(b.Def) {
		reasons = append(reasons, c.fit(from, a.Def.Name, to, implementation))
	}
	if slices.Contains(reasons, Reason{}) {
		return Reason{}
	}
	return differs("no mapping set pairs %s with %s", name(a), name(b))
}

func primitives(from *side, a swc.Form, to *side, b swc.Form) (reason Reason) {
	if x, y := from.BaseType(a.Base), to.BaseType(b.Base); x != nil && y != nil && (x.External || y.External) {
		reason = external(x, y)
	} else if x != nil && y != nil && (x.Bits != y.Bits || encoding(x) != encoding(y)) {
		return differs("%s is %d bits (%s) and %s is %d bits (%s)",
			name(a), x.Bits, encoding(x), name(b), y.Bits, encoding(y))
	}
	if x, y := from.UnitOf(a), to.UnitOf(b); !sameUnit(x, y) {
		return differs("%s and %s have different units", name(a), name(b))
	}
	reason = worse(reason, methods(from.CompuMethod(a.CompuMethod), to.CompuMethod(b.CompuMethod)))
	given, wanted := from.Constraint(a.Constraint), to.Constraint(b.Constraint)
	if given != nil && wanted != nil && (given.External || wanted.External) {
		return worse(reason, external(given, wanted))
	}
	stored, _ := from.BaseType(a.Base).Range()
	sent := from.Limits(a).Within(stored)
	taken := to.Limits(b)
	tooLow := !taken.Has(sent.Min) && !math.IsInf(taken.Min, 0)
	tooHigh := !taken.Has(sent.Max) && !math.IsInf(taken.Max, 0)
	if tooLow || tooHigh {
		reason = worse(reason, differs("%s allows the raw values %s, but %s only %s", name(a), sent, name(b), taken))
	}
	return reason
}

func encoding(b *swc.BaseType) string { return cmp.Or(b.Encoding, "NONE") }

func sameUnit(a, b *swc.Unit) bool {
	if a == nil || b == nil {
		return a == b
	}
	same := a.Path() == b.Path() || a.Symbol != "" && a.Symbol == b.Symbol
	return same && a.Factor.Or(1) == b.Factor.Or(1) && a.Offset.Or(0) == b.Offset.Or(0)
}

func methods(a, b *swc.CompuMethod) Reason {
	if a != nil && b != nil && (a.External || b.External) {
		return external(a, b)
	}
	factor, offset := a.Scale()
	if f, o := b.Scale(); !(swc.Range{Min: f, Max: f}).Has(factor) || !(swc.Range{Min: o, Max: o}).Has(offset) {
		return differs("the scalings differ: raw*%g%+g and raw*%g%+g", factor, offset, f, o)
	}
	if a == nil || b == nil {
		return Reason{}
	}
	for _, literal := range a.Table {
		isSame := func(l *swc.Literal) bool { return l.Shown() == literal.Shown() && l.Range() == literal.Range() }
		if !slices.ContainsFunc(b.Table, isSame) {
			return differs("%s has no literal %s = %s", b.Name, literal.Shown(), literal.Value)
		}
	}
	return Reason{}
}
