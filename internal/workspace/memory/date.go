package memory

import (
	"cmp"
	"time"

	"wicket.example/wicket/internal/workspace/record"
)

const (
	// momentSQL is [Memory.moment] in SQL, as an index has it.
	momentSQL = "(CASE WHEN held_at = 0 THEN created ELSE held_at END)"
	// filteredSQL is what since and until test: the date that a memory was given, or else its last change.
	filteredSQL = "(CASE WHEN held = '' THEN updated ELSE held_at END)"
)

// moment is when a memory began to hold: the date that it was given, or else when its body was written.
func (m *Memory) moment() record.Time { return cmp.Or(m.heldAt, m.Created) }

// Day returns the date that a memory was given, or else the day on which its body was written.
func (m *Memory) Day() string {
	return cmp.Or(m.Date, time.UnixMilli(int64(m.moment())).Format(time.DateOnly))
}

// setDate gives a memory a date, or with an empty one takes it away.
func (m *Memory) setDate(date record.Lookback) {
	m.Date = date.Text
	m.heldAt = m.given().Start
}

// given returns all of the day, month or year that a memory was given.
func (m *Memory) given() (date record.Lookback) {
	_ = date.UnmarshalText([]byte(m.Date)) // it was written by the same parser
	return date
}

// endedBefore reports whether all of a memory's date is before a moment.
func (m *Memory) endedBefore(moment record.Time) bool { return max(m.moment(), m.given().End) < moment }

// newerThan goes by the dates of two memories or, where those overlap, by which was added later.
func (m *Memory) newerThan(other *Memory) bool {
	return other.endedBefore(m.moment()) || m.ID > other.ID && !m.endedBefore(other.moment())
}
