package console

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"wicket.example/wicket/internal/search/report"
	"wicket.example/wicket/internal/step/audit"
)

const usageRows = 100

type usagePage struct {
	*audit.Usage
	Days   int
	Costs  *report.Report
	Calls  int
	Shown  []audit.ToolUse
	Unused []string // the servers and domains of which no tool was called

	OnList, OnResults ledger
}

// Periods returns the numbers of days to choose from.
func (*usagePage) Periods() []int { return []int{1, 7, 30} }

// Gap is the pause that parts two turns, in seconds.
func (*usagePage) Gap() float64 { return audit.TurnGap.Seconds() }

// A ledger sets tokens without Wicket against those with it.
type ledger []entry

type entry struct {
	What                 string
	Count, Without, With int
}

func (e entry) Saved() int { return e.Without - e.With }

func (l ledger) Saved() (sum int) {
	for _, e := range l {
		sum += e.Saved()
	}
	return sum
}

func (c *Console) usage(r *http.Request, f *frame) error {
	page := &usagePage{Days: 7, Costs: c.costs(r.Context())}
	if days, _ := strconv.Atoi(r.FormValue("days")); slices.Contains(page.Periods(), days) {
		page.Days = days
	}
	used, err := c.app.Audit.Usage(r.Context(), time.Now().AddDate(0, 0, -page.Days))
	if err != nil {
		return err
	}
	page.Usage = used
	page.Shown = used.Tools[:min(len(used.Tools), usageRows)]

	before, after := page.Costs.Before, page.Costs.After
	page.OnList = ledger{
		{"Turns that carried the list", used.Turns, used.Turns * before, used.Turns * after},
		{"Searches and help", used.Lookups.Count, 0, used.Lookups.Sent + used.Lookups.Count*after},
	}
	page.OnResults = ledger{
		{"Results shortened or filtered", used.Shaped.Count, used.Shaped.Whole, used.Shaped.Sent},
		{"Readings of what was left out", used.Reread.Count, 0, used.Reread.Sent},
		{"Scripts", used.Scripts.Count, used.Scripts.Whole, used.Scripts.Sent},
	}

	called := map[string]bool{}
	for _, use := range used.Tools {
		domain, _, _ := strings.Cut(use.Tool, "/")
		called[domain] = true
		page.Calls += use.Calls
	}
	for _, server := range page.Costs.Servers {
		if !called[server.Name] {
			page.Unused = append(page.Unused, server.Name)
		}
	}
	f.Data = page
	return nil
}
