package importer

import (
	"cmp"
	"slices"
	"strconv"

	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

func baseType(b *swc.BaseType, n *node) {
	n.TakeIf("CATEGORY", "FIXED_LENGTH")
	b.Bits, b.Alignment = count(n, "BASE-TYPE-SIZE"), count(n, "MEM-ALIGNMENT")
	b.Encoding, b.Native = n.Take("BASE-TYPE-ENCODING").String(), n.Take("NATIVE-DECLARATION").String()
	b.ByteOrder = word(n, "BYTE-ORDER", swc.ByteOrders)
}

// compuMethod reads a method of at most one linear scale and any texts.
func (r *importer) compuMethod(c *swc.CompuMethod, n *node) bool {
	read := swc.CompuMethod{Element: c.Element}
	names := map[string]bool{}
	scales := n.Take("COMPU-INTERNAL-TO-PHYS", "COMPU-SCALES")
	inverse := false
	if scales == nil {
		scales = n.Take("COMPU-PHYS-TO-INTERNAL", "COMPU-SCALES")
		inverse = true
	}
	for _, scale := range scales.All() {
		lower, lowerOpen := limit(scale.Take(), "LOWER-LIMIT")
		upper, upperOpen := limit(scale, "UPPER-LIMIT")
		text := scale.Take("COMPU-CONST", "VT").String()
		// A bitfield's scale usually has neither.
		if scale.Child("COMPU-CONST") == nil && scale.Child("COMPU-RATIONAL-COEFFS") == nil {
			text = cmp.Or(scale.Child("SYMBOL").String(), scale.Child("SHORT-LABEL").String())
		}
		switch {
		case lowerOpen || upperOpen || inverse && text != "":
			return false
		case text != "" && lower != "" && (upper != "" || scale.Child("UPPER-LIMIT") == nil):
			l := &swc.Literal{Name: text, Value: lower, Max: unless(upper, lower), Mask: natural(scale, "MASK")}
			for i := 2; names[l.Name]; i++ {
				l.Name = text + "_" + strconv.Itoa(i)
				l.Text = text
			}
			l.Label, l.Symbol = scale.Take("SHORT-LABEL").String(), scale.Take("SYMBOL").String()
			read.Table = append(read.Table, l)
			names[l.Name] = true
		case !read.Linear() && linear(&read, scale.Take("COMPU-RATIONAL-COEFFS")):
			read.RawMin, read.RawMax = lower, upper
		default:
			return false
		}
	}
	if inverse && read.Linear() {
		invert(&read)
	}
	// One that has no scales yet would otherwise pass for IDENTICAL.
	if !n.TakeIf("CATEGORY", read.Category()) && read.Category() == "IDENTICAL" && n.Child("CATEGORY") != nil {
		return false
	}
	read.Unit = r.ref(n, "UNIT-REF", swc.KindUnit)
	*c = read
	return true
}

// invert turns round a scale that was given from physical values to raw ones.
func invert(c *swc.CompuMethod) {
	factor, offset := c.Scale()
	raw := func(physical swc.Number) swc.Number {
		if physical == "" {
			return ""
		}
		return swc.ParseNumber(strconv.FormatFloat(physical.Or(0)*factor+offset, 'e', 12, 64))
	}
	c.RawMin, c.RawMax = raw(c.RawMin), raw(c.RawMax)
	if factor < 0 {
		c.RawMin, c.RawMax = c.RawMax, c.RawMin
	}
	c.Factor, c.Divisor = cmp.Or(c.Divisor, "1"), unless(c.Factor, "1")
	c.Offset = unless(swc.NumberOf(-c.Offset.Or(0)), "0")
}

func linear(c *swc.CompuMethod, coefficients *node) bool {
	numbers := func(tag string) (list []swc.Number) {
		for _, v := range coefficients.Take(tag).All() {
			list = append(list, parse(v.Take().Text))
		}
		for len(list) > 1 && list[len(list)-1] == "0" {
			list = list[:len(list)-1]
		}
		return list
	}
	above, under := numbers("COMPU-NUMERATOR"), numbers("COMPU-DENOMINATOR")
	if len(above) == 0 || len(above) > 2 || len(under) > 1 || slices.Contains(above, "") || slices.Contains(under, "") {
		return false
	}
	c.Offset = unless(above[0], "0")
	c.Factor = "0"
	c.Divisor = ""
	if len(above) == 2 {
		c.Factor = above[1]
	}
	if len(under) == 1 {
		c.Divisor = unless(under[0], "1")
	}
	return true
}

func (r *importer) constraint(c *swc.Constraint, n *node) {
	rule := n.Take("DATA-CONSTR-RULES", "DATA-CONSTR-RULE")
	rule.TakeIf("CONSTR-LEVEL", "0")
	read := func(limits, tag, field string) swc.Number {
		value, open := limit(rule.Take(limits), tag)
		if open {
			c.Open = append(c.Open, field)
		}
		return value
	}
	c.Min, c.Max = read("PHYS-CONSTRS", "LOWER-LIMIT", "min"), read("PHYS-CONSTRS", "UPPER-LIMIT", "max")
	c.RawMin = read("INTERNAL-CONSTRS", "LOWER-LIMIT", "rawMin")
	c.RawMax = read("INTERNAL-CONSTRS", "UPPER-LIMIT", "rawMax")
	c.Unit = r.ref(rule.Child("PHYS-CONSTRS"), "UNIT-REF", swc.KindUnit)
}

func props(n *node) *node {
	return n.Take("SW-DATA-DEF-PROPS", "SW-DATA-DEF-PROPS-VARIANTS", "SW-DATA-DEF-PROPS-CONDITIONAL")
}

func (r *importer) dataType(t *swc.DataType, n *node) bool {
	read := r.applicationShape
	if t.Kind == swc.KindImplementation {
		read = func(n *node) (swc.Shape, bool) { return r.implementationShape(n, "CATEGORY") }
	}
	shape, ok := read(n)
	if ok {
		t.Shape = shape
		t.Emitter = n.Take("TYPE-EMITTER").String()
		t.Invalid = r.value(props(n), "INVALID-VALUE")
	}
	return ok
}

func (r *importer) semantics(p *node) swc.Shape {
	p.TakeIf("SW-IMPL-POLICY", "STANDARD")
	return swc.Shape{
		CompuMethod: r.ref(p, "COMPU-METHOD-REF", swc.KindCompuMethod),
		Constraint:  r.ref(p, "DATA-CONSTR-REF", swc.KindConstraint),
		Calibration: word(p, "SW-CALIBRATION-ACCESS", swc.Calibrations),
	}
}

func (r *importer) applicationShape(n *node) (s swc.Shape, ok bool) {
	s = r.semantics(props(n))
	s.Unit = r.ref(props(n), "UNIT-REF", swc.KindUnit)
	part := func(m swc.Member, n *node) *swc.Field {
		n.Take("CATEGORY") // that of its type
		if name := r.ref(n, "TYPE-TREF", swc.KindApplication); name != "" {
			return &swc.Field{Member: m, Shape: swc.Shape{Type: name}}
		}
		return nil
	}
	switch kind, _ := swc.ApplicationTags.Word(n.Tag); kind {
	case "ARRAY":
		element := n.Child("ELEMENT")
		s.Array = part(member(element), element)
		ok = s.Array != nil && arrayElement(s.Array, element, "MAX-NUMBER-OF-ELEMENTS")
	case "STRUCTURE":
		s.Fields = members(n.Take("ELEMENTS"), part)
		ok = len(s.Fields) > 0 && len(s.Fields) == len(n.Child("ELEMENTS").All())
	default:
		s.Category = unless(category(n), "VALUE")
		ok = swc.ApplicationTags.Tag(s.Category) == "" || s.Category == ""
	}
	n.TakeIf("CATEGORY", s.ApplicationCategory())
	return s, ok
}

func arrayElement(f *swc.Field, n *node, lengthTag string) bool {
	n.TakeIf("ARRAY-SIZE-SEMANTICS", "FIXED-SIZE")
	f.Name = unless(f.Name, swc.ArrayElement)
	f.Length = count(n, lengthTag)
	f.Variable = n.TakeIf("ARRAY-SIZE-SEMANTICS", "VARIABLE-SIZE")
	return f.Length > 0
}

func (r *importer) implementationShape(n *node, categoryTag string) (s swc.Shape, ok bool) {
	p := props(n)
	s = r.semantics(p)
	ok = true
	s.Const = p.TakeIf("SW-IMPL-POLICY", "CONST")
	kind := n.Child(categoryTag).String()
	list := n.Take("SUB-ELEMENTS")
	pointer := p.Take("SW-POINTER-TARGET-PROPS")
	parts := members(list, func(m swc.Member, n *node) *swc.Field {
		if shape, ok := r.implementationShape(n, "CATEGORY"); ok {
			return &swc.Field{Member: m, Shape: shape}
		}
		return nil
	})
	switch {
	case len(parts) < len(list.All()) || kind == "FUNCTION_REFERENCE":
		ok = false
	case kind == "ARRAY":
		ok = len(parts) == 1 && arrayElement(parts[0], list.Children[0], "ARRAY-SIZE")
		if ok {
			s.Array = parts[0]
		}
	case len(parts) > 0:
		s.Fields = parts
		s.Union = kind == "UNION"
	case pointer != nil:
		s.Pointer = new(swc.Shape)
		*s.Pointer, ok = r.implementationShape(pointer, "TARGET-CATEGORY")
	case p.Child("IMPLEMENTATION-DATA-TYPE-REF") != nil && (kind != "VALUE" || p.Child("BASE-TYPE-REF") == nil):
		s.Type = r.ref(p, "IMPLEMENTATION-DATA-TYPE-REF", swc.KindImplementation)
		ok = s.Type != ""
	default:
		s.Base = r.ref(p, "BASE-TYPE-REF", swc.KindBaseType)
		ok = s.Base != ""
	}
	n.TakeIf(categoryTag, s.ImplementationCategory())
	return s, ok
}

// value reads the value in a child of n, with every scalar's domain spelled out.
func (r *importer) value(n *node, tag string) *swc.Value {
	v := r.specification(first(n.Take(tag)))
	if v == nil {
		n.Child(tag).Leave()
	}
	return v
}

func (r *importer) specification(n *node) *swc.Value {
	if n == nil {
		return nil
	}
	v := &swc.Value{}
	switch n.Tag {
	case "NUMERICAL-VALUE-SPECIFICATION":
		v.Domain = swc.Raw
		v.Number = number(n, "VALUE")
	case "TEXT-VALUE-SPECIFICATION":
		return &swc.Value{Domain: swc.Raw, Text: n.Take("VALUE").String()}
	case "CONSTANT-REFERENCE":
		v.Constant = r.ref(n, "CONSTANT-REF", swc.KindConstant)
	case "APPLICATION-VALUE-SPECIFICATION":
		values := n.Take("SW-VALUE-CONT", "SW-VALUES-PHYS")
		scalars := []string{"", "VALUE", "BOOLEAN", "STRING"}
		if len(values.All()) != 1 || !slices.Contains(scalars, n.Take("CATEGORY").String()) {
			return nil
		}
		v.Domain = swc.Physical
		v.Number = cmp.Or(number(values, "V"), number(values, "VF"))
		v.Text = values.Take("VT").String()
		v.Unit = r.ref(n.Child("SW-VALUE-CONT"), "UNIT-REF", swc.KindUnit)
		if values.Child("VT") != nil {
			return v
		}
	case "ARRAY-VALUE-SPECIFICATION", "RECORD-VALUE-SPECIFICATION":
		v.Record = n.Tag == "RECORD-VALUE-SPECIFICATION"
		v.Items = []*swc.Value{}
		for _, item := range cmp.Or(n.Take("ELEMENTS"), n.Take("FIELDS")).All() {
			v.Items = append(v.Items, r.specification(item.Take()))
		}
		if !slices.Contains(v.Items, nil) {
			return v
		}
	}
	if v.Number == "" && v.Constant == "" {
		return nil
	}
	return v
}

// simplify drops from a value what its type implies.
func (r *importer) simplify(v *swc.Value, f swc.Form) {
	if v == nil {
		return
	}
	for i, item := range v.Items {
		r.simplify(item, r.model.Part(f, i))
	}
	if unit := r.model.UnitOf(f); unit != nil {
		v.Unit = unless(v.Unit, unit.Name)
	}
	if v.Domain == swc.Raw && !f.Application() || v.Domain == swc.Physical && f.Application() && v.Unit == "" {
		v.Domain = swc.ByType
	}
	v.Record = v.Record && len(f.Fields) == 0
}

func (r *importer) mappingSet(s *swc.MappingSet, n *node) {
	pairs := func(list, tag string, kind swc.Kind, add func(key, implementation string)) {
		seen := map[string]bool{}
		for _, pair := range n.Take(list).All() {
			key := r.ref(pair, tag, kind)
			implementation := r.ref(pair, "IMPLEMENTATION-DATA-TYPE-REF", swc.KindImplementation)
			if key != "" && implementation != "" && !seen[key] {
				seen[key] = true
				pair.Take()
				add(key, implementation)
			}
		}
	}
	pairs("DATA-TYPE-MAPS", "APPLICATION-DATA-TYPE-REF", swc.KindApplication, func(key, implementation string) {
		s.Types = append(s.Types, &swc.TypeMap{Application: key, Implementation: implementation})
	})
	pairs("MODE-REQUEST-TYPE-MAPS", "MODE-GROUP-REF", swc.KindModeGroup, func(key, implementation string) {
		s.Modes = append(s.Modes, &swc.ModeMap{Group: key, Implementation: implementation})
	})
}
