package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"wicket.example/wicket"
	"wicket.example/wicket/server"
)

// A site is a server on loopback, whose callers are named by the path.
type site struct {
	*server.Server
	url, version string
}

func inBothEras(t *testing.T, options server.Options, domains []*wicket.Domain, test func(*testing.T, site)) {
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			s, err := server.New(options, domains...)
			if err != nil {
				t.Fatal(err)
			}
			byPath := func(r *http.Request) (string, string, error) { return r.URL.Path[1:], "blue", nil }
			listening := httptest.NewServer(s.Handler(byPath))
			t.Cleanup(listening.Close)
			t.Cleanup(func() { _ = s.Close() })
			test(t, site{s, listening.URL, version})
		})
	}
}

func (s site) dial(t *testing.T, caller string, options *mcp.ClientOptions) (*mcp.ClientSession, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, options)
	transport := &mcp.StreamableClientTransport{Endpoint: s.url + "/" + caller}
	listening := onListening(client)
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: s.version})
	if err == nil && options != nil && s.version == "2026-07-28" {
		<-listening
	}
	return session, err
}

// onListening tells when a modern client's stream of changes is open, for which Connect does not wait.
func onListening(client *mcp.Client) <-chan struct{} {
	listening := make(chan struct{}, 1)
	client.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, r mcp.Request) (mcp.Result, error) {
			if method == "notifications/subscriptions/acknowledged" {
				listening <- struct{}{}
			}
			return next(ctx, method, r)
		}
	})
	return listening
}

func (s site) connect(t *testing.T, caller string, options *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	session, err := s.dial(t, caller, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func listed(t *testing.T, session *mcp.ClientSession) string {
	t.Helper()
	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

func TestClientsHearOfNewDomainsEvenAfterServeHasEnded(t *testing.T) {
	inBothEras(t, server.Options{Expose: server.Direct}, []*wicket.Domain{who()}, func(t *testing.T, s site) {
		if err := s.Serve(t.Context(), strings.NewReader(""), io.Discard); err != nil {
			t.Fatal(err)
		}
		changed := make(chan struct{}, 8)
		session := s.connect(t, "agent", &mcp.ClientOptions{
			ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- struct{}{} },
		})
		if err := s.SetDomains(notes(), notes()); err == nil || listed(t, session) != "ami forget" {
			t.Errorf("a faulty change gave %v, and the tools %s", err, listed(t, session))
		}
		if err := s.SetDomains(notes()); err != nil {
			t.Fatal(err)
		}
		<-changed
		if got := listed(t, session); got != "add" {
			t.Errorf("got %s", got)
		}
	})
}

func TestEachCallerHasItsOwnScopesAndTheServersDenialsToo(t *testing.T) {
	scopes := map[string]server.Scopes{
		"admin": {Allow: []string{"*"}},
		"blind": {Allow: []string{"*"}, Deny: []string{"who/forget"}},
		"typo":  {Deny: []string{"forget"}},
	}
	options := server.Options{
		Expose:   server.Direct,
		Allow:    []string{"*:read"},
		Deny:     []string{"notes"},
		ScopesOf: func(c server.Caller) server.Scopes { return scopes[c.Name] },
	}
	inBothEras(t, options, []*wicket.Domain{who(), notes()}, func(t *testing.T, s site) {
		for caller, want := range map[string]string{"admin": "ami forget", "guest": "ami", "blind": "ami"} {
			session := s.connect(t, caller, nil)
			if got := listed(t, session); got != want {
				t.Errorf("%s sees %q", caller, got)
			}
			_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "forget"})
			if (err == nil) != (caller == "admin") {
				t.Errorf("%s: %v", caller, err)
			}
		}
		if _, err := s.dial(t, "typo", nil); err == nil {
			t.Error("a caller was served whose denial holds nothing back")
		}
	})
}

func TestADirectToolsStructuredContentFitsItsOutputSchema(t *testing.T) {
	type row struct {
		ID    int     `json:"id"`
		Owner *string `json:"owner"`
	}
	rows := func(context.Context, *wicket.Call, struct{}) (wicket.List[row], error) {
		return wicket.List[row]{Items: []row{{ID: 1}}, Next: "2"}, nil
	}
	domain := &wicket.Domain{Name: "d", Operations: []*wicket.Operation{wicket.Op("rows", wicket.Read, "", rows)}}
	inBothEras(t, server.Options{Expose: server.Direct}, []*wicket.Domain{domain}, func(t *testing.T, s site) {
		session := s.connect(t, "agent", nil)
		list, err := session.ListTools(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "rows"})
		if err != nil {
			t.Fatal(err)
		}
		resolved, err := recode[*jsonschema.Schema](t, list.Tools[0].OutputSchema).Resolve(nil)
		if err != nil {
			t.Fatal(err)
		}
		content := recode[map[string]any](t, result.StructuredContent)
		text := recode[map[string]any](t, json.RawMessage(result.Content[0].(*mcp.TextContent).Text))
		if err := resolved.Validate(content); err != nil || !reflect.DeepEqual(content, text) {
			t.Errorf("got %v beside the text %v: %v", content, text, err)
		}
		content["data"] = []any{map[string]any{"id": "one"}}
		if resolved.Validate(content) == nil {
			t.Error("the schema says nothing of the rows")
		}
	})
}

func recode[T any](t *testing.T, from any) (to T) {
	t.Helper()
	text, err := json.Marshal(from)
	if err := errors.Join(err, json.Unmarshal(text, &to)); err != nil {
		t.Fatal(err)
	}
	return to
}

func TestInvokeIsHeldToTheGate(t *testing.T) {
	s, err := server.New(server.Options{Deny: []string{"who/ami"}, Ask: []string{"who/forget"}}, who(), notes())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for operation, want := range map[string]wicket.Code{
		"who/ami": wicket.NotFound, "who/forget": wicket.Unavailable, "notes/add": wicket.Invalid,
	} {
		_, err := s.Invoke(t.Context(), server.Caller{Name: "cron"}, operation, nil)
		if failure, ok := errors.AsType[*wicket.Error](err); !ok || failure.Code != want {
			t.Errorf("%s: got %v, want %s", operation, err, want)
		}
	}
}

func TestNewNamesTheOperationThatItCannotServe(t *testing.T) {
	watch := func(context.Context, *wicket.Call, struct{}) (chan int, error) { return nil, nil }
	domain := &wicket.Domain{Name: "d", Operations: []*wicket.Operation{wicket.Op("watch", wicket.Read, "", watch)}}
	_, err := server.New(server.Options{}, domain)
	if err == nil || err.Error() != "d/watch: result: JSON cannot hold a chan int" {
		t.Errorf("got %v", err)
	}
}

func TestARightThatIsTakenAwayIsGoneFromAnOpenSession(t *testing.T) {
	var revoked atomic.Bool
	scopesOf := func(server.Caller) server.Scopes {
		if revoked.Load() {
			return server.Scopes{Deny: []string{"who/forget"}}
		}
		return server.Scopes{}
	}
	options := server.Options{Expose: server.Direct, ScopesOf: scopesOf}
	inBothEras(t, options, []*wicket.Domain{who()}, func(t *testing.T, s site) {
		revoked.Store(false)
		session := s.connect(t, "agent", nil)
		_, before := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "forget"})
		revoked.Store(true)
		_, after := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "forget"})
		if before != nil || after == nil {
			t.Errorf("got %v before, and %v after", before, after)
		}
	})
}
