package upstream

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

// An exchange is one POST to a hand-written legacy server.
type exchange struct {
	http.ResponseWriter
	request    *http.Request
	method     string
	id, params jsontext.Value
}

func (x exchange) answer(status int, outcome string) bool {
	x.Header().Set("Content-Type", "application/json")
	return x.send(status, fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`, x.id, outcome))
}

func (x exchange) send(status int, body string) bool {
	x.WriteHeader(status)
	fmt.Fprint(x, body)
	return true
}

func (x exchange) text(text string) bool {
	return x.answer(http.StatusOK, fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}]}`, text))
}

// quirky starts a server whose tool "count" counts its calls. A quirk reports whether it has answered in its place.
func quirky(t *testing.T, quirk func(exchange) bool) Config {
	var calls, sessions atomic.Int32
	return Config{Name: "s", URL: listen(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		method := rawjson.Text(rawjson.Get(body, "method"))
		x := exchange{w, r, method, rawjson.Get(body, "id"), rawjson.Get(body, "params")}
		switch {
		case r.Method != http.MethodPost:
			w.WriteHeader(http.StatusMethodNotAllowed)
		case quirk(x):
		case x.id == nil:
			w.WriteHeader(http.StatusAccepted)
		case x.method == "initialize":
			w.Header().Set("Mcp-Session-Id", fmt.Sprint(sessions.Add(1)))
			x.answer(http.StatusOK, `"result":{"protocolVersion":"2025-03-26","capabilities":{"tools":{}}}`)
		case x.method == "tools/list":
			x.answer(http.StatusOK, `"result":{"tools":[{"name":"count","inputSchema":{"type":"object"}}]}`)
		case x.method == "tools/call":
			x.text(fmt.Sprint(calls.Add(1)))
		default:
			x.answer(http.StatusOK, `"error":{"code":-32601,"message":"no such method"}`)
		}
	})}
}

func TestServersThatOtherClientsCanUseWork(t *testing.T) {
	t.Parallel()
	const result = `"result":{"content":[{"type":"text","text":"1"}]}`
	at := func(method string, quirk func(exchange) bool) func(exchange) bool {
		return func(x exchange) bool { return x.method == method && quirk(x) }
	}
	for name, quirk := range map[string]func(exchange) bool{
		"401 for the probe": at("server/discover", func(x exchange) bool { return x.send(401, "no session") }),
		"a dropped probe":   at("server/discover", func(exchange) bool { panic(http.ErrAbortHandler) }),
		"a silent probe": at("server/discover", func(x exchange) bool {
			<-x.request.Context().Done()
			return true
		}),
		"a refusal of newer revisions": at("initialize", func(x exchange) bool {
			return rawjson.Text(rawjson.Get(x.params, "protocolVersion")) != "2025-03-26" &&
				x.answer(200, `"error":{"code":-32602,"message":"Unsupported protocol version"}`)
		}),
		"a version that is no date": at("initialize", func(x exchange) bool {
			return x.answer(201, `"result":{"protocolVersion":"1.0"}`)
		}),
		"a refused notification": at("notifications/initialized", func(x exchange) bool { return x.send(400, "what?") }),
		"a session id that changes": func(x exchange) bool {
			if x.method == "tools/list" {
				x.Header().Set("Mcp-Session-Id", "next")
			}
			return x.method == "tools/call" && x.request.Header.Get("Mcp-Session-Id") != "next" && x.send(403, "")
		},
		"an id as a float": at("tools/call", func(x exchange) bool {
			return x.send(200, fmt.Sprintf(`{"id":%s.0,%s}`, x.id, result))
		}),
		"no id": at("tools/call", func(x exchange) bool { return x.send(200, "{"+result+"}") }),
		"a byte order mark": at("tools/call", func(x exchange) bool {
			return x.send(200, fmt.Sprintf("\ufeff{\n \"id\":%s,\n%s}", x.id, result))
		}),
		"events whose lines end in CR": at("tools/call", func(x exchange) bool {
			x.Header().Set("Content-Type", "Text/Event-Stream; charset=utf-8")
			return x.send(201, fmt.Sprintf(": hello\r\revent: message\rdata: {\"id\":%s,\rdata: %s}\r\r", x.id, result))
		}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got := start(t, Options{}, quirky(t, quirk)).call("s/count", ""); got != "1" {
				t.Error(got)
			}
		})
	}
}

