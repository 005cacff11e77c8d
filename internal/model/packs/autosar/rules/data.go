package rules

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

func (c *checker) compuMethod(m *swc.CompuMethod) {
	if m.Linear() && m.Unit == "" {
		c.fail("linear-method", "", "a linear method has no unit").
			hint("set unit; for a plain number, make a unit such as NoUnit")
	}
	if m.Factor.Or(1) == 0 || m.Divisor.Or(1) == 0 {
		c.fail("linear-method", "/factor", "the factor or divisor is 0").hint("give both a value other than 0")
	}
	if m.RawMin.Or(math.Inf(-1)) > m.RawMax.Or(math.Inf(1)) {
		c.fail("limits", "/rawMin", "rawMin is above rawMax").hint("swap them")
	}
	if !m.Linear() && m.RawMin+m.RawMax != "" {
		c.fail("shape", "", "rawMin and rawMax bound a scaling, and there is none").
			hint("set factor, or use a constraint")
	}
	rows := slices.SortedStableFunc(slices.Values(m.Table), func(a, b *swc.Literal) int {
		return cmp.Or(cmp.Compare(a.Mask, b.Mask), cmp.Compare(a.Range().Min, b.Range().Min))
	})
	var highest *swc.Literal
	for _, l := range rows {
		at := "/table/" + swc.Step(l.Name)
		if l.Range().Min > l.Range().Max {
			c.fail("limits", at, "value is above max").hint("swap them")
		}
		if highest != nil && highest.Mask == l.Mask && l.Range().Min <= highest.Range().Max {
			c.fail("text-table", at, "%s and %s both stand for %s", highest.Name, l.Name, l.Value).
				hint("give each its own values")
		}
		if highest == nil || highest.Mask != l.Mask || l.Range().Max > highest.Range().Max {
			highest = l
		}
	}
}

func (c *checker) constraint(k *swc.Constraint) {
	physical, raw := k.Ranges()
	if physical.Min > physical.Max {
		c.fail("limits", "/min", "no value lies between min %s and max %s", k.Min, k.Max).hint("make min the lower one")
	}
	if raw.Min > raw.Max {
		c.fail("limits", "/rawMin", "no value lies between rawMin %s and rawMax %s", k.RawMin, k.RawMax).
			hint("make rawMin the lower one")
	}
}

func (c *checker) dataType(t *swc.DataType) {
	switch {
	case t.Kind == swc.KindImplementation:
		c.shape("", t.Shape)
		c.cycles(t, nil)
		if f := c.FormOf(t.Name); f.Unknown && f.Def != nil && !f.Def.External && !c.circular {
			c.fail("shape", "/type", "it leads through more than %d aliases", swc.MaxDepth-1).
				hint("refer to a type further down")
		}
	case t.Array != nil && len(t.Fields) > 0:
		c.fail("shape", "", "it has both array and fields").hint("keep one")
	case t.Array == nil && len(t.Fields) == 0 && t.Category != "" && swc.ApplicationTags.Tag(t.Category) != "":
		c.fail("shape", "/category", "it is %s but has no parts", t.Category).hint("give it array or fields")
	case t.Category != "" && t.Category != t.ApplicationCategory():
		c.fail("shape", "/category", "its parts make it %s, not %s", t.ApplicationCategory(), t.Category).
			hint("remove the category")
	}
}

func (c *checker) shape(at string, s swc.Shape) {
	ways := swc.CountTrue(s.Base != "", s.Type != "", s.Array != nil, len(s.Fields) > 0, s.Pointer != nil)
	if ways != 1 || s.Union && len(s.Fields) == 0 {
		c.fail("shape", at, "an implementation type is made in exactly one way").
			hint("give it one of base, type, array, fields (with union or not) and pointer")
	}
	if m := c.CompuMethod(s.CompuMethod); m.Linear() {
		c.fail("text-table", at+"/compuMethod",
			"an implementation type takes only a text or bitfield table, and %s scales", m.Name).
			hint("move it to an application type")
	}
	if s.CompuMethod+s.Constraint != "" {
		f := c.Form(s)
		c.fits(at, f, f)
	}
	for _, f := range s.Fields {
		if f.Length != 0 {
			c.fail("shape", at+"/fields/"+f.Name, "only an array has a length").
				hint("write array: {type: …, length: %d}", f.Length)
		}
		c.shape(at+"/fields/"+f.Name, f.Shape)
	}
	if s.Array != nil {
		if s.Array.Length == 0 {
			c.fail("shape", at+"/array", "the array has no length").hint("set length")
		}
		c.shape(at+"/array", s.Array.Shape)
	}
	if s.Pointer != nil {
		c.shape(at+"/pointer", *s.Pointer)
	}
}

