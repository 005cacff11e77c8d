package console

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/step/approval"
)

// A question is a pending item as the page shows it.
type question struct {
	approval.Item
	// Arguments is set if the item is a call, and not a change with a diff.
	Arguments  jsontext.Value
	MayApprove bool
}

func (c *Console) approvals(r *http.Request, f *frame) error {
	items, err := c.app.Approvals.Pending(r.Context(), c.session)
	questions := make([]question, len(items))
	for i, item := range items {
		questions[i] = question{Item: item, MayApprove: c.mayApprove(item)}
		if body := jsontext.Value(item.Body); len(item.Resume) == 0 && body.Kind() == '{' && body.IsValid() {
			questions[i].Arguments = body
		}
	}
	f.Data = questions
	return err
}

// mayApprove reports whether the profile allows an item's tool. A call of
// another config's tool may be approved, since it will run in that config's process.
func (c *Console) mayApprove(item approval.Item) bool {
	access := c.access()
	entry := access.Catalog.Entry(item.Tool)
	switch {
	case len(item.Resume) > 0: // it runs here, as soon as it is approved
		return entry != nil && access.Sees(entry)
	case entry != nil:
		return access.Profile.Decide(entry.ID, entry.Effect) != policy.Deny
	}
	domain, _, _ := strings.Cut(item.Tool, "/")
	return access.Profile.MayReach(domain)
}

// waiting answers with the stamps of what is pending, for the page's script.
func (c *Console) waiting(w http.ResponseWriter, r *http.Request) {
	items, err := c.app.Approvals.Pending(r.Context(), c.session)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	stamps := make([]string, len(items))
	for i, item := range items {
		stamps[i] = item.Stamp()
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, stamps) // it fails only if the browser has gone
}

func (c *Console) decide(r *http.Request, f *frame) error {
	return errors.Join(c.recordVerdict(r, f), c.approvals(r, f))
}

// A decision is a verdict on an item as it was shown, with what came of it.
type decision struct {
	stamp   string
	verdict wicket.Verdict
	err     error
}

func (c *Console) recordVerdict(r *http.Request, f *frame) error {
	id, stamp, verdict := r.PostFormValue("id"), r.PostFormValue("stamp"), wicket.Verdict(r.PostFormValue("verdict"))
	if verdict != wicket.Approved && verdict != wicket.Rejected {
		return errors.New("choose Approve or Reject")
	}
	c.deciding.Lock()
	defer c.deciding.Unlock()
	items, err := c.app.Approvals.Pending(r.Context(), c.session)
	if err != nil {
		return err
	}
	shown := slices.IndexFunc(items, func(item approval.Item) bool { return item.Stamp() == stamp })
	switch {
	case shown >= 0 && verdict == wicket.Approved && !c.mayApprove(items[shown]):
		return fmt.Errorf("%s stays pending: this config and profile do not offer %s", id, items[shown].Tool)
	case shown >= 0:
		made := approval.Decision{Item: items[shown], Verdict: verdict, Route: route}
		completion, err := c.app.Approvals.Decide(r.Context(), c.session, made)
		if completion != nil && completion.Err != nil {
			err = fmt.Errorf("%s could not be committed: %w", id, completion.Err)
		}
		c.last = decision{stamp, verdict, err}
	case slices.ContainsFunc(items, func(item approval.Item) bool { return item.ID == id }):
		return fmt.Errorf("%s has changed or has been asked again since the page was shown, and waits below", id)
	case c.last.stamp != stamp || c.last.verdict != verdict:
		return errors.New("that item has been decided or has expired since the page was shown")
	}
	// After a double click the browser shows only the second reply, so that repeats the first.
	if c.last.err == nil {
		f.Notice = fmt.Sprintf("%s is %s.", id, verdict)
	}
	return c.last.err
}
