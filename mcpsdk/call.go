package mcpsdk

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/dispatch"
	wire "wicket.example/wicket/internal/mcp"
)

// maxRounds is how often one tool may ask for input in one call, as in the SDK.
const maxRounds = 10

// A call is one tools/call on its way through the gate. It spans several
// requests if the gate asks a modern client for input.
type call struct {
	next   mcp.MethodHandler
	first  *mcp.CallToolRequest
	round  atomic.Pointer[round]
	cancel context.CancelFunc

	questions chan mcp.InputRequestMap
	answers   chan mcp.InputResponseMap
	lastTool  atomic.Pointer[toolResult]

	done   chan struct{} // closed once result and err are set
	result mcp.Result
	err    error
}

// A round is the request that now waits for a call.
type round struct {
	values  context.Context
	request *mcp.CallToolRequest
}

// A toolResult is what one of the server's own tools returned.
type toolResult struct {
	*mcp.CallToolResult
	encoded []byte
}

// newCall returns a call and its context, which outlives the request.
func newCall(ctx context.Context, next mcp.MethodHandler, request *mcp.CallToolRequest) (*call, context.Context) {
	c := &call{
		next:      next,
		first:     request,
		questions: make(chan mcp.InputRequestMap),
		answers:   make(chan mcp.InputResponseMap, 1),
		done:      make(chan struct{}),
	}
	c.begin(ctx, request)
	ctx, c.cancel = context.WithCancel(callContext{context.Background(), c})
	return c, ctx
}

func (c *call) begin(ctx context.Context, request *mcp.CallToolRequest) {
	c.round.Store(&round{values: context.WithoutCancel(ctx), request: request})
}

// A callContext has the values of the call's latest request, by which the SDK finds the stream for its progress.
type callContext struct {
	context.Context
	call *call
}

type callKey struct{}

func (c callContext) Value(key any) any {
	if key == (callKey{}) {
		return c.call
	}
	return c.call.round.Load().values.Value(key)
}

func callFrom(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

// runTool runs one of the server's own tools, with the session and metadata of the client's request.
func (c *call) runTool(ctx context.Context, name string, arguments jsontext.Value) (*wicket.Result, error) {
	// A tool's question goes straight to the client, and any replica can take the answer. But to run
	// the call anew must not ask a person twice, or repeat an operation that called the tool.
	staysInCall := c.round.Load().request != c.first || dispatch.Running(ctx).Parent != nil
	answers, state := c.first.Params.InputResponses, c.first.Params.RequestState
	for range maxRounds {
		request := *c.round.Load().request
		request.Params = &mcp.CallToolParamsRaw{
			Meta:           request.Params.Meta,
			Name:           name,
			Arguments:      json.RawMessage(arguments),
			InputResponses: answers,
			RequestState:   state,
		}
		result, err := c.send(ctx, &request)
		if err != nil {
			return nil, err
		}
		asks := result.InputRequests != nil || result.RequestState != ""
		if !asks || !staysInCall {
			encoded, err := json.Marshal(result)
			c.lastTool.Store(&toolResult{result, encoded})
			return &wicket.Result{Raw: encoded}, err
		}
		state = result.RequestState
		if answers, err = c.ask(ctx, result.InputRequests); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s asked for input %d times", name, maxRounds)
}

func (c *call) send(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	result, err := c.next(ctx, "tools/call", request)
	if failure, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return nil, &wire.Error{Code: failure.Code, Message: failure.Message, Data: jsontext.Value(failure.Data)}
	}
	if err != nil {
		return nil, err
	}
	toolResult, _ := result.(*mcp.CallToolResult)
	if toolResult == nil {
		return nil, fmt.Errorf("a middleware answered tools/call with a %T", result)
	}
	return toolResult, nil
}

// finish takes the gate's answer.
func (c *call) finish(encoded jsontext.Value, err error) {
	defer close(c.done)
	defer c.cancel()
	failure, isProtocolError := errors.AsType[*wire.Error](err)
	last := c.lastTool.Load()
	switch {
	case isProtocolError:
		c.err = &jsonrpc.Error{Code: failure.Code, Message: failure.Message, Data: json.RawMessage(failure.Data)}
	case err != nil:
		c.err = err
	case last != nil && bytes.Equal(last.encoded, encoded):
		c.result = last.CallToolResult
	default:
		result := &mcp.CallToolResult{}
		c.result, c.err = result, json.Unmarshal(encoded, result)
	}
}
