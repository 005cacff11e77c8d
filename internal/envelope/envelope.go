// Package envelope writes the one form in which built-in operations answer.
package envelope

import (
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
)

// A Reply is an envelope whose data has the type T.
type Reply[T any] struct {
	OK    bool          `json:"ok"`
	Cmd   string        `json:"cmd"`
	Data  T             `json:"data,omitempty"`
	Count *int          `json:"count,omitzero"`
	Next  string        `json:"next,omitempty"`
	Note  string        `json:"note,omitempty"`
	Error *wicket.Error `json:"error,omitzero"`
}

// Success encodes the result of the command cmd.
func Success(cmd string, r *wicket.Result) (jsontext.Value, error) {
	return encode(Reply[any]{OK: true, Cmd: cmd, Data: r.Data, Count: r.Count, Next: r.Next, Note: r.Note})
}

// As returns a built-in operation's result with its data as a T, which need have only the fields that are wanted.
func As[T any](cmd string, r *wicket.Result) (reply Reply[T], err error) {
	encoded, err := Success(cmd, r)
	if err != nil {
		return reply, err
	}
	err = json.Unmarshal(encoded, &reply)
	return reply, err
}

// Failure encodes the failure of the command cmd.
func Failure(cmd string, err error) jsontext.Value {
	failure := *Classify(err)
	failure.Message, failure.Hint = shorten(failure.Message), shorten(failure.Hint)
	encoded, err := encode(Reply[any]{Cmd: cmd, Error: &failure})
	if err != nil {
		return Failure(cmd, err)
	}
	return encoded
}

// shorten takes the middle out of a text that quotes too much of its input, as a model pays for it.
func shorten(text string) string {
	const kept = 8 << 10
	if len(text) <= 2*kept {
		return text
	}
	return strings.ToValidUTF8(text[:kept]+" … "+text[len(text)-kept:], "")
}

// Classify returns the wicket.Error in err, or makes one.
func Classify(err error) *wicket.Error {
	if known, ok := errors.AsType[*wicket.Error](err); ok {
		return known
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return wicket.Errorf(wicket.Unavailable, "%v", err)
	}
	return wicket.Errorf(wicket.Internal, "%v", err)
}

// encode outlives a panic in the data's own methods, which must end only its own call.
func encode(r Reply[any]) (_ jsontext.Value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = wicket.Errorf(wicket.Internal, "the operation crashed: %v", cause)
		}
	}()
	return json.Marshal(r, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}