func TestAModernServersDemandForALoginIsNotLostInTheFallback(t *testing.T) {
	t.Parallel()
	f := start(t, Options{}, quirky(t, func(x exchange) bool {
		if x.method == "initialize" {
			return x.send(http.StatusBadRequest, "no such method")
		}
		return x.send(http.StatusUnauthorized, "log in")
	}))
	contains(t, f.Check(t.Context(), "s").Err, "HTTP 401")
}

func TestAnErrorWithoutAnIDReachesItsCall(t *testing.T) {
	t.Parallel()
	for _, id := range []string{`null`, `"server-error"`} {
		f := start(t, Options{}, quirky(t, func(x exchange) bool {
			x.id = jsontext.Value(id)
			return x.method == "tools/call" && x.answer(200, `"error":{"code":1,"message":"archived"}`)
		}))
		if got := f.call("s/count", ""); got != "error: archived" {
			t.Error(got)
		}
	}
}

func TestALostSessionIsReplacedHoweverTheServerSaysIt(t *testing.T) {
	t.Parallel()
	// The call that meets the loss is sent again only after a status which says that nothing was done.
	for status, repeated := range map[int]bool{400: true, 401: true, 404: true, 410: true, 200: false, 500: false} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			var lost atomic.Bool
			f := start(t, Options{}, quirky(t, func(x exchange) bool {
				if !lost.Load() || x.request.Header.Get("Mcp-Session-Id") != "1" {
					return false
				}
				if status == http.StatusOK {
					return x.answer(status, `"error":{"code":-32001,"message":"Session not found"}`)
				}
				return x.send(status, "Server not initialized")
			}))
			f.call("s/count", "")
			lost.Store(true)
			if !repeated {
				contains(t, f.call("s/count", ""), "error: ")
			}
			if got := f.call("s/count", ""); got != "2" {
				t.Error(got)
			}
		})
	}
}

func TestAToolThatFailsWithAStatusRunsOnceAndKeepsItsSession(t *testing.T) {
	t.Parallel()
	for _, status := range []int{200, 400, 404, 410, 500} {
		var calls, sessions atomic.Int32
		f := start(t, Options{}, quirky(t, func(x exchange) bool {
			if x.method == "initialize" {
				sessions.Add(1)
			}
			return x.method == "tools/call" && calls.Add(1) == 1 &&
				x.answer(status, `"error":{"code":-32000,"message":"the browser session crashed"}`)
		}))
		contains(t, f.call("s/count", ""), "the browser session crashed")
		if f.call("s/count", ""); calls.Load() != 2 || sessions.Load() != 1 {
			t.Errorf("%d: %d calls in %d sessions", status, calls.Load(), sessions.Load())
		}
	}
}

func TestACallThatIsAnsweredWithSeeOtherMayHaveRun(t *testing.T) {
	t.Parallel()
	f := start(t, Options{}, quirky(t, func(x exchange) bool {
		x.Header().Set("Location", "/outcome")
		return x.method == "tools/call" && x.send(http.StatusSeeOther, "")
	}))
	contains(t, f.call("s/count", ""), "may have taken effect")
}

