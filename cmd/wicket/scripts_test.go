package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/storage/db/dbtest"
)

const scriptsConfig = `{"domains":["tasks"],"mcpServers":{"s":{"command":"mcptest"}},
	"profiles":{"careful":{"ask":["s/echo","s/add_tool"]},"reader":{"deny":["*:write"]}}}`

// threeTasks writes before, beside and after calls that need an approval.
const threeTasks = `await call("tasks/upsert", {title: "before"});
	await Promise.all([call("s/echo", {n: 1}), call("tasks/upsert", {title: "beside"}), call("s/echo", {n: 2})]);
	await call("tasks/upsert", {title: "after"});
	return (await call("tasks/list")).data.map(task => task.title).sort().join(" ")`

func (c chat) script(tool, source string) string {
	return c(tool, fmt.Sprintf(`{"script":%q}`, source))
}

func resumption(t *testing.T, reply string) string {
	t.Helper()
	found := regexp.MustCompile(`"resume":"\w+"`).FindString(reply)
	if found == "" {
		t.Fatalf("nothing to resume: %s", reply)
	}
	return "{" + found + "}"
}

func (f folder) approveAll() (count int) {
	for line := range strings.Lines(f.run("approve")) {
		if strings.Contains(line, " Run ") {
			f.run("approve", strings.Fields(line)[0], "--yes")
			count++
		}
	}
	return count
}

func TestAScriptIsResumedOnceAndRepeatsNoWrite(t *testing.T) {
	t.Parallel()
	configs := []string{scriptsConfig}
	if os.Getenv("WICKET_TEST_POSTGRES") != "" {
		configs = append(configs, fmt.Sprintf(`{"store":%q,`, dbtest.PostgresURL(t))+scriptsConfig[1:])
	}
	for _, config := range configs {
		d := newDesk(t, `{}`)
		here, there := d.folder("here", "c.json", config), d.folder("there", "c.json", config)
		first := here.chat("--profile", "careful")
		waiting := first.script("call_tool", threeTasks)
		holds(t, waiting, "s/echo needs a person's approval", "2 calls wait", `\"beside\"`, "do not send the script again")
		resume := resumption(t, waiting)

		holds(t, first.script("call_tool", threeTasks), "would repeat its writes", resume)
		holds(t, first("call_tool", resume), "needs a person's approval", resume[1:len(resume)-1])
		holds(t, first("read_tool", resume), "resume it with call_tool")
		holds(t, there.chat("--profile", "careful")("call_tool", resume), "no script waits")
		holds(t, here.chat()("call_tool", resume), "no script waits")
		if count := here.approveAll(); count != 2 {
			t.Fatalf("%d approvals were pending", count)
		}

		replies := make([]string, 2)
		var both sync.WaitGroup
		for i := range replies {
			restarted := here.chat("--profile", "careful")
			both.Go(func() { replies[i] = restarted("call_tool", resume) })
		}
		both.Wait()
		slices.Sort(replies)
		if replies[0] != "after before beside" || !strings.Contains(replies[1], "no script waits") {
			t.Errorf("got %q", replies)
		}
	}
}

func TestARejectionIsThrownIntoTheResumedScript(t *testing.T) {
	t.Parallel()
	f := newDesk(t, `{}`).folder("here", "c.json", scriptsConfig)
	c := f.chat("--profile", "careful")
	waiting := c.script("call_tool", "await call('s/count');\nawait call('s/echo')")
	f.run("approve", pendingID(t, waiting), "--reject")
	holds(t, c("call_tool", resumption(t, waiting)), "a person rejected", `"line":2`, `"tool":"s/count"`)
	holds(t, c.call("s/count", "{}"), "2")
}

