package sheet

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"wicket.example/wicket"
)

// A Type is what all of a column's values are.
type Type int

// The types. A column holds numbers only if none of its values loses a digit by that.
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
	mark    decimalMark
	// The cells that are numbers with either mark, numbers with a unit, words for no value, and the rest.
	numbers, amounts, blanks, others int
	// For each mark: the first cell that is no number with it, and whether any has a fraction.
	misfit    [2]cell
	fractions [2]bool
	// doubt is the first cell that is another number with each mark.
	doubt cell
}

type cell struct {
	line int
	text string
}

type decimalMark int

const (
	point decimalMark = iota
	comma
)

func isBlank(text string) bool {
	return slices.Contains([]string{"NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "-"}, text)
}

func isUnit(r rune) bool {
	return unicode.In(r, unicode.Sc, unicode.Zs) || strings.ContainsRune("%()+-", r)
}

func (c *Column) see(line int, text string) {
	if isBlank(text) {
		c.blanks++
		return
	}
	read := [2]string{point.number(text), comma.number(text)}
	for mark, number := range read {
		if c.fractions[mark] = c.fractions[mark] || strings.ContainsAny(number, ".eE"); number == "" {
			c.misfit[mark] = cmp.Or(c.misfit[mark], cell{line, text})
		}
	}
	switch {
	case read == [2]string{}:
		// SQL would sum such amounts as zeros, so the reply must say that they are text.
		if bare := strings.TrimFunc(text, isUnit); bare != text && point.number(bare)+comma.number(bare) != "" {
			c.amounts++
		} else {
			c.others++
		}
	case read[point] != "" && read[comma] != "" && read[point] != read[comma]:
		c.doubt = cmp.Or(c.doubt, cell{line, text})
		fallthrough
	default:
		c.numbers++
	}
}

func (c *Column) fits(mark decimalMark) bool { return c.numbers > 0 && c.misfit[mark].line == 0 }

func (c *Column) value(text string) string {
	if text = strings.TrimSpace(text); c.Type == Text {
		return text
	}
	return c.mark.number(text)
}

// number returns text as SQL writes it, or "" if it is no number or would lose
// something as one, as a code with leading zeros or a very long id would.
func (m decimalMark) number(text string) string {
	sign := ""
	if rest, negative := strings.CutPrefix(strings.Replace(text, "\u2212", "-", 1), "-"); negative {
		sign, text = "-", rest
	}
	exponent := ""
	if i := strings.IndexAny(text, "eE"); i > 0 && i+2 < len(text) && strings.Contains("+-", text[i+1:i+2]) && allDigits(text[i+2:]) && len(text[i+2:]) <= 2 {
		text, exponent = text[:i], text[i:]
	}
	whole, fraction, hasMark := strings.Cut(text, ".,"[m:m+1])
	if !allDigits(whole) {
		whole = ungrouped(whole, ",."[m:m+1])
	}
	switch {
	case whole == "" && (!hasMark || text[0] != ".,"[m]), len(whole) > 1 && whole[0] == '0', hasMark && !allDigits(fraction):
		return ""
	case !hasMark && exponent == "":
		if _, err := strconv.ParseInt(sign+whole, 10, 64); err != nil {
			return ""
		}
		return sign + whole
	case len(strings.Trim(whole+fraction, "0")) > 17: // the most digits that programs print of a float
		return ""
	}
	return sign + cmp.Or(whole, "0") + "." + cmp.Or(fraction, "0") + exponent
}

func allDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// ungrouped returns the digits of a whole number that is written in threes, or "".
func ungrouped(text, separator string) string {
	if text == "" || text[0] < '1' || text[0] > '9' {
		return ""
	}
	for _, separator := range []string{separator, "\u00a0", "\u202f", "'", "\u2019"} {
		first, rest, grouped := strings.Cut(text, separator)
		if !grouped || len(first) > 3 || !allDigits(first) {
			continue
		}
		for group := range strings.SplitSeq(rest, separator) {
			if len(group) != 3 || !allDigits(group) {
				return ""
			}
		}
		return strings.ReplaceAll(text, separator, "")
	}
	return ""
}

// chooseTypes gives each column the type that all its cells fit.
func (s *Sheet) chooseTypes(options Options) error {
	for _, name := range options.Text {
		i := slices.IndexFunc(s.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
		if i < 0 {
			return wicket.Errorf(wicket.Invalid, "text: the file has no column %.80q", name)
		}
		s.Columns[i].numbers, s.Columns[i].amounts = 0, 0
	}
	// The file uses a mark if some column fits only that.
	var used [2]bool
	for _, c := range s.Columns {
		used[point], used[comma] = used[point] || c.fits(point) && !c.fits(comma), used[comma] || c.fits(comma) && !c.fits(point)
	}
	if options.Decimal != "" {
		used = [2]bool{options.Decimal == "point", options.Decimal == "comma"}
	}
	for i := range s.Columns {
		c := &s.Columns[i]
		if used[comma] && (!used[point] || !c.fits(point)) {
			c.mark = comma
		}
		// With no other sign, 1.234 has a fraction unless the delimiter is that of countries with a decimal comma.
		likely := !used[comma] && s.delimiter != ';' && !strings.Contains(c.doubt.text, ",")
		switch {
		case !c.fits(c.mark):
			if misfit := c.misfit[c.mark]; c.numbers+c.amounts > c.others {
				s.note("%s is text, since line %d has %.40q", c.Name, misfit.line, misfit.text)
			}
			continue
		case c.fits(point) && c.fits(comma) && c.doubt.line != 0 && used[point] == used[comma] && !likely:
			return wicket.Errorf(wicket.Invalid, "line %d: %s in %s is one number with a decimal point and another with a decimal comma", c.doubt.line, c.doubt.text, c.Name).
				WithHint("set decimal")
		case c.mark == comma && (c.doubt.line != 0 || !c.fits(point)) && options.Decimal == "":
			s.note("%s was read with a decimal comma", c.Name)
		}
		if c.Type = Integer; c.fractions[c.mark] {
			c.Type = Real
		}
		if c.blanks > 0 {
			s.note("%s is NULL where it has N/A or the like", c.Name)
		}
	}
	return nil
}
