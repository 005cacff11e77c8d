package rpc

import (
	"bytes"
	"context"
	"errors"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// MaxRunning is how many requests a peer may have unanswered. Together they may be as large as [MaxMessage].
const MaxRunning = 4096

// ErrCancelled is the cause of a request's context when its sender gave it up.
var ErrCancelled = errors.New("the request was cancelled")

// A Sender carries a message to the peer.
type Sender interface {
	Send(context.Context, Message) error
}

// A Conn keeps track of the unanswered requests in both directions. It does no
// I/O, as over HTTP each message takes a way of its own. The zero value is ready.
type Conn struct {
	// LastID is the id of the last request sent. It may be set before the first.
	LastID int64

	mu          sync.Mutex
	waiting     map[int64]waiter
	running     map[string]context.CancelCauseFunc
	held        int // bytes, in the params of those running
	closed      error
	unaddressed unaddressedErrors
}

// A waiter is a request that has been sent and not answered.
type waiter struct {
	method string
	answer chan outcome
}

type outcome struct {
	result jsontext.Value
	err    error
}

// Call sends a request and waits for its result. If ctx ends first, it tells
// the peer. The peer's own errors are of type *mcp.Error.
func (c *Conn) Call(ctx context.Context, to Sender, r mcp.Request) (jsontext.Value, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	answer := make(chan outcome, 1)
	c.mu.Lock()
	if c.closed != nil {
		defer c.mu.Unlock()
		return nil, c.closed
	}
	if c.waiting == nil {
		c.waiting = map[int64]waiter{}
	}
	c.LastID++
	number := c.LastID
	c.waiting[number] = waiter{r.Method, answer}
	c.mu.Unlock()

	id := strconv.AppendInt(nil, number, 10)
	err := to.Send(ctx, Message{ID: id, Method: r.Method, Params: r.Params})
	if err == nil {
		select {
		case o := <-answer:
			return o.result, o.err
		case <-ctx.Done():
		}
	}
	if !c.abandon(number) {
		o := <-answer
		return o.result, o.err
	}
	if ctx.Err() == nil {
		return nil, err
	}
	if r.Method != "initialize" && r.Method != "server/discover" {
		params := rawjson.Object(rawjson.Member{Name: "requestId", Value: id})
		// The call has failed whether or not the peer hears of it.
		_ = to.Send(context.WithoutCancel(ctx), Message{Method: mcp.Cancelled, Params: params})
	}
	return nil, context.Cause(ctx)
}

// abandon stops waiting for a request, and reports whether it was still unanswered.
func (c *Conn) abandon(number int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, unanswered := c.waiting[number]
	delete(c.waiting, number)
	if unanswered && number <= c.unaddressed.lastSuspect {
		c.unaddressed.errors = nil // they may have been this request's
	}
	return unanswered
}

// Resolve ends the call with the given id, if there is one.
func (c *Conn) Resolve(id, result jsontext.Value, err error) {
	number := numberOf(id)
	c.mu.Lock()
	defer c.mu.Unlock()
	if w, ok := c.waiting[number]; ok {
		delete(c.waiting, number)
		w.answer <- outcome{result, err}
		c.answered(number)
	}
}

// numberOf reads one of the ids that Call gives out, or returns 0. Some peers send 7 back as "7", and some as 7.0.
func numberOf(id jsontext.Value) int64 {
	digits := bytes.TrimSuffix(bytes.Trim(id, `"`), []byte(".0"))
	number, _ := strconv.ParseInt(string(digits), 10, 64)
	return number
}

// Receive deals with a response or a cancellation, and reports whether m was one.
func (c *Conn) Receive(m Message) bool {
	switch {
	case m.Method == "" && m.Error != nil:
		c.Resolve(m.ID, nil, m.Error)
	case m.Method == "":
		c.Resolve(m.ID, m.Result, nil)
	case m.Method == mcp.Cancelled && m.ID == nil:
		c.Cancel(rawjson.Get(m.Params, "requestId"))
	default:
		return false
	}
	return true
}

// Begin returns the context in which to serve a request of the peer's. Unless it
// fails, [Conn.End] must follow.
func (c *Conn) Begin(ctx context.Context, m Message) (context.Context, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.running[string(m.ID)] != nil:
		return nil, mcp.Errorf(mcp.InvalidRequest, "a request with the id %.100s is still running", m.ID)
	case c.held+len(m.Params) > MaxMessage && len(m.Params) > smallLine:
		const message = "the running requests would hold over %d MiB; wait for some to finish"
		return nil, mcp.Errorf(mcp.InternalError, message, MaxMessage>>20)
	case len(c.running) >= MaxRunning:
		const message = "%d requests are running already; wait for some to finish"
		return nil, mcp.Errorf(mcp.InternalError, message, MaxRunning)
	case c.running == nil:
		c.running = map[string]context.CancelCauseFunc{}
	}
	ctx, c.running[string(m.ID)] = context.WithCancelCause(ctx)
	c.held += len(m.Params)
	return ctx, nil
}

// End forgets a request. It must come before the response, after which the peer may reuse the id.
func (c *Conn) End(m Message) {
	c.mu.Lock()
	cancel := c.running[string(m.ID)]
	delete(c.running, string(m.ID))
	c.held -= len(m.Params)
	c.mu.Unlock()
	cancel(nil)
}

// Crowded reports whether several requests are under way.
func (c *Conn) Crowded() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.waiting)+len(c.running) > 2
}

// Close fails every call, present and future, with err.
func (c *Conn) Close(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed == nil {
		c.closed = err
	}
	for _, w := range c.waiting {
		w.answer <- outcome{err: c.closed}
	}
	clear(c.waiting)
}

// Cancel cancels a request of the peer's, if it is running.
func (c *Conn) Cancel(id jsontext.Value) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel := c.running[string(id)]; cancel != nil {
		cancel(ErrCancelled)
	}
}

// CancelAll cancels the peer's running requests.
func (c *Conn) CancelAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cancel := range c.running {
		cancel(ErrCancelled)
	}
}
