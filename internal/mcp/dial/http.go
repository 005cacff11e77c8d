package dial

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rpc"
)

// A Remote is a server that is reached over HTTP.
type Remote struct {
	URL       string
	Header    http.Header
	Transport http.RoundTripper
	// SSE asks for the old HTTP+SSE transport first.
	SSE bool
	// Shared says that the session is to serve several callers.
	Shared bool

	jar        http.CookieJar
	callerJars *sync.Map // by caller, for a shared session
}

// HTTP opens a session over whichever HTTP transport the server has.
func HTTP(ctx context.Context, remote Remote, options Options) (*Session, error) {
	remote.jar, remote.callerJars = newJar(remote.Header), new(sync.Map)
	first, second := openStreamable, openSSE
	if remote.SSE {
		first, second = second, first
	}
	s, err := first(ctx, remote, options)
	if refused(err) {
		if s, again := second(ctx, remote, options); !refused(again) {
			return s, again
		}
	}
	return s, err
}

// A StatusError is an HTTP response that is no MCP message.
type StatusError struct {
	Code int
	Body string // its start

	answer *mcp.Error // the JSON-RPC error that the body amounts to, if any
}

func (e *StatusError) Error() string {
	text := fmt.Sprintf("HTTP %d %s", e.Code, http.StatusText(e.Code))
	if e.Body != "" {
		text += ": " + e.Body
	}
	return text
}

func (e *StatusError) denied() bool {
	return e.Code == http.StatusUnauthorized || e.Code == http.StatusForbidden || e.Code == http.StatusTooManyRequests
}

// NotRun reports whether a call that failed is known not to have been acted on.
func NotRun(err error) bool {
	if status, ok := errors.AsType[*StatusError](err); ok {
		// With these two a server may point to the outcome of what it has done.
		done := status.Code == http.StatusFound || status.Code == http.StatusSeeOther
		return status.Code < http.StatusInternalServerError && !done
	}
	if network, ok := errors.AsType[*net.OpError](err); ok && (network.Op == "dial" || network.Op == "proxyconnect") {
		return true
	}
	return errors.Is(err, ErrUnsent) || errors.As(err, new(*tls.CertificateVerificationError))
}

// statusError describes a response that is no success, and whose body has been read.
func statusError(response *http.Response, body []byte) *StatusError {
	const longest = 300
	if len(body) > longest { // the start of a credential would not be recognised, so no word is cut
		body = body[:bytes.LastIndexAny(body[:longest], " \t\n\"'<>,")+1]
	}
	text := strings.Join(strings.Fields(string(body)), " ")
	if to, err := response.Location(); err == nil && response.StatusCode < http.StatusBadRequest {
		text = fmt.Sprintf("it points to %s://%s; if the server has moved, correct its url", to.Scheme, to.Host)
	}
	return &StatusError{Code: response.StatusCode, Body: strings.ToValidUTF8(text, "")}
}

var errNoAnswer = errors.New("its HTTP response held no answer")

// do sends one HTTP request. Its errors leave out the URL, which may hold a key.
func (r Remote) do(ctx context.Context, method, address string, h http.Header, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("its URL is not valid")
	}
	for name, values := range r.Header {
		if h[name] == nil {
			h[name] = values
		}
	}
	request.Header, request.Host = h, cmp.Or(h.Get("Host"), request.Host)
	client := http.Client{Transport: r.Transport, CheckRedirect: checkRedirect, Jar: r.jar}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return response, err
}

// checkRedirect keeps the configured headers from following a redirect elsewhere.
func checkRedirect(next *http.Request, via []*http.Request) error {
	const most = 10
	switch last := via[len(via)-1]; {
	case next.Method != last.Method || len(via) > most:
		return http.ErrUseLastResponse
	case !WithinOrigin(last.URL, next.URL):
		return fmt.Errorf("it redirects to %s://%s; if you trust that address, put it in the config",
			next.URL.Scheme, next.URL.Host)
	}
	return nil
}

// WithinOrigin reports whether what is meant for one address may go to another:
// to the same origin however it is spelt, or from a host's http to its https.
func WithinOrigin(from, to *url.URL) bool {
	service := func(u *url.URL) string {
		if u.Port() == "" || u.Scheme == "http" && u.Port() == "80" || u.Scheme == "https" && u.Port() == "443" {
			return u.Scheme
		}
		return u.Scheme + ":" + u.Port()
	}
	upgrade := service(from) == "http" && service(to) == "https"
	return strings.EqualFold(from.Hostname(), to.Hostname()) && (service(from) == service(to) || upgrade)
}

func isEvents(response *http.Response) bool {
	kind := strings.ToLower(response.Header.Get("Content-Type"))
	return response.StatusCode < http.StatusMultipleChoices && strings.HasPrefix(kind, "text/event-stream")
}

// errorBody reads as much of a refusal as is worth reading.
func errorBody(response *http.Response) []byte {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // what did arrive is enough
	return body
}

// nextEvent returns the next event, with the error of one that was too large,
// or false at the end of the stream.
func nextEvent(events *rpc.Reader) (_ rpc.Event, ok bool, tooLarge error) {
	event, err := events.Event()
	return event, err == nil || errors.As(err, new(*rpc.TooLargeError)), err
}
