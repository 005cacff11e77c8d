package relay_test

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/mcptest"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/source/upstream"
)

const drawing = `{"extensions":{"io.modelcontextprotocol/ui":{"mimeTypes":["text/html;profile=mcp-app"]}}}`

// withPages is a server that has the page ui://test/page, and does not list it.
func withPages(name string) upstream.Config {
	command, args := mcptest.Command("-pages", "-offer", name)
	return upstream.Config{Name: name, Command: command, Args: args}
}

// tools returns the _meta of each listed tool, or "{}".
func (w *wire) tools() map[string]jsontext.Value {
	tools := map[string]jsontext.Value{}
	for tool := range rawjson.Elements(rawjson.Get(w.send("tools/list", `{}`), "tools")) {
		tools[rawjson.Text(rawjson.Get(tool, "name"))] = rawjson.With(rawjson.Get(tool, "_meta"))
	}
	return tools
}

func TestAToolKeepsItsPageAndThePageItsTools(t *testing.T) {
	t.Parallel()
	for _, version := range []string{mcp.Legacy, mcp.Modern} {
		g := newGateway(t, offering("other"), withPages("app"))
		g.surface.Rearrange(surface.Layout{Pin: []string{"other/hello"}})
		w := g.dial(version, drawing, local)
		tools := w.tools()
		equal(t, string(tools["show"]), `{"ui":{"resourceUri":"ui://test/page"},"ui/resourceUri":"ui://test/page"}`)
		for _, name := range []string{"poll", "echo", "hello"} {
			has(t, tools[name], `"visibility":["app"]`)
		}
		for _, name := range []string{"call_tool", "other_hello"} {
			has(t, tools[name], `"visibility":["model"]`)
		}
		equal(t, string(tools["chat"]), "")
		has(t, w.send("resources/read", `{"uri":"ui://test/page"}`), "app ui://test/page")
		has(t, w.call("poll", `{"n":1}`), `{\"n\":1}`)
		has(t, w.call("hello", `{}`), "text/html;profile=mcp-app")
		has(t, w.call("find_tool", `{"name":"app/show"}`), "(use show)")
	}
}

func TestAToolForPagesIsKeptFromTheModel(t *testing.T) {
	t.Parallel()
	g := newGateway(t, withPages("app"))
	for _, capabilities := range []string{`{}`, drawing} {
		w := g.dial(mcp.Legacy, capabilities, local)
		for _, mode := range []surface.Mode{surface.Search, surface.Facade} {
			g.surface.Rearrange(surface.Layout{All: mode})
			lacks(t, w.call("find_tool", `{"domain":"app","limit":100}`), "poll")
			lacks(t, w.call("find_tool", `{"query":"poll"}`), "poll")
			has(t, w.call("find_tool", `{"name":"app/poll"}`), "not_found")
			has(t, w.call("call_tool", `{"name":"app/poll"}`), "not_found")
			lacks(t, w.call("call_tool", `{"name":"app/pol"}`), "poll")
			lacks(t, w.call("pol", `{}`), "poll")
		}
		lacks(t, w.call("app_write", `{"cmd":"help"}`), "poll")
		has(t, w.call("app_write", `{"cmd":"poll"}`), "not_found")
	}
	g.surface.Rearrange(surface.Layout{All: surface.Direct, Pin: []string{"app/poll"}})
	plain := g.dial(mcp.Legacy, `{}`, local)
	lacks(t, plain.send("tools/list", `{}`), "poll")
	has(t, plain.call("poll", `{}`), "unknown tool")
}

func TestPagesOfTheSameURIStayApart(t *testing.T) {
	t.Parallel()
	w := newGateway(t, withPages("a"), withPages("b")).dial(mcp.Legacy, drawing, local)
	tools := w.tools()
	for _, server := range []string{"a", "b"} {
		uri := "ui://wicket/" + server + "/test/page"
		equal(t, string(tools[server+"_show"]), `{"ui":{"resourceUri":"`+uri+`"},"ui/resourceUri":"`+uri+`"}`)
		has(t, w.send("resources/read", `{"uri":%q}`, uri), `"uri":"`+uri, server+" ui://test/page")
	}
	has(t, w.call("poll", `{}`), "unknown tool") // and not a guess at the server
}

func TestScopesHoldForPages(t *testing.T) {
	t.Parallel()
	g := newGateway(t, withPages("app"))
	const page = `{"uri":"ui://test/page"}`
	w := g.dial(mcp.Legacy, drawing, withProfile(t, "ann", `{"allow":["app/show"]}`))
	has(t, w.send("resources/read", page), "app ui://test/page")
	has(t, w.send("resources/read", `{"uri":"ui://test/other"}`), "resource not found")
	has(t, w.call("poll", `{}`), "unknown tool")
	for _, profile := range []string{`{"deny":["app/resources/*"]}`, `{"allow":["app/echo"]}`} {
		denied := g.dial(mcp.Legacy, drawing, withProfile(t, "bo", profile))
		has(t, denied.send("resources/read", page), "resource not found")
	}
}
