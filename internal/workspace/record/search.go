package record

import (
	"cmp"
	"slices"

	"wicket.example/wicket/internal/search/vectors"
	"wicket.example/wicket/internal/workspace/fulltext"
)

const (
	maxQuery = 4096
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
	// Hit says how it matches the query's words. Its Score goes on to count all else too.
	fulltext.Hit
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
	if err := CheckSize("query", search.Query, maxQuery); err != nil {
		return nil, 0, nil, err
	}
	need := int(min(offset+int64(limit)+1, MaxRows))
	hits, err = c.Rank(s, vectors.Query{Text: search.Query}, where, need)
	hits, after = Window(hits[:min(len(hits), MaxRows)], offset, limit)
	return hits, limit, after, err
}

// Rank returns the records that fit the query and meet the conditions, best
// first: at least need of them, if there are so many.
func (c *Corpus) Rank(s *Space, query vectors.Query, where Where, need int) (hits []Hit, err error) {
	if err := c.reindexStale(s); err != nil {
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
	if hits, err = c.withSuccessors(s, hits, where); err != nil {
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
	hits, err := c.hitsOf(s, matches, where)
	if err != nil {
		return nil, err
	}
	hits, err = c.withSuccessors(s, hits, where)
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
	hits, err := c.hitsOf(s, matches, where)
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
		hits, err := c.hitsOf(s, matches, where)
		if err != nil || !more {
			return hits, err
		}
		shown, err := c.withSuccessors(s, slices.Clone(hits), where)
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
