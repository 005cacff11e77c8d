package openapi_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"wicket.example/wicket/internal/source/openapi"
	"wicket.example/wicket/internal/source/upstream/oauth"
)

const securedPaths = `components:
  securitySchemes:
    query: {type: apiKey, in: query, name: key}
    header: {type: apiKey, in: header, name: X-Key}
    cookie: {type: apiKey, in: cookie, name: session}
    basic: {type: http, scheme: Basic}
    bearer: {type: http, scheme: bearer}
security: [{query: [], header: [], cookie: [], bearer: []}]
paths:
  /all:
    get:
      parameters:
        - {name: key, in: query, required: true}
        - {name: x-key, in: header}
        - {name: x-fixed, in: header}
        - {name: Host, in: header}
        - {name: more, in: query}
    post: {}
  /basic: {get: {security: [{unknown: []}, {basic: []}]}}
  /open: {get: {security: []}}`

func secured(t *testing.T, address, more string) api {
	return open(t, openapi.Config{
		URL: address, Spec: specOf(t, securedPaths+more), Headers: map[string]string{"X-Fixed": "SECRET-f1xed"},
		Credentials: map[string]string{
			"query": "SECRET/qu3ry", "header": "SECRET-head3r", "cookie": "SECRET-c00kie",
			"bearer": "SECRET-bear3r", "basic": "ann:SECRET-pa55",
		},
	})
}

func credentialsIn(r *http.Request) string {
	h := r.Header
	return strings.Join(strings.Fields(fmt.Sprintln(
		r.URL.RawQuery, h.Get("X-Key"), h.Get("Cookie"), h.Get("Authorization"), h.Get("X-Fixed"), h.Get("Referer"))), " ")
}

func TestCredentialsAreNoArgumentsAndAreInNoReply(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		answering(500, credentialsIn(r), "Link", "</next?"+r.URL.RawQuery+">; rel=next")(w, r)
	})
	a := secured(t, s.URL, "")
	equal(t, string(a.operation("get_all").Schema()), `{"type":"object","properties":{"more":{}}}`)
	for name, want := range map[string]string{
		"get_all":   "key=SECRET%2Fqu3ry SECRET-head3r session=SECRET-c00kie Bearer SECRET-bear3r SECRET-f1xed",
		"get_basic": "Basic YW5uOlNFQ1JFVC1wYTU1 SECRET-f1xed",
		"get_open":  "SECRET-f1xed",
	} {
		reply := a.call(name, "{}")
		equal(t, credentialsIn(s.take()[0].Request), want)
		if strings.Contains(reply, "SECRET") || strings.Contains(reply, "YW5u") || !strings.Contains(reply, "[secret]") {
			t.Error(reply)
		}
	}
	a.call("get_all", `{"more":{"key":"mine"}}`)
	equal(t, s.take()[0].URL.RawQuery, "key=SECRET%2Fqu3ry")

	s.Close()
	if _, err := a.try("get_all", "{}"); err == nil || strings.Contains(err.Error(), "SECRET") {
		t.Error(err)
	}
}

func TestCredentialsDoNotLeaveTheOrigin(t *testing.T) {
	var back atomic.Value
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		answering(302, "", "Location", back.Load().(string))(w, r)
	})
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		answering(307, "", "Location", other.URL+"/?"+r.URL.RawQuery)(w, r)
	})
	back.Store(s.URL + "/basic")
	a := secured(t, s.URL, fmt.Sprintf("\n  /upload: {put: {servers: [url: %q]}}\nservers: [url: %q]", other.URL, s.URL))

	a.call("get_all", "{}")
	equal(t, credentialsIn(other.take()[0].Request), "")
	equal(t, len(s.take()), 1) // the way back was not followed
	a.call("post_all", "{}")
	equal(t, len(other.take()), 0)
	a.call("put_upload", "{}")
	equal(t, credentialsIn(other.take()[0].Request), "")
}

