package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// counter returns a legacy server whose one tool counts its calls.
func counter(calls *atomic.Int32) func(*http.Request) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "counter"}, &sdk.ServerOptions{SupportedProtocolVersions: []string{"2025-11-25"}})
	sdk.AddTool(server, &sdk.Tool{Name: "count"}, func(_ context.Context, _ *sdk.CallToolRequest, in map[string]int) (*sdk.CallToolResult, any, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: fmt.Sprint(calls.Add(1), strings.Repeat(" ", in["pad"]))}}}, nil, nil
	})
	return func(*http.Request) *sdk.Server { return server }
}

func listen(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestAnExpiredSessionIsRenewedAndTheCallRunsOnce(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	var current atomic.Pointer[sdk.StreamableHTTPHandler]
	restart := func() { current.Store(sdk.NewStreamableHTTPHandler(counter(&calls), nil)) }
	restart()
	url := listen(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "k" {
			http.Error(w, "no key", http.StatusUnauthorized)
			return
		}
		current.Load().ServeHTTP(w, r)
	})
	f := start(t, Options{}, Config{Name: "s", URL: url, Headers: map[string]string{"x-key": "k"}}, Config{Name: "keyless", URL: url})
	for _, want := range []string{"1", "2", "3"} {
		if got := f.call("s/count", ""); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		restart()
	}
	contains(t, f.Check(t.Context(), "keyless").Err, "HTTP 401 Unauthorized: no key")
}

func TestACallWhoseConnectionBreaksIsNotRepeated(t *testing.T) {
	t.Parallel()
	var calls, posts atomic.Int32
	handler := sdk.NewStreamableHTTPHandler(counter(&calls), nil)
	f := start(t, Options{}, Config{Name: "s", URL: listen(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(strings.NewReader(string(body))); strings.Contains(string(body), "tools/call") && posts.Add(1) == 1 {
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, r)
	})})
	if contains(t, f.call("s/count", ""), "may have taken effect"); posts.Load() != 1 || f.call("s/count", "") != "1" {
		t.Errorf("%d posts", posts.Load())
	}
}

func TestEachHTTPTransportIsFoundAndSurvivesAnAnswerOverTheLimit(t *testing.T) {
	t.Parallel()
	for name, handler := range map[string]http.Handler{
		"events": sdk.NewStreamableHTTPHandler(counter(new(atomic.Int32)), nil),
		"json":   sdk.NewStreamableHTTPHandler(counter(new(atomic.Int32)), &sdk.StreamableHTTPOptions{JSONResponse: true}),
		"sse":    sdk.NewSSEHandler(counter(new(atomic.Int32)), nil),
	} {
		for _, sse := range []bool{false, true} {
			t.Run(fmt.Sprint(name, sse), func(t *testing.T) {
				f := start(t, Options{maxMessage: 50_000}, Config{Name: "s", URL: listen(t, handler.ServeHTTP), SSE: sse})
				contains(t, f.call("s/count", `{"pad":100000}`), "larger than the limit")
				if _, err := f.raw("s/count", ""); err != nil {
					t.Error(err)
				}
			})
		}
	}
}

type refusing struct{}

func (refusing) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("run wicket login s")
}

func TestHeadersAndURLsStayWithTheirHost(t *testing.T) {
	t.Parallel()
	other := listen(t, func(http.ResponseWriter, *http.Request) { t.Error("another host got a request") })
	redirecting := listen(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other, http.StatusTemporaryRedirect) })
	pointing := listen(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", other)
	})
	f := start(t, Options{}, Config{Name: "redirecting", URL: redirecting}, Config{Name: "pointing", URL: pointing, SSE: true})
	contains(t, f.Check(t.Context(), "redirecting").Err, "it redirects to")
	contains(t, f.Check(t.Context(), "pointing").Err, "another host")

	f = start(t, Options{Transport: func(Config, http.RoundTripper) http.RoundTripper { return refusing{} }}, Config{Name: "s", URL: other + "/private-path"})
	if err := f.Check(t.Context(), "s").Err; fmt.Sprint(err) != "run wicket login s" {
		t.Error(err)
	}
}

func TestAServerThatHasGoneDownIsNotCalledHealthy(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	handler := sdk.NewStreamableHTTPHandler(counter(new(atomic.Int32)), nil)
	f := start(t, Options{}, Config{Name: "s", URL: listen(t, func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			http.Error(w, "slow down", http.StatusTooManyRequests)
			return
		}
		handler.ServeHTTP(w, r)
	})})
	f.call("s/count", "")
	down.Store(true)
	if got := f.call("s/count", ""); got != "error: s failed: HTTP 429 Too Many Requests: slow down" || f.Status()[0].State != Failed {
		t.Errorf("got %s, %+v", got, f.Status())
	}
	if down.Store(false); f.call("s/count", "") != "2" || f.Status()[0].State != Running {
		t.Error(f.Status())
	}
}
