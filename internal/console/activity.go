package console

import (
	"net/http"

	"wicket.example/wicket/internal/step/audit"
)

const activityRows = 200

type activityPage struct {
	Query audit.Query
	Calls []audit.Call
	Full  bool // whether older calls were left out
}

func (c *Console) activity(r *http.Request, f *frame) error {
	page := &activityPage{Query: audit.Query{
		Tool:    r.FormValue("tool"),
		Caller:  r.FormValue("caller"),
		Outcome: audit.Outcome(r.FormValue("outcome")),
		Limit:   activityRows,
	}}
	f.Data = page
	for call, err := range c.app.Audit.Calls(r.Context(), page.Query) {
		if err != nil {
			return err
		}
		page.Calls = append(page.Calls, call)
	}
	page.Full = len(page.Calls) == activityRows
	return nil
}
