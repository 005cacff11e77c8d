package dial

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
)

// An exchange is one HTTP request to a scripted server.
type exchange struct {
	rpc.Message
	w http.ResponseWriter
	r *http.Request
}

func (e exchange) reply(result string) {
	e.w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(e.w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, e.ID, result)
}

// A script answers by method, with "GET" for a request that picks a stream up again. It stands in for the
// servers that do what the SDK will not.
type script map[string]func(exchange)

func replies(result string) func(exchange) { return func(e exchange) { e.reply(result) } }

func (s script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	m, _ := rpc.Parse(body)
	if r.Header.Get("Last-Event-ID") != "" {
		m.Method = "GET"
	}
	switch e := (exchange{m, w, r}); {
	case s[m.Method] != nil:
		s[m.Method](e)
	case m.Method == "initialize":
		e.reply(`{"protocolVersion":"` + mcp.Legacy + `","capabilities":{}}`)
	case m.Method == "server/discover":
		e.reply(`{"supportedVersions":["` + mcp.Modern + `"],"capabilities":{}}`)
	case r.Method == http.MethodPost && m.ID == nil:
		w.WriteHeader(http.StatusAccepted)
	default:
		w.WriteHeader(http.StatusMethodNotAllowed)
	}
}

func TestAFailedCallIsSentOnceAndSaysWhetherItMayHaveRun(t *testing.T) {
	for status, notRun := range map[int]bool{400: true, 404: true, 429: true, 303: false, 500: false, 502: false} {
		var calls atomic.Int32
		session := open(t, Remote{URL: listen(t, script{
			"tools/list": replies(`{"tools":[]}`),
			"tools/call": func(e exchange) {
				calls.Add(1)
				e.w.WriteHeader(status)
			},
		})}, Options{})
		_, err := session.Call(t.Context(), toolCall("pay", "{}"))
		if err == nil || NotRun(err) != notRun || calls.Load() != 1 || session.Err() != nil {
			t.Errorf("%d: %v after %d calls, with the session at %v", status, err, calls.Load(), session.Err())
		}
	}
}

func TestAnOlderRevisionIsOfferedToAServerThatRefusesTheNewest(t *testing.T) {
	const only = "2025-03-26"
	session := open(t, Remote{URL: listen(t, script{"initialize": func(e exchange) {
		if rawjson.Text(rawjson.Get(e.Params, "protocolVersion")) != only {
			http.Error(e.w, "unsupported protocol version", http.StatusBadRequest)
			return
		}
		e.reply(`{"protocolVersion":"` + only + `"}`)
	}})}, Options{})
	if session.Server.Protocol != only {
		t.Errorf("agreed on %s", session.Server.Protocol)
	}
}

func TestTheOtherEraIsTriedWhenTheFirstIsRefused(t *testing.T) {
	for method, modernFirst := range map[string]bool{"server/discover": true, "initialize": false} {
		server := script{method: func(e exchange) { e.w.WriteHeader(http.StatusBadRequest) }}
		if open(t, Remote{URL: listen(t, server)}, Options{Modern: modernFirst}).Modern() == modernFirst {
			t.Errorf("kept to the era of %s", method)
		}
	}
}

func TestAListEndsThoughItsServerRepeatsAPage(t *testing.T) {
	server := script{"tools/list": func(e exchange) {
		e.reply(`{"tools":[{"name":"a"},null],"nextCursor":"` + string(e.ID) + `"}`)
	}}
	tools, err := open(t, Remote{URL: listen(t, server)}, Options{}).List(t.Context(), mcp.Tools)
	if err != nil || len(tools) != 1 {
		t.Errorf("listed %s, %v", tools, err)
	}
}

func TestABrokenStreamIsPickedUpAgain(t *testing.T) {
	id := make(chan jsontext.Value, 1)
	session := open(t, Remote{URL: listen(t, script{
		"tools/call": func(e exchange) {
			id <- e.ID
			e.w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(e.w, "id: 1\nretry: 1\ndata:\n\n")
		},
		"GET": func(e exchange) {
			e.w.Header().Set("Content-Type", "text/event-stream")
			if e.r.Header.Get("Last-Event-ID") == "1" {
				fmt.Fprint(e.w, "id: 2\ndata:\n\n")
				return
			}
			fmt.Fprintf(e.w, `data: {"jsonrpc":"2.0","id":%s,"result":{"late":true}}`+"\n\n", <-id)
		},
	})}, Options{})
	result, err := session.Call(t.Context(), toolCall("slow", "{}"))
	wantText(t, result, err, `{"late":true}`)
}

