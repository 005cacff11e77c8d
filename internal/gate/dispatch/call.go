package dispatch

import (
	"context"
	"crypto/rand"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp"
)

// A Call is a request on its way through dispatch. Wicket's own steps get it
// from [Running]; operations and added steps see only a [wicket.Call].
type Call struct {
	Request
	Session Session
	// Parent is the call whose operation made this one, or nil.
	Parent *Call
	// Denied is set if the call was refused for lack of a right or an approval, and not for a mistake.
	Denied bool
	// Tokens is filled in by the step that shapes results, for the audit log.
	Tokens Tokens

	dispatcher    *Dispatcher
	access        Access
	needsApproval bool
	admitted      bool // whether it is past approval
	work          wicket.Func
	public        wicket.Call

	mu      sync.Mutex
	id      string
	leftOut []string // the operations whose work it went without, though the caller can see them
}

// Tokens estimates how the gateway changed what a call costs a model. Both are 0 if it changed nothing.
type Tokens struct {
	// Whole is the result as its tool gave it, if the model did not get that.
	Whole int `json:"whole"`
	// Sent is what the model read in its place, and what it wrote to get that.
	Sent int `json:"sent"`
}

func (d *Dispatcher) newCall(session Session, request Request) *Call {
	if len(request.Arguments) == 0 || request.Arguments.Kind() == 'n' {
		request.Arguments = jsontext.Value("{}")
	}
	access := d.Access(session)
	access.drawsPages = request.ForPages
	return &Call{Request: request, Session: session, dispatcher: d, access: access}
}

// describe fills in what the steps and the operation are told of the call.
func (c *Call) describe() {
	c.public = wicket.Call{
		Operation: c.Target.Entry.ID,
		Effect:    c.Target.Entry.Effect,
		Arguments: c.Arguments,
		Caller:    c.Session.Caller,
		Workspace: c.Session.Workspace,
		Chat:      c.Session.Chat,
		Dir:       c.Session.Dir,
		Detail:    c.Detail,
		Progress:  c.Session.Client.Progress,
		Review:    nobodyReviews,
		Invoke:    c.invoke,
	}
}

func nobodyReviews(context.Context, wicket.Review) (wicket.Verdict, error) {
	return "", errNobodyToAsk()
}

func errNobodyToAsk() error {
	return wicket.Errorf(wicket.Unavailable, "this needs a person's approval, and this server cannot ask for one")
}

// AwaitsApproval reports whether the call cannot run until its Consent is [WicketAsked].
func (c *Call) AwaitsApproval() bool { return c.needsApproval && c.Consent < WicketAsked }

// ID returns the call's id, which is made when it is first asked for.
func (c *Call) ID() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.id == "" {
		c.id = rand.Text()[:16]
	}
	return c.id
}

// IDIfAny returns the call's id, or "" if nothing refers to the call.
func (c *Call) IDIfAny() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.id
}

type callKey struct{}

// attachTo returns the context of the call's steps and operation. It has the
// client too, since a server's requests are relayed to that.
func (c *Call) attachTo(ctx context.Context) context.Context {
	if mcp.ClientFrom(ctx) != c.Session.Client {
		ctx = mcp.WithClient(ctx, c.Session.Client)
	}
	return context.WithValue(ctx, callKey{}, c)
}

// Running returns the call that a step's or an operation's context belongs to. It is nil for any other context.
func Running(ctx context.Context) *Call {
	c, _ := ctx.Value(callKey{}).(*Call)
	return c
}
