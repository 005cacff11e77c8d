package record

import (
	"slices"

	"wicket.example/wicket/internal/search/fusion"
	"wicket.example/wicket/internal/search/vectors"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/fulltext"
)

// addMeaning adds the rows that are nearest in meaning, and fuses the two scores.
func (c *Corpus) addMeaning(s *Space, query vectors.Query, where Where, hits []Hit, need int) (_ []Hit, err error) {
	if c.Vectors.Model() == nil {
		return hits, nil
	}
	query.Limit = max(nearest, need)
	known := map[fulltext.Place]bool{}
	for _, hit := range hits {
		query.Also = append(query.Also, hit.key)
		known[hit.Place] = true
	}
	if where.narrow {
		query.Within, err = db.Column[vectors.Key](c.selectWithin(s, "text_key", where))
		if len(query.Within) == 0 {
			return hits, err
		}
		if len(query.Within) > maxWithin {
			query.Within = nil
			query.Limit *= 8
		}
	}
	near, note := c.Dense.Search(s.Ctx, s.Workspace, query)
	s.Note("%s", note)
	if near == nil {
		return hits, nil
	}
	keys := make([]int64, 0, len(near))
	for key := range near {
		keys = append(keys, int64(key))
	}
	others, err := c.load(s, "text_key", keys, where)
	if err != nil {
		return nil, err
	}
	hits = append(hits, slices.DeleteFunc(others, func(hit Hit) bool { return known[hit.Place] })...)
	lexical := make([]float32, len(hits))
	dense := make([]float32, len(hits))
	for i, hit := range hits {
		cosine, embedded := near[hit.key]
		lexical[i] = hit.Score
		dense[i] = cosine
		if !embedded {
			dense[i] = fusion.Unknown
		}
	}
	for i, score := range fusion.Fuse(lexical, dense, c.Dense.Floor()) {
		hits[i].Score = score
	}
	return slices.DeleteFunc(hits, func(hit Hit) bool { return hit.Score <= 0 }), nil
}
