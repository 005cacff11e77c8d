package fulltext

import (
	"cmp"
	"slices"
	"strings"

	"wicket.example/wicket/internal/storage/db"
)

func (s *search) scorePlaces(places []Place) ([]Hit, error) {
	numbers := make([]int64, len(places))
	for i, place := range places {
		numbers[i] = int64(place)
	}
	const query = `SELECT rowid FROM search_entries WHERE workspace = ? AND kind = ? AND place IN (?)`
	rowids, err := db.Column[int64](s.Store.Query(s.ctx, query, s.workspace, s.Kind, numbers))
	if err != nil {
		return nil, err
	}
	return s.score(rowids)
}

// score computes BM25 from the entries' own terms, so every term counts in full.
func (s *search) score(rowids []int64) ([]Hit, error) {
	type entry struct {
		place   Place
		length  float64
		repeats [maxTerms]float32
	}
	entries := make([]entry, 0, len(rowids))
	var place Place
	var workspace, kind string
	var stored tokens
	var lengths float64
	const query = `SELECT workspace, kind, place, terms, marks FROM search_entries WHERE rowid IN (?)`
	err := s.Store.Query(s.ctx, query, rowids).Each(func() error {
		e := entry{place: place, length: float64(strings.Count(stored.terms, " ") + 1)}
		inOwnText := s.onlyStops
		for i, t := range s.terms {
			e.repeats[i] = float32(t.count(stored.terms))
			if e.repeats[i] > 0 {
				inOwnText = true
			} else if t.count(stored.marks) > 0 {
				e.repeats[i] = weak
			}
		}
		// Two workspaces can have the same prefix.
		if inOwnText && workspace == s.workspace && kind == s.Kind {
			entries = append(entries, e)
			lengths += e.length
		}
		return nil
	}, &workspace, &kind, &place, &stored.terms, &stored.marks)
	hits := make([]Hit, len(entries))
	for i, e := range entries {
		damping := k1 * (1 - b + b*e.length*float64(len(entries))/lengths)
		hit := Hit{Place: e.place, ByTerm: entries[i].repeats[:len(s.terms)]}
		for j, t := range s.terms {
			repeats := float64(e.repeats[j])
			hit.ByTerm[j] = float32(t.weight * repeats * (k1 + 1) / (repeats + damping))
			hit.Score += hit.ByTerm[j]
			hit.Share += float32(min(repeats, 1) * t.rarity / s.rarities)
		}
		hits[i] = hit
	}
	slices.SortFunc(hits, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Place, a.Place))
	})
	return hits, err
}

// count returns how often the term is among tokens, which spaces separate.
func (t *term) count(tokens string) (n int) {
	for at := 0; ; {
		i := strings.Index(tokens[at:], t.text)
		if i < 0 {
			return n
		}
		start := at + i
		at = start + len(t.text)
		if (start == 0 || tokens[start-1] == ' ') && (t.isPrefix || at == len(tokens) || tokens[at] == ' ') {
			n++
		}
	}
}
