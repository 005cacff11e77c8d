package openapi

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"wicket.example/wicket/internal/source/openapi/request"
	"wicket.example/wicket/internal/source/openapi/spec"
	"wicket.example/wicket/internal/source/upstream/secret"
)

const (
	maxRedirects = 10
	// shortestMasked is the length under which a credential would be found in too many innocent replies.
	shortestMasked = 6
)

// A credential is a value from the config in its place.
type credential struct {
	in          request.Place
	name, value string
}

// Secrets returns the credentials in an API's entry.
func (c Config) Secrets() []string {
	secrets := slices.Concat(c.asServer(c.URL).Secrets(), secret.In("", c.Spec))
	if address, err := url.Parse(c.URL); err == nil && address.User != nil {
		secrets = append(secrets, basicOf(address.User))
	}
	for _, value := range c.Credentials {
		secrets = append(secrets, secret.In("secret", value)...)
		if _, password, isLogin := strings.Cut(value, ":"); isLogin {
			secrets = append(secrets, secret.In("password", password)...)
			secrets = append(secrets, base64.StdEncoding.EncodeToString([]byte(value)))
		}
		if len(value) >= shortestMasked {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

func basicOf(user *url.Userinfo) string {
	password, _ := user.Password()
	return base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
}

// headers returns the credentials that go with every request.
func (c Config) headers() (headers []credential) {
	if address, err := url.Parse(c.URL); err == nil && address.User != nil {
		headers = append(headers, credential{request.InHeader, "Authorization", "Basic " + basicOf(address.User)})
	}
	for name, value := range c.Headers {
		headers = append(headers, credential{request.InHeader, name, value})
	}
	return headers
}

func (c Config) checkCredentials(schemes map[string]spec.Scheme) error {
	for name := range c.Credentials {
		if _, known := schemes[name]; !known {
			names := strings.Join(slices.Sorted(maps.Keys(schemes)), ", ")
			return fmt.Errorf(`"credentials" has %q, which is not among its spec's security schemes (%s)`, name, names)
		}
	}
	return nil
}

// credentialsFor returns the headers, and the first set of schemes that the operation takes and the config has.
func (c Config) credentialsFor(plan *request.Plan, schemes map[string]spec.Scheme) (credentials []credential) {
	lacks := func(name string) bool { return c.Credentials[name] == "" }
	// Without a whole set, all that the operation may take is tried: another credential may be in "headers".
	chosen := slices.Concat(plan.Security...)
	if plan.Security == nil {
		chosen = slices.Sorted(maps.Keys(c.Credentials))
	}
	for _, names := range plan.Security {
		if len(names) > 0 && !slices.ContainsFunc(names, lacks) {
			chosen = names
			break
		}
	}
	for _, name := range chosen {
		if !lacks(name) {
			credentials = append(credentials, credentialOf(schemes[name], c.Credentials[name]))
		}
	}
	return append(credentials, c.headers()...)
}

func credentialOf(scheme spec.Scheme, value string) credential {
	if scheme.Prefix == "Basic" {
		if !strings.Contains(value, ":") {
			value += ":" // a key that stands for the user
		}
		value = base64.StdEncoding.EncodeToString([]byte(value))
	}
	if scheme.Prefix != "" {
		value = scheme.Prefix + " " + strings.TrimPrefix(value, scheme.Prefix+" ")
	}
	return credential{scheme.In, scheme.Name, value}
}

// A credentialTransport adds credentials to the requests for one origin. The HTTP client never sees them, and so
// can neither carry them through a redirect nor repeat them in an error.
type credentialTransport struct {
	base        http.RoundTripper
	origin      string
	credentials []credential
}

func (t *credentialTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for _, c := range t.credentials {
		if c.in == request.InQuery { // a redirect may repeat it, and an argument may pose as it
			r.URL.RawQuery = without(r.URL.RawQuery, "&", c.name)
		}
		if origin(r.URL) == t.origin {
			c.addTo(r)
		}
	}
	return t.base.RoundTrip(r)
}

func (c credential) addTo(r *http.Request) {
	switch {
	case c.in == request.InQuery:
		pair := url.Values{c.name: {c.value}}.Encode()
		r.URL.RawQuery = strings.TrimPrefix(r.URL.RawQuery+"&"+pair, "&")
	case c.in == request.InCookie:
		addCookies(r, c.name+"="+c.value)
	case strings.EqualFold(c.name, "Cookie"):
		addCookies(r, c.value)
	case strings.EqualFold(c.name, "Host"):
		r.Host = c.value
	default:
		r.Header.Set(c.name, c.value)
	}
}

func addCookies(r *http.Request, cookies string) {
	others := r.Header.Get("Cookie")
	for cookie := range strings.SplitSeq(cookies, ";") {
		name, _, _ := strings.Cut(strings.TrimSpace(cookie), "=")
		others = without(others, "; ", name)
	}
	r.Header.Set("Cookie", strings.TrimSuffix(cookies+"; "+others, "; "))
}

// without removes the pairs of one name from a query or a list of cookies.
func without(pairs, separator, name string) string {
	kept := slices.DeleteFunc(strings.Split(pairs, separator), func(pair string) bool {
		escaped, _, _ := strings.Cut(pair, "=")
		plain, _ := url.QueryUnescape(escaped)
		return plain == name
	})
	return strings.Join(kept, separator)
}

// checkRedirect stops at a redirect that would change what a request does, or take its data elsewhere.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first, last := via[0], via[len(via)-1]
	home := origin(first.URL)
	away := origin(next.URL) != home
	switch {
	case len(via) >= maxRedirects,
		// After 301 or 302 a write would become a GET, whose success would pass for its own.
		next.Method != last.Method && next.Response.StatusCode != http.StatusSeeOther,
		away && next.Method != http.MethodGet && next.Method != http.MethodHead,
		last.URL.Scheme == "https" && next.URL.Scheme != "https",
		// Another host must not choose what is asked of the API with its credentials.
		!away && origin(last.URL) != home:
		return http.ErrUseLastResponse
	}
	if away {
		next.Header = http.Header{"User-Agent": first.Header["User-Agent"], "Accept": first.Header["Accept"]}
	}
	return nil
}

// A learningTransport notes the token that each request carries, so that a reply which repeats it is masked.
type learningTransport struct {
	base    http.RoundTripper
	secrets *secret.Set
}

func (t learningTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	t.secrets.Learn(secret.In("Authorization", r.Header.Get("Authorization")))
	return t.base.RoundTrip(r)
}

// maskError returns an error whose text holds no credential.
func (a *api) maskError(err error) error {
	if err != nil && a.secrets().AnyIn([]byte(err.Error())) {
		return errors.New(a.secrets().Text(err.Error()))
	}
	return err
}
