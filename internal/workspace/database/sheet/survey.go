package sheet

import (
	"math"
	"slices"
	"strings"

	"wicket.example/wicket"
)

// A surveyor shows each cell to its column.
type surveyor struct {
	*Sheet
	short int  // the first line with too few cells
	total cell // the first row among the data that is labelled as a total
}

// survey goes through the rows, finds where the table ends, and drops the columns that have neither name nor value.
func (s *Sheet) survey(options Options) error {
	const maxFooterRows = 5
	waiting := maxFooterRows
	if options.Footer != nil {
		waiting = *options.Footer
	}
	// The last rows wait, since they may turn out not to be data.
	var last []record
	v := surveyor{Sheet: s}
	err := s.records(func(r record) error {
		last = append(last, record{r.line, slices.Clone(r.cells)})
		if len(last) <= waiting {
			return nil
		}
		r = last[0]
		last = last[1:]
		return v.add(r)
	})
	if err != nil {
		return err
	}
	for options.Footer == nil && len(last) > 0 && !v.isFooter(last) {
		if err := v.add(last[0]); err != nil {
			return err
		}
		last = last[1:]
	}
	if len(last) > 0 {
		s.endLine = last[0].line
	}
	if len(last) > 0 && options.Footer == nil {
		label, _ := last[0].label()
		s.note("from line %d, %.40q, on was taken for a footer, and left out (footer decides)", s.endLine, label)
	}
	if v.total.found() {
		s.note("line %d is labelled %s, and is a row like the others (footer leaves out last rows)",
			v.total.line, v.total.text)
	}
	if v.short != 0 {
		s.note("rows with too few cells, such as line %d, end in NULLs", v.short)
	}
	s.Columns = slices.DeleteFunc(s.Columns, func(c Column) bool { return c.unnamed && c.cells == 0 })
	if i := slices.IndexFunc(s.Columns, func(c Column) bool { return c.unnamed }); i >= 0 && options.named() {
		s.note("the header has no name for %s; if it has two rows, the second is now data (skip decides)",
			s.Columns[i].Name)
	}
	if len(s.Columns) == 0 {
		return wicket.Errorf(wicket.Invalid, "footer leaves no row")
	}
	return nil
}

func (v *surveyor) add(r record) error {
	v.Rows++
	if len(r.cells) < len(v.Columns) && v.short == 0 {
		v.short = r.line
	}
	if label, _ := r.label(); isTotal(label) {
		v.total.keep(cell{r.line, label})
	}
	for place := range r.cells {
		switch text := r.cell(place); {
		case text == "":
		case place < len(v.Columns):
			v.Columns[place].see(cell{r.line, text})
		default:
			return wicket.Errorf(wicket.Invalid, "line %d has more cells than the %d of the first row",
				r.line, len(v.Columns)).
				WithHint("a value that holds the delimiter goes in quotes; or set delimiter or skip")
		}
	}
	return nil
}

// isFooter reports whether the file's last rows are all totals or remarks.
func (v *surveyor) isFooter(rows []record) bool {
	return v.Rows > 0 && !slices.ContainsFunc(rows, func(r record) bool { return !v.sumsUp(r) && !v.isRemark(r) })
}

// sumsUp reports whether a row is labelled as a total, and has the sum of some column.
func (v *surveyor) sumsUp(r record) bool {
	if label, _ := r.label(); !isTotal(label) {
		return false
	}
	for place := range v.Columns {
		total := parseAmount(r.cell(place))
		for mark, sum := range v.Columns[place].numbers.sums {
			value, isNumber := total.float(decimalMark(mark))
			if isNumber && value != 0 && math.Abs(value-sum) <= 1e-9*math.Abs(sum) {
				return true
			}
		}
	}
	return false
}

// isRemark reports whether a half-empty row has words where all rows above have a date, as "Closing balance" does.
func (v *surveyor) isRemark(r record) bool {
	label, place := r.label()
	if place >= len(v.Columns) || 2*r.filled() > len(v.Columns) || isValue(label) {
		return false
	}
	c := &v.Columns[place]
	// Among numbers the words may be an id, unless they stand alone.
	return c.dates.count == v.Rows || (c.numbers.count == v.Rows && len(r.cells) == 1)
}

func isTotal(label string) bool {
	const longest = 20
	if len(label) > longest {
		return false
	}
	switch strings.ToLower(strings.TrimRight(label, " :")) {
	case "total", "totals", "subtotal", "grand total", "sum", "summe", "gesamt", "gesamtsumme", "totale", "totaal",
		"suma", "итого", "合计", "总计", "合計", "합계":
		return true
	}
	return false
}
