package vectors

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"wicket.example/wicket/internal/search/fusion"
)

const (
	// rescan is how often a shard in use looks for texts that it was not told of.
	rescan = time.Minute
	// idle is how long an unused shard stays in memory.
	idle     = 15 * time.Minute
	maxQueue = 1024
)

// A shard is a collection's space in use: its background work, and a copy of
// its vectors in memory unless PostgreSQL searches them.
type shard struct {
	space
	used time.Time // guarded by the store's lock

	work    sync.Mutex
	job     *job
	busy    bool // job will still look at the queue
	queue   []string
	scanned time.Time
	backlog atomic.Int64

	pgvector pgvector

	memory        sync.RWMutex
	epoch, serial int64
	texts         []embedded
	places        map[Key]int32
}

type embedded struct {
	key      Key
	passages []vector
}

func (s *Store) shard(in space) *shard {
	s.mu.Lock()
	defer s.mu.Unlock()
	found := s.shards[in.id]
	if found == nil {
		maps.DeleteFunc(s.shards, func(_ int64, other *shard) bool { return time.Since(other.used) > idle })
	}
	// The same model, installed anew, may work where the last copy did not.
	if found == nil || found.model != in.model {
		found = &shard{space: in}
		s.shards[in.id] = found
	}
	found.used = time.Now()
	return found
}

// wake queues texts, and returns the job that will see to them, if there is work.
func (s *shard) wake(texts ...string) *job {
	s.work.Lock()
	defer s.work.Unlock()
	s.queue = append(s.queue, texts...)
	if len(s.queue) > maxQueue {
		s.queue, s.scanned = nil, time.Time{}
	}
	if !s.busy && (s.queue != nil || time.Since(s.scanned) > rescan) {
		s.busy, s.job = true, s.start(s.drain)
	}
	if !s.busy {
		return nil
	}
	return s.job
}

func (s *shard) drain(ctx context.Context) (err error) {
	defer s.backlog.Store(0)
	for {
		s.work.Lock()
		texts, scan := s.queue, time.Since(s.scanned) > rescan
		s.queue = nil
		if err != nil || texts == nil && !scan {
			s.busy = false
			if err != nil {
				s.scanned = time.Time{}
			}
			s.work.Unlock()
			return err
		}
		if scan {
			s.scanned = time.Now()
		}
		s.work.Unlock()

		if err = s.ensureAll(ctx, texts); err == nil && scan {
			_, err = s.catchUp(ctx, retryRejected, func(done, total int) { s.backlog.Store(int64(total - done)) })
		}
	}
}

// catchUp also hands the search to PostgreSQL once there are enough vectors.
func (s *shard) catchUp(ctx context.Context, retry time.Duration, progress Progress) (int, error) {
	done, err := s.space.catchUp(ctx, retry, progress)
	if err == nil && s.db.Shared() {
		s.pgvector.prepare(ctx, s.space)
	}
	return done, err
}

// refresh brings in what any process has saved since the last time.
func (s *shard) refresh(ctx context.Context) error {
	epoch, serial, err := s.state(ctx, s.db)
	s.memory.RLock()
	current := epoch == s.epoch && serial <= s.serial
	s.memory.RUnlock()
	if err != nil || current {
		return err
	}
	s.memory.Lock()
	defer s.memory.Unlock()
	if epoch != s.epoch {
		s.epoch = epoch
		s.serial = 0
		s.texts = nil
		s.places = map[Key]int32{}
	}
	// A text's passages are saved together, so one statement sees all or none.
	known := int32(len(s.texts))
	err = s.read(ctx, func(key Key, v vector) {
		place, ok := s.places[key]
		if !ok {
			place = int32(len(s.texts))
			s.texts = append(s.texts, embedded{key: key})
			s.places[key] = place
		}
		if place >= known {
			s.texts[place].passages = append(s.texts[place].passages, v)
		}
	}, `serial > ?`, s.serial)
	if err != nil {
		s.unload()
		return err
	}
	s.serial = max(s.serial, serial)
	return nil
}

func (s *shard) nearest(ctx context.Context, v vector, q Query) (map[Key]float32, error) {
	if keys, ok := s.pgvector.candidates(ctx, s.space, v, q); ok {
		s.memory.Lock()
		s.unload()
		s.memory.Unlock()
		found, err := s.load(ctx, append(keys[:len(keys):len(keys)], q.Also...))
		if err != nil {
			return nil, err
		}
		passagesOf := func(key Key) []vector { return found[key] }
		return choose(v, q, pick(keys, passagesOf), passagesOf)
	}
	if err := s.refresh(ctx); err != nil {
		return nil, err
	}
	s.memory.RLock()
	defer s.memory.RUnlock()
	passagesOf := func(key Key) []vector {
		if place, ok := s.places[key]; ok {
			return s.texts[place].passages
		}
		return nil
	}
	if q.Within != nil {
		return choose(v, q, pick(q.Within, passagesOf), passagesOf)
	}
	return choose(v, q, s.texts, passagesOf)
}

func pick(keys []Key, passagesOf func(Key) []vector) []embedded {
	texts := make([]embedded, len(keys))
	for i, key := range keys {
		texts[i] = embedded{key, passagesOf(key)}
	}
	return texts
}

// choose returns the cosines of the nearest candidates and of the query's further keys.
func choose(v vector, q Query, candidates []embedded, passagesOf func(Key) []vector) (near map[Key]float32, err error) {
	cosines := make([]float32, len(candidates))
	for i, c := range candidates {
		if cosines[i], err = v.similarity(c.passages); err != nil {
			return nil, err
		}
	}
	near = map[Key]float32{}
	for _, i := range fusion.Best(cosines, q.Limit) {
		near[candidates[i].key] = cosines[i]
	}
	for _, key := range q.Also {
		if passages := passagesOf(key); passages != nil {
			if near[key], err = v.similarity(passages); err != nil {
				return nil, err
			}
		}
	}
	return near, nil
}

// unload drops the vectors that are held in memory. The caller holds the lock.
func (s *shard) unload() {
	s.epoch = 0
	s.serial = 0
	s.texts = nil
	s.places = nil
}
