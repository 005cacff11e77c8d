// Package approval gets a person's decision on a change: at once if the client
// can ask, else by keeping the question until someone answers it.
package approval

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/step/audit"
)

// A Store keeps questions and verdicts until they expire.
type Store interface {
	// Pending returns what waits for a person in every workspace, oldest first.
	Pending(ctx context.Context) ([]Item, error)
	// Verdict returns what has been decided of an item. With once, the item is a call,
	// which is known by its caller and content, and only one asking gets its verdict.
	Verdict(ctx context.Context, item Item, once bool) (wicket.Verdict, error)
	// Put saves an item, or renews it if it is saved.
	Put(ctx context.Context, item Item) error
	Forget(ctx context.Context, item Item) error
	// Decide records a person's verdict on an item, if that is still pending as it was shown.
	Decide(ctx context.Context, item Item, verdict wicket.Verdict) error
	// Reopen makes an approved item pending again.
	Reopen(ctx context.Context, item Item) error
}

// An Approver asks people. The zero Approver asks only through the client's dialog.
type Approver struct {
	// Store, if set, keeps the questions that the client cannot answer.
	Store Store
	// Target, if set, says what a domain acts on in a session. An approval holds for that alone.
	Target func(session dispatch.Session, domain string) Target
}

// Step has a person approve each call that needs it, and lets operations ask for reviews.
func (a Approver) Step(ctx context.Context, call *wicket.Call, next wicket.Next) (*wicket.Result, error) {
	running := dispatch.Running(ctx)
	session := &running.Session
	if running.AwaitsApproval() {
		asker := a.asker(*session, call.Operation)
		shown := asker.Target
		if session.Holder != "" { // a later token of the same name is another caller
			asker.Target = NewTarget(shown.Text, shown.Key, session.Holder)
		}
		if err := a.permit(ctx, session.Client, asker, call.Arguments); err != nil {
			return nil, err
		}
		if a.target(*session, call.Operation).Key != shown.Key {
			return nil, wicket.Errorf(wicket.Conflict, "the config changed while a person was asked").
				WithHint("repeat the call")
		}
		running.Consent = dispatch.WicketAsked
	}
	call.Review = func(ctx context.Context, review wicket.Review) (wicket.Verdict, error) {
		return a.Review(ctx, session.Client, a.asker(*session, running.Target.Entry.ID), review)
	}
	return next(ctx)
}

func (a Approver) asker(session dispatch.Session, id string) Asker {
	return Asker{Caller: session.Caller, Workspace: session.Workspace, Tool: id, Target: a.target(session, id)}
}

// target returns what the operation id acts on in a session.
func (a Approver) target(session dispatch.Session, id string) Target {
	if a.Target == nil {
		return NewTarget("")
	}
	domain, _, _ := strings.Cut(id, "/")
	return a.Target(session, domain)
}

// Review returns the verdict on a change, asking for one if there is none.
func (a Approver) Review(ctx context.Context, client *mcp.Client, by Asker, r wicket.Review) (wicket.Verdict, error) {
	return a.ask(ctx, client, newItem(by, r), false)
}

// A PendingError says that a call did not run, because it waits for a person.
type PendingError struct{ Tool, ID string }

// Refusal returns the error as the caller is told it.
func (e *PendingError) Refusal() *wicket.Error {
	return wicket.Errorf(wicket.Refused, "%s needs a person's approval, and is pending as %s", e.Tool, e.ID).
		WithHint("ask the user to run `wicket approve %s`, then repeat this exact call", e.ID)
}

func (e *PendingError) Error() string { return e.Refusal().Error() }

func (e *PendingError) Unwrap() error { return e.Refusal() }

// Approval tells the audit log what the call waits for.
func (e *PendingError) Approval() audit.Approval {
	return audit.Approval{ID: e.ID, Tool: e.Tool, Verdict: wicket.Pending}
}

// A rejectedError says that a call did not run, because a person rejected it.
type rejectedError struct{ tool, id string }

func (e *rejectedError) Error() string { return e.Unwrap().Error() }

func (e *rejectedError) Unwrap() error {
	return wicket.Errorf(wicket.Refused, "a person rejected this call of %s", e.tool)
}

// Approval tells the audit log which verdict the call met.
func (e *rejectedError) Approval() audit.Approval {
	return audit.Approval{ID: e.id, Tool: e.tool, Verdict: wicket.Rejected}
}

// permit returns nil if a person allows this one call, with exactly these arguments.
func (a Approver) permit(ctx context.Context, client *mcp.Client, asker Asker, arguments jsontext.Value) error {
	body := slices.Clone(arguments)
	// Indenting can multiply the size.
	layout := jsontext.Multiline(false)
	if len(body) <= maxElicited {
		layout = jsontext.WithIndent("  ")
	}
	// A model that repeats a call may order its arguments otherwise.
	if err := body.Format(jsontext.ReorderRawObjects(true), layout); err != nil {
		return wicket.Errorf(wicket.Invalid, "the arguments cannot be shown for approval: %v", err)
	}
	id := digest(asker.Caller, asker.Tool, asker.Target.Key, string(body))[:10]
	review := wicket.Review{ID: id, Title: "Run " + asker.Tool, Body: string(body)}
	verdict, err := a.ask(ctx, client, newItem(asker, review), true)
	switch {
	case err != nil:
		return err
	case verdict == wicket.Pending:
		return &PendingError{Tool: asker.Tool, ID: id}
	case verdict == wicket.Rejected:
		return &rejectedError{tool: asker.Tool, id: id}
	}
	return nil
}

// ask looks for a stored verdict, else asks the client, else leaves the item
// pending. With once, a verdict is used up by being returned.
func (a Approver) ask(ctx context.Context, client *mcp.Client, item Item, once bool) (wicket.Verdict, error) {
	if a.Store == nil {
		if verdict := elicit(ctx, client, item); verdict != wicket.Pending {
			return verdict, nil
		}
		const message = "%s needs a person's approval, and this client did not get one"
		return "", wicket.Errorf(wicket.Unavailable, message, item.Tool)
	}
	verdict, err := a.Store.Verdict(ctx, item, once)
	if err != nil || verdict != wicket.Pending {
		return verdict, err
	}
	item.Verdict = elicit(ctx, client, item)
	if item.Verdict != wicket.Pending && once {
		return item.Verdict, a.Store.Forget(ctx, item)
	}
	return item.Verdict, a.Store.Put(ctx, item)
}
