package serve

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/header"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// handler has a tool for each thing that the tests need done.
type handler struct {
	runs   atomic.Int32
	gaveUp chan error
	// follows gets the context of each subscription. While refusing is set there are none.
	follows  chan context.Context
	refusing atomic.Bool
}

func (*handler) Greet(context.Context) mcp.Greeting {
	return mcp.Greeting{Capabilities: jsontext.Value(`{"tools":{}}`)}
}
func (*handler) Watch(context.Context, func(mcp.Notification)) {}

func (h *handler) Subscribe(ctx context.Context, _ string, _ func(mcp.Notification)) error {
	if h.refusing.Load() {
		return mcp.Errorf(mcp.ResourceNotFound, "resource not found")
	}
	h.follows <- ctx
	runtime.Gosched()
	return ctx.Err()
}

func (h *handler) Handle(ctx context.Context, method string, params jsontext.Value) (jsontext.Value, error) {
	h.runs.Add(1)
	if method == "tools/list" {
		return jsontext.Value(`{"tools":[{"name":"a","outputSchema":{"type":"array"}}]}`), nil
	}
	switch rawjson.Text(rawjson.Get(params, "name")) {
	case "ask":
		answer, err := mcp.ClientFrom(ctx).Request(ctx, mcp.Elicit, jsontext.Value(`{"message":"Sure?"}`))
		if err != nil && h.gaveUp != nil {
			h.gaveUp <- err
		}
		return answer, err
	case "can":
		return fmt.Appendf(nil, `{"can":%t}`, mcp.ClientFrom(ctx).CanElicit()), nil
	case "panic":
		panic("a fault")
	}
	return rawjson.Get(params, "arguments"), nil
}

type callerKey struct{}

func endpointOf(t *testing.T, s *Server, options HTTPOptions) http.Handler {
	t.Cleanup(s.Close)
	options.Caller = func(ctx context.Context) string { return ctx.Value(callerKey{}).(string) }
	return s.HTTP(options)
}

func post(h http.Handler, caller, body string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequestWithContext(context.WithValue(context.Background(), callerKey{}, caller), http.MethodPost, "http://127.0.0.1:1/mcp", strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		if r.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			r.Host = headers[i+1]
		}
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func callModern(h http.Handler, caller, tool, more string) jsontext.Value {
	body := `{"id":1,"method":"tools/call","params":{"name":"` + tool + `",` + more + `"_meta":{"` + mcp.MetaVersion + `":"2026-07-28","` + mcp.MetaCapabilities + `":{"elicitation":{}}}}}`
	return post(h, caller, body, header.Version, mcp.Modern, "Mcp-Method", "tools/call", "Mcp-Name", tool).Body.Bytes()
}

func TestAParkedCallRunsOnceAndOnlyItsCallerResumesIt(t *testing.T) {
	var own handler
	h := endpointOf(t, New(&own, Info{}), HTTPOptions{})
	first := callModern(h, "a", "ask", `"arguments":{"x":1,"y":2},`)
	if rawjson.Text(rawjson.Get(first, "result", "inputRequests", "input", "params", "message")) != "Sure?" {
		t.Fatalf("got %s", first)
	}
	resume := func(from jsontext.Value, caller, arguments, answers string) jsontext.Value {
		return callModern(h, caller, "ask", fmt.Sprintf(`"arguments":%s,"inputResponses":%s,"requestState":%s,`, arguments, answers, rawjson.Get(from, "result", "requestState")))
	}
	const same, yes = `{"y":2,"x":1}`, `{"input":{"action":"accept"}}`
	refused := func(what string, reply jsontext.Value) {
		if string(rawjson.Get(reply, "error", "code")) != "-32602" {
			t.Errorf("%s: got %s", what, reply)
		}
	}
	refused("another caller", resume(first, "b", same, yes))
	refused("other arguments", resume(first, "a", `{"x":2,"y":2}`, yes))
	second := resume(first, "a", same, `{"other":{}}`) // is asked again
	refused("a used state", resume(first, "a", same, yes))
	if last := resume(second, "a", same, yes); rawjson.Text(rawjson.Get(last, "result", "action")) != "accept" || own.runs.Load() != 1 {
		t.Errorf("got %s after %d runs", last, own.runs.Load())
	}
	if early := callModern(h, "a", "ask", `"inputResponses":`+yes+`,`); rawjson.Text(rawjson.Get(early, "result", "resultType")) != "input_required" {
		t.Errorf("an answer sent before the question counted: %s", early)
	}
}

func TestAParkedCallExpires(t *testing.T) {
	own := handler{gaveUp: make(chan error)}
	s := New(&own, Info{})
	s.parked.lifetime = time.Millisecond
	callModern(endpointOf(t, s, HTTPOptions{}), "a", "ask", "")
	if err := <-own.gaveUp; !strings.Contains(err.Error(), "did not send the input") {
		t.Error(err)
	}
}

func TestWhatOutlastsARequestEndsWithItsSendersRights(t *testing.T) {
	own := handler{gaveUp: make(chan error), follows: make(chan context.Context, 1)}
	s := New(&own, Info{})
	endpoint := endpointOf(t, s, HTTPOptions{})
	lifetime, revoke := context.WithCancel(t.Context())
	h := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		endpoint.ServeHTTP(w, r.WithContext(WithLifetime(r.Context(), lifetime)))
	})
	callModern(h, "a", "ask", "")
	id := post(h, "a", `{"id":1,"method":"initialize"}`).Header().Get(header.Session)
	post(h, "a", `{"id":2,"method":"resources/subscribe","params":{"uri":"x"}}`, header.Session, id)
	post(h, "a", `{"id":3,"method":"tools/call","params":{"name":"can","task":{}}}`, header.Session, id)
	subscription := <-own.follows
	if subscription.Err() != nil {
		t.Fatal("the subscription ended with its request")
	}
	revoke()
	<-own.gaveUp
	<-subscription.Done()
	s.Forget("a")
	if len(s.parked.calls)+len(s.sessions.byCaller)+len(s.tasks.of("a")) > 0 {
		t.Error("something is kept")
	}
}

