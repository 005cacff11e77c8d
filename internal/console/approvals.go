package console

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/step/approval"
)

func (c *Console) approvals(r *http.Request, f *frame) (err error) {
	f.Data, err = c.app.Approvals.Pending(r.Context(), c.session)
	return err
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
	case shown >= 0:
		made := approval.Decision{Item: items[shown], Verdict: verdict, Route: route}
		completion, err := c.app.Approvals.Decide(r.Context(), c.session, made)
		if completion != nil {
			err = completion.Err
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

// Wait returns when no approved change is being written.
func (c *Console) Wait() {
	c.deciding.Lock()
	defer c.deciding.Unlock()
}
