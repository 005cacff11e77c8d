package swc

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
)

// A BaseType is a machine representation.
type BaseType struct {
	Element
	Bits      int    `json:"bits"`
	Encoding  string `json:"encoding"`
	Native    string `json:"native"`
	Alignment int    `json:"alignment"`
	ByteOrder string `json:"byteOrder"`
}

// Range returns the values that the type can hold, and whether they are whole.
func (b *BaseType) Range() (r Range, whole bool) {
	switch {
	case b == nil || b.Bits == 0 || b.Encoding == "IEEE754" && b.Bits != 32:
		return Unbounded(), false
	case b.Encoding == "IEEE754":
		return Range{-math.MaxFloat32 * (1 + 1e-6), math.MaxFloat32 * (1 + 1e-6)}, false
	case b.Encoding == "BOOLEAN":
		return Range{0, 1}, true
	}
	half := math.Ldexp(1, b.Bits-1)
	switch b.Encoding {
	case "2C":
		return Range{-half, half - 1}, true
	case "1C", "SM":
		return Range{1 - half, half - 1}, true
	case "", "NONE":
		return Range{0, 2*half - 1}, true
	}
	return Range{-half, 2*half - 1}, false // an encoding that says nothing of the sign
}

// A Range is a closed interval.
type Range struct{ Min, Max float64 }

// Unbounded returns the range of all numbers.
func Unbounded() Range { return Range{math.Inf(-1), math.Inf(1)} }

// Holds reports whether every bound that inner has lies in r.
func (r Range) Holds(inner Range) bool {
	return (math.IsInf(inner.Min, 0) || r.Has(inner.Min)) && (math.IsInf(inner.Max, 0) || r.Has(inner.Max))
}

// Has reports whether x lies in r, but for rounding.
func (r Range) Has(x float64) bool {
	slack := 1e-13 * math.Abs(x)
	return r.Min <= x+slack && x-slack <= r.Max
}

// Within returns the part of r that lies in other.
func (r Range) Within(other Range) Range { return Range{max(r.Min, other.Min), min(r.Max, other.Max)} }

func (r Range) String() string { return string(NumberOf(r.Min)) + " to " + string(NumberOf(r.Max)) }

// A Unit is a physical unit: its value is the SI value times Factor, plus Offset.
type Unit struct {
	Element
	Symbol string `json:"symbol"`
	Factor Number `json:"factor"`
	Offset Number `json:"offset"`
}

// A CompuMethod turns a raw value into a physical one or a text.
type CompuMethod struct {
	Element
	Unit    string     `json:"unit"`
	Factor  Number     `json:"factor"`
	Offset  Number     `json:"offset"`
	Divisor Number     `json:"divisor"`
	RawMin  Number     `json:"rawMin"`
	RawMax  Number     `json:"rawMax"`
	Table   []*Literal `json:"table"`
}

// A Literal is a row of a text table.
type Literal struct {
	Name   string      `json:"name"`
	Value  Number      `json:"value"`
	Max    Number      `json:"max"`
	Mask   Number      `json:"mask"`
	Text   string      `json:"text"` // where it is not the name
	Label  string      `json:"label"`
	Symbol string      `json:"symbol"`
	Kept   arxml.Edits `json:"kept"`
}

// Range returns the raw values that the literal stands for.
func (l *Literal) Range() Range { return Range{l.Value.Or(0), l.Max.Or(l.Value.Or(0))} }

// Shown returns the literal's text.
func (l *Literal) Shown() string { return cmp.Or(l.Text, l.Name) }

// Linear reports whether the method scales.
func (c *CompuMethod) Linear() bool {
	return c != nil && (c.Factor != "" || c.Offset != "" || c.Divisor != "")
}

// Category returns the method's AUTOSAR category.
func (c *CompuMethod) Category() string {
	switch {
	case c.Linear() && len(c.Table) > 0:
		return "SCALE_LINEAR_AND_TEXTTABLE"
	case c.Linear():
		return "LINEAR"
	case slices.ContainsFunc(c.Table, func(l *Literal) bool { return l.Mask != "" }):
		return "BITFIELD_TEXTTABLE"
	case len(c.Table) > 0:
		return "TEXTTABLE"
	}
	return "IDENTICAL"
}

// Scale returns the method as physical = raw*factor + offset.
func (c *CompuMethod) Scale() (factor, offset float64) {
	if c == nil {
		return 1, 0
	}
	return c.Factor.Or(1) / c.Divisor.Or(1), c.Offset.Or(0) / c.Divisor.Or(1)
}

// Raw converts physical values.
func (c *CompuMethod) Raw(r Range) Range {
	factor, offset := c.Scale()
	a, b := (r.Min-offset)/factor, (r.Max-offset)/factor
	if math.IsNaN(a+b) && r != Unbounded() || factor == 0 {
		return Unbounded()
	}
	return Range{min(a, b), max(a, b)}
}