func TestEveryWayOfPagingEnds(t *testing.T) {
	t.Parallel()
	page := func(tool, cursor string) string {
		return fmt.Sprintf(`"result":{"tools":[{"name":%q}],"nextCursor":%s}`, tool, cursor)
	}
	const refusal = `"error":{"code":-32602,"message":"bad cursor"}`
	// Pages are by cursor. In one, NEW stands for a cursor that is never the same.
	for name, c := range map[string]struct {
		pages map[string]string
		other string
		tools int
	}{
		"an empty cursor that leads on":   {map[string]string{``: page("a", `""`)}, page("b", "null"), 2},
		"an empty cursor that is refused": {map[string]string{``: page("a", `""`)}, refusal, 1},
		"a number as a cursor":            {map[string]string{``: page("a", "2"), `2`: page("b", "false")}, refusal, 2},
		"a cursor that is ignored":        {nil, page("a", `"NEW"`), 1},
		"empty pages for ever":            {map[string]string{``: page("a", `"x"`)}, `"result":{"nextCursor":"NEW"}`, 1},
		"a later page that is refused":    {map[string]string{``: page("a", `"x"`)}, refusal, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, Options{}, quirky(t, func(x exchange) bool {
				outcome, known := c.pages[string(rawjson.Get(x.params, "cursor"))]
				if !known {
					outcome = strings.Replace(c.other, "NEW", string(x.id), 1)
				}
				return x.method == "tools/list" && x.answer(http.StatusOK, outcome)
			}))
			if status := f.Check(t.Context(), "s"); status.Err != nil || status.Tools != c.tools {
				t.Errorf("%+v", status)
			}
		})
	}
}

func TestCookiesComeBackButStayWithTheirCallerAndServer(t *testing.T) {
	t.Parallel()
	for _, shared := range []bool{false, true} {
		config := quirky(t, func(x exchange) bool {
			switch x.method {
			case "initialize":
				x.Header()["Set-Cookie"] = []string{"node=1", "given=theirs"}
			case "tools/call":
				x.Header().Set("Set-Cookie", "user="+rawjson.Text(rawjson.Get(x.params, "arguments", "as")))
				return x.text(x.request.Header.Get("Cookie"))
			}
			return false
		})
		config.Shared, config.Headers = shared, map[string]string{"Cookie": "given=ours"}
		twin := config
		twin.Name = "twin"
		f := start(t, Options{}, config, twin)
		for _, step := range []struct{ caller, tool, want string }{
			{"one", "s/count", "given=ours; node=1"},
			{"two", "s/count", "given=ours; node=1"},
			{"one", "s/count", "given=ours; node=1; user=one"},
			{"one", "twin/count", "given=ours; node=1"},
		} {
			if got := f.as(step.caller, nil).call(step.tool, `{"as":"`+step.caller+`"}`); got != step.want {
				t.Errorf("shared %v, %+v: got %s", shared, step, got)
			}
		}
		f.Forget("one")
		lacks(t, f.as("one", nil).call("s/count", ""), "user=")
		contains(t, f.as("two", nil).call("s/count", ""), "user=two")
	}
}

func TestAnOldServerThatTakesAPostForAGetIsFound(t *testing.T) {
	t.Parallel()
	inner := quirky(t, func(exchange) bool { return false })
	var stream struct {
		sync.Mutex
		http.ResponseWriter
	}
	emit := func(event string) {
		stream.Lock()
		defer stream.Unlock()
		fmt.Fprint(stream.ResponseWriter, event)
		stream.ResponseWriter.(http.Flusher).Flush()
	}
	old := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/messages" {
			if response, err := http.Post(inner.URL, "application/json", r.Body); err == nil {
				defer response.Body.Close()
				body, _ := io.ReadAll(response.Body)
				emit("data: " + string(body) + "\n\n")
			}
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		stream.Lock()
		stream.ResponseWriter = w
		stream.Unlock()
		emit("event: endpoint\ndata: /messages\n\n")
		<-r.Context().Done()
	}))
	t.Cleanup(old.Close)
	if got := start(t, Options{}, Config{Name: "s", URL: old.URL}).call("s/count", ""); got != "1" {
		t.Error(got)
	}
}

func TestListedItemsLoseTheirNullsAndGainAName(t *testing.T) {
	for item, want := range map[string]string{
		`{"name":"p","title":null,"arguments":[{"name":"a","required":null}]}`: `{"name":"p","arguments":[{"name":"a"}]}`,
		`{"uri":"a:b","name":null}`:     `{"uri":"a:b","name":"a:b"}`,
		`{ "uri": "a:b", "name": "n" }`: `{ "uri": "a:b", "name": "n" }`,
	} {
		if got := mendListed(jsontext.Value(item)); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
