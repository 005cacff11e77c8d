// Package policy decides what a caller may run.
package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket"
)

// A Profile is a set of scopes. Deny wins, and a nil Allow allows everything.
type Profile struct {
	Allow []Scope `json:"allow,omitzero" jsonschema:"what may run, as GLOB[:EFFECT] over domain/name; everything by default"`
	Deny  []Scope `json:"deny,omitzero" jsonschema:"what is hidden and refused; it wins over allow"`
	Ask   []Scope `json:"ask,omitzero" jsonschema:"what a person must approve for each call"`

	rules Rules
}

// Parse returns the profile of three lists of scopes.
func Parse(allow, deny, ask []string) (*Profile, error) {
	var errs []error
	parse := func(texts []string) []Scope {
		if texts == nil {
			return nil
		}
		scopes := make([]Scope, len(texts))
		for i, text := range texts {
			errs = append(errs, scopes[i].UnmarshalText([]byte(text)))
		}
		return scopes
	}
	profile := &Profile{Allow: parse(allow), Deny: parse(deny), Ask: parse(ask)}
	return profile, errors.Join(errs...)
}

// A Decision is what a profile says of one operation.
type Decision int

// The decisions.
const (
	Deny Decision = iota
	Ask
	Allow
)

// Decide rules on the operation id, which is domain/name.
func (p *Profile) Decide(id string, effect wicket.Effect) Decision {
	if p == nil {
		return Allow
	}
	switch {
	case p.rules.Of(id, effect) == Denied, p.Forbids(id, effect), !p.allows(id, effect):
		return Deny
	case p.Asks(id, effect):
		return Ask
	}
	return Allow
}

func (p *Profile) allows(id string, effect wicket.Effect) bool {
	return p.Allow == nil || slices.ContainsFunc(p.Allow, func(s Scope) bool { return s.allows(id, effect) })
}

// Forbids reports whether a deny scope covers an operation.
func (p *Profile) Forbids(id string, effect wicket.Effect) bool {
	return p != nil && restricts(p.Deny, id, effect)
}

// Asks reports whether an ask scope or rule covers an operation.
func (p *Profile) Asks(id string, effect wicket.Effect) bool {
	return p != nil && (p.rules.Of(id, effect) == Asks || restricts(p.Ask, id, effect))
}

// MayReach reports whether the profile could allow anything in a domain whose
// operations are not known.
func (p *Profile) MayReach(domain string) bool {
	if p == nil {
		return true
	}
	if p.rules.deniesAll(domain) {
		return false
	}
	for _, s := range p.Deny {
		domainGlob, name, _ := strings.Cut(s.glob, "/")
		coversReads := !s.bounded || s.effect == wicket.Read
		if name == "*" && Match(domainGlob, domain) && coversReads {
			return false
		}
	}
	return p.Allow == nil || slices.ContainsFunc(p.Allow, func(s Scope) bool { return Match(s.Domain(), domain) })
}

// allows matches the domain apart from the name, lest "*docs" allow every server's resources in a folder docs.
func (s Scope) allows(id string, effect wicket.Effect) bool {
	domain, name, _ := strings.Cut(id, "/")
	domainGlob, nameGlob, _ := strings.Cut(s.glob, "/")
	return (!s.bounded || effect <= s.effect) && Match(domainGlob, domain) && Match(nameGlob, name)
}

// restricts reports whether a deny or ask scope covers an operation. Its effect counts for stronger ones too.
func restricts(scopes []Scope, id string, effect wicket.Effect) bool {
	return slices.ContainsFunc(scopes, func(s Scope) bool { return (!s.bounded || effect >= s.effect) && s.Names(id) })
}

// A Scope is GLOB[:EFFECT] over domain/name. A glob with no slash names whole domains.
type Scope struct {
	glob    string
	effect  wicket.Effect
	bounded bool // whether an effect was given
}

// UnmarshalText reads a scope. A misspelt effect is an error: left as part of
// the glob, it would make a deny scope match nothing.
func (s *Scope) UnmarshalText(text []byte) error {
	*s = Scope{glob: strings.TrimSpace(string(text))}
	if i := strings.LastIndexByte(s.glob, ':'); i >= 0 && !strings.ContainsAny(s.glob[i:], "/*") {
		if err := s.effect.UnmarshalText([]byte(s.glob[i+1:])); err != nil {
			return fmt.Errorf("scope %q: %w; write ? for a colon in a name", text, err)
		}
		s.glob = s.glob[:i]
		s.bounded = true
	}
	if !strings.Contains(s.glob, "/") {
		s.glob += "/*"
	}
	if strings.HasPrefix(s.glob, "/") || strings.ContainsAny(s.glob, "[]{}") {
		return fmt.Errorf("scope %q: write DOMAIN/NAME[:EFFECT], with * and ? as the only wildcards", text)
	}
	return nil
}

// MarshalText writes a scope as UnmarshalText reads it.
func (s Scope) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

func (s Scope) String() string {
	if s.bounded {
		return s.glob + ":" + s.effect.String()
	}
	return s.glob
}

// Names reports whether the scope's glob fits the operation id, whatever its effect.
func (s Scope) Names(id string) bool { return Match(s.glob, id) }

// Domain returns the part of the glob that names domains.
func (s Scope) Domain() string {
	domain, _, _ := strings.Cut(s.glob, "/")
	return domain
}

// ToolScope returns the scope of a server's tool, or of those that fit a glob.
// A character that a scope cannot hold matches any.
func ToolScope(server, tool string) Scope {
	plain := strings.NewReplacer(":", "?", "[", "?", "]", "?", "{", "?", "}", "?")
	return Scope{glob: server + "/" + plain.Replace(tool)}
}

// UpTo returns the scope with an effect.
func (s Scope) UpTo(effect wicket.Effect) Scope {
	s.effect = effect
	s.bounded = true
	return s
}
