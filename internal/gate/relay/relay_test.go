package relay_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/relay"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/mcptest"
	"wicket.example/wicket/internal/mcp/serve"
	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/step/approval"
	"wicket.example/wicket/internal/step/audit"
	"wicket.example/wicket/internal/step/results"
)

var local = dispatch.Local(policy.Fixed(nil))

func sessionOf(caller string) dispatch.Session {
	return dispatch.Session{Caller: caller, Grant: policy.Fixed(nil)}
}

type gateway struct {
	t       *testing.T
	handler mcp.Handler
	surface *surface.Surface
	log     *audit.Log
}

func newGateway(t *testing.T, configs ...upstream.Config) *gateway {
	dir := t.TempDir()
	var live *catalog.Live
	pool := upstream.New(configs, upstream.Options{OnChange: func() { live.Invalidate() }, Log: slog.New(slog.DiscardHandler)})
	live = catalog.NewLive(catalog.Contents{}, pool)
	g := &gateway{t: t, log: audit.New(dir, audit.Config{})}
	dispatcher := dispatch.New(live, dispatch.Steps{
		Approve: approval.Approver{}.Step, Audit: g.log, Shape: results.New(dir, results.Config{}),
	})
	g.surface = surface.New(dispatcher, surface.Layout{})
	g.handler = relay.New(g.surface, dispatcher, pool)
	t.Cleanup(func() { pool.Close(); g.log.Close() })
	pool.Start()
	return g
}

func offering(name string) upstream.Config {
	command, args := mcptest.Command("-offer", name)
	return upstream.Config{Name: name, Command: command, Args: args}
}

// A client answers every question with its caller's name, and notes what it is told.
type client struct {
	*sdk.ClientSession
	t    *testing.T
	told chan string
}

//nolint:staticcheck // roots, sampling and logging are deprecated, and still relayed
func (g *gateway) connect(transport, version string, caller dispatch.Session) *client {
	t, c := g.t, &client{t: g.t, told: make(chan string, 1000)}
	own := sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{
		ElicitationHandler: func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"name": caller.Caller}}, nil
		},
		CreateMessageHandler: func(context.Context, *sdk.CreateMessageRequest) (*sdk.CreateMessageResult, error) {
			return &sdk.CreateMessageResult{Role: "assistant", Model: "a-model", Content: &sdk.TextContent{Text: "Hello"}}, nil
		},
		ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) {
			c.told <- fmt.Sprint("progress ", r.Params.ProgressToken, " ", r.Params.Message)
		},
		LoggingMessageHandler: func(_ context.Context, r *sdk.LoggingMessageRequest) { c.told <- fmt.Sprint("log ", r.Params.Data) },
		ResourceUpdatedHandler: func(_ context.Context, r *sdk.ResourceUpdatedNotificationRequest) {
			c.told <- "updated " + r.Params.URI
		},
		ResourceListChangedHandler: func(context.Context, *sdk.ResourceListChangedRequest) { c.told <- "resources changed" },
		ToolListChangedHandler:     func(context.Context, *sdk.ToolListChangedRequest) { c.told <- "tools changed" },
	})
	own.AddRoots(&sdk.Root{URI: "file:///" + caller.Caller})

	server := serve.New(g.handler, serve.Info{Name: "wicket"})
	var way sdk.Transport
	if transport == "stdio" {
		serverIn, clientOut := io.Pipe()
		clientIn, serverOut := io.Pipe()
		var serving sync.WaitGroup
		serving.Go(func() {
			_ = server.Stdio(relay.WithSession(context.Background(), caller), serverIn, serverOut)
			serverOut.Close()
		})
		t.Cleanup(serving.Wait)
		way = &sdk.IOTransport{Reader: clientIn, Writer: clientOut}
	} else {
		endpoint := server.HTTP(serve.HTTPOptions{})
		listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			endpoint.ServeHTTP(w, r.WithContext(relay.WithSession(r.Context(), caller)))
		}))
		t.Cleanup(func() { server.Close(); listening.Close() })
		way = &sdk.StreamableClientTransport{Endpoint: listening.URL}
	}
	var err error
	if c.ClientSession, err = own.Connect(t.Context(), way, &sdk.ClientSessionOptions{ProtocolVersion: version}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	if got := c.InitializeResult().ProtocolVersion; got != version {
		t.Fatalf("agreed on %s, want %s", got, version)
	}
	return c
}

