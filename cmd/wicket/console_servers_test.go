package main

import "testing"

func TestServersShowsAFailureInAChatUntilTheServerWorksAgain(t *testing.T) {
	t.Parallel()
	d := newDesk(t, `{"mcpServers":{"fragile":{"command":"mcptest"},"resting":{"command":"mcptest","disabled":true}}}`)
	d.want("fragile", "report")
	b := d.browse()
	b.open("")
	holds(t, b.text("#server-fragile"), "idle")
	holds(t, b.text("#server-resting"), "disabled")

	d.here().chat().call("fragile/crash", `{}`)
	b.open("")
	holds(t, b.text("#server-fragile"), "failed", "exit status 3")
	b.click(`[value=fragile]`).awaits("running").lacks("exit status 3")
}

func TestCheckingAServerThatHangsLeavesThePageInUse(t *testing.T) {
	t.Parallel()
	d := newDesk(t, `{"mcpServers":{"slow":{"command":"mcptest","args":["-gate","open"],"timeout":"5m"}}}`)
	b := d.browse()
	b.open("").shows("loading")
	b.click(`[value=slow]`).shows("checking")
	d.here().write("open", "")
	b.awaits("running")
}
