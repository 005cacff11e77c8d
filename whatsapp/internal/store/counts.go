package store

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Count is how many messages one group of them has.
type Count struct {
	Of          string
	Messages    int
	First, Last ID
}

// Total counts the messages that a filter selects.
func (tx *Tx) Total(f Filter) Count { return first(tx.countBy(f, "''")) }

func (tx *Tx) countBy(f Filter, group string) []Count {
	clauses, _, args := f.source(f.Query.Loose())
	fields := func(c *Count) []any { return []any{&c.Of, &c.Messages, &c.First, &c.Last} }
	columns := group + ` || '', count(*), min(m.id), max(m.id)`
	return rows(tx, fields, `SELECT `+columns+clauses+` GROUP BY `+group, args...)
}

// Counts counts by "chat", "sender" or "kind", the most first, or by local "day", "month" or "hour", in order.
func (tx *Tx) Counts(f Filter, by string) []Count {
	layout, byTime := map[string]string{"day": time.DateOnly, "month": "2006-01", "hour": "15"}[by]
	if byTime {
		return tx.countByTime(f, layout)
	}
	counts := tx.countBy(f, map[string]string{"chat": "m.chat", "sender": "m.sender", "kind": "m.kind"}[by])
	for i, count := range counts {
		if id, err := strconv.ParseInt(count.Of, 10, 64); err == nil {
			counts[i].Of = cmp.Or(tx.Party(PartyID(id)).Title(), "(notices)")
		}
	}
	slices.SortStableFunc(counts, func(a, b Count) int { return cmp.Compare(b.Messages, a.Messages) })
	return counts
}

// countByTime adds up quarters of an hour, which fit every zone's days, since SQLite does not know the local zone.
func (tx *Tx) countByTime(f Filter, layout string) []Count {
	sums := map[string]int{}
	for _, quarter := range tx.countBy(f, "(m.id / "+strconv.Itoa(15*60*perSecond)+")") {
		sums[quarter.First.Time().Format(layout)] += quarter.Messages
	}
	var counts []Count
	for period, sum := range sums {
		counts = append(counts, Count{Of: period, Messages: sum})
	}
	slices.SortFunc(counts, func(a, b Count) int { return strings.Compare(a.Of, b.Of) })
	return counts
}

// Totals are the size of the whole history.
type Totals struct {
	Chats, Messages, Untranscribed int
	Oldest, Newest                 ID
	Bytes                          int64
}

// Totals returns the size of the whole history.
func (tx *Tx) Totals() Totals {
	fields := func(t *Totals) []any {
		return []any{&t.Chats, &t.Messages, &t.Untranscribed, &t.Oldest, &t.Newest, &t.Bytes}
	}
	return first(rows(tx, fields, `SELECT
		(SELECT count(*) FROM parties p WHERE EXISTS (SELECT 1 FROM messages WHERE chat = p.id)),
		(SELECT count(*) FROM messages),
		(SELECT count(*) FROM messages m WHERE `+untranscribed+`),
		coalesce((SELECT min(id) FROM messages), 0), coalesce((SELECT max(id) FROM messages), 0),
		(SELECT page_count * page_size FROM pragma_page_count, pragma_page_size)`))
}