func (c *client) callWith(name string, arguments any) string {
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: "call_tool", Arguments: map[string]any{"name": name, "arguments": arguments}})
	if err != nil || len(result.Content) == 0 {
		return fmt.Sprint(err)
	}
	return result.Content[0].(*sdk.TextContent).Text
}

func (c *client) call(name string) string { return c.callWith(name, struct{}{}) }

func (c *client) read(uri string) string {
	result, err := c.ReadResource(c.t.Context(), &sdk.ReadResourceParams{URI: uri})
	if err != nil {
		return err.Error()
	}
	return result.Contents[0].URI + ": " + result.Contents[0].Text
}

func (c *client) prompt(name string) string {
	result, err := c.GetPrompt(c.t.Context(), &sdk.GetPromptParams{Name: name, Arguments: map[string]string{"k": "v"}})
	if err != nil {
		return err.Error()
	}
	return result.Messages[0].Content.(*sdk.TextContent).Text
}

// listed returns the names of the prompts, resources and templates.
func (c *client) listed() (names []string) {
	for _, prompt := range all(c.t, c.Prompts(c.t.Context(), nil)) {
		names = append(names, prompt.Name)
	}
	for _, resource := range all(c.t, c.Resources(c.t.Context(), nil)) {
		names = append(names, resource.URI)
	}
	for _, template := range all(c.t, c.ResourceTemplates(c.t.Context(), nil)) {
		names = append(names, template.URITemplate)
	}
	return names
}

// heard waits for some news, and passes over changes of lists.
func (c *client) heard(news string, limit time.Duration) bool {
	c.t.Helper()
	for {
		select {
		case got := <-c.told:
			if got == news {
				return true
			} else if !strings.HasSuffix(got, " changed") && !strings.HasPrefix(got, "updated ") {
				c.t.Errorf("heard %q while waiting for %q", got, news)
			}
		case <-time.After(limit):
			return false
		}
	}
}

func (c *client) expect(news string) {
	c.t.Helper()
	if !c.heard(news, 30*time.Second) {
		c.t.Fatalf("never heard %q", news)
	}
}

// repeatUntil is for news that needs a stream which the SDK opens in the background.
func (c *client) repeatUntil(tool, news string) {
	c.t.Helper()
	for range 300 {
		if c.call(tool); c.heard(news, 100*time.Millisecond) {
			return
		}
	}
	c.t.Fatalf("never heard %q", news)
}

