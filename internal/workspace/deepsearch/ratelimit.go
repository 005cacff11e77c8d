package deepsearch

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	maxConcurrent = 3               // Wikimedia's rule, and polite elsewhere
	shortWait     = 2 * time.Second // a search sits out a wait up to this long
	defaultWait   = time.Minute     // GitHub's rule for a limit that names no time
	longestWait   = 32 * 24 * time.Hour
)

// A rateLimit remembers until when a service asked to be left alone.
type rateLimit struct {
	running *semaphore.Weighted
	mu      sync.Mutex
	until   time.Time
}

func newRateLimit() *rateLimit { return &rateLimit{running: semaphore.NewWeighted(maxConcurrent)} }

func throttled(wait time.Duration) error {
	return fmt.Errorf("rate limited; try again in %v", max(wait, time.Second).Round(time.Second))
}

func (l *rateLimit) wait() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Until(l.until)
}

// enter returns when a request may be sent, or fails if that is not soon.
func (l *rateLimit) enter(ctx context.Context) (leave func(), err error) {
	if err := l.running.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	leave = func() { l.running.Release(1) }
	wait := l.wait()
	if deadline, _ := ctx.Deadline(); wait > 0 && wait > min(shortWait, time.Until(deadline)) {
		leave()
		return nil, throttled(wait)
	}
	select {
	case <-time.After(wait):
		return leave, nil
	case <-ctx.Done():
		leave()
		return nil, ctx.Err()
	}
}

// learn notes what a reply says of the limit, and reports whether the request was turned away for it.
func (l *rateLimit) learn(got *response, message string) (limited bool) {
	wait, told := waitIn(got.header)
	switch got.status {
	case http.StatusTooManyRequests:
		limited = true
	case http.StatusForbidden, http.StatusServiceUnavailable:
		limited = told || strings.Contains(strings.ToLower(message), "rate limit")
	}
	if limited && !told {
		wait = defaultWait
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if until := time.Now().Add(min(wait, longestWait)); until.After(l.until) {
		l.until = until
	}
	return limited
}

// waitIn reads Retry-After, or else when a used-up allowance returns. GitHub
// gives that as a point in time; Brave lists seconds for each of its windows.
func waitIn(header http.Header) (wait time.Duration, told bool) {
	after := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if date, err := http.ParseTime(after); err == nil {
		return time.Until(date), true
	}
	list := func(name string) []string { return strings.Fields(strings.ReplaceAll(header.Get(name), ",", " ")) }
	limits := list("X-RateLimit-Limit")
	resets := list("X-RateLimit-Reset")
	for i, remaining := range list("X-RateLimit-Remaining") {
		unlimited := i < len(limits) && limits[i] == "0"
		if remaining != "0" || unlimited || i >= len(resets) {
			continue
		}
		if reset, err := strconv.ParseUint(resets[i], 10, 32); err == nil {
			const year = 365 * 24 * 60 * 60
			window := time.Duration(reset) * time.Second
			if reset > year {
				window = time.Until(time.Unix(int64(reset), 0))
			}
			wait = max(wait, window)
			told = true
		}
	}
	return wait, told
}
