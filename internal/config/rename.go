package config

import (
	"maps"
	"slices"
	"strings"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/gate/policy"
)

// followRenames lets the rest of the config name a server by its key, where that
// is not fit to be a domain's name. A deny scope would otherwise match nothing.
func (c *Config) followRenames(entries []*clients.Entry) {
	// The longest first, since one key can be the start of another.
	longestFirst := func(a, b *clients.Entry) int { return len(b.Node.Key) - len(a.Node.Key) }
	for _, e := range slices.SortedFunc(slices.Values(entries), longestFirst) {
		if e.Name != e.Node.Key {
			c.rename(func(text string) string { return replaceDomain(text, e.Node.Key, e.Name) })
		}
	}
}

// replaceDomain returns a name or scope with another domain, if its domain is from.
func replaceDomain(text, from, to string) string {
	if len(text) < len(from) || !strings.EqualFold(text[:len(from)], from) {
		return text
	}
	if rest := text[len(from):]; rest == "" || rest[0] == '/' || rest[0] == ':' {
		return to + rest
	}
	return text
}

func (c *Config) rename(renamed func(string) string) {
	renameKeys(c.Expose, renamed)
	renameKeys(c.Tools, renamed)
	for i, pin := range c.Pin {
		c.Pin[i] = renamed(pin)
	}
	var lists [][]policy.Scope
	for _, group := range c.Facades {
		lists = append(lists, group.Tools)
	}
	for _, profile := range c.Profiles {
		lists = append(lists, profile.Allow, profile.Deny, profile.Ask)
	}
	for _, scopes := range lists {
		for i := range scopes {
			// A valid scope with a valid domain name in front stays valid.
			text, _ := scopes[i].MarshalText()
			_ = scopes[i].UnmarshalText([]byte(renamed(string(text))))
		}
	}
}

func renameKeys[V any](m map[string]V, renamed func(string) string) {
	for key, value := range maps.Clone(m) {
		delete(m, key)
		m[renamed(key)] = value
	}
}
