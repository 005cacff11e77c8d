package dispatch

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/policy"
)

// routeScript is the route of a call that a script makes.
const routeScript = "script"

// Rights are what a script was let through with. A script that is resumed keeps those that it began with.
type Rights struct {
	ReadsOnly bool    `json:"readsOnly"`
	Consent   Consent `json:"consent"`
}

// Rights returns those of the script that the call runs.
func (c *Call) Rights() Rights {
	return Rights{ReadsOnly: c.Target.Entry.Effect == wicket.Read, Consent: c.innerConsent()}
}

// Cover reports whether r allows all that other does.
func (r Rights) Cover(other Rights) bool {
	return (other.ReadsOnly || !r.ReadsOnly) && r.Consent >= other.Consent
}

// A ScriptCall is what came of a script's call.
type ScriptCall struct {
	Target Target
	Result *wicket.Result
	Err    error
	// Began is set if the call got past approval, and so may have taken effect.
	Began bool
}

// RunForScript makes a call for the script that c runs. It is screened as if it had come by the
// script's own route, and has no more than the given rights. Its result is not shortened.
func (c *Call) RunForScript(ctx context.Context, rights Rights, name string, arguments jsontext.Value) ScriptCall {
	session := c.Session
	session.Client = session.Client.ForInnerCall()
	inner := c.dispatcher.newCall(session, Request{
		Target:    c.dispatcher.Resolve(ctx, session, name),
		Arguments: arguments,
		Route:     routeScript,
		Screen:    c.scriptScreen(rights),
		Consent:   min(rights.Consent, c.innerConsent()),
		Verbatim:  true,
	})
	inner.Parent = c
	result, err := inner.run(ctx)
	return ScriptCall{Target: inner.Target, Result: result, Err: err, Began: inner.admitted}
}

func (c *Call) scriptScreen(rights Rights) func(Session, *catalog.Entry) (policy.Decision, error) {
	return func(session Session, e *catalog.Entry) (decision policy.Decision, err error) {
		decision = policy.Allow
		if c.Screen != nil {
			if decision, err = c.Screen(session, e); err != nil {
				return policy.Deny, err
			}
		}
		if e.Effect != wicket.Read && (rights.ReadsOnly || c.Rights().ReadsOnly) {
			return policy.Deny, wicket.Errorf(wicket.Refused, "%s is not a read, and this script may only read", e.ID)
		}
		// A client that asked about resuming showed only an id, so Wicket asks in its place.
		resumedByPrompt := rights.Consent < c.innerConsent()
		if resumedByPrompt && !e.Granted && needsMoreThan(rights.Consent, c.dispatcher.Access(session).Profile, e) {
			return policy.Ask, nil
		}
		return decision, nil
	}
}
