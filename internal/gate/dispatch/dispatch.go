// Package dispatch is the only way to run an operation: it resolves,
// authorizes, validates, approves, audits, runs and shapes every call.
package dispatch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/signature"
	"wicket.example/wicket/internal/gate/validate"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/step/approval"
	"wicket.example/wicket/internal/step/audit"
	"wicket.example/wicket/internal/step/results"
)

// The most that one call's arguments may hold.
const (
	maxValues = 1_000_000
	maxDepth  = 256
)

// A Dispatcher runs the operations of a catalog.
type Dispatcher struct {
	Catalog *catalog.Live
	// Target, if set, says what a domain acts on in a session. An approval holds for that alone.
	Target func(session Session, domain string) approval.Target

	audit     *audit.Log
	approvals *approval.Store
	results   *results.Store
	started   time.Time
}

// New returns a dispatcher. Without a store for results, none is filtered or shortened.
func New(live *catalog.Live, log *audit.Log, approvals *approval.Store, saved *results.Store) *Dispatcher {
	return &Dispatcher{Catalog: live, audit: log, approvals: approvals, results: saved, started: time.Now()}
}

// Selects reports whether a request may have a filter.
func (d *Dispatcher) Selects() bool { return d.results != nil }

// A Request is one call, in the session of its context.
type Request struct {
	// Name is the operation, with or without its domain. Among, if set, is
	// where to look for it; Entry, if set, is the operation itself.
	Name  string
	Among []*catalog.Entry
	Entry *catalog.Entry

	Arguments jsontext.Value
	// Doubtful names arguments that may not be meant for the tool, such as a wrapper
	// "args". They are refused unless it declares them, since a server may ignore them.
	Doubtful []string
	// Fault, if set, is why the request could not be read. It is recorded and returned.
	Fault error
	// Route says by which way the call came, for the audit log.
	Route string
	// Screen, if set, lets the route be stricter about the operation than the
	// caller's profile is. It may refuse it, or have a person asked.
	Screen func(context.Context, *catalog.Entry) (policy.Decision, error)
	// Prompted is set if the client asks its user before each call by this route.
	Prompted bool
	consent  consent

	Detail wicket.Detail
	Select string // a jq filter for the result
	// Verbatim passes another server's result on at any size.
	Verbatim bool
}

// Run returns an MCP result. If the call failed before the operation gave a
// result, it returns the error and a tool result that reports it.
func (d *Dispatcher) Run(ctx context.Context, r Request) (jsontext.Value, error) {
	if len(r.Arguments) == 0 || r.Arguments.Kind() == 'n' {
		r.Arguments = jsontext.Value("{}")
	}
	c := &call{Dispatcher: d, Request: r, session: SessionFrom(ctx), outcome: audit.Failed}
	result, err := c.run(ctx)
	if err != nil {
		return Failure(c.cmd(), c.explain(err)), err
	}
	return result, nil
}

// A call is a request on its way through dispatch.
type call struct {
	*Dispatcher
	Request
	session Session
	outcome audit.Outcome
	hidden  bool // whether Entry is one that the caller may not know of

	work   wicket.Func
	filter *results.Filter
}

func (c *call) run(ctx context.Context) (result jsontext.Value, err error) {
	if err := guard(func() error { return c.admit(ctx) }); err != nil {
		c.audit.Refuse(c.record(), c.outcome, err)
		return nil, err
	}
	entry, err := c.audit.Begin(ctx, c.record())
	if err != nil {
		return nil, err
	}
	err = guard(func() (err error) {
		result, err = c.perform(ctx)
		return err
	})
	entry.End(c.outcome, err)
	return result, err
}

func (c *call) record() audit.Record {
	record := audit.Record{
		Caller:    c.session.Name,
		Workspace: c.session.Workspace,
		Route:     c.Route,
		Arguments: c.Arguments,
	}
	if c.Entry == nil {
		record.Tool, record.Effect = clip.To(c.Name, 200), wicket.Read
	} else {
		record.Tool, record.Effect = c.Entry.ID, c.Entry.Effect
	}
	return record
}

// admit takes the call up to the point where it may run.
func (c *call) admit(ctx context.Context) (err error) {
	switch {
	case c.Fault != nil:
		return c.Fault
	case c.Entry != nil:
	case c.Among != nil:
		c.Entry, err = c.session.resolveAmong(c.Name, c.Among)
	default:
		c.Entry, err = c.Resolve(ctx, c.Name)
	}
	if c.Entry == nil {
		return err
	}
	decision := c.session.decide(c.Entry)
	if decision == policy.Deny {
		c.outcome, c.hidden = audit.Denied, true
		return cmp.Or(err, unknown(c.Entry.Name, nil, "search with find_tool"))
	}
	if c.Screen != nil {
		screened, err := c.Screen(ctx, c.Entry)
		if err != nil {
			c.outcome = audit.Denied
			return err
		}
		decision = min(decision, screened)
	}
	if err := c.bind(); err != nil {
		return err
	}
	if err := c.getConsent(ctx, decision); err != nil {
		c.outcome = audit.Denied
		return err
	}
	return nil
}