func TestASessionIsItsCallersOnEveryReplica(t *testing.T) {
	one, two := endpointOf(t, New(new(handler), Info{}), HTTPOptions{}), endpointOf(t, New(new(handler), Info{}), HTTPOptions{})
	id := post(one, "a", `{"id":1,"method":"initialize","params":{"capabilities":{"elicitation":{}}}}`).Header().Get(header.Session)
	const call = `{"id":2,"method":"tools/call","params":{"name":"can"}}`
	for _, replica := range []http.Handler{one, two} {
		if got := post(replica, "a", call, header.Session, id).Body.String(); !strings.Contains(got, `"can":true`) {
			t.Errorf("its caller got %s", got)
		}
		if got := post(replica, "b", call, header.Session, id).Code; got != http.StatusNotFound {
			t.Errorf("another caller got status %d", got)
		}
	}
}

func TestHTTPRefusals(t *testing.T) {
	h := endpointOf(t, New(new(handler), Info{}), HTTPOptions{Hosts: []string{"mcp.example"}, Origins: []string{"https://app.example"}, MaxBody: 100})
	const ping = `{"id":1,"method":"ping"}`
	for _, c := range []struct {
		status  int
		body    string
		headers []string
	}{
		{200, ping, []string{"Host", "MCP.example:8080", "Origin", "https://app.example"}},
		{200, ping, []string{"Host", "[::1]:80", "Origin", "http://localhost:3000"}},
		{403, ping, []string{"Host", "other.example"}},
		{403, ping, []string{"Host", "localhost.other.example"}},
		{403, ping, []string{"Origin", "https://other.example"}},
		{403, ping, []string{"Origin", "null"}},
		{415, ping, []string{"Content-Type", "text/plain"}},
		{413, ping + strings.Repeat(" ", 100), nil},
		{400, `{"id":1,`, nil},
		{400, ping, []string{header.Version, "1999-01-01"}},
		{404, ping, []string{header.Session, "made up"}},
		{202, `{"method":"notifications/initialized"}`, nil},
	} {
		if w := post(h, "a", c.body, c.headers...); w.Code != c.status {
			t.Errorf("%v: got %d %s, want %d", c.headers, w.Code, w.Body, c.status)
		}
	}
}

