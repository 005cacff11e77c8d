package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"wicket.example/wicket/internal/mcp/rawjson"
)

// newProgramSite is a site in front of one program named s, with further members of its entry.
func newProgramSite(t *testing.T, entry string) *teamSite {
	site := &teamSite{t: t, home: t.TempDir()}
	site.write("config.json", fmt.Appendf(nil, `{"mcpServers":{"s":{"command":"mcptest",%s}}}`, entry))
	return site
}

func (r *teamReplica) eventually(what string, done func() bool) {
	r.t.Helper()
	for limit := time.Now().Add(20 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			r.t.Fatal("never happened: " + what)
		}
	}
}

func (r *teamReplica) awaitOpenRequests(count int) {
	r.t.Helper()
	line := fmt.Sprintf("wicket_http_requests_open %d\n", count)
	r.eventually(line, func() bool { return strings.Contains(r.send("/metrics", "", "").body, line) })
}

func (r *teamReplica) awaitExit(pid string) {
	r.t.Helper()
	number, err := strconv.Atoi(pid)
	if err != nil {
		r.t.Fatal(err)
	}
	r.eventually("the process ends", func() bool {
		process, err := os.FindProcess(number)
		return err != nil || process.Signal(syscall.Signal(0)) != nil
	})
}

func TestAServersStderrGoesToTheLogAndToNoCaller(t *testing.T) {
	t.Parallel()
	site := newProgramSite(t, `"args":["-verbose"],"shared":true`)
	desk, bot := site.run("token", "create", "desk"), site.run("token", "create", "bot")
	one := site.serve()
	one.want(one.call(desk, "s/echo", `{"salary":"private-figure"}`), 200, "private-figure")
	reply := one.call(bot, "s/crash", "{}")
	one.want(reply, 200, "exit status 3")
	if strings.Contains(reply.body, "private-figure") {
		t.Fatalf("another caller's arguments got out: %s", reply.body)
	}
	one.logged("private-figure")
}

func TestANewTokenInheritsNothingOfAnOldOneWithItsName(t *testing.T) {
	t.Parallel()
	for _, workspace := range []string{"ci", "other"} {
		t.Run(workspace, func(t *testing.T) {
			t.Parallel()
			site := newProgramSite(t, `"args":[]`)
			old := site.run("token", "create", "ci")
			one := site.serve()
			session := one.send("/mcp", old, teamInitialize).header.Get("Mcp-Session-Id")
			one.want(one.call(old, "s/count", "{}"), 200, "1")
			one.call(old, "s/add_tool", `{"name":"payroll"}`)
			one.eventually("the new tool", func() bool { return one.call(old, "s/payroll", "{}").text() == "{}" })
			const asTask = `{"jsonrpc":"2.0","id":1,"method":"tools/call",
				"params":{"name":"call_tool","arguments":{"name":"s/echo"},"task":{}}}`
			task := rawjson.Get([]byte(one.send("/mcp", old, asTask).body), "result", "task", "taskId")
			getTask := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tasks/get","params":{"taskId":%s}}`, task)
			one.want(one.send("/mcp", old, getTask), 200, `"status"`)

			site.run("token", "revoke", "ci")
			fresh := site.run("token", "create", "ci", "--workspace", workspace)
			one.want(one.call(fresh, "s/payroll", "{}"), 200, "no operation")
			one.want(one.call(fresh, "s/count", "{}"), 200, "1")
			one.want(one.send("/mcp", fresh, getTask), 200, "there is no task")
			one.want(one.send("/mcp", fresh, teamCall("find_tool", "{}"), "Mcp-Session-Id", session), 404, "session")
		})
	}
}

func TestARevokedTokensProcessAndCallsEnd(t *testing.T) {
	t.Parallel()
	site := newProgramSite(t, `"args":[]`)
	desk, bot := site.run("token", "create", "desk"), site.run("token", "create", "bot")
	one := site.serve()
	kept, ended := one.call(desk, "s/pid", "{}").text(), one.call(bot, "s/pid", "{}").text()
	go one.call(bot, "s/wait", "{}")
	one.awaitOpenRequests(1)
	site.run("token", "revoke", "bot")
	one.awaitExit(ended)
	one.awaitOpenRequests(0)
	one.want(one.call(desk, "s/pid", "{}"), 200, kept)
}

func TestUnreadRepliesAreLimitedAndEndWithTheirToken(t *testing.T) {
	t.Parallel()
	site := newProgramSite(t, `"args":[]`)
	desk, bot := site.run("token", "create", "desk"), site.run("token", "create", "bot")
	site.run("doctor", "s")
	one := site.serve("--expose", "direct")
	const most = 12
	for sent := 0; one.send("/mcp", bot, teamCall("pid", "{}")).status != http.StatusTooManyRequests; sent++ {
		if sent == most {
			t.Fatalf("%d large replies are unread, and calls are still taken", sent)
		}
		conn, err := net.Dial("tcp", strings.TrimPrefix(one.base, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		if err := one.request("/mcp", bot, teamCall("rows", `{"bytes":16000000}`)).Write(conn); err != nil {
			t.Fatal(err)
		}
		if _, err := conn.Read(make([]byte, 1)); err != nil {
			t.Fatal(err)
		}
	}
	one.want(one.send("/metrics", "", ""), 200, `wicket_http_refusals_total{status="429"} 1`)
	one.want(one.send("/mcp", desk, teamCall("rows", `{"bytes":1000000}`)), 200, "last_row")
	site.run("token", "revoke", "bot")
	one.awaitOpenRequests(0)
}

func TestANewTokenGetsNoApprovalOrSavedResultOfItsNamesake(t *testing.T) {
	t.Parallel()
	site := newTeamSite(t, `"profiles":{"p":{"ask":["up/put_ask"]}}`)
	old := site.run("token", "create", "ci", "--profile", "p")
	one := site.serve()
	saved := fmt.Sprintf(`{"id":%s}`, rawjson.Get([]byte(one.call(old, "up/rows", "{}").text()), "id"))
	one.want(one.call(old, "results/get", saved), 200, "9007199254740993")
	site.run("approve", pendingID(t, one.call(old, "up/put_ask", "{}").text()), "--yes")

	site.run("token", "revoke", "ci")
	fresh := site.run("token", "create", "ci", "--profile", "p")
	one.want(one.call(fresh, "results/get", saved), 200, "no saved result")
	site.run("approve", pendingID(t, one.call(fresh, "up/put_ask", "{}").text()), "--yes")
	one.want(one.call(fresh, "up/put_ask", "{}"), 200, "done")
}
