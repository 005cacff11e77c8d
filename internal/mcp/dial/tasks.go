package dial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
)

// The pause between polls doubles from the first until it is the one that the
// server suggests, so that a short task is not kept waiting for a long pause.
const (
	firstPause   = 50 * time.Millisecond
	defaultPause = time.Second
	longestPause = time.Minute
)

// startsTask reports whether a legacy server is to be asked for a task.
func (c *call) startsTask() bool {
	switch mcp.TaskSupport(c.Definition) {
	case "required":
		return true
	case "optional":
		declared := rawjson.Get(c.session.Server.Capabilities, "tasks", "requests", "tools", "call")
		return declared != nil && c.client.TakesTasks()
	}
	return false
}

// runAsTask sends a request to a legacy server as a task, and waits for that.
func (c *call) runAsTask(ctx context.Context, r mcp.Request) (jsontext.Value, error) {
	c.session.calls.expectTask(c)
	r.Params = rawjson.With(r.Params, member{Name: "task", Value: rawjson.Object()})
	result, err := c.session.conn.Call(ctx, c, r)
	state := rawjson.Get(result, "task")
	if err != nil || state.Kind() != '{' { // the server has answered at once
		return result, err
	}
	return c.awaitTask(ctx, state, nil)
}

// A task is a server's task that a call waits for.
type task struct {
	*call
	id    string
	meta  jsontext.Value // of each request to a modern server
	state jsontext.Value // as the server last gave it
	news  chan struct{}  // holds a token when a poll is worth making at once

	asked    map[string]bool // the keys of a modern task's questions that the client has been given
	fetching bool            // whether a legacy task's result has been requested
	outcomes chan outcome    // holds what has ended the wait between two polls
}

type outcome struct {
	result jsontext.Value
	err    error
}

// awaitTask returns what a task ends in. A task that is given up is cancelled,
// unless the client has merely gone, which would not end it without Wicket either.
func (c *call) awaitTask(ctx context.Context, state, meta jsontext.Value) (jsontext.Value, error) {
	t := &task{
		call:     c,
		id:       rawjson.Text(rawjson.Get(state, "taskId")),
		meta:     meta,
		state:    state,
		news:     make(chan struct{}, 1),
		asked:    map[string]bool{},
		outcomes: make(chan outcome, 1),
	}
	if t.id == "" {
		return nil, &UnreadableError{errors.New("its task has no id")}
	}
	c.session.calls.becomeTask(c, t)
	result, err := t.wait(ctx)
	if err != nil && !t.ended() && !errors.Is(context.Cause(ctx), mcp.ErrGone) {
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), briefWait)
		defer cancel()
		_, _ = t.request(brief, mcp.CancelTask) // the call has failed either way
	}
	return mcp.Relate(result, ""), err
}

func (t *task) wait(ctx context.Context) (jsontext.Value, error) {
	t.report()
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		select {
		case <-time.After(min(pause, t.suggestedPause())):
		case <-t.news:
		case o := <-t.outcomes:
			return o.result, o.err
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		state, err := t.request(ctx, mcp.GetTask)
		if err != nil && t.fetching || t.mayRecover(err) {
			continue // the call's clock runs on
		}
		if err != nil {
			return nil, lost(err)
		}
		t.state = state
		t.session.calls.progressed(t.token)
		t.report()
		switch {
		case t.ended():
			return t.collect(ctx)
		case t.status() != mcp.TaskAsking:
		case t.session.Modern():
			t.answer(ctx)
		default:
			t.fetch(ctx) // a legacy server asks in the course of that request
		}
	}
}

func (t *task) status() mcp.TaskStatus {
	return mcp.TaskStatus(rawjson.Text(rawjson.Get(t.state, "status")))
}

func (t *task) message() string { return rawjson.Text(rawjson.Get(t.state, "statusMessage")) }

func (t *task) ended() bool {
	status := t.status()
	return status == mcp.TaskCompleted || status == mcp.TaskFailed || status == mcp.TaskCancelled
}

func (t *task) report() {
	if t.client.TakesTasks() {
		t.client.OnTask(rawjson.Text(t.session.options.Mask(rawjson.Quote(t.message()))))
	}
}

