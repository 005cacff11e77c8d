package main

import (
	"strings"
	"testing"
)

func TestApprovalsComeAndGoWithoutAReload(t *testing.T) {
	t.Parallel()
	d := newDesk(t, `{"mcpServers":{"up":{"command":"mcptest"}},"profiles":{"careful":{"ask":["up"]}}}`)
	f := d.here()
	agent := f.chat("--profile", "careful")
	b := d.browse()
	b.open("approvals").shows("Nothing is waiting")

	first := pendingID(t, agent.call("up/echo", `{"files":[{"text":"say \"hi\"\n\t<b>twice</b>\u202e"}],"force":"true"}`))
	b.awaits(first).shows("files[0].text", "say \"hi\"\n\t<b>twice</b>\\u202e", `"true"`).lacks("Nothing is waiting")
	b.wants(`document.title.startsWith("(1)") && document.querySelector(".count").innerText === "1"`)

	second := pendingID(t, agent.call("up/count", `{}`))
	const secondsPlace = `String(document.querySelectorAll("article")[1].offsetTop)`
	place := b.awaits(second).evaluate(secondsPlace)
	f.run("approve", first, "--reject")
	if now := b.awaits("Decided elsewhere").evaluate(secondsPlace); now != place {
		t.Errorf("a card moved from %s to %s", place, now)
	}
	b.click(`article:not(.gone) [value=approved]`).shows(second + " is approved")
	lacks(t, agent.call("up/count", `{}`), "approval")
}

func TestARefusedChangeSetNamesItsFaults(t *testing.T) {
	t.Parallel()
	d := newDesk(t, modelConfig("catalog"))
	f := d.here()
	f.run("model", "init")
	pendingID(t, f.run("call", "model/change_set", tagOrders))
	b := d.browse()
	b.open("approvals").shows("+    - sql")

	const file = "catalog/catalog-info.yaml"
	f.write(file, strings.Replace(f.read(file), "name: orders\n", "name: renamed\n", 1))
	b.click(`[value=approved]`).shows("could not be committed", "1 fault")
	holds(t, b.text(".problem li"), "component/orders")
}
