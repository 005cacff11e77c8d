package library

import (
	"fmt"
	"slices"
	"sync"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/policy"
)

// Scopes are a profile as a program writes it.
type Scopes struct{ Allow, Deny, Ask []string }

// with returns the scopes under which a caller runs who has some of its own.
func (s Scopes) with(own Scopes) Scopes {
	if own.Allow == nil {
		own.Allow = s.Allow
	}
	return Scopes{Allow: own.Allow, Deny: slices.Concat(s.Deny, own.Deny), Ask: slices.Concat(s.Ask, own.Ask)}
}

const maxProfiles = 1024

// profiles gives callers with equal scopes one profile, since a surface keeps a view for each.
type profiles struct {
	mu     sync.Mutex
	parsed map[string]*policy.Profile
	// served holds each operation that there has been, so that removing one makes no scope an error.
	served map[string]bool
}

func (p *profiles) learn(domains []*wicket.Domain) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.served == nil {
		p.served = map[string]bool{}
	}
	for _, domain := range domains {
		for _, op := range domain.Operations {
			p.served[domain.Name+"/"+op.Name] = true
		}
	}
}

func (p *profiles) of(scopes Scopes) (*policy.Profile, error) {
	key := fmt.Sprintf("%#v", scopes) // which tells a nil Allow from an empty one
	p.mu.Lock()
	defer p.mu.Unlock()
	if profile := p.parsed[key]; profile != nil {
		return profile, nil
	}
	profile, err := p.parse(scopes)
	if err != nil {
		return nil, err
	}
	if p.parsed == nil || len(p.parsed) == maxProfiles {
		p.parsed = map[string]*policy.Profile{}
	}
	p.parsed[key] = profile
	return profile, nil
}

// parse refuses a Deny or Ask that names nothing, since what it was meant for would be open.
// One for every domain, such as */delete_*, may be a precaution. It needs the lock.
func (p *profiles) parse(scopes Scopes) (*policy.Profile, error) {
	profile, err := policy.Parse(scopes.Allow, scopes.Deny, scopes.Ask)
	if err != nil {
		return nil, err
	}
	for _, scope := range slices.Concat(profile.Deny, profile.Ask) {
		if scope.Domain() != "*" && !p.hasServed(scope) {
			const message = "scope %q matches nothing, so it holds nothing back; write DOMAIN/NAME or */NAME"
			return nil, fmt.Errorf(message, scope)
		}
	}
	return profile, nil
}

func (p *profiles) hasServed(scope policy.Scope) bool {
	for id := range p.served {
		if scope.Names(id) {
			return true
		}
	}
	return false
}
