// Package oauthtest is an authorization server on loopback, with the resource
// that it protects, for tests. It is as strict as the specifications allow.
package oauthtest

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"
)

// A Server protects a handler at /mcp. It approves every login at once, and each
// of its refresh tokens works one time.
type Server struct {
	*httptest.Server
	mu        sync.Mutex
	settings  Settings
	codes     map[string]url.Values // the authorization request, by code
	access    map[string]string     // scopes, by token
	refresh   map[string]string
	refreshes int
}

// Settings say how a server behaves.
type Settings struct {
	Resource     string // what its metadata calls it
	Issuer       string // what it says of itself when the browser returns
	Scope        string // what calls need
	Lifetime     int    // of an access token, in seconds
	ClientSecret string // if set, clients cannot register and must know this
	Refuse       bool   // the user says no
	Down         bool   // the token endpoint fails

	// The ways in which real providers depart from the specifications.
	Tenant         string // a path that the protected server adds to the provider's address
	MetadataAt     string // the one path that has the provider's metadata; the others answer with a web page
	MetadataIssuer string // what that metadata calls the provider
	SilentPKCE     bool   // it checks PKCE without saying so
	NoResource     bool   // it refuses a request that names a resource
	OnlineOnly     bool   // it gives a refresh token only for access_type=offline
}

// New starts a server that ends with the test.
func New(t testing.TB, protected http.Handler) *Server {
	s := &Server{codes: map[string]url.Values{}, access: map[string]string{}, refresh: map[string]string{}}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]http.HandlerFunc{
		"/metadata": s.describeResource, "/": s.describe,
		"/register": s.register, "/authorize": s.authorize, "/token": s.token,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			handle(w, r)
		})
	}
	for _, pattern := range []string{"/mcp", "/mcp/"} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if s.admit(w, r) {
				protected.ServeHTTP(w, r)
			}
		})
	}
	s.Server = httptest.NewServer(mux)
	t.Cleanup(s.Close)
	s.Change(func(settings *Settings) {
		*settings = Settings{Resource: s.URL + "/mcp", Issuer: s.URL, Scope: "read", Lifetime: 3600}
		settings.MetadataAt, settings.MetadataIssuer = "/.well-known/oauth-authorization-server", s.URL
	})
	return s
}

// Change alters the settings.
func (s *Server) Change(change func(*Settings)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.settings)
}

// Revoke ends all access tokens, and if asked all refresh tokens.
func (s *Server) Revoke(refreshTokens bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.access)
	if refreshTokens {
		clear(s.refresh)
	}
}

// Refreshes counts the attempts to use a refresh token.
func (s *Server) Refreshes() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.refreshes
}

func (s *Server) admit(w http.ResponseWriter, r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	scopes, known := s.access[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
	switch {
	case !known:
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer resource_metadata=%q, scope="read"`, s.URL+"/metadata"))
		w.WriteHeader(http.StatusUnauthorized)
	case !slices.Contains(strings.Fields(scopes), s.settings.Scope):
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer error="insufficient_scope", scope=%q`, s.settings.Scope))
		w.WriteHeader(http.StatusForbidden)
	default:
		return true
	}
	return false
}

func (s *Server) describeResource(w http.ResponseWriter, _ *http.Request) {
	providers := []string{s.URL + s.settings.Tenant}
	reply(w, http.StatusOK, map[string]any{"resource": s.settings.Resource, "authorization_servers": providers})
}

func (s *Server) describe(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != s.settings.MetadataAt {
		fmt.Fprintln(w, "<html>Welcome</html>")
		return
	}
	metadata := map[string]any{
		"issuer":                 s.settings.MetadataIssuer,
		"authorization_endpoint": s.URL + "/authorize", "token_endpoint": s.URL + "/token",
		"code_challenge_methods_supported": []string{"S256"}, "authorization_response_iss_parameter_supported": true,
		"token_endpoint_auth_methods_supported": []string{"client_secret_post", "none"},
	}
	if s.settings.SilentPKCE {
		delete(metadata, "code_challenge_methods_supported")
	}
	if s.settings.ClientSecret == "" {
		metadata["registration_endpoint"] = s.URL + "/register"
	}
	reply(w, http.StatusOK, metadata)
}

func (s *Server) register(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusCreated, map[string]any{"client_id": rand.Text(), "token_endpoint_auth_method": "none"})
}

func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	request := r.URL.Query()
	answer := url.Values{"state": {request.Get("state")}, "iss": {s.settings.Issuer}}
	switch {
	case s.settings.Refuse:
		answer.Set("error", "access_denied")
	case s.settings.NoResource && request.Has("resource"):
		answer.Set("error", "invalid_target")
	default:
		answer.Set("code", rand.Text())
		s.codes[answer.Get("code")] = request
	}
	http.Redirect(w, r, request.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	if s.settings.Down {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	var scopes string
	var valid bool
	offline, resource := true, s.settings.Resource
	if s.settings.NoResource {
		resource = ""
	}
	if used := r.FormValue("refresh_token"); r.FormValue("grant_type") == "refresh_token" {
		s.refreshes++
		scopes, valid = s.refresh[used]
		delete(s.refresh, used)
	} else {
		request := s.codes[r.FormValue("code")]
		delete(s.codes, r.FormValue("code"))
		scopes = request.Get("scope")
		valid = request.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) &&
			request.Get("resource") == resource
		offline = !s.settings.OnlineOnly || request.Get("access_type") == "offline"
	}
	if !valid || r.FormValue("resource") != resource || r.FormValue("client_secret") != s.settings.ClientSecret {
		reply(w, http.StatusBadRequest, map[string]any{"error": "invalid_grant"})
		return
	}
	access, refresh := rand.Text(), rand.Text()
	s.access[access], s.refresh[refresh] = scopes, scopes
	if !offline {
		refresh = ""
	}
	reply(w, http.StatusOK, map[string]any{
		"access_token":  access,
		"refresh_token": refresh,
		"token_type":    "Bearer",
		"expires_in":    s.settings.Lifetime,
	})
}

func reply(w http.ResponseWriter, status int, body map[string]any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, body)
}
