package audit

import (
	"strings"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/policy"
)

// The routes by which a person calls.
const (
	RouteConsole  = "console"
	routeTerminal = "terminal"
)

// A Query picks calls. A field left empty picks all.
type Query struct {
	// Tool is a glob over domain/name. With no slash, it may also stand for the domain or the name alone.
	Tool string
	// Part is any part of domain/name.
	Part      string
	Caller    string
	Workspace string
	Route     string
	// Outcome is one of [Outcomes]. Denied picks the calls that were held or rejected too.
	Outcome Outcome
	// SkipBrowsing leaves out what the console read in order to show it.
	SkipBrowsing bool
	Since        time.Time
	Before       time.Time
	// OlderThan is the Cursor of a call. Only those that follow it, going back in the log, are picked.
	OlderThan string
	Limit     int
}

func (q Query) matches(c *Call) bool {
	// A verdict is found by the tool that it concerns, too.
	named := q.names(c.Tool) || c.Approval.Tool != "" && q.names(c.Approval.Tool)
	browses := c.Route == RouteConsole && c.Effect == wicket.Read
	return named &&
		(q.Caller == "" || q.Caller == c.Caller) &&
		(q.Workspace == "" || q.Workspace == c.Workspace) &&
		(q.Route == "" || q.Route == c.Route) &&
		(q.Outcome == "" || q.Outcome == c.Outcome || q.Outcome == c.State()) &&
		(!q.SkipBrowsing || !browses) &&
		!c.Time.Before(q.Since) &&
		(q.Before.IsZero() || c.Time.Before(q.Before))
}

func (q Query) names(tool string) bool {
	switch {
	case q.Part != "" && !policy.Match("*"+q.Part+"*", tool):
		return false
	case q.Tool == "" || policy.Match(q.Tool, tool):
		return true
	case strings.Contains(q.Tool, "/"):
		return false
	}
	return policy.Match(q.Tool+"/*", tool) || policy.Match("*/"+q.Tool, tool)
}
