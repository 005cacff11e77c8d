package serve

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/header"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
)

// A modernRequest is a request that needs no session.
type modernRequest struct {
	rpc.Message
	client *mcp.Client
	caller string
	out    rpc.Sender
}

func isModern(m rpc.Message, meta jsontext.Value) bool {
	return m.Method == "server/discover" || rawjson.Get(meta, mcp.MetaVersion) != nil
}

// modernClient reads what a request says of its sender. Only over HTTP are there headers.
func modernClient(m rpc.Message, meta jsontext.Value, h http.Header) (*mcp.Client, error) {
	client := &mcp.Client{Meta: meta, Modern: true, Header: h, Sole: h == nil}
	var version string
	for name, value := range rawjson.Members(meta) {
		switch string(name) {
		case mcp.MetaVersion:
			version = rawjson.Text(value)
		case mcp.MetaCapabilities:
			client.Capabilities = value
		case mcp.MetaLogLevel:
			client.LogLevel = rawjson.Text(value)
		}
	}
	switch {
	case version == "":
		return nil, mcp.Errorf(mcp.InvalidParams, "params._meta lacks %s", mcp.MetaVersion)
	case h != nil && h.Get(header.Version) != version:
		return nil, header.Mismatch(header.Version)
	case version != mcp.Modern:
		return nil, unsupported(version)
	case client.Capabilities.Kind() != '{':
		return nil, mcp.Errorf(mcp.InvalidParams, "params._meta lacks %s", mcp.MetaCapabilities)
	case client.LogLevel != "" && mcp.Severity(client.LogLevel) < 0:
		return nil, mcp.Errorf(mcp.InvalidParams, "%.40q is not a log level", client.LogLevel)
	case h != nil:
		return client, header.Check(h, mcp.Request{Method: m.Method, Params: m.Params})
	}
	return client, nil
}

func unsupported(version string) error {
	err := mcp.Errorf(mcp.UnsupportedVersion, "protocol version %q is not supported here", version)
	err.Data = rawjson.Object(
		member{Name: "supported", Value: versions()},
		rawjson.TextMember("requested", version))
	return err
}

func versions() jsontext.Value {
	list, _ := json.Marshal(mcp.Versions())
	return list
}

func (s *Server) answerModern(ctx context.Context, r modernRequest) (result jsontext.Value, err error) {
	link := &modernLink{out: r.out, logLevel: r.client.LogLevel}
	r.client.Link = link
	switch r.Method {
	case "server/discover":
		greeting := s.handler.Greet(mcp.WithClient(ctx, r.client))
		greeting.Capabilities = mcp.WithTasks(greeting.Capabilities)
		result = declare(greeting, member{Name: "supportedVersions", Value: versions()})
	case "subscriptions/listen":
		result, err = s.listen(mcp.WithClient(ctx, r.client), r)
	case "tools/call", "prompts/get", "resources/read":
		result, err = s.serveWithInput(ctx, r, link)
	case mcp.GetTask, mcp.UpdateTask, mcp.CancelTask:
		result, err = s.answerModernTask(r)
	default:
		result, err = s.handle(ctx, r.client, r.Message)
	}
	return s.forModern(r.Method, result, err)
}

// A filter says which notifications a stream carries.
type filter struct {
	Tools     bool     `json:"toolsListChanged,omitzero"`
	Prompts   bool     `json:"promptsListChanged,omitzero"`
	Resources bool     `json:"resourcesListChanged,omitzero"`
	URIs      []string `json:"resourceSubscriptions,omitempty"`
}

// listen streams notifications until the client or the server has had enough.
func (s *Server) listen(ctx context.Context, r modernRequest) (jsontext.Value, error) {
	uris := rawjson.Get(r.Params, "notifications", "resourceSubscriptions")
	if !rawjson.Within(uris, mostSubscriptions, mostSubscriptions) {
		return nil, errManySubscriptions()
	}
	if rawjson.Get(r.Params, "notifications", "taskIds").Kind() == '[' && !mcp.HasTasks(r.client.Capabilities) {
		return nil, errNeedsTasks()
	}
	var wanted filter
	if err := json.Unmarshal(rawjson.Get(r.Params, "notifications"), &wanted); err != nil {
		return nil, mcp.Errorf(mcp.InvalidParams, "params.notifications must say what to listen for")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	tag := member{Name: mcp.MetaSubscription, Value: r.ID}
	send := func(m rpc.Message) {
		meta := rawjson.With(rawjson.Get(m.Params, "_meta"), tag)
		m.Params = rawjson.With(m.Params, member{Name: "_meta", Value: meta})
		_ = r.out.Send(ctx, m) // if the client has gone, ctx ends
	}

	var box mailbox
	defer box.seal()
	lists := map[string]bool{
		mcp.ToolsChanged:     wanted.Tools,
		mcp.PromptsChanged:   wanted.Prompts,
		mcp.ResourcesChanged: wanted.Resources,
	}
	s.handler.Watch(ctx, func(n mcp.Notification) {
		if lists[n.Method] {
			box.notify(n)
		}
	})
	slices.Sort(wanted.URIs)
	wanted.URIs = slices.DeleteFunc(slices.Compact(wanted.URIs), func(uri string) bool {
		return s.handler.Subscribe(ctx, uri, box.notify) != nil
	})
	granted, _ := json.Marshal(wanted)
	send(rpc.Message{
		Method: "notifications/subscriptions/acknowledged",
		Params: rawjson.Object(member{Name: "notifications", Value: granted}),
	})
	box.attach(send)

	select {
	case <-ctx.Done():
		return nil, errors.New("the subscription was cancelled")
	case <-s.open.Done():
		return rawjson.Object(member{Name: "_meta", Value: rawjson.Object(tag)}), nil
	}
}
