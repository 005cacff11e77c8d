package mcpsdk

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// statePrefix tells the gate's request states from those of the server's own tools.
	statePrefix    = "wicket:"
	parkedLifetime = 10 * time.Minute
	maxParked      = 256 // for each owner
)

// An owner is the only one who may answer a parked call.
type owner struct{ caller, workspace string }

// parkedCalls are the calls that wait for a modern client's input. Such a client sends its request
// again with the input. To run the call from its start could repeat its effects, so it goes on where it is.
type parkedCalls struct {
	mu    sync.Mutex
	calls map[string]parkedCall // by request state
}

type parkedCall struct {
	*call
	owner  owner
	expiry *time.Timer
}

// attend waits until a call ends or asks something, and parks it if it asks.
func (p *parkedCalls) attend(ctx context.Context, o owner, c *call) (mcp.Result, error) {
	select {
	case questions := <-c.questions:
		state, err := p.park(o, c)
		if err != nil {
			c.cancel()
			return nil, err
		}
		return &mcp.CallToolResult{InputRequests: questions, RequestState: state}, nil
	case <-ctx.Done():
		c.cancel()
		<-c.done
	case <-c.done:
	}
	return c.result, c.err
}

func (p *parkedCalls) park(o owner, c *call) (state string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	held := 0
	for _, other := range p.calls {
		if other.owner == o {
			held++
		}
	}
	if held >= maxParked {
		return "", errors.New("too many calls wait for input; answer some first")
	}
	if p.calls == nil {
		p.calls = map[string]parkedCall{}
	}
	state = statePrefix + rand.Text()
	expire := func() {
		if p.take(o, state, c.first.Params.Name) != nil {
			c.cancel()
		}
	}
	p.calls[state] = parkedCall{c, o, time.AfterFunc(parkedLifetime, expire)}
	return state, nil
}

// take removes and returns an owner's parked call of a tool, or nil.
func (p *parkedCalls) take(o owner, state, tool string) *call {
	p.mu.Lock()
	defer p.mu.Unlock()
	parked, ok := p.calls[state]
	if !ok || parked.owner != o || parked.first.Params.Name != tool {
		return nil
	}
	delete(p.calls, state)
	parked.expiry.Stop()
	return parked.call
}

// resume gives a parked call its answers. The call keeps the arguments that the person was shown.
func (p *parkedCalls) resume(ctx context.Context, o owner, request *mcp.CallToolRequest) (mcp.Result, error) {
	c := p.take(o, request.Params.RequestState, request.Params.Name)
	if c == nil {
		const message = "requestState has expired, was used already or belongs to another request; " +
			"send the request again without it"
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: message}
	}
	c.begin(ctx, request)
	select {
	case c.answers <- request.Params.InputResponses:
	case <-c.done:
	}
	return p.attend(ctx, o, c)
}

// clear ends every parked call, and waits until each is recorded.
func (p *parkedCalls) clear() {
	p.mu.Lock()
	calls := p.calls
	p.calls = nil
	p.mu.Unlock()
	for _, parked := range calls {
		parked.expiry.Stop()
		parked.cancel()
		<-parked.done
	}
}
