package audit

import (
	"testing"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/dispatch"
)

func TestUsageCountsWhatAgentsDidInThePeriod(t *testing.T) {
	l := open(t, t.TempDir(), Config{})
	tokens := func(whole, sent int) dispatch.Tokens { return dispatch.Tokens{Whole: whole, Sent: sent} }
	for _, c := range []struct {
		outcome Outcome
		Record
	}{
		{OK, Record{Tool: "a/big", Tokens: tokens(9000, 1000)}},
		{OK, Record{Tool: "a/small"}},
		{Denied, Record{Tool: "a/small"}},
		{OK, Record{Tool: rereadTool, Tokens: tokens(0, 300)}},
		{OK, Record{Tool: "a/big", Parent: "good", Tokens: tokens(5000, 0)}},
		{OK, Record{Tool: scriptTool, ID: "good", Tokens: tokens(0, 40)}},
		{OK, Record{Tool: "a/big", Parent: "bad", Tokens: tokens(7000, 0)}},
		{Failed, Record{Tool: scriptTool, ID: "bad", Tokens: tokens(0, 20)}},
		{OK, Record{Tool: "a/big", Parent: "own", Tokens: tokens(8000, 0)}},
		{OK, Record{Tool: scriptTool, ID: "own", Route: routeTerminal, Tokens: tokens(0, 10)}},
		{OK, Record{Tool: "a/big", Route: RouteConsole, Tokens: tokens(600, 100)}},
	} {
		c.Effect = wicket.Read
		l.Refuse(c.Record, c.outcome, nil)
	}
	l.Lookup(dispatch.Local(nil), 450)

	got, err := l.Usage(t.Context(), time.Now().Add(-time.Hour))
	if err != nil {
		t.Fatal(err)
	}
	want := [...]Tally{{1, tokens(0, 450)}, {1, tokens(9000, 1000)}, {1, tokens(0, 300)}, {2, tokens(5000, 60)}}
	if tallies := [...]Tally{got.Lookups, got.Shaped, got.Reread, got.Scripts}; tallies != want {
		t.Errorf("got %v, want %v", tallies, want)
	}
	big, small := got.Tools[0], got.Tools[1]
	if big.Tool != "a/big" || big.Calls != 3 || big.Saved != 8000 || small.Calls != 2 || small.Denied != 1 {
		t.Errorf("got %+v", got.Tools)
	}
	if len(calls(t, l, Query{})) != 11 || verify(t, l, "").Faults != nil {
		t.Error("a lookup must be in the chain, and be no call")
	}
	if later, _ := l.Usage(t.Context(), time.Now().Add(time.Hour)); later.Turns != 0 || later.Lookups.Count != 0 {
		t.Errorf("got %+v", later)
	}
}

func TestCallsThatComeCloseTogetherAreOneTurn(t *testing.T) {
	c := counter{nextCall: map[string]time.Time{}}
	for _, call := range []struct {
		caller         string
		second, millis float64
	}{ // by their ends, newest first
		{"a", 60, 1}, {"b", 59.5, 1}, {"a", 59, 1}, {"a", 10, 30_000}, {"a", 20, 1}, {"a", 10, 1}, {"a", 5, 1},
	} {
		c.countTurn(&Call{Caller: call.caller, Time: time.UnixMilli(int64(call.second * 1000)), Millis: call.millis})
	}
	if c.Turns != 4 {
		t.Errorf("got %d turns", c.Turns)
	}
}