func TestCallersOfASharedSessionKeepTheirOwnCookies(t *testing.T) {
	server := script{"tools/call": func(e exchange) {
		e.w.Header().Set("Set-Cookie", "last="+rawjson.Text(rawjson.Get(e.Params, "name")))
		e.reply(fmt.Sprintf(`{"cookie":%q}`, e.r.Header.Get("Cookie")))
	}}
	session := open(t, Remote{URL: listen(t, server), Shared: true}, Options{})
	want := func(caller, cookie string) {
		t.Helper()
		request := toolCall(caller, "{}")
		request.Caller = caller
		result, err := session.Call(t.Context(), request)
		wantText(t, result, err, fmt.Sprintf(`"cookie":%q`, cookie))
	}
	want("a", "")
	want("b", "")
	want("a", "last=a")
	session.Forget("a")
	want("a", "")
	want("b", "last=b")
}

func TestHeadersDoNotFollowARedirectToAnotherServer(t *testing.T) {
	other := listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was followed") }))
	remote := Remote{URL: listen(t, http.RedirectHandler(other, http.StatusTemporaryRedirect))}
	if _, err := HTTP(t.Context(), remote, Options{}); err == nil || !strings.Contains(err.Error(), other) {
		t.Errorf("got %v", err)
	}
}

const question = `"inputRequests":{"q":{"method":"elicitation/create","params":{"message":"Go on?"}}}`

func TestAModernServerGetsItsAnswersWithItsState(t *testing.T) {
	server := script{"tools/call": func(e exchange) {
		if string(rawjson.Get(e.Params, "requestState")) != `"s"` {
			e.reply(`{"resultType":"input_required","requestState":"s",` + question + `}`)
			return
		}
		e.reply(string(rawjson.Get(e.Params, "inputResponses")))
	}}
	session := open(t, Remote{URL: listen(t, server)}, Options{Modern: true})
	ctx, _ := withUser(t.Context(), "{}")
	result, err := session.Call(ctx, toolCall("ask", "{}"))
	wantText(t, result, err, `{"q":{"action":"accept"}}`)
}

func TestAModernTaskIsAnsweredAndAwaited(t *testing.T) {
	var answers atomic.Value
	session := open(t, Remote{URL: listen(t, script{
		"tools/call": replies(`{"resultType":"task","taskId":"t","status":"working"}`),
		mcp.UpdateTask: func(e exchange) {
			answers.Store(string(rawjson.Get(e.Params, "inputResponses")))
			e.reply("{}")
		},
		mcp.GetTask: func(e exchange) {
			if given, ok := answers.Load().(string); ok {
				e.reply(`{"status":"completed","result":` + given + `}`)
				return
			}
			e.reply(`{"status":"input_required",` + question + `}`)
		},
	})}, Options{Modern: true})
	ctx, _ := withUser(t.Context(), "{}")
	result, err := session.Call(ctx, toolCall("job", "{}"))
	wantText(t, result, err, `{"q":{"action":"accept"}}`)
}

func TestALegacyTaskEndsInItsResultOrItsReason(t *testing.T) {
	for status, want := range map[string]string{"completed": `{"done":true}`, "cancelled": "cancelled the task: no room"} {
		session := open(t, Remote{URL: listen(t, script{
			"tools/call":   replies(`{"task":{"taskId":"t","status":"working"}}`),
			mcp.GetTask:    replies(`{"status":"` + status + `","statusMessage":"no room"}`),
			mcp.TaskResult: replies(`{"done":true}`),
		})}, Options{})
		request := toolCall("job", "{}")
		request.Definition = jsontext.Value(`{"execution":{"taskSupport":"required"}}`)
		result, err := session.Call(t.Context(), request)
		if got := fmt.Sprintf("%s %v", result, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", status, got)
		}
	}
}
