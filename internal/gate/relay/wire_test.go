package relay_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/relay"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/serve"
)

// A wire is a client that writes its own JSON, for the extensions that the Go SDK lacks.
type wire struct {
	t    *testing.T
	out  io.Writer
	in   *bufio.Reader
	meta jsontext.Value // of each request, if the client is modern
	// asked holds the server's own requests. Each is accepted, with the name Ada and an approval.
	asked []string
}

const accepted = `{"action":"accept","content":{"name":"Ada","approve":true}}`

func (g *gateway) dial(version, capabilities string, caller dispatch.Session) *wire {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	var serving sync.WaitGroup
	serving.Go(func() {
		ctx := relay.WithSession(context.Background(), caller)
		_ = serve.New(g.handler, serve.Info{}).Stdio(ctx, serverIn, serverOut)
	})
	g.t.Cleanup(func() {
		clientOut.Close()
		clientIn.Close()
		serving.Wait()
	})
	w := &wire{t: g.t, out: clientOut, in: bufio.NewReader(clientIn)}
	if version == mcp.Modern {
		w.meta = modernMeta(capabilities)
		w.send("server/discover", `{}`)
	} else {
		w.send("initialize", `{"protocolVersion":%q,"capabilities":%s}`, version, capabilities)
	}
	return w
}

func modernMeta(capabilities string) jsontext.Value {
	return fmt.Appendf(nil, `{%q:%q,%q:%s}`, mcp.MetaVersion, mcp.Modern, mcp.MetaCapabilities, capabilities)
}

// send returns a request's result, or its error.
func (w *wire) send(method, format string, args ...any) jsontext.Value {
	w.t.Helper()
	params := rawjson.With(fmt.Appendf(nil, format, args...), rawjson.Member{Name: "_meta", Value: w.meta})
	fmt.Fprintf(w.out, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, params)
	for {
		line, err := w.in.ReadBytes('\n')
		if err != nil {
			w.t.Fatal(err)
		}
		id := rawjson.Get(line, "id")
		switch {
		case rawjson.Get(line, "result") != nil:
			return rawjson.Get(line, "result")
		case rawjson.Get(line, "error") != nil:
			return rawjson.Get(line, "error")
		case id != nil:
			w.asked = append(w.asked, string(line))
			fmt.Fprintf(w.out, `{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", id, accepted)
		}
	}
}

func (w *wire) call(tool, arguments string) jsontext.Value {
	w.t.Helper()
	return w.send("tools/call", `{"name":%q,"arguments":%s}`, tool, arguments)
}

func has[Text ~string | ~[]byte](t *testing.T, got Text, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(string(got), part) {
			t.Errorf("got %.900s, which lacks %s", got, part)
		}
	}
}

func lacks[Text ~string | ~[]byte](t *testing.T, got Text, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(string(got), part) {
			t.Errorf("got %.900s, which has %s", got, part)
		}
	}
}

func withProfile(t *testing.T, name, text string) dispatch.Session {
	var profile *policy.Profile
	if err := json.Unmarshal([]byte(text), &profile); err != nil {
		t.Fatal(err)
	}
	return dispatch.Session{Caller: name, Workspace: "default", Grant: policy.Fixed(profile)}
}
