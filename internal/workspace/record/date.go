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
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits)
		return n
	}
	if m := durationPattern().FindStringSubmatch(text); m != nil && strings.Join(m[2:], "") != "" {
		part := func(i int) int { return number(m[1] + m[i]) }
		at := now.AddDate(part(2), part(3), 7*part(4)+part(5))
		return instant(at.Add(time.Duration(3600*part(6)+60*part(7)+part(8)) * time.Second))
	}
	m := datePattern().FindStringSubmatch(text)
	if m == nil {
		return Date{}, false
	}
	zone := now.Location()
	if offset := strings.ReplaceAll(m[10], ":", ""); offset != "" {
		zone = time.UTC
		if offset[0] == '+' || offset[0] == '-' {
			zone = time.FixedZone("", 3600*number(offset[:3])+60*number(offset[:1]+offset[3:]))
		}
	}
	year := number(m[1])
	month := time.Month(number(m[2] + m[4]))
	day := number(m[3] + m[5])
	hour := number(m[6])
	minute := number(m[7])
	second := number(m[8])
	wholeMonth := m[3]+m[5] == ""
	if wholeMonth {
		day = 1
	}
	noon := time.Date(year, month, day, 12, 0, 0, 0, zone)
	validDay := noon.Month() == month && noon.Day() == day
	validTime := minute <= 59 && second <= 60 && 3600*hour+60*minute+second <= 24*3600
	if !validDay || !validTime || wholeMonth && m[6]+m[10] != "" {
		return Date{}, false
	}
	start := time.Date(year, month, day, hour, minute, second, number((m[9] + "000")[:3])*1e6, zone)
	date, ok := instant(start)
	switch {
	case wholeMonth:
		date.End = Time(start.AddDate(0, 1, 0).UnixMilli() - 1)
		date.Text = noon.Format("2006-01")
	case m[6] == "":
		date.End = Time(time.Date(year, month, day+1, 0, 0, 0, 0, zone).UnixMilli() - 1)
		date.Text = noon.Format(time.DateOnly)
	case m[9] == "":
		date.End += 999 // replies show times to the second, so one that is passed back must cover it
	}
	return date, ok
}

func instant(at time.Time) (Date, bool) {
	t := Time(max(1, at.UnixMilli()))
	text, _ := t.MarshalText()
	return Date{t, t, string(text)}, at.Year() >= 1970 && at.UTC().Year() <= 9999
}
