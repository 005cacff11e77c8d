package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A liveChat is the official SDK's client on a Wicket whose config the test changes.
type liveChat struct {
	*teamSite
	session     *mcp.ClientSession
	log         *bufio.Scanner
	listChanged chan struct{}
}

func (s *teamSite) liveChat(flags ...string) *liveChat {
	server := s.command(append([]string{"serve"}, flags...)...)
	stderr, err := server.StderrPipe()
	if err != nil {
		s.t.Fatal(err)
	}
	c := &liveChat{teamSite: s, log: bufio.NewScanner(stderr), listChanged: make(chan struct{}, 16)}
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { c.listChanged <- struct{}{} },
	})
	if c.session, err = client.Connect(s.t.Context(), &mcp.CommandTransport{Command: server}, nil); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = c.session.Close() })
	return c
}

// logged returns the next line of the log that holds a text.
func (c *liveChat) logged(text string) string {
	for c.log.Scan() {
		if strings.Contains(c.log.Text(), text) {
			return c.log.Text()
		}
	}
	c.t.Fatalf("Wicket ended without logging %q", text)
	return ""
}

// change writes a file, and returns what Wicket says of the config that results.
func (c *liveChat) change(name, text string) string {
	c.write(name, []byte(text))
	return c.logged("reloaded")
}

func (c *liveChat) use(tool string, arguments map[string]any) string {
	result, err := c.session.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func (c *liveChat) call(name string, arguments map[string]any) string {
	return c.use("call_tool", map[string]any{"name": name, "arguments": arguments})
}

func TestAChangedConfigReachesEveryRunningChat(t *testing.T) {
	t.Parallel()
	const entry = `{"command":"mcptest"}`
	site := newProgramSite(t, `"args":[]`)
	site.write("config.json", fmt.Appendf(nil, `{"mcpServers":{"kept":%s,"gone":%[1]s}}`, entry))
	chats := []*liveChat{site.liveChat(), site.liveChat()}
	for _, c := range chats {
		holds(t, c.call("kept/count", nil), "1")
		holds(t, c.call("gone/count", nil), "1")
	}

	site.write("config.json", fmt.Appendf(nil, `{"mcpServers":{"kept":%s,"new":%[1]s},"domains":["tasks"]}`, entry))
	for _, c := range chats {
		<-c.listChanged
		holds(t, c.call("kept/count", nil), "2")
		holds(t, c.call("new/count", nil), "1")
		holds(t, c.call("gone/count", nil), "not_found")
		holds(t, c.use("tasks", map[string]any{"cmd": "list"}), `"ok":true`)
	}
}

func TestACallFinishesThoughItsServerLeavesTheConfig(t *testing.T) {
	t.Parallel()
	site := newTeamSite(t, `"domains":[]`)
	c := site.liveChat()
	slow := make(chan string)
	go func() { slow <- c.call("up/wait", nil) }()
	<-site.waiting
	holds(t, c.change("config.json", `{"mcpServers":{}}`), "config reloaded")
	holds(t, c.call("up/get_allowed", nil), "not_found")
	close(site.release)
	holds(t, <-slow, "done")
}

func TestAMistakeKeepsTheOldConfigAndIsReported(t *testing.T) {
	t.Parallel()
	const sound = `{"mcpServers":{"s":{"command":"mcptest"}},"profiles":{"p":{"deny":["s/pid"]}}}`
	site := newProgramSite(t, `"args":[]`)
	site.write("config.json", []byte(sound))
	c := site.liveChat("--profile", "p")
	for _, mistake := range []struct{ config, cause string }{
		{`{"mcpServers":`, "config.json:1"},
		{``, "gone or empty"},
		{`{"mcpServers":{"s":{"command":"mcptest"}}}`, `no profile`},
		{`{"domains":["tasks"],"profiles":{"p":{"deny":["tasks/purg"]}}}`, "did you mean tasks/purge"},
		{`{"store":"postgres://127.0.0.1:1/none","profiles":{"p":{}}}`, "needs a restart"},
	} {
		holds(t, c.change("config.json", mistake.config), "config not reloaded", mistake.cause)
		holds(t, c.call("s/echo", map[string]any{"still": "here"}), "here")
		holds(t, c.call("s/pid", nil), "not_found")
		holds(t, c.use("find_tool", map[string]any{"query": "echo"}), "not in force")
	}
	if err := os.Remove(filepath.Join(site.home, "config.json")); err != nil {
		t.Fatal(err)
	}
	holds(t, c.logged("reloaded"), "gone or empty")
	holds(t, c.change("config.json", sound), "config reloaded")
	lacks(t, c.use("find_tool", map[string]any{"query": "echo"}), "not in force")
}

func TestAChangeToAFileThatTheConfigReadsCountsToo(t *testing.T) {
	t.Parallel()
	site := newProgramSite(t, `"envFile":"s.env"`)
	site.write("s.env", []byte("STAGE=one"))
	c := site.liveChat()
	holds(t, c.call("s/env", map[string]any{"name": "STAGE"}), "one")
	c.change("s.env", "STAGE=two")
	holds(t, c.call("s/env", map[string]any{"name": "STAGE"}), "two")
}

func TestTheSettingsOfResultsAndTheAuditLogChangeWithoutARestart(t *testing.T) {
	t.Parallel()
	site := newProgramSite(t, `"args":[]`)
	c := site.liveChat()
	lacks(t, c.call("s/rows", map[string]any{"bytes": 4001}), "results/get")
	c.change("config.json", `{"mcpServers":{"s":{"command":"mcptest"}},
		"results":{"maxTokens":300},"audit":{"arguments":true}}`)
	holds(t, c.call("s/rows", map[string]any{"bytes": 4002}), "results/get")
	_ = c.session.Close()
	log := site.run("audit", "--json")
	holds(t, log, `"bytes":4002`)
	lacks(t, log, `"bytes":4001`)
}
