package mcp

import "wicket.example/wicket/internal/mcp/rawjson"

// ForInnerCall returns the client as one of many calls within its request sees it. That call
// can ask it things, but the request's progress, task and early answers are not the call's own.
func (c *Client) ForInnerCall() *Client {
	if c == nil {
		return nil
	}
	inner := *c
	inner.Answers, inner.OnTask, inner.Unassisted = nil, nil, false
	if c.ProgressToken() != nil {
		inner.Meta = rawjson.With(c.Meta, rawjson.Member{Name: "progressToken"})
	}
	return &inner
}