// getConsent has a person asked if that is due, and notes who has been.
func (c *call) getConsent(ctx context.Context, decision policy.Decision) error {
	switch {
	case c.consent == wicketAsked:
	case decision == policy.Ask:
		asker := c.asker()
		if err := c.approvals.Permit(ctx, asker, c.Arguments); err != nil {
			return err
		}
		if c.asker().Target.Key != asker.Target.Key {
			return wicket.Errorf(wicket.Conflict, "the config changed while a person was asked").
				WithHint("repeat the call")
		}
		c.consent = wicketAsked
	case c.Prompted, c.session.Profile.Rules().Prompts(c.Entry.ID, c.Entry.Effect):
		c.consent = clientAsked
	}
	return nil
}

func (c *call) bind() (err error) {
	if c.Arguments.Kind() != '{' {
		return wicket.Errorf(wicket.Invalid, "the arguments must be a JSON object")
	}
	if err := checkSize(c.Arguments); err != nil {
		return err
	}
	if err := checkNames(c.Arguments); err != nil {
		return err
	}
	// From here on, approval, audit and the operation all see the same arguments.
	if coerced := validate.Coerce(c.Entry.Schema, c.Arguments); !bytes.Equal(coerced, c.Arguments) {
		if err := checkSize(coerced); err != nil {
			return err
		}
		c.Arguments = coerced
	}
	for _, name := range c.Doubtful {
		if declared := rawjson.Get(c.Entry.Schema(), "properties"); c.Entry.Definition != nil && declared != nil && rawjson.Get(declared, name) == nil {
			return wicket.Errorf(wicket.Invalid, "%s: not a parameter of this tool", clip.To(name, 200)).
				WithHint("give the tool's parameters in arguments (a facade's params), and select as a string")
		}
	}
	if c.Select != "" {
		if !c.Selects() {
			return wicket.Errorf(wicket.Invalid, "select: this server does not filter results")
		}
		if c.filter, err = results.Compile(c.Select); err != nil {
			return err
		}
	}
	if err := c.Entry.Check(c.Arguments); err != nil {
		return err
	}
	c.work, err = c.Entry.Bind(c.Arguments)
	return err
}

func checkSize(arguments jsontext.Value) error {
	if rawjson.Within(arguments, maxValues, maxDepth) {
		return nil
	}
	const message = "the arguments hold over %d values, or nest over %d deep"
	return wicket.Errorf(wicket.TooLarge, message, maxValues, maxDepth).WithHint("send less in one call")
}

// checkNames refuses a key that is given twice, since the validator, a person and the server could each read another.
func checkNames(arguments jsontext.Value) error {
	if arguments.IsValid(jsontext.AllowInvalidUTF8(true)) {
		return nil
	}
	_, err := jsontext.NewDecoder(bytes.NewBuffer(arguments), jsontext.AllowInvalidUTF8(true)).ReadValue()
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok && errors.Is(err, jsontext.ErrDuplicateName) {
		return wicket.Errorf(wicket.Invalid, "%s: given twice", clip.To(string(fault.JSONPointer[1:]), 200))
	}
	return wicket.Errorf(wicket.Invalid, "the arguments are not JSON")
}

func (c *call) perform(ctx context.Context) (jsontext.Value, error) {
	facts := &wicket.Call{
		Caller:    c.session.Name,
		Workspace: c.session.Workspace,
		Chat:      c.session.Chat,
		Dir:       c.session.Dir,
		Detail:    c.Detail,
		Progress:  mcp.ClientFrom(ctx).Progress,
		Review: func(ctx context.Context, review wicket.Review) (wicket.Verdict, error) {
			return c.approvals.Review(ctx, c.asker(), review)
		},
	}
	running := &activeCall{consent: c.consent}
	result, err := c.work(context.WithValue(ctx, activeCallKey{}, running), facts)
	if err != nil {
		return nil, err
	}
	running.annotate(result)
	raw := result.Raw
	if raw == nil {
		if raw, err = Success(c.Entry.Name, result); err != nil {
			return nil, err
		}
	}
	if result.Raw == nil || !mcp.IsError(raw) {
		c.outcome = audit.OK
	}
	// A built-in operation has already honoured the detail, and bounds its own replies.
	if c.Entry.Definition == nil || c.Verbatim || c.results == nil {
		if facts.Detail = wicket.Full; c.filter == nil {
			return raw, nil
		}
	}
	return c.results.Shape(ctx, facts, raw, c.filter), nil
}

func (c *call) asker() approval.Asker {
	return approval.Asker{
		Caller:    c.session.Name,
		Workspace: c.session.Workspace,
		Tool:      c.Entry.ID,
		Target:    c.target(c.session, c.Entry.ID),
	}
}

// cmd is the name that a failure echoes: the caller's own, unless it may know a better one.
func (c *call) cmd() string {
	if c.Entry == nil || c.hidden {
		return clip.To(c.Name, 200)
	}
	return c.Entry.Name
}

// explain adds the signature to a mistake in the arguments, so that one reply is enough to repair it.
func (c *call) explain(err error) error {
	mistake, ok := errors.AsType[*wicket.Error](err)
	if !ok || mistake.Code != wicket.Invalid || c.Entry == nil || c.Entry.Schema == nil {
		return err
	}
	explained := *mistake
	if explained.Hint != "" {
		explained.Hint += "; "
	}
	explained.Hint += signature.Of(c.Entry.ID, c.Entry.Operation)
	return &explained
}

// guard turns a panic into an error, so that one operation's fault ends only its own call.
func guard(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("an operation panicked", "cause", cause, "stack", string(debug.Stack()))
			err = wicket.Errorf(wicket.Internal, "the operation crashed: %v", cause)
		}
	}()
	return step()
}
