// Package wicket describes tools for LLM agents as plain, typed Go functions.
//
// Start with [Op], which turns a function into an [Operation], and collect
// operations in a [Domain]. Package server then serves domains over MCP as one
// facade tool each, behind a search tool, or directly. An operation's schema,
// signature, help and search entry all derive from its input type.
//
// This package and the packages server and mcpsdk stay compatible between releases.
package wicket

import (
	"context"
	"reflect"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// A Domain is a named set of operations. It must not change once it is served.
type Domain struct {
	Name string
	// Description says in a few words what the domain is for. A model rereads
	// it on every request.
	Description string
	// Instructions reach the model with the domain's help, not in the tool list.
	Instructions string
	Operations   []*Operation
}

// An Operation is one thing that a caller can run. Make one with [Op].
type Operation struct {
	Name        string
	Description string
	Effect      Effect
	// Keywords are further words that a search should find the operation by.
	Keywords string
	// Shown, unless nil, makes a facade's description show the operation with
	// its required parameters and these optional ones.
	Shown []string
	// Unlisted leaves the operation out of its facade's description. Help and
	// search still show it.
	Unlisted bool
	// Schema returns the JSON Schema of the arguments.
	Schema func() jsontext.Value
	// OutputSchema, unless nil, returns the JSON Schema of a result's Data.
	OutputSchema func() jsontext.Value
	// Bind checks a JSON object of arguments and returns the work to be done
	// with them. It changes nothing itself.
	Bind func(arguments jsontext.Value) (Func, error)
	// Definition is the MCP tool that the operation stands for, if it comes
	// from another server. Its arguments are then validated against Schema.
	Definition jsontext.Value

	checkTypes func() error // set by Op
}

// A Func runs an operation whose arguments are bound.
type Func func(context.Context, *Call) (*Result, error)

// Op makes an operation from a function. In is a struct, whose fields are the
// parameters, or a map, which takes any:
//
//	type searchParams struct {
//		Query string `json:"query" jsonschema:"words or a question"`
//		Limit int    `json:"limit,omitzero" alias:"topK"`
//		Sort  string `json:"sort,omitzero" enum:"best,newest"`
//	}
//
// A parameter is required unless it is omitzero or omitempty. Names match
// whatever their case and underscores, null counts as absent, and an unknown
// name is refused. A field type that decodes itself names its JSON type with a
// method SchemaType() string.
//
// Out is the reply's data. Return a [List] for many rows, or a *[Result] to
// set the reply's other fields. [Domain.Check] reports a type that JSON cannot hold.
func Op[In, Out any](
	name string, effect Effect, description string, fn func(context.Context, *Call, In) (Out, error),
) *Operation {
	// The types are read at first use, so that declaring a hundred operations costs nothing at start-up.
	params := sync.OnceValues(func() (*object, error) { return paramsOf(reflect.TypeFor[In]()) })
	op := &Operation{Name: name, Description: description, Effect: effect}
	op.inferSchemas(params, dataTypeOf(reflect.TypeFor[Out]()))
	op.Bind = func(arguments jsontext.Value) (Func, error) {
		declared, err := params()
		if err != nil {
			return nil, err
		}
		var in In
		detail, err := declared.decode(arguments, &in)
		if err != nil {
			return nil, err
		}
		return func(ctx context.Context, call *Call) (*Result, error) {
			if detail != nil {
				call.Detail = *detail
			}
			out, err := fn(ctx, call, in)
			if err != nil {
				return nil, err
			}
			return resultOf(out), nil
		}, nil
	}
	return op
}

// Common marks an operation that a model should get right at the first try: a
// facade's description shows its required parameters and the given optional ones.
func (o *Operation) Common(optional ...string) *Operation {
	o.Shown = append([]string{}, optional...)
	return o
}

// FoundBy adds words that a search should find the operation by. They cost no tokens, since no model sees them.
func (o *Operation) FoundBy(keywords string) *Operation {
	o.Keywords = strings.TrimSpace(o.Keywords + " " + keywords)
	return o
}
