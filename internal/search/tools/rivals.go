package tools

import (
	"slices"

	"wicket.example/wicket/internal/search/fusion"
	"wicket.example/wicket/internal/search/words"
)

// Rivals returns up to three of the candidates that tool i competes with,
// closest first. Two tools compete if each one's name and summary, as a request,
// fit the other nearly half as well as they fit the tool itself. Having the same
// name nearly settles it.
func (x *Index) Rivals(i int, candidate func(j int) bool) []int {
	const enough, sameName = 0.42, 0.3
	v := x.view(nil)
	request := func(j int) []float32 {
		summary, _ := firstSentence(x.tools[j].Operation.Description)
		return v.score(cut(x.tools[j].Operation.Name+" "+summary, maxQuery))
	}
	scores := request(i)
	own := max(scores[i], 1e-9)
	for j := range scores {
		if j == i || !candidate(j) {
			scores[j] = 0
		}
	}
	closeness := make([]float32, len(scores))
	for _, j := range fusion.Best(scores, 12) {
		theirs := request(j)
		closeness[j] = (scores[j]/own + theirs[i]/max(theirs[j], 1e-9)) / 2
		if words.Squash(x.tools[i].Operation.Name) == words.Squash(x.tools[j].Operation.Name) {
			closeness[j] += sameName
		}
	}
	// Beside a close rival, a distant one is noise.
	bar := max(enough, 0.7*slices.Max(closeness))
	return slices.DeleteFunc(fusion.Best(closeness, 3), func(j int) bool { return closeness[j] < bar })
}
