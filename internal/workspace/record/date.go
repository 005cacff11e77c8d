package record

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Time is a moment in Unix milliseconds. Zero is none.
type Time int64

// MarshalText writes the time in UTC, to the second.
func (t Time) MarshalText() ([]byte, error) {
	return time.UnixMilli(int64(t)).UTC().AppendFormat(nil, time.RFC3339), nil
}

// UnmarshalText reads any [Date].
func (t *Time) UnmarshalText(text []byte) error {
	var date Date
	err := date.UnmarshalText(text)
	*t = date.Start
	return err
}

// A Date is an ISO 8601 date, time or duration from now, as a parameter. With no
// zone it is in the machine's own. Empty text is the zero Date.
type Date struct {
	// Start and End are the first and last moment of what was named, such as a whole day.
	Start, End Time
	// Text is a day or month as such, and anything else as a time in UTC.
	Text string
}

// SchemaType names the parameter's type.
func (Date) SchemaType() string { return "string" }

var (
	datePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d{4})(?:-(\d\d?)(?:-(\d\d?))?|(\d\d)(\d\d))` +
			`(?:[T ] *(\d\d?)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?)? *(Z|UTC|GMT|[+-]\d\d(?::?[0-5]\d)?)?$`)
	})
	durationPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(-?)P(?:(\d{1,3})Y)?(?:(\d{1,4})M)?(?:(\d{1,4})W)?(?:(\d{1,5})D)?` +
			`(?:T(?:(\d{1,6})H)?(?:(\d{1,7})M)?(?:(\d{1,9})S)?)?$`)
	})
)

// UnmarshalText reads a date.
func (d *Date) UnmarshalText(text []byte) error {
	parsed, ok := parseDate(strings.ToUpper(strings.TrimSpace(string(text))), time.Now())
	if !ok {
		return fmt.Errorf("%.40q is not an ISO 8601 date from 1970 on, "+
			"such as 2030-03-31, 2030-03-31T17:00+01:00, or P7D for 7 days from now", text)
	}
	*d = parsed
	return nil
}

func parseDate(text string, now time.Time) (Date, bool) {
	if text == "" {
		return Date{}, true
	}
	if len(text) > 100 {
		return Date{}, false
	}
	if match := durationPattern().FindStringSubmatch(text); match != nil && strings.Join(match[2:], "") != "" {
		part := func(i int) int { return number(match[1] + match[i]) } // match[1] is the sign
		years, months, weeks, days := part(2), part(3), part(4), part(5)
		seconds := 3600*part(6) + 60*part(7) + part(8)
		return instant(now.AddDate(years, months, 7*weeks+days).Add(time.Duration(seconds) * time.Second))
	}
	match := datePattern().FindStringSubmatch(text)
	if match == nil {
		return Date{}, false
	}
	// The month and the day each have two groups: one for 2030-03-31, and one for 20300331.
	year := number(match[1])
	month := time.Month(number(match[2] + match[4]))
	day := number(match[3] + match[5])
	hour, minute, second := number(match[6]), number(match[7]), number(match[8])
	fraction, offset := match[9], match[10]
	wholeMonth := match[3]+match[5] == ""
	hasTime := match[6] != ""
	zone := zoneOf(offset, now.Location())
	if wholeMonth {
		day = 1
	}
	noon := time.Date(year, month, day, 12, 0, 0, 0, zone)
	validDay := noon.Month() == month && noon.Day() == day
	validTime := minute <= 59 && second <= 60 && 3600*hour+60*minute+second <= 24*3600
	if !validDay || !validTime || wholeMonth && (hasTime || offset != "") {
		return Date{}, false
	}
	milliseconds := number((fraction + "000")[:3])
	start := time.Date(year, month, day, hour, minute, second, milliseconds*1e6, zone)
	date, ok := instant(start)
	switch {
	case wholeMonth:
		date.End = Time(start.AddDate(0, 1, 0).UnixMilli() - 1)
		date.Text = noon.Format("2006-01")
	case !hasTime:
		date.End = Time(time.Date(year, month, day+1, 0, 0, 0, 0, zone).UnixMilli() - 1)
		date.Text = noon.Format(time.DateOnly)
	case fraction == "":
		date.End += 999 // replies show times to the second, so one that is passed back must cover it
	}
	return date, ok
}

// number returns 0 for a group that matched nothing.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// zoneOf reads a zone such as "+01:00", "-05" or "Z". With none it returns local.
func zoneOf(offset string, local *time.Location) *time.Location {
	switch {
	case offset == "":
		return local
	case offset[0] != '+' && offset[0] != '-':
		return time.UTC
	}
	sign, digits := offset[:1], strings.ReplaceAll(offset[1:], ":", "")
	return time.FixedZone("", 3600*number(sign+digits[:2])+60*number(sign+digits[2:]))
}

// instant returns the date of one moment, and whether that is in the years that can be stored.
func instant(at time.Time) (Date, bool) {
	t := Time(max(1, at.UnixMilli()))
	text, _ := t.MarshalText()
	return Date{t, t, string(text)}, at.Year() >= 1970 && at.UTC().Year() <= 9999
}
