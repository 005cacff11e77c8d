package openapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"sync"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"wicket.example/wicket/internal/source/openapi/spec"
	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/source/upstream/oauth"
)

// transportTo returns what gives the requests to an API OAuth's token, if the config has a client.
func (a *api) transportTo(p places) http.RoundTripper {
	base := learningTransport{a.source.transport(), a.secrets()}
	switch {
	case p.flow.AuthorizationURL != "":
		return oauth.Transport(a.source.options.Dir)(a.asServer(p.loginAddress()), base)
	case p.flow.TokenURL == "":
		return base
	}
	client := clientcredentials.Config{
		ClientID:     a.OAuth.ClientID,
		ClientSecret: a.OAuth.ClientSecret,
		TokenURL:     p.flow.TokenURL,
		Scopes:       a.OAuth.Scopes,
	}
	return &clientTransport{base: base, origin: origin(p.base), client: &client}
}

// Login returns what a login to an API needs: the server under which it is saved, and the provider's addresses.
func (s *Source) Login(ctx context.Context, name string) (upstream.Config, spec.Flow, error) {
	if status := s.Check(ctx, name); status.Err != nil {
		return upstream.Config{}, spec.Flow{}, status.Err
	}
	a := s.named(name)[0]
	p := a.state.Load().places
	var err error
	switch {
	case a.OAuth.ClientID == "":
		err = errors.New(`register a client with its provider, and give "oauth": {"clientId": …, "callbackPort": …}`)
	case p.flow.AuthorizationURL == "":
		err = errors.New(`it uses client credentials, which need no login; for a login, give "callbackPort" in "oauth"`)
	}
	return a.asServer(p.loginAddress()), p.flow, err
}

// loginAddress is the address under which a login is saved.
func (p places) loginAddress() string { return p.base.Scheme + "://" + p.base.Host }

// A clientTransport adds a token that it gets by OAuth's client credentials.
type clientTransport struct {
	base   http.RoundTripper
	origin string
	client *clientcredentials.Config

	mu    sync.Mutex
	token *oauth2.Token
}

func (t *clientTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if origin(r.URL) != t.origin || r.Header.Get("Authorization") != "" {
		return t.base.RoundTrip(r)
	}
	token, err := t.current(r.Context())
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoToken, withoutAddress(err))
	}
	r = r.Clone(r.Context())
	token.SetAuthHeader(r)
	response, err := t.base.RoundTrip(r)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		t.mu.Lock()
		t.token = nil // it may have been revoked, so the next call gets another
		t.mu.Unlock()
	}
	return response, err
}

var errNoToken = errors.New("no token could be had")

func (t *clientTransport) current(ctx context.Context) (_ *oauth2.Token, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.token.Valid() {
		stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		client := &http.Client{Transport: t.base, CheckRedirect: stay}
		t.token, err = t.client.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	}
	return t.token, err
}

func isSecure(address *url.URL) bool {
	ip, _ := netip.ParseAddr(address.Hostname())
	return address.Scheme == "https" || ip.IsLoopback() || address.Hostname() == "localhost"
}
