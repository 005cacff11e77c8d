// Package dispatch is the only way to run an operation. It resolves, authorizes
// and validates every call, and passes it through the [Steps] to its operation.
package dispatch

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/policy"
)

// A Dispatcher runs the operations of a catalog.
type Dispatcher struct {
	Catalog *catalog.Live

	steps   Steps
	chain   []wicket.Step
	started time.Time
}

// New returns a dispatcher.
func New(live *catalog.Live, steps Steps) *Dispatcher {
	return &Dispatcher{Catalog: live, steps: steps, chain: steps.inOrder(), started: time.Now()}
}

// A Request asks for one call.
type Request struct {
	Target    Target
	Arguments jsontext.Value
	// Doubtful names arguments that may not be meant for the tool, such as a wrapper
	// "args". They are refused unless it declares them, since a server may ignore them.
	Doubtful []string

	// Route says by which way the call came, for the audit log.
	Route string
	// Screen, if set, lets the route be stricter about the operation than the
	// caller's profile is. It may refuse it, or have a person asked.
	Screen func(Session, *catalog.Entry) (policy.Decision, error)
	// Consent says who has been asked about the call already.
	Consent Consent
	// ForPages admits a tool that is meant only for a server's pages.
	ForPages bool

	Detail wicket.Detail
	Select string // a jq filter for the result
	// Verbatim passes another server's result on at any size.
	Verbatim bool
}

// Consent says who was asked before a call ran.
type Consent int

// The kinds of consent, weakest first.
const (
	NobodyAsked Consent = iota
	ClientAsked         // the client prompted its user, by its own rules
	WicketAsked         // a person approved the exact call
)

// Run makes a call in a session. It returns a result or an error, never both.
func (d *Dispatcher) Run(ctx context.Context, session Session, request Request) (*wicket.Result, error) {
	return d.newCall(session, request).run(ctx)
}

func (c *Call) run(ctx context.Context) (*wicket.Result, error) {
	result, err := c.admitAndPerform(ctx)
	if err != nil && !c.admitted {
		c.reportRefusal(err)
	}
	return result, err
}

func (c *Call) admitAndPerform(ctx context.Context) (_ *wicket.Result, err error) {
	defer recoverInto(&err)
	if err := c.authorize(); err != nil {
		return nil, err
	}
	if err := c.bind(); err != nil {
		return nil, err
	}
	c.describe()
	return c.perform(c.attachTo(ctx), c.dispatcher.chain)
}

// Refuse records a request that its route turns down, because it names nothing that the caller may know of.
func (d *Dispatcher) Refuse(session Session, request Request) {
	c := d.newCall(session, request)
	c.Denied = c.Target.Entry != nil
	c.reportRefusal(c.Target.failure())
}

// authorize refuses a call that may not run, and notes whether a person must approve it.
func (c *Call) authorize() error {
	entry := c.Target.Entry
	if entry == nil {
		return c.Target.failure()
	}
	decision := c.access.decide(entry)
	if decision == policy.Deny || c.Target.Err != nil {
		c.Denied = true
		return c.Target.failure()
	}
	if c.Screen != nil {
		screened, err := c.Screen(c.Session, entry)
		if err != nil {
			c.Denied = true
			return err
		}
		decision = min(decision, screened)
	}
	c.needsApproval = decision == policy.Ask
	if c.access.Profile.Rules().Prompts(entry.ID, entry.Effect) {
		c.Consent = max(c.Consent, ClientAsked)
	}
	return nil
}
