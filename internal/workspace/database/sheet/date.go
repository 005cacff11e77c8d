package sheet

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// A dateOrder says which of a date's three numbers is which.
type dateOrder int

const (
	dayFirst dateOrder = iota
	monthFirst
	yearFirst
)

// dateOrders has the values of the option, by dateOrder.
var dateOrders = [3]string{"dmy", "mdy", "ymd"}

// A date is a cell that has the form of one, before it is known in which order.
type date struct {
	parts     [3]string
	separator string // the first
	clock     string // what follows, as SQL writes it, with the space or T before it
}

// parseDate reads forms such as 31/01/2026, 1/31/26 2:05 PM, 31-Jan-26, "January 31, 2026" and 2026年1月31日.
func parseDate(text string) (d date, ok bool) {
	const shortest, longest = len("1/1/26"), 48
	if len(text) < shortest || len(text) > longest {
		return d, false
	}
	if month, ok := parseMonth(text); ok {
		return month, true
	}
	rest, words := text, 0
	var separators [2]string
	for i := range d.parts {
		d.parts[i], rest = cutWhile(rest, isDigit)
		if d.parts[i] == "" {
			d.parts[i], rest = cutWhile(rest, isWordLetter)
			words++
		}
		if d.parts[i] == "" || words > 1 || (i == 2 && !allDigits(d.parts[i])) {
			return d, false
		}
		if i < 2 {
			separators[i], rest = cutWhile(cutOrdinal(rest), isDateSeparator)
		}
	}
	if words == 0 && !separatesNumbers(separators) {
		return d, false
	}
	d.separator = separators[0]
	if !d.hasYear(words > 0) {
		return d, false
	}
	d.clock, ok = parseClock(strings.TrimPrefix(rest, "日"))
	return d, ok
}

// parseMonth reads 01/2026 and "Jan 2026", as a date that has no day.
func parseMonth(text string) (d date, ok bool) {
	cut := len(text) - len("/2026")
	month := text[:cut]
	separator := text[cut]
	year := text[cut+1:]
	numbered := allDigits(month) && len(month) == 2 && separator == '/'
	named := !allDigits(month) && (separator == ' ' || separator == '-')
	if !allDigits(year) || (!numbered && !named) || monthOf(month) == 0 {
		return d, false
	}
	return date{parts: [3]string{year, month, ""}}, true
}

func cutWhile(text string, belongs func(rune) bool) (start, rest string) {
	rest = strings.TrimLeftFunc(text, belongs)
	return text[:len(text)-len(rest)], rest
}

func isWordLetter(r rune) bool { return unicode.IsLetter(r) && !isDateSeparator(r) }

func isDateSeparator(r rune) bool {
	return r == '/' || r == '-' || r == '.' || r == ',' || r == ' ' || r == '年' || r == '月'
}

func cutOrdinal(text string) string {
	for _, ending := range []string{"st", "nd", "rd", "th"} {
		if rest, ok := strings.CutPrefix(text, ending); ok {
			return rest
		}
	}
	return text
}

func separatesNumbers(separators [2]string) bool {
	switch separators {
	case [2]string{"/", "/"}, [2]string{"-", "-"}, [2]string{".", "."}, [2]string{". ", ". "}, [2]string{"年", "月"}:
		return true
	}
	return false
}

// hasYear reports whether the parts have the lengths of a date's. A version such as 1.2.10 has not.
func (d date) hasYear(named bool) bool {
	short := func(part string) bool { return len(part) <= 2 || !allDigits(part) }
	first := d.parts[0]
	second := d.parts[1]
	third := d.parts[2]
	switch {
	case !short(second):
		return false
	case d.startsWithYear():
		return short(third)
	case !short(first):
		return false
	case len(third) == 2:
		return named || d.separator != "." || len(first)+len(second) == 4
	}
	return len(third) == 4
}

func (d date) startsWithYear() bool { return len(d.parts[0]) == 4 && allDigits(d.parts[0]) }