// cycles finds implementation types that contain themselves. A pointer contains nothing.
func (c *checker) cycles(t *swc.DataType, trail []string) {
	if done, seen := c.acyclic[t]; seen {
		if !done {
			c.circular = true
			circle := append(slices.Clone(trail[slices.Index(trail, t.Name):]), t.Name)
			fault := c.fail("cycle", "", "it contains itself: %.300s", strings.Join(circle, " → "))
			fault.In = t
			fault.hint("remove one of these references, or make it a pointer")
		}
		return
	}
	c.acyclic[t] = false
	trail = append(trail, t.Name)
	var visit func(swc.Shape)
	visit = func(s swc.Shape) {
		if inner := c.Type(s.Type); inner != nil && inner.Kind == swc.KindImplementation {
			c.cycles(inner, trail)
		}
		if s.Array != nil {
			visit(s.Array.Shape)
		}
		for _, f := range s.Fields {
			visit(f.Shape)
		}
	}
	visit(t.Shape)
	c.acyclic[t] = true
}

// fits checks that the limits and literals of one primitive can be stored in the other.
func (c *checker) fits(at string, meant, stored swc.Form) {
	base := c.BaseType(stored.Base)
	room, whole := base.Range()
	limits := c.Limits(meant)
	if whole {
		limits = swc.Range{Min: math.Ceil(limits.Min - 0.49), Max: math.Floor(limits.Max + 0.49)}
	}
	if limits.Min <= limits.Max && !room.Holds(limits) {
		c.fail("limits", at, "the limits of %s are the raw values %s, but %s holds %s",
			meant.Constraint, limits, base.Name, room).
			hint("narrow the constraint, change the scaling or use a wider type")
	}
	if m := c.CompuMethod(meant.CompuMethod); m != nil {
		if i := slices.IndexFunc(m.Table, func(l *swc.Literal) bool { return !room.Holds(l.Range()) }); i >= 0 {
			c.fail("limits", at, "the literal %s of %s does not fit %s, which holds %s",
				m.Table[i].Name, m.Name, base.Name, room).
				hint("change its value or use a wider type")
		}
	}
}

func (c *checker) mappingSet(s *swc.MappingSet) {
	for _, pair := range s.Types {
		seen := map[[2]*swc.DataType]bool{}
		c.mapping("/types/"+pair.Application, c.FormOf(pair.Application), c.FormOf(pair.Implementation), seen)
	}
}

func (c *checker) mapping(at string, meant, stored swc.Form, seen map[[2]*swc.DataType]bool) {
	pair := [2]*swc.DataType{meant.Def, stored.Def}
	if meant.Unknown || stored.Unknown || seen[pair] && stored.Def != nil {
		return
	}
	seen[pair] = true
	const advice = "map it to an implementation type of the same shape"
	switch {
	case meant.Array != nil && meant.Array.Variable, hasOwnLayout(meant):
		// Strings, curves and arrays of variable size have layouts of their own.
	case meant.Array != nil && stored.Array == nil,
		len(meant.Fields) > 0 && len(stored.Fields) == 0,
		meant.Primitive() && !stored.Primitive():
		c.fail("mapping-shape", at, "%s is %s but is mapped to %s",
			meant.Def.Name, meant.ApplicationCategory(), stored.ImplementationCategory()).
			hint(advice)
	case meant.Array != nil && meant.Array.Length != stored.Array.Length:
		c.fail("mapping-shape", at, "%s has %d elements but is mapped to an array of %d",
			meant.Def.Name, meant.Array.Length, stored.Array.Length).
			hint(advice)
	case len(meant.Fields) != len(stored.Fields):
		c.fail("mapping-shape", at, "%s has %d fields but is mapped to a structure of %d",
			meant.Def.Name, len(meant.Fields), len(stored.Fields)).
			hint(advice)
	case meant.Primitive():
		c.fits(at, meant, stored)
	default:
		for i := range max(1, len(meant.Fields)) {
			c.mapping(at, c.Part(meant, i), c.Part(stored, i), seen)
		}
	}
}

func (c *checker) modeGroup(g *swc.ModeGroup) {
	if g.Initial == "" {
		c.fail("shape", "", "it has no initial mode").hint("set initial to one of its modes")
	}
	values := map[swc.Number]bool{g.Transition: g.Transition != ""}
	for _, m := range g.Modes {
		if (m.Value == "") != (g.Modes[0].Value == "") || m.Value != "" && values[m.Value] {
			c.fail("shape", "/modes/"+m.Name, "either no mode has a value, or each has its own").
				hint("set or remove the values")
		}
		values[m.Value] = true
	}
}

// hasOwnLayout reports whether a form is more than a plain value, as a string or a curve is.
func hasOwnLayout(f swc.Form) bool {
	return f.Category != "" && f.Category != "VALUE" && f.Category != "BOOLEAN"
}
