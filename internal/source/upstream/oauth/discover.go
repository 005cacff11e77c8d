package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"wicket.example/wicket/internal/mcp/dial"
)

// noResource is the value of the "resource" setting for a provider that refuses that parameter.
const noResource = "none"

// A discovery is what a server and its provider say about logging in.
type discovery struct {
	resource string // what to ask a token for, or ""
	scopes   []string
	provider *oauthex.AuthServerMeta
}

func (l *login) discover(ctx context.Context) (discovery, error) {
	if l.known != nil {
		return discovery{provider: l.known}, nil
	}
	challenge, asked, err := l.challenge(ctx)
	if err != nil {
		return discovery{}, err
	}
	metadataURL := parameter(challenge, "resource_metadata")
	described, unusable := l.describeResource(ctx, metadataURL)
	switch {
	case described != nil && len(described.AuthorizationServers) == 0:
		return discovery{}, errors.New("the server's metadata names no authorization server")
	case described != nil:
	case metadataURL != "":
		return discovery{}, fmt.Errorf("the server's metadata cannot be used: %w", unusable)
	case !asked:
		return discovery{}, errors.New("it does not ask for a login")
	default: // before 2025-06-18 a server had no metadata, and was its own provider
		described = &oauthex.ProtectedResourceMetadata{
			Resource: l.address().String(), AuthorizationServers: []string{origin(l.server.URL)},
		}
	}

	found := discovery{resource: cmp.Or(l.server.OAuth.Resource, described.Resource), scopes: described.ScopesSupported}
	if found.resource == noResource {
		found.resource = ""
	}
	if named := strings.Fields(parameter(challenge, "scope")); len(named) > 0 {
		found.scopes = named
	}
	address := described.AuthorizationServers[0]
	if found.provider, err = l.describeProvider(ctx, address); err != nil || found.provider != nil {
		return found, err
	}
	if errors.Is(unusable, errOtherResource) {
		return discovery{}, fmt.Errorf("the server's metadata cannot be used: %w", unusable)
	}
	base := strings.TrimSuffix(address, "/")
	found.provider = &oauthex.AuthServerMeta{
		Issuer:                address,
		AuthorizationEndpoint: base + "/authorize",
		TokenEndpoint:         base + "/token",
		RegistrationEndpoint:  base + "/register",
	}
	return found, nil
}

