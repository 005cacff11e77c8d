package sheet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"wicket.example/wicket"
)

// A typeChooser gives each column the type that all its cells fit.
type typeChooser struct {
	*Sheet
	Options
	existing map[string]Type
	forced   map[*Column]bool // they must be numbers
	// The file uses a decimal mark or an order of dates if some column fits only that.
	marks  [2]bool
	orders [2]bool
}

func (s *Sheet) chooseTypes(options Options, existing map[string]Type) error {
	t := typeChooser{Sheet: s, Options: options, existing: existing, forced: map[*Column]bool{}}
	if err := t.applyOptions(); err != nil {
		return err
	}
	t.learnConventions()
	for i := range s.Columns {
		c := &s.Columns[i]
		if c.verbatim {
			continue
		}
		choose := t.chooseNumbers
		if c.mostly(c.dates.count) && !t.forced[c] {
			choose = t.chooseDates
		}
		if err := choose(c); err != nil {
			return err
		}
		t.noteRest(c)
	}
	return nil
}

func (t *typeChooser) applyOptions() error {
	for i := range t.Columns {
		c := &t.Columns[i]
		t.forced[c] = t.existing[strings.ToLower(c.Name)] != Text
	}
	for _, name := range t.Numbers {
		c, err := t.column("numbers", name)
		if err != nil {
			return err
		}
		t.forced[c] = true
	}
	for _, name := range t.Text {
		c, err := t.column("text", name)
		if err != nil {
			return err
		}
		c.verbatim = true
	}
	return nil
}

func (t *typeChooser) column(option, name string) (*Column, error) {
	i := slices.IndexFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
	if i < 0 {
		return nil, wicket.Errorf(wicket.Invalid, "%s: the file has no column %.80q", option, name)
	}
	return &t.Columns[i], nil
}

func (t *typeChooser) learnConventions() {
	for i := range t.Columns {
		c := &t.Columns[i]
		if c.verbatim || c.namesVersions() {
			continue
		}
		for _, mark := range []decimalMark{point, comma} {
			t.marks[mark] = t.marks[mark] || (c.numbers.fits(mark) && !c.numbers.fits(1-mark))
		}
		for _, order := range []dateOrder{dayFirst, monthFirst} {
			t.orders[order] = t.orders[order] || (c.dates.fits(order) && !c.dates.fits(1-order))
		}
	}
	if t.Decimal != "" {
		t.marks = [2]bool{t.Decimal == "point", t.Decimal == "comma"}
	}
}

func (t *typeChooser) chooseNumbers(c *Column) error {
	n := &c.numbers
	if kind, known := t.existing[strings.ToLower(c.Name)]; known && kind == Text && !t.forced[c] && !c.mayCountDays() {
		return nil // the table keeps it as text, so 1.10 must not arrive as 1.1
	}
	if t.marks[comma] && (!t.marks[point] || !n.fits(point)) {
		c.mark = comma
	}
	obstacle := n.obstacle(c.mark)
	switch {
	case t.forced[c] && obstacle != "":
		return wicket.Errorf(wicket.Invalid, "%s is to hold numbers, but %s", c.Name, obstacle).
			WithHint("set decimal, or name the column in text to pass it on as it is written")
	case t.forced[c]:
	case obstacle != "" || n.count == 0:
		if c.mostly(n.numeric) {
			t.noteOn(c, " is text, since %s", obstacle)
		}
		return nil
	case t.keepsCodes(c):
		return nil
	}
	if n.readsTwoWays() && t.marks[point] == t.marks[comma] && !t.likelyPoint(n.doubt.text) {
		const both = "is one number with a decimal point and another with a decimal comma"
		return wicket.Errorf(wicket.Invalid, "line %d: %s in %s %s", n.doubt.line, n.doubt.text, c.Name, both).
			WithHint("set decimal")
	}
	if t.Dates == "serial" && c.mayCountDays() {
		c.countsDays = true
		t.noteOn(c, " was read as dates, counted from 1899-12-30")
		return nil
	}
	c.Type = Integer
	if n.fractions[c.mark] {
		c.Type = Real
	}
	t.noteNumbers(c)
	return nil
}

