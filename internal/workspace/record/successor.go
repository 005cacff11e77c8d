package record

import (
	"maps"
	"slices"
)

// withSuccessors swaps each record that was replaced for its successor, if
// that meets the conditions. A successor counts once, with the best of its scores.
func (c *Corpus) withSuccessors(s *Space, hits []Hit, where Where) ([]Hit, error) {
	best := map[int64]Hit{}
	for _, hit := range hits {
		if hit.successor != 0 && hit.Score > best[hit.successor].Score {
			best[hit.successor] = hit
		}
	}
	hits = slices.DeleteFunc(hits, func(hit Hit) bool {
		earlier, succeeds := best[hit.ID()]
		if succeeds && hit.Score > earlier.Score {
			best[hit.ID()] = hit
		}
		return succeeds || hit.successor != 0
	})
	successors, err := c.load(s, "id", slices.Collect(maps.Keys(best)), where)
	for _, hit := range successors {
		match := best[hit.ID()].Hit
		match.Place = hit.Place
		hit.Hit = match
		hits = append(hits, hit)
	}
	return hits, err
}
