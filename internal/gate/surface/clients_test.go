package surface_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

func TestKeysThatAClientAddsReachNoTool(t *testing.T) {
	g := newGate(t, surface.Layout{Pin: []string{"chat/post"}}, nil)
	g.want("find_tool", `{"query":"label","wait_for_previous":true}`, "hub/get-label(")
	g.want("notes", `{"cmd":"add","params":{"body":"b"},"wait_for_previous":true}`, `"ok":true`)
	g.want("call_tool", `{"name":"chat/post","arguments":{"owner":"o"},"task_progress":"- [ ] a"}`, `post{"owner":"o"}`)
	g.want("post", `{"wait_for_previous":false,"owner":"o"}`, `post{"owner":"o"}`)
}

func TestGeminiGetsAnObjectWhereItWouldParseTheText(t *testing.T) {
	g := newGate(t, surface.Layout{}, nil)
	structured := func(client, filter string) string {
		g.session.Client = &mcp.Client{Name: client}
		result, err := g.Call(g.ctx, g.session, "call_tool", jsontext.Value(`{"name":"notes/add","body":"b","select":"`+filter+`"}`))
		if err != nil {
			t.Fatal(err)
		}
		return string(rawjson.Get(result, "structuredContent"))
	}
	for filter, want := range map[string]string{
		".data.body":   `{"result":"b"}`,
		"[.data.body]": `{"result":["b"]}`,
		".ok":          `{"result":true}`,
		".missing":     `{"result":null}`,
		".data":        "",
	} {
		if got := structured("gemini-cli-mcp-client", filter); got != want {
			t.Errorf("select %s: structuredContent is %q, want %q", filter, got, want)
		}
		if got := structured("another", filter); got != "" {
			t.Errorf("select %s: another client got %s", filter, got)
		}
	}
}

func TestAClientsScriptGetsTheWholeResult(t *testing.T) {
	g := newGate(t, surface.Layout{}, nil)
	arguments := `{"name":"hub/search","owner":"` + strings.Repeat("many words ", 20_000) + `"}`
	g.want("read_tool", arguments, "Shortened.")
	g.session.Client = &mcp.Client{Meta: jsontext.Value(`{"callId":"exec-1"}`)}
	if got := g.call("read_tool", arguments); len(got) < 220_000 {
		t.Errorf("a script got %d bytes: %.100s", len(got), got)
	}
}

func TestTheListSaysWhatIsBehindIt(t *testing.T) {
	g := newGate(t, surface.Layout{}, nil)
	instructions := g.Instructions(g.ctx, g.session)
	for _, part := range []string{"hub, chat", "find_tool", "notes"} {
		if !strings.Contains(instructions, part) {
			t.Errorf("the instructions lack %q: %s", part, instructions)
		}
	}
	for _, tool := range g.List(g.ctx, g.session) {
		if string(rawjson.Get(tool, "_meta", "anthropic/alwaysLoad")) != "true" || strings.Contains(string(tool), "results") {
			t.Errorf("a client's search would hide it, or it names the results domain: %s", tool)
		}
	}
}
