package policy

import (
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket"
)

// A Standing is how a client treats the calls of one tool.
type Standing string

// The standings.
const (
	Runs    Standing = "allow"  // nobody is asked
	Prompts Standing = "prompt" // the client asks its user
	ByHints Standing = "hints"  // the client asks unless the tool's hints call it harmless
	Pinned  Standing = "pin"    // the client asks about it by name, so it is a tool of its own and runs no other way
	Asks    Standing = "ask"    // Wicket asks, as for a profile's ask scope
	Denied  Standing = "deny"
)

// A Rule gives the operations in a scope a standing. A scope with an effect
// covers that effect and weaker ones.
type Rule struct {
	Scope    Scope
	Standing Standing
}

// ParseRules reads rules, each written as SCOPE=STANDING.
func ParseRules(texts []string) (Rules, error) {
	var rules Rules
	for _, text := range texts {
		sign := strings.LastIndexByte(text, '=')
		rule := Rule{Standing: Standing(text[sign+1:])}
		if sign <= 0 || !slices.Contains([]Standing{Runs, Prompts, ByHints, Pinned, Asks, Denied}, rule.Standing) {
			return nil, fmt.Errorf("rule %q: write SCOPE=allow, prompt, hints, pin, ask or deny", text)
		}
		if err := rule.Scope.UnmarshalText([]byte(text[:sign])); err != nil {
			return nil, err
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

// String writes a rule as [ParseRules] reads it.
func (r Rule) String() string { return r.Scope.String() + "=" + string(r.Standing) }

// Rules are a client's own permissions, restated over operations. The last
// rule that covers an operation counts, and one that none covers runs.
type Rules []Rule

// Of returns the standing of the operation id, which is domain/name.
func (r Rules) Of(id string, effect wicket.Effect) Standing {
	for _, rule := range slices.Backward(r) {
		if rule.Scope.allows(id, effect) {
			return rule.Standing
		}
	}
	return Runs
}

// Prompts reports whether the client asks its user about an operation that has no hints but its effect.
func (r Rules) Prompts(id string, effect wicket.Effect) bool {
	standing := r.Of(id, effect)
	return standing == Prompts || standing == Pinned || standing == ByHints && effect != wicket.Read
}

// Has reports whether a rule gives one of the standings.
func (r Rules) Has(standings ...Standing) bool {
	return slices.ContainsFunc(r, func(rule Rule) bool { return slices.Contains(standings, rule.Standing) })
}

// Names reports whether a rule is for this very domain.
func (r Rules) Names(domain string) bool {
	return slices.ContainsFunc(r, func(rule Rule) bool { return rule.Scope.Domain() == domain })
}

// Settles reports whether a rule covers all of this very domain.
func (r Rules) Settles(domain string) bool {
	return slices.ContainsFunc(r, func(rule Rule) bool { return rule.Scope == ToolScope(domain, "*") })
}

// ForChanges returns the rules that can cover more than reads.
func (r Rules) ForChanges() Rules {
	return slices.DeleteFunc(slices.Clone(r), func(rule Rule) bool {
		return rule.Scope.bounded && rule.Scope.effect == wicket.Read
	})
}

// deniesAll reports whether nothing in a domain can run, whatever it comes to hold.
func (r Rules) deniesAll(domain string) bool {
	for _, rule := range slices.Backward(r) {
		domainGlob, name, _ := strings.Cut(rule.Scope.glob, "/")
		switch {
		case !Match(domainGlob, domain):
		case rule.Standing != Denied:
			return false
		case name == "*" && !rule.Scope.bounded:
			return true
		}
	}
	return false
}

// Everything returns the scope of all operations.
func Everything() Scope { return ToolScope("*", "*") }

// With returns the profile, which may be nil, narrowed by a client's rules.
func (p *Profile) With(rules Rules) *Profile {
	if len(rules) == 0 {
		return p
	}
	narrowed := Profile{}
	if p != nil {
		narrowed = *p
	}
	// What remains starts with a rule for everything, so that Has tells what can happen.
	narrowed.rules = Rules{{Scope: Everything(), Standing: Runs}}
	for _, rule := range rules {
		if rule.Scope == Everything() {
			narrowed.rules = nil
		}
		narrowed.rules = append(narrowed.rules, rule)
	}
	return &narrowed
}

// Rules returns what [Profile.With] added.
func (p *Profile) Rules() Rules {
	if p == nil {
		return nil
	}
	return p.rules
}
