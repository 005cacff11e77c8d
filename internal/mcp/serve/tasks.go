package serve

import (
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

const (
	taskKept = time.Hour // after it has ended

	// For each caller. At either limit, the oldest task whose outcome the client has had makes room.
	mostTasks     = 256
	mostTaskBytes = 128 << 20 // of arguments and results
)

// tasks holds each caller's tasks, oldest first.
type tasks struct {
	mu       sync.Mutex
	byCaller map[string][]*task
	closed   bool
}

// add makes a task of a call.
func (ts *tasks) add(caller string, call *backgroundCall) (*task, error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.closed {
		return nil, errClosing
	}
	if !ts.makeRoom(caller) {
		return nil, mcp.Errorf(mcp.InternalError, "you have too many tasks; fetch the results of some, or cancel them")
	}
	now := time.Now()
	t := &task{
		call:    call,
		state:   taskState{id: rand.Text(), status: mcp.TaskWorking, created: now, updated: now},
		inputs:  map[string]*input{},
		changed: make(chan struct{}),
	}
	ts.byCaller[caller] = append(ts.byCaller[caller], t)
	go func() {
		t.follow()
		ts.expire(caller, t.snapshot().id)
	}()
	return t, nil
}

// makeRoom reports whether the caller may have one more task. The lock is held.
func (ts *tasks) makeRoom(caller string) bool {
	for {
		own := ts.byCaller[caller]
		size := 0
		spare := -1
		for i, t := range slices.Backward(own) {
			t.mu.Lock()
			size += len(t.call.request.Params) + len(t.state.result)
			if t.fetched {
				spare = i
			}
			t.mu.Unlock()
		}
		if len(own) < mostTasks && size < mostTaskBytes {
			return true
		}
		if spare < 0 {
			return false
		}
		ts.byCaller[caller] = slices.Delete(own, spare, spare+1)
	}
}

// expire forgets a task in due course. It goes by the id, so that the timer keeps no result in memory.
func (ts *tasks) expire(caller, id string) {
	time.AfterFunc(taskKept, func() {
		ts.mu.Lock()
		defer ts.mu.Unlock()
		own := slices.DeleteFunc(ts.byCaller[caller], func(t *task) bool { return t.state.id == id })
		if len(own) == 0 {
			delete(ts.byCaller, caller)
		} else {
			ts.byCaller[caller] = own
		}
	})
}

func (ts *tasks) forget(caller string) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	delete(ts.byCaller, caller)
}

func (ts *tasks) of(caller string) []*task {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return slices.Clone(ts.byCaller[caller])
}

// find returns the task that a request names. Another caller's is as unknown as one that never was.
func (ts *tasks) find(caller string, params jsontext.Value) (*task, error) {
	id := rawjson.Text(rawjson.Get(params, "taskId"))
	for _, t := range ts.of(caller) {
		if t.state.id == id { // the id never changes
			return t, nil
		}
	}
	return nil, mcp.Errorf(mcp.InvalidParams, "there is no task %.100q; it may have expired", id)
}

// clear ends every task, and waits briefly for the calls to record that.
func (ts *tasks) clear() {
	ts.mu.Lock()
	all := slices.Concat(slices.Collect(maps.Values(ts.byCaller))...)
	ts.byCaller = nil
	ts.closed = true
	ts.mu.Unlock()
	for _, t := range all {
		t.call.cancel(mcp.ErrGone)
	}
	limit := time.After(closingGrace)
	for _, t := range all {
		select {
		case <-t.call.done:
		case <-limit:
			return
		}
	}
}
