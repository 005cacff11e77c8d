package vectors

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"wicket.example/wicket/internal/search/embed"
	"wicket.example/wicket/internal/search/fusion"
)

// A Set is a fixed list of texts that belong to no workspace.
type Set struct {
	store *Store
	name  string
	size  int
	text  func(i int) string

	mu      sync.Mutex
	model   string     // the ID of the model that the rest is of
	vectors [][]vector // by text; nil where there is none yet, and empty where the model rejected the text
	job     *job
	failure error // of the job before, until this one gets further
}

// Set returns the set of the texts from text(0) to text(size-1). It does no work yet.
func (s *Store) Set(name string, size int, text func(i int) string) fusion.Set {
	return &Set{store: s, name: name, size: size, text: text}
}

// Match compares a query with the wanted texts; the others get [fusion.Unknown]
// and have no bearing on the result. Until all wanted texts have vectors there
// are no cosines, and the missing ones are computed in the background.
func (t *Set) Match(ctx context.Context, query string, wanted []bool) fusion.Match {
	model := t.store.Model()
	if model == nil {
		return fusion.Match{}
	}
	cosines, err := t.cosines(ctx, t.store.space(model, "", Source{Table: t.name}), query, wanted)
	if err != nil {
		return fusion.Match{Note: fallback(err)}
	}
	match := fusion.Match{Cosines: cosines, Floor: model.Floor()}
	rejected := 0
	for i, cosine := range cosines {
		if wanted[i] && cosine == fusion.Unknown {
			rejected++
		}
	}
	if rejected > 0 {
		match.Note = rejectedNote(rejected, t.name) + "."
	}
	return match
}

func (t *Set) cosines(ctx context.Context, s space, query string, wanted []bool) ([]float32, error) {
	if err := t.ready(ctx, s, wanted); err != nil {
		return nil, err
	}
	q, err := t.store.embedQuery(ctx, s.model, embed.Query, query)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	vectors, model := t.vectors, t.model
	t.mu.Unlock()
	if model != s.model.ID() {
		return nil, t.errPending()
	}
	// The wanted texts' vectors are final, so they can be read without the lock.
	cosines := make([]float32, t.size)
	for i := range cosines {
		cosines[i] = fusion.Unknown
		if wanted[i] {
			if cosines[i], err = q.similarity(vectors[i]); err != nil {
				return nil, err
			}
		}
	}
	return cosines, nil
}

func (t *Set) errPending() error { return fmt.Errorf("the %s are still being embedded", t.name) }

// ready returns nil if the wanted texts have vectors, and otherwise sees that they will.
func (t *Set) ready(ctx context.Context, s space, wanted []bool) error {
	t.mu.Lock()
	if err := t.open(ctx, s); err != nil || t.covers(wanted) {
		t.mu.Unlock()
		return err
	}
	if !t.job.running() {
		if t.job != nil {
			t.failure = t.job.err
		}
		t.job = t.store.start(func(ctx context.Context) error { return t.fill(ctx, s, func(int, int) {}) })
	}
	j, failure := t.job, t.failure
	t.mu.Unlock()

	err := j.await(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.covers(wanted) {
		return nil
	}
	return cmp.Or(err, failure, t.errPending())
}

func (t *Set) covers(wanted []bool) bool {
	for i, v := range t.vectors {
		if v == nil && wanted[i] {
			return false
		}
	}
	return true
}

// open loads what is saved, once for each model. The lock must be held.
func (t *Set) open(ctx context.Context, s space) error {
	if t.model == s.model.ID() {
		return nil
	}
	keys := make([]Key, t.size)
	for i := range keys {
		keys[i] = KeyOf(t.text(i))
	}
	found, err := s.load(ctx, keys)
	if err != nil {
		return err
	}
	t.model = s.model.ID()
	t.vectors = make([][]vector, t.size)
	t.job = nil
	for i, key := range keys {
		t.vectors[i] = found[key]
	}
	return nil
}

// Complete returns once every text has a vector or is rejected, or at once if there is no model.
func (t *Set) Complete(ctx context.Context, progress Progress) error {
	model := t.store.Model()
	if model == nil {
		return nil
	}
	return t.fill(ctx, t.store.space(model, "", Source{Table: t.name}), progress)
}

func (t *Set) fill(ctx context.Context, s space, progress Progress) error {
	t.mu.Lock()
	err := t.open(ctx, s)
	var missing []int
	for i, v := range t.vectors {
		if v == nil {
			missing = append(missing, i)
		}
	}
	vectors := t.vectors
	t.mu.Unlock()
	if err != nil {
		return err
	}
	done := 0
	for batch := range slices.Chunk(missing, embedBatch) {
		texts := make([]string, len(batch))
		for n, i := range batch {
			texts[n] = t.text(i)
		}
		found, err := s.ensure(ctx, texts)
		if err != nil {
			return err
		}
		t.mu.Lock()
		t.failure = nil
		for n, i := range batch {
			if vectors[i] == nil {
				vectors[i] = append([]vector{}, found[KeyOf(texts[n])]...)
			}
		}
		t.mu.Unlock()
		done += len(batch)
		progress(done, len(missing))
	}
	return nil
}