func (t *task) suggestedPause() time.Duration {
	name := "pollInterval"
	if t.session.Modern() {
		name = "pollIntervalMs"
	}
	pause := defaultPause
	if ms, err := strconv.ParseFloat(string(rawjson.Get(t.state, name)), 64); err == nil {
		pause = time.Duration(min(ms, float64(longestPause.Milliseconds()))) * time.Millisecond
	}
	if timeout := t.session.options.Timeout; timeout > 0 {
		pause = min(pause, timeout/2) // only a poll restarts the call's clock
	}
	return max(pause, firstPause)
}

// wake has the task polled at once.
func (t *task) wake() {
	select {
	case t.news <- struct{}{}:
	default:
	}
}

// end ends the wait, unless something else has.
func (t *task) end(result jsontext.Value, err error) {
	select {
	case t.outcomes <- outcome{result, err}:
	default:
	}
}

func (t *task) request(ctx context.Context, method string, members ...member) (jsontext.Value, error) {
	members = append(members, member{Name: "taskId", Value: rawjson.Quote(t.id)}, member{Name: "_meta", Value: t.meta})
	return t.session.conn.Call(ctx, t.call, mcp.Request{Method: method, Params: rawjson.Object(members...)})
}

// mayRecover reports whether a request about the task has failed, and could work the next time.
func (t *task) mayRecover(err error) bool {
	if refusal, ok := errors.AsType[*mcp.Error](err); ok {
		return refusal.Code == mcp.InternalError
	}
	return err != nil && t.session.Err() == nil && !errors.As(err, new(*UnreadableError))
}

// lost words the failure of a request about a task. It does not wrap an error
// that says the request was not acted on, or the call would be sent again.
func lost(err error) error {
	if errors.Is(err, ErrTimeout) || errors.Is(err, ErrClosed) || errors.As(err, new(*UnreadableError)) {
		return err
	}
	return fmt.Errorf("its task could not be followed: %s", err.Error())
}

// answer puts a modern task's new questions to the client. Polling goes on meanwhile.
func (t *task) answer(ctx context.Context) {
	requests := inputRequests(t.state)
	for key := range requests {
		if t.asked[key] {
			delete(requests, key)
		}
		t.asked[key] = true
	}
	if len(requests) == 0 {
		return
	}
	go func() {
		answers, err := t.askForInput(ctx, requests)
		if err != nil {
			t.end(nil, err)
			return
		}
		_, err = t.request(ctx, mcp.UpdateTask, member{Name: "inputResponses", Value: answers})
		for t.mayRecover(err) && sleep(ctx, defaultPause) { // a server ignores answers that it has had
			_, err = t.request(ctx, mcp.UpdateTask, member{Name: "inputResponses", Value: answers})
		}
		if err != nil {
			t.end(nil, lost(err))
		}
		t.wake()
	}()
}

// fetch requests a legacy task's result, once. The server answers when the task has ended.
func (t *task) fetch(ctx context.Context) {
	if t.fetching {
		return
	}
	t.fetching = true
	go func() {
		result, err := t.request(ctx, mcp.TaskResult)
		for !isRPCError(err) && t.mayRecover(err) && sleep(ctx, defaultPause) {
			result, err = t.request(ctx, mcp.TaskResult)
		}
		if err != nil && !isRPCError(err) {
			err = lost(err)
		}
		t.end(result, err)
	}()
}

// collect returns the result or the error of a task that has ended.
func (t *task) collect(ctx context.Context) (jsontext.Value, error) {
	reason := cmp.Or(t.message(), "it gave no reason")
	if t.status() == mcp.TaskCancelled {
		return nil, mcp.Errorf(mcp.InternalError, "the server cancelled the task: %s", reason)
	}
	if !t.session.Modern() {
		t.fetch(ctx)
		o := <-t.outcomes
		// The TypeScript SDK keeps the cause of a failure only in the task's message.
		failure, ok := errors.AsType[*mcp.Error](o.err)
		if ok && !strings.Contains(failure.Message, t.message()) && t.status() == mcp.TaskFailed {
			failure.Message += ": " + reason
		}
		return o.result, o.err
	}
	if failure := rawjson.Get(t.state, "error"); failure.Kind() == '{' {
		m, err := rpc.Parse(rawjson.Object(member{Name: "error", Value: failure})) // it is read as a response's is
		if err != nil {
			return nil, &UnreadableError{err}
		}
		return nil, m.Error
	}
	if result := rawjson.Get(t.state, "result"); result.Kind() == '{' {
		return result, nil
	}
	return nil, mcp.Errorf(mcp.InternalError, "the task ended with no result: %s", reason)
}
