package main

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestAChangeMadeWhileAFormIsOpenLosesNeitherText(t *testing.T) {
	t.Parallel()
	d := newDesk(t, `{}`)
	call := func(name, arguments string) { d.want(`"ok":true`, "call", name, arguments) }
	call("memory/add", `{"key":"deploys","title":"Deploys","body":"Mondays"}`)
	b := d.browse()

	b.open("workspace?id=1").fill("body", "Tuesdays")
	call("memory/update", `{"id":1,"title":"Releases","body":"Fridays"}`)
	b.click(`[value=save]`).shows("Nothing was saved", "-Fridays", "+Tuesdays")
	holds(t, b.field("title")+" on "+b.field("body"), "Releases on Tuesdays")
	b.click(`[value=save]`).shows("Saved.", "Releases", "Tuesdays")
	d.want("Fridays", "call", "memory/history", `{"id":1}`)

	// A change of what the form does not hold is no conflict.
	b.open("workspace?id=1").fill("body", "Wednesdays")
	call("memory/pin", `{"id":1}`)
	b.click(`[value=save]`).shows("Saved.", "pinned", "Wednesdays")

	b.open("workspace?id=1").fill("body", "Thursdays")
	call("memory/delete", `{"id":1}`)
	b.click(`[value=save]`).shows("deleted meanwhile")
	b.click(`[value=restore]`).shows("Saved.", "Thursdays")

	b.open("workspace?id=1").fill("body", "Saturdays")
	call("memory/add", `{"key":"deploys","body":"Sundays"}`)
	b.click(`[value=save]`).shows("-Sundays", "+Saturdays")
	b.click(`[value=save]`).shows("Saved.")
	d.want("Saturdays", "call", "memory/get", `{"id":2}`)

	call("memory/update", `{"id":2,"body":"Never"}`)
	b.click(`[value=delete]`).shows("Nothing was deleted")
	holds(t, b.field("body"), "Never")
	b.fill("body", "Mine")
	call("memory/update", `{"id":2,"body":"Always"}`)
	b.click(`[value=delete]`).shows("Nothing was deleted", "-Always", "+Mine")
	call("memory/add", `{"key":"deploys","body":"Daily"}`)
	b.click(`[value=delete]`).shows("Nothing was deleted", "-Daily", "+Mine")
	b.click(`[value=delete]`).shows("Deleted.")
}

func TestAChangeLeadsBackToItsPageOfASearch(t *testing.T) {
	t.Parallel()
	d := newDesk(t, `{}`)
	d.script(`for (let i = 0; i < 70; i++) await call("memory/add", {title: "Rule " + i, body: "deploy on day " + i});
		await call("memory/add", {body: "Tea at four."});
		await call("memory/archive", {id: 71})`)
	b := d.browse()
	b.open("workspace").press(`[name=query]`, "deploy"+kb.Enter).click(`[rel=next]`).click(`[rel=next]`)
	isBack := func(notice string) {
		t.Helper()
		b.shows(notice, "Page 3")
		holds(t, b.field("query"), "deploy")
	}

	b.click(`.rows li:last-child a`).fill("title", "Renamed").click(`[value=save]`)
	isBack("Saved.")
	b.click(`.rows li:last-child [value=delete]`)
	isBack("Deleted.")
	b.wants(`scrollY > 0 && document.querySelector(".sticky").getBoundingClientRect().top >= 0`)
	b.click(`[value=restore]`)
	isBack("Restored.")
	b.click(`[rel=prev]`).shows("Page 2")

	b.open("workspace").lacks("Tea").click(`.views a[href*=archived]`).shows("Tea at four.")
	b.click(`[value=unarchive]`).shows("Taken out of the archive.", "Nothing here")
	b.click(`.views a`).shows("Tea at four.")
}

func TestATaskShowsItsNotesAndSaysThatSubtasksGoToo(t *testing.T) {
	t.Parallel()
	d := newDesk(t, `{}`)
	d.script(`await call("tasks/upsert", {title: "Move billing", assignee: "codex", due: "2020-02-03"});
		await call("tasks/upsert", {title: "Map the codes", parentId: 1});
		for (let i = 1; i <= 60; i++) await call("tasks/add_note", {id: 1, body: "Note " + i + "."})`)
	b := d.browse()

	b.open("workspace?domain=tasks").shows("assigned to codex", "due 2020-02-03", "overdue")
	b.click(`#record-1 a`).shows("codex", "2020-02-03", "Created", "Map the codes", "Note 1.", "Note 60.")
	b.fill("status", "blocked").click(`[value=save]`).shows("blocked")

	b.click(`#record-1 [value=delete]`).shows("also deletes its subtasks", "Map the codes")
	d.want(`"ok":true`, "call", "tasks/upsert", `{"title":"Replay webhooks","parentId":1}`)
	b.click(`.caution button`).shows("also deletes its subtasks", "Replay webhooks")
	b.click(`.caution button`).shows("Deleted, with its subtasks.", "Nothing here")
	b.click(`[value=restore]`).shows("Move billing", "Map the codes", "Replay webhooks")
}

func TestADocIsRenderedAndAHitLeadsToItsPassage(t *testing.T) {
	t.Parallel()
	d := newDesk(t, `{}`)
	d.script(`const filler = "Some words that fill a paragraph of the guide.\n\n".repeat(900);
		const odd = "<script>document.title = 'run'</script>\n\n![chart](http://127.0.0.1/chart.png) [go](javascript:go())\n\n";
		const wide = "    " + "wide ".repeat(80) + "\n\n";
		const body = "# Guide\n\n" + odd + wide + filler + "## Keys\n\nRotate the **signing** key.\n\n## End\n\n" + filler;
		await call("docs/upsert", {body})`)
	b := d.browse()

	b.open("workspace?domain=docs").press(`[name=query]`, "signing"+kb.Enter).shows("Guide > Keys")
	b.click(`.rows a`).shows("<script>", "[image: chart]")
	if got := b.text(".found"); got != "Rotate the signing key." {
		t.Errorf("the mark is on %q", got)
	}
	b.wants(`Math.abs(document.querySelector(".found").getBoundingClientRect().top - 400) < 400`)
	if b.count(`.doc strong`) != 1 || b.count(`.doc :is(img, script, [href^=javascript])`) != 0 {
		t.Error("the doc is not rendered, or not safely")
	}

	b.click(`.button`).fill("body", "# Short").click(`[value=save]`).shows("Saved.")
	holds(t, b.field("query"), "signing")
	d.want(`"body":"# Short"`, "call", "docs/get", `{"id":1}`)
}
