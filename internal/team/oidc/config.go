// Package oidc accepts the access tokens of a company's OpenID provider.
package oidc

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"wicket.example/wicket/internal/team/token"
)

// Config names a provider, and says what its users may do.
type Config struct {
	Issuer    string   `json:"issuer" jsonschema:"the provider's issuer URL, exactly as its tokens have it"`
	Audience  string   `json:"audience,omitzero" jsonschema:"what a token's aud must hold; http.url by default"`
	Scopes    []string `json:"scopes,omitzero" jsonschema:"the scopes that clients should ask the provider for"`
	NameClaim string   `json:"nameClaim,omitzero" jsonschema:"the claim that names a caller, which users must be unable to change; sub by default"`
	Rules     []Rule   `json:"rules" jsonschema:"the first rule that matches a token applies; a token that matches none is refused"`
}

// A Rule gives a profile and a workspace to the holders of a claim.
type Rule struct {
	Claim     string `json:"claim,omitzero" jsonschema:"a claim, such as groups, scope or realm_access.roles; without it the rule matches everyone"`
	Value     string `json:"value,omitzero" jsonschema:"what the claim must be or, if it is a list, hold"`
	Profile   string `json:"profile,omitzero" jsonschema:"the profile; by default everything is allowed"`
	Workspace string `json:"workspace,omitzero" jsonschema:"a workspace to share; by default each caller has its own"`
}

// Validate reports settings that are unsafe or admit nobody.
func (c Config) Validate() error {
	if issuer, err := url.Parse(c.Issuer); err != nil || !secure(issuer) {
		return fmt.Errorf("issuer: %q must be an https URL, or http on loopback", c.Issuer)
	}
	if len(c.Rules) == 0 {
		return errors.New(`rules: give at least one, such as {"claim": "groups", "value": "engineering"}`)
	}
	return nil
}

func secure(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname())
	loopback := address.IsLoopback() || u.Hostname() == "localhost"
	return u.Scheme == "https" && u.Host != "" || u.Scheme == "http" && loopback
}

// Validate reports a rule that would match other than as it seems to.
func (r Rule) Validate() error {
	if (r.Claim == "") != (r.Value == "") {
		return errors.New("give both claim and value, or neither")
	}
	if r.Workspace != "" {
		return token.CheckName(r.Workspace)
	}
	return nil
}

func (r Rule) matches(claims map[string]any) bool {
	if r.Claim == "" {
		return true
	}
	switch claim := lookUp(claims, r.Claim).(type) {
	case []any:
		return slices.Contains(claim, any(r.Value))
	case bool:
		return r.Value == fmt.Sprint(claim)
	case string:
		if r.Claim == "scope" || r.Claim == "scp" {
			return slices.Contains(strings.Fields(claim), r.Value)
		}
		return claim == r.Value
	}
	return false
}

// lookUp tries the whole name before its dotted parts, as a claim's name may be a URL.
func lookUp(claims map[string]any, name string) any {
	if claim, ok := claims[name]; ok {
		return claim
	}
	first, rest, _ := strings.Cut(name, ".")
	if nested, ok := claims[first].(map[string]any); ok {
		return lookUp(nested, rest)
	}
	return nil
}
