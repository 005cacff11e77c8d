package oidc_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"maps"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"wicket.example/wicket/internal/team/oidc"
)

const resource = "https://wicket.example.com/mcp"

type claims = map[string]any

// startProvider returns a provider, and a function that signs a good token with some claims changed.
func startProvider(t *testing.T) (*httptest.Server, func(claims) string) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	provider := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "k", Algorithm: "RS256"}}}
	server := httptest.NewServer(provider)
	t.Cleanup(server.Close)
	provider.SetIssuer(server.URL)
	return server, func(changed claims) string {
		all := claims{"iss": server.URL, "aud": resource, "sub": "ann", "exp": time.Now().Add(time.Hour).Unix()}
		maps.Copy(all, changed)
		text, _ := json.Marshal(all)
		return oidctest.SignIDToken(key, "k", "RS256", string(text))
	}
}

func TestTheFirstRuleThatMatchesApplies(t *testing.T) {
	provider, sign := startProvider(t)
	verifier := oidc.NewVerifier(oidc.Config{Issuer: provider.URL, Rules: []oidc.Rule{
		{Claim: "groups", Value: "admins", Profile: "admin", Workspace: "team"},
		{Claim: "realm.role", Value: "editor", Profile: "edit"},
		{Claim: "scope", Value: "read", Profile: "read"},
		{Claim: "https://example.com/staff", Value: "true", Profile: "staff"},
	}}, resource)
	for want, held := range map[string]claims{
		"admin in team":     {"groups": []string{"x", "admins"}, "scope": "read"},
		"edit in oidc:ann":  {"realm": claims{"role": "editor"}},
		"read in oidc:ann":  {"scope": "openid read"},
		"staff in oidc:ann": {"https://example.com/staff": true},
	} {
		identity, err := verifier.Verify(t.Context(), sign(held))
		if err != nil || identity.Name != "oidc:ann" || identity.Profile+" in "+identity.Workspace != want {
			t.Errorf("want %s, got %+v, %v", want, identity, err)
		}
	}
	_, err := verifier.Verify(t.Context(), sign(claims{"scope": "reader", "groups": "admins x"}))
	if !errors.Is(err, oidc.ErrNoRule) {
		t.Errorf("a near match: got %v", err)
	}
}

func TestABadTokenIsInvalid(t *testing.T) {
	provider, sign := startProvider(t)
	_, signElsewhere := startProvider(t)
	verifier := oidc.NewVerifier(oidc.Config{Issuer: provider.URL, NameClaim: "email", Rules: []oidc.Rule{{}}}, resource)
	const email = "ann@example.com"
	if _, err := verifier.Verify(t.Context(), sign(claims{"email": email})); err != nil {
		t.Fatal(err)
	}
	for what, token := range map[string]string{
		"expired":                      sign(claims{"email": email, "exp": 1}),
		"another audience":             sign(claims{"email": email, "aud": "other"}),
		"another key":                  signElsewhere(claims{"email": email, "iss": provider.URL}),
		"no name":                      sign(nil),
		"unverified name":              sign(claims{"email": email, "email_verified": false}),
		"unverified name, in a string": sign(claims{"email": email, "email_verified": "false"}),
		"too long":                     strings.Repeat("a", 1<<20),
	} {
		if _, err := verifier.Verify(t.Context(), token); !errors.Is(err, oidc.ErrInvalid) {
			t.Errorf("%s: got %v", what, err)
		}
	}
}

func TestAProviderThatIsDownIsNotTheTokensFault(t *testing.T) {
	provider, sign := startProvider(t)
	verifier := oidc.NewVerifier(oidc.Config{Issuer: provider.URL, Rules: []oidc.Rule{{}}}, resource)
	provider.Close()
	if _, err := verifier.Verify(t.Context(), sign(nil)); err == nil || errors.Is(err, oidc.ErrInvalid) {
		t.Errorf("got %v", err)
	}
}

func TestUnsafeSettingsAreRefused(t *testing.T) {
	everyone := []oidc.Rule{{}}
	for _, c := range []struct {
		setting interface{ Validate() error }
		sound   bool
	}{
		{oidc.Config{Issuer: "https://id.example.com", Rules: everyone}, true},
		{oidc.Config{Issuer: "http://localhost:8080", Rules: everyone}, true},
		{oidc.Config{Issuer: "http://id.example.com", Rules: everyone}, false},
		{oidc.Config{Issuer: "https://id.example.com"}, false},
		{oidc.Rule{Claim: "groups", Value: "admins", Workspace: "team"}, true},
		{oidc.Rule{Claim: "groups"}, false},
		{oidc.Rule{Workspace: "../team"}, false},
	} {
		if err := c.setting.Validate(); (err == nil) != c.sound {
			t.Errorf("%+v: got %v", c.setting, err)
		}
	}
}
