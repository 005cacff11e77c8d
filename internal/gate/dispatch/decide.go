package dispatch

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/step/approval"
	"wicket.example/wicket/internal/step/audit"
)

// Pending returns what waits for a person. An item that an earlier release
// stored has no target, so it is shown and decided for the person's own.
func (d *Dispatcher) Pending(ctx context.Context) ([]approval.Item, error) {
	items, err := d.approvals.Pending(ctx)
	for i, item := range items {
		if item.Target.Key == "" {
			items[i].Target = d.target(askerSession(ctx, item), item.Tool)
		}
	}
	return items, err
}

// askerSession is the session of the person who decides, in the name of the caller who asked.
func askerSession(ctx context.Context, item approval.Item) Session {
	session := SessionFrom(ctx)
	session.Name, session.Workspace = item.Caller, item.Workspace
	return session
}

// target returns what the operation id acts on in a session.
func (d *Dispatcher) target(session Session, id string) approval.Target {
	if d.Target == nil {
		return approval.NewTarget("")
	}
	domain, _, _ := strings.Cut(id, "/")
	return d.Target(session, domain)
}

// Decide records a person's verdict on a pending item. If approving it
// completes a change, that is run for the caller who asked, and its result returned.
// Deciding is no operation, so no model can reach it.
func (d *Dispatcher) Decide(ctx context.Context, item approval.Item, verdict wicket.Verdict, route string) (jsontext.Value, error) {
	// The item leaves the list before its change is written, so nothing may end the work between the two.
	ctx = context.WithoutCancel(ctx)
	resumes := verdict == wicket.Approved && len(item.Resume) > 0
	if resumes {
		if err := d.checkResumable(ctx, item); err != nil {
			return nil, err
		}
	}
	entry, err := d.audit.Begin(ctx, audit.Record{
		Caller: CallerFrom(ctx).Name, Workspace: item.Workspace,
		Tool: "approvals/" + string(verdict), Route: route, Effect: wicket.Write,
		Arguments: rawjson.Object(rawjson.Member{Name: "id", Value: rawjson.Quote(item.ID)}, rawjson.Member{Name: "tool", Value: rawjson.Quote(item.Tool)}),
	})
	if err != nil {
		return nil, err
	}
	if err := d.approvals.Decide(ctx, item, verdict); err != nil {
		entry.End(audit.Failed, err)
		return nil, err
	}
	entry.End(audit.OK, nil)
	if !resumes {
		return nil, nil
	}
	return d.resume(ctx, item, route)
}

// checkResumable refuses an item whose change cannot be made from the person's session.
func (d *Dispatcher) checkResumable(ctx context.Context, item approval.Item) error {
	const hint = "use the config that the agent's Wicket uses"
	if _, err := d.Resolve(ctx, item.Tool); err != nil {
		const message = "%s stays pending: this config and profile do not offer %s"
		return wicket.Errorf(wicket.Unavailable, message, item.ID, item.Tool).WithHint(hint)
	}
	if here := d.target(askerSession(ctx, item), item.Tool); here.Key != item.Target.Key {
		const message = "%s stays pending: it is for %s, and this config has %s"
		return wicket.Errorf(wicket.Conflict, message, item.ID, item.Target.Text, here.Text).WithHint(hint)
	}
	return nil
}

// resume makes an approved change. If that fails through no fault of the change, the item is pending again.
func (d *Dispatcher) resume(ctx context.Context, item approval.Item, route string) (jsontext.Value, error) {
	request := Request{Name: item.Tool, Arguments: item.Resume, Route: route, consent: wicketAsked}
	result, err := d.Run(WithSession(ctx, askerSession(ctx, item)), request)
	final := []wicket.Code{wicket.Invalid, wicket.NotFound, wicket.Conflict}
	if failure, known := errors.AsType[*wicket.Error](err); err == nil || known && slices.Contains(final, failure.Code) {
		return result, err
	}
	if reopening := d.approvals.Reopen(ctx, item); reopening != nil {
		return nil, errors.Join(err, reopening)
	}
	return nil, wicket.Errorf(wicket.Unavailable, "%s stays pending: %v", item.ID, err)
}
