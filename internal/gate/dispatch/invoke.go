package dispatch

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/policy"
)

const (
	// routeInvoke is the route of a call that an operation makes.
	routeInvoke = "invoke"
	// maxNesting is how many calls may stand above one.
	maxNesting = 8
)

// invoke is [wicket.Call.Invoke].
func (c *Call) invoke(ctx context.Context, name string, arguments jsontext.Value) (*wicket.Result, error) {
	inner := c.dispatcher.newCall(c.Session, Request{
		Target:    c.dispatcher.Resolve(ctx, c.Session, name),
		Arguments: arguments.Clone(), // the operation could change its own after they are approved
		Route:     routeInvoke,
		Screen:    c.screenInner,
		Consent:   c.innerConsent(),
		Verbatim:  true,
	})
	inner.Parent = c
	return inner.run(ctx)
}

// innerConsent is the consent that an inner call inherits. An approval is not, since it holds for one exact call.
func (c *Call) innerConsent() Consent { return min(c.Consent, ClientAsked) }

// screenInner keeps an inner call from doing what the outer one was not let through for.
func (c *Call) screenInner(session Session, inner *catalog.Entry) (policy.Decision, error) {
	outer := c.Target.Entry
	if c.nesting() >= maxNesting {
		return policy.Deny, wicket.Errorf(wicket.Refused, "%s: calls nest over %d deep", inner.ID, maxNesting)
	}
	if inner.Effect > outer.Effect {
		const message = "%s cannot call %s: its own effect is %v, and that one's is %v"
		return policy.Deny, wicket.Errorf(wicket.Refused, message, outer.ID, inner.ID, outer.Effect, inner.Effect)
	}
	// The client never sees the inner call, so Wicket asks in its place.
	unasked := !inner.Granted && needsMoreThan(c.innerConsent(), c.dispatcher.Access(session).Profile, inner)
	if unasked || catalog.NeedsPerson(inner.Definition) {
		return policy.Ask, nil
	}
	return policy.Allow, nil
}

func (c *Call) nesting() int {
	if c.Parent == nil {
		return 0
	}
	return 1 + c.Parent.nesting()
}
