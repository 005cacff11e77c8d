package share

import (
	"context"
	"math"
	"sync"
	"time"
)

const (
	// activeFor is how long a key counts as using the cores after its last request.
	activeFor = time.Minute
	// slice is how long work runs before it lets its key's other work have the core.
	slice = 10 * time.Millisecond
)

// Cores keeps a key's long computations off one core while any other key is active.
// Go looks at the network only every 10 ms while all cores compute, and then queues
// what it finds behind them, so a busy process adds tens of milliseconds to each hop.
type Cores struct {
	places *Limit

	mu               sync.Mutex
	latest, previous visit // the last requests of two different keys
}

type visit struct {
	key  string
	time time.Time
}

// NewCores returns a number of cores to be shared.
func NewCores(count int) *Cores {
	return &Cores{places: NewLimit(math.MaxInt64, int64(max(count-1, 1)))}
}

type (
	userKey struct{}
	user    struct {
		cores *Cores
		key   string
	}
)

// Enter notes a key's request, and returns the context for that request's work.
func (c *Cores) Enter(ctx context.Context, key string) context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.latest.key != key {
		c.previous = c.latest
	}
	c.latest = visit{key, time.Now()}
	return context.WithValue(ctx, userKey{}, user{c, key})
}

func (c *Cores) hasOthersThan(key string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	other := c.latest
	if other.key == key {
		other = c.previous
	}
	return time.Since(other.time) < activeFor
}

// TakeCore waits until the work of a request may compute. That is at once if its key is alone,
// or if ctx is not from [Cores.Enter]. Unless it fails, call release once.
func TakeCore(ctx context.Context) (release func(), err error) {
	u, entered := ctx.Value(userKey{}).(user)
	if !entered || !u.cores.hasOthersThan(u.key) {
		return func() {}, nil
	}
	return u.cores.places.Take(ctx, u.key)
}

// Paced returns a context for a computation that calls Err often, from one goroutine, as SQLite does.
// After each slice of time, Err waits as [TakeCore] does, so work that is short never waits.
// Call done when the work has ended.
func Paced(ctx context.Context) (paced context.Context, done func()) {
	p := &pacedContext{Context: ctx, since: time.Now()}
	return p, p.giveBack
}

type pacedContext struct {
	context.Context
	since   time.Time // when the slice began
	release func()    // nil while no core is held
}

func (p *pacedContext) Err() error {
	if time.Since(p.since) >= slice {
		p.giveBack()
		p.release, _ = TakeCore(p.Context) // It fails only if the context has ended.
		p.since = time.Now()
	}
	return p.Context.Err()
}

func (p *pacedContext) giveBack() {
	if p.release != nil {
		p.release()
		p.release = nil
	}
}
