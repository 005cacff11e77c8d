// Package fusion joins a ranking by words and a ranking by meaning into one.
package fusion

import (
	"cmp"
	"slices"
)

// Unknown is the dense score of a candidate that has no vector yet.
const Unknown float32 = -2

// wordWeight is what one point of BM25 is worth in cosine. The scores are added
// as they are, not as ranks or as shares of the best, so each side counts for as
// much as it has found: several rare words outweigh meaning, and one common word
// does not.
const wordWeight = 0.06

// usualFloor is the floor of the models that wordWeight suits. Others' cosines are stretched to match.
const usualFloor = 0.2

// minAlone is the cosine that the best candidate needs when no word matches at all.
// Among hundreds of texts, some reach the floor by chance.
const minAlone = 0.25

// Fuse returns each candidate's score, from 0, for one that does not fit, to 1
// for the best. lexical holds BM25 scores, in which a word that occurs once
// counts about its IDF, and 0 where no word matches. dense holds cosines or
// [Unknown], and may be nil. A cosine below floor is no match by itself.
func Fuse(lexical, dense []float32, floor float32) []float32 {
	scores := slices.Clone(lexical)
	if len(dense) > 0 {
		stretch := (1 - usualFloor) / max(1-floor, 0.01)
		meaning := func(cosine float32) float32 { return max(0, usualFloor+(cosine-floor)*stretch) }
		// What has no vector yet is taken to fit in meaning as well as it does in words.
		guess := meaning(highest(dense)) / highest(lexical)
		wordsMatch := slices.ContainsFunc(lexical, func(words float32) bool { return words > 0 })
		if !wordsMatch && meaning(highest(dense)) < minAlone {
			return scores
		}
		for i, words := range lexical {
			if dense[i] == Unknown {
				scores[i] = (wordWeight + guess) * words
			} else if words > 0 || dense[i] >= floor {
				scores[i] = wordWeight*words + meaning(dense[i])
			}
		}
	}
	scale := highest(scores)
	for i := range scores {
		scores[i] /= scale
	}
	return scores
}

// highest is never 0, so that it can divide.
func highest(scores []float32) float32 {
	top := float32(1e-9)
	for _, score := range scores {
		if score > top {
			top = score
		}
	}
	return top
}

// Best returns the positions of the highest positive scores, the earlier first among equals.
func Best(scores []float32, limit int) []int {
	if limit <= 0 {
		return nil
	}
	var top []int
	trim := func() {
		slices.SortStableFunc(top, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
		top = top[:min(len(top), limit)]
	}
	floor := float32(0)
	for i, score := range scores {
		if score <= floor {
			continue
		}
		top = append(top, i)
		if len(top)/2 > limit {
			trim()
			floor = scores[top[limit-1]]
		}
	}
	trim()
	return top
}
