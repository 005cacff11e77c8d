package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/mcp/dial"
	"wicket.example/wicket/internal/source/upstream/child"
	"wicket.example/wicket/internal/source/upstream/secret"
)

// The limits of a headers helper, which are those of Codex.
const (
	helperTime   = 10 * time.Second
	helperOutput = 64 << 10
)

// HelperHeaders runs a server's headers helper, if it has one, and returns the headers that it prints.
// Its errors quote nothing that the helper wrote, which may be a credential.
func (p *Pool) HelperHeaders(ctx context.Context, c Config) (map[string]string, error) {
	if c.HeadersHelper == "" {
		return nil, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, helperTime, fmt.Errorf("it did not finish within %v", helperTime))
	defer cancel()
	// Helpers that were written for Claude Code look for these names.
	env := append(p.environment(c), "CLAUDE_CODE_MCP_SERVER_NAME="+c.Name, "CLAUDE_CODE_MCP_SERVER_URL="+c.URL)
	output, err := child.Output(ctx, child.Script{Line: c.HeadersHelper, Env: env, Dir: c.Dir}, helperOutput)
	var headers map[string]string
	if err == nil && json.Unmarshal(bytes.TrimPrefix(output, []byte("\ufeff")), &headers) != nil {
		err = errors.New(`it must print one JSON object of strings, such as {"Authorization": "Bearer …"}`)
	}
	if err != nil {
		return nil, fmt.Errorf("its headersHelper failed: %w; run that command in a terminal to see why", err)
	}
	maps.DeleteFunc(headers, func(name, _ string) bool { return belongsToProtocol(name) })
	return headers, nil
}

func belongsToProtocol(header string) bool {
	name := strings.ToLower(header)
	return strings.HasPrefix(name, "mcp-") || name == "accept" || name == "content-type" || name == "last-event-id"
}

// A helperTransport gives one session's requests the headers of its server's helper.
type helperTransport struct {
	server  *server
	secrets *secret.Set
	address *url.URL
	base    http.RoundTripper

	running sync.Mutex // held while the helper runs
	headers atomic.Pointer[map[string]string]
}

func newHelperTransport(ctx context.Context, in *instance, base http.RoundTripper) (*helperTransport, error) {
	address, err := url.Parse(in.server.URL)
	if err != nil {
		return nil, errors.New("its URL is not valid")
	}
	t := &helperTransport{server: in.server, secrets: in.secrets, address: address, base: base}
	_, err = t.renew(ctx, nil)
	return t, err
}

func (t *helperTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if !dial.WithinOrigin(t.address, request.URL) { // such as the provider that renews a login
		return t.base.RoundTrip(request)
	}
	sent := t.headers.Load()
	response, err := t.base.RoundTrip(withHeaders(request, *sent))
	if err != nil || response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
		return response, err
	}
	fresh, err := t.renew(request.Context(), sent)
	if err != nil {
		response.Body.Close()
		return nil, NotRun(err)
	}
	// A 401 says that nothing was done. A 403 may have been passed on from further in, halfway through a call,
	// so only the requests that follow get the new headers.
	if maps.Equal(*fresh, *sent) || response.StatusCode == http.StatusForbidden {
		return response, nil
	}
	response.Body.Close()
	again := withHeaders(request, *fresh)
	if request.GetBody != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, NotRun(err)
		}
	}
	return t.base.RoundTrip(again)
}

// renew runs the helper, unless another request has already replaced the stale headers.
func (t *helperTransport) renew(ctx context.Context, stale *map[string]string) (*map[string]string, error) {
	t.running.Lock()
	defer t.running.Unlock()
	if current := t.headers.Load(); current != stale {
		return current, nil
	}
	headers, err := t.server.pool.HelperHeaders(ctx, t.server.Config)
	if err != nil {
		return nil, err
	}
	t.secrets.Learn(Config{Headers: headers}.Secrets())
	t.headers.Store(&headers)
	return &headers, nil
}

func withHeaders(request *http.Request, headers map[string]string) *http.Request {
	request = request.Clone(request.Context())
	for name, value := range headers {
		if strings.EqualFold(name, "Cookie") {
			value = mergeCookies(value, request.Cookies())
		}
		request.Header.Set(name, value)
	}
	return request
}

// mergeCookies adds to a Cookie header the others, such as a load balancer's, whose names it lacks.
func mergeCookies(header string, others []*http.Cookie) string {
	merged := &http.Request{Header: http.Header{"Cookie": {header}}}
	for _, cookie := range others {
		if _, err := merged.Cookie(cookie.Name); err != nil {
			merged.AddCookie(cookie)
		}
	}
	return merged.Header.Get("Cookie")
}

// NotRun marks an error as [ErrNotRun] without changing its words.
func NotRun(err error) error { return notRunError{err} }

type notRunError struct{ error }

func (e notRunError) Unwrap() []error { return []error{e.error, ErrNotRun} }
