package results

import (
	"context"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/search/tokens"
)

// noteWhole tells the call under way the size of a result that its caller will not get as it is.
// A filter's output may be shortened in turn, so only the first size counts.
func noteWhole(ctx context.Context, r result) {
	if running := dispatch.Running(ctx); running != nil && running.Tokens.Whole == 0 {
		running.Tokens.Whole = r.tokens()
	}
}

// weigh completes a call's tokens. A result that is passed on as it came is not looked at.
func weigh(c *dispatch.Call, reply *wicket.Result, failure error) {
	// An operation that every caller is granted exists for the gateway's sake, as scripts and results/get do.
	isExtra := c.Target.Entry.Granted
	switch {
	case c.Parent != nil:
		if c.Parent.Target.Entry.Granted && !isExtra && failure == nil {
			c.Tokens.Whole = parse(reply.Raw).tokens()
		}
	case isExtra && failure != nil:
		c.Tokens = dispatch.Tokens{Sent: estimate(c.Arguments) + tokens.Approximate(failure.Error())}
	case isExtra:
		raw, _ := envelope.ToolResult(c.Target.Name, reply) // whoever sends it reports a failure
		c.Tokens = dispatch.Tokens{Sent: estimate(c.Arguments) + parse(raw).tokens()}
	case c.Tokens.Whole > 0:
		c.Tokens.Sent = tokens.Approximate(c.Select) + parse(reply.Raw).tokens()
	}
}

// tokens estimates what a model pays for the result. Clients show the text or the structured content.
func (r result) tokens() int {
	if r.media {
		return estimate(r.text())
	}
	return max(estimate(r.text()), estimate(r.structured))
}

// estimate judges a long text by evenly spaced samples, so that its time is bounded.
func estimate(text []byte) int {
	const samples, sampleSize = 32, 1 << 10
	if len(text) <= samples*sampleSize {
		return tokens.Approximate(text)
	}
	var sum int64
	for i := range samples {
		start := len(text) / samples * i
		sum += int64(tokens.Approximate(text[start : start+sampleSize]))
	}
	return int(sum * int64(len(text)) / (samples * sampleSize))
}
