// Package run takes a script through its turns in a worker, and makes its calls.
package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/script/turn"
	"wicket.example/wicket/internal/worker"
)

const (
	// maxParallel is how many of a script's calls run at once.
	maxParallel = 8
	// grace is how long past its time a worker has to stop the script itself, and so tell the line.
	grace = 500 * time.Millisecond
	// workerHeap is for the messages that pass. The script's own memory is apart from that.
	workerHeap = 8 * turn.MaxValue
	// maxGiven is how many tools have their latest answer in [Outcome.Given].
	maxGiven = 3
)

// A Caller makes a script's call. It is called from several goroutines at once.
type Caller func(context.Context, turn.Call) Answer

// An Answer is what came of a call: a Value or an Err.
type Answer struct {
	Tool  string // as domain/name
	Value jsontext.Value
	Err   *wicket.Error
	// Wrote is set if the call was no read, and began to run.
	Wrote bool
	// Approval, if set, is the id of the approval without which the call did not begin.
	// The script is not told: to it, the call has not been answered yet.
	Approval string
}

// An Outcome is how far a script came. With no Failure and nothing Waiting, it has returned.
type Outcome struct {
	Value   jsontext.Value // nil for undefined
	Log     string
	Failure *turn.Failure
	Waiting []Answer
	// Given has the latest answer of each of the last few tools, oldest first.
	Given []Answer
}

// Script runs a journal's script from where the journal ends, and adds to the journal.
// The script's own work may take timeLimit. No call is under way when Script returns.
func Script(ctx context.Context, w *worker.Worker, journal *Journal, timeLimit time.Duration, call Caller) Outcome {
	r := &run{
		worker:    w,
		journal:   journal,
		call:      call,
		timeLimit: timeLimit,
		open:      map[int]turn.Call{},
		answered:  make(chan answered),
	}
	r.replay(ctx)
	r.startCalls(ctx)
	for r.running > 0 {
		r.receive(ctx, <-r.answered)
		r.startCalls(ctx)
	}
	switch {
	case ctx.Err() != nil && len(r.queue) > 0:
		r.fail(turn.Failure{Code: wicket.Unavailable, Message: context.Cause(ctx).Error()})
	case !r.returned && r.outcome.Waiting == nil:
		r.fail(turn.Failure{Message: "it awaits a promise that nothing will settle"})
	}
	r.outcome.Log = r.log.String()
	return r.outcome
}

type run struct {
	worker  *worker.Worker
	journal *Journal
	call    Caller

	timeLimit, timeUsed time.Duration

	made      int               // how many calls the script has made
	open      map[int]turn.Call // those that it has no answer to, by number
	openBytes int               // their arguments
	queue     []int             // the open calls that have not been started
	running   int
	answered  chan answered

	returned bool
	log      strings.Builder
	outcome  Outcome
}

type answered struct {
	number int
	Answer
}

func (r *run) failed() bool { return r.outcome.Failure != nil }

// fail ends the script, unless it has failed already.
func (r *run) fail(failure turn.Failure) {
	if failure.OutOfTime {
		failure.Code = wicket.TooLarge
		failure.Message = fmt.Sprintf("it ran for more than %v, not counting its calls", r.timeLimit)
	}
	if !r.failed() {
		r.outcome.Failure = &failure
	}
}

// replay starts the script, and gives it the journal's answers. No call is made meanwhile.
func (r *run) replay(ctx context.Context) {
	start := &turn.Start{Source: r.journal.Source, Seed: r.journal.Seed}
	r.giveTurn(ctx, turn.Input{Now: r.journal.Began, Start: start}, r.journal.Args)
	r.journal.size = 0
	for _, e := range r.journal.Entries {
		if call, made := r.open[e.Call]; !made || digest(call) != e.Digest {
			const message = "it made other calls than before it stopped, so it cannot go on"
			r.fail(turn.Failure{Line: call.Line, Code: wicket.Conflict, Message: message})
		}
		if r.failed() {
			return
		}
		r.journal.count(e)
		r.deliver(ctx, e)
	}
	r.queue = slices.DeleteFunc(r.queue, func(number int) bool {
		_, open := r.open[number]
		return !open
	})
}

