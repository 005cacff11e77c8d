package openapi

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"wicket.example/wicket/internal/source/openapi/request"
	"wicket.example/wicket/internal/source/upstream/secret"
)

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
	const maxRedirects = 10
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
