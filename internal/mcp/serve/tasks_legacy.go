package serve

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
)

// In 2025-11-25 the client decides, so any call can be a task. Its questions are
// put, and its outcome is given, in the course of a request for its result.

func withLegacyTasks(capabilities jsontext.Value) jsontext.Value {
	const tasks = `{"list":{},"cancel":{},"requests":{"tools":{"call":{}}}}`
	return rawjson.With(capabilities, member{Name: "tasks", Value: jsontext.Value(tasks)})
}

func (s *session) startTask(ctx context.Context, m rpc.Message, meta jsontext.Value) (jsontext.Value, error) {
	call := newBackgroundCall(ctx, m)
	call.session = s
	t, err := s.server.tasks.add(s.caller, call)
	if err != nil {
		call.cancel(err)
		return nil, err
	}
	state := t.snapshot()
	client := s.client(nil, meta)
	client.Link = taskLink{call: call, id: state.id, session: client.Session}
	call.offerTask(client)
	s.server.start(call, client)
	return rawjson.Object(member{Name: "task", Value: state.legacy()}), nil
}

// A taskLink reaches a legacy client whose request has been answered with a task.
type taskLink struct {
	call    *backgroundCall
	id      string
	session mcp.Link
}

func (l taskLink) Notify(n mcp.Notification) {
	n.Params = mcp.Relate(n.Params, l.id)
	l.session.Notify(n)
}

func (l taskLink) Ask(ctx context.Context, requests map[string]mcp.Request) (map[string]jsontext.Value, error) {
	return l.call.ask(ctx, requests)
}

// legacy describes the task in an era in which a tool's own error fails it too.
func (s taskState) legacy() jsontext.Value {
	if s.status == mcp.TaskCompleted && mcp.IsError(s.result) {
		s.status = mcp.TaskFailed
	}
	return s.describe("ttl", "pollInterval")
}

// listTasks keeps to the session's own, since the caller's other clients may have other rights.
func (s *session) listTasks() jsontext.Value {
	var list []jsontext.Value
	for _, t := range s.server.tasks.of(s.caller) {
		if t.call.session == s {
			list = append(list, t.snapshot().legacy())
		}
	}
	return rawjson.Object(member{Name: "tasks", Value: rawjson.Array(list)})
}

func (s *session) answerTask(ctx context.Context, m rpc.Message, link mcp.Link) (jsontext.Value, error) {
	t, err := s.server.tasks.find(s.caller, m.Params)
	if err != nil {
		return nil, err
	}
	if m.Method == mcp.TaskResult {
		return t.await(ctx, link)
	}
	if m.Method == mcp.CancelTask && !t.cancel() {
		return nil, mcp.Errorf(mcp.InvalidParams, "the task has ended already")
	}
	state := t.snapshot()
	if state.ended() && (state.err != nil || mcp.IsError(state.result)) {
		t.markFetched() // clients do not ask for the result of a task that has failed
	}
	return state.legacy(), nil
}

// await returns the task's outcome, and puts its questions through link until then.
func (t *task) await(ctx context.Context, link mcp.Link) (jsontext.Value, error) {
	for {
		t.mu.Lock()
		changed := t.changed
		t.mu.Unlock()
		state := t.snapshot()
		if state.ended() {
			t.markFetched()
			if state.err != nil {
				return nil, state.err
			}
			return mcp.Relate(forLegacy("tools/call", state.result), state.id), nil
		}
		for _, key := range slices.Sorted(maps.Keys(state.requests)) {
			if err := t.put(ctx, link, key); err != nil {
				return nil, err
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// put asks the client for one input, unless another request is doing so. If the
// client has gone, the input is left for its next request.
func (t *task) put(ctx context.Context, link mcp.Link, key string) error {
	q, r := t.claim(key)
	if q == nil {
		return nil
	}
	asking, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(q.ctx, cancel)()
	defer context.AfterFunc(t.call.ctx, cancel)()
	r.Params = mcp.Relate(r.Params, t.state.id)
	results, err := link.Ask(asking, map[string]mcp.Request{key: r})
	if err != nil && (ctx.Err() != nil || errors.Is(err, mcp.ErrGone)) {
		t.unclaim(key)
		return err
	}
	t.answer(key, mcp.Relate(results[key], ""), err)
	return nil
}

// claim returns an input's question and request, or nil if it is closed or claimed.
func (t *task) claim(key string) (*question, mcp.Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	in, ok := t.inputs[key]
	if !ok || in.claimed {
		return nil, mcp.Request{}
	}
	r, open := in.request()
	if !open {
		return nil, mcp.Request{}
	}
	in.claimed = true
	return in.question, r
}

func (t *task) unclaim(key string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if in, ok := t.inputs[key]; ok {
		in.claimed = false
		t.announce()
	}
}
