package record

import (
	"cmp"
	"maps"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/search/fusion"
	"wicket.example/wicket/internal/search/vectors"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/fulltext"
)

const (
	maxQuery = 4096
	// maxDepth is how far down a search's results its pages go.
	maxDepth = 1000
	// candidates is how many lexical matches a search weighs at first, and nearest how many by meaning.
	candidates, nearest = 128, 64
	// maxWithin is the most rows that a filter can pass for a search to start from them.
	maxWithin = 10000
)

// A Search is the parameters of every search command.
type Search struct {
	Query string `json:"query" alias:"q" jsonschema:"a question or some words, of which any may match"`
	Filter
	Page
}

// A Corpus searches one kind of record by its words and, given a model, by meaning.
type Corpus struct {
	fulltext.Index
	// Dense is the corpus's part of Vectors. Both may be nil.
	Vectors *vectors.Store
	Dense   *vectors.Collection
	// Rows is a table or subquery with the columns that filters name, and
	// workspace, id, text_key and updated.
	Rows string
	// Passages says that Rows has a row for each part of a record, with the column place.
	Passages bool
	// Long says that a record has one row and several parts, of which the best stands for it.
	Long bool
	// Favour is an SQL expression from -4 to 10: the percentage that breaks a near tie.
	Favour string
	// Thread is an SQL expression. Records that were added one after another and
	// have the same text there, unless it is empty, are read as one conversation.
	Thread string
	// Reindex makes the entries of some records anew, within a write.
	Reindex func(s *Space, ids []int64) error
}

// A Hit is a record, or a part of one, that fits a query.
type Hit struct {
	fulltext.Place
	Score float32

	key     vectors.Key
	favour  int
	updated Time
	thread  string
}

// Find returns one page of a search's hits, best first, and the cursor function for [Rows].
func (c *Corpus) Find(s *Space, search Search, where Where) (hits []Hit, limit int, after func(int) int64, err error) {
	limit, offset, err := search.Bounds(10)
	if err := cmp.Or(err, Required("query", search.Query), SetText(new(string), &search.Query, "query", maxQuery)); err != nil {
		return nil, 0, nil, err
	}
	hits, err = c.Rank(s, vectors.Query{Text: search.Query}, where, int(min(offset+int64(limit)+1, maxDepth)))
	hits, after = Window(hits[:min(len(hits), maxDepth)], offset, limit)
	return hits, limit, after, err
}

// Rank returns the records that fit the query and meet the conditions, best
// first: at least need of them, if there are so many.
func (c *Corpus) Rank(s *Space, query vectors.Query, where Where, need int) ([]Hit, error) {
	if err := c.refresh(s); err != nil {
		return nil, err
	}
	var hits []Hit
	words := fulltext.Query{Text: query.Text, Facets: where.facets}
	for n, more := candidates, true; more && len(hits) < need; n *= 8 {
		var matches []fulltext.Hit
		var err error
		if matches, more, err = c.Search(s.Ctx, s.Workspace, words, n); err != nil {
			return nil, err
		}
		if hits, err = c.admit(s, matches, where); err != nil {
			return nil, err
		}
		if more && len(hits) < need && n == candidates && where.narrow && !c.Long {
			if words.Among, err = c.passing(s, where); err != nil {
				return nil, err
			}
		}
	}
	hits, err := c.addMeaning(s, query, where, hits, need)
	if err != nil {
		return nil, err
	}
	lendWithinThreads(hits)
	for i := range hits {
		// Being new is worth 2%, and half of that after a month.
		const month = 30 * 24 * 3600 * 1000
		fresh := 2 / (1 + float32(max(0, s.Now-hits[i].updated))/month)
		hits[i].Score *= 1 + (float32(hits[i].favour)+fresh)/100
	}
	slices.SortFunc(hits, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.ID(), a.ID()), cmp.Compare(a.Part(), b.Part()))
	})
	return hits, nil
}

// passing returns the places that meet the conditions, or nil if they are many.
// Ranking a few outright is quicker than going down all matches to find them.
func (c *Corpus) passing(s *Space, where Where) ([]fulltext.Place, error) {
	places, err := db.Column[fulltext.Place](s.Query(`SELECT `+c.identity()+` FROM `+c.Rows+` WHERE workspace = ? AND `+where.SQL()+` LIMIT ?`, append(where.Args, maxWithin+1)...))
	if err != nil || len(places) > maxWithin {
		return nil, err
	}
	for i := 0; i < len(places) && !c.Passages; i++ {
		places[i] = fulltext.PlaceOf(int64(places[i]), 0)
	}
	return append([]fulltext.Place{}, places...), nil
}

func (c *Corpus) identity() string {
	if c.Passages {
		return "place"
	}
	return "id"
}