// A Constraint limits physical values, raw values or both.
type Constraint struct {
	Element
	Min    Number `json:"min"`
	Max    Number `json:"max"`
	Unit   string `json:"unit"`
	RawMin Number `json:"rawMin"`
	RawMax Number `json:"rawMax"`
	// Open names the limits that are themselves excluded.
	Open []string `json:"open"`
}

// Ranges returns the limits, with open ones moved inward a little.
func (c *Constraint) Ranges() (physical, raw Range) {
	if c == nil {
		return Unbounded(), Unbounded()
	}
	limit := func(field string, n Number, outward int) float64 {
		x := n.Or(math.Inf(outward))
		if n != "" && slices.Contains(c.Open, field) {
			x -= float64(outward) * max(1e-12, 1e-12*math.Abs(x))
		}
		return x
	}
	physicalRange := Range{limit("min", c.Min, -1), limit("max", c.Max, 1)}
	rawRange := Range{limit("rawMin", c.RawMin, -1), limit("rawMax", c.RawMax, 1)}
	return physicalRange, rawRange
}

// A DataType is an application or implementation type.
type DataType struct {
	Element
	Shape
	Emitter string `json:"emitter"`
}

// A Shape is what a type, or a part of one, is made of.
type Shape struct {
	Category    string   `json:"category"`
	Base        string   `json:"base"`
	Type        string   `json:"type"`
	Array       *Field   `json:"array"`
	Fields      []*Field `json:"fields"`
	Union       bool     `json:"union"`
	Pointer     *Shape   `json:"pointer"`
	Const       bool     `json:"const"`
	CompuMethod string   `json:"compuMethod"`
	Constraint  string   `json:"constraint"`
	Unit        string   `json:"unit"`
	Invalid     *Value   `json:"invalid"`
	Calibration string   `json:"calibration"`
}

// A Field is a member of a record, or the element of an array.
type Field struct {
	Member
	Shape
	Length   int  `json:"length"`
	Variable bool `json:"variable"`
}

// Short returns the field's name in ARXML.
func (f *Field) Short() string { return cmp.Or(f.Name, ArrayElement) }

// A Form is a shape with its aliases followed.
type Form struct {
	Shape
	// Def is the last type on the way that has a name, if any.
	Def *DataType
	// Unknown is set if the way ends at an external, a broken reference or a cycle.
	Unknown bool
}

// Application reports whether the form is that of an application type.
func (f Form) Application() bool { return f.Def != nil && f.Def.Kind == KindApplication }

// Primitive reports whether the form is known and has no parts.
func (f Form) Primitive() bool {
	return !f.Unknown && f.Array == nil && len(f.Fields) == 0 && f.Pointer == nil
}

// MaxDepth is how far aliases, constants and nested types are followed.
const MaxDepth = 64

// FormOf returns the form of the type that ref names.
func (m *Model) FormOf(ref string) Form {
	if ref == "" {
		return Form{Unknown: true}
	}
	return m.Form(Shape{Type: ref})
}

// Form follows the aliases of a shape. The nearest compu method and constraint win.
func (m *Model) Form(s Shape) Form {
	f := Form{Shape: s}
	for depth := 0; f.Type != ""; depth++ {
		t := m.Type(f.Type)
		f.Def = t
		if t == nil || t.External || depth == MaxDepth {
			f.Unknown = true
			break
		}
		method, constraint := cmp.Or(f.CompuMethod, t.CompuMethod), cmp.Or(f.Constraint, t.Constraint)
		f.Shape = t.Shape
		f.CompuMethod, f.Constraint = method, constraint
	}
	return f
}

// UnitOf returns the unit of a form's physical values, or nil.
func (m *Model) UnitOf(f Form) *Unit {
	if c := m.CompuMethod(f.CompuMethod); c != nil && f.Unit == "" {
		return m.Unit(c.Unit)
	}
	return m.Unit(f.Unit)
}

// Limits returns the raw values that a primitive's constraint allows. They are
// unbounded where the conversion is unknown.
func (m *Model) Limits(f Form) Range {
	physical, raw := m.Constraint(f.Constraint).Ranges()
	if method := m.CompuMethod(f.CompuMethod); method == nil || !method.External {
		return method.Raw(physical).Within(raw)
	}
	return raw
}

// A Constant is a value with a name.
type Constant struct {
	Element
	Value *Value `json:"value"`
}

// A MappingSet says how application types and modes are implemented.
type MappingSet struct {
	Element
	Types []*TypeMap `json:"types"`
	Modes []*ModeMap `json:"modes"`
}

// A TypeMap pairs an application type with an implementation type.
type TypeMap struct {
	Application    string      `json:"application"`
	Implementation string      `json:"implementation"`
	Kept           arxml.Edits `json:"kept"`
}

// A ModeMap pairs a mode group with an implementation type.
type ModeMap struct {
	Group          string      `json:"group"`
	Implementation string      `json:"implementation"`
	Kept           arxml.Edits `json:"kept"`
}

// Step escapes a name for use in an address.
func Step(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "~", "~0"), "/", "~1")
}

// ArrayElement is the name of an array's element unless it has its own.
const ArrayElement = "Element"
