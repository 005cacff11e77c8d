package sheet

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type decimalMark int

const (
	point decimalMark = iota
	comma
)

func (m decimalMark) symbol() string { return ".,"[m : m+1] }

// grouping returns the symbol that parts thousands where m is the decimal mark.
func (m decimalMark) grouping() string { return (1 - m).symbol() }

// An amount is a cell taken apart into its digits and what stands around them.
type amount struct {
	digits   string // with their marks and any exponent; empty if the cell is something else
	negative bool
	plus     bool
	unit     string // a currency or %
	// otherUnit is set if words follow the digits, as in "12 kg". That is no number.
	otherUnit bool
}

// parseAmount reads forms such as -$1,234.50, (12.00), 12,50- and 7 %.
func parseAmount(text string) (a amount) {
	if allDigits(text) {
		return amount{digits: text}
	}
	text = halfWidth(text)
	first := strings.IndexFunc(text, isDigit)
	if first < 0 {
		return amount{}
	}
	last := strings.LastIndexFunc(text, isDigit)
	if first > 0 && strings.ContainsRune(".,", rune(text[first-1])) {
		first--
	}
	a.digits = text[first : last+1]
	before := text[:first]
	after := text[last+1:]
	if before == "" && after == "" {
		return a
	}
	signs := 0
	if strings.Contains(before, "(") && strings.Contains(after, ")") {
		before = strings.Replace(before, "(", "", 1)
		after = strings.Replace(after, ")", "", 1)
		a.negative = true
		signs++
	}
	for side, part := range []string{before, after} {
		unit := strings.TrimFunc(part, func(r rune) bool { return unicode.IsSpace(r) || r == '+' || isMinus(r) })
		for _, r := range part {
			if r == '+' || isMinus(r) {
				a.plus = r == '+'
				a.negative = r != '+'
				signs++
			}
		}
		switch {
		case side == 1 && a.plus && strings.Contains(part, "+"): // "65+" is no number
			return amount{}
		case unit == "":
		case a.unit == "" && (isCurrency(unit) || (unit == "%" && side == 1)):
			a.unit = unit
		case side == 1:
			a.otherUnit = true
		default:
			return amount{}
		}
	}
	if signs > 1 {
		return amount{}
	}
	return a
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func isMinus(r rune) bool { return r == '-' || r == '\u2212' || r == '\u2013' }

// isCurrency holds for a sign such as € or US$, and for the usual codes that are not also words.
func isCurrency(unit string) bool {
	sign := strings.TrimLeft(unit, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	if r, size := utf8.DecodeRuneInString(sign); size == len(sign) && unicode.Is(unicode.Sc, r) {
		return len(unit)-len(sign) <= 2
	}
	switch unit {
	case "USD", "EUR", "GBP", "CHF", "JPY", "CNY", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "INR",
		"BRL", "MXN", "ZAR", "SGD", "HKD", "KRW", "kr", "kr.", "zł", "Kč", "Ft", "円", "元":
		return true
	}
	return false
}

// halfWidth turns the full-width digits and signs of East Asian keyboards into ASCII.
func halfWidth(text string) string {
	if strings.IndexByte(text, 0xef) < 0 { // the first byte of them all
		return text
	}
	return strings.Map(func(r rune) rune {
		if r >= '！' && r <= '９' {
			return r - '！' + '!'
		}
		return r
	}, text)
}

// isNumeric reports whether the cell has digits and marks where a number would, whether or not it can be one.
func (a amount) isNumeric() bool {
	if a.digits != "" && strings.Trim(a.digits, "0123456789.,") == "" {
		return true
	}
	return a.number(point) != "" || a.number(comma) != ""
}

// number returns the amount as SQL writes it, or "" if it is no number with
// that mark, or would lose a digit as one, as a very long id would.
func (a amount) number(mark decimalMark) string {
	if a.digits == "" || a.otherUnit {
		return ""
	}
	if len(a.digits) <= exactDigits && a.digits[0] != '0' && !a.negative && allDigits(a.digits) {
		return a.digits
	}
	digits, exponent := cutExponent(a.digits)
	whole, fraction, hasMark := strings.Cut(digits, mark.symbol())
	if whole == "" && hasMark {
		whole = "0"
	}
	if !allDigits(whole) {
		whole = ungrouped(whole, mark)
	}
	if whole == "" || (hasMark && !allDigits(fraction)) {
		return ""
	}
	number := cmp.Or(strings.TrimLeft(whole, "0"), "0")
	if a.negative {
		number = "-" + number
	}
	if !hasMark && exponent == "" {
		if _, err := strconv.ParseInt(number, 10, 64); err != nil {
			return ""
		}
		return number
	}
	number += "." + cmp.Or(fraction, "0") + exponent
	if len(whole)+len(fraction) > exactDigits && !fitsFloat(number, whole+fraction) {
		return ""
	}
	return number
}

// float returns the amount's value, and whether it has one.
func (a amount) float(mark decimalMark) (float64, bool) {
	value, err := strconv.ParseFloat(a.number(mark), 64)
	return value, err == nil
}

// exactDigits is how many digits a float always keeps.
const exactDigits = 15

// fitsFloat reports whether a number's digits all come back from the nearest float.
func fitsFloat(number, digits string) bool {
	digits = strings.Trim(digits, "0")
	if len(digits) <= exactDigits {
		return true
	}
	value, _ := strconv.ParseFloat(number, 64)
	// Programs print either the fewest digits that identify a float, or a fixed number of them.
	for _, precision := range []int{-1, len(digits) - 1} {
		printed, _, _ := strings.Cut(strconv.FormatFloat(value, 'e', precision, 64), "e")
		if strings.NewReplacer("-", "", ".", "").Replace(printed) == digits {
			return true
		}
	}
	return false
}

// cutExponent takes 1e+5 and 1.5E5 apart, and leaves a code such as 12E5 whole.
func cutExponent(text string) (digits, exponent string) {
	i := strings.IndexAny(text, "eE")
	if i <= 0 {
		return text, ""
	}
	power := text[i+1:]
	signed := strings.HasPrefix(power, "+") || strings.HasPrefix(power, "-")
	if signed {
		power = power[1:]
	}
	if !allDigits(power) || len(power) > 2 || (!signed && !strings.ContainsAny(text, ".,")) {
		return text, ""
	}
	return text[:i], text[i:]
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

// ungrouped returns the digits of a whole number that is written in threes, or as India
// writes 12,34,567. Else it returns "".
func ungrouped(text string, mark decimalMark) string {
	start := strings.IndexFunc(text, func(r rune) bool { return !isDigit(r) })
	if start < 1 || start > 3 || text[0] == '0' {
		return ""
	}
	r, _ := utf8.DecodeRuneInString(text[start:])
	separator := string(r)
	if !slices.Contains([]string{mark.grouping(), " ", "\u00a0", "\u202f", "\u2009", "'", "\u2019"}, separator) {
		return ""
	}
	groups := strings.Split(text, separator)
	size := 3
	if separator == "," && len(groups) > 2 && len(groups[1]) == 2 && start < 3 {
		size = 2
	}
	for i, group := range groups[1:] {
		if i == len(groups)-2 {
			size = 3
		}
		if len(group) != size || !allDigits(group) {
			return ""
		}
	}
	return strings.Join(groups, "")
}

// isBlank holds for the words that stand for no value, among them a spreadsheet's errors.
func isBlank(text string) bool {
	switch text {
	case "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "None", `\N`, "-", "--", "\u2013", "\u2014",
		"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?":
		return true
	}
	unit, dashed := strings.CutSuffix(text, " -") // as accountants write "$ -"
	return dashed && isCurrency(strings.TrimSpace(unit))
}
