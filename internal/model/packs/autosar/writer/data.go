package writer

import (
	"cmp"
	"slices"

	"wicket.example/wicket/internal/model/packs/autosar/arxml"
	"wicket.example/wicket/internal/model/packs/autosar/swc"
)

func category(name string) *node { return arxml.Leaf("CATEGORY", name) }

func baseType(b *swc.BaseType) []*node {
	return []*node{
		category("FIXED_LENGTH"),
		count("BASE-TYPE-SIZE", b.Bits),
		arxml.Leaf("BASE-TYPE-ENCODING", b.Encoding),
		count("MEM-ALIGNMENT", b.Alignment),
		arxml.Leaf("BYTE-ORDER", swc.ByteOrders.Tag(b.ByteOrder)), arxml.Leaf("NATIVE-DECLARATION", b.Native),
	}
}

func limit(tag string, n swc.Number, open bool) *node {
	if open {
		return number(tag, n).With("INTERVAL-TYPE", "OPEN")
	}
	return number(tag, n).With("INTERVAL-TYPE", "CLOSED")
}

func (w *Writer) compuMethod(c *swc.CompuMethod) []*node {
	scales := []*node{when(c.Linear(), arxml.New("COMPU-SCALE",
		limit("LOWER-LIMIT", c.RawMin, false), limit("UPPER-LIMIT", c.RawMax, false),
		arxml.New("COMPU-RATIONAL-COEFFS",
			arxml.New("COMPU-NUMERATOR", number("V", cmp.Or(c.Offset, "0")), number("V", cmp.Or(c.Factor, "1"))),
			arxml.New("COMPU-DENOMINATOR", number("V", cmp.Or(c.Divisor, "1"))))))}
	for _, l := range c.Table {
		scales = append(scales, arxml.New("COMPU-SCALE",
			arxml.Leaf("SHORT-LABEL", l.Label), arxml.Leaf("SYMBOL", l.Symbol), number("MASK", l.Mask),
			limit("LOWER-LIMIT", l.Value, false), limit("UPPER-LIMIT", cmp.Or(l.Max, l.Value), false),
			arxml.New("COMPU-CONST", arxml.Leaf("VT", l.Shown()))).Keeps(&l.Kept))
	}
	return []*node{
		category(c.Category()),
		w.ref("UNIT-REF", swc.KindUnit, c.Unit),
		arxml.List("COMPU-INTERNAL-TO-PHYS", arxml.List("COMPU-SCALES", scales...)),
	}
}

func (w *Writer) constraint(c *swc.Constraint) *node {
	open := func(field string) bool { return slices.Contains(c.Open, field) }
	return arxml.List("DATA-CONSTR-RULES", arxml.List("DATA-CONSTR-RULE",
		arxml.List("PHYS-CONSTRS",
			limit("LOWER-LIMIT", c.Min, open("min")),
			limit("UPPER-LIMIT", c.Max, open("max")),
			w.ref("UNIT-REF", swc.KindUnit, c.Unit),
		),
		arxml.List("INTERNAL-CONSTRS",
			limit("LOWER-LIMIT", c.RawMin, open("rawMin")),
			limit("UPPER-LIMIT", c.RawMax, open("rawMax")),
		)))
}

func (w *Writer) dataType(t *swc.DataType) []*node {
	props := w.props(t.Shape, w.value("INVALID-VALUE", t.Invalid, w.model.FormOf(t.Name)))
	if t.Kind == swc.KindImplementation {
		return []*node{
			category(t.ImplementationCategory()),
			props,
			w.subElements(t.Shape),
			arxml.Leaf("TYPE-EMITTER", t.Emitter),
		}
	}
	part := func(tag string, f *swc.Field) *node {
		return memberNamed(tag, f.Short(), &f.Member, category(w.model.FormOf(f.Type).ApplicationCategory()),
			w.ref("TYPE-TREF", swc.KindApplication, f.Type))
	}
	if t.Array != nil {
		return []*node{
			category("ARRAY"),
			props,
			part("ELEMENT", t.Array).Add(sizeSemantics(t.Array), count("MAX-NUMBER-OF-ELEMENTS", t.Array.Length)),
		}
	}
	element := func(f *swc.Field) *node { return part("APPLICATION-RECORD-ELEMENT", f) }
	return []*node{category(t.ApplicationCategory()), props, list("ELEMENTS", t.Fields, element)}
}

func sizeSemantics(f *swc.Field) *node {
	if f.Variable {
		return arxml.Leaf("ARRAY-SIZE-SEMANTICS", "VARIABLE-SIZE")
	}
	return when(f.Length > 0, arxml.Leaf("ARRAY-SIZE-SEMANTICS", "FIXED-SIZE"))
}

