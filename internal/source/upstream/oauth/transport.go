package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"wicket.example/wicket/internal/mcp/header"
	"wicket.example/wicket/internal/source/upstream"
)

// requestTimeout limits one request to an authorization server.
const requestTimeout = 30 * time.Second

// A LoginError says that a server cannot be used until the user logs in.
type LoginError struct {
	Server string
	reason string
}

func (e *LoginError) Error() string {
	name := e.Server
	if strings.ContainsAny(name, " '\"$&;|<>()`") {
		name = strconv.Quote(name)
	}
	return fmt.Sprintf("%s; the user must run `wicket login %s` in a terminal", e.reason, name)
}

// Unwrap marks the error as one that a login would cure.
func (e *LoginError) Unwrap() error { return upstream.ErrLogin }

// Transport returns what gives a server's requests the token that [Login] saved
// in dataDir. A server with an Authorization header of its own is left alone.
func Transport(dataDir string) func(upstream.Config, http.RoundTripper) http.RoundTripper {
	return func(server upstream.Config, base http.RoundTripper) http.RoundTripper {
		if hasAuthorization(server) {
			return base
		}
		return &transport{server: server, store: storeOf(dataDir, server), base: base}
	}
}

func hasAuthorization(server upstream.Config) bool {
	for name := range server.Headers {
		if strings.EqualFold(name, "Authorization") {
			return true
		}
	}
	return false
}

type transport struct {
	server upstream.Config
	store  store
	base   http.RoundTripper
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	// A redirect, or an old server's message endpoint, may lead elsewhere.
	if origin(req.URL.String()) != origin(t.server.URL) {
		return t.base.RoundTrip(req)
	}
	current, renewed, err := t.current(req.Context())
	if err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, upstream.NotRun(err)
	}
	resp, err := t.send(req, current)
	// A request that is refused with 401 did nothing, so it is safe to repeat.
	mayRenew := current.Access != "" && !renewed
	mayRepeat := req.Body == nil || req.GetBody != nil
	if err == nil && resp.StatusCode == http.StatusUnauthorized && mayRenew && mayRepeat {
		resp, err = t.resend(req, resp, current)
	}
	if err != nil {
		return nil, err
	}
	return t.check(req, resp, current.Access != "")
}

// current returns the token to send, renewed if it is about to expire.
func (t *transport) current(ctx context.Context) (_ token, renewed bool, err error) {
	r, err := t.store.read(ctx)
	if err != nil || r.Token.Refresh == "" || r.Token.Renew.IsZero() || time.Now().Before(r.Token.Renew) {
		return r.Token, false, err
	}
	fresh, err := t.renew(ctx, r.Token)
	return fresh, true, err
}

func (t *transport) send(req *http.Request, with token) (*http.Response, error) {
	if with.Access != "" {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+with.Access)
	}
	return t.base.RoundTrip(req)
}

// resend repeats a request with a newer token, or returns its refusal if there is none.
func (t *transport) resend(req *http.Request, refusal *http.Response, stale token) (*http.Response, error) {
	fresh, err := t.renew(req.Context(), stale)
	if err == nil && fresh.Access == stale.Access {
		return refusal, nil
	}
	refusal.Body.Close()
	if err != nil {
		return nil, upstream.NotRun(err)
	}
	if req.GetBody != nil {
		req = req.Clone(req.Context())
		if req.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	return t.send(req, fresh)
}

// check turns a refusal that a login can cure into a [LoginError].
func (t *transport) check(req *http.Request, resp *http.Response, loggedIn bool) (*http.Response, error) {
	challenge := resp.Header.Values("WWW-Authenticate")
	var reason string
	switch {
	case len(challenge) == 0 && req.Header.Get(header.Session) != "":
		return resp, nil // some servers say 401 for a session that they have forgotten; opening a new one will tell
	case resp.StatusCode == http.StatusUnauthorized && loggedIn:
		reason = "the server no longer accepts the saved login (HTTP 401)"
	case resp.StatusCode == http.StatusUnauthorized && t.server.HeadersHelper != "":
		reason = `the server refuses what its "headersHelper" prints, or else wants a login too (HTTP 401)`
	case resp.StatusCode == http.StatusUnauthorized && len(challenge) == 0:
		reason = `the server wants a key in its "headers", or else a login (HTTP 401)`
	case resp.StatusCode == http.StatusUnauthorized:
		reason = "the server needs a login (HTTP 401)"
	case resp.StatusCode == http.StatusForbidden && parameter(challenge, "error") == "insufficient_scope":
		reason = "the saved login does not cover this call (HTTP 403)"
	default:
		return resp, nil
	}
	resp.Body.Close()
	// If this fails, the login asks the server for a challenge instead.
	_ = t.store.update(req.Context(), func(r *record) error {
		r.Challenge = challenge
		return nil
	})
	return nil, upstream.NotRun(&LoginError{Server: t.server.Name, reason: reason})
}

// renew returns a newer token than stale if one can be had. A refresh token may
// work only once, so one process uses it while the others wait and take its result.
func (t *transport) renew(ctx context.Context, stale token) (fresh token, err error) {
	err = t.store.update(ctx, func(r *record) error {
		fresh = r.Token
		if fresh.Access != stale.Access || !fresh.Renew.Equal(stale.Renew) || fresh.Refresh == "" {
			return nil
		}
		// Giving up halfway would lose the token's successor.
		issued, err := r.Grant.refresh(context.WithoutCancel(ctx), r.Token.Refresh, t.base)
		refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
		switch {
		case err == nil:
			r.Token = tokenOf(issued)
			fresh = r.Token
			return nil
		case !refused:
			return fmt.Errorf("renewing the login: %w", err)
		case refusal.ErrorCode == "invalid_grant":
			r.Token = token{}
		case refusal.Response.StatusCode >= 500 || refusal.Response.StatusCode == http.StatusTooManyRequests:
			return fmt.Errorf("renewing the login: the authorization server answered %s; try again later",
				refusal.Response.Status)
		}
		return &LoginError{Server: t.server.Name, reason: "the saved login has expired"}
	})
	return fresh, err
}

// refresh uses the client-credentials request with another grant type, since
// the library's own refresh cannot name the resource (RFC 8707).
func (g grant) refresh(ctx context.Context, refreshToken string, base http.RoundTripper) (*oauth2.Token, error) {
	request := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, AuthStyle: g.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {refreshToken}},
	}
	if g.Resource != "" {
		request.EndpointParams.Set("resource", g.Resource)
	}
	client := &http.Client{Transport: base, Timeout: requestTimeout, CheckRedirect: sameOrigin}
	return request.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
}

// sameOrigin follows no redirect that would take credentials to another server.
func sameOrigin(req *http.Request, via []*http.Request) error {
	if len(via) >= 10 || origin(req.URL.String()) != origin(via[0].URL.String()) {
		return http.ErrUseLastResponse
	}
	return nil
}

func origin(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Scheme + "://" + u.Host
}

// parameter returns a parameter of WWW-Authenticate headers, or "".
func parameter(headers []string, name string) string {
	challenges, _ := oauthex.ParseWWWAuthenticate(headers)
	for _, c := range challenges {
		if value := c.Params[name]; value != "" {
			return value
		}
	}
	return ""
}
