package record

import "slices"

// neighbours says how much a turn of a conversation gains from the turn at a distance from it.
// An answer seldom repeats the words of its question, so the turn before counts most.
var neighbours = [...]struct {
	distance int64
	share    float32
}{{-2, 0.4}, {-1, 0.6}, {1, 0.4}, {2, 0.3}}

// leadingTurns is how many of the best hits bring in their neighbours.
const leadingTurns = 16

// threaded returns the hits that are part of a thread, by id.
func threaded(hits []Hit) map[int64]Hit {
	byID := map[int64]Hit{}
	for _, hit := range hits {
		if hit.thread != "" {
			byID[hit.ID()] = hit
		}
	}
	return byID
}

// readInContext lets the turns of a dialogue match by their neighbours' words
// too, even those that hold no word of the query. A thread is a dialogue if it
// asks a question; one that does not is a list of facts that stand alone.
func (c *Corpus) readInContext(s *Space, hits []Hit, where Where) ([]Hit, error) {
	matched := threaded(hits)
	if len(matched) == 0 {
		return hits, nil
	}
	slices.SortFunc(hits, bestFirst)
	var ids []int64
	for _, hit := range hits[:min(len(hits), leadingTurns)] {
		for _, n := range neighbours {
			if _, known := matched[hit.ID()-n.distance]; !known && hit.thread != "" {
				ids = append(ids, hit.ID()-n.distance)
			}
		}
	}
	others, err := c.load(s, "id", ids, where)
	if err != nil {
		return nil, err
	}
	hits = append(hits, slices.DeleteFunc(others, func(other Hit) bool { return other.thread == "" })...)
	dialogues := map[string]bool{}
	for _, hit := range hits {
		if hit.asks && hit.thread != "" {
			dialogues[hit.thread] = true
		}
	}
	for i, hit := range hits {
		if dialogues[hit.thread] {
			hits[i].InDialogue = true
			hits[i].Score = scoreInContext(hit, matched)
		}
	}
	return slices.DeleteFunc(hits, func(hit Hit) bool { return hit.Score == 0 }), nil
}

// scoreInContext counts each term of the query once, where it weighs most: in the turn or in a neighbour.
func scoreInContext(turn Hit, matched map[int64]Hit) (score float32) {
	best := slices.Clone(turn.ByTerm)
	for _, n := range neighbours {
		other := matched[turn.ID()+n.distance]
		if other.thread != turn.thread {
			continue
		}
		if best == nil {
			best = make([]float32, len(other.ByTerm))
		}
		for i, weight := range other.ByTerm {
			best[i] = max(best[i], n.share*weight)
		}
	}
	for _, weight := range best {
		score += weight
	}
	return score
}

// lendWithinThreads raises a hit that stands next to a better one in its thread.
// It closes only part of the gap, so the better one stays ahead.
func lendWithinThreads(hits []Hit) {
	byID := threaded(hits)
	for i, hit := range hits {
		for _, n := range neighbours {
			if other, ok := byID[hit.ID()+n.distance]; ok && other.thread == hit.thread {
				hits[i].Score = max(hits[i].Score, hit.Score+n.share*(other.Score-hit.Score))
			}
		}
	}
}
