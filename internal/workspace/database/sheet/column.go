package sheet

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Type is what all of a column's values are.
type Type int

// The types. Dates are text, in the form of ISO 8601.
const (
	Text Type = iota
	Integer
	Real
)

// A Column is one column of a [Sheet].
type Column struct {
	Name string
	Type Type

	place   int
	unnamed bool

	// What the survey has found.
	cells, blanks int
	numbers       numberTally
	dates         dateTally
	blank         cell
	respelled     cell // the first text that [tidy] changes
	oddSpace      cell

	// How the cells are read.
	verbatim   bool
	isDate     bool
	countsDays bool
	mark       decimalMark
	order      dateOrder
}

func (c *Column) see(seen cell) {
	c.cells++
	if isBlank(seen.text) {
		c.blanks++
		c.blank.keep(seen)
		return
	}
	if strings.ContainsFunc(seen.text, isOddSpace) {
		c.oddSpace.keep(seen)
	}
	if tidy(seen.text) != seen.text {
		c.respelled.keep(seen)
	}
	if c.numbers.see(seen) {
		c.dates.miss(seen)
	} else {
		c.dates.see(seen)
	}
}

// mostly reports whether so many cells are at least half of those with a value.
func (c *Column) mostly(cells int) bool { return cells > 0 && 2*cells >= c.cells-c.blanks }

func (c *Column) value(text string) string {
	switch {
	case c.Type != Text:
		return parseAmount(text).number(c.mark)
	case c.countsDays:
		if days, ok := parseAmount(text).float(c.mark); ok {
			return dateOfDayNumber(days)
		}
		return ""
	case c.isDate && c.blanks == 0 && !c.dates.rewritten[c.order].found():
		return text
	case c.isDate:
		if d, ok := parseDate(text); ok {
			return d.iso(c.order)
		}
		return ""
	case c.verbatim:
		return text
	}
	return tidy(text)
}

// tidy unwraps ="…", and joins accents to their letters, as they are typed in a query.
func tidy(text string) string {
	text, _ = literal(text)
	if norm.NFC.IsNormalString(text) {
		return text
	}
	// Only joining is wanted: the normal form also replaces some Han characters, which names depend on.
	if composed := norm.NFC.String(text); utf8.RuneCountInString(composed) < utf8.RuneCountInString(text) {
		return composed
	}
	return text
}

func isOddSpace(r rune) bool {
	return r > unicode.MaxASCII && r != '\u3000' && unicode.Is(unicode.Zs, r)
}

// A numberTally is what a column's cells are as numbers. Its arrays are by decimal mark.
type numberTally struct {
	count     int // of the cells that are a number with some mark
	numeric   int // of those and the ones that only look like it
	misfit    [2]cell
	fractions [2]bool
	sums      [2]float64
	rewritten [2]cell // the first that SQL writes otherwise, or the first with a unit or an unusual sign
	notable   bool    // rewritten is of the second kind
	doubt     cell    // the first that is another number with each mark

	unit, otherUnit cell // the first with a unit, and the first with another
	bare            cell // the first with none
	signed          bool // some are negative
	long            cell // a whole number that a float would round
	padded          cell // with a leading zero, as codes have
	addressLike     cell // with a plus or spaces, as phone numbers have, or with the dots of an IP address
	zeroEnded       cell // with a fraction such as that of 1.10
	places          int  // how many digits the last fraction has
	uneven          bool // fractions differ in their number of digits
	notDayNumber    bool // some number is not one that a spreadsheet has for a day of our time
}

// see reports whether a cell is a number.
func (t *numberTally) see(seen cell) bool {
	a := parseAmount(seen.text)
	withPoint := a.number(point)
	read := [2]string{withPoint, withPoint}
	if !allDigits(a.digits) {
		read[comma] = a.number(comma)
	}
	for mark, number := range read {
		if number == "" {
			t.misfit[mark].keep(seen)
		}
	}
	if read == [2]string{} {
		if a.isNumeric() {
			t.numeric++
		}
		return false
	}
	t.count++
	t.numeric++
	if read[point] != "" && read[comma] != "" && read[point] != read[comma] {
		t.doubt.keep(seen)
	}
	t.seeValues(seen, read)
	t.seeForm(seen, a)
	return true
}

