package serve

import (
	"cmp"
	"context"
	"maps"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rpc"
)

// A backgroundCall is a call that runs apart from the requests that wait for it.
type backgroundCall struct {
	request   rpc.Message
	link      *modernLink // for a modern client
	session   *session    // for a legacy one
	ctx       context.Context
	cancel    context.CancelCauseFunc
	questions chan *question
	asked     *question
	expiry    *time.Timer

	taskBegun chan struct{}          // holds a token once a server runs the call as a task
	message   atomic.Pointer[string] // what that server last said of it

	done   chan struct{}
	result jsontext.Value
	err    error
}

func newBackgroundCall(ctx context.Context, m rpc.Message) *backgroundCall {
	call := &backgroundCall{
		request:   m,
		questions: make(chan *question),
		done:      make(chan struct{}),
	}
	call.ctx, call.cancel = context.WithCancelCause(detach(ctx))
	return call
}

// offerTask lets a server run the call as a task.
func (call *backgroundCall) offerTask(client *mcp.Client) {
	call.taskBegun = make(chan struct{}, 1)
	client.OnTask = func(message string) {
		if call.message.Swap(&message) == nil {
			call.taskBegun <- struct{}{}
		}
	}
}

func (s *Server) start(call *backgroundCall, client *mcp.Client) {
	s.spawn(func() {
		call.result, call.err = s.handle(call.ctx, client, call.request)
		close(call.done)
	})
}

func (call *backgroundCall) ended() bool { return closed(call.done) }

func closed(event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	default:
		return false
	}
}

// ask hands a question to whoever waits for the call, and waits for the answers.
func (call *backgroundCall) ask(
	ctx context.Context, requests map[string]mcp.Request,
) (map[string]jsontext.Value, error) {
	q := &question{
		ctx:      ctx,
		open:     maps.Clone(requests),
		results:  map[string]jsontext.Value{},
		answered: make(chan struct{}),
	}
	select {
	case call.questions <- q:
	case <-call.done:
		return nil, mcp.ErrGone
	case <-call.ctx.Done():
		return nil, context.Cause(call.ctx)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	select {
	case <-q.answered:
	case <-call.ctx.Done():
	case <-ctx.Done():
	}
	if closed(q.answered) { // even if the call has ended since
		return q.results, q.err
	}
	return nil, cmp.Or(context.Cause(call.ctx), context.Cause(ctx))
}

// A question is some requests that a call has made of its client at once.
type question struct {
	ctx      context.Context // ends if the question is withdrawn
	open     map[string]mcp.Request
	results  map[string]jsontext.Value
	err      error // a legacy client's refusal
	answered chan struct{}
}

// answer takes the result of one request. It ignores a key that is not open.
func (q *question) answer(key string, result jsontext.Value) {
	if _, open := q.open[key]; !open {
		return
	}
	q.results[key] = result
	delete(q.open, key)
	if len(q.open) == 0 {
		close(q.answered)
	}
}

// refuse ends a question that is still open with an error.
func (q *question) refuse(err error) {
	if len(q.open) > 0 {
		q.err = err
		q.open = nil
		close(q.answered)
	}
}
