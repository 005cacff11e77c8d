package serve

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/header"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
)

// A modern server cannot send requests. It answers input_required, and the
// client sends its request again with the input. Running a call again from the
// start could repeat its effects, so the call is parked instead: it blocks in
// Ask, and the repeated request picks it up where it is.

const (
	parkedLifetime = 10 * time.Minute
	mostParked     = 256 // for each caller
)

// A modernLink reaches a client through whichever request now waits for the call.
type modernLink struct {
	mu       sync.Mutex
	out      rpc.Sender     // nil while the call is parked
	token    jsontext.Value // the progress token of a repeated request
	repeated bool
	logLevel string
	call     *backgroundCall // nil if the request is of a kind that cannot ask
}

func (l *modernLink) Notify(n mcp.Notification) {
	l.mu.Lock()
	defer l.mu.Unlock()
	wantedLog := n.Method == mcp.Logged && l.logLevel != "" && !tooQuiet(n, l.logLevel)
	switch {
	case l.out == nil, n.Method != mcp.Progressed && !wantedLog:
		return
	case n.Method == mcp.Progressed && l.repeated:
		if l.token == nil {
			return
		}
		n.Params = rawjson.With(n.Params, member{Name: "progressToken", Value: l.token})
	}
	_ = l.out.Send(context.Background(), rpc.Notify(n)) // a client that has gone needs no news
}

func (l *modernLink) Ask(ctx context.Context, requests map[string]mcp.Request) (map[string]jsontext.Value, error) {
	if l.call == nil {
		return nil, mcp.ErrGone
	}
	return l.call.ask(ctx, requests)
}

// serveWithInput serves a request that may need input, or that brings some.
func (s *Server) serveWithInput(ctx context.Context, r modernRequest, link *modernLink) (jsontext.Value, error) {
	var state jsontext.Value
	for name, value := range rawjson.Members(r.Params) {
		switch {
		case value.Kind() == 'n' || string(value) == `""`:
		case string(name) == "requestState":
			state = value
		case string(name) == "inputResponses":
			r.client.Answers = value
		}
	}
	valid := r.client.Answers == nil || r.client.Answers.Kind() == '{'
	for _, answer := range rawjson.Members(r.client.Answers) {
		valid = valid && answer.Kind() == '{'
	}
	if !valid {
		return nil, mcp.Errorf(mcp.InvalidParams, "inputResponses must hold a result for each key of inputRequests")
	}
	if state != nil {
		return s.resume(ctx, r, rawjson.Text(state))
	}
	takesTasks := r.Method == "tools/call" && mcp.HasTasks(r.client.Capabilities)
	if !takesTasks && !canAnswer(r.client) {
		return s.handle(ctx, r.client, r.Message)
	}
	call := newBackgroundCall(ctx, r.Message)
	call.link = link
	link.call = call
	if takesTasks {
		call.offerTask(r.client)
	}
	s.start(call, r.client)
	return s.awaitCall(ctx, r.caller, call)
}

func canAnswer(client *mcp.Client) bool {
	for name := range rawjson.Members(client.Capabilities) {
		if string(name) == "elicitation" || string(name) == "sampling" || string(name) == "roots" {
			return true
		}
	}
	return false
}

func (s *Server) resume(ctx context.Context, r modernRequest, state string) (jsontext.Value, error) {
	isRepeated := func(call *backgroundCall) bool { return sameRequest(call.request, r.Message) }
	call := s.parked.take(r.caller, state, isRepeated)
	if call == nil {
		return nil, mcp.Errorf(mcp.InvalidParams, "requestState has expired, was used already "+
			"or belongs to another request; send the request again without it")
	}
	call.link.mu.Lock()
	call.link.out = r.out
	call.link.token = r.client.ProgressToken()
	call.link.repeated = true
	call.link.logLevel = r.client.LogLevel
	call.link.mu.Unlock()
	for key, answer := range rawjson.Members(r.client.Answers) {
		call.asked.answer(string(key), answer)
	}
	if len(call.asked.open) == 0 {
		call.asked = nil
	}
	return s.awaitCall(ctx, r.caller, call)
}

func sameRequest(a, b rpc.Message) bool {
	target := func(m rpc.Message) string {
		name, _ := header.Target(mcp.Request{Method: m.Method, Params: m.Params})
		return name
	}
	arguments := func(r rpc.Message) []byte {
		value := rawjson.Get(r.Params, "arguments").Clone()
		if value.Kind() != '{' {
			return []byte("{}")
		}
		// What cannot be formatted is compared as it is.
		_ = value.Format(jsontext.ReorderRawObjects(true), jsontext.CanonicalizeRawFloats(true))
		return value
	}
	return a.Method == b.Method && target(a) == target(b) && bytes.Equal(arguments(a), arguments(b))
}

// awaitCall waits until a call ends, becomes a task or asks something, and parks it if it asks.
func (s *Server) awaitCall(ctx context.Context, caller string, call *backgroundCall) (jsontext.Value, error) {
	var task *task
	for call.asked == nil && task == nil && !call.ended() {
		select {
		case call.asked = <-call.questions:
		case <-call.taskBegun:
			task, _ = s.tasks.add(caller, call) // without room for a task, the request goes on waiting
		case <-call.done:
		case <-ctx.Done():
			call.cancel(context.Cause(ctx))
			<-call.done
		}
	}
	call.link.mu.Lock()
	call.link.out = nil
	call.link.mu.Unlock()
	if task != nil {
		return rawjson.With(task.snapshot().modern(), member{Name: "resultType", Value: jsontext.Value(`"task"`)}), nil
	}
	if call.asked == nil {
		call.cancel(mcp.ErrGone)
		return call.result, call.err
	}
	requests := inputRequests(call.asked.open)
	state, err := s.parked.park(caller, call)
	if err != nil {
		call.cancel(err)
		return nil, err
	}
	return rawjson.Object(
		member{Name: "resultType", Value: jsontext.Value(`"input_required"`)},
		member{Name: "inputRequests", Value: requests},
		rawjson.TextMember("requestState", state)), nil
}

// inputRequests words questions for a modern client.
func inputRequests(open map[string]mcp.Request) jsontext.Value {
	var requests []member
	for _, key := range slices.Sorted(maps.Keys(open)) {
		r := open[key]
		if r.Params == nil {
			r.Params = jsontext.Value("{}")
		}
		requests = append(requests, member{Name: key, Value: rawjson.Object(
			rawjson.TextMember("method", r.Method), member{Name: "params", Value: r.Params})})
	}
	return rawjson.Object(requests...)
}