// load returns the rows that have one of the values in a column and meet the
// conditions. Those are selected and not filtered by, since a planner without
// statistics could take their index for the better one.
func (c *Corpus) load(s *Space, column string, values []int64, where Where) (hits []Hit, err error) {
	if len(values) == 0 {
		return nil, nil
	}
	var hit Hit
	var meets bool
	err = c.Store.Query(s.Ctx, `SELECT `+where.SQL()+`, `+c.identity()+`, text_key, `+cmp.Or(c.Favour, "0")+`, updated, `+cmp.Or(c.Thread, "''")+
		` FROM `+c.Rows+` WHERE workspace = ? AND `+column+` IN (?)`, slices.Concat(where.Args, []any{s.Workspace, values})...).
		Each(func() error {
			if !c.Passages {
				hit.Place = fulltext.PlaceOf(int64(hit.Place), 0)
			}
			if meets {
				hits = append(hits, hit)
			}
			return nil
		}, &meets, (*int64)(&hit.Place), (*int64)(&hit.key), &hit.favour, (*int64)(&hit.updated), &hit.thread)
	return hits, err
}

// admit keeps the matches that meet the conditions. Without passages, it keeps each record's best.
func (c *Corpus) admit(s *Space, matches []fulltext.Hit, where Where) ([]Hit, error) {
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
	hits, err := c.load(s, c.identity(), slices.Collect(maps.Keys(best)), where)
	for i := range hits {
		match := best[identify(hits[i].Place)]
		hits[i].Place, hits[i].Score = match.Place, match.Score
	}
	return hits, err
}

// addMeaning adds the rows that are nearest in meaning, and fuses the two scores.
func (c *Corpus) addMeaning(s *Space, query vectors.Query, where Where, hits []Hit, need int) (_ []Hit, err error) {
	if c.Vectors.Model() == nil {
		return hits, nil
	}
	query.Limit = max(nearest, need)
	known := map[fulltext.Place]bool{}
	for _, hit := range hits {
		query.Also, known[hit.Place] = append(query.Also, hit.key), true
	}
	if where.narrow {
		query.Within, err = db.Column[vectors.Key](s.Query(`SELECT text_key FROM `+c.Rows+` WHERE workspace = ? AND `+where.SQL()+` LIMIT ?`, append(where.Args, maxWithin+1)...))
		if len(query.Within) == 0 {
			return hits, err
		}
		if len(query.Within) > maxWithin {
			query.Within, query.Limit = nil, 8*query.Limit
		}
	}
	near, note := c.Dense.Search(s.Ctx, s.Workspace, query)
	if s.Note("%s", note); near == nil {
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
	lexical, dense := make([]float32, len(hits)), make([]float32, len(hits))
	for i, hit := range hits {
		cosine, embedded := near[hit.key]
		if lexical[i], dense[i] = hit.Score, cosine; !embedded {
			dense[i] = fusion.Unknown
		}
	}
	for i, score := range fusion.Fuse(lexical, dense, c.Dense.Floor()) {
		hits[i].Score = score
	}
	return slices.DeleteFunc(hits, func(hit Hit) bool { return hit.Score <= 0 }), nil
}

// lendWithinThreads raises a hit that stands next to a better one in a
// conversation, where an answer seldom repeats the words of its question. It
// closes only part of the gap, so the better one stays ahead.
func lendWithinThreads(hits []Hit) {
	threaded := map[int64]Hit{}
	for _, hit := range hits {
		if hit.thread != "" {
			threaded[hit.ID()] = hit
		}
	}
	for i, hit := range hits {
		for _, step := range []struct {
			distance int64
			share    float32
		}{{-2, 0.4}, {-1, 0.6}, {1, 0.4}, {2, 0.3}} {
			if other, ok := threaded[hit.ID()+step.distance]; ok && other.thread == hit.thread {
				hits[i].Score = max(hits[i].Score, hit.Score+step.share*(other.Score-hit.Score))
			}
		}
	}
}

// Load returns the records of hits, by id, and the hits whose records are still there.
func (t *Table[T, R]) Load(s *Space, hits []Hit) (map[int64]T, []Hit, error) {
	ids := make([]int64, len(hits))
	for i, hit := range hits {
		ids[i] = hit.ID()
	}
	found, err := t.ByIDs(s, ids)
	return found, slices.DeleteFunc(hits, func(hit Hit) bool { _, there := found[hit.ID()]; return !there }), err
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

// Embed is the parameters of the command embed.
type Embed struct {
	ID int64 `json:"id,omitzero" jsonschema:"only this one"`
}

// Embed computes the vectors of some texts or, with nil, all that are missing.
func (c *Corpus) Embed(s *Space, texts []string) (_ *wicket.Result, err error) {
	embedded := len(texts)
	if texts != nil {
		err = c.Dense.Embed(s.Ctx, s.Workspace, texts...)
	} else {
		embedded, err = c.Dense.Complete(s.Ctx, s.Workspace, func(done, total int) { s.Progress(float64(done), float64(total), "embedding") })
	}
	return s.Reply(map[string]int{"embedded": embedded}), err
}