func overStdio(t *testing.T, input string) string {
	var out bytes.Buffer
	if err := New(new(handler), Info{Name: "n", Version: "v"}).Stdio(t.Context(), strings.NewReader(input), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestStdioAnswersAllThatWasPipedIn(t *testing.T) {
	const modern = `"_meta":{"` + mcp.MetaVersion + `":"2026-07-28","` + mcp.MetaCapabilities + `":{}}`
	for input, want := range map[string]string{
		"\ufeff" + `{"id":1,"method":"ping"}` + "\r\n\r\n":                              `{"jsonrpc":"2.0","id":1,"result":{}}`,
		"junk\n" + `{"id":1,"method":"ping"}`:                                           `"id":1,"result":{}`,
		`{"id":1,"method":"ping","params":NaN}`:                                         `"id":1,"error":{"code":-32700`,
		`{"id":1,"method":"tools/call","params":[]}`:                                    `"code":-32602`,
		`{"id":1,"method":"tools/call","params":{"name":"panic"}}`:                      `"code":-32603`,
		`{"id":1,"method":"tools/call","params":{"name":"ask"}}`:                        `"code":-32021`,
		`[{"id":1,"method":"ping"},{"method":"x"},{"id":2,"method":"ping"}]`:            `[{"jsonrpc":"2.0","id":1,"result":{}},{"jsonrpc":"2.0","id":2,"result":{}}]`,
		`{"id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05"}}`:      `"protocolVersion":"2024-11-05"`,
		`{"id":1,"method":"initialize","params":{"protocolVersion":"2099-01-01"}}`:      `"protocolVersion":"2025-11-25"`,
		`{"id":1,"method":"tools/call","params":{"arguments":{"structuredContent":7}}}`: `"result":{"structuredContent":{"result":7}}`,
		`{"id":1,"method":"tools/list"}`:                                                `"properties":{"result":{"type":"array"}}`,
		`{"id":1,"method":"tools/list","params":{` + modern + `}}`:                      `"ttlMs":0,"cacheScope":"private"`,

		`{"id":1,"method":"tools/call","params":{"arguments":{"structuredContent":9007199254740993,"_meta":{"k":1.0}},` + modern + `}}`: `"result":{"structuredContent":9007199254740993,"_meta":{"k":1.0,"` + mcp.MetaServerInfo + `":{"name":"n","version":"v"}},"resultType":"complete"}`,
	} {
		if got := overStdio(t, input); !strings.Contains(got, want) {
			t.Errorf("%s\ngot  %swant %s", input, got, want)
		}
	}
}

// openStream opens a session's stream, and hangs up at once.
func openStream(h http.Handler, id string) {
	ctx, hangUp := context.WithCancel(context.WithValue(context.Background(), callerKey{}, "a"))
	hangUp()
	r := httptest.NewRequestWithContext(ctx, http.MethodGet, "http://127.0.0.1:1/mcp", nil)
	r.Header.Set(header.Session, id)
	h.ServeHTTP(httptest.NewRecorder(), r)
}

func TestANewStreamCutsNoSubscribingShort(t *testing.T) {
	own := handler{follows: make(chan context.Context, 2)}
	h := endpointOf(t, New(&own, Info{}), HTTPOptions{})
	for range 500 {
		id := post(h, "a", `{"id":1,"method":"initialize","params":{}}`).Header().Get(header.Session)
		var opening sync.WaitGroup
		opening.Go(func() { <-own.follows; openStream(h, id) })
		reply := post(h, "a", `{"id":2,"method":"resources/subscribe","params":{"uri":"test://note"}}`, header.Session, id).Body.String()
		opening.Wait()
		if renewed := <-own.follows; strings.Contains(reply, "error") || renewed.Err() != nil {
			t.Fatalf("got %s, and then %v", reply, renewed.Err())
		}
	}
}

func TestASubscriptionIsAuthorizedAgainForEachStream(t *testing.T) {
	own := handler{follows: make(chan context.Context, 1)}
	h := endpointOf(t, New(&own, Info{}), HTTPOptions{})
	id := post(h, "a", `{"id":1,"method":"initialize","params":{}}`).Header().Get(header.Session)
	post(h, "a", `{"id":2,"method":"resources/subscribe","params":{"uri":"test://note"}}`, header.Session, id)
	first := <-own.follows
	openStream(h, id)
	second := <-own.follows
	if first.Err() == nil || second.Err() != nil {
		t.Fatalf("the old one: %v; the new one: %v", first.Err(), second.Err())
	}
	own.refusing.Store(true)
	if openStream(h, id); second.Err() == nil {
		t.Error("it outlived the right to it")
	}
}

func TestOnlySoMuchWaitsForAClientThatIsNotReading(t *testing.T) {
	var box mailbox
	for range 100 {
		box.notify(mcp.Notification{Method: mcp.Logged, Params: make([]byte, mostQueuedBytes/4)})
	}
	if len(box.queue) != 4 {
		t.Errorf("%d are waiting", len(box.queue))
	}
}
