package vectors

import (
	"fmt"
	"log/slog"
	"maps"
	"math"
	"slices"
	"sync"
	"time"
)

const (
	// retryRejected is how long background work leaves a rejected text alone.
	retryRejected = time.Hour
	forever       = time.Duration(math.MaxInt64)
)

// rejections are the texts that a model would not take. They are not saved,
// so that none outlasts a change to the service that cures it.
type rejections struct {
	mu     sync.Mutex
	spaces map[int64]map[Key]rejection
}

type rejection struct {
	reason string
	at     time.Time
}

func (r *rejections) add(space int64, key Key, reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.spaces == nil {
		r.spaces = map[int64]map[Key]rejection{}
	}
	if r.spaces[space] == nil {
		r.spaces[space] = map[Key]rejection{}
		slog.Warn("the embedding service rejects some texts, which are searched by words alone", "reason", reason)
	}
	r.spaces[space][key] = rejection{reason, time.Now()}
}

func (r *rejections) forget(space int64, keys []Key) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range keys {
		delete(r.spaces[space], key)
	}
}

// keepOnly forgets the texts that are no longer among those without a vector.
func (r *rejections) keepOnly(space int64, missing []int64) {
	sorted := slices.Sorted(slices.Values(missing))
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.spaces[space], func(key Key, _ rejection) bool {
		_, found := slices.BinarySearch(sorted, int64(key))
		return !found
	})
}

// within returns the reasons for the texts that were rejected less than age ago.
func (r *rejections) within(space int64, age time.Duration) map[Key]string {
	r.mu.Lock()
	defer r.mu.Unlock()
	reasons := map[Key]string{}
	for key, rejected := range r.spaces[space] {
		if time.Since(rejected.at) < age {
			reasons[key] = rejected.reason
		}
	}
	return reasons
}

func rejectedNote(count int, what string) string {
	return fmt.Sprintf("The embedding service rejected %d of the %s, which only words can find", count, what)
}
