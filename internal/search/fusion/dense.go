package fusion

import "context"

// Dense is search by meaning. It is an interface so that a program which
// searches by words alone links no model and no store.
type Dense interface {
	// Set returns the set of the texts from text(0) to text(size-1). It does no work yet.
	Set(name string, size int, text func(i int) string) Set
}

// A Set is a fixed list of texts that can be compared with a query.
type Set interface {
	// Match compares a query with the wanted texts. The others get [Unknown].
	Match(ctx context.Context, query string, wanted []bool) Match
	// Complete returns once every text has a vector, or at once if there is no model.
	Complete(ctx context.Context, progress func(done, total int)) error
}

// A Match is how near a query is to each text of a [Set].
type Match struct {
	Cosines []float32 // nil if search has to go by words alone
	Floor   float32   // the cosine below which the model sees no match
	Note    string    // why there are no cosines, though there is a model
}
