package mcpsdk_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"wicket.example/wicket"
	"wicket.example/wicket/mcpsdk"
	"wicket.example/wicket/server"
)

const legacy, modern = "2025-11-25", "2026-07-28"

// A shop is an SDK server, and the way by which a test's clients reach it.
type shop struct {
	*testing.T
	sdk      *mcp.Server
	version  string
	overHTTP bool

	started, cancelled chan struct{}
	progress           chan string
	listening, changed chan struct{}
	asked              atomic.Int32
}

func everyWay(t *testing.T, test func(*shop)) {
	for _, version := range []string{legacy, modern} {
		for _, overHTTP := range []bool{false, true} {
			t.Run(fmt.Sprint(version, " http=", overHTTP), func(t *testing.T) {
				s := &shop{T: t, version: version, overHTTP: overHTTP}
				s.started, s.cancelled = make(chan struct{}), make(chan struct{})
				s.progress, s.changed = make(chan string, 8), make(chan struct{}, 8)
				s.listening = make(chan struct{}, 8)
				s.sdk = mcp.NewServer(&mcp.Implementation{Name: "shop"}, &mcp.ServerOptions{
					Instructions: "Prices are in euros.", PageSize: 2,
				})
				s.stock()
				test(s)
			})
		}
	}
}

func text(s string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: s}}}
}

func (s *shop) add(name string, hints *mcp.ToolAnnotations, handler mcp.ToolHandler) {
	s.sdk.AddTool(&mcp.Tool{Name: name, InputSchema: map[string]any{"type": "object"}, Annotations: hints}, handler)
}

func (s *shop) stock() {
	type item struct {
		ID int64 `json:"id"`
	}
	reads := &mcp.ToolAnnotations{ReadOnlyHint: true}
	mcp.AddTool(s.sdk, &mcp.Tool{Name: "photo", Description: "Show a picture of an item.", Annotations: reads},
		func(_ context.Context, _ *mcp.CallToolRequest, in item) (*mcp.CallToolResult, item, error) {
			if in.ID == 0 {
				return nil, in, errors.New("no such item")
			}
			image := &mcp.ImageContent{MIMEType: "image/png", Data: []byte("\x89PNG")}
			return &mcp.CallToolResult{Content: []mcp.Content{image}}, in, nil
		})
	adds := &mcp.ToolAnnotations{DestructiveHint: new(false)}
	s.add("order", adds, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		answer, ok := r.Params.InputResponses["size"].(*mcp.ElicitResult)
		if !ok {
			form := &mcp.ElicitParams{Message: "Which size?", RequestedSchema: map[string]any{"type": "object"}}
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"size": form}, RequestState: "cart"}, nil
		}
		packing := &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Message: "packing"}
		return text(fmt.Sprint(r.Params.RequestState, " ", answer.Content["size"])), r.Session.NotifyProgress(ctx, packing)
	})
	s.add("burn", nil, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return nil, &jsonrpc.Error{Code: 4711, Message: "no matches", Data: []byte(`{"left":0}`)}
	})
	s.add("wait", reads, func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		close(s.started)
		<-ctx.Done()
		close(s.cancelled)
		return nil, ctx.Err()
	})
}

func (s *shop) attach(options mcpsdk.Options, domains ...*wicket.Domain) {
	s.Helper()
	options.Name = "shop"
	gate, err := mcpsdk.Attach(s.sdk, options, domains...)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = gate.Close() })
}

func (s *shop) connect(name string, adjust ...func(*mcp.ClientOptions)) *mcp.ClientSession {
	s.Helper()
	options := &mcp.ClientOptions{
		ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			s.asked.Add(1)
			if r.Params.Message == "Which size?" {
				return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"size": "M"}}, nil
			}
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": name != "wary"}}, nil
		},
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
			s.progress <- r.Params.Message
		},
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { s.changed <- struct{}{} },
	}
	for _, change := range adjust {
		change(options)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: name}, options)
	client.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, r mcp.Request) (mcp.Result, error) {
			if method == "notifications/subscriptions/acknowledged" {
				s.listening <- struct{}{}
			}
			return next(ctx, method, r)
		}
	})
	session, err := client.Connect(s.Context(), s.transport(), &mcp.ClientSessionOptions{ProtocolVersion: s.version})
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != s.version {
		s.Fatalf("the client speaks %s", got)
	}
	return session
}

func (s *shop) transport() mcp.Transport {
	if s.overHTTP {
		options := &mcp.StreamableHTTPOptions{Stateless: s.version == modern}
		site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.sdk }, options))
		s.Cleanup(site.Close)
		return &mcp.StreamableClientTransport{Endpoint: site.URL}
	}
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	if _, err := s.sdk.Connect(s.Context(), serverEnd, nil); err != nil {
		s.Fatal(err)
	}
	return clientEnd
}

