package record

import (
	"cmp"
	"maps"
	"slices"
	"strings"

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
	// Asks is an SQL condition: that a record in a thread holds a question.
	Asks string
	// Date, if set, is an SQL expression for when a record held. A period that a
	// question names then counts, and each entry must have the [WeekFacet] of its date.
	Date string
	// Successor is an SQL expression for the id of the record that is found in a row's place, or 0.
	Successor string
	// Reorder, if set, has the last word on the order of the hits for a question about the present.
	Reorder func(s *Space, question string, hits []Hit, where Where) ([]Hit, error)
	// Reindex makes the entries of some records anew, within a write.
	Reindex func(s *Space, ids []int64) error
}

// A Hit is a record, or a part of one, that fits a query.
type Hit struct {
	fulltext.Place
	Score float32
	// Share and ByTerm say how it matches the query's words, as in [fulltext.Hit].
	Share  float32
	ByTerm []float32
	// InDialogue says that it is a turn of a conversation.
	InDialogue bool

	key       vectors.Key
	favour    int
	date      Time
	thread    string
	asks      bool
	successor int64
}

// Find returns one page of a search's hits, best first, and the cursor function for [Rows].
func (c *Corpus) Find(s *Space, search Search, where Where) (hits []Hit, limit int, after func(int) int64, err error) {
	limit, offset, err := search.Bounds(10)
	if err != nil {
		return nil, 0, nil, err
	}
	if err := Required("query", search.Query); err != nil {
		return nil, 0, nil, err
	}
	if err := SetText(new(string), &search.Query, "query", maxQuery); err != nil {
		return nil, 0, nil, err
	}
	hits, err = c.Rank(s, vectors.Query{Text: search.Query}, where, int(min(offset+int64(limit)+1, maxDepth)))
	hits, after = Window(hits[:min(len(hits), maxDepth)], offset, limit)
	return hits, limit, after, err
}

// Rank returns the records that fit the query and meet the conditions, best
// first: at least need of them, if there are so many.
func (c *Corpus) Rank(s *Space, query vectors.Query, where Where, need int) (hits []Hit, err error) {
	if err := c.refresh(s); err != nil {
		return nil, err
	}
	words := fulltext.Query{Text: query.Text, Facets: where.facets}
	var named *period
	if !query.Like {
		named, words.Text = c.periodIn(s, query.Text)
	}
	if named != nil {
		words.Prefer = named.facets()
	}
	if hits, err = c.byWords(s, words, where, need); err != nil {
		return nil, err
	}
	if !query.Like {
		if hits, err = c.readInContext(s, hits, where); err != nil {
			return nil, err
		}
	}
	if hits, err = c.addMeaning(s, query, where, hits, need); err != nil {
		return nil, err
	}
	lendWithinThreads(hits)
	if hits, err = c.succeed(s, hits, where); err != nil {
		return nil, err
	}
	if named != nil {
		if hits, err = c.favourPeriod(s, hits, *named, where, need); err != nil {
			return nil, err
		}
	}
	order(s, hits)
	aboutNow := named == nil || named.nearness(s.Now) == 1
	if c.Reorder == nil || query.Like || !aboutNow {
		return hits, nil
	}
	return c.Reorder(s, query.Text, hits, where)
}

// Glance returns, best first, those of about n best matches by words that meet
// the conditions. It costs a fraction of Rank.
func (c *Corpus) Glance(s *Space, text string, where Where, n int) ([]Hit, error) {
	const terms = 16
	matches, _, err := c.Search(s.Ctx, s.Workspace, fulltext.Query{Text: text, Facets: where.facets, Terms: terms}, n)
	if err != nil {
		return nil, err
	}
	hits, err := c.admit(s, matches, where)
	if err != nil {
		return nil, err
	}
	hits, err = c.succeed(s, hits, where)
	order(s, hits)
	return hits, err
}

// Marked returns those of the n newest records with one of the facets that meet the conditions. They have no score.
func (c *Corpus) Marked(s *Space, facets []string, where Where, n int) ([]Hit, error) {
	if len(facets) == 0 {
		return nil, nil
	}
	matches, err := c.Newest(s.Ctx, s.Workspace, append(slices.Clip(where.facets), facets), n)
	if err != nil {
		return nil, err
	}
	hits, err := c.admit(s, matches, where)
	return slices.DeleteFunc(hits, func(hit Hit) bool { return hit.successor != 0 }), err
}

