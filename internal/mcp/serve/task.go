package serve

import (
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
)

// pollInterval is short, since a poll reaches no server.
const pollInterval = 500 * time.Millisecond

// A task is a call that goes on after its request has been answered. The handler
// sees one long call, so a task is authorized, recorded and shaped like any other.
type task struct {
	call *backgroundCall

	mu      sync.Mutex
	state   taskState
	inputs  map[string]*input // by the key that the client knows
	lastKey int
	changed chan struct{} // closed when there is a new input, or the task has ended
	fetched bool          // whether the client has had the outcome
}

// An input is one request of a question. Its key is the question's own.
type input struct {
	question *question
	key      string
	claimed  bool // it is being put to a legacy client
}

// A taskState is a task at one moment.
type taskState struct {
	id               string
	status           mcp.TaskStatus
	message          string
	created, updated time.Time
	requests         map[string]mcp.Request
	result           jsontext.Value
	err              *mcp.Error
}

func (s taskState) ended() bool { return s.status != mcp.TaskWorking && s.status != mcp.TaskAsking }

// follow takes in the call's questions until it has ended.
func (t *task) follow() {
	for {
		select {
		case q := <-t.call.questions:
			t.addQuestion(q)
		case <-t.call.done:
			t.call.cancel(mcp.ErrGone)
			response := rpc.Respond(nil, t.call.result, t.call.err)
			if response.Error != nil {
				t.end(mcp.TaskFailed, nil, response.Error)
			} else {
				t.end(mcp.TaskCompleted, response.Result, nil)
			}
			return
		}
	}
}

// addQuestion gives each request a key that the task has never used.
func (t *task) addQuestion(q *question) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(q.open)) {
		t.lastKey++
		t.inputs[key+"-"+strconv.Itoa(t.lastKey)] = &input{question: q, key: key}
	}
	t.announce()
}

// announce wakes those who wait for a change. The lock is held.
func (t *task) announce() {
	t.state.updated = time.Now()
	close(t.changed)
	t.changed = make(chan struct{})
}

// end reports whether the task was still running.
func (t *task) end(status mcp.TaskStatus, result jsontext.Value, err *mcp.Error) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.state.ended() {
		return false
	}
	t.state.status = status
	t.state.result = result
	t.state.err = err
	t.state.message = ""
	if err != nil {
		t.state.message = err.Message
	}
	clear(t.inputs)
	t.announce()
	return true
}

// cancel reports whether the task was still running.
func (t *task) cancel() bool {
	cause := mcp.Errorf(mcp.InternalError, "the task was cancelled")
	if !t.end(mcp.TaskCancelled, nil, cause) {
		return false
	}
	t.call.cancel(rpc.ErrCancelled)
	t.markFetched() // the client has nothing to come back for
	return true
}

func (t *task) markFetched() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.fetched = true
}

func (t *task) snapshot() taskState {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.state.ended() {
		return t.state
	}
	if message := t.call.message.Load(); message != nil && *message != t.state.message {
		t.state.message = *message
		t.state.updated = time.Now()
	}
	state := t.state
	state.requests = map[string]mcp.Request{}
	for key, in := range t.inputs {
		if r, open := in.request(); open {
			state.status = mcp.TaskAsking
			state.requests[key] = r
		} else {
			delete(t.inputs, key)
		}
	}
	return state
}

// request returns the input's request, and whether that still needs an answer. The task's lock is held.
func (in *input) request() (r mcp.Request, open bool) {
	r, open = in.question.open[in.key]
	return r, open && in.question.ctx.Err() == nil
}

// answer takes the client's result for an input, or its refusal. It ignores a key that is not open.
func (t *task) answer(key string, result jsontext.Value, refusal error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	in, ok := t.inputs[key]
	if !ok {
		return
	}
	if refusal != nil {
		in.question.refuse(refusal)
	} else {
		in.question.answer(in.key, result)
	}
	delete(t.inputs, key)
	t.state.updated = time.Now()
}

// describe returns what both eras say of a task, with their names for its two durations.
func (s taskState) describe(lifetimeName, intervalName string) jsontext.Value {
	const timestamp = "2006-01-02T15:04:05.000Z"
	lifetime := jsontext.Value("null") // a task is kept for as long as it runs
	if s.ended() {
		lifetime = milliseconds(s.updated.Sub(s.created) + taskKept)
	}
	message := member{Name: "statusMessage"}
	if s.message != "" {
		message.Value = rawjson.Quote(s.message)
	}
	return rawjson.Object(
		rawjson.TextMember("taskId", s.id),
		rawjson.TextMember("status", string(s.status)),
		message,
		rawjson.TextMember("createdAt", s.created.UTC().Format(timestamp)),
		rawjson.TextMember("lastUpdatedAt", s.updated.UTC().Format(timestamp)),
		member{Name: lifetimeName, Value: lifetime},
		member{Name: intervalName, Value: milliseconds(pollInterval)})
}

func milliseconds(d time.Duration) jsontext.Value {
	return strconv.AppendInt(nil, d.Milliseconds(), 10)
}