func (s *shop) wantTools(session *mcp.ClientSession, want string) {
	s.Helper()
	var names []string
	for tool, err := range session.Tools(s.Context(), nil) {
		if err != nil {
			s.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	if got := strings.Join(names, " "); got != want {
		s.Errorf("the tools are %q, want %q", got, want)
	}
}

type arguments = map[string]any

func request(tool string, given arguments) *mcp.CallToolParams {
	params := &mcp.CallToolParams{Name: tool, Arguments: given}
	params.SetProgressToken("p")
	return params
}

// want calls a tool, and checks that its text or its error holds a phrase.
func (s *shop) want(session *mcp.ClientSession, tool string, given arguments, phrase string) *mcp.CallToolResult {
	s.Helper()
	result, err := session.CallTool(s.Context(), request(tool, given))
	got := fmt.Sprint(err)
	if err == nil {
		encoded, _ := result.MarshalJSON()
		got = strings.ReplaceAll(string(encoded), `\"`, `"`)
	}
	if !strings.Contains(got, phrase) {
		s.Errorf("%s %v: got %s, want %s", tool, given, got, phrase)
	}
	return result
}

func searching(options server.Options) mcpsdk.Options {
	options.Expose = server.Search
	return mcpsdk.Options{Options: options}
}

// clientName names the caller as its client names itself.
func clientName(r mcp.Request) (string, string, error) {
	return r.(interface{ ClientInfo() *mcp.Implementation }).ClientInfo().Name, "default", nil
}

func TestTheServersToolsStandBehindThreeWithNothingLost(t *testing.T) {
	everyWay(t, func(s *shop) {
		s.attach(searching(server.Options{}))
		session := s.connect("agent")
		s.wantTools(session, "find_tool read_tool call_tool")
		told := session.InitializeResult().Instructions
		if !strings.HasPrefix(told, "Prices are in euros.") || !strings.Contains(told, "find_tool") {
			s.Errorf("the instructions are %q", told)
		}
		s.want(session, "find_tool", arguments{"query": "picture"}, "shop/photo(id: integer) read")
		photo := func(id any) arguments { return arguments{"name": "shop/photo", "arguments": arguments{"id": id}} }
		s.want(session, "read_tool", photo("7"), `"mimeType":"image/png","data":"iVBORw=="}],"structuredContent":{"id":7}`)
		s.want(session, "read_tool", photo(0), `"text":"no such item"}],"isError":true`)
		s.want(session, "read_tool", photo(true), "id: got boolean, want integer")
		s.want(session, "photo", nil, "unknown tool")

		s.want(session, "call_tool", arguments{"name": "shop/order"}, "cart M")
		if got := <-s.progress; got != "packing" || s.asked.Load() != 1 {
			s.Errorf("got the progress %q after %d questions", got, s.asked.Load())
		}
		_, err := session.CallTool(s.Context(), request("call_tool", arguments{"name": "shop/burn"}))
		failure, ok := errors.AsType[*jsonrpc.Error](err)
		if !ok || failure.Code != 4711 || string(failure.Data) != `{"left":0}` {
			s.Errorf("got %v", err)
		}
	})
}

func TestAnnotationsAreEffects(t *testing.T) {
	everyWay(t, func(s *shop) {
		s.attach(searching(server.Options{Allow: []string{"*:write"}}))
		session := s.connect("agent")
		s.want(session, "find_tool", arguments{"query": "order"}, "shop/order() write")
		s.want(session, "read_tool", arguments{"name": "shop/order"}, `"isError":true`)
		s.want(session, "call_tool", arguments{"name": "shop/burn"}, "not_found")
	})
}

func TestToolsCanBeAddedAndRemovedLater(t *testing.T) {
	everyWay(t, func(s *shop) {
		s.attach(mcpsdk.Options{})
		session := s.connect("agent")
		s.want(session, "shop", arguments{"cmd": "refund"}, "not_found")
		if s.version == modern {
			<-s.listening // Connect does not wait for the stream of changes
		}
		s.add("refund", &mcp.ToolAnnotations{ReadOnlyHint: true},
			func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) { return text("refunded"), nil })
		<-s.changed
		s.want(session, "shop", arguments{"cmd": "refund"}, "refunded")
		s.sdk.RemoveTools("refund")
		s.want(session, "shop", arguments{"cmd": "refund"}, "not_found")
	})
}

func TestAPersonIsAskedOnceEvenIfTheToolAsksToo(t *testing.T) {
	everyWay(t, func(s *shop) {
		s.attach(searching(server.Options{Ask: []string{"shop/order"}, DataDir: s.TempDir()}))
		s.want(s.connect("agent"), "call_tool", arguments{"name": "shop/order"}, "cart M")
		if got := <-s.progress; got != "packing" || s.asked.Load() != 2 {
			s.Errorf("got the progress %q after %d questions", got, s.asked.Load())
		}
		s.want(s.connect("wary"), "call_tool", arguments{"name": "shop/order"}, "a person rejected")
		mute := s.connect("mute", func(o *mcp.ClientOptions) { o.ElicitationHandler = nil })
		s.want(mute, "call_tool", arguments{"name": "shop/order"}, "needs a person's approval")
	})
}

func TestOnlyItsCallerCanAnswerAQuestionAndOnlyOnce(t *testing.T) {
	everyWay(t, func(s *shop) {
		s.version = modern
		options := searching(server.Options{Ask: []string{"*/photo"}})
		options.Identify = clientName
		s.attach(options)
		byHand := func(o *mcp.ClientOptions) { o.MultiRoundTrip = &mcp.MultiRoundTripOptions{Disabled: true} }
		owner, other := s.connect("owner", byHand), s.connect("other", byHand)
		photo := arguments{"name": "shop/photo", "arguments": arguments{"id": 1}}
		answer := request("call_tool", photo)
		answer.RequestState = s.want(owner, "call_tool", photo, "input_required").RequestState
		answer.InputResponses = mcp.InputResponseMap{
			"input": &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}},
		}
		for i, session := range []*mcp.ClientSession{other, owner, owner} {
			result, err := session.CallTool(s.Context(), answer)
			if ran := err == nil && result.StructuredContent != nil; ran != (i == 1) {
				s.Errorf("answer %d: got %v, %v", i, result, err)
			}
		}
		s.want(owner, "call_tool", photo, "input_required") // Close must end this one
	})
}

