// Package turn is what a script's process and its parent say to each other.
//
// They take turns. The parent sends one [Input]: the script, or the answer to one
// call. The script runs until it can only wait, and its [Output] says what it did.
// It learns nothing in any other way, not even the time, so the same inputs in the
// same order always bring it to the same point.
package turn

import (
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
)

// What one script may use.
const (
	MaxMemory = 256 << 20
	MaxCalls  = 10_000
	// MaxValue bounds a result that it is given, what it returns, and the arguments of its unanswered calls together.
	MaxValue = 64 << 20
	MaxLog   = 1 << 20
)

// An Input is sent as one line of JSON, followed by a JSON value: the script's args, or the call's result.
type Input struct {
	// Now is the script's clock during the turn, in Unix milliseconds.
	Now   int64  `json:"now"`
	Start *Start `json:"start,omitzero"`
	// Call is the call that is answered. They are numbered from 0, in the order in which they were made.
	Call  int           `json:"call,omitzero"`
	Error *wicket.Error `json:"error,omitzero"`
	// TimeLeft is how long the turn may take, in nanoseconds.
	TimeLeft int64 `json:"timeLeft"`
}

// A Start begins a script, in place of any that the process has.
type Start struct {
	Source string `json:"source"`
	Seed   uint64 `json:"seed"` // of Math.random
}

// An Output is what a script did in one turn.
type Output struct {
	Calls []Call `json:"calls,omitzero"`
	Log   string `json:"log,omitzero"`
	// Returned is set in the turn in which it returns. Value is nil for undefined.
	Returned bool           `json:"returned,omitzero"`
	Value    jsontext.Value `json:"value,omitzero"`
	Failure  *Failure       `json:"failure,omitzero"`
}

// A Call is one call that a script makes.
type Call struct {
	Line      int            `json:"line"`
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
	Form      Form           `json:"form"`
}

// A Form is how a script wants a result.
type Form string

// The forms.
const (
	Value Form = "value" // as select gets it
	Text  Form = "text"  // its text, never parsed
	Raw   Form = "raw"   // the whole MCP result
)

// A Failure is why a script ended early.
type Failure struct {
	Line int `json:"line,omitzero"` // 0 if it is not known
	// Code is empty if the script's own code is at fault.
	Code    wicket.Code `json:"code,omitzero"`
	Message string      `json:"message"`
	// OutOfTime is set, in place of a message, if it was stopped for that.
	OutOfTime bool `json:"outOfTime,omitzero"`
}
