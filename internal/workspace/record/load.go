package record

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/fulltext"
)

// passing returns the places that meet the conditions, or nil if they are many.
// Ranking a few outright is quicker than going down all matches to find them.
func (c *Corpus) passing(s *Space, where Where) ([]fulltext.Place, error) {
	places, err := db.Column[fulltext.Place](c.selectWithin(s, c.idColumn(), where))
	if err != nil || len(places) > maxWithin {
		return nil, err
	}
	if !c.Passages {
		for i, id := range places {
			places[i] = fulltext.PlaceOf(int64(id), 0)
		}
	}
	return append([]fulltext.Place{}, places...), nil // never nil, even if it is empty
}

// selectWithin reads one column of the rows that meet the conditions, and stops once they are over maxWithin.
func (c *Corpus) selectWithin(s *Space, column string, where Where) db.Rows {
	query := `SELECT ` + column + ` FROM ` + c.Rows + ` WHERE workspace = ? AND ` + where.SQL() + ` LIMIT ?`
	return s.Query(query, append(where.Args, maxWithin+1)...)
}

func (c *Corpus) idColumn() string {
	if c.Passages {
		return "place"
	}
	return "id"
}

// load returns the rows that have one of the values in a column, and meet the conditions or have a successor.
func (c *Corpus) load(s *Space, column string, values []int64, where Where) ([]Hit, error) {
	if len(values) == 0 {
		return nil, nil
	}
	return c.loadWhere(s, where, column+` IN (?)`, values)
}

// loadWhere is like load for the rows that some SQL picks. The conditions are selected and
// not filtered by, since a planner without statistics could take their index for the better one.
func (c *Corpus) loadWhere(s *Space, where Where, picked string, args ...any) (hits []Hit, err error) {
	columns := []string{
		where.SQL(), c.idColumn(), "text_key", cmp.Or(c.Favour, "0"), cmp.Or(c.Date, "updated"),
		cmp.Or(c.Thread, "''"), cmp.Or(c.Asks, "FALSE"), cmp.Or(c.Successor, "0"),
	}
	query := `SELECT ` + strings.Join(columns, ", ") + ` FROM ` + c.Rows + ` WHERE workspace = ? AND ` + picked
	var hit Hit
	var meets bool
	keep := func() error {
		if !c.Passages {
			hit.Place = fulltext.PlaceOf(int64(hit.Place), 0)
		}
		if meets || hit.successor != 0 {
			hits = append(hits, hit)
		}
		return nil
	}
	err = c.Store.Query(s.Ctx, query, slices.Concat(where.Args, []any{s.Workspace}, args)...).Each(keep,
		&meets, (*int64)(&hit.Place), (*int64)(&hit.key), &hit.favour, (*int64)(&hit.date),
		&hit.thread, &hit.asks, &hit.successor)
	return hits, err
}

// hitsOf returns the matches that meet the conditions. Without passages, it keeps each record's best.
func (c *Corpus) hitsOf(s *Space, matches []fulltext.Hit, where Where) ([]Hit, error) {
	identify := func(place fulltext.Place) int64 {
		if c.Passages {
			return int64(place)
		}
		return place.ID()
	}
	best := make(map[int64]fulltext.Hit, len(matches))
	for _, match := range slices.Backward(matches) {
		best[identify(match.Place)] = match
	}
	hits, err := c.load(s, c.idColumn(), slices.Collect(maps.Keys(best)), where)
	for i := range hits {
		hits[i].Hit = best[identify(hits[i].Place)]
	}
	return hits, err
}

// Load returns the records of hits, by id, and the hits whose records are still there.
func (t *Table[T, R]) Load(s *Space, hits []Hit) (map[int64]T, []Hit, error) {
	ids := make([]int64, len(hits))
	for i, hit := range hits {
		ids[i] = hit.ID()
	}
	found, err := t.ByIDs(s, ids)
	isGone := func(hit Hit) bool {
		_, there := found[hit.ID()]
		return !there
	}
	return found, slices.DeleteFunc(hits, isGone), err
}

// ByIDs returns those of the records that exist, deleted or not.
func (t *Table[T, R]) ByIDs(s *Space, ids []int64) (map[int64]T, error) {
	rows, err := t.Select(s, `id IN (?)`, ids)
	byID := make(map[int64]T, len(rows))
	for i := range rows {
		byID[R(&rows[i]).head().ID] = rows[i]
	}
	return byID, err
}
