package fulltext

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"unicode"

	"wicket.example/wicket/internal/search/words"
)

const (
	// maxTerms is how many of a query's distinct words count.
	maxTerms = 32
	// manyTerms is how many rare terms choose the leaders well enough without the common ones.
	manyTerms = 8
	// matchesPerHit bounds the matches that are read, over all terms, for each hit asked for.
	matchesPerHit = 48
	// BM25's saturation of repeats, and its correction for length.
	k1, b = 0.9, 0.4
	// weak is the worth of a match in an entry's context, or at the start of a longer word.
	weak = 0.5
	// smallIndex is how many entries with none of the terms are imagined beside the real ones, for a term's rarity.
	smallIndex = 20
)

// A Query is a question or some words, of which any may match.
type Query struct {
	Text string
	// Facets confines the search to entries that have one facet from every group.
	Facets [][]string
	// Prefer holds facets whose entries stay in the running among thousands of equal matches.
	Prefer []string
	// Terms, unless 0, is how many of the text's words count. Each costs a lookup.
	Terms int
	// Among, unless nil, holds the only places to look at. All of them are ranked.
	Among []Place
}

// A Hit is an entry that matches.
type Hit struct {
	Place
	Score float32
	// ByTerm is what each of the query's terms adds to Score, in the same order for all hits of a search.
	ByTerm []float32
	// Share is how much of the query the entry holds, from 0 to 1. Rare words count for more.
	Share float32
}

// A term is one word of a query.
type term struct {
	text     string
	isPrefix bool    // it also matches longer words
	matches  []int64 // the newest entries that hold it
	common   bool    // more entries than those do
	worth    float64 // how much of a whole word it is
	weight   float64
	// rarity is like weight, but does not take a word for common because a tiny index has it twice.
	rarity float64
}

// A search is one run of a query. After its first error, each lookup finds nothing.
type search struct {
	Index
	ctx       context.Context
	workspace string
	facets    [][]string
	terms     []*term
	onlyStops bool // the query has only stop words, so those count
	limit     int  // of matches for one lookup
	// rough sums, for each entry, the weights of the terms that it is known to hold.
	rough map[int64]float64
	// rarities sums the rarity of all terms, whether or not any entry holds them.
	rarities float64
	err      error
}

// Search returns about n hits, best first, and whether a greater n could find more.
func (x Index) Search(ctx context.Context, workspace string, query Query, n int) (hits []Hit, more bool, err error) {
	s := &search{Index: x, ctx: ctx, workspace: workspace, facets: query.Facets}
	texts := QueryTerms(query.Text)
	s.onlyStops = len(texts) == 0
	if s.onlyStops {
		texts = words.Split(query.Text)
	}
	language := words.LanguageOf(query.Text)
	for _, text := range mainTerms(texts, min(cmp.Or(query.Terms, maxTerms), maxTerms)) {
		t := &term{worth: language.Worth(text)}
		t.text, t.isPrefix = language.Beginning(text)
		s.terms = append(s.terms, t)
	}
	if len(s.terms) == 0 {
		return nil, false, nil
	}
	s.limit = n * matchesPerHit / max(len(s.terms), 6)
	s.rough = make(map[int64]float64, s.limit)
	s.weigh()
	if query.Among != nil && s.err == nil {
		hits, err = s.scorePlaces(query.Among)
		return hits, false, err
	}
	more = s.addCommon()
	if len(s.rough) > n {
		more = true
		s.addStrong()
	}
	rowids := s.leaders(n)
	if more {
		rowids = append(rowids, s.lookup(n/4, []string{markFavoured}, tokensOf(s.terms, ""))...)
	}
	if more && query.Prefer != nil {
		rowids = append(rowids, s.preferred(query.Prefer, n/2)...)
	}
	if s.err != nil || len(rowids) == 0 {
		return nil, false, s.err
	}
	hits, err = s.score(rowids)
	return hits, more, err
}

// Newest returns the n newest entries that have one facet from every group. They have no score.
func (x Index) Newest(ctx context.Context, workspace string, facets [][]string, n int) ([]Hit, error) {
	s := &search{Index: x, ctx: ctx, workspace: workspace, facets: facets}
	rowids := s.lookup(n)
	if len(rowids) == 0 {
		return nil, s.err
	}
	var hits []Hit
	var place Place
	var owner, kind string
	keep := func() error {
		if owner == workspace && kind == x.Kind { // two workspaces can have the same prefix
			hits = append(hits, Hit{Place: place})
		}
		return nil
	}
	rows := x.Store.Query(ctx, `SELECT workspace, kind, place FROM search_entries WHERE rowid IN (?)`, rowids)
	err := rows.Each(keep, &owner, &kind, &place)
	return hits, err
}

// mainTerms returns the distinct texts. If they are too many, it keeps those that are repeated most and longest.
func mainTerms(texts []string, most int) []string {
	counts := map[string]int{}
	distinct := slices.DeleteFunc(texts, func(text string) bool {
		counts[text]++
		return counts[text] > 1
	})
	if len(distinct) > most {
		weight := func(term string) int { return counts[term] * min(len(term), 8) }
		slices.SortStableFunc(distinct, func(a, b string) int { return weight(b) - weight(a) })
	}
	return distinct[:min(len(distinct), most)]
}

func (t *term) token() string {
	if t.isPrefix {
		return t.text + "*"
	}
	return t.text
}

func tokensOf(terms []*term, mark string) []string {
	tokens := make([]string, len(terms))
	for i, t := range terms {
		tokens[i] = mark + t.token()
	}
	return tokens
}

