package audit

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"wicket.example/wicket/internal/gate/dispatch"
)

const (
	// TurnGap is the least pause between two calls for which the model is taken to have been asked in between.
	TurnGap = 2 * time.Second
	// maxCounted bounds the time that counting takes.
	maxCounted = 200_000

	scriptTool = "script/run"
	rereadTool = "results/get"
)

// Usage is what agents did in a period, and what it cost them. A person's own calls are no part of it.
type Usage struct {
	// Since is when the period starts. It is later than was asked for if Cut is set.
	Since time.Time
	// Cut is set if the period held too many records, and only the newest were counted.
	Cut   bool
	Tools []ToolUse // the most called first
	// Turns counts the runs of calls, each of which a request to the model follows.
	Turns int

	Lookups Tally // searches and help
	Shaped  Tally // results that were shortened or filtered
	Reread  Tally // readings of what those left out
	Scripts Tally // Whole is what their calls returned, and Sent the scripts with their replies
}

// A Tally adds up the tokens of some records.
type Tally struct {
	Count int
	dispatch.Tokens
}

func (t *Tally) add(tokens dispatch.Tokens) {
	t.Count++
	t.Whole += tokens.Whole
	t.Sent += tokens.Sent
}

// A ToolUse is how one tool was used.
type ToolUse struct {
	Tool   string
	Calls  int
	Failed int // of the calls, those that ended in an error
	Denied int // and those that were denied, held or rejected
	Saved  int // the tokens that its results lost by being shortened or filtered
	Last   time.Time
}

// Usage counts the records since a time.
func (l *Log) Usage(ctx context.Context, since time.Time) (*Usage, error) {
	c := counter{
		Usage:     Usage{Since: since},
		tools:     map[string]ToolUse{},
		nextCall:  map[string]time.Time{},
		succeeded: map[string]bool{},
		persons:   map[string]bool{},
	}
	counted := 0
	for r, err := range l.records(ctx, since) {
		if err != nil {
			return nil, err
		}
		if r.ended || r.Time.Before(since) {
			continue
		}
		if counted == maxCounted {
			c.Since = r.Time
			c.Cut = true
			break
		}
		counted++
		c.count(r)
	}
	c.Tools = slices.SortedFunc(maps.Values(c.tools), func(a, b ToolUse) int {
		return cmp.Or(b.Calls-a.Calls, cmp.Compare(a.Tool, b.Tool))
	})
	return &c.Usage, nil
}

// A counter makes a Usage of records, which it must get newest first.
type counter struct {
	Usage

	tools     map[string]ToolUse
	nextCall  map[string]time.Time // by caller, the earliest start so far
	succeeded map[string]bool      // the ids of the agents' scripts that ran to their end
	persons   map[string]bool      // the ids of a person's calls, whose inner calls are a person's too
}

func (c *counter) count(r *stored) {
	switch {
	case !r.Lookup.IsZero():
		c.Lookups.add(r.Tokens)
	case r.Route == RouteConsole, r.Route == routeTerminal, c.persons[r.Parent]:
		if r.ID != "" {
			c.persons[r.ID] = true
		}
	case r.Parent != "":
		c.countUse(&r.Call, 0)
		// What a failed script fetched was of no use to the model, so it saved nothing.
		if c.succeeded[r.Parent] {
			c.Scripts.Whole += r.Tokens.Whole
		}
	default:
		c.countTurn(&r.Call)
		c.countUse(&r.Call, c.countTokens(&r.Call))
	}
}

// countTokens returns what the call saved by itself.
func (c *counter) countTokens(call *Call) int {
	switch {
	case call.Tool == scriptTool:
		c.Scripts.add(call.Tokens)
		c.succeeded[call.ID] = call.Outcome == OK
	case call.Tool == rereadTool:
		c.Reread.add(call.Tokens)
	case call.Tokens.Whole > 0:
		c.Shaped.add(call.Tokens)
		return call.Tokens.Whole - call.Tokens.Sent
	}
	return 0
}

func (c *counter) countTurn(call *Call) {
	next, known := c.nextCall[call.Caller]
	end := call.Time.Add(time.Duration(call.Millis * float64(time.Millisecond)))
	if !known || next.Sub(end) >= TurnGap {
		c.Turns++
	}
	if !known || call.Time.Before(next) {
		c.nextCall[call.Caller] = call.Time
	}
}

func (c *counter) countUse(call *Call, saved int) {
	use := c.tools[call.Tool]
	use.Tool = call.Tool
	use.Calls++
	use.Saved += saved
	switch call.Outcome {
	case Failed:
		use.Failed++
	case Denied:
		use.Denied++
	}
	if call.Time.After(use.Last) {
		use.Last = call.Time
	}
	c.tools[call.Tool] = use
}