// obstacle says why the cells cannot all be numbers with a mark, or returns "".
func (t *numberTally) obstacle(mark decimalMark) string {
	switch {
	case t.misfit[mark].found():
		return t.misfit[mark].String()
	case t.otherUnit.found():
		return fmt.Sprintf("%v and %v, in another unit", t.unit, t.otherUnit)
	case t.bare.found() && parseAmount(t.unit.text).unit == "%":
		return fmt.Sprintf("%v and %v, without the unit", t.unit, t.bare)
	case t.long.found() && t.fractions[mark]:
		return fmt.Sprintf("%v, which is too long to stand among fractions", t.long)
	}
	return ""
}

// likelyPoint reports whether a number such as 1.234 or $1,234 has a decimal point, if nothing else in the file tells.
func (t *typeChooser) likelyPoint(text string) bool {
	unit := parseAmount(text).unit
	switch {
	case t.marks[comma] || t.delimiter == ';': // the delimiter of countries with a decimal comma
		return false
	case strings.Contains(text, ","):
		return slices.Contains([]string{"$", "£", "¥", "￥", "円", "₹"}, unit)
	}
	return unit == "" || unit == "%"
}

// keepsCodes reports whether a column stays text since its numbers may be codes, phone numbers or versions.
func (t *typeChooser) keepsCodes(c *Column) bool {
	n := &c.numbers
	isAmount := n.unit.found() || n.signed || c.namesAmounts()
	var reason string
	switch {
	case n.padded.found() && (!isAmount || !n.fractions[c.mark]):
		reason = n.padded.String()
	case n.addressLike.found() && !n.fractions[c.mark] && !n.unit.found() && !n.signed:
		reason = n.addressLike.String()
	case isAmount:
		return false
	case c.mark == point && n.fractions[point] && c.namesVersions():
		reason = "1.10 and 1.1 would be one version"
	case c.mark == point && n.uneven && n.zeroEnded.found():
		reason = t.collision(c)
	}
	if reason != "" {
		t.noteOn(c, " is text, since %s (numbers decides)", reason)
	}
	return reason != ""
}

// collision names two cells such as 1.10 and 1.1, which differ and would be one number, or returns "".
func (t *typeChooser) collision(c *Column) (reason string) {
	written := map[string]string{}
	_ = t.records(func(r record) error { // the survey has met any fault
		text := r.cell(c.place)
		if !strings.Contains(text, ".") {
			return nil
		}
		number := strings.TrimRight(text, "0")
		if first, seen := written[number]; seen && first != text {
			reason = fmt.Sprintf("%s and %s would be one number", first, text)
			return errEnough
		}
		written[number] = text
		return nil
	})
	return reason
}

func (t *typeChooser) noteNumbers(c *Column) {
	n := &c.numbers
	example := n.rewritten[c.mark]
	decides := "text keeps it as written"
	switch {
	case n.readsTwoWays() && t.Decimal == "" && (example.found() || !t.marks[point]):
		example = n.doubt
		decides = "decimal decides"
		if n.notable {
			example = n.rewritten[c.mark]
		}
	case !example.found() && n.zeroEnded.found() && !t.forced[c] && !n.signed && !c.namesAmounts():
		shortest := strings.TrimRight(n.zeroEnded.text, "0")
		t.noteOn(c, ": %s was read as the number %s (%s)", n.zeroEnded.text, shortest, decides)
	}
	if example.found() {
		t.noteOn(c, ": %q was read as the number %s (%s)", example.text, c.value(example.text), decides)
	}
	if c.mayCountDays() {
		t.noteOn(c, " may hold a spreadsheet's day numbers; to read them as dates, set dates to serial")
	}
}

func (c *Column) mayCountDays() bool {
	return c.numbers.fits(c.mark) && !c.numbers.notDayNumber && c.namesDates()
}

