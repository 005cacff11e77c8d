package audit

import (
	"context"
	"errors"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp"
)

// Step records a call. One that is not a read runs only once its record is durable.
func (l *Log) Step(ctx context.Context, call *wicket.Call, next wicket.Next) (*wicket.Result, error) {
	running := dispatch.Running(ctx)
	record := recordOf(running)
	if call.Effect != wicket.Read {
		record.ID = running.ID()
	}
	entry, err := l.Begin(ctx, record)
	if err != nil {
		return nil, err
	}
	result, err := next(ctx)
	entry.record.ID = running.IDIfAny() // a read has one only if it is a parent
	entry.record.Tokens = running.Tokens
	if err != nil || result.Raw != nil && mcp.IsError(result.Raw) {
		entry.End(Failed, err)
	} else {
		entry.End(OK, nil)
	}
	return result, err
}

// Refused records a call that ended before it could run.
func (l *Log) Refused(call *dispatch.Call, err error) {
	outcome := Failed
	if call.Denied {
		outcome = Denied
	}
	record := recordOf(call)
	if asked, ok := errors.AsType[unapproved](err); ok {
		record.Approval = new(asked.Approval())
	}
	l.Refuse(record, outcome, err)
}

// An unapproved error is that of a call which waits for a person, or which one has rejected.
type unapproved interface {
	error
	Approval() Approval
}

func recordOf(call *dispatch.Call) Record {
	record := Record{
		Caller:    call.Session.Caller,
		Workspace: call.Session.Workspace,
		Tool:      call.Target.Name,
		Route:     call.Route,
		Effect:    wicket.Read,
		Arguments: call.Arguments,
	}
	if entry := call.Target.Entry; entry != nil {
		record.Tool, record.Effect = entry.ID, entry.Effect
	}
	if call.Parent != nil {
		record.Parent = call.Parent.ID()
	}
	return record
}
