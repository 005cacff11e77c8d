package results

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/worker"
)

// A Store shapes results, and keeps those that it shortens.
type Store struct {
	config  atomic.Pointer[Config]
	backend backend
	workers *worker.Pool

	swept   atomic.Int64 // when, in Unix seconds
	unswept atomic.Int64 // bytes saved since
}

// An owner is the one caller who may read a saved result.
type owner struct{ workspace, caller string }

// A backend holds saved results.
type backend interface {
	put(ctx context.Context, o owner, id string, raw []byte) error
	// get returns nil unless the owner saved the result after the given time.
	get(ctx context.Context, o owner, id string, after time.Time) ([]byte, error)
	// sweep deletes what was saved before the given time, and each owner's
	// oldest results beyond maxBytes.
	sweep(ctx context.Context, before time.Time, maxBytes int64) error
}

// New returns a store that keeps results in files under dataDir.
func New(dataDir string, cfg Config) *Store { return newStore(newFolder(dataDir), cfg) }

func newStore(in backend, cfg Config) *Store {
	s := &Store{backend: in}
	s.Configure(cfg)
	return s
}

// Configure puts other settings in force.
func (s *Store) Configure(cfg Config) { s.config.Store(&cfg) }

// Isolate makes filters run in workers, which must call jq.Work. Call it before the store is used.
func (s *Store) Isolate(workers *worker.Pool) { s.workers = workers }

// Keep saves an MCP tool result for the caller, and returns its id.
func (s *Store) Keep(ctx context.Context, call *wicket.Call, raw []byte) (string, error) {
	id := newID()
	return id, s.save(ctx, call, id, raw)
}

const idBytes = 6

func newID() string {
	var id [idBytes]byte
	rand.Read(id[:])
	return "r" + hex.EncodeToString(id[:])
}

func isID(id string) bool {
	digits, ok := strings.CutPrefix(id, "r")
	return ok && len(digits) == 2*idBytes && strings.Trim(digits, "0123456789abcdefABCDEF") == ""
}

// Expire deletes results as their lifetime ends, until stop is called.
func (s *Store) Expire() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var sweeper sync.WaitGroup
	sweeper.Go(func() {
		// The first sweep keeps out of the start's way.
		pause := min(5*time.Second, s.config.Load().lifetime())
		for {
			select {
			case <-time.After(pause):
				s.sweep(ctx)
				pause = min(10*time.Minute, max(time.Second, s.config.Load().lifetime()))
			case <-ctx.Done():
				return
			}
		}
	})
	return func() {
		cancel()
		sweeper.Wait()
	}
}

func (s *Store) sweep(ctx context.Context) {
	s.unswept.Store(0)
	s.swept.Store(time.Now().Unix())
	before := time.Now().Add(-s.config.Load().lifetime())
	_ = s.backend.sweep(ctx, before, s.config.Load().maxBytes()) // the next sweep makes up for it
}

// save sweeps once a minute, or sooner when much is being saved.
func (s *Store) save(ctx context.Context, call *wicket.Call, id string, raw []byte) error {
	size := int64(len(raw))
	limit := s.config.Load().maxBytes()
	if size > limit {
		return fmt.Errorf("it is over the %d MB that results.maxMegabytes allows", limit>>20)
	}
	if err := s.backend.put(ctx, owner{call.Workspace, call.Caller}, id, raw); err != nil {
		return err
	}
	if s.unswept.Add(size) > limit/16 || time.Now().Unix()-s.swept.Load() > 60 {
		s.sweep(ctx)
	}
	return nil
}

func (s *Store) load(ctx context.Context, call *wicket.Call, id string) (raw []byte, err error) {
	lifetime := s.config.Load().lifetime()
	after := time.Now().Add(-lifetime)
	// What is older than the caller belongs to an earlier one of its name.
	if running := dispatch.Running(ctx); running != nil && running.Session.Since.After(after) {
		after = running.Session.Since
	}
	if isID(id) {
		raw, err = s.backend.get(ctx, owner{call.Workspace, call.Caller}, id, after)
	}
	if raw == nil && err == nil {
		return nil, wicket.Errorf(wicket.NotFound, "no saved result %.40q", id).
			WithHint("results are kept for up to %v, for the caller who got them", lifetime)
	}
	return raw, err
}
