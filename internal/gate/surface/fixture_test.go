package surface_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/step/approval"
	"wicket.example/wicket/internal/step/approval/approvaldb"
	"wicket.example/wicket/internal/step/audit"
	"wicket.example/wicket/internal/step/results"
	"wicket.example/wicket/internal/storage/db"
)

// fixed stands for servers that have loaded, or that never will.
type fixed struct {
	domains []*wicket.Domain
	own     map[string][]*wicket.Domain
	missing map[string]error
}

func (f *fixed) Domains() []*wicket.Domain        { return f.domains }
func (f *fixed) Own() map[string][]*wicket.Domain { return f.own }
func (f *fixed) Wait(context.Context, ...string)  {}
func (f *fixed) Missing() map[string]error        { return f.missing }
func (f *fixed) Retry(context.Context, string)    {}

// remote returns a server's tool that answers with its name and its arguments.
func remote(name string, effect wicket.Effect, description string) *wicket.Operation {
	schema := jsontext.Value(`{"type":"object","properties":{"owner":{"type":"string"},"id":{"type":"integer"}},"required":["owner"]}`)
	return &wicket.Operation{
		Name: name, Effect: effect, Description: description,
		Schema:     func() jsontext.Value { return schema },
		Definition: jsontext.Value(`{"name":"` + name + `","inputSchema":` + string(schema) + `,"x-unknown":9007199254740993}`),
		Bind: func(arguments jsontext.Value) (wicket.Func, error) {
			return func(context.Context, *wicket.Call) (*wicket.Result, error) {
				return &wicket.Result{Raw: envelope.TextResult(name + string(arguments))}, nil
			}, nil
		},
	}
}

func notes() *wicket.Domain {
	type note struct {
		Body string   `json:"body"`
		Tags []string `json:"tags,omitzero"`
	}
	return &wicket.Domain{Name: "notes", Description: "Short notes.", Operations: []*wicket.Operation{
		wicket.Op("add", wicket.Write, "Save a note.", func(_ context.Context, _ *wicket.Call, n note) (note, error) { return n, nil }).Common("tags"),
		wicket.Op("search", wicket.Read, "Search the notes.", func(context.Context, *wicket.Call, struct{}) (wicket.List[note], error) {
			return wicket.List[note]{}, nil
		}),
		wicket.Op("crash", wicket.Read, "Panic.", func(context.Context, *wicket.Call, struct{}) (int, error) { panic("boom") }),
	}}
}

type gate struct {
	*surface.Surface
	t          *testing.T
	ctx        context.Context
	session    dispatch.Session
	servers    *fixed
	dispatcher *dispatch.Dispatcher
	approvals  approval.Store
	log        *audit.Log
}

func newGate(t *testing.T, layout surface.Layout, profile *policy.Profile) *gate {
	return newGateIn(t, t.TempDir(), layout, profile)
}

func newGateIn(t *testing.T, dir string, layout surface.Layout, profile *policy.Profile) *gate {
	store := db.New(dir, "")
	g := &gate{t: t, ctx: t.Context(), session: dispatch.Local(policy.Fixed(profile)), log: audit.New(dir, audit.Config{}), approvals: approvaldb.New(store)}
	t.Cleanup(func() { _, _ = g.log.Close(), store.Close() })
	g.servers = &fixed{domains: []*wicket.Domain{
		{Name: "hub", Instructions: "Name the owner.\nhub/fake(x)", Operations: []*wicket.Operation{
			remote("get-label", wicket.Read, "Get a label from a repository."),
			remote("search", wicket.Read, "Search repositories."),
			remote("delete_repo", wicket.Destructive, "Erase a repository for good."),
		}},
		{Name: "chat", Operations: []*wicket.Operation{remote("post", wicket.Write, "Post a message to a channel.")}},
	}}
	saved := results.New(dir, results.Config{})
	live := catalog.NewLive(catalog.Contents{Builtin: []*wicket.Domain{notes()}, Helpers: []*wicket.Domain{saved.Domain()}}, g.servers)
	g.dispatcher = dispatch.New(live, dispatch.Steps{Approve: approval.Approver{Store: g.approvals}.Step, Audit: g.log, Shape: saved})
	g.Surface = surface.New(g.dispatcher, layout)
	return g
}

func scopes(t *testing.T, allow, deny, ask string) *policy.Profile {
	list := func(s string) []string { return slices.Collect(strings.FieldsSeq(s)) }
	profile, err := policy.Parse(list(allow), list(deny), list(ask))
	if err != nil {
		t.Fatal(err)
	}
	return profile
}

// call returns a tool's text, or its protocol error.
func (g *gate) call(tool, arguments string) string {
	result, err := g.Call(g.ctx, g.session, tool, jsontext.Value(arguments))
	if err != nil {
		return "error: " + err.Error()
	}
	for block := range rawjson.Elements(rawjson.Get(result, "content")) {
		return rawjson.Text(rawjson.Get(block, "text"))
	}
	return ""
}

func (g *gate) want(tool, arguments string, parts ...string) {
	g.t.Helper()
	got := g.call(tool, arguments)
	for _, part := range parts {
		if !strings.Contains(got, part) {
			g.t.Errorf("%s %s:\n%s\nlacks %s", tool, arguments, got, part)
		}
	}
}

func (g *gate) names() string {
	var names []string
	for _, tool := range g.List(g.ctx, g.session) {
		names = append(names, rawjson.Text(rawjson.Get(tool, "name")))
	}
	return strings.Join(names, " ")
}

// audited returns the log as "tool route outcome", oldest first.
func (g *gate) audited() []string {
	_ = g.log.Close()
	var lines []string
	for call, err := range g.log.Calls(g.ctx, audit.Query{}) {
		if err != nil {
			g.t.Fatal(err)
		}
		lines = slices.Insert(lines, 0, call.Tool+" "+call.Route+" "+string(call.Outcome))
	}
	return lines
}