func (r *run) startCalls(ctx context.Context) {
	for len(r.queue) > 0 && r.running < maxParallel && !r.failed() && ctx.Err() == nil {
		number := r.queue[0]
		call := r.open[number]
		r.queue = r.queue[1:]
		r.running++
		go func() { r.answered <- answered{number, r.call(ctx, call)} }()
	}
}

func (r *run) receive(ctx context.Context, a answered) {
	r.running--
	call := r.open[a.number]
	if a.Wrote {
		r.journal.addWrite(call, a.Answer)
	}
	switch {
	case r.failed():
		return
	case a.Approval != "":
		r.outcome.Waiting = append(r.outcome.Waiting, a.Answer)
		return
	case len(a.Value) > turn.MaxValue:
		a.Value = nil
		a.Err = wicket.Errorf(wicket.TooLarge, "%s ran, but its result is over %d MB", a.Tool, turn.MaxValue>>20)
	}
	e := entry{
		Call:   a.number,
		Digest: digest(call),
		Now:    time.Now().UnixMilli(),
		Tool:   a.Tool,
		Value:  a.Value,
		Error:  a.Err,
	}
	r.journal.add(e)
	r.deliver(ctx, e)
}

func (r *run) deliver(ctx context.Context, e entry) {
	r.openBytes -= len(r.open[e.Call].Arguments)
	delete(r.open, e.Call)
	if e.Error == nil {
		others := slices.DeleteFunc(r.outcome.Given, func(given Answer) bool { return given.Tool == e.Tool })
		kept := others[max(0, len(others)+1-maxGiven):]
		r.outcome.Given = append(kept, Answer{Tool: e.Tool, Value: e.Value})
	}
	r.giveTurn(ctx, turn.Input{Now: e.Now, Call: e.Call, Error: e.Error}, e.Value)
}

// giveTurn lets the script run until it can only wait, and notes what it did.
func (r *run) giveTurn(ctx context.Context, input turn.Input, value jsontext.Value) {
	output, err := r.ask(ctx, input, value)
	if err != nil {
		r.fail(turn.Failure{Code: wicket.Unavailable, Message: err.Error(), OutOfTime: errors.Is(err, worker.ErrTime)})
		return
	}
	r.log.WriteString(output.Log)
	if output.Failure != nil {
		r.fail(*output.Failure)
	}
	if output.Returned {
		r.returned = true
		r.outcome.Value = output.Value
	}
	for _, call := range output.Calls {
		r.open[r.made] = call
		r.queue = append(r.queue, r.made)
		r.made++
		r.openBytes += len(call.Arguments)
		if r.openBytes > turn.MaxValue {
			message := fmt.Sprintf("its calls' arguments are over %d MB", turn.MaxValue>>20)
			r.fail(turn.Failure{Line: call.Line, Code: wicket.TooLarge, Message: message})
		}
	}
}

func (r *run) ask(ctx context.Context, input turn.Input, value jsontext.Value) (output turn.Output, err error) {
	left := r.timeLimit - r.timeUsed
	if left <= 0 {
		return output, worker.ErrTime
	}
	input.TimeLeft = left.Nanoseconds()
	line, err := json.Marshal(input, rawjson.Lenient())
	if err != nil {
		return output, err
	}
	began := time.Now()
	limits := worker.Limits{Time: left + grace, Heap: workerHeap}
	reply, err := r.worker.Ask(ctx, limits, line, []byte("\n"), value)
	r.timeUsed += time.Since(began)
	if err != nil {
		return output, err
	}
	err = json.Unmarshal(reply, &output, rawjson.Lenient())
	return output, err
}
