package graph

import (
	"cmp"
	"strings"
)

// appendBrokenRules evaluates either the wide rules of v's schema or the others.
func (v Value) appendBrokenRules(faults []Fault, wide bool) []Fault {
	for _, rule := range v.schema.Rules {
		if rule.Wide != wide {
			continue
		}
		scope := &ruleScope{v: v}
		switch holds, err := rule.Holds(scope); {
		case err != nil && scope.missed:
		case err != nil:
			fault := v.Errorf(rule.ID, "the rule cannot be evaluated: %v", err)
			faults = append(faults, fault.WithHint("repair its check in the pack: %s", rule.Check))
		case !holds:
			fault := v.Errorf(rule.ID, "%s", v.fill(rule.Message))
			fault.Severity = Severity(rule.Severity)
			fault.Hint = v.fill(rule.Hint)
			fault.OfPack = true
			faults = append(faults, fault)
		}
	}
	return faults
}

// fill replaces each {path} in a rule's message by the scalar there, and {.} by the value itself.
func (v Value) fill(template string) string {
	before, rest, _ := strings.Cut(template, "{")
	path, after, ok := strings.Cut(rest, "}")
	if !ok {
		return template
	}
	at := v
	if path != "." {
		at = v.Get(Steps(path)...)
	}
	return before + cmp.Or(at.String(), v.Follow(path).String(), "{"+path+"}") + v.fill(after)
}

// A ruleScope is a [contract.Scope].
type ruleScope struct {
	v      Value
	missed bool // a path led nowhere, which has its own fault if it is one
}

func (s *ruleScope) Self() any    { return s.v.native() }
func (s *ruleScope) Element() any { return s.v.owner.native() }

func (s *ruleScope) Follow(path string) any {
	v := s.v.Follow(path)
	if v.isReference() {
		v = v.Target()
	}
	s.missed = s.missed || !v.Exists()
	return v.native()
}

func (s *ruleScope) Users() []any {
	var users []any
	var last *Element
	for _, ref := range s.v.owner.Users() {
		if from := ref.From.owner; from != last && ref.To.Within(s.v) {
			users = append(users, from.native())
			last = from
		}
	}
	return users
}

func (s *ruleScope) All(kind string) []any { return s.v.owner.model.nativeValues()[kind] }

func (m *Model) findNativeValues() map[string][]any {
	nativeValues := map[string][]any{}
	for _, e := range m.Elements() {
		nativeValues[e.Kind.Name] = append(nativeValues[e.Kind.Name], e.native())
	}
	return nativeValues
}
