package record

import (
	"cmp"
	"slices"
	"time"

	"wicket.example/wicket/internal/workspace/fulltext"
)

// periodIn returns the period that a question names, if it names one, and the words that are left to match.
func (c *Corpus) periodIn(s *Space, question string) (named *period, words string) {
	if c.Date == "" {
		return nil, question
	}
	p, rest, relative, found := findPeriod(question, time.UnixMilli(int64(s.Now)))
	switch {
	case !found:
		return nil, question
	case relative && len(fulltext.QueryTerms(rest)) > 0:
		return &p, rest
	}
	return &p, question
}

// favourPeriod doubles the score of hits from a period. If none is from then, as
// for "What happened yesterday?", the newest records from then follow the good matches.
func (c *Corpus) favourPeriod(s *Space, hits []Hit, named period, where Where, need int) ([]Hit, error) {
	var best float32
	within := false
	for i, hit := range hits {
		nearness := named.nearness(hit.date)
		hits[i].Score *= 1 + nearness
		best = max(best, hits[i].Score)
		within = within || nearness == 1
	}
	if within {
		return hits, nil
	}
	where = where.And(c.Date+" >= ? AND "+c.Date+" < ?", named.start.UnixMilli(), named.end.UnixMilli())
	others, err := c.loadWhere(s, Where{}, where.SQL()+" ORDER BY "+c.Date+" DESC, id DESC LIMIT ?",
		append(where.Args, need)...)
	for _, other := range slices.DeleteFunc(others, func(other Hit) bool { return other.successor != 0 }) {
		other.Score = cmp.Or(best, 1) / 2
		hits = append(hits, other)
	}
	return hits, err
}

// freshness is the percentage that being new is worth: 2, and half of that after a month.
func freshness(s *Space, date Time) float32 {
	const monthMillis = 30 * 24 * 3600 * 1000
	return 2 / (1 + float32(max(0, s.Now-date))/monthMillis)
}
