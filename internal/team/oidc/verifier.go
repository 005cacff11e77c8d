package oidc

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	provider "github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/time/rate"
)

const (
	maxToken = 32 << 10
	// maxRemembered bounds the tokens whose signature need not be checked again.
	maxRemembered = 10_000
	// keyLifetime is how long a key that the provider has withdrawn can go on working.
	keyLifetime = 15 * time.Minute
	retryPause  = time.Second
)

// The reasons for which a token is refused. Any other error is the provider's.
var (
	ErrInvalid = errors.New("the token is not valid")
	ErrNoRule  = errors.New("no rule admits this token's claims")
)

// An Identity is what a token stands for.
type Identity struct {
	// Name starts with "oidc:", which no issued token's name can.
	Name      string
	Workspace string
	Profile   string
	until     time.Time
}

// A Verifier checks tokens. It first contacts the provider when it meets one.
type Verifier struct {
	config Config
	client *http.Client

	discovery  sync.Mutex
	keys       *provider.IDTokenVerifier
	failure    error
	rediscover time.Time

	mu         sync.RWMutex
	remembered map[[sha256.Size]byte]Identity
}

// NewVerifier returns a verifier for the server at the given public URL.
func NewVerifier(cfg Config, resource string) *Verifier {
	cfg.Audience = cmp.Or(cfg.Audience, resource)
	return &Verifier{
		config:     cfg,
		client:     &http.Client{Timeout: 10 * time.Second, Transport: paced{rate.NewLimiter(2, 10)}},
		remembered: map[[sha256.Size]byte]Identity{},
	}
}

// Verify checks a token's signature, issuer, audience and expiry, and applies the rules.
func (v *Verifier) Verify(ctx context.Context, raw string) (Identity, error) {
	if len(raw) > maxToken {
		return Identity{}, ErrInvalid
	}
	key := sha256.Sum256([]byte(raw))
	v.mu.RLock()
	identity := v.remembered[key]
	v.mu.RUnlock()
	if time.Now().Before(identity.until) {
		return identity, nil
	}
	identity, err := v.check(ctx, raw)
	if err != nil {
		return Identity{}, err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.remembered) >= maxRemembered {
		clear(v.remembered)
	}
	v.remembered[key] = identity
	return identity, nil
}

func (v *Verifier) check(ctx context.Context, raw string) (Identity, error) {
	keys, err := v.discover()
	if err != nil {
		return Identity{}, err
	}
	verified, err := keys.Verify(ctx, raw)
	// The library keeps only the text of this error.
	if err != nil && strings.HasPrefix(err.Error(), "failed to verify signature: fetching keys") {
		return Identity{}, fmt.Errorf("reaching the OpenID provider: %.300w", err)
	}
	if err != nil {
		return Identity{}, fmt.Errorf("%w: %.200w", ErrInvalid, err)
	}
	var claims map[string]any
	if err := verified.Claims(&claims); err != nil {
		return Identity{}, ErrInvalid
	}
	nameClaim := cmp.Or(v.config.NameClaim, "sub")
	name, _ := lookUp(claims, nameClaim).(string)
	// Some providers write this claim as a string.
	unverified := nameClaim == "email" && fmt.Sprint(claims["email_verified"]) == "false"
	if name == "" || len(name) > 250 || unverified {
		return Identity{}, fmt.Errorf("%w: it has no usable %q claim", ErrInvalid, nameClaim)
	}
	i := slices.IndexFunc(v.config.Rules, func(r Rule) bool { return r.matches(claims) })
	if i < 0 {
		return Identity{}, ErrNoRule
	}
	name = "oidc:" + name
	rule := v.config.Rules[i]
	until := time.Now().Add(min(time.Until(verified.Expiry), time.Minute))
	return Identity{Name: name, Workspace: cmp.Or(rule.Workspace, name), Profile: rule.Profile, until: until}, nil
}

// discover returns the provider's keys. While the provider is down, the last
// known ones stay in use.
func (v *Verifier) discover() (*provider.IDTokenVerifier, error) {
	v.discovery.Lock()
	defer v.discovery.Unlock()
	if time.Now().After(v.rediscover) {
		found, err := provider.NewProvider(provider.ClientContext(context.Background(), v.client), v.config.Issuer)
		v.rediscover = time.Now().Add(keyLifetime)
		switch {
		case err == nil:
			v.keys = found.Verifier(&provider.Config{ClientID: v.config.Audience})
			v.failure = nil
		case v.keys == nil:
			v.rediscover = time.Now().Add(retryPause)
			v.failure = fmt.Errorf("reaching the OpenID provider: %.300w", err)
		}
	}
	return v.keys, v.failure
}

// paced keeps forged tokens, each of which asks for the keys again, from
// flooding the provider.
type paced struct{ pace *rate.Limiter }

func (p paced) RoundTrip(r *http.Request) (*http.Response, error) {
	if !secure(r.URL) {
		return nil, errors.New("keys are fetched only over https")
	}
	if err := p.pace.Wait(r.Context()); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(r)
}
