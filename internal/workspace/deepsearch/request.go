package deepsearch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const maxReplyBytes = 8 << 20

var errShape = errors.New("its reply does not have the documented form")

// A request is one call to a service: a POST if it has a body, else a GET.
type request struct {
	path   string
	query  url.Values
	header map[string]string
	body   []byte
}

type response struct {
	status int
	header http.Header
	body   []byte
}

// A statusError is a reply other than 200 that is not a rate limit.
type statusError struct {
	status  int
	message string
}

func (e statusError) Error() string {
	text := fmt.Sprintf("HTTP %d: %s", e.status, cmp.Or(e.message, http.StatusText(e.status)))
	if e.status == http.StatusUnauthorized {
		text += " (check its key in the config)"
	}
	return text
}

// do sends r and decodes the reply. It waits out a short rate limit, once.
func (s *source) do(ctx context.Context, r request, into any) error {
	for retried := false; ; retried = true {
		got, err := s.send(ctx, r)
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		message := ""
		if got.status != http.StatusOK {
			message = complaint(got.body)
		}
		switch limited := s.limit.learn(got, message); {
		case limited && !retried:
		case limited:
			return throttled(s.limit.wait())
		case got.status != http.StatusOK:
			return statusError{got.status, message}
		case json.Unmarshal(got.body, into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) != nil:
			return errShape
		default:
			return nil
		}
	}
}

func (s *source) send(ctx context.Context, r request) (*response, error) {
	leave, err := s.limit.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	req, err := s.build(ctx, r)
	if err != nil {
		return nil, errors.New(`its "url" in the config is not valid`)
	}
	reply, err := s.client.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err // without the URL
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes+1))
	if len(body) > maxReplyBytes {
		err = fmt.Errorf("its reply is larger than %d MiB", maxReplyBytes>>20)
	}
	return &response{reply.StatusCode, reply.Header, body}, err
}

func (s *source) build(ctx context.Context, r request) (*http.Request, error) {
	base, err := url.Parse(s.URL)
	if err != nil {
		return nil, err
	}
	address := base.JoinPath(r.path)
	query := base.Query()
	maps.Copy(query, r.query)
	address.RawQuery = query.Encode()
	method := http.MethodGet
	if r.body != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", s.agent)
	req.Header.Set("Accept", "application/json")
	for name, value := range r.header {
		req.Header.Set(name, value)
	}
	return req, nil
}

// stayOnHost keeps a redirect from carrying a key elsewhere, or into the clear.
func stayOnHost(next *http.Request, via []*http.Request) error {
	first := via[0].URL
	if next.URL.Host != first.Host || (first.Scheme == "https" && next.URL.Scheme != "https") || len(via) > 5 {
		return fmt.Errorf("it redirects to %s://%s, which is not followed", next.URL.Scheme, next.URL.Host)
	}
	return nil
}

// complaint finds the message in the error body of any of the services.
func complaint(body []byte) string {
	var reply struct {
		Message string `json:"message"`
		Errors  []struct {
			Message string `json:"message"`
		} `json:"errors"`
		Error struct {
			Detail string `json:"detail"`
		} `json:"error"`
	}
	_ = json.Unmarshal(body, &reply) // it may be HTML, and then the status must do
	if len(reply.Errors) > 0 && reply.Errors[0].Message != "" {
		return reply.Errors[0].Message
	}
	return cmp.Or(reply.Message, reply.Error.Detail)
}
