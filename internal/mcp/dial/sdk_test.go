package dial

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// An sdkServer is a server on the official SDK, which lists two tools to a page.
type sdkServer struct {
	*sdk.Server
	waiting, cancelled chan struct{} // what the tool "wait" has come to
}

func newSDKServer() *sdkServer {
	s := &sdkServer{waiting: make(chan struct{}, 1), cancelled: make(chan struct{}, 1)}
	s.Server = sdk.NewServer(&sdk.Implementation{Name: "peer", Version: "1"}, &sdk.ServerOptions{
		Instructions:       "Be brief.",
		PageSize:           2,
		SubscribeHandler:   func(context.Context, *sdk.SubscribeRequest) error { return nil },
		UnsubscribeHandler: func(context.Context, *sdk.UnsubscribeRequest) error { return nil },
	})
	s.AddResource(&sdk.Resource{URI: "test://note", Name: "note"}, nil)
	s.add("echo", func(_ context.Context, r *sdk.CallToolRequest) (string, error) {
		return string(r.Params.Arguments), nil
	})
	s.add("wait", func(ctx context.Context, r *sdk.CallToolRequest) (string, error) {
		if token := r.Params.GetProgressToken(); token != nil {
			_ = r.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: 1})
		}
		s.waiting <- struct{}{}
		<-ctx.Done()
		s.cancelled <- struct{}{}
		return "", ctx.Err()
	})
	s.add("ask", func(ctx context.Context, r *sdk.CallToolRequest) (string, error) {
		answer, err := r.Session.Elicit(ctx, &sdk.ElicitParams{Message: "Go on?", RequestedSchema: anyObject})
		if err != nil {
			return "", err
		}
		return answer.Action, nil
	})
	return s
}

var anyObject = map[string]any{"type": "object"}

func (s *sdkServer) add(name string, run func(context.Context, *sdk.CallToolRequest) (string, error)) {
	handle := func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		text, err := run(ctx, r)
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, err
	}
	s.AddTool(&sdk.Tool{Name: name, InputSchema: anyObject}, handle)
}

// A way is a transport and an era in which to reach an sdkServer.
type way struct {
	transport string
	modern    bool
}

func everyWay(t *testing.T, test func(*testing.T, way)) {
	for _, w := range []way{{"stream", false}, {"stream", true}, {"http", false}, {"http", true}, {"sse", false}} {
		t.Run(fmt.Sprintf("%s,modern=%t", w.transport, w.modern), func(t *testing.T) { test(t, w) })
	}
}

