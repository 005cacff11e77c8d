package main

import (
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/mcp"
)

// A trouble is caused again and again, and its reply must hold want.
type trouble struct {
	name, want string
	pause      time.Duration
	cause      func() string
}

const (
	patient   = 20 * time.Second
	impatient = 300 * time.Millisecond
	brief     = 200 * time.Millisecond
	vanished  = "deadline exceeded"
)

func troubles(c client) []trouble {
	session := c.connect()
	call := func(name, arguments string) string { return c.call(patient, session, name, arguments) }
	return []trouble{
		{"None: a small call", "9007199254740993", 50 * time.Millisecond, func() string {
			return call("steady/echo", `{"n":9007199254740993}`)
		}},
		{"A 1 MB result, which is saved", "results/get", 3 * time.Second, func() string {
			return call("steady/rows", `{"bytes":1000000}`)
		}},
		{"An upstream starts a child and crashes", "exit status 3", time.Second, func() string {
			call("crashing/spawn", `{}`)
			return call("crashing/crash", `{}`)
		}},
		{"An upstream freezes", "[]", time.Second, func() string {
			call("freezing/freeze", `{}`)
			return call("freezing/echo", `{"n":[]}`)
		}},
		{"An upstream never starts", "exit status 1", time.Second, func() string { return call("dead/echo", `{}`) }},
		{"An upstream floods", "survived", time.Second, func() string { return call("flooding/run", `{}`) }},
		{"A remote upstream drops, hangs and forgets its session", "survived", time.Second, func() string {
			for _, how := range []string{"drop", "hang", "expire"} {
				call("remote/run", `{"how":"`+how+`"}`)
			}
			return call("remote/run", `{}`)
		}},
		{"A legacy client vanishes mid-call", vanished, 0, func() string {
			return c.call(impatient, c.connect(), "waiting/wait", `{}`)
		}},
		{"A modern client vanishes mid-call", vanished, 0, func() string {
			return c.call(impatient, "", "waiting/wait", `{}`)
		}},
		{"A client vanishes when asked a question", vanished, time.Second, func() string {
			return c.call(impatient, c.connect(), "asking/ask", `{"method":"elicitation/create"}`)
		}},
		{"A client vanishes from its stream", vanished, time.Second, func() string {
			reply, _ := c.send(impatient, http.MethodGet, "", legacy(c.connect()))
			return reply
		}},
	}
}

type client struct{ address, token string }

func legacy(session string) http.Header {
	return http.Header{"Mcp-Session-Id": {session}, "Mcp-Protocol-Version": {mcp.Legacy}}
}

// connect opens a legacy session, which is never closed.
func (c client) connect() string {
	_, session := c.send(patient, http.MethodPost, `{"jsonrpc":"2.0","id":0,"method":"initialize",`+
		`"params":{"protocolVersion":"`+mcp.Legacy+
		`","capabilities":{"elicitation":{}},"clientInfo":{"name":"soak","version":"1"}}}`, http.Header{})
	return session
}

// call runs an operation.
func (c client) call(patience time.Duration, session, name, arguments string) string {
	return c.callTool(patience, session, name, `{"name":"`+name+`","arguments":`+arguments+`}`)
}

// callTool calls call_tool as a legacy client, or as a modern one if there is no session.
func (c client) callTool(patience time.Duration, session, id, arguments string) string {
	header, meta := legacy(session), `"progressToken":1`
	if session == "" {
		header = http.Header{
			"Mcp-Protocol-Version": {mcp.Modern},
			"Mcp-Method":           {"tools/call"},
			"Mcp-Name":             {"call_tool"},
		}
		meta += `,"` + mcp.MetaVersion + `":"` + mcp.Modern + `","` + mcp.MetaCapabilities + `":{}`
	}
	reply, _ := c.send(patience, http.MethodPost, `{"jsonrpc":"2.0","id":"`+id+`","method":"tools/call",`+
		`"params":{"_meta":{`+meta+`},"name":"call_tool","arguments":`+arguments+`}}`, header)
	return reply
}

// send returns the reply, or else the error. Each request has a connection of its own.
func (c client) send(patience time.Duration, method, body string, header http.Header) (reply, session string) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	endpoint := "http://" + c.address + "/mcp"
	request := harness.Must(http.NewRequestWithContext(ctx, method, endpoint, strings.NewReader(body)))
	header.Set("Authorization", "Bearer "+c.token)
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "application/json, text/event-stream")
	request.Header, request.Close = header, true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error(), ""
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return err.Error(), ""
	}
	return string(text), response.Header.Get("Mcp-Session-Id")
}
