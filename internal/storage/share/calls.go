package share

import (
	"context"
	"math"
)

// How many calls of one costly kind run at once.
const (
	CallsInAll        = 16
	CallsPerWorkspace = 12
	CallsPerCaller    = 4
)

// An Owner is one caller in one workspace.
type Owner struct{ Workspace, Caller string }

// Calls holds the places for one costly kind of call, such as SQL or scripts. No caller or workspace can fill them.
type Calls struct{ callers, workspaces *Limit }

// NewCalls returns places that are all free.
func NewCalls() *Calls {
	return &Calls{
		callers:    NewLimit(math.MaxInt64, CallsPerCaller),
		workspaces: NewLimit(CallsInAll, CallsPerWorkspace),
	}
}

// Take waits for a place among the caller's, and then among its workspace's. Unless it fails, call release once.
func (c *Calls) Take(ctx context.Context, owner Owner) (release func(), err error) {
	leaveCaller, err := c.callers.Take(ctx, owner.Workspace+"\x00"+owner.Caller)
	if err != nil {
		return nil, err
	}
	return TakeAlso(ctx, leaveCaller, func(ctx context.Context) (func(), error) {
		return c.workspaces.Take(ctx, owner.Workspace)
	})
}
