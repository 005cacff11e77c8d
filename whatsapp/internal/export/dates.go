package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// An Order is the order of day, month and year in a date: "dmy", "mdy" or "ymd".
type Order string

// Orders returns all that there are.
func Orders() []Order { return []Order{"dmy", "mdy", "ymd"} }

// day returns the start of a written date in UTC, if it exists. Thai and Persian years are converted.
func (o Order) day(date [3]int) (day time.Time, exists bool) {
	const buddhistEra, firstYear = 543, 2000
	field := func(letter byte) int { return date[strings.IndexByte(string(o), letter)] }
	y, m, d := field('y'), field('m'), field('d')
	switch {
	case y < 52:
		y += 2000
	case y < 100:
		y += 2500 - buddhistEra
	case y > 1380 && y < 1430:
		return persianDay(y, m, d), m >= 1 && m <= 12 && d >= 1 && d <= 31
	case y > 2500:
		y -= buddhistEra
	}
	day = time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC)
	return day, y >= firstYear && y < firstYear+100 && day.Day() == d && int(day.Month()) == m
}

// persianDay counts from 1 Farvardin 1379, with eight leap years in each 33. The first six months have 31 days.
func persianDay(y, m, d int) time.Time {
	daysBefore := func(year int) int { return 365*year + (8*year+21)/33 }
	days := daysBefore(y) - daysBefore(1379) + 30*(m-1) + min(m-1, 6) + d - 1
	return time.Date(2000, time.March, 20+days, 0, 0, 0, 0, time.UTC)
}

// A reading is what one order makes of all of a file's dates.
type reading struct {
	order Order
	days  []time.Time
	// stepsBack counts the messages that are dated before the one above them.
	stepsBack int
}

func (o Order) read(entries []entry) (reading, error) {
	r := reading{order: o}
	var previous time.Time
	nextYear := time.Now().AddDate(1, 0, 0)
	for _, e := range entries {
		day, exists := o.day(e.date)
		// Many a faulty date could pass for one that starts with a year to come.
		if !exists || o == "ymd" && e.date[0] < 100 && day.After(nextYear) {
			return r, fmt.Errorf("line %d: %q is no date in the order %s", e.line, e.written, o)
		}
		r.days = append(r.days, day)
		if e.Sender == "" { // the notice at the top may be dated after the first message
			continue
		}
		if day.Before(previous) {
			r.stepsBack++
		}
		previous = day
	}
	return r, nil
}

func (r reading) span() time.Duration {
	return slices.MaxFunc(r.days, time.Time.Compare).Sub(slices.MinFunc(r.days, time.Time.Compare))
}

// readDays returns each entry's day in the only order that fits the whole file, or in the given one.
func readDays(entries []entry, given Order) ([]time.Time, error) {
	if given != "" {
		r, err := given.read(entries)
		return r.days, err
	}
	var fitting []reading
	var closest reading
	var fault error
	for _, order := range Orders() {
		r, err := order.read(entries)
		if err == nil {
			fitting = append(fitting, r)
		} else if fault == nil || len(r.days) > len(closest.days) {
			closest, fault = r, err
		}
	}
	if fitting == nil {
		return nil, fmt.Errorf("%w, and no other order fits the file", fault)
	}
	fitting = plausible(fitting, entries[0].asian)
	first := fitting[0]
	for _, other := range fitting[1:] {
		for i, e := range entries {
			if !first.days[i].Equal(other.days[i]) {
				const long = "2 January 2006"
				return nil, fmt.Errorf("line %d: %q may be %s or %s; decide with --date-order %s or --date-order %s",
					e.line, e.written, first.days[i].Format(long), other.days[i].Format(long), first.order, other.order)
			}
		}
	}
	return first.days, nil
}

// plausible drops the readings that the file speaks against, and leaves at least one.
func plausible(readings []reading, asian bool) []reading {
	drop := func(unlikely func(reading) bool) {
		if likely := slices.DeleteFunc(slices.Clone(readings), unlikely); len(likely) > 0 {
			readings = likely
		}
	}
	const launch = 2009
	drop(func(r reading) bool { return r.days[0].Year() < launch })
	// A changed clock explains a few steps back, but not many times those of another reading.
	best := slices.MinFunc(readings, func(a, b reading) int { return cmp.Compare(a.stepsBack, b.stepsBack) })
	drop(func(r reading) bool { return r.stepsBack > 4*best.stepsBack })
	// Nearly every 25/12/21 could be a day in 2025. Few phones write so, and it takes some sign that this one does.
	yearLast := readings[0]
	drop(func(r reading) bool { return r.order == "ymd" && !asian && r.span() >= yearLast.span() })
	return readings
}

// setTimes gives each entry its time.
func setTimes(entries []entry, options Options) error {
	days, err := readDays(entries, options.Order)
	if err != nil {
		return err
	}
	// A word that stands beside an hour past 12 is no part of the day.
	idle := map[string]bool{}
	for _, e := range entries {
		if e.hour > 12 {
			idle[e.period] = true
		}
	}
	for i, e := range entries {
		hour, known := e.hourOfDay()
		if !known && !idle[e.period] {
			return fmt.Errorf("line %d: cannot tell whether %q is before or after noon; "+
				"set the phone to 24 hours and export again", e.line, e.written)
		}
		if hour > 24 || e.minute > 59 || e.second > 59 {
			return fmt.Errorf("line %d: %q is no time of day", e.line, e.written)
		}
		year, month, day := days[i].Date()
		entries[i].Time = time.Date(year, month, day, hour%24, e.minute, e.second, 0, cmp.Or(options.Zone, time.Local))
	}
	return nil
}