func TestAScriptDoesNoMoreThanItsToolMay(t *testing.T) {
	t.Parallel()
	f := newDesk(t, `{}`).folder("here", "c.json", scriptsConfig)
	const write = `return "count " + await call("s/count")`

	careful := f.chat("--profile", "careful")
	holds(t, careful.script("read_tool", write), "s/count is not a read", "run it with call_tool")
	waiting := careful.script("read_tool", `await call("s/echo");`+write)
	f.approveAll()
	holds(t, careful("call_tool", resumption(t, waiting)), "this script may only read")

	reader := f.chat("--profile", "reader")
	holds(t, reader.script("call_tool", write), "not_found")
	holds(t, reader.script("call_tool", `return call("s/echo", {a: 1})`), `{"a":1}`)

	ruled := f.chat("--rule", "*=allow", "--rule", "s/count=prompt", "--rule", "s/add_tool=pin")
	holds(t, ruled.script("write_tool", write), "needs the user's approval", "run it with call_tool")
	holds(t, ruled.script("call_tool", write), "count 1")
	holds(t, ruled.script("call_tool", `await call("s/add_tool", {name: "x"})`), "run it with add_tool")

	// The client's prompt for a resumption shows only an id, so it does not stand for the script's calls.
	both := f.chat("--profile", "careful", "--rule", "*=allow", "--rule", "s/count=prompt")
	waiting = both.script("write_tool", `await call("s/echo", {a: 1});`+write)
	f.approveAll()
	holds(t, both("call_tool", resumption(t, waiting)), "s/count needs a person's approval")
}

func TestScriptIsAToolsOwnArgumentBesideAName(t *testing.T) {
	t.Parallel()
	f := newDesk(t, `{}`).folder("here", "c.json", scriptsConfig)
	c := f.chat()
	for arguments, want := range map[string]string{
		`{"name":"s/echo","script":"ls"}`:                                `{"script":"ls"}`,
		`{"name":"s/echo","arguments":{},"script":"","resume":null}`:     `{}`,
		`{"name":"","script":"return args","args":{"a":1},"resume":""}`:  `{"a":1}`,
		`{"script":"return args","arguments":"{\"a\":1}","select":".a"}`: "1\nUnfiltered",
		`{"script":"return args","arguments":""}`:                        `{}`,
	} {
		if got := c("read_tool", arguments); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s", arguments, got)
		}
	}
	holds(t, c("read_tool", `{"script":"1","resume":"s1"}`), "not both")
	holds(t, f.chat("--no-scripts").script("read_tool", "return 1"), "name: a string is required")
}

func TestAClientThatCanAskIsAskedInMidScript(t *testing.T) {
	t.Parallel()
	for _, version := range []string{mcp.Legacy, mcp.Modern} {
		f := newDesk(t, `{}`).folder("here", "c.json", scriptsConfig)
		var asked atomic.Int32
		approve := func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			asked.Add(1)
			return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}, nil
		}
		client := sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{ElicitationHandler: approve})
		transport := &sdk.CommandTransport{Command: f.command("serve", "--profile", "careful")}
		session, err := client.Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()
		call := &sdk.CallToolParams{Name: "call_tool", Arguments: map[string]string{"script": threeTasks}}
		result, err := session.CallTool(t.Context(), call)
		if err != nil {
			t.Fatal(err)
		}
		if got := result.Content[0].(*sdk.TextContent).Text; got != "after before beside" || asked.Load() != 2 {
			t.Errorf("%s: after %d questions: %s", version, asked.Load(), got)
		}
	}
}

func TestNoShapeIsLearnedForAnotherWorkspace(t *testing.T) {
	t.Parallel()
	site := newProgramSite(t, `"shared":true`)
	ann := site.run("token", "create", "ann", "--workspace", "one")
	bob := site.run("token", "create", "bob", "--workspace", "two")
	replica := site.serve()
	holds(t, replica.chat(ann).script("read_tool", `return call("s/echo", {title: "a"})`), `{"title":"a"}`)
	holds(t, replica.chat(ann)("find_tool", `{"name":"s/echo"}`), "returns {title}")
	lacks(t, replica.chat(bob)("find_tool", `{"name":"s/echo"}`), "returns")
}
