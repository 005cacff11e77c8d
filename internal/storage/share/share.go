// Package share divides a limited thing, such as a pool's connections, so that no one user takes it all.
package share

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// A Limit has a number of places, of which each key may hold only some. A key
// waits for its own places before it queues with the others, so its backlog
// never stands in front of them.
type Limit struct {
	all    *semaphore.Weighted
	perKey int64

	mu   sync.Mutex
	keys map[string]*queue
}

// A queue is one key's. It exists while anyone holds or awaits a place under that key.
type queue struct {
	places *semaphore.Weighted
	users  int
}

// NewLimit returns a limit of total places, and perKey for each key.
func NewLimit(total, perKey int64) *Limit {
	return &Limit{all: semaphore.NewWeighted(total), perKey: perKey, keys: map[string]*queue{}}
}

// Take waits for a place. Unless it fails, call release once.
func (l *Limit) Take(ctx context.Context, key string) (release func(), err error) {
	own := l.join(key)
	if err := own.Acquire(ctx, 1); err != nil {
		l.leave(key)
		return nil, err
	}
	releaseOwn := func() {
		own.Release(1)
		l.leave(key)
	}
	return TakeAlso(ctx, releaseOwn, l.TakeAny)
}

// TakeAlso takes a second place for someone who holds one. If that fails, it gives
// the first back. Otherwise release gives back both.
func TakeAlso(
	ctx context.Context, releaseFirst func(), take func(context.Context) (func(), error),
) (release func(), err error) {
	releaseSecond, err := take(ctx)
	if err != nil {
		releaseFirst()
		return nil, err
	}
	return func() {
		releaseSecond()
		releaseFirst()
	}, nil
}

// TakeAny is like [Limit.Take] for short work that belongs to no key.
func (l *Limit) TakeAny(ctx context.Context) (release func(), err error) {
	if err := l.all.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	return func() { l.all.Release(1) }, nil
}

func (l *Limit) join(key string) *semaphore.Weighted {
	l.mu.Lock()
	defer l.mu.Unlock()
	q := l.keys[key]
	if q == nil {
		q = &queue{places: semaphore.NewWeighted(l.perKey)}
		l.keys[key] = q
	}
	q.users++
	return q.places
}

func (l *Limit) leave(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	q := l.keys[key]
	q.users--
	if q.users == 0 {
		delete(l.keys, key)
	}
}