func TestADomainJoinsAServerWhoseToolsStayListed(t *testing.T) {
	everyWay(t, func(s *shop) {
		var runs atomic.Int32
		file := func(ctx context.Context, call *wicket.Call, _ struct{}) (wicket.Verdict, error) {
			runs.Add(1)
			verdict, err := call.Review(ctx, wicket.Review{ID: "1", Title: "File the return"})
			call.Progress(1, 1, "filed")
			return verdict, err
		}
		tax := &wicket.Domain{Name: "tax", Operations: []*wicket.Operation{wicket.Op("file", wicket.Read, "", file)}}
		s.attach(mcpsdk.Options{DomainOf: func(*mcp.Tool) string { return "" }}, tax)
		session := s.connect("agent")
		s.wantTools(session, "burn order photo wait find_tool read_tool call_tool tax")
		s.want(session, "photo", arguments{"id": 1}, "image/png")
		s.want(session, "tax", arguments{"cmd": "file"}, `"data":"approved"`)
		if got := <-s.progress; got != "filed" || runs.Load() != 1 {
			s.Errorf("got the progress %q after %d runs", got, runs.Load())
		}
	})
}

func TestTheServersOwnMiddlewareStillGuardsEachTool(t *testing.T) {
	everyWay(t, func(s *shop) {
		s.sdk.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
			return func(ctx context.Context, method string, r mcp.Request) (mcp.Result, error) {
				if call, ok := r.(*mcp.CallToolRequest); ok && call.Params.Name == "burn" {
					return text("the guard says no"), nil
				}
				if list, ok := r.(*mcp.ListToolsRequest); ok && list.ClientInfo().Name == "guest" {
					return &mcp.ListToolsResult{}, nil
				}
				return next(ctx, method, r)
			}
		})
		s.attach(searching(server.Options{}))
		s.want(s.connect("agent"), "call_tool", arguments{"name": "shop/burn"}, "the guard says no")
		s.want(s.connect("guest"), "call_tool", arguments{"name": "shop/photo"}, "not_found")
	})
}

func TestEachCallerHasItsOwnScopes(t *testing.T) {
	everyWay(t, func(s *shop) {
		scopesOf := func(c server.Caller) server.Scopes { return server.Scopes{Allow: []string{"*/" + c.Name}} }
		s.attach(mcpsdk.Options{Options: server.Options{Expose: server.Direct, ScopesOf: scopesOf}, Identify: clientName})
		s.wantTools(s.connect("burn"), "burn")
		list, err := s.connect("photo").ListTools(s.Context(), nil)
		if err != nil || list.Tools[0].OutputSchema == nil || list.CacheScope != "private" {
			s.Errorf("got %+v, %v", list, err)
		}
	})
}

func TestCancellingACallReachesTheTool(t *testing.T) {
	everyWay(t, func(s *shop) {
		s.overHTTP = s.overHTTP && s.version == legacy // the SDK's stateless handler does not pass a cancellation on
		s.attach(searching(server.Options{}))
		ctx, cancel := context.WithCancel(s.Context())
		go func() {
			<-s.started
			cancel()
		}()
		if _, err := s.connect("agent").CallTool(ctx, request("read_tool", arguments{"name": "shop/wait"})); err == nil {
			s.Error("the call succeeded")
		}
		<-s.cancelled
	})
}

func TestAScopeThatHoldsNothingBackIsAnError(t *testing.T) {
	everyWay(t, func(s *shop) {
		for scope, valid := range map[string]bool{"burn": false, "tools/brun": false, "tools/burn": true} {
			if _, err := mcpsdk.Attach(s.sdk, searching(server.Options{Deny: []string{scope}})); (err == nil) != valid {
				s.Errorf("%s: got %v", scope, err)
			}
			s.sdk = mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil)
			s.stock()
		}
	})
}