func (t *numberTally) seeValues(seen cell, read [2]string) {
	const firstDay, lastDay = 25_569, 73_050 // 1970 and 2099
	for mark, number := range read {
		if number == "" {
			continue
		}
		value, _ := strconv.ParseFloat(number, 64)
		t.sums[mark] += value
		t.notDayNumber = t.notDayNumber || value < firstDay || value > lastDay
		if strings.Contains(number, ".") {
			t.fractions[mark] = true
		} else if len(number) > exactDigits && strconv.FormatFloat(value, 'f', 0, 64) != number {
			t.long.keep(seen)
		}
		if number != seen.text && !strings.ContainsAny(number, "eE") {
			t.rewritten[mark].keep(seen)
		}
	}
}

func (t *numberTally) seeForm(seen cell, a amount) {
	t.signed = t.signed || a.negative
	switch {
	case a.unit == "":
		t.bare.keep(seen)
	case !t.unit.found():
		t.unit = seen
	case !t.otherUnit.found() && a.unit != parseAmount(t.unit.text).unit:
		t.otherUnit = seen
	}
	if !t.notable && (a.unit != "" || (a.negative && seen.text[0] != '-')) {
		t.rewritten = [2]cell{seen, seen}
		t.notable = true
	}
	if len(a.digits) > 1 && a.digits[0] == '0' && isDigit(rune(a.digits[1])) {
		t.padded.keep(seen)
	}
	if a.plus || strings.Contains(a.digits, " ") || strings.Count(a.digits, ".") == 3 {
		t.addressLike.keep(seen)
	}
	if _, fraction, _ := strings.Cut(a.digits, "."); allDigits(fraction) {
		t.uneven = t.uneven || (t.places != 0 && t.places != len(fraction))
		t.places = len(fraction)
		if strings.HasSuffix(fraction, "0") && fraction[0] != '0' {
			t.zeroEnded.keep(seen)
		}
	}
}

func (t *numberTally) fits(mark decimalMark) bool { return t.count > 0 && !t.misfit[mark].found() }

func (t *numberTally) readsTwoWays() bool { return t.doubt.found() && t.fits(point) && t.fits(comma) }

// A dateTally is what a column's cells are as dates. Its arrays are by order.
type dateTally struct {
	count     int
	codes     int // of those that may as well be codes
	misfit    [3]cell
	rewritten [3]cell
	doubt     cell // the first that is another day if its month comes first
	undotted  bool // some such one is not written with dots, which only those who put the day first use
}

func (t *dateTally) see(seen cell) {
	d, ok := parseDate(seen.text)
	if !ok {
		t.miss(seen)
		return
	}
	t.count++
	if d.mayBeCode() {
		t.codes++
	}
	var read [3]string
	for order := range read {
		if t.misfit[order].found() {
			continue
		}
		if d.startsWithYear() && read[dayFirst] != "" { // it is the same in every order
			read[order] = read[dayFirst]
		} else {
			read[order] = d.iso(dateOrder(order))
		}
		if read[order] == "" {
			t.misfit[order] = seen
		} else if read[order] != seen.text {
			t.rewritten[order].keep(seen)
		}
	}
	if read[dayFirst] != read[monthFirst] {
		t.doubt.keep(seen)
		t.undotted = t.undotted || !strings.HasPrefix(d.separator, ".")
	}
}

func (t *dateTally) miss(seen cell) {
	for order := range t.misfit {
		t.misfit[order].keep(seen)
	}
}

func (t *dateTally) fits(order dateOrder) bool { return t.count > 0 && !t.misfit[order].found() }
