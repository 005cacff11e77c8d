package main

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"wicket.example/wicket/internal/mcp/rawjson"
)

// A teamTransport sends one tool call and returns the text of its reply.
type teamTransport func(tool, arguments string) string

func (s *teamSite) overStdio(args ...string) (send teamTransport, stop func()) {
	cmd := s.command(append([]string{"serve", "--profile", "p"}, args...)...)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr, cmd.Start()); err != nil {
		s.t.Fatal(err)
	}
	lines := bufio.NewScanner(out)
	exchange := func(message string) string {
		fmt.Fprintln(in, message)
		for lines.Scan() && rawjson.Get(lines.Bytes(), "id") == nil {
			// a notification
		}
		return teamReply{body: lines.Text()}.text()
	}
	exchange(teamInitialize)
	return func(tool, arguments string) string { return exchange(teamCall(tool, arguments)) }, func() { in.Close(); _ = cmd.Wait() }
}

func (s *teamSite) overHTTP(token string, args ...string) (send teamTransport, stop func()) {
	replica := s.serve(args...)
	return func(tool, arguments string) string {
			return replica.send("/mcp", token, teamCall(tool, arguments)).text()
		}, func() {
			replica.signal(syscall.SIGTERM)
			_, _ = replica.ended()
		}
}

func TestEveryRouteDecidesAlikeAndIsAuditedOnce(t *testing.T) {
	t.Parallel()
	site := newTeamSite(t, `"expose":{"up":"facade"},"profiles":{"p":{"deny":["up/*_denied"],"ask":["up/*_ask"]}}`)
	token := site.run("token", "create", "desk", "--profile", "p")
	stdio, stopStdio := site.overStdio()
	stdioDirect, stopStdioDirect := site.overStdio("--expose", "direct")
	web, stopWeb := site.overHTTP(token)
	webDirect, stopWebDirect := site.overHTTP(token, "--expose", "direct")

	type route func(operation, arguments string) string
	named := func(send teamTransport, tool string) route {
		return func(operation, arguments string) string {
			return send(tool, fmt.Sprintf(`{"name":"up/%s","arguments":%s}`, operation, arguments))
		}
	}
	facade := func(send teamTransport) route {
		return func(operation, arguments string) string {
			tool := map[string]string{"get": "up", "put": "up_write"}[operation[:3]]
			return send(tool, fmt.Sprintf(`{"cmd":%q,"params":%s}`, operation, arguments))
		}
	}
	terminal := func(operation, arguments string) string {
		out, _ := site.command("call", "--profile", "p", "up/"+operation, arguments).Output()
		return strings.TrimSpace(string(out))
	}

	wantAudit := map[string]string{} // by the digest of the arguments, which differ in each case
	for _, test := range []struct {
		caller, name string
		send         route
	}{
		{"local", "facade", facade(stdio)},
		{"local", "read_tool", named(stdio, "read_tool")},
		{"local", "call_tool", named(stdio, "call_tool")},
		{"local", "direct", route(stdioDirect)},
		{"local", "terminal", terminal},
		{"desk", "facade", facade(web)},
		{"desk", "read_tool", named(web, "read_tool")},
		{"desk", "call_tool", named(web, "call_tool")},
		{"desk", "direct", route(webDirect)},
	} {
		for _, operation := range strings.Fields("get_allowed get_denied get_ask put_allowed put_denied put_ask") {
			arguments := fmt.Sprintf(`{"case":"%s %s %s"}`, test.caller, test.name, operation)
			digest := fmt.Sprintf("%.16x", sha256.Sum256([]byte(arguments)))
			attempt := func(outcome string, timesRun int) string {
				reply := test.send(operation, arguments)
				if (reply == "done") != (outcome == "ok") || site.timesHeard(arguments) != timesRun {
					t.Errorf("%s: want %s, got %s, and it ran %d times", arguments, outcome, reply, site.timesHeard(arguments))
				}
				wantAudit[digest] += fmt.Sprintln(test.caller, test.name, "up/"+operation, outcome)
				return reply
			}
			switch decision := operation[4:]; {
			case decision == "denied" || test.name == "read_tool" && operation[:3] == "put":
				attempt("denied", 0)
			case decision == "allowed":
				attempt("ok", 1)
			default:
				pending := regexp.MustCompile(`wicket approve (\w+)`).FindStringSubmatch(attempt("denied", 0))
				if pending == nil {
					t.Fatalf("%s: nothing is pending", arguments)
				}
				site.run("approve", pending[1], "--yes")
				attempt("ok", 1)
			}
		}
	}
	for _, stop := range []func(){stopStdio, stopStdioDirect, stopWeb, stopWebDirect} {
		stop()
	}

	got := map[string]string{}
	for _, call := range site.audited() {
		if !strings.HasPrefix(call.Tool, "approvals/") {
			got[call.Digest] += fmt.Sprintln(call.Caller, call.Route, call.Tool, call.Outcome)
		}
	}
	for digest, want := range wantAudit {
		if got[digest] != want {
			t.Errorf("audited\n%swant\n%s", got[digest], want)
		}
	}
	if len(got) != len(wantAudit) {
		t.Errorf("%d cases were audited, want %d", len(got), len(wantAudit))
	}
	site.run("audit", "--verify")
}
