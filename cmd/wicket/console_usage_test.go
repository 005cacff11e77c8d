package main

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/search/tokens"
)

func TestUsageAgreesWithWhatTheModelWasSent(t *testing.T) {
	t.Parallel()
	d := newDesk(t, `{"mcpServers":{"up":{"command":"mcptest"},"spare":{"command":"mcptest"}}}`)
	d.want("spare", "report")
	b := d.browse()
	b.open("usage").shows("No agent has called")

	agent := d.here().chat()
	const rows = `{"bytes":200000}`
	const script = `{"script":"return (await call('up/rows', {bytes: 200000})).length"}`
	const search = `{"query":"test tool rows"}`
	whole := agent("call_tool", `{"name":"up/rows","arguments":`+rows+`,"detail":"full"}`)
	found := agent("find_tool", search)
	short := agent.call("up/rows", rows)
	reread := fmt.Sprintf(`{"id":%s}`, rawjson.Get([]byte(short), "id"))
	rest := agent.call("results/get", reread)
	reply := agent("call_tool", script)
	agent.call("up/fail", `{}`)
	d.want("last_row", "call", "up/rows", rows, "--select", ".[-1]") // the person's own
	for !strings.Contains(d.here().run("audit"), "up/fail") {
		continue
	}

	b.open("usage").unfold().shows("How this is counted", "Not called in this time: spare.")
	cell := func(table string, row, column int) int {
		const text = `document.querySelector("[aria-label=%s]").rows[%d].cells[%d].textContent`
		n, _ := strconv.Atoi(strings.ReplaceAll(b.evaluate(text, table, row, column), ",", ""))
		return n
	}
	near := func(what string, got int, text string) {
		if want := tokens.Count(text); 4*got < 3*want || 4*got > 5*want {
			t.Errorf("%s: the page has %d tokens, and there were %d", what, got, want)
		}
	}
	near("a result", cell("Tokens", 3, 1), whole)
	near("its preview", cell("Tokens", 3, 2), short)
	near("reading on", cell("Tokens", 4, 2), reread+rest)
	near("a script's call", cell("Tokens", 5, 1), whole)
	near("a script", cell("Tokens", 5, 2), script+reply)
	turns, _ := strconv.Atoi(strings.TrimPrefix(b.text(`[aria-label=Tokens] tbody:first-of-type tr:first-child .main`), "Turns that carried the list:\u00a0"))
	near("a search", cell("Tokens", 2, 2)-cell("Tokens", 1, 2)/turns, search+found)
	if calls := cell("Tools", 1, 1); calls != 3 {
		t.Errorf("up/rows has %d calls", calls)
	}

	b.click(`[aria-label=Tools] a`).shows("Only up/rows").lacks("up/fail")
}
