package record

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"wicket.example/wicket/internal/workspace/fulltext"
)

// A period is a stretch of time that a question names. It does not include its end.
type period struct{ start, end time.Time }

// around returns the calendar day, week, month or year that holds a moment. A week starts on Monday.
func (u unit) around(t time.Time) period {
	y, m, d := t.Date()
	switch u {
	case minute, hour:
		return period{u.add(t, -1), u.add(t, 1)}
	case week:
		d -= (int(t.Weekday()) + 6) % 7
	case month:
		d = 1
	case year:
		m, d = time.January, 1
	}
	start := time.Date(y, m, d, 0, 0, 0, 0, t.Location())
	return period{start, u.add(start, 1)}
}

func (p period) date() (Date, bool) {
	date, ok := instant(p.start)
	date.End = Time(p.end.UnixMilli() - 1)
	switch {
	case p == year.around(p.start):
		date.Text = p.start.Format("2006")
	case p == month.around(p.start):
		date.Text = p.start.Format("2006-01")
	default:
		date.Text = p.start.Format(time.DateOnly)
	}
	return date, ok
}

// nearness is 1 within the period and fades to 0 over half its length, since people name times loosely.
func (p period) nearness(t Time) float32 {
	start, end := p.start.UnixMilli(), p.end.UnixMilli()
	outside := max(start-int64(t), int64(t)-end, 0)
	if outside == 0 {
		return 1
	}
	return max(0, 0.5-float32(outside)/float32(end-start))
}

const weekMillis = 7 * 24 * 3600 * 1000

// WeekFacet returns the facet by which a search for a period finds a record of that date.
func WeekFacet(t Time) string {
	return fulltext.Facet("week", strconv.FormatInt(int64(t)/weekMillis, 10))
}

// facets returns those of the period's weeks, or of the last year's worth of them.
func (p period) facets() (facets []string) {
	for at := p.end.UnixMilli(); at+weekMillis > p.start.UnixMilli() && len(facets) < 54; at -= weekMillis {
		facets = append(facets, WeekFacet(Time(at)))
	}
	return facets
}

// A phrase is one way to name a period in English.
type phrase struct {
	pattern *regexp.Regexp
	// read gets the pattern's groups in lower case.
	read func(groups []string, now time.Time) (period, bool)
	// relative says that the words mean another time in every text that holds them.
	relative bool
}

const (
	monthPattern = `(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|` +
		`sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`
	unitPattern = `(minute|hour|day|week|month|year)s?`
	yearPattern = `((?:19|20)\d\d)`
	dayPattern  = `(\d\d?)(?:st|nd|rd|th)?`
)

// phrases are tried in order, so the more exact come first.
var phrases = sync.OnceValue(func() []phrase {
	words := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?i)\b` + pattern + `\b`) }
	calendar := func(y, m, d int) func([]string, time.Time) (period, bool) {
		return func(groups []string, now time.Time) (period, bool) {
			groups = append(groups, "") // which is what -1 picks
			pick := func(i int) string { return groups[(i+len(groups))%len(groups)] }
			return calendarPeriod(pick(y), pick(m), pick(d), now)
		}
	}
	return []phrase{
		{words(`(?:in |on )?` + yearPattern + `-(\d\d)(?:-(\d\d))?`), calendar(0, 1, 2), false},
		{words(`(?:on )?` + dayPattern + ` (?:of )?` + monthPattern + `(?:,? ` + yearPattern + `)?`), calendar(2, 1, 0), false},
		{words(`(?:on )?` + monthPattern + ` ` + dayPattern + `(?:,? ` + yearPattern + `)?`), calendar(2, 0, 1), false},
		{words(`(?:in )?` + monthPattern + `,? (?:of )?` + yearPattern), calendar(1, 0, -1), false},
		{words(`(?:in|during|from|this|early|late|mid) ` + monthPattern), calendar(-1, 0, -1), false},
		{words(`(?:in|during) ` + yearPattern), calendar(0, -1, -1), false},
		{words(`last ` + monthPattern), lastNamedMonth, false},
		{words(`(?:in |over |during )?(?:the (?:last|past)|past) (?:(` + countPattern + `) )?` + unitPattern), lastUnits, true},
		{words(`last (` + countPattern + `) ` + unitPattern), lastUnits, true},
		{words(`(` + countPattern + `) ` + unitPattern + ` ago`), unitsAgo, true},
		{words(`(last|this) (week|month|year)`), lastOrThis, true},
		{words(`(yesterday|last night|today|this morning)`), recentDay, true},
		{words(`last ((?:mon|tues|wednes|thurs|fri|satur|sun)day)`), lastWeekday, false},
	}
})

// findPeriod returns the period that a text names, the text without those words, and whether they are relative.
func findPeriod(text string, now time.Time) (named period, rest string, relative, found bool) {
	for _, p := range phrases() {
		groups := p.pattern.FindStringSubmatch(text)
		if groups == nil {
			continue
		}
		rest = strings.Replace(text, groups[0], " ", 1)
		for i := range groups {
			groups[i] = strings.ToLower(groups[i])
		}
		if named, found = p.read(groups[1:], now); found {
			return named, rest, p.relative, true
		}
	}
	return period{}, text, false, false
}

// calendarPeriod returns a year, a month or a day. With no year it is the latest that has begun.
func calendarPeriod(yearText, monthText, dayText string, now time.Time) (period, bool) {
	length, y, m, d := year, now.Year(), time.January, 1
	if yearText != "" {
		y = countOf(yearText)
	}
	if monthText != "" {
		length, m = month, monthOf(monthText)
	}
	if dayText != "" {
		length, d = day, countOf(dayText)
	}
	start := time.Date(y, m, d, 0, 0, 0, 0, now.Location())
	if yearText == "" && start.After(now) {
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

func lastNamedMonth(groups []string, now time.Time) (period, bool) {
	return calendarPeriod("", groups[0], "", month.add(now, -1))
}

func lastUnits(groups []string, now time.Time) (period, bool) {
	u, _ := unitOf(groups[1])
	return period{u.add(now, -countOf(groups[0])), now.Add(time.Second)}, true
}

func unitsAgo(groups []string, now time.Time) (period, bool) {
	u, _ := unitOf(groups[1])
	return u.around(u.add(now, -countOf(groups[0]))), true
}

func lastOrThis(groups []string, now time.Time) (period, bool) {
	u, _ := unitOf(groups[1])
	if groups[0] == "last" {
		now = u.add(now, -1)
	}
	return u.around(now), true
}

func recentDay(groups []string, now time.Time) (period, bool) {
	if groups[0] == "yesterday" || groups[0] == "last night" {
		now = day.add(now, -1)
	}
	return day.around(now), true
}

func lastWeekday(groups []string, now time.Time) (period, bool) {
	for back := 1; back <= 7; back++ {
		if then := day.add(now, -back); strings.EqualFold(then.Weekday().String(), groups[0]) {
			return day.around(then), true
		}
	}
	return period{}, false
}
