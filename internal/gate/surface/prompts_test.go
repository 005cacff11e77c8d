package surface_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/mcp/rawjson"
)

func ruled(t *testing.T, profile *policy.Profile, texts string) *policy.Profile {
	rules, err := policy.ParseRules(strings.Fields(texts))
	if err != nil {
		t.Fatal(err)
	}
	return profile.With(rules)
}

// marked returns a server's tool with a further member in its definition.
func marked(name string, effect wicket.Effect, key, value string) *wicket.Operation {
	op := remote(name, effect, "A marked tool.")
	op.Definition = rawjson.With(op.Definition, rawjson.Member{Name: key, Value: jsontext.Value(value)})
	return op
}

// prompts returns the list, with a ? after each tool that the client must ask about.
func (g *gate) prompts() string {
	var names []string
	for _, tool := range g.Listing(g.ctx, g.session) {
		if tool.Prompted {
			tool.Name += "?"
		}
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

func TestRulesShapeTheList(t *testing.T) {
	for rules, want := range map[string]string{
		"":                          "find_tool read_tool call_tool notes",
		"*=prompt":                  "find_tool read_tool? call_tool? results_get notes?",
		"*=prompt hub:read=allow":   "find_tool read_tool call_tool? notes?",
		"*=prompt chat=allow":       "find_tool read_tool write_tool call_tool? notes?",
		"hub/search=prompt":         "find_tool read_tool write_tool call_tool? notes",
		"*=hints":                   "find_tool read_tool write_tool call_tool? notes notes_write?",
		"hub/delete_*=pin":          "find_tool read_tool call_tool notes delete_repo?",
		"notes=deny chat/post=deny": "find_tool read_tool call_tool",
	} {
		if got := newGate(t, surface.Layout{}, ruled(t, nil, rules)).prompts(); got != want {
			t.Errorf("rules %q list\n%s, want\n%s", rules, got, want)
		}
	}
}

// This is what keeps a client's permissions from widening, in every layout.
func TestNoUnpromptedToolRunsAPromptedOperation(t *testing.T) {
	layouts := []surface.Layout{
		{},
		{All: surface.Facade},
		{All: surface.Direct},
		{Facades: map[string]surface.Group{"all": {Tools: scopes(t, "*", "", "").Allow}}},
	}
	for _, rules := range []string{"*=prompt", "hub/search=prompt", "hub/search=pin", "*=prompt hub/get-*=allow chat=allow"} {
		for _, layout := range layouts {
			g := newGate(t, layout, ruled(t, nil, rules))
			reached := false
			for _, tool := range g.Listing(g.ctx, g.session) {
				replies := g.call(tool.Name, `{"owner":"o"}`) +
					g.call(tool.Name, `{"name":"HUB/search","arguments":{"owner":"o"}}`) +
					g.call(tool.Name, `{"cmd":"hub/search","params":{"owner":"o"}}`)
				ran := strings.Contains(replies, `search{"owner":"o"}`)
				if ran && !tool.Prompted {
					t.Errorf("rules %q, layout %v: %s ran hub/search unasked", rules, layout, tool.Name)
				}
				reached = reached || ran
			}
			if !reached {
				t.Errorf("rules %q, layout %v: no tool runs hub/search", rules, layout)
			}
		}
	}
}

func TestHintsDecideWhichWritesRunUnasked(t *testing.T) {
	g := newGate(t, surface.Layout{}, ruled(t, nil, "*=hints"))
	g.servers.domains = append(g.servers.domains, &wicket.Domain{Name: "fs", Operations: []*wicket.Operation{
		marked("mkdir", wicket.Write, "annotations", `{"destructiveHint":false,"openWorldHint":false}`),
		marked("upload", wicket.Write, "annotations", `{"destructiveHint":false}`),
		marked("drain", wicket.Read, "annotations", `{"readOnlyHint":true,"destructiveHint":true}`),
	}})
	g.want("find_tool", `{"domain":"fs"}`, "write · A marked tool. (use write_tool)\nfs/upload", "read · A marked tool. (use call_tool)")
	g.want("write_tool", `{"name":"fs/mkdir","owner":"o"}`, `mkdir{"owner":"o"}`)
	g.want("write_tool", `{"name":"fs/upload","owner":"o"}`, "needs the user's approval", "run it with call_tool")
	g.want("read_tool", `{"name":"fs/drain","owner":"o"}`, "run it with call_tool")
	g.want("read_tool", `{"name":"fs/mkdir","owner":"o"}`, "is not a read", "run it with write_tool")
	g.want("call_tool", `{"name":"fs/upload","owner":"o"}`, `upload{"owner":"o"}`)
}

func TestAnAskScopeCostsNoSecondPrompt(t *testing.T) {
	g := newGate(t, surface.Layout{}, ruled(t, scopes(t, "", "", "hub/delete_repo"), "*=prompt"))
	g.want("find_tool", `{"name":"hub/delete_repo"}`, "(use write_tool)")
	g.want("write_tool", `{"name":"hub/delete_repo","owner":"o"}`, "is pending")
}

func TestRulesCannotWidenAProfile(t *testing.T) {
	g := newGate(t, surface.Layout{}, ruled(t, scopes(t, "", "hub/delete_*", ""), "*=allow"))
	g.want("call_tool", `{"name":"hub/delete_repo","owner":"o"}`, "not_found")
}

func TestAToolThatNeedsAPersonGetsOneBehindAWrapper(t *testing.T) {
	g := newGate(t, surface.Layout{Pin: []string{"bank/pay"}}, nil)
	pay := marked("pay", wicket.Write, "_meta", `{"anthropic/requiresUserInteraction":true}`)
	g.servers.domains = append(g.servers.domains, &wicket.Domain{Name: "bank", Operations: []*wicket.Operation{pay}})
	g.want("call_tool", `{"name":"bank/pay","owner":"o"}`, "is pending")
	g.want("pay", `{"owner":"o"}`, `pay{"owner":"o"}`) // the client sees the mark itself
}
