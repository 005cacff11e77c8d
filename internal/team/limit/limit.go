// Package limit keeps one caller from using up a server.
package limit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// usualRate is far above what an agent asks, and leaves others a share of a small replica.
	usualRate = 10_000
	// burstSeconds is how many seconds' worth of requests may come at once.
	burstSeconds = 2
	maxStreams   = 1024
	// mostLarge is how many requests of the largest size one caller may have at once.
	mostLarge = 8
	// forgetAfter is when an idle caller's entry goes.
	forgetAfter = 10 * time.Minute
)

// Config is what each caller may use.
type Config struct {
	PerSecond        float64 `json:"perSecond,omitzero" jsonschema:"requests a second, with bursts of twice as many; 10000 by default"`
	Concurrent       int     `json:"concurrent,omitzero" jsonschema:"requests at once; 256 by default"`
	RequestMegabytes int     `json:"requestMegabytes,omitzero" jsonschema:"the size of one request; 16 by default"`
}

// Validate reports a setting that is out of range.
func (c Config) Validate() error {
	if c.PerSecond < 0 || c.Concurrent < 0 || c.RequestMegabytes < 0 {
		return errors.New("a limit cannot be negative")
	}
	return nil
}

// MaxBody is the size of the largest request, in bytes.
func (c Config) MaxBody() int64 { return int64(cmp.Or(c.RequestMegabytes, 16)) << 20 }

// A Kind is a sort of request. Each is counted apart from the others.
type Kind int

// The kinds of request.
const (
	Call   Kind = iota
	Stream      // stays open to carry notifications
	Reply       // an answer or a cancellation, which a caller at its limit must still be able to send
	kinds
)

// A Request is what is counted.
type Request struct {
	Caller string
	Kind   Kind
	Bytes  int64 // 0 for one too small to count
}

// A Limiter counts what each caller is using. Its zero value is ready.
type Limiter struct {
	mu      sync.Mutex
	callers map[string]*usage
	swept   time.Time
}

type usage struct {
	open   [kinds]int
	bytes  int64
	bucket *rate.Limiter
	last   time.Time
}

// Admit counts a request, which must then be released, or says why it is refused.
func (l *Limiter) Admit(cfg Config, r Request) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	u := l.usageOf(r.Caller, now)
	most := cmp.Or(cfg.Concurrent, 256)
	if r.Kind != Call {
		most = max(most, maxStreams)
	}
	if u.open[r.Kind] >= most {
		return fmt.Errorf("over the limit of %d requests at once", most)
	}
	if share := mostLarge * cfg.MaxBody(); r.Bytes > 0 && u.bytes+r.Bytes > share {
		return fmt.Errorf("over the limit of %d MiB of requests at once", share>>20)
	}
	if perSecond := cmp.Or(cfg.PerSecond, usualRate); r.Kind != Reply {
		if u.bucket == nil || u.bucket.Limit() != rate.Limit(perSecond) {
			u.bucket = rate.NewLimiter(rate.Limit(perSecond), int(min(max(perSecond*burstSeconds, 1), math.MaxInt32)))
		}
		if !u.bucket.AllowN(now, 1) {
			return fmt.Errorf("over the limit of %g requests a second (http.limits.perSecond)", perSecond)
		}
	}
	u.open[r.Kind]++
	u.bytes += r.Bytes
	return nil
}

// Release ends a request that was admitted.
func (l *Limiter) Release(r Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	u := l.callers[r.Caller]
	u.open[r.Kind]--
	u.bytes -= r.Bytes
}

// Open returns the number of requests of a kind that are running.
func (l *Limiter) Open(kind Kind) (total int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, u := range l.callers {
		total += u.open[kind]
	}
	return total
}

func (l *Limiter) usageOf(caller string, now time.Time) *usage {
	if l.callers == nil {
		l.callers = map[string]*usage{}
	}
	if now.Sub(l.swept) > forgetAfter {
		l.swept = now
		maps.DeleteFunc(l.callers, func(_ string, u *usage) bool {
			return u.open == [kinds]int{} && now.Sub(u.last) > forgetAfter
		})
	}
	u := l.callers[caller]
	if u == nil {
		u = new(usage)
		l.callers[caller] = u
	}
	u.last = now
	return u
}
