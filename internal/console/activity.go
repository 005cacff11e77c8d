package console

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"wicket.example/wicket/internal/step/audit"
)

const activityRows = 100

type activityPage struct {
	Form           url.Values
	Calls          []audit.Call
	Older          string // the cursor of the next page, if there is one
	KeepsArguments bool
}

// With returns the address of the first page, with one filter or the cursor changed.
func (p *activityPage) With(name, value string) string {
	form := maps.Clone(p.Form)
	form.Del("older")
	form.Set(name, value)
	maps.DeleteFunc(form, func(name string, _ []string) bool { return form.Get(name) == "" })
	return "activity?" + form.Encode()
}

func (*activityPage) Outcomes() []audit.Outcome { return audit.Outcomes() }

// Routes returns the usual routes, and the chosen one.
func (p *activityPage) Routes() []string {
	routes := []string{
		"read_tool", "write_tool", "call_tool", "facade", "direct", "script", "invoke",
		"resources/read", "prompts/get", "terminal", route,
	}
	if chosen := p.Form.Get("route"); chosen != "" && !slices.Contains(routes, chosen) {
		routes = append(routes, chosen)
	}
	return routes
}

func (c *Console) activity(r *http.Request, f *frame) error {
	page := &activityPage{Form: r.Form, KeepsArguments: c.app.Config().Audit.Arguments}
	f.Data = page
	query, err := readQuery(r.Form)
	if err != nil {
		return err
	}
	for call, err := range c.app.Audit.Calls(r.Context(), query) {
		if err != nil {
			return err
		}
		if len(page.Calls) == activityRows {
			page.Older = page.Calls[activityRows-1].Cursor
			break
		}
		page.Calls = append(page.Calls, call)
	}
	return nil
}

func readQuery(form url.Values) (query audit.Query, err error) {
	query = audit.Query{
		Tool:         form.Get("only"),
		Part:         strings.TrimSpace(form.Get("tool")),
		Caller:       strings.TrimSpace(form.Get("caller")),
		Route:        form.Get("route"),
		Outcome:      audit.Outcome(form.Get("outcome")),
		SkipBrowsing: form.Get("route") != route,
		OlderThan:    form.Get("older"),
	}
	if query.Since, err = readTime(form.Get("since")); err != nil {
		return query, err
	}
	query.Before, err = readTime(form.Get("before"))
	return query, err
}

// fieldTime is how a browser's field for a date and a time has its value.
const fieldTime = "2006-01-02T15:04"

func readTime(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	at, err := time.ParseInLocation(fieldTime, text, time.Local)
	if err != nil {
		return at, fmt.Errorf("%.40q is not a time such as 2027-01-31T14:30", text)
	}
	return at, nil
}
