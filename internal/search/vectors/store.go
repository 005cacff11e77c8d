// Package vectors keeps the embeddings of texts and searches them.
//
// A vector is saved under its model and the hash of its text, so nothing is
// embedded twice, and vectors of two models never meet. What is missing is
// computed in the background. A [Set] is a fixed list of texts, such as a
// catalog's tools; a [Collection] follows a table, such as the memories.
package vectors

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/search/embed"
	"wicket.example/wicket/internal/storage/db"
)

const (
	// queryTimeout is how long a search waits for its query's vector. After a
	// model has been that slow, searches do without it for a rest.
	queryTimeout = 5 * time.Second
	rest         = 30 * time.Second
	// patience is how long after background work began a search still waits for it.
	patience = 250 * time.Millisecond
)

// A Key is the hash of a text.
type Key int64

// KeyOf returns the key of a text. Keys are stored, so this never changes.
func KeyOf(text string) Key {
	sum := sha256.Sum256([]byte(text))
	return Key(binary.LittleEndian.Uint64(sum[:]))
}

// Progress is told how many of a total of texts are done.
type Progress = func(done, total int)

// A Store embeds texts with the model in force and saves their vectors. A nil
// Store has no model.
type Store struct {
	db       *db.Store
	provider embed.Provider

	ctx     context.Context // of background work
	stop    context.CancelFunc
	workers sync.WaitGroup
	// turn lets one batch be embedded at a time, so that two jobs do not do the same one.
	turn       chan struct{}
	rejections rejections

	mu      sync.Mutex
	shards  map[int64]*shard
	resting time.Time
}

// New returns a store. It does no I/O.
func New(store *db.Store, provider embed.Provider) *Store {
	ctx, stop := context.WithCancel(context.Background())
	return &Store{
		db:       store,
		provider: provider,
		ctx:      ctx,
		stop:     stop,
		turn:     make(chan struct{}, 1),
		shards:   map[int64]*shard{},
	}
}

// Close ends background work. What was left undone is found again later.
func (s *Store) Close() error {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.workers.Wait()
	return nil
}

// Model returns the model in force, or nil while search is lexical.
func (s *Store) Model() embed.Model {
	if s == nil {
		return nil
	}
	return s.provider()
}

func errNoModel() error {
	return wicket.Errorf(wicket.Unavailable, "no embedding model is set up, so search goes by words alone").
		WithHint(`run "wicket embedder pull", or name an OpenAI-compatible service under "embeddings" in the config`)
}

// embedQuery returns the vector of the first passage's worth of a query.
func (s *Store) embedQuery(ctx context.Context, model embed.Model, role embed.Role, text string) (vector, error) {
	errSlow := fmt.Errorf("the model took over %v to answer", queryTimeout)
	s.mu.Lock()
	resting := time.Now().Before(s.resting)
	s.mu.Unlock()
	if resting {
		return nil, errSlow
	}
	ctx, cancel := context.WithTimeoutCause(ctx, queryTimeout, errSlow)
	defer cancel()
	floats, err := model.Embed(ctx, role, []string{strings.ToValidUTF8(text[:min(len(text), maxQuery)], " ")})
	if err == nil {
		return quantize(floats[0]), nil
	}
	if errors.Is(context.Cause(ctx), errSlow) {
		s.mu.Lock()
		s.resting = time.Now().Add(rest)
		err = errSlow
		s.mu.Unlock()
	}
	return nil, err
}

func fallback(err error) string { return "Searched by words alone: " + err.Error() + "." }

// A job is one run of background work.
type job struct {
	began time.Time
	done  chan struct{}
	err   error // set once done
}

// start runs work in the background, until the store closes.
func (s *Store) start(work func(context.Context) error) *job {
	j := &job{began: time.Now(), done: make(chan struct{})}
	s.mu.Lock()
	defer s.mu.Unlock()
	j.err = s.ctx.Err()
	if j.err != nil {
		close(j.done)
		return j
	}
	s.workers.Go(func() {
		defer close(j.done)
		j.err = work(s.ctx)
	})
	return j
}

func (j *job) running() bool {
	if j == nil {
		return false
	}
	select {
	case <-j.done:
		return false
	default:
		return true
	}
}

// await gives a job that has just begun the time to finish a few texts, and
// returns its error if it has failed.
func (j *job) await(ctx context.Context) error {
	if j.running() {
		select {
		case <-j.done:
		case <-ctx.Done():
		case <-time.After(time.Until(j.began.Add(patience))):
		}
	}
	if j == nil || j.running() {
		return nil
	}
	return j.err
}
