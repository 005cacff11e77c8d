package main

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
)

func TestActivityTellsHeldFromRejectedAndNamesAVerdictsCall(t *testing.T) {
	t.Parallel()
	d := newDesk(t, `{"domains":["memory"],"mcpServers":{"github":{"command":"mcptest"}},"audit":{"arguments":true},
		"profiles":{"careful":{"ask":["github/create_*"]}}}`)
	f := d.here()
	agent := f.chat("--profile", "careful")
	agent.call("github/add_tool", `{"name":"create_pull_request_with_a_long_name"}`)
	for !strings.Contains(agent("find_tool", `{"domain":"github"}`), "create_pull") {
		continue
	}
	const name, arguments = "github/create_pull_request_with_a_long_name", `{"body":"first line\nsecond line"}`
	id := pendingID(t, agent.call(name, arguments))
	f.run("approve", id, "--reject")
	holds(t, agent.call(name, arguments), "rejected")
	agent.call("memory/add", `{"body":"a write, with which all before it is stored"}`)
	holds(t, f.run("audit", "pull"), "held as "+id, id+", a call of "+name, "rejected as "+id)
	b := d.browse()

	b.open("activity").press(`[name=tool]`, "create_pull_request"+kb.Enter).lacks("memory/add")
	holds(t, b.text("table"), "held", "Verdict on "+name, "rejected", id)
	b.unfold().shows("first line\nsecond line")
	b.fill("outcome", "held").click(`.filters button`)
	lacks(t, b.text("table"), "rejected")

	b.open("activity").fill("route", "terminal").click(`.filters button`).shows("Verdict on").lacks("memory/add")
	tomorrow := time.Now().AddDate(0, 0, 1).Format("2006-01-02T15:04")
	b.open("activity").fill("since", tomorrow).click(`.filters button`).shows("No call matches")
	b.fill("since", "").fill("before", tomorrow).click(`.filters button`).shows("memory/add")

	b.open("workspace").open("activity").lacks("memory/list")
	b.click(`.lead a`).shows("memory/list").lacks("memory/add")
}

func TestActivityPagesBackToTheFirstCall(t *testing.T) {
	t.Parallel()
	d := newDesk(t, `{"domains":["memory"]}`)
	d.want(`"ok":true`, "call", "memory/stats")
	d.script(`for (let i = 0; i < 230; i++) await call("memory/list")`)
	b := d.browse()

	b.open("activity?tool=memory").lacks("memory/stats")
	b.click(`[rel=next]`).click(`[rel=next]`).shows("memory/stats").lacks("Older calls")
	if rows := b.count("tbody"); rows != 31 {
		t.Errorf("the third page has %d calls", rows)
	}
}

// script runs a script, which must succeed.
func (d desk) script(source string) {
	d.t.Helper()
	d.here().write("script.js", source+`; return "it ended well"`)
	d.want("it ended well", "run", "script.js")
}