func all[T any](t *testing.T, sequence iter.Seq2[T, error]) (items []T) {
	for item, err := range sequence {
		if err != nil {
			t.Fatal(err)
		}
		items = append(items, item)
	}
	return items
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestNamesAreKeptUnlessTheyClash(t *testing.T) {
	equal(t, fmt.Sprint(newGateway(t, offering("a")).connect("stdio", mcp.Legacy, local).listed()), "[greet test://note test://a/{id}]")

	c := newGateway(t, offering("a"), offering("b")).connect("stdio", mcp.Modern, local)
	equal(t, fmt.Sprint(c.listed()), "[a_greet b_greet wicket://a/test://note wicket://b/test://note test://a/{id} test://b/{id}]")
	equal(t, c.prompt("b_greet"), `b greet {"k":"v"}`)
	equal(t, c.read("wicket://b/test://note"), "wicket://b/test://note: b test://note")
	equal(t, c.read("test://b/7"), "test://b/7: b test://b/7")
	if got := c.read("test://note"); !strings.Contains(got, "ask for one of wicket://a/test://note, wicket://b/test://note") {
		t.Error(got)
	}
	completed, err := c.Complete(t.Context(), &sdk.CompleteParams{Ref: &sdk.CompleteReference{Type: "ref/resource", URI: "test://b/{id}"}, Argument: sdk.CompleteParamsArgument{Name: "id"}})
	if err != nil || !slices.Equal(completed.Completion.Values, []string{"b"}) {
		t.Errorf("got %v, %v", completed, err)
	}
	if err := c.Subscribe(t.Context(), &sdk.SubscribeParams{URI: "wicket://a/test://note"}); err != nil {
		t.Fatal(err)
	}
	c.expect("updated wicket://a/test://note")
}

func TestScopesAndAuditCoverResourcesAndPrompts(t *testing.T) {
	var profile policy.Profile
	if err := json.Unmarshal([]byte(`{"deny":["b/*","a/resources/test://a/private/*"]}`), &profile); err != nil {
		t.Fatal(err)
	}
	g := newGateway(t, offering("a"), offering("b"))
	c := g.connect("http", mcp.Legacy, dispatch.Local(policy.Fixed(&profile)))
	equal(t, fmt.Sprint(c.listed()), "[greet test://note test://a/{id}]")
	equal(t, c.prompt("greet"), `a greet {"k":"v"}`)
	equal(t, c.read("test://note"), "test://note: a test://note")
	equal(t, c.prompt("b_greet"), strings.ReplaceAll(c.prompt("c_greet"), "c_", "b_"))
	unknown := c.read("wicket://c/test://note")
	for _, uri := range []string{"wicket://b/test://note", "test://a/private/1", "test://a/open/../%70rivate/2"} {
		equal(t, c.read(uri), unknown)
	}
	if c.Subscribe(t.Context(), &sdk.SubscribeParams{URI: "test://a/private/3"}) == nil {
		t.Error("subscribed to a denied resource")
	}

	g.log.Close()
	var records []string
	for _, call := range all(t, g.log.Calls(t.Context(), audit.Query{})) {
		records = append(records, fmt.Sprint(call.Outcome, " ", call.Tool))
	}
	slices.Sort(records)
	equal(t, strings.Join(records, "\n"), `denied a/resources/test://a/private/1
denied a/resources/test://a/private/2
denied a/resources/test://a/private/3
denied b/prompts/greet
denied b/resources/test://note
error c_greet
error wicket://c/test://note
ok a/prompts/greet
ok a/resources/test://note`)
}

func TestAnUpstreamsErrorKeepsItsCodeAndData(t *testing.T) {
	c := newGateway(t, offering("a")).connect("http", mcp.Modern, local)
	_, err := c.CallTool(t.Context(), &sdk.CallToolParams{Name: "call_tool", Arguments: map[string]any{"name": "a/fail"}})
	if failure, ok := errors.AsType[*jsonrpc.Error](err); !ok || failure.Code != -32099 || string(failure.Data) != `{"big":9007199254740993}` {
		t.Errorf("got %#v", err)
	}
}

func TestQuestionsGoToTheCallerWhoseCallCausedThem(t *testing.T) {
	g := newGateway(t, offering("a"))
	var calls sync.WaitGroup
	for name, version := range map[string]string{"first": mcp.Legacy, "second": mcp.Modern} {
		c := g.connect("http", version, sessionOf(name))
		for range 8 {
			calls.Go(func() {
				equal(t, c.callWith("a/ask", map[string]string{"method": mcp.Elicit}), `{"action":"accept","content":{"name":"`+name+`"}}`)
			})
		}
	}
	calls.Wait()
}

func TestADirectListFollowsItsServer(t *testing.T) {
	g := newGateway(t, offering("a"))
	g.surface.Rearrange(surface.Layout{Expose: map[string]surface.Mode{"a": surface.Direct}})
	c := g.connect("stdio", mcp.Legacy, local)
	if _, err := c.CallTool(t.Context(), &sdk.CallToolParams{Name: "add_tool", Arguments: map[string]any{"name": "new"}}); err != nil {
		t.Fatal(err)
	}
	for {
		c.expect("tools changed")
		for _, tool := range all(t, c.Tools(t.Context(), nil)) {
			if tool.Name == "new" {
				return
			}
		}
	}
}
