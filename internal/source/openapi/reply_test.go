package openapi_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"wicket.example/wicket/internal/source/openapi"
)

const plainPaths = `paths:
  /a:
    post: {}
    get:
      parameters: [{name: page, in: query}]
      responses: {200: {content: {application/json: {schema: {type: boolean}}}}}`

// answering answers with a status, a body, and headers as names and values in turn.
func answering(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Add(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestRepliesPassThroughWithWhatTheirHeadersSay(t *testing.T) {
	const exact = `{"b": 12345678901234567890, "a": 1.0, "a": "\u00e9"}`
	for want, handler := range map[string]http.HandlerFunc{
		exact:                                  answering(200, exact),
		"HTTP 201 Created | Location: /a/1":    answering(201, "", "Location", "/a/1"),
		`error | HTTP 404 Not Found | {"a":1}`: answering(404, `{"a":1}`),
		"Grüße":                                answering(200, "Gr\xfc\xdfe", "Content-Type", "text/plain; charset=iso-8859-1"),
		"a file":                               answering(200, "a file", "X-RateLimit-Remaining", "9"),
		"{} | X-RateLimit-Remaining: 9":        answering(200, "{}", "X-RateLimit-Remaining", "9"),

		`[] | Next page: repeat the call with {"page":2}` + "\nX-Total-Count: 7": answering(200, "[]",
			"Link", `</a?page=9>; rel="last", </a?page=2&x=a,b>; rel="next"`, "X-Total-Count", "7"),
		`{"type":"image","data":"iVBORw0KGgo=","mimeType":"image/png"}`: answering(200, "\x89PNG\r\n\x1a\n",
			"Content-Type", "application/octet-stream"),
		`{"type":"resource","resource":{"uri":"URL/a","mimeType":"application/zip","blob":"AP8="}}`: answering(200, "\x00\xff",
			"Content-Type", "application/zip"),
	} {
		s := serve(t, handler)
		a := open(t, openapi.Config{URL: s.URL, Spec: specOf(t, plainPaths)})
		equal(t, a.call("get_a", "{}"), strings.ReplaceAll(want, "URL", s.URL))
	}
}

func TestAnErrorWithAHugeBodyStillGivesItsStatus(t *testing.T) {
	s := serve(t, answering(500, strings.Repeat("x", 33<<20)))
	a := open(t, openapi.Config{URL: s.URL, Spec: specOf(t, plainPaths)})
	equal(t, a.call("get_a", "{}"), "error | HTTP 500 Internal Server Error")
}

func TestOnlyAReadIsRepeatedAndOnlyAfterAShortPause(t *testing.T) {
	for _, c := range []struct {
		operation, pause string
		sent             int
	}{{"get_a", "0", 3}, {"get_a", "Mon, 01 Jan 2001 00:00:00 GMT", 3}, {"get_a", "60", 1}, {"post_a", "0", 1}} {
		s := serve(t, answering(429, "", "Retry-After", c.pause))
		a := open(t, openapi.Config{URL: s.URL, Spec: specOf(t, plainPaths)})
		equal(t, a.call(c.operation, "{}"), "error | HTTP 429 Too Many Requests | Retry-After: "+c.pause)
		equal(t, len(s.take()), c.sent)
	}
}

func TestARedirectDoesNotTurnAWriteIntoARead(t *testing.T) {
	for status, want := range map[int]string{
		301: "error | HTTP 301 Moved Permanently | The redirect was not followed.\nLocation: /b",
		303: "GET",
		307: "POST",
	} {
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/a" {
				answering(status, "", "Location", "/b")(w, r)
			} else {
				answering(200, r.Method)(w, r)
			}
		})
		equal(t, open(t, openapi.Config{URL: s.URL, Spec: specOf(t, plainPaths)}).call("post_a", "{}"), want)
	}
}

func TestAWriteWithNoAnswerMayHaveBeenCarriedOut(t *testing.T) {
	s := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	a := open(t, openapi.Config{URL: s.URL, Spec: specOf(t, plainPaths), Timeout: 50 * time.Millisecond})
	_, err := a.try("post_a", "{}")
	fails(t, err, "did not answer within 50ms; the request may have been carried out")
}
