package console

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	"wicket.example/wicket/internal/search/report"
	"wicket.example/wicket/internal/source/upstream"
)

// patience is how long a page waits for servers that are still loading.
const patience = 500 * time.Millisecond

type serversPage struct {
	*report.Report
	Rows []serverRow
}

// Busy reports whether a row will soon change.
func (p *serversPage) Busy() bool {
	return slices.ContainsFunc(p.Rows, func(row serverRow) bool {
		return row.State == checking || row.State == upstream.Loading
	})
}

// Width returns a bar's width, in percent of the longest.
func (p *serversPage) Width(tokens int) float64 {
	longest := max(p.Shared, 1)
	for _, cost := range p.Servers {
		longest = max(longest, cost.Before, cost.After)
	}
	return 100 * float64(tokens) / float64(longest)
}

// The states that the page adds to a server's own, or words otherwise.
const (
	builtIn  upstream.State = "built in"
	idle     upstream.State = "idle"
	checking upstream.State = "checking"
	disabled upstream.State = "disabled"
)

type serverRow struct {
	report.Cost
	State     upstream.State
	Checkable bool
	Problem   string
	FailedAt  time.Time // zero if it is not known
}

// costs does not wait long for a server that hangs.
func (c *Console) costs(ctx context.Context) *report.Report {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	c.app.Dispatcher.WaitBriefly(ctx)
	return c.app.Costs(ctx, c.session)
}

func (c *Console) servers(r *http.Request, f *frame) error {
	// A check that ends while the page is made must leave the page busy, or its result would be missed.
	underWay := c.checks.underWay()
	page := &serversPage{Report: c.costs(r.Context())}
	for _, cost := range page.Servers {
		page.Rows = append(page.Rows, serverRow{Cost: cost, State: builtIn})
	}
	access := c.access()
	for _, status := range c.app.Statuses() {
		if access.Section(status.Name) == nil {
			continue
		}
		i := slices.IndexFunc(page.Rows, func(row serverRow) bool { return row.Name == status.Name })
		if i < 0 {
			i = len(page.Rows)
			page.Rows = append(page.Rows, serverRow{Cost: report.Cost{Name: status.Name}})
		}
		page.Rows[i].setHealth(status, underWay[status.Name])
	}
	for _, name := range c.app.Config().Off {
		if access.Profile.MayReach(name) {
			page.Rows = append(page.Rows, serverRow{Cost: report.Cost{Name: name}, State: disabled})
		}
	}
	slices.SortStableFunc(page.Rows, func(a, b serverRow) int { return a.rank() - b.rank() })
	f.Data = page
	return nil
}

func (row *serverRow) setHealth(status upstream.Status, isChecked bool) {
	row.Checkable = true
	row.State = status.State
	switch {
	case status.LastFailure != nil: // which may have been in a chat's process
		row.State = upstream.Failed
		row.Problem = status.LastFailure.Text
		row.FailedAt = status.LastFailure.Time
	case status.State == upstream.Failed:
		row.Problem = status.Err.Error()
	case status.State == upstream.Saved:
		row.State = idle
	}
	if isChecked {
		row.State = checking
	}
}

// rank puts first what needs attention.
func (row serverRow) rank() int {
	switch {
	case row.Problem != "":
		return 0
	case row.Checkable:
		return 1
	}
	return 2
}

// check starts to connect to a server, to see whether it answers now.
func (c *Console) check(r *http.Request, f *frame) error {
	name := r.PostFormValue("server")
	if section := c.access().Section(name); section != nil && section.Upstream {
		c.checks.start(section.Name, func(ctx context.Context) { c.app.Check(ctx, section.Name) })
	}
	f.redirect = "#server-" + url.PathEscape(name)
	return nil
}
