package audit

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"wicket.example/wicket"
)

func TestAQueryPicksByPartRouteTimeAndVerdict(t *testing.T) {
	l := open(t, t.TempDir(), Config{})
	start := time.Now().Add(-time.Hour)
	const pull = "github/create_pull_request"
	for i, r := range []Record{
		{Tool: pull, Route: "call_tool", Approval: &Approval{"a1", pull, wicket.Pending}},
		{Tool: "approvals/rejected", Route: RouteConsole, Effect: wicket.Write, Approval: &Approval{"a1", pull, wicket.Rejected}},
		{Tool: pull, Route: "call_tool", Approval: &Approval{"a1", pull, wicket.Rejected}},
		{Tool: "git/pull", Route: "direct"},
		{Tool: "memory/list", Route: RouteConsole, Effect: wicket.Read},
	} {
		r.Caller = fmt.Sprint(i)
		if r.Route != RouteConsole {
			r.Effect = wicket.Write
		}
		outcome := OK
		if r.Tool == pull {
			outcome = Denied
		}
		Entry{log: l, record: r, began: start.Add(time.Duration(i) * time.Minute)}.End(outcome, nil)
	}
	for _, c := range []struct {
		query Query
		want  string
	}{
		{Query{Part: "PULL"}, "3210"},
		{Query{Part: "hub/cre"}, "210"},
		{Query{Tool: "git"}, "3"},
		{Query{Tool: "create_pull_request"}, "210"},
		{Query{Route: "direct"}, "3"},
		{Query{Outcome: Denied}, "20"},
		{Query{Outcome: Held}, "0"},
		{Query{Outcome: Rejected}, "2"},
		{Query{SkipBrowsing: true}, "3210"},
		{Query{Since: start.Add(30 * time.Second), Before: start.Add(150 * time.Second)}, "21"},
	} {
		var got strings.Builder
		for _, call := range calls(t, l, c.query) {
			got.WriteString(call.Caller)
		}
		if got.String() != c.want {
			t.Errorf("%+v: got %s, want %s", c.query, &got, c.want)
		}
	}
}

func TestPagesNeitherSkipNorRepeatACallWhileTheLogGrows(t *testing.T) {
	l := open(t, t.TempDir(), Config{})
	run(t, l, "a/1", wicket.Write)
	running, err := l.Begin(t.Context(), record("a/2", wicket.Write))
	if err != nil {
		t.Fatal(err)
	}
	run(t, l, "a/3", wicket.Read)

	seen := calls(t, l, Query{Limit: 2})
	running.End(OK, nil) // the page's last row
	run(t, l, "a/4", wicket.Write)
	seen = append(seen, calls(t, l, Query{OlderThan: seen[1].Cursor})...)

	var tools []string
	for _, call := range seen {
		tools = append(tools, call.Tool)
	}
	if !slices.Equal(tools, []string{"a/3", "a/2", "a/1"}) {
		t.Errorf("got %v", tools)
	}
}