// lookup lists the newest entries within the facets that have a token from every group.
func (s *search) lookup(limit int, groups ...[]string) (rowids []int64) {
	if s.err != nil {
		return nil
	}
	prefix := s.prefix(s.workspace)
	groups = slices.Concat(groups, s.facets)
	for i, group := range groups {
		groups[i] = make([]string, len(group))
		for j, token := range group {
			groups[i][j] = prefix + token
		}
	}
	rowids, s.err = s.Store.Matches(s.ctx, groups, limit)
	return rowids
}

// weigh looks up each term, and weighs it by its rarity. What is too common to
// be counted is estimated from how far back its newest matches reach.
func (s *search) weigh() {
	const sample = 256
	all := s.lookup(sample, []string{markAll})
	if len(all) == 0 {
		return
	}
	newest, oldest := all[0], all[len(all)-1]
	if len(all) == sample {
		var first int64
		s.err = s.Store.Query(s.ctx, `SELECT coalesce(min(rowid), 0) FROM
			(SELECT rowid FROM search_entries WHERE workspace = ? AND kind = ? ORDER BY place LIMIT 16) earliest`,
			s.workspace, s.Kind).Scan(&first)
		oldest = min(oldest, first)
	}
	count := func(matches []int64, limit int) float64 {
		if len(matches) < limit {
			return float64(len(matches))
		}
		return float64(limit) * max(1, float64(newest-oldest+1)/float64(max(1, newest-matches[limit-1]+1)))
	}
	total := count(all, sample)
	for _, t := range s.terms {
		t.matches = s.lookup(s.limit, []string{t.token()})
		// A word that no entry holds may be cut short, as "auth" is.
		if t.matches == nil && !t.isPrefix && len(t.text) >= 4 && !strings.ContainsFunc(t.text, unicode.IsDigit) {
			t.isPrefix = true
			t.worth *= weak
			t.matches = s.lookup(s.limit, []string{t.token()})
		}
		held := count(t.matches, s.limit)
		t.common = len(t.matches) == s.limit
		t.weight = t.worth * math.Log(1+(max(0, total-held)+0.5)/(held+0.5))
		t.rarity = math.Log((max(total, held) + smallIndex) / (held + 1))
		s.rarities += t.rarity
		for _, rowid := range t.matches {
			s.rough[rowid] += t.weight
		}
	}
	s.terms = slices.DeleteFunc(s.terms, func(t *term) bool { return t.matches == nil })
}

// addCommon finds the older matches of common terms where they can matter: in
// entries that also hold a rarer term. It reports whether any term is common.
func (s *search) addCommon() (found bool) {
	slices.SortStableFunc(s.terms, func(a, b *term) int { return cmp.Compare(b.weight, a.weight) })
	var rare, common []*term
	for _, t := range s.terms {
		if t.common {
			common = append(common, t)
		} else {
			rare = append(rare, t)
		}
	}
	found = common != nil
	if len(rare) > manyTerms {
		return found
	}
	common = common[:min(len(common), 3)]
	credited := map[[2]int64]bool{}
	credit := func(rowids []int64, first, last int) {
		for i := first; i <= last; i++ {
			t := common[i]
			for _, rowid := range rowids {
				if key := [2]int64{rowid, int64(i)}; rowid < t.matches[len(t.matches)-1] && !credited[key] {
					credited[key] = true
					s.rough[rowid] += t.weight
				}
			}
		}
	}
	var together [][]string
	for i, t := range common {
		// A term in most entries is slow to intersect, and too light to change who leads.
		if t.weight < s.terms[0].weight/6 {
			break
		}
		if rare != nil {
			credit(s.lookup(s.limit/2, []string{t.token()}, tokensOf(rare, "")), i, i)
		}
		together = append(together, []string{t.token()})
	}
	// Entries with all of them lead if there are enough; else those with all but the lightest, and so on.
	for ; len(together) > 1; together = together[:len(together)-1] {
		rowids := s.lookup(s.limit/8, together...)
		credit(rowids, 0, len(together)-1)
		if len(rowids) == s.limit/8 {
			break
		}
	}
	return found
}

// addStrong lets entries that are about a term lead those that only mention it.
func (s *search) addStrong() {
	for _, t := range s.terms[:min(len(s.terms), 3)] {
		for _, rowid := range s.lookup(s.limit/8, []string{markStrong + t.token()}) {
			s.rough[rowid] += t.weight / 3
			if s.rough[rowid] < t.weight {
				s.rough[rowid] += t.weight
			}
		}
	}
}

// preferred returns up to n entries with one of some facets and one of the
// weightiest terms that are in more entries than that. Those with a rarer term lead anyway.
func (s *search) preferred(facets []string, n int) []int64 {
	frequent := slices.DeleteFunc(slices.Clone(s.terms), func(t *term) bool { return len(t.matches) < n })
	if len(frequent) == 0 {
		return nil
	}
	return s.lookup(n, facets, tokensOf(frequent[:min(len(frequent), 2)], ""))
}

// leaders returns the n entries with the best rough scores, the newest among equals.
func (s *search) leaders(n int) []int64 {
	type entry struct {
		rowid int64
		score float64
	}
	order := func(a, b entry) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.rowid, a.rowid)) }
	var best []entry
	var worst entry
	for rowid, score := range s.rough {
		if e := (entry{rowid, score}); order(e, worst) < 0 {
			best = append(best, e)
			if len(best) == 2*n {
				slices.SortFunc(best, order)
				best, worst = best[:n], best[n-1]
			}
		}
	}
	slices.SortFunc(best, order)
	rowids := make([]int64, min(n, len(best)))
	for i := range rowids {
		rowids[i] = best[i].rowid
	}
	return rowids
}
