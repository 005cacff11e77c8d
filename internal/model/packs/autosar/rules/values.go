package rules

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

func (c *checker) init(at string, v *swc.Value, f swc.Form) {
	m := matcher{c, strings.HasSuffix(at, "/invalid"), map[constantUse]bool{}}
	if problem := m.match(v, f, true); problem != "" {
		fault := c.fail("init-value", at, "%s", problem).hint("give a value of the type's shape, range and literals")
		if strings.Contains(problem, noLiteral) {
			fault.hint("give a number or one of the type's literals")
		}
	}
}

const noLiteral = " is no literal of the type"

type matcher struct {
	*checker
	invalid bool // an invalid value lies outside the limits on purpose
	seen    map[constantUse]bool
}

type constantUse struct {
	constant *swc.Constant
	as       *swc.DataType
}

// match says why a value is not one of the form. A constant has no type, so
// only a value that is in place follows it in being a record or physical.
func (m matcher) match(v *swc.Value, f swc.Form, inPlace bool) string {
	switch {
	case f.Unknown || f.Pointer != nil || f.Union || hasOwnLayout(f):
		return ""
	case v.Constant != "":
		use := constantUse{m.Constant(v.Constant), f.Def}
		if use.constant == nil || use.constant.Value == nil || m.seen[use] {
			return ""
		}
		m.seen[use] = true
		return within("the constant "+v.Constant, m.match(use.constant.Value, f, false))
	case f.Primitive() && v.Items != nil:
		return "a list is given for a single value"
	case f.Primitive():
		return m.scalar(v, f, v.Domain == swc.Physical || v.Domain == swc.ByType && inPlace && f.Application())
	case f.Array != nil && v.Items == nil && v.Number == "" && !f.Application():
		return "" // a text in an array of characters
	case f.Array != nil && (v.Items == nil || v.Record || len(v.Items) > f.Array.Length),
		f.Array != nil && len(v.Items) < f.Array.Length && !f.Array.Variable:
		return fmt.Sprintf("the array needs a list of %d values", f.Array.Length)
	case f.Array == nil && len(v.Items) != len(f.Fields):
		return fmt.Sprintf("the record needs a list of %d values, one for each field", len(f.Fields))
	case f.Array == nil && !inPlace && !v.Record:
		return "a record is written {record: [...]} in a constant"
	}
	for i, item := range v.Items {
		if problem := m.match(item, m.Part(f, i), inPlace); problem != "" {
			return within(fmt.Sprintf("item %d", i+1), problem)
		}
	}
	return ""
}

func within(where, problem string) string {
	if problem == "" {
		return ""
	}
	return where + ": " + problem
}

func (m matcher) scalar(v *swc.Value, f swc.Form, physical bool) string {
	method := m.CompuMethod(f.CompuMethod)
	if method != nil && method.External {
		return ""
	}
	var table []*swc.Literal
	if method != nil {
		table = method.Table
	}
	if v.Number == "" {
		isNamed := func(l *swc.Literal) bool { return l.Shown() == v.Text || l.Symbol == v.Text && v.Text != "" }
		if slices.ContainsFunc(table, isNamed) {
			return ""
		}
		return fmt.Sprintf("%q%s%s", v.Text, noLiteral, literals(table))
	}
	x := v.Number.Or(0)
	if physical {
		x = method.Raw(swc.Range{Min: x, Max: x}).Min
	}
	stored := f
	if f.Application() {
		stored = m.stored(f.Def)
	}
	room, whole := m.BaseType(stored.Base).Range()
	named := slices.ContainsFunc(table, func(l *swc.Literal) bool { return l.Range().Has(x) })
	switch limits := m.Limits(f); {
	case whole && !physical && x != math.Trunc(x):
		return fmt.Sprintf("%s is not a whole number", v.Number)
	case math.IsInf(x, 0):
	case whole && !room.Has(math.Round(x)) || !whole && !room.Has(x):
		return fmt.Sprintf("%s does not fit %s, which holds the raw values %s", v.Number, stored.Base, room)
	case m.invalid || named:
	case !limits.Has(x) && limits.Min <= limits.Max:
		return fmt.Sprintf("%s is outside the constraint %s", v.Number, f.Constraint)
	case method != nil && method.Category() == "TEXTTABLE" && f.Application():
		return fmt.Sprintf("%s is the value of no literal%s", v.Number, literals(table))
	}
	return ""
}

func literals(table []*swc.Literal) string {
	var names []string
	for _, l := range table[:min(len(table), 8)] {
		names = append(names, l.Shown())
	}
	if names == nil {
		return ""
	}
	return " (" + strings.Join(names, ", ") + ")"
}

// stored returns how the component being checked stores an application type.
func (c *checker) stored(t *swc.DataType) swc.Form {
	if component, ok := c.in.(*swc.Component); ok {
		if all, _ := c.implementations(component, t); len(all) == 1 {
			return c.FormOf(all[0])
		}
	}
	return swc.Form{Unknown: true}
}

// implementations returns the types that a component's mapping sets give t,
// and whether all of those sets are known.
func (c *checker) implementations(component *swc.Component, t *swc.DataType) (names []string, complete bool) {
	complete = true
	for _, ref := range component.MappingSets {
		set := c.MappingSet(ref)
		if set == nil || set.External {
			complete = false
		} else if found := c.pairs(set)[t]; found != "" && !slices.Contains(names, found) {
			names = append(names, found)
		}
	}
	return names, complete
}

func (c *checker) pairs(set *swc.MappingSet) map[*swc.DataType]string {
	if c.mapped[set] == nil {
		c.mapped[set] = make(map[*swc.DataType]string, len(set.Types))
		for _, pair := range set.Types {
			c.mapped[set][c.Type(pair.Application)] = pair.Implementation
		}
	}
	return c.mapped[set]
}