func (t *typeChooser) chooseDates(c *Column) error {
	d := &c.dates
	if c.namesVersions() && !c.namesDates() {
		return nil
	}
	order, certain := t.orderOf(d)
	switch {
	case d.codes == d.count && !c.namesDates() && t.Dates == "":
		if d.fits(order) {
			t.noteOn(c, " is text as written, since it may hold codes (dates decides)")
		}
		return nil
	case !d.fits(order):
		t.noteOn(c, " is text as written, and does not sort as dates, since %v", d.latestMisfit(order, t.Dates == ""))
		return nil
	case !certain && t.existing != nil:
		return wicket.Errorf(wicket.Invalid, "in %s, %v, whose day or month may come first", c.Name, d.doubt).
			WithHint("set dates to dmy or mdy")
	case !certain:
		const remedy = "import it again with dates set to dmy or mdy"
		t.noteOn(c, " is text as written, and does not sort as dates, since %v, whose day or month may come first: %s",
			d.doubt, remedy)
		return nil
	}
	c.isDate = true
	c.order = order
	if example := d.rewritten[order]; example.found() {
		t.noteOn(c, ": %q was read as the date %s (dates or text decides)", example.text, c.value(example.text))
	}
	return nil
}

// orderOf returns the order of a column's dates, and whether anything says that it is that one.
func (t *typeChooser) orderOf(d *dateTally) (order dateOrder, certain bool) {
	switch given := slices.Index(dateOrders[:], t.Dates); {
	case given >= 0:
		return dateOrder(given), true
	case !d.fits(dayFirst) && !d.fits(monthFirst) && d.fits(yearFirst):
		return yearFirst, true
	case !d.fits(dayFirst) && d.fits(monthFirst):
		return monthFirst, true
	case !d.fits(monthFirst) || !d.doubt.found():
		return dayFirst, true
	case t.orders[monthFirst] && !t.orders[dayFirst]:
		return monthFirst, true
	}
	return dayFirst, !d.undotted || (t.orders[dayFirst] && !t.orders[monthFirst])
}

// latestMisfit returns the cell that rules out an order or, if any would do, the last order that was left.
func (t *dateTally) latestMisfit(order dateOrder, anyOrder bool) cell {
	if !anyOrder {
		return t.misfit[order]
	}
	return slices.MaxFunc(t.misfit[:], func(a, b cell) int { return a.line - b.line })
}

// noteRest notes what is done to a column's cells besides reading them as numbers or dates.
func (t *typeChooser) noteRest(c *Column) {
	if c.Type != Text || c.isDate || c.countsDays {
		if c.blank.found() {
			t.noteOn(c, " is NULL where it has %s or the like", c.blank.text)
		}
		return
	}
	if c.respelled.found() {
		written := c.respelled.text
		t.noteOn(c, ": %+.40q was read as %.40q (text keeps it as written)", written, c.value(written))
	}
	if c.oddSpace.found() {
		t.noteOn(c, " has no-break spaces, as at line %d, which do not equal plain ones", c.oddSpace.line)
	}
}

func (c *Column) namesVersions() bool {
	return c.hasWord("version", "ver", "release", "revision", "firmware", "section", "chapter", "clause", "wbs")
}

func (c *Column) namesAmounts() bool {
	return !c.namesVersions() && c.hasWord("amount", "price", "cost", "total", "balance", "debit", "credit", "fee",
		"tax", "revenue", "rate", "betrag", "preis", "saldo", "montant", "prix", "importe", "precio")
}

func (c *Column) namesDates() bool {
	return c.hasWord("date", "day", "due", "created", "updated", "datum", "fecha")
}

// hasWord reports whether the column's name has one of the words, as app_version and AppVersions have version.
func (c *Column) hasWord(words ...string) bool {
	var spaced strings.Builder
	var before rune
	for _, r := range c.Name {
		if unicode.IsUpper(r) && unicode.IsLower(before) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		before = r
	}
	for word := range strings.FieldsFuncSeq(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.Contains(words, strings.TrimSuffix(word, "s")) {
			return true
		}
	}
	return false
}
