package record

import (
	"strconv"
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
	start := p.start.UnixMilli()
	end := p.end.UnixMilli()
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
