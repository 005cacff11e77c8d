package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/team/oidc"
	"wicket.example/wicket/internal/team/token"
)

const metadataPath = "/.well-known/oauth-protected-resource"

// A refusal is why a request does not reach MCP.
type refusal struct {
	status  int
	message string
	cause   error // for the log only
}

// A sender is who a request comes from.
type sender struct {
	session dispatch.Session
	profile *policy.Profile // the session's, when it was authenticated
	token   token.Token
}

// hasRightsOf reports whether two senders are one caller with the same scopes.
func (s sender) hasRightsOf(other sender) bool {
	return s.session.Key() == other.session.Key() && reflect.DeepEqual(s.profile, other.profile)
}

// authenticate finds who sent the value of an Authorization header.
func (s *Server) authenticate(ctx context.Context, cfg *settings, authorization string) (sender, *refusal) {
	if s.options.NoAuth {
		session := dispatch.Local(policy.Named(s.options.Profile, nil))
		return sender{session: session, profile: cfg.profiles[s.options.Profile]}, nil
	}
	scheme, secret, _ := strings.Cut(authorization, " ")
	secret = strings.TrimSpace(secret)
	if !strings.EqualFold(scheme, "Bearer") || secret == "" {
		const message = "send the header Authorization: Bearer TOKEN; wicket token create NAME makes a token"
		return sender{}, &refusal{status: http.StatusUnauthorized, message: message}
	}
	holder, err := s.holderOf(ctx, cfg, secret)
	switch {
	case errors.Is(err, token.ErrInvalid), errors.Is(err, oidc.ErrInvalid):
		return sender{}, &refusal{status: http.StatusUnauthorized, message: err.Error()}
	case errors.Is(err, oidc.ErrNoRule):
		return sender{}, &refusal{status: http.StatusForbidden, message: err.Error()}
	case err != nil:
		const message = "tokens cannot be checked now; try again shortly"
		return sender{}, &refusal{status: http.StatusServiceUnavailable, message: message, cause: err}
	}
	// A profile that is gone, or is not the one being served, must not widen to another.
	name := cmp.Or(holder.Profile, s.options.Profile)
	profile, known := cfg.profile(name)
	if !known || s.options.Profile != "" && name != s.options.Profile {
		message := fmt.Sprintf("this server does not offer the token's profile, %q", name)
		return sender{}, &refusal{status: http.StatusForbidden, message: message}
	}
	// An OpenID user's tokens have no id, so that the user stays the same caller when one is renewed.
	key := holder.Name + "\x00" + holder.Workspace + "\x00" + holder.ID()
	session := dispatch.Session{
		Caller:    holder.Name,
		Workspace: holder.Workspace,
		Holder:    key,
		Since:     holder.Created,
		Grant:     policy.Named(name, nil),
	}
	return sender{session, profile, holder}, nil
}

func (s *Server) holderOf(ctx context.Context, cfg *settings, secret string) (token.Token, error) {
	if strings.HasPrefix(secret, token.Prefix) {
		return s.tokens.Verify(secret)
	}
	if cfg.oidc == nil {
		return token.Token{}, token.ErrInvalid
	}
	identity, err := cfg.oidc.Verify(ctx, secret)
	return token.Token{Name: identity.Name, Workspace: identity.Workspace, Profile: identity.Profile}, err
}

// challenge is the WWW-Authenticate header of RFC 6750, which leads a client to
// the provider through the metadata of RFC 9728.
func (s *settings) challenge(sentToken bool) string {
	challenge := `Bearer realm="wicket"`
	if sentToken {
		challenge += `, error="invalid_token"`
	}
	if s.OIDC == nil {
		return challenge
	}
	metadata := s.publicURL()
	metadata.Path = metadataPath + strings.TrimSuffix(metadata.Path, "/")
	challenge += fmt.Sprintf(", resource_metadata=%q", metadata)
	if len(s.OIDC.Scopes) > 0 {
		challenge += fmt.Sprintf(", scope=%q", strings.Join(s.OIDC.Scopes, " "))
	}
	return challenge
}

func (s *settings) serveMetadata(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Access-Control-Allow-Origin", "*")
	_ = json.MarshalWrite(w, struct { // there is nobody left to tell of a failure
		Resource string   `json:"resource"`
		Name     string   `json:"resource_name"`
		Servers  []string `json:"authorization_servers"`
		Methods  []string `json:"bearer_methods_supported"`
		Scopes   []string `json:"scopes_supported,omitempty"`
	}{s.URL, "Wicket", []string{s.OIDC.Issuer}, []string{"header"}, s.OIDC.Scopes})
}