func (w way) open(t *testing.T, server *sdkServer, options Options) *Session {
	t.Helper()
	options.Modern = w.modern
	options.Capabilities = jsontext.Value(`{"elicitation":{}}`)
	pick := func(*http.Request) *sdk.Server { return server.Server }
	switch w.transport {
	case "http":
		settings := &sdk.StreamableHTTPOptions{Stateless: w.modern, PropagateRequestCancellation: w.modern}
		return open(t, Remote{URL: listen(t, sdk.NewStreamableHTTPHandler(pick, settings))}, options)
	case "sse": // it is found without being asked for
		return open(t, Remote{URL: listen(t, sdk.NewSSEHandler(pick, nil))}, options)
	}
	ours, theirs := loopbackPair(t)
	if _, err := server.Connect(t.Context(), &sdk.IOTransport{Reader: theirs, Writer: theirs}, nil); err != nil {
		t.Fatal(err)
	}
	session, err := Stdio(t.Context(), ours, ours, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return session
}

func loopbackPair(t *testing.T) (ours, theirs net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if ours, err = net.Dial("tcp", listener.Addr().String()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { ours.Close() })
	if theirs, err = listener.Accept(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { theirs.Close() })
	return ours, theirs
}

func listen(t *testing.T, handler http.Handler) (address string) {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

func open(t *testing.T, remote Remote, options Options) *Session {
	t.Helper()
	session, err := HTTP(t.Context(), remote, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return session
}

func toolCall(name, arguments string) Request {
	params := fmt.Appendf(nil, `{"name":%q,"arguments":%s}`, name, arguments)
	return Request{Request: mcp.Request{Method: "tools/call", Params: params}}
}

// A user accepts every question, and keeps what it is told.
type user struct{ told chan mcp.Notification }

func withUser(ctx context.Context, meta string) (context.Context, user) {
	u := user{make(chan mcp.Notification, 16)}
	capabilities := jsontext.Value(`{"elicitation":{}}`)
	return mcp.WithClient(ctx, &mcp.Client{Capabilities: capabilities, Meta: jsontext.Value(meta), Link: u}), u
}

func (u user) Notify(n mcp.Notification) { u.told <- n }

func (user) Ask(_ context.Context, requests map[string]mcp.Request) (map[string]jsontext.Value, error) {
	answers := map[string]jsontext.Value{}
	for key := range requests {
		answers[key] = jsontext.Value(`{"action":"accept"}`)
	}
	return answers, nil
}

func wantText(t *testing.T, result jsontext.Value, err error, want string) {
	t.Helper()
	if err != nil || !strings.Contains(string(result), want) {
		t.Errorf("got %s, %v; want %s in it", result, err, want)
	}
}

func TestASessionListsEveryPageAndCalls(t *testing.T) {
	everyWay(t, func(t *testing.T, w way) {
		session := w.open(t, newSDKServer(), Options{})
		if session.Modern() != w.modern || session.Server.Instructions != "Be brief." {
			t.Errorf("agreed on %+v", session.Server)
		}
		if tools, err := session.List(t.Context(), mcp.Tools); err != nil || len(tools) != 3 {
			t.Errorf("listed %s, %v", tools, err)
		}
		result, err := session.Call(t.Context(), toolCall("echo", `{"n":9007199254740993}`))
		wantText(t, result, err, "9007199254740993")
		if _, err := session.Call(t.Context(), toolCall("missing", "{}")); !isRPCError(err) {
			t.Errorf("an unknown tool gave %v", err)
		}
		if err := session.Ping(t.Context()); err != nil {
			t.Error(err)
		}
		session.Close()
		<-session.Done()
		if _, err := session.Call(t.Context(), toolCall("echo", "{}")); !NotRun(err) {
			t.Errorf("a closed session gave %v", err)
		}
	})
}

func TestProgressReachesTheClientAndCancellationTheServer(t *testing.T) {
	everyWay(t, func(t *testing.T, w way) {
		server := newSDKServer()
		session := w.open(t, server, Options{})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		ctx, user := withUser(ctx, `{"progressToken":"mine"}`)
		ended := make(chan error)
		go func() {
			_, err := session.Call(ctx, toolCall("wait", "{}"))
			ended <- err
		}()
		if n := <-user.told; string(rawjson.Get(n.Params, "progressToken")) != `"mine"` {
			t.Errorf("was told %s", n.Params)
		}
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("the call ended in %v", err)
		}
		<-server.cancelled
	})
}

func TestASilentCallTimesOutAndMayHaveRun(t *testing.T) {
	everyWay(t, func(t *testing.T, w way) {
		session := w.open(t, newSDKServer(), Options{Timeout: 50 * time.Millisecond})
		if _, err := session.Call(t.Context(), toolCall("wait", "{}")); !errors.Is(err, ErrTimeout) || NotRun(err) {
			t.Errorf("got %v", err)
		}
	})
}

func TestChangesOfListsAndResourcesAreReported(t *testing.T) {
	everyWay(t, func(t *testing.T, w way) {
		server, changes := newSDKServer(), make(chan string, 16)
		session := w.open(t, server, Options{OnChange: func(n mcp.Notification) { changes <- n.Method }})
		await := func(method string) {
			for got := range changes {
				if got == method {
					return
				}
			}
		}
		if err := session.Subscribe(t.Context(), "test://note"); err != nil {
			t.Fatal(err)
		}
		defer session.Unsubscribe("test://note")
		server.RemoveTools("ask")
		await(mcp.ToolsChanged)
		update := &sdk.ResourceUpdatedNotificationParams{URI: "test://note"}
		if err := server.ResourceUpdated(t.Context(), update); err != nil {
			t.Fatal(err)
		}
		await(mcp.ResourceUpdated)
	})
}

func TestALegacyServersQuestionGoesToTheCallsClient(t *testing.T) {
	for _, transport := range []string{"stream", "http", "sse"} {
		session := way{transport: transport}.open(t, newSDKServer(), Options{})
		ctx, _ := withUser(t.Context(), "{}")
		result, err := session.Call(ctx, toolCall("ask", "{}"))
		wantText(t, result, err, "accept")
		if result, err := session.Call(t.Context(), toolCall("ask", "{}")); err == nil {
			t.Errorf("over %s, a call with no client got %s", transport, result)
		}
	}
}

func TestAQuestionThatCouldBeAnotherCallersGoesToNobody(t *testing.T) {
	server := newSDKServer()
	session := way{transport: "stream"}.open(t, server, Options{})
	ctx, _ := withUser(t.Context(), "{}")
	first, second := toolCall("wait", "{}"), toolCall("ask", "{}")
	first.Caller, second.Caller = "first", "second"
	go func() { _, _ = session.Call(ctx, first) }()
	<-server.waiting
	if result, err := session.Call(ctx, second); err == nil || !strings.Contains(err.Error(), "whose it is") {
		t.Errorf("got %s, %v", result, err)
	}
}

func TestAForgottenSessionEndsWithItsCallUnsent(t *testing.T) {
	server := newSDKServer()
	session := way{transport: "http"}.open(t, server, Options{})
	for theirs := range server.Sessions() {
		theirs.Close()
	}
	if _, err := session.Call(t.Context(), toolCall("echo", "{}")); !errors.Is(err, ErrUnsent) || session.Err() == nil {
		t.Errorf("got %v, with the session at %v", err, session.Err())
	}
}

func TestAnAnswerPastTheLimitFailsOnlyItsCall(t *testing.T) {
	everyWay(t, func(t *testing.T, w way) {
		session := w.open(t, newSDKServer(), Options{MaxMessage: 4 << 10})
		_, err := session.Call(t.Context(), toolCall("echo", `{"a":"`+strings.Repeat("a", 8<<10)+`"}`))
		if !errors.As(err, new(*UnreadableError)) {
			t.Errorf("got %v", err)
		}
		result, err := session.Call(t.Context(), toolCall("echo", `{"a":"small"}`))
		wantText(t, result, err, "small")
	})
}

func TestACallHearsThatItsServerWentThoughTheSessionIsClosedFirst(t *testing.T) {
	server := newSDKServer()
	session := way{transport: "stream"}.open(t, server, Options{})
	go func() {
		<-server.waiting
		session.end(ErrClosed)
		session.Close()
	}()
	if _, err := session.Call(t.Context(), toolCall("wait", "{}")); !errors.Is(err, ErrClosed) || NotRun(err) {
		t.Errorf("got %v", err)
	}
}