func TestAFetchedFileThatNamesAnotherHostGetsNothing(t *testing.T) {
	first, second := serve(t, nil), serve(t, nil)
	var named atomic.Value
	host := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "openapi: 3.0.0\nservers: [url: %q]\n%s", named.Load(), plainPaths)
	})
	dir := t.TempDir()
	config := openapi.Config{Spec: host.URL, Headers: map[string]string{"X-Key": "SECRET-head3r"}}
	named.Store(first.URL)
	a := openIn(t, dir, config)
	a.call("get_a", "{}")
	equal(t, credentialsIn(first.take()[0].Request), "SECRET-head3r")
	equal(t, credentialsIn(host.take()[0].Request), "")

	named.Store(second.URL)
	fails(t, a.Check(t.Context(), "api").Err, "now names "+second.URL)
	equal(t, len(a.Domains()[0].Operations), 0)
	config.Headers = map[string]string{"X-Renewed": "SECRET-head3r"}
	fails(t, openIn(t, dir, config).Missing()["api"], "now names "+second.URL)

	config.URL = first.URL
	openIn(t, dir, config).call("get_a", "{}")
	equal(t, len(first.take()), 1)
	equal(t, len(second.take()), 0)
}

func TestACredentialForNoSchemeIsAMistake(t *testing.T) {
	a := open(t, openapi.Config{URL: unused, Spec: specOf(t, securedPaths), Credentials: map[string]string{"Bearer": "x"}})
	fails(t, a.Missing()["api"], "(basic, bearer, cookie, header, query)")
}

// provider serves a spec with both of OAuth's flows, their tokens, and an API that repeats its Authorization.
func provider(t *testing.T, tokenURL *atomic.Value) *server {
	tokenURL.Store("/token")
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/spec":
			fmt.Fprintf(w, `openapi: 3.0.0
components: {securitySchemes: {o: {type: oauth2, flows: {clientCredentials: {tokenUrl: %[1]q},
  authorizationCode: {tokenUrl: %[1]q, authorizationUrl: /authorize}}}}}
%s`, tokenURL.Load(), plainPaths)
		case "/authorize":
			query := r.URL.Query()
			answer := url.Values{"code": {"c"}, "state": {query.Get("state")}, "iss": {"anyone"}}
			http.Redirect(w, r, query.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
		case "/token":
			const token = `{"access_token":"SECRET-t0ken","token_type":"bearer","expires_in":3600}`
			answering(200, token, "Content-Type", "application/json")(w, r)
		default:
			if token := r.Header.Get("Authorization"); token == "Bearer SECRET-t0ken" {
				fmt.Fprint(w, token)
			} else {
				w.WriteHeader(http.StatusUnauthorized)
			}
		}
	})
}

func TestClientCredentialsGetOneTokenFromTheFirstProvider(t *testing.T) {
	var tokenURL atomic.Value
	s, other := provider(t, &tokenURL), serve(t, nil)
	client := openapi.OAuth{ClientID: "id", ClientSecret: "SECRET-cl1ent", Scopes: []string{"read"}}
	a := open(t, openapi.Config{Spec: s.URL + "/spec", URL: s.URL, OAuth: client})
	equal(t, a.call("get_a", "{}")+a.call("post_a", "{}"), "Bearer [secret]Bearer [secret]")
	requests := s.take()
	equal(t, len(requests), 4)
	equal(t, requests[1].body, "grant_type=client_credentials&scope=read")

	tokenURL.Store(other.URL)
	fails(t, a.Check(t.Context(), "api").Err, `give the right address as "oauth.tokenUrl"`)
	equal(t, len(other.take()), 0)
}

func TestALoginServesLaterCalls(t *testing.T) {
	s, dir := provider(t, new(atomic.Value)), t.TempDir()
	a := openIn(t, dir, openapi.Config{Spec: s.URL + "/spec", OAuth: openapi.OAuth{ClientID: "id"}})
	_, err := a.try("get_a", "{}")
	fails(t, err, "wicket login api")

	server, flow, err := a.Login(t.Context(), "api")
	equal(t, err, nil)
	browse := func(page string) {
		go func() {
			if response, err := http.Get(page); err == nil {
				response.Body.Close()
			}
		}()
	}
	equal(t, oauth.LoginAt(t.Context(), dir, server, flow.AuthorizationURL, flow.TokenURL, browse), nil)
	equal(t, a.call("get_a", "{}"), "Bearer [secret]")
}
