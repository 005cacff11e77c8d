package record

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Lookback is a [Date] that is about the past: a duration counts back from
// now, and plain English such as "last week" or "in March" is read too.
type Lookback Date

// SchemaType names the parameter's type.
func (Lookback) SchemaType() string { return "string" }

// UnmarshalText reads a date.
func (l *Lookback) UnmarshalText(text []byte) error {
	parsed, ok := parseLookback(string(text), time.Now())
	if !ok {
		return fmt.Errorf("%.40q is not a date from 1970 on, such as 2030-03-31 or 2030-03-31T17:00+01:00, "+
			`or a time back from now, such as 7d, P7D or "last week"`, text)
	}
	*l = Lookback(parsed)
	return nil
}

var backPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:in )?(?:the )?(last |past |-)?(` + countPattern + `)? ?([a-z]+)( ago)?$`)
})

func parseLookback(text string, now time.Time) (Date, bool) {
	text = strings.Join(strings.Fields(strings.ToLower(text)), " ")
	iso := strings.ToUpper(text)
	if strings.HasPrefix(iso, "P") {
		iso = "-" + iso
	}
	if date, ok := parseDate(iso, now); ok || len(text) > 100 {
		return date, ok
	}
	if m := backPattern().FindStringSubmatch(text); m != nil && m[1]+m[2] != "" {
		if u, known := unitOf(m[3]); known {
			at := u.add(now, -countOf(m[2]))
			date, ok := instant(at)
			if u >= day {
				date.Text = at.Format(time.DateOnly)
			}
			return date, ok
		}
	}
	if text == "now" {
		return instant(now)
	}
	// The word "in" is what tells the month from the verb in "may", and a year from a number.
	for _, phrase := range []string{text, "in " + text} {
		if named, rest, _, found := findPeriod(phrase, now); found && strings.TrimSpace(rest) == "" {
			return named.date()
		}
	}
	return Date{}, false
}

// A unit is a length of time as people count it.
type unit int8

const (
	minute unit = iota
	hour
	day
	week
	month
	year
)

// unitOf does not know "m", which could be minutes or months.
func unitOf(word string) (unit, bool) {
	switch strings.TrimSuffix(word, "s") {
	case "min", "minute":
		return minute, true
	case "h", "hr", "hour":
		return hour, true
	case "d", "day":
		return day, true
	case "w", "wk", "week":
		return week, true
	case "mo", "month":
		return month, true
	case "y", "yr", "year":
		return year, true
	}
	return 0, false
}

func (u unit) add(t time.Time, n int) time.Time {
	switch u {
	case minute:
		return t.Add(time.Duration(n) * time.Minute)
	case hour:
		return t.Add(time.Duration(n) * time.Hour)
	case day:
		return t.AddDate(0, 0, n)
	case week:
		return t.AddDate(0, 0, 7*n)
	case year:
		n *= 12
	}
	// A month before 31 March is the end of February, and not 3 March.
	moved := t.AddDate(0, n, 0)
	if moved.Day() != t.Day() {
		moved = moved.AddDate(0, 0, -moved.Day())
	}
	return moved
}

const countPattern = `\d{1,5}|an?\b|one|two|three|four|five|six|seven|eight|nine|ten`

// countOf reads what countPattern matches. No count is one.
func countOf(text string) int {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	if i := slices.Index(strings.Fields("two three four five six seven eight nine ten"), text); i >= 0 {
		return i + 2
	}
	return 1
}