func (w *Writer) subElements(s swc.Shape) *node {
	parts := s.Fields
	if s.Array != nil {
		parts = []*swc.Field{s.Array}
	}
	return list("SUB-ELEMENTS", parts, func(f *swc.Field) *node {
		return memberNamed("IMPLEMENTATION-DATA-TYPE-ELEMENT", f.Short(), &f.Member,
			category(f.ImplementationCategory()),
			count("ARRAY-SIZE", f.Length), sizeSemantics(f), w.subElements(f.Shape), w.props(f.Shape, nil))
	})
}

func (w *Writer) props(s swc.Shape, invalid *node) *node {
	var pointer *node
	if s.Pointer != nil {
		pointer = arxml.New("SW-POINTER-TARGET-PROPS",
			arxml.Leaf("TARGET-CATEGORY", s.Pointer.ImplementationCategory()),
			w.props(*s.Pointer, nil),
		)
	}
	return dataProps(
		w.ref("BASE-TYPE-REF", swc.KindBaseType, s.Base), calibration(s.Calibration),
		w.ref("COMPU-METHOD-REF", swc.KindCompuMethod, s.CompuMethod),
		w.ref("DATA-CONSTR-REF", swc.KindConstraint, s.Constraint),
		w.ref("IMPLEMENTATION-DATA-TYPE-REF", swc.KindImplementation, s.Type),
		when(s.Const, arxml.Leaf("SW-IMPL-POLICY", "CONST")),
		invalid, pointer, w.ref("UNIT-REF", swc.KindUnit, s.Unit))
}

func dataProps(children ...*node) *node {
	conditional := arxml.List("SW-DATA-DEF-PROPS-CONDITIONAL", children...)
	return arxml.List("SW-DATA-DEF-PROPS", arxml.List("SW-DATA-DEF-PROPS-VARIANTS", conditional))
}

func calibration(word string) *node {
	return arxml.Leaf("SW-CALIBRATION-ACCESS", swc.Calibrations.Tag(word))
}

func (w *Writer) value(tag string, v *swc.Value, f swc.Form) *node {
	if v == nil {
		return nil
	}
	return arxml.List(tag, w.specification(v, f))
}

func (w *Writer) specification(v *swc.Value, f swc.Form) *node {
	switch {
	case v.Constant != "":
		return arxml.List("CONSTANT-REFERENCE", w.ref("CONSTANT-REF", swc.KindConstant, v.Constant))
	case v.Items != nil:
		items := make([]*node, len(v.Items))
		for i, item := range v.Items {
			items[i] = w.specification(item, w.model.Part(f, i))
		}
		if v.Record || len(f.Fields) > 0 {
			return arxml.New("RECORD-VALUE-SPECIFICATION", arxml.List("FIELDS", items...))
		}
		return arxml.New("ARRAY-VALUE-SPECIFICATION", arxml.List("ELEMENTS", items...))
	case v.Domain == swc.Physical || v.Domain == swc.ByType && f.Application():
		unit := v.Unit
		if u := w.model.UnitOf(f); u != nil && unit == "" {
			unit = u.Name
		}
		unitRef := w.ref("UNIT-REF", swc.KindUnit, unit)
		values := arxml.New("SW-VALUES-PHYS", cmp.Or(number("V", v.Number), &node{Tag: "VT", Text: v.Text}))
		content := arxml.New("SW-VALUE-CONT", unitRef, values)
		return arxml.New("APPLICATION-VALUE-SPECIFICATION", category(cmp.Or(f.Category, "VALUE")), content)
	case v.Number != "":
		return arxml.New("NUMERICAL-VALUE-SPECIFICATION", number("VALUE", v.Number))
	}
	return arxml.New("TEXT-VALUE-SPECIFICATION", &node{Tag: "VALUE", Text: v.Text})
}

func (w *Writer) mappingSet(s *swc.MappingSet) []*node {
	implementation := func(name string) *node {
		return w.ref("IMPLEMENTATION-DATA-TYPE-REF", swc.KindImplementation, name)
	}
	return []*node{
		list("DATA-TYPE-MAPS", s.Types, func(t *swc.TypeMap) *node {
			application := w.ref("APPLICATION-DATA-TYPE-REF", swc.KindApplication, t.Application)
			return arxml.New("DATA-TYPE-MAP", application, implementation(t.Implementation)).Keeps(&t.Kept)
		}),
		list("MODE-REQUEST-TYPE-MAPS", s.Modes, func(m *swc.ModeMap) *node {
			group := w.ref("MODE-GROUP-REF", swc.KindModeGroup, m.Group)
			return arxml.New("MODE-REQUEST-TYPE-MAP", implementation(m.Implementation), group).Keeps(&m.Kept)
		}),
	}
}
