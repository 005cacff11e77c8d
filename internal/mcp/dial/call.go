package dial

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/header"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
)

// mostRounds is how often a modern server may ask for input in one call.
const mostRounds = 64

// A Request is a request that is relayed for a caller, whose client is in the context.
type Request struct {
	mcp.Request
	Caller string
	// Schema is the input schema of the tool that is called, if any.
	Schema jsontext.Value
	// Definition is that tool as the server lists it.
	Definition jsontext.Value
}

// A call is a Request that is running.
type call struct {
	Request
	session *Session
	client  *mcp.Client
	cancel  context.CancelCauseFunc

	// The rest is guarded by calls.mu.
	token    int64     // for progress; also the call's place in time
	began    time.Time // zero while it waits for its turn
	deadline time.Time
	asking   int
	asks     []context.CancelFunc
	// expectsTask is set if a legacy server has been asked for a task, and task once the server has made one.
	expectsTask bool
	task        *task
}

func (c *call) Send(ctx context.Context, m rpc.Message) error {
	return c.session.transport.send(ctx, m, c)
}

// Call returns the server's result as the server wrote it. Until then the
// server's progress, log and questions go to the client in ctx. If the server
// runs the call as a task, Call waits for that.
func (s *Session) Call(ctx context.Context, r Request) (result jsontext.Value, err error) {
	if err := s.Err(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnsent, err)
	}
	c := &call{Request: r, session: s, client: mcp.ClientFrom(ctx)}
	ctx, c.cancel = context.WithCancelCause(ctx)
	defer c.cancel(nil)
	if err := s.calls.begin(ctx, c); err != nil {
		return nil, err
	}
	defer func() { s.calls.end(c, err != nil && ctx.Err() != nil) }()

	if s.Modern() {
		return c.callModern(ctx)
	}
	if c.client != nil {
		s.tellLevel(ctx, c.client.LogLevel)
		s.tellRoots(ctx, c)
	}
	if meta := c.meta(); len(meta) > len("{}") {
		r.Params = rawjson.With(r.Params, member{Name: "_meta", Value: meta})
	}
	if c.startsTask() {
		return c.runAsTask(ctx, r.Request)
	}
	return s.conn.Call(ctx, c, r.Request)
}

// meta returns the client's _meta, less what is between it and Wicket.
func (c *call) meta() jsontext.Value {
	if c.client == nil || c.client.Meta == nil {
		return nil
	}
	progress := member{Name: "progressToken"}
	if c.client.ProgressToken() != nil {
		progress.Value = strconv.AppendInt(nil, c.token, 10)
	}
	return rawjson.With(c.client.Meta, progress, member{Name: mcp.MetaTask}, member{Name: mcp.MetaVersion},
		member{Name: mcp.MetaCapabilities}, member{Name: mcp.MetaClientInfo}, member{Name: mcp.MetaLogLevel})
}

// callModern repeats a request for as long as a modern server asks for input.
func (c *call) callModern(ctx context.Context) (jsontext.Value, error) {
	var client mcp.Client
	if c.client != nil {
		client = *c.client
	}
	meta := member{Name: "_meta", Value: c.session.modernMeta(c.meta(), client.Capabilities, client.LogLevel)}
	declaresTasks := client.TakesTasks()
	if declaresTasks {
		meta.Value = declareTasks(meta.Value)
	}
	answers, state := member{Name: "inputResponses", Value: client.Answers}, member{Name: "requestState"}
	_, mayAsk := header.Target(c.Request.Request)
	for round := range mostRounds {
		params := rawjson.With(c.Params, meta, answers, state)
		result, err := c.session.conn.Call(ctx, c, mcp.Request{Method: c.Method, Params: params})
		if err != nil && mcp.WantsTasks(err) && !declaresTasks && !client.Unassisted {
			meta.Value, declaresTasks = declareTasks(meta.Value), true
			continue
		}
		if err != nil || !mayAsk {
			return result, err
		}
		kind := string(rawjson.Get(result, "resultType"))
		if kind == `"task"` {
			return c.awaitTask(ctx, result, declareTasks(c.session.modernMeta(nil, client.Capabilities, "")))
		}
		if kind != `"input_required"` {
			return result, nil
		}
		state.Value, answers.Value = rawjson.Get(result, "requestState"), nil
		requests := inputRequests(result)
		if len(requests) == 0 { // the server is only not ready
			sleep(ctx, min(time.Duration(round)*100*time.Millisecond, 2*time.Second))
			continue
		}
		if answers.Value, err = c.askForInput(ctx, requests); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("it still wanted input after %d rounds", mostRounds)
}

// declareTasks adds the Tasks extension to the _meta of a modern request.
func declareTasks(meta jsontext.Value) jsontext.Value {
	capabilities := mcp.WithTasks(rawjson.Get(meta, mcp.MetaCapabilities))
	return rawjson.With(meta, member{Name: mcp.MetaCapabilities, Value: capabilities})
}

// inputRequests returns the questions in a modern server's result or task.
func inputRequests(result jsontext.Value) map[string]mcp.Request {
	requests := map[string]mcp.Request{}
	for key, r := range rawjson.Members(rawjson.Get(result, "inputRequests")) {
		method := rawjson.Text(rawjson.Get(r, "method"))
		requests[string(key)] = mcp.Request{Method: method, Params: rawjson.Get(r, "params")}
	}
	return requests
}

// askForInput returns the client's answers as inputResponses.
func (c *call) askForInput(ctx context.Context, requests map[string]mcp.Request) (jsontext.Value, error) {
	results, err := c.ask(ctx, requests)
	if err != nil {
		return nil, err
	}
	var members []member
	for key, result := range results {
		members = append(members, member{Name: key, Value: result})
	}
	return rawjson.Object(members...), nil
}

// ask puts questions to the call's client, with the call's clock stopped.
func (c *call) ask(ctx context.Context, requests map[string]mcp.Request) (map[string]jsontext.Value, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c.session.calls.pause(c, cancel)
	defer c.session.calls.resume(c)
	return c.client.Ask(ctx, requests)
}

// tellLevel has a legacy server log at least as much as a client wants.
func (s *Session) tellLevel(ctx context.Context, level string) {
	if level == "" || rawjson.Get(s.Server.Capabilities, "logging") == nil {
		return
	}
	s.mu.Lock()
	enough := s.logLevel != "" && mcp.Severity(s.logLevel) <= mcp.Severity(level)
	s.mu.Unlock()
	if enough {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, briefWait)
	defer cancel()
	params := rawjson.Object(member{Name: "level", Value: rawjson.Quote(level)})
	_, _ = s.request(ctx, "logging/setLevel", params) // the call matters more than its log
	s.mu.Lock()
	s.logLevel = level
	s.mu.Unlock()
}

// briefWait is how long a side matter may hold things up.
const briefWait = 2 * time.Second
