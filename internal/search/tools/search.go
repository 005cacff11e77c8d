package tools

import (
	"context"
	"strings"

	"wicket.example/wicket/internal/search/fusion"
	"wicket.example/wicket/internal/search/words"
)

// maxQuery is the most bytes of a query that are read.
const maxQuery = 2048

// Search returns the positions of up to limit tools, best first, and none if
// nothing fits. A tool that the query names comes first.
//
// The result is what an index of the visible tools alone would give. visible is
// called once for every tool, so it must be cheap; nil shows them all. The note,
// if any, says why the search was less than it could be.
func (x *Index) Search(
	ctx context.Context, query string, visible func(i int) bool, limit int,
) (hits []int, note string) {
	query = cut(query, maxQuery)
	v := x.view(visible)
	if v.size == 0 || words.Squash(query) == "" {
		return nil, ""
	}
	request := spellOut(query)
	var match fusion.Match
	if x.dense != nil {
		match = x.dense.Match(ctx, stressOpening(request), v.visible)
	}
	scores := fusion.Fuse(v.score(request), match.Cosines, match.Floor)
	x.liftNamed(v, query, scores)
	return fusion.Best(scores, limit), match.Note
}

func (x *Index) view(visible func(i int) bool) view {
	v := view{lexicon: x.lexicon(), visible: make([]bool, len(x.tools))}
	for i := range v.visible {
		if visible == nil || visible(i) {
			v.visible[i] = true
			v.size++
		}
	}
	return v
}

// liftNamed puts the tools that the query names, with or without their domain,
// above all others, and the exact spelling above another case or punctuation.
func (x *Index) liftNamed(v view, query string, scores []float32) {
	const step = 2 // more than any score
	query = strings.TrimSpace(query)
	squashed := words.Squash(query)
	for at := range min(len(squashed), 128) {
		for _, i := range v.names[squashed[at:]] {
			tool := x.tools[i]
			if !v.visible[i] || at > 0 && words.Squash(tool.Domain.Name) != squashed[:at] {
				continue
			}
			scores[i] += step
			if query == tool.Operation.Name || query == tool.Name() {
				scores[i] += step
			}
		}
	}
}
