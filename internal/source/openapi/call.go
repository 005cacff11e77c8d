package openapi

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strconv"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/source/openapi/request"
	"wicket.example/wicket/internal/source/upstream/oauth"
	"wicket.example/wicket/internal/storage/textfile"
)

const (
	maxReply   = 32 << 20
	maxRetries = 2
	// longestPause is the longest Retry-After that is waited for. Of a longer one the model is told.
	longestPause = 10 * time.Second
)

func (op *operation) call(ctx context.Context, plan *request.Plan, r *request.Request) (*wicket.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, op.api.timeout())
	defer cancel()
	for retries := 0; ; retries++ {
		answer, err := op.send(ctx, plan, r)
		if err != nil {
			return nil, op.explain(err, plan)
		}
		pause, asked := answer.retryAfter()
		deadline, _ := ctx.Deadline()
		if !asked || !plan.Reads() || retries == maxRetries || pause > min(longestPause, time.Until(deadline)/2) {
			return &wicket.Result{Raw: answer.result(op.api.secrets())}, nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, op.explain(ctx.Err(), plan)
		}
	}
}

func (op *operation) send(ctx context.Context, plan *request.Plan, r *request.Request) (*reply, error) {
	s := op.state
	base := s.places.baseFor(plan, s.catalog.Server)
	sent, err := r.To(ctx, base)
	if err != nil {
		return nil, err
	}
	transport := &credentialTransport{
		base:        s.transport,
		origin:      origin(s.places.base),
		credentials: op.api.credentialsFor(plan, s.catalog.Schemes),
	}
	response, err := op.api.source.send(sent, transport)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer := &reply{Response: response, plan: plan, sent: sent.URL, elsewhere: origin(base) != transport.origin}
	answer.body, err = textfile.ReadAll(response.Body, maxReply)
	if errors.As(err, new(*textfile.SizeError)) && response.StatusCode >= http.StatusBadRequest {
		return answer, nil // The status says more than the size of its page.
	}
	return answer, err
}

// explain says why a call has no reply, and whether it may have been carried out.
func (op *operation) explain(err error, plan *request.Plan) error {
	a := op.api
	if login, ok := errors.AsType[*oauth.LoginError](err); ok {
		return wicket.Errorf(wicket.Unavailable, "%s: %v", a.Name, login)
	}
	failure := wicket.Errorf(wicket.Unavailable, "%s: %v", a.Name, a.maskError(withoutAddress(err)))
	if errors.Is(err, context.DeadlineExceeded) {
		failure = wicket.Errorf(wicket.Unavailable, "%s did not answer within %v", a.Name, a.timeout())
	}
	if size, ok := errors.AsType[*textfile.SizeError](err); ok {
		failure = wicket.Errorf(wicket.TooLarge, "the reply of %s is %v", a.Name, size).WithHint("ask for less")
	}
	network, isNetwork := errors.AsType[*net.OpError](err)
	neverSent := isNetwork && network.Op == "dial" || errors.Is(err, errNoToken)
	if !plan.Reads() && !neverSent {
		return failure.WithHint("the request may have been carried out, so check before you repeat it")
	}
	return failure
}

// retryAfter returns how long an API that is busy asks its caller to wait.
func (r *reply) retryAfter() (pause time.Duration, asked bool) {
	switch r.StatusCode {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable, http.StatusForbidden: // GitHub says 403
	default:
		return 0, false
	}
	value := r.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	at, err := http.ParseTime(value)
	return time.Until(at), err == nil
}
