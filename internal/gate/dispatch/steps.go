package dispatch

import (
	"context"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"wicket.example/wicket"
)

// Steps are what a call passes through once it is authorized and valid, in the
// order of the fields. So nothing runs before it is approved and recorded. Any may be nil.
type Steps struct {
	// Approve has a person asked about a call that [Call.AwaitsApproval]. Without it, such a call is refused.
	Approve wicket.Step
	Audit   Auditor
	Shape   Shaper
	// Added are a program's own steps, outermost first.
	Added []wicket.Step
}

// An Auditor records every call.
type Auditor interface {
	Step(context.Context, *wicket.Call, wicket.Next) (*wicket.Result, error)
	// Refused is told of each call that ends before it reaches Step.
	Refused(*Call, error)
}

// A Shaper filters and shortens results.
type Shaper interface {
	Step(context.Context, *wicket.Call, wicket.Next) (*wicket.Result, error)
	// CheckFilter finds a mistake in a request's filter, before anything runs.
	CheckFilter(filter string) error
}

// Selects reports whether a request may have a filter.
func (d *Dispatcher) Selects() bool { return d.steps.Shape != nil }

func (s Steps) inOrder() []wicket.Step {
	chain := []wicket.Step{s.Approve, requireApproval}
	if s.Audit != nil {
		chain = append(chain, s.Audit.Step)
	}
	if s.Shape != nil {
		chain = append(chain, s.Shape.Step)
	}
	for _, step := range s.Added {
		chain = append(chain, confined(step))
	}
	return slices.DeleteFunc(chain, func(step wicket.Step) bool { return step == nil })
}

// perform runs the steps around the operation. A step gets a panic further in as an error.
func (c *Call) perform(ctx context.Context, steps []wicket.Step) (result *wicket.Result, err error) {
	defer recoverInto(&err)
	if len(steps) == 0 {
		result, err = c.work(ctx, &c.public)
	} else {
		next := func(ctx context.Context) (*wicket.Result, error) { return c.perform(ctx, steps[1:]) }
		result, err = steps[0](ctx, &c.public, next)
	}
	if err != nil {
		if !c.admitted { // only approval can have failed it
			c.Denied = true
		}
		return nil, err
	}
	if result == nil {
		result = &wicket.Result{}
	}
	if len(steps) == 0 {
		c.noteLeftOut(result)
	}
	return result, nil
}

// requireApproval holds back a call that lacks its approval, whatever the step before did.
func requireApproval(ctx context.Context, _ *wicket.Call, next wicket.Next) (*wicket.Result, error) {
	c := Running(ctx)
	if c.AwaitsApproval() {
		return nil, errNobodyToAsk()
	}
	c.admitted = true
	return next(ctx)
}

// confined keeps an added step from changing the call that was approved and recorded, or making a change twice.
func confined(step wicket.Step) wicket.Step {
	return func(ctx context.Context, call *wicket.Call, next wicket.Next) (*wicket.Result, error) {
		c, copied := Running(ctx), *call
		copied.Arguments = call.Arguments.Clone()
		var ran atomic.Bool
		return step(ctx, &copied, func(ctx context.Context) (*wicket.Result, error) {
			if ran.Swap(true) && call.Effect != wicket.Read {
				return nil, wicket.Errorf(wicket.Refused, "a step cannot repeat %s: it is no read", call.Operation)
			}
			return next(c.attachTo(ctx))
		})
	}
}

func (c *Call) reportRefusal(err error) {
	if auditor := c.dispatcher.steps.Audit; auditor != nil {
		auditor.Refused(c, err)
	}
}

// recoverInto, when deferred, turns a panic into an error, so that one operation's fault ends only its own call.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		slog.Error("an operation panicked", "cause", cause, "stack", string(debug.Stack()))
		*err = wicket.Errorf(wicket.Internal, "the operation crashed: %v", cause)
	}
}
