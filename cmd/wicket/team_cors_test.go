package main

import (
	"net/http"
	"strings"
	"testing"
)

// fromPage sends what a browser would for a page on an origin, with no token.
func fromPage(t *testing.T, method, address, origin string) (status int, headers http.Header) {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, address, nil)
	request.Header.Set("Origin", origin)
	if method == http.MethodOptions {
		request.Header.Set("Access-Control-Request-Method", http.MethodPost)
		request.Header.Set("Access-Control-Request-Headers", "authorization,mcp-param-region")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode, response.Header
}

func TestOnlyAListedOriginGetsCORSHeaders(t *testing.T) {
	t.Parallel()
	const page, allowed = "https://app.example", "Access-Control-Allow-Origin"
	address := newTeamSite(t, `"http":{"origins":["https://app.example/"]}`).serve().base + "/mcp"
	status, h := fromPage(t, http.MethodOptions, address, page)
	if status != http.StatusNoContent || h.Get(allowed) != page ||
		h.Get("Access-Control-Allow-Headers") != "authorization,mcp-param-region" {
		t.Errorf("the preflight: %d %v", status, h)
	}
	status, h = fromPage(t, http.MethodPost, address, page)
	if status != http.StatusUnauthorized || h.Get(allowed) != page || h.Get("Vary") != "Origin" ||
		!strings.Contains(h.Get("Access-Control-Expose-Headers"), "WWW-Authenticate") {
		t.Errorf("a refusal: %d %v", status, h)
	}
	if _, h = fromPage(t, http.MethodOptions, address, "https://other.example"); h.Get(allowed) != "" {
		t.Errorf("another origin: %v", h)
	}

	open := newTeamSite(t, `"http":{"origins":["*"]}`).serve("--no-auth").base + "/mcp"
	if _, h = fromPage(t, http.MethodOptions, open, page); h.Get(allowed) != "" {
		t.Errorf("any origin, with no tokens: %v", h)
	}
}