// mayBeCode holds for three pairs of digits with dashes, as a bank's sort code has.
func (d date) mayBeCode() bool {
	digits := d.parts[0] + d.parts[1] + d.parts[2]
	return d.separator == "-" && d.clock == "" && len(digits) == 6 && len(d.parts[0]) == 2 && allDigits(digits)
}

// parseClock returns a time of day in 24 hours, with its seconds and zone as they are written.
func parseClock(text string) (clock string, ok bool) {
	if text == "" {
		return "", true
	}
	joint, rest := cutWhile(text, func(r rune) bool { return r == ' ' || r == ',' || r == 'T' })
	hours, rest := cutWhile(rest, isDigit)
	minutes, rest := cutWhile(rest, func(r rune) bool { return isDigit(r) || r == ':' || r == '.' })
	if joint == "" || hours == "" || len(hours) > 2 || len(minutes) < 3 || minutes[0] != ':' {
		return "", false
	}
	if joint != "T" {
		joint = " "
	}
	hour, _ := strconv.Atoi(hours)
	half := strings.TrimLeftFunc(rest, unicode.IsSpace)
	if len(half) >= 2 && (strings.EqualFold(half[:2], "AM") || strings.EqualFold(half[:2], "PM")) && hour <= 12 {
		hour %= 12
		if strings.EqualFold(half[:2], "PM") {
			hour += 12
		}
		rest = half[2:]
	}
	const longestZone = len(" GMT+01:00")
	if hour > 24 || len(rest) > longestZone || strings.ContainsFunc(rest, unicode.IsLower) {
		return "", false
	}
	return joint + twoDigits(hour) + minutes + rest, true
}

// iso returns the date as SQL writes it, or "" if there is no such day in that order.
// A month's name or a year that comes first with four digits leaves only one order.
func (d date) iso(order dateOrder) string {
	switch {
	case d.startsWithYear():
		order = yearFirst
	case !allDigits(d.parts[0]):
		order = monthFirst
	case !allDigits(d.parts[1]) && (order != yearFirst || len(d.parts[2]) == 4):
		order = dayFirst
	}
	places := [3][3]int{dayFirst: {2, 1, 0}, monthFirst: {2, 0, 1}, yearFirst: {0, 1, 2}}[order]
	yearText := d.parts[places[0]]
	year, _ := strconv.Atoi(yearText)
	month := monthOf(d.parts[places[1]])
	day, _ := strconv.Atoi(d.parts[places[2]])
	const firstOfLastCentury = 69 // as POSIX has it
	switch {
	case len(yearText) == 2 && year >= firstOfLastCentury:
		year += 1900
	case len(yearText) == 2:
		year += 2000
	case len(yearText) != 4:
		return ""
	}
	if month < 1 || month > 12 {
		return ""
	}
	yearAndMonth := twoDigits(year/100) + twoDigits(year%100) + "-" + twoDigits(int(month))
	if d.parts[2] == "" {
		return yearAndMonth
	}
	if day < 1 || day > 31 || time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Day() != day {
		return ""
	}
	return yearAndMonth + "-" + twoDigits(day) + d.clock
}

// dateOfDayNumber reads a date as spreadsheets hold it. A fraction is the time of day.
func dateOfDayNumber(days float64) string {
	const secondsInDay = 24 * 60 * 60
	seconds := int64(math.Round(days * secondsInDay))
	moment := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC).Add(time.Duration(seconds) * time.Second)
	if seconds%secondsInDay == 0 {
		return moment.Format(time.DateOnly)
	}
	return moment.Format(time.DateTime)
}

func twoDigits(n int) string { return string([]byte{'0' + byte(n/10), '0' + byte(n%10)}) }

// monthOf reads a number, or an English name or its first letters. For anything else it returns 0.
func monthOf(text string) time.Month {
	if allDigits(text) {
		number, _ := strconv.Atoi(text)
		return time.Month(number)
	}
	for month := time.January; month <= time.December; month++ {
		name := month.String()
		if len(text) >= 3 && len(text) <= len(name) && strings.EqualFold(text, name[:len(text)]) {
			return month
		}
	}
	return 0
}
