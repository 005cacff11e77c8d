package record

import (
	"regexp"
	"strings"
	"sync"
	"time"
)

// A phrase is one way to name a period in English.
type phrase struct {
	pattern *regexp.Regexp
	read    func(p parts, now time.Time) (period, bool)
	// relative says that the words mean another time in every text that holds them.
	relative bool
}

// parts holds what a pattern's named groups matched, in lower case.
type parts map[string]string

// phrases are tried in order, so the more exact come first.
var phrases = sync.OnceValue(func() []phrase {
	groups := strings.NewReplacer(
		"YEAR", `(?P<year>(?:19|20)\d\d)`,
		"MONTH", `(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|`+
			`sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`,
		"DAY", `(?P<day>\d\d?)(?:st|nd|rd|th)?`,
		"COUNT", `(?P<count>`+countPattern+`)`,
		"UNIT", `(?P<unit>minute|hour|day|week|month|year)s?`,
	)
	words := func(pattern string) *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b` + groups.Replace(pattern) + `\b`)
	}
	return []phrase{
		{words(`(in |on )?YEAR-(?P<month>\d\d)(-(?P<day>\d\d))?`), onCalendar, false},
		{words(`(on )?DAY (of )?MONTH(,? YEAR)?`), onCalendar, false},
		{words(`(on )?MONTH DAY(,? YEAR)?`), onCalendar, false},
		{words(`(in )?MONTH,? (of )?YEAR`), onCalendar, false},
		{words(`(in|during|from|this|early|late|mid) MONTH`), onCalendar, false},
		{words(`(in|during) YEAR`), onCalendar, false},
		{words(`last MONTH`), lastNamedMonth, false},
		{words(`(in |over |during )?(the last|the past|past) (COUNT )?UNIT`), lastUnits, true},
		{words(`last COUNT UNIT`), lastUnits, true},
		{words(`COUNT UNIT ago`), unitsAgo, true},
		{words(`((?P<last>last)|this) (?P<unit>week|month|year)`), lastOrThis, true},
		{words(`((?P<last>yesterday|last night)|today|this morning)`), lastOrThis, true},
		{words(`last (?P<weekday>(mon|tues|wednes|thurs|fri|satur|sun)day)`), lastWeekday, false},
	}
})

// findPeriod returns the period that a text names, the text without those words, and whether they are relative.
func findPeriod(text string, now time.Time) (named period, rest string, relative, found bool) {
	for _, phrase := range phrases() {
		match := phrase.pattern.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		p := parts{}
		for i, name := range phrase.pattern.SubexpNames() {
			p[name] = strings.ToLower(match[i])
		}
		named, found = phrase.read(p, now)
		if found {
			return named, strings.Replace(text, match[0], " ", 1), phrase.relative, true
		}
	}
	return period{}, text, false, false
}

// onCalendar returns a year, a month or a day. With no year it is the latest that has begun.
func onCalendar(p parts, now time.Time) (period, bool) {
	length := year
	y := now.Year()
	m := time.January
	d := 1
	if p["year"] != "" {
		y = countOf(p["year"])
	}
	if p["month"] != "" {
		length = month
		m = monthOf(p["month"])
	}
	if p["day"] != "" {
		length = day
		d = countOf(p["day"])
	}
	start := time.Date(y, m, d, 0, 0, 0, 0, now.Location())
	if p["year"] == "" && start.After(now) {
		start = time.Date(y-1, m, d, 0, 0, 0, 0, now.Location())
	}
	return length.around(start), start.Month() == m && start.Day() == d
}

func monthOf(text string) time.Month {
	for m := time.January; m <= time.December; m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), text) {
			return m
		}
	}
	return time.Month(countOf(text))
}

func lastNamedMonth(p parts, now time.Time) (period, bool) { return onCalendar(p, month.add(now, -1)) }

// unit returns the unit that was named, or else a day.
func (p parts) unit() unit {
	if u, named := unitOf(p["unit"]); named {
		return u
	}
	return day
}

func lastUnits(p parts, now time.Time) (period, bool) {
	return period{p.unit().add(now, -countOf(p["count"])), now.Add(time.Second)}, true
}

func unitsAgo(p parts, now time.Time) (period, bool) {
	return p.unit().around(p.unit().add(now, -countOf(p["count"]))), true
}

func lastOrThis(p parts, now time.Time) (period, bool) {
	if p["last"] != "" {
		now = p.unit().add(now, -1)
	}
	return p.unit().around(now), true
}

func lastWeekday(p parts, now time.Time) (period, bool) {
	for back := 1; back <= 7; back++ {
		if then := day.add(now, -back); strings.EqualFold(then.Weekday().String(), p["weekday"]) {
			return day.around(then), true
		}
	}
	return period{}, false
}
