package token

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"wicket.example/wicket/internal/storage/db"
)

const (
	// maxAge is how long a revoked token can go on working.
	maxAge = 2 * time.Second
	// minAge spaces out the readings that a stream of wrong tokens causes.
	minAge      = 20 * time.Millisecond
	readTimeout = 4 * time.Second
)

// ErrInvalid says that a token was never issued, has been revoked or has expired.
var ErrInvalid = errors.New("the token is unknown, revoked or expired")

// A Verifier checks secrets against a recent reading of all tokens.
type Verifier struct {
	store   *db.Store
	latest  atomic.Pointer[reading]
	reading sync.Mutex
}

type reading struct {
	began, ended time.Time
	byHash       map[string]Token
	err          error
}

// NewVerifier returns a verifier. It does no I/O.
func NewVerifier(store *db.Store) *Verifier {
	v := &Verifier{store: store}
	v.latest.Store(new(reading))
	return v
}

// Verify returns a secret's token. A new token works at once. While the store
// cannot be read, no token works, and the error is not [ErrInvalid].
func (v *Verifier) Verify(secret string) (Token, error) {
	hash := hashOf(secret)
	now := time.Now()
	r := v.latest.Load()
	if _, known := r.byHash[string(hash[:])]; !known {
		r = v.read(now, now)
	} else if now.Sub(r.began) > maxAge {
		r = v.read(now.Add(-maxAge), now)
	}
	return r.check(r.byHash[string(hash[:])], now)
}

// Recheck is Verify for a token that has passed it before.
func (v *Verifier) Recheck(t Token) error {
	now := time.Now()
	r := v.read(now.Add(-maxAge/2), now)
	_, err := r.check(r.byHash[t.hash], now)
	return err
}

// check passes a token of this reading that has not expired. The zero token, which an unknown hash gives, has.
func (r *reading) check(t Token, now time.Time) (Token, error) {
	switch {
	case r.err != nil:
		return Token{}, r.err
	case !now.Before(t.Expires):
		return Token{}, ErrInvalid
	}
	return t, nil
}

// read returns a reading that began after the given time, or that failed while
// the caller waited. Callers who wait together share one.
func (v *Verifier) read(after, asked time.Time) *reading {
	v.reading.Lock()
	defer v.reading.Unlock()
	r := v.latest.Load()
	if r.began.After(after) || r.err != nil && r.ended.After(asked) {
		return r
	}
	time.Sleep(time.Until(r.began.Add(minAge)))
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	r = &reading{began: time.Now(), byHash: map[string]Token{}}
	var tokens []Token
	tokens, r.err = List(ctx, v.store)
	if r.err == nil {
		for _, t := range tokens {
			r.byHash[t.hash] = t
		}
	}
	r.ended = time.Now()
	v.latest.Store(r)
	return r
}