// order breaks near ties, and sorts the hits.
func order(s *Space, hits []Hit) {
	for i, hit := range hits {
		hits[i].Score *= 1 + (float32(hit.favour)+freshness(s, hit.date))/100
	}
	slices.SortFunc(hits, bestFirst)
}

func bestFirst(a, b Hit) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.ID(), a.ID()), cmp.Compare(a.Part(), b.Part()))
}

// byWords goes down the matches until need of them meet the conditions, or there are no more.
func (c *Corpus) byWords(s *Space, words fulltext.Query, where Where, need int) ([]Hit, error) {
	if s.Tx == nil { // a transaction has had its turn, and must not wait with its connection
		done, err := s.store.AwaitSearchTurn(s.Ctx, s.Workspace)
		if err != nil {
			return nil, err
		}
		defer done()
	}
	for n := candidates; ; n *= 8 {
		matches, more, err := c.Search(s.Ctx, s.Workspace, words, n)
		if err != nil {
			return nil, err
		}
		hits, err := c.admit(s, matches, where)
		if err != nil || !more {
			return hits, err
		}
		shown, err := c.succeed(s, slices.Clone(hits), where)
		if err != nil || len(shown) >= need {
			return hits, err
		}
		if n == candidates && where.narrow && !c.Long {
			if words.Among, err = c.passing(s, where); err != nil {
				return nil, err
			}
		}
	}
}

// passing returns the places that meet the conditions, or nil if they are many.
// Ranking a few outright is quicker than going down all matches to find them.
func (c *Corpus) passing(s *Space, where Where) ([]fulltext.Place, error) {
	query := `SELECT ` + c.identity() + ` FROM ` + c.Rows + ` WHERE workspace = ? AND ` + where.SQL() + ` LIMIT ?`
	places, err := db.Column[fulltext.Place](s.Query(query, append(where.Args, maxWithin+1)...))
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

// load returns the rows that have one of the values in a column, and meet the conditions or have a successor.
func (c *Corpus) load(s *Space, column string, values []int64, where Where) ([]Hit, error) {
	if len(values) == 0 {
		return nil, nil
	}
	return c.loadWhere(s, where, column+` IN (?)`, values)
}

// loadWhere is like load for the rows that some SQL picks. The conditions are selected and
// not filtered by, since a planner without statistics could take their index for the better one.
func (c *Corpus) loadWhere(s *Space, where Where, picked string, args ...any) (hits []Hit, err error) {
	columns := []string{
		where.SQL(), c.identity(), "text_key", cmp.Or(c.Favour, "0"), cmp.Or(c.Date, "updated"),
		cmp.Or(c.Thread, "''"), cmp.Or(c.Asks, "FALSE"), cmp.Or(c.Successor, "0"),
	}
	query := `SELECT ` + strings.Join(columns, ", ") + ` FROM ` + c.Rows + ` WHERE workspace = ? AND ` + picked
	var hit Hit
	var meets bool
	keep := func() error {
		if !c.Passages {
			hit.Place = fulltext.PlaceOf(int64(hit.Place), 0)
		}
		if meets || hit.successor != 0 {
			hits = append(hits, hit)
		}
		return nil
	}
	err = c.Store.Query(s.Ctx, query, slices.Concat(where.Args, []any{s.Workspace}, args)...).Each(keep,
		&meets, (*int64)(&hit.Place), (*int64)(&hit.key), &hit.favour, (*int64)(&hit.date),
		&hit.thread, &hit.asks, &hit.successor)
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
		hits[i].Share, hits[i].ByTerm = match.Share, match.ByTerm
	}
	return hits, err
}

// Load returns the records of hits, by id, and the hits whose records are still there.
func (t *Table[T, R]) Load(s *Space, hits []Hit) (map[int64]T, []Hit, error) {
	ids := make([]int64, len(hits))
	for i, hit := range hits {
		ids[i] = hit.ID()
	}
	found, err := t.ByIDs(s, ids)
	return found, slices.DeleteFunc(hits, func(hit Hit) bool {
		_, there := found[hit.ID()]
		return !there
	}), err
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
