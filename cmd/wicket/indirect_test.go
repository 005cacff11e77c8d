package main

import (
	"fmt"
	"regexp"
	"testing"
)

func manifestID(t *testing.T, reply string) string {
	t.Helper()
	id := regexp.MustCompile(`rtp_\w+`).FindString(reply)
	if id == "" {
		t.Fatalf("no round trip began: %s", reply)
	}
	return id
}

func TestNoOtherCommandShowsAFileWhileGetIsHeldBack(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{{"--profile", "ask"}, {"--profile", "deny"}, {"--rule", "files/get=prompt"}, {"--rule", "files/get=pin"}} {
		f := newDesk(t, `{}`).folder("one", "c.json", `{"profiles":{"ask":{"ask":["files/get"]},"deny":{"deny":["files/get"]}}}`)
		agent := f.chat(flags...)
		files := func(cmd, params string) string {
			return agent("files", fmt.Sprintf(`{"cmd":%q,"params":%s,"detail":"full"}`, cmd, params))
		}
		holds(t, files("roundtrip_start", `{"paths":["notes.txt"],"inline":true}`), "does the work of files/get")
		holds(t, files("search", `{"query":"notes"}`), "does the work of files/get")
		started := files("roundtrip_start", `{"paths":["notes.txt"]}`)
		lacks(t, started, "artifactId")
		changes := fmt.Sprintf(`{"manifestId":%q,"changes":[{"path":"notes.txt","content":"x"}]}`, manifestID(t, started))
		lacks(t, files("roundtrip_preview", changes), "notes of")
		lacks(t, files("put", `{"path":"notes.txt","content":"y"}`), "notes of")
		conflict := files("roundtrip_commit", changes)
		holds(t, conflict, "conflict")
		lacks(t, conflict, "notes of")
		holds(t, agent("database", `{"cmd":"import","params":{"path":"notes.txt","table":"t"}}`), "files cannot be read here")
	}
}

func TestARoundTripDoesNothingThatIsHeldBack(t *testing.T) {
	t.Parallel()
	f := newDesk(t, `{}`).folder("one", "c.json", `{"profiles":{
		"some":{"deny":["*/delete"],"ask":["files/move","files/edit"]},
		"all":{"ask":["files/delete","files/roundtrip_commit"]},
		"only":{"allow":["files/roundtrip_*"]}}}`)
	commit := func(profile, change string) []string {
		id := manifestID(t, f.run("call", "files/roundtrip_start", `{"paths":["notes.txt"]}`))
		arguments := fmt.Sprintf(`{"manifestId":%q,"changes":[{"path":"notes.txt",%s}]}`, id, change)
		return []string{"call", "--profile", profile, "files/roundtrip_commit", arguments}
	}
	holds(t, f.run(commit("some", `"delete":true`)...), "work of files/delete")
	holds(t, f.run(commit("some", `"to":"b.txt"`)...), "work of files/move")
	holds(t, f.run(commit("some", `"edits":[{"old":"notes","new":"x"}]`)...), "work of files/edit")
	holds(t, f.read("notes.txt"), "notes of one")

	holds(t, f.run(commit("only", `"content":"new"`)...), `"ok":true`)
	approved := commit("all", `"delete":true`)
	f.run("approve", pendingID(t, f.run(approved...)), "--yes")
	holds(t, f.run(approved...), `"deleted":["notes.txt"]`)
}

func TestWhatAClientPromptsForIsNotReachedThroughAnotherDomain(t *testing.T) {
	t.Parallel()
	f := newDesk(t, `{}`).folder("one", "c.json", `{}`)
	holds(t, f.run("call", "memory/add", `{"body":"The vault code is 4711.","pinned":true}`), `"ok":true`)
	const hydrate, export = `{"cmd":"hydrate"}`, `{"cmd":"export","params":{"sql":"select 1","path":"out.csv"}}`

	agent := f.chat("--rule", "memory=prompt", "--rule", "files=hints")
	lacks(t, agent("hydration", hydrate), "4711")
	holds(t, agent("database", export), "does the work of files/put")
	if f.read("out.csv") != "" {
		t.Error("a file was written with no prompt")
	}

	// A call that the client prompts for has the user's consent.
	holds(t, agent.call("hydration/hydrate", `{}`), "4711")
	agent = f.chat("--rule", "*=prompt")
	holds(t, agent("hydration", hydrate), "4711")
	holds(t, agent("database", export), `"ok":true`)
}

func TestAReplySaysWhatItLeftOutForLackOfApproval(t *testing.T) {
	t.Parallel()
	f := newDesk(t, `{}`).folder("one", "c.json", `{"profiles":{"ask":{"ask":["memory","tasks"]},"deny":{"deny":["memory"]}}}`)
	holds(t, f.run("call", "hydration/hydrate"), "nothing is saved")
	holds(t, f.run("call", "memory/add", `{"body":"The vault code is 4711.","projectKey":"p"}`), `"ok":true`)
	briefing := f.run("call", "--profile", "ask", "hydration/hydrate")
	holds(t, briefing, "needs the user's approval", "memory/list")
	lacks(t, briefing, "4711", "nothing is saved")
	holds(t, f.run("call", "--profile", "ask", "projects/stats", `{"id":"p"}`), "needs the user's approval", "tasks/list")
	lacks(t, f.run("call", "--profile", "deny", "hydration/hydrate"), "4711", "memory", "nothing is saved")
}
