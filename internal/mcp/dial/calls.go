package dial

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"wicket.example/wicket/internal/mcp"
)

// abandonedFor is how long a server may be taken to work on a call that was given up.
const abandonedFor = 30 * time.Second

// calls are the running calls of a session. They share one timer, which a busy
// session sets far less often than it calls.
//
// Over stdio a legacy server does not say which call a question or a log line
// is for. If the calls are all one caller's, that does not matter. If not, the
// message goes to nobody, and from then on callers take turns. A log line may
// also be about a call that has ended, so it needs a session with one caller.
type calls struct {
	timeout     time.Duration
	longestTurn time.Duration

	mu         sync.Mutex
	running    []*call
	lastToken  int64
	timing     bool                 // the timer is set
	abandoned  map[string]time.Time // by caller
	lastCaller string
	mixed      bool          // it has had more than one caller
	turns      bool          // callers take turns
	queue      []*call       // the calls that wait for their turn
	moved      chan struct{} // closed when they should look again
}

func (cs *calls) begin(ctx context.Context, c *call) error {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.turns {
		if err := cs.awaitTurn(ctx, c); err != nil {
			return err
		}
	}
	cs.mixed = cs.mixed || cs.lastToken > 0 && cs.lastCaller != c.Caller
	cs.lastCaller = c.Caller
	cs.lastToken++
	c.token, c.began = cs.lastToken, time.Now()
	c.deadline = c.began.Add(cs.timeout)
	cs.running = append(cs.running, c)
	if !cs.timing && cs.timeout > 0 {
		cs.timing = true
		time.AfterFunc(cs.timeout, cs.expire)
	}
	return nil
}

// awaitTurn waits until no other caller's call is running or ahead in the queue.
// A task keeps nobody waiting: it may take hours, and its messages name it.
func (cs *calls) awaitTurn(ctx context.Context, c *call) error {
	cs.queue = append(cs.queue, c)
	defer func() {
		cs.queue = slices.DeleteFunc(cs.queue, func(o *call) bool { return o == c })
		cs.wakeQueue()
	}()
	var limit <-chan time.Time
	if cs.longestTurn > 0 {
		limit = time.After(cs.longestTurn)
	}
	other := func(o *call) bool { return o.Caller != c.Caller && o.task == nil && !cs.overdue(o) }
	for slices.ContainsFunc(cs.running, other) || slices.ContainsFunc(cs.queue[:slices.Index(cs.queue, c)], other) {
		if cs.moved == nil {
			cs.moved = make(chan struct{})
		}
		moved := cs.moved
		cs.mu.Unlock()
		select {
		case <-moved:
		case <-limit:
			cs.mu.Lock()
			return nil
		case <-ctx.Done():
		}
		cs.mu.Lock()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

// overdue reports whether a call has run for longer than a turn may last.
func (cs *calls) overdue(c *call) bool {
	return cs.longestTurn > 0 && !c.began.IsZero() && time.Since(c.began) >= cs.longestTurn
}

func (cs *calls) wakeQueue() {
	if cs.moved != nil {
		close(cs.moved)
		cs.moved = nil
	}
}

func (cs *calls) end(c *call, abandoned bool) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	i := slices.Index(cs.running, c)
	cs.running = slices.Delete(cs.running, i, i+1)
	cs.wakeQueue()
	if !abandoned {
		return
	}
	if cs.abandoned == nil {
		cs.abandoned = map[string]time.Time{}
	}
	cs.abandoned[c.Caller] = time.Now()
	for _, cancel := range c.asks {
		cancel()
	}
}

func (cs *calls) expire() {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	next := cs.timeout
	for _, c := range cs.running {
		switch left := time.Until(c.deadline); {
		case c.asking > 0:
		case left <= 0:
			c.cancel(fmt.Errorf("%w within %v", ErrTimeout, cs.timeout))
		default:
			next = min(next, left)
		}
	}
	cs.timing = len(cs.running) > 0
	if cs.timing {
		time.AfterFunc(next, cs.expire)
	}
}

// pause stops a call's clock during a question, which ends if the call is given up.
func (cs *calls) pause(c *call, cancel context.CancelFunc) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c.asking++
	c.asks = append(c.asks, cancel)
}

func (cs *calls) resume(c *call) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c.asking--
	c.deadline = time.Now().Add(cs.timeout)
}

func (cs *calls) isMixed() bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.mixed
}

func (cs *calls) isAsking(c *call) bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return c.asking > 0
}

// progressed restarts the clock of the call with a token, and returns its client.
func (cs *calls) progressed(token int64) *mcp.Client {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, c := range cs.running {
		if c.token == token {
			c.deadline = time.Now().Add(cs.timeout)
			return c.client
		}
	}
	return nil
}

// candidates returns the calls that a message may be for, likeliest first, and
// whether they are certain to be one caller's.
func (cs *calls) candidates(question bool) (_ []*call, certain bool) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.turns = cs.turns || question
	if len(cs.running) == 0 {
		return nil, true
	}
	caller := cs.running[0].Caller
	for other, when := range cs.abandoned {
		if time.Since(when) > abandonedFor {
			delete(cs.abandoned, other)
		} else if other != caller {
			return nil, false
		}
	}
	if slices.ContainsFunc(cs.running, func(c *call) bool { return c.Caller != caller }) {
		return nil, false
	}
	candidates := slices.Clone(cs.running)
	slices.Reverse(candidates)
	slices.SortStableFunc(candidates, func(a, b *call) int { return a.asking - b.asking })
	return candidates, true
}

func (cs *calls) expectTask(c *call) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c.expectsTask = true
}

func (cs *calls) becomeTask(c *call, t *task) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c.task = t
	cs.wakeQueue()
}

// task returns the running task with an id, or nil.
func (cs *calls) task(id string) *task {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, c := range cs.running {
		if c.task != nil && c.task.id == id {
			return c.task
		}
	}
	return nil
}

// candidatesOfTask is candidates for a message that names its task. A task may speak
// before its call has learnt its id.
func (cs *calls) candidatesOfTask(id string) (_ []*call, certain bool) {
	candidates, certain := cs.candidates(false)
	if t := cs.task(id); t != nil {
		return []*call{t.call}, true
	}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	candidates = slices.DeleteFunc(candidates, func(c *call) bool {
		return !c.expectsTask || c.task != nil && c.task.id != id
	})
	return candidates, certain && len(candidates) > 0
}
