package mcp

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

// The requests that a server can make of a client.
const (
	Elicit    = "elicitation/create"
	Sample    = "sampling/createMessage"
	ListRoots = "roots/list"
)

// A Client is the sender of the request being served. A nil *Client, as at a
// terminal, can do nothing, and its methods say so.
type Client struct {
	// Name is what a legacy client calls itself. A modern one says so in Meta.
	Name string
	// Capabilities is what the client declared.
	Capabilities jsontext.Value
	// Meta is the request's _meta.
	Meta jsontext.Value
	// Answers holds the inputResponses that a client sent before it was asked.
	Answers jsontext.Value
	// Header holds the headers of a modern request over HTTP, else nil.
	Header http.Header
	// LogLevel is the least severe level that the client asked for, if any.
	LogLevel string
	// Modern is set if the client speaks the modern revision.
	Modern bool
	// Sole is set if the process has no other client, as over stdio.
	Sole bool
	// Link reaches the client in the course of this request.
	Link Link
	// Session, unless nil, reaches a legacy client between requests too.
	Session Link
	// SessionID names a legacy client's session over HTTP, on every replica. It is empty for any other.
	SessionID string
	// OnTask, unless nil, is told that the server runs the call as a task, and then
	// what the server says of it each time. The client gets a task in place of waiting.
	OnTask func(message string)
	// Unassisted is set if a modern server that insists on a task is to refuse the
	// client as it would without Wicket. Otherwise Wicket waits for the task.
	Unassisted bool
}

// TakesTasks reports whether the request may be answered with a task.
func (c *Client) TakesTasks() bool { return c != nil && c.OnTask != nil }

// ErrGone says that a link no longer reaches its client.
var ErrGone = errors.New("the client is no longer listening")

// A Link carries messages back to a client.
type Link interface {
	Notify(Notification)
	// Ask waits for the client's results for requests, under the same keys.
	Ask(ctx context.Context, requests map[string]Request) (map[string]jsontext.Value, error)
}

type clientKey struct{}

// WithClient returns a context that carries a client.
func WithClient(ctx context.Context, c *Client) context.Context {
	return context.WithValue(ctx, clientKey{}, c)
}

// ClientFrom returns the client whose request ctx belongs to, or nil.
func ClientFrom(ctx context.Context) *Client {
	c, _ := ctx.Value(clientKey{}).(*Client)
	return c
}

// Is reports whether the client calls itself by a name.
func (c *Client) Is(name string) bool {
	if c != nil && c.Modern {
		return rawjson.Text(rawjson.Get(c.Meta, MetaClientInfo, "name")) == name
	}
	return c != nil && c.Name == name
}

// Progress reports on the request, if the client asked for that. A total of 0
// means unknown.
func (c *Client) Progress(done, total float64, message string) {
	token := c.ProgressToken()
	if token == nil {
		return
	}
	params, err := json.Marshal(struct {
		Token    jsontext.Value `json:"progressToken"`
		Progress float64        `json:"progress"`
		Total    float64        `json:"total,omitzero"`
		Message  string         `json:"message,omitzero"`
	}{token, done, total, message}, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		c.Link.Notify(Notification{Method: Progressed, Params: params})
	}
}

// ProgressToken returns the token under which the client wants progress, or nil.
func (c *Client) ProgressToken() jsontext.Value {
	if c == nil {
		return nil
	}
	if token := rawjson.Get(c.Meta, "progressToken"); token.Kind() != 'n' {
		return token
	}
	return nil
}

// CanElicit reports whether the client can show its user a form.
func (c *Client) CanElicit() bool { return c.Can(Request{Method: Elicit}) }

// Can reports whether the client declared what it takes to answer a request.
func (c *Client) Can(r Request) bool {
	if c == nil {
		return false
	}
	declared := rawjson.Get(c.Capabilities, capabilityFor(r.Method))
	if declared.Kind() != '{' {
		return false
	}
	if r.Method != Elicit {
		return true
	}
	url := rawjson.Get(declared, "url") != nil
	if rawjson.Text(rawjson.Get(r.Params, "mode")) == "url" {
		return url
	}
	return !url || rawjson.Get(declared, "form") != nil
}

func capabilityFor(method string) string {
	switch method {
	case Elicit:
		return "elicitation"
	case Sample:
		return "sampling"
	case ListRoots:
		return "roots"
	}
	return method
}

// Request asks the client one thing, such as [Elicit], and waits for its result.
func (c *Client) Request(ctx context.Context, method string, params jsontext.Value) (jsontext.Value, error) {
	results, err := c.Ask(ctx, map[string]Request{"input": {Method: method, Params: params}})
	return results["input"], err
}

// Ask asks the client several things at once. If it cannot do one of them, the
// error has the code [MissingCapability].
func (c *Client) Ask(ctx context.Context, requests map[string]Request) (map[string]jsontext.Value, error) {
	if len(requests) == 0 {
		return nil, nil
	}
	for _, r := range requests {
		if !c.Can(r) {
			name := capabilityFor(r.Method)
			err := Errorf(MissingCapability, "this needs a client that supports %s", name)
			err.Data = jsontext.Value(`{"requiredCapabilities":{` + string(rawjson.Quote(name)) + `:{}}}`)
			return nil, err
		}
	}
	return c.Link.Ask(ctx, requests)
}

// Severity ranks a log level, from 0 for debug. It is -1 for an unknown one.
func Severity(level string) int {
	levels := []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}
	return slices.Index(levels, level)
}

// Relayed returns those of a client's capabilities that Wicket can relay.
func Relayed(capabilities jsontext.Value) jsontext.Value {
	var kept []rawjson.Member
	for _, name := range []string{"elicitation", "roots", "sampling"} {
		if declared := rawjson.Get(capabilities, name); declared.Kind() == '{' {
			kept = append(kept, rawjson.Member{Name: name, Value: declared})
		}
	}
	if pages := rawjson.Get(capabilities, "extensions", AppsExtension); pages.Kind() == '{' {
		extensions := rawjson.Object(rawjson.Member{Name: AppsExtension, Value: pages})
		kept = append(kept, rawjson.Member{Name: "extensions", Value: extensions})
	}
	return rawjson.Object(kept...)
}
