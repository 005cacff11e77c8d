package approval

import (
	"context"
	"errors"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/step/audit"
)

// A Queue is a person's side of approvals: what waits in the approver's store, and deciding it.
// Deciding is no operation, so no model can reach it.
type Queue struct {
	Approver
	Dispatcher *dispatch.Dispatcher
	Log        *audit.Log
}

// Pending returns what waits for a person. An item that an earlier release
// stored has no target, so it is shown and decided for the person's own.
func (q Queue) Pending(ctx context.Context, person dispatch.Session) ([]Item, error) {
	items, err := q.Store.Pending(ctx)
	for i, item := range items {
		if item.Target.Key == "" {
			items[i].Target = q.target(asAsker(person, item), item.Tool)
		}
	}
	return items, err
}

// asAsker returns the session of the person who decides, in the name of the caller who asked.
func asAsker(person dispatch.Session, item Item) dispatch.Session {
	person.Caller = item.Caller
	person.Workspace = item.Workspace
	return person
}

// A Decision is a person's verdict on a pending item.
type Decision struct {
	Item    Item
	Verdict wicket.Verdict
	Route   string // where it was made, for the audit log
}

// A Completion is what came of a change that was run as soon as it was approved.
type Completion struct {
	Target dispatch.Target
	Result *wicket.Result
	Err    error
}

// Decide records a decision. If an approval completes a change, that is run for the caller
// who asked, and its completion returned. After an error the decision does not stand.
func (q Queue) Decide(ctx context.Context, person dispatch.Session, d Decision) (*Completion, error) {
	// The item leaves the list before its change is written, so nothing may end the work between the two.
	ctx = context.WithoutCancel(ctx)
	if d.Verdict != wicket.Approved || len(d.Item.Resume) == 0 {
		return nil, q.record(ctx, person, d)
	}
	asker := asAsker(person, d.Item)
	target, err := q.resumable(ctx, asker, d.Item)
	if err != nil {
		return nil, err
	}
	if err := q.record(ctx, person, d); err != nil {
		return nil, err
	}
	request := dispatch.Request{Target: target, Arguments: d.Item.Resume, Route: d.Route, Consent: dispatch.WicketAsked}
	result, err := q.Dispatcher.Run(ctx, asker, request)
	if err == nil || isFinal(err) {
		return &Completion{Target: target, Result: result, Err: err}, nil
	}
	if reopening := q.Store.Reopen(ctx, d.Item); reopening != nil {
		return nil, errors.Join(err, reopening)
	}
	return nil, wicket.Errorf(wicket.Unavailable, "%s stays pending: %v", d.Item.ID, err)
}

// record puts a decision in the audit log and in the store.
func (q Queue) record(ctx context.Context, person dispatch.Session, d Decision) error {
	entry, err := q.Log.Begin(ctx, audit.Record{
		Caller:    person.Caller,
		Workspace: d.Item.Workspace,
		Tool:      "approvals/" + string(d.Verdict),
		Route:     d.Route,
		Effect:    wicket.Write,
		Approval:  &audit.Approval{ID: d.Item.ID, Tool: d.Item.Tool, Verdict: d.Verdict},
		Arguments: rawjson.Object(
			rawjson.TextMember("id", d.Item.ID),
			rawjson.TextMember("tool", d.Item.Tool)),
	})
	if err != nil {
		return err
	}
	if err := q.Store.Decide(ctx, d.Item, d.Verdict); err != nil {
		entry.End(audit.Failed, err)
		return err
	}
	entry.End(audit.OK, nil)
	return nil
}

// resumable returns the operation that completes an item, unless it cannot be run from this session.
func (q Queue) resumable(ctx context.Context, asker dispatch.Session, item Item) (dispatch.Target, error) {
	const hint = "use the config that the agent's Wicket uses"
	target := q.Dispatcher.Resolve(ctx, asker, item.Tool)
	if target.Err != nil {
		const message = "%s stays pending: this config and profile do not offer %s"
		return target, wicket.Errorf(wicket.Unavailable, message, item.ID, item.Tool).WithHint(hint)
	}
	if here := q.target(asker, item.Tool); here.Key != item.Target.Key {
		const message = "%s stays pending: it is for %s, and this config has %s"
		return target, wicket.Errorf(wicket.Conflict, message, item.ID, item.Target.Text, here.Text).WithHint(hint)
	}
	return target, nil
}

// isFinal reports whether a change failed through its own fault, so that another try is of no use.
func isFinal(err error) bool {
	failure, known := errors.AsType[*wicket.Error](err)
	return known && slices.Contains([]wicket.Code{wicket.Invalid, wicket.NotFound, wicket.Conflict}, failure.Code)
}
