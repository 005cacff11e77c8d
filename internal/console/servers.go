package console

import (
	"net/http"
	"slices"

	"wicket.example/wicket/internal/search/report"
	"wicket.example/wicket/internal/source/upstream"
)

type serversPage struct {
	*report.Report
	Saving int // percent
	Rows   []serverRow
}

type serverRow struct {
	report.Cost
	State, Problem string
	Upstream       bool
	// The bars' widths, in percent of the longest.
	BeforeWidth, AfterWidth float64
}

func (c *Console) servers(r *http.Request, f *frame) error {
	c.app.Dispatcher.WaitBriefly(r.Context())
	costs, err := c.app.Report(r.Context(), c.session)
	if err != nil {
		return err
	}
	page := &serversPage{Report: costs, Saving: max(0, 100*(costs.Before-costs.After)/max(costs.Before, 1))}
	longest := max(costs.Shared, 1)
	for _, cost := range costs.Servers {
		page.Rows = append(page.Rows, serverRow{Cost: cost, State: "built in"})
		longest = max(longest, cost.Before, cost.After)
	}
	for _, status := range c.app.Statuses() {
		if c.access().Section(status.Name) == nil {
			continue
		}
		i := slices.IndexFunc(page.Rows, func(row serverRow) bool { return row.Name == status.Name })
		if i < 0 {
			i, page.Rows = 0, slices.Insert(page.Rows, 0, serverRow{Cost: report.Cost{Name: status.Name}})
		}
		page.Rows[i].State, page.Rows[i].Upstream = string(status.State), true
		if status.State == upstream.Failed {
			page.Rows[i].Problem = status.Err.Error()
		}
	}
	page.Rows = append(page.Rows, serverRow{Cost: report.Cost{After: costs.Shared}})
	for i, row := range page.Rows {
		page.Rows[i].BeforeWidth = 100 * float64(row.Before) / float64(longest)
		page.Rows[i].AfterWidth = 100 * float64(row.After) / float64(longest)
	}
	f.Data = page
	return nil
}

// check connects to a server, to see whether it answers now.
func (c *Console) check(w http.ResponseWriter, r *http.Request) {
	if section := c.access().Section(r.PostFormValue("server")); section != nil && section.Upstream {
		c.app.Check(r.Context(), section.Name)
	}
	http.Redirect(w, r, c.Path(), http.StatusSeeOther)
}