// challenge returns the server's WWW-Authenticate headers, and whether it has
// asked for a login at all.
func (l *login) challenge(ctx context.Context) (headers []string, asked bool, err error) {
	method, body := http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	if l.server.SSE {
		method, body = http.MethodGet, ""
	}
	req, err := http.NewRequestWithContext(ctx, method, l.server.URL, strings.NewReader(body))
	if err != nil {
		return nil, false, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	for name, value := range l.server.Headers {
		req.Header.Set(name, value)
	}
	resp, err := (&http.Client{Timeout: requestTimeout, CheckRedirect: sameOrigin}).Do(req)
	if err != nil {
		return nil, false, fmt.Errorf("reaching %s: %w", origin(l.server.URL), errors.Unwrap(err))
	}
	resp.Body.Close()
	if resp.StatusCode == http.StatusUnauthorized {
		return resp.Header.Values("WWW-Authenticate"), true, nil
	}
	return l.saved.Challenge, l.saved.Challenge != nil || l.saved.Grant.TokenURL != "", nil
}

// address returns the server's address without what may be a credential.
func (l *login) address() *url.URL {
	address, _ := url.Parse(l.server.URL) // isSecure has parsed it
	address.User, address.RawQuery, address.Fragment = nil, "", ""
	return address
}

var errOtherResource = errors.New("it describes another resource")

// describeResource returns the server's metadata, from the given place or else from the usual ones.
func (l *login) describeResource(ctx context.Context, metadataURL string) (*oauthex.ProtectedResourceMetadata, error) {
	address := l.address()
	places := []string{metadataURL}
	if metadataURL == "" {
		places = nil
		steps := strings.Split(strings.TrimSuffix(address.EscapedPath(), "/"), "/")
		wellKnown := origin(l.server.URL) + "/.well-known/oauth-protected-resource"
		for n := len(steps); n > 0; n-- {
			places = append(places, wellKnown+strings.Join(steps[:n], "/"))
		}
	}
	var failure error
	for _, place := range places {
		described, err := oauthex.GetProtectedResourceMetadata(ctx, place, address.String(), l.client)
		name, differs := nameIn(err, "got metadata resource ")
		if differs && !covers(name, address) && name != l.server.OAuth.Resource {
			failure = fmt.Errorf(`%w, %.200q; if that is this server, set "oauth": {"resource": %.200q} in its entry`,
				errOtherResource, name, name)
			continue
		}
		if differs {
			described, err = oauthex.GetProtectedResourceMetadata(ctx, place, name, l.client)
		}
		if err == nil {
			return described, nil
		}
		failure = cmp.Or(failure, err)
	}
	return nil, failure
}

// covers reports whether a resource's name is an address, or a parent path of it.
func covers(name string, address *url.URL) bool {
	resource, err := url.Parse(name)
	return err == nil && dial.WithinOrigin(address, resource) &&
		strings.HasPrefix(address.Path+"/", strings.TrimSuffix(resource.Path, "/")+"/")
}

// describeProvider returns the metadata of the authorization server at an address, or nil if it has none.
func (l *login) describeProvider(ctx context.Context, address string) (*oauthex.AuthServerMeta, error) {
	var failure error
	for _, place := range providerPlaces(address) {
		provider, err := oauthex.GetAuthServerMeta(ctx, place, address, l.client)
		name, differs := nameIn(err, "metadata issuer ")
		if differs {
			provider, err = oauthex.GetAuthServerMeta(ctx, place, name, l.client)
		}
		switch {
		case err != nil: // such as a site that answers every path with a web page
			failure = cmp.Or(failure, fmt.Errorf("reading the authorization server's metadata: %w", err))
		case provider != nil:
			failure = l.objections(provider, address, differs)
			if failure == nil {
				return provider, nil
			}
		}
	}
	return nil, failure
}

// providerPlaces lists where OAuth and OpenID put an authorization server's metadata.
func providerPlaces(address string) []string {
	const oauth, openID = "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"
	site, path := origin(address), ""
	if parsed, err := url.Parse(address); err == nil {
		path = strings.TrimSuffix(parsed.EscapedPath(), "/")
	}
	if path == "" {
		return []string{site + oauth, site + openID}
	}
	return []string{site + oauth + path, site + openID + path, site + path + openID, site + path + oauth}
}

// objections returns what the specification holds against a provider, with the settings that overrule it, or nil.
func (l *login) objections(provider *oauthex.AuthServerMeta, address string, otherIssuer bool) error {
	var faults, settings []string
	if otherIssuer && (provider.Issuer == "" || provider.Issuer != l.server.OAuth.Issuer) {
		faults = append(faults, fmt.Sprintf("calls itself %.200q", provider.Issuer))
		settings = append(settings, fmt.Sprintf(`"issuer": %.200q`, provider.Issuer))
	}
	methods := provider.CodeChallengeMethodsSupported
	if !slices.Contains(methods, "S256") && !l.server.OAuth.AssumePKCE {
		faults = append(faults, "does not say that it supports PKCE with S256")
		settings = append(settings, `"assumePkce": true`)
	}
	if faults == nil {
		return nil
	}
	return fmt.Errorf(`the authorization server at %.200q %s, so MCP requires a refusal; `+
		`if you trust it, set "oauth": {%s} in the server's entry`,
		address, strings.Join(faults, " and "), strings.Join(settings, ", "))
}

// nameIn returns the name that a document gives itself, from the SDK's error at its not being the expected one.
// The SDK has no other way to tell, and its fetching is worth keeping for how it guards private networks.
func nameIn(err error, lead string) (name string, found bool) {
	if err == nil {
		return "", false
	}
	_, rest, _ := strings.Cut(err.Error(), lead)
	quoted, _ := strconv.QuotedPrefix(rest)
	name, err = strconv.Unquote(quoted)
	return name, err == nil
}

// clientFor returns the client for discovery. With its default transport the
// SDK keeps a public server from steering requests into a private network; a
// server that is in one itself may well have its authorization server there.
func clientFor(ctx context.Context, server string) *http.Client {
	client := &http.Client{Timeout: requestTimeout}
	u, _ := url.Parse(server) // isSecure has parsed it
	addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", u.Hostname())
	shared := netip.MustParsePrefix("100.64.0.0/10")
	public := func(a netip.Addr) bool { return !a.IsPrivate() && !shared.Contains(a.Unmap()) }
	if len(addresses) > 0 && !slices.ContainsFunc(addresses, public) {
		client.Transport = http.DefaultTransport
	}
	return client
}
