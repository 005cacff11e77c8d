package wicket

import "context"

// A Step wraps a call, as HTTP middleware wraps a request. It may act before and
// after next, change what that returns, or answer without calling it:
//
//	func timed(ctx context.Context, call *wicket.Call, next wicket.Next) (*wicket.Result, error) {
//		began := time.Now()
//		result, err := next(ctx)
//		log.Println(call.Operation, time.Since(began))
//		return result, err
//	}
//
// A step that a program adds sees only calls that are allowed, valid, approved
// and recorded. It gets a copy of the call, so it cannot change who calls or with what.
type Step func(ctx context.Context, call *Call, next Next) (*Result, error)

// Next runs the rest of a call: the later steps, and then the operation.
// Only a read can be run more than once.
type Next func(context.Context) (*Result, error)
