package surface_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/mcp/rawjson"
)

const fixedTools = "find_tool read_tool call_tool "

func TestTheLayoutDecidesTheList(t *testing.T) {
	group := surface.Group{Tools: scopes(t, "chat/* hub/get*", "", "").Allow}
	for want, layout := range map[string]surface.Layout{
		fixedTools + "notes":                                           {},
		fixedTools + "notes notes_write hub hub_write":                 {Split: []string{"notes"}, Expose: map[string]surface.Mode{"hub": surface.Facade}},
		fixedTools + "notes team team_write":                           {Facades: map[string]surface.Group{"team": group}},
		fixedTools + "notes search post":                               {Pin: []string{"hub/search", "post"}},
		fixedTools + "notes_search hub_search":                         {All: surface.Search, Pin: []string{"*/search"}},
		"add notes_search crash get-label hub_search delete_repo post": {All: surface.Direct},
	} {
		if got := newGate(t, layout, nil).names(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestADirectToolKeepsItsWholeDefinition(t *testing.T) {
	g := newGate(t, surface.Layout{Pin: []string{"chat/post"}}, nil)
	list := g.List(g.ctx, g.session)
	if got, want := string(list[len(list)-1]), string(g.servers.domains[1].Operations[0].Definition); got != want {
		t.Errorf("got %s", got)
	}
}

func TestAFacadeDescribesItsCommands(t *testing.T) {
	g := newGate(t, surface.Layout{}, nil)
	if got := rawjson.Text(rawjson.Get(g.List(g.ctx, g.session)[3], "description")); got != "Short notes: add(body,tags?),search,crash,help" {
		t.Errorf("got %s", got)
	}
	g.want("notes", `{"cmd":"Help"}`, `"add(body, tags?: string[]) write · Save a note."`, `"count":3`)
	g.want("notes", `{"cmd":"help","params":{"cmd":"add"}}`, `"inputSchema":{`)
}

func TestArgumentsArriveAsWrittenInEveryFormThatClientsSend(t *testing.T) {
	g := newGate(t, surface.Layout{Expose: map[string]surface.Mode{"hub": surface.Facade}}, nil)
	const arguments = `{"owner":"\u00e9","id":9007199254740993}`
	for _, c := range [][2]string{
		{"call_tool", `{"name":"hub/get-label","arguments":` + arguments + `}`},
		{"read_tool", `{"name":"get-label","arguments":` + string(rawjson.Quote(arguments)) + `,"detail":null}`},
		{"read_tool", `{"name":"HUB/Get-Label",` + arguments[1:]},
		{"hub", `{"cmd":"GET-LABEL","params":` + arguments + `}`},
	} {
		if got := g.call(c[0], c[1]); got != "get-label"+arguments {
			t.Errorf("%s: got %s", c[1], got)
		}
	}
}

func TestBuiltinsAnswerInTheEnvelope(t *testing.T) {
	g := newGate(t, surface.Layout{}, nil)
	g.want("notes", `{"cmd":"add","params":{"Body":"x"}}`, `{"ok":true,"cmd":"add","data":{"body":"x"}}`)
	g.want("notes", `{"cmd":"search","params":null}`, `{"ok":true,"cmd":"search"`, `"count":0}`)
	g.want("notes", `{"cmd":"crash"}`, `{"ok":false,"cmd":"crash","error":{"code":"internal","message":"the operation crashed: boom"}}`)
}

func TestOneReplyIsEnoughToRepairAMistake(t *testing.T) {
	g := newGate(t, surface.Layout{}, nil)
	g.want("call_tool", `{"name":"hub/get_label"}`, "not_found", "did you mean hub/get-label(owner, id?: integer)")
	g.want("call_tool", `{"name":"hbu/get-label"}`, "did you mean hub/get-label(")
	g.want("call_tool", `{"name":"search"}`, "notes/search()", "hub/search(owner")
	g.want("call_tool", `{"name":"hub/search","arguments":{"id":"one"}}`, "missing property 'owner'", "id: got string", "hub/search(owner, id?: integer)")
	g.want("call_tool", `{"name":"hub/search","arguments":"{owner"}`, "not JSON")
	g.want("call_tool", `{"arguments":{}}`, "name: a string is required")
	g.want("notes", `{"cmd":"add","params":{"text":"x"}}`, "text: unknown parameter; body: required", "notes/add(body, tags?: string[])")
	g.want("notes", `{"cmd":"serach"}`, "did you mean notes/search()")
	g.want("notes", `{"cmd":"create"}`, "use one of: help, add, search, crash")
	g.want("note", `{}`, "error: ", "did you mean notes?")
	g.want("find_tool", `{"domain":"hubb"}`, "use one of: hub")
}

func TestRoutesForReadsRunNothingElse(t *testing.T) {
	g := newGate(t, surface.Layout{All: surface.Facade}, nil)
	g.want("read_tool", `{"name":"chat/post","arguments":{"owner":"o"}}`, "refused", "run it with call_tool")
	g.want("hub", `{"cmd":"delete_repo","params":{"owner":"o"}}`, "refused", "run it with hub_write")
	g.want("hub_write", `{"cmd":"delete_repo","params":{"owner":"o"}}`, `delete_repo{"owner":"o"}`)
	if got, want := g.audited(), []string{"chat/post read_tool denied", "hub/delete_repo facade denied", "hub/delete_repo facade ok"}; !slices.Equal(got, want) {
		t.Errorf("audited %q", got)
	}
}

// A gate that denies tools must answer exactly as one that never had them.
func TestADeniedOperationIsLikeOneThatDoesNotExist(t *testing.T) {
	for _, mode := range []surface.Mode{surface.Search, surface.Facade, surface.Direct} {
		denying := newGate(t, surface.Layout{All: mode}, scopes(t, "", "*/delete_* chat hub/search", ""))
		lacking := newGate(t, surface.Layout{All: mode}, nil)
		lacking.servers.domains = lacking.servers.domains[:1]
		lacking.servers.domains[0].Operations = lacking.servers.domains[0].Operations[:1]
		if got, want := fmt.Sprint(denying.List(denying.ctx, denying.session)), fmt.Sprint(lacking.List(lacking.ctx, lacking.session)); got != want {
			t.Errorf("%s: the lists differ:\n%s\n%s", mode, got, want)
		}
		for _, c := range [][2]string{
			{"find_tool", `{}`}, {"find_tool", `{"query":"erase repository, post message"}`}, {"find_tool", `{"query":"zebra"}`},
			{"find_tool", `{"domain":"hub"}`}, {"find_tool", `{"domain":"chat"}`}, {"find_tool", `{"name":"hub/delete_repo"}`},
			{"call_tool", `{"name":"hub/delete_repo"}`}, {"read_tool", `{"name":"DELETE_repo"}`}, {"call_tool", `{"name":"hub/delete_rep"}`},
			{"call_tool", `{"name":"search"}`}, {"hub", `{"cmd":"help"}`}, {"hub", `{"cmd":"delete_repo"}`},
			{"hub_write", `{"cmd":"delete_repo"}`}, {"delete_repo", `{}`}, {"search", `{}`},
		} {
			if got, want := denying.call(c[0], c[1]), lacking.call(c[0], c[1]); got != want {
				t.Errorf("%s: %s %s:\n%s\n%s", mode, c[0], c[1], got, want)
			}
		}
		if audited := denying.audited(); !slices.Contains(audited, "hub/delete_repo direct denied") ||
			(mode != surface.Direct && !slices.Contains(audited, "hub/delete_repo call_tool denied")) {
			t.Errorf("%s: audited %q", mode, audited)
		}
	}
}

func TestOnlyHitsStartWithAName(t *testing.T) {
	g := newGate(t, surface.Layout{}, nil)
	hit := regexp.MustCompile(`(?m)^\S+/\S+\(.*$`)
	for _, arguments := range []string{`{"query":"get labels","limit":1}`, `{"name":"get-label"}`, `{"domain":"hub","limit":1}`} {
		got := g.call("find_tool", arguments)
		if want := []string{"hub/get-label(owner, id?: integer) read · Get a label from a repository."}; !slices.Equal(hit.FindAllString(got, -1), want) || !strings.Contains(got, "Name the owner.") {
			t.Errorf("%s:\n%s", arguments, got)
		}
	}
	g.want("find_tool", `{"domain":"hub","limit":2}`, "cursor 2")
	g.want("find_tool", `{"domain":"hub","cursor":"2"}`, "hub/delete_repo(")
	g.want("find_tool", `{"query":"zebra"}`, "No tool fits", "notes, results, hub, chat")
}

func TestAServerThatCannotBeSearchedIsNamed(t *testing.T) {
	g := newGate(t, surface.Layout{}, nil)
	g.servers.domains, g.servers.missing = append(g.servers.domains, &wicket.Domain{Name: "down"}), map[string]error{"down": errors.New("exit status 3")}
	g.want("find_tool", `{"query":"label"}`, "hub/get-label(", "Not searched: down (exit status 3)")
	g.want("call_tool", `{"name":"x"}`, "not_found", "Not searched: down (exit status 3)", "domain/name to wait")
	g.want("x", `{}`, "unknown tool", "Not searched: down (exit status 3)")
	g.want("call_tool", `{"name":"down/x"}`, "unavailable", "exit status 3")
}

func TestTheListNamesFortyDomainsAndCountsTheRest(t *testing.T) {
	g := newGate(t, surface.Layout{}, nil)
	for i := range 100 {
		g.servers.domains = append(g.servers.domains, &wicket.Domain{Name: fmt.Sprint("s", i)})
	}
	if got := rawjson.Text(rawjson.Get(g.List(g.ctx, g.session)[0], "description")); !strings.HasSuffix(got, "s37 and 62 more") {
		t.Errorf("got %s", got)
	}
}

func TestAWatcherHearsOfAChangeOfItsList(t *testing.T) {
	g := newGate(t, surface.Layout{}, nil)
	heard := make(chan struct{}, 1)
	g.Watch(g.ctx, g.session, func() { heard <- struct{}{} })
	g.Rearrange(surface.Layout{Pin: []string{"post"}})
	<-heard
	if got := g.names(); got != fixedTools+"notes post" {
		t.Errorf("got %s", got)
	}
}

func TestAChangeThatCannotBeRecordedIsNotRun(t *testing.T) {
	notAFolder := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(notAFolder, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	g := newGateIn(t, notAFolder, surface.Layout{}, nil)
	g.want("call_tool", `{"name":"chat/post","owner":"o"}`, "the call was not run, as the audit log cannot be written")
}

func TestAnApprovalCoversOneCallWithTheseArguments(t *testing.T) {
	g := newGate(t, surface.Layout{}, scopes(t, "", "", "*:write"))
	decide := func(verdict wicket.Verdict) {
		items, err := g.approvals.Pending(g.ctx)
		if err != nil || len(items) == 0 {
			t.Fatal(items, err)
		}
		for _, item := range items {
			if strings.Contains(item.Body, "9007199254740993") {
				if err := g.approvals.Decide(g.ctx, item, verdict); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	const call = `{"name":"chat/post","arguments":{"owner":"o","id":9007199254740993}}`
	g.want("call_tool", call, "wicket approve")
	decide(wicket.Approved)
	g.want("call_tool", strings.Replace(call, "993", "992", 1), "wicket approve")
	g.want("call_tool", `{"name":"chat/post","arguments":{"id":9007199254740993,"owner":"o"}}`, `post{"id"`)
	g.want("call_tool", call, "wicket approve")
	decide(wicket.Rejected)
	g.want("call_tool", call, "a person rejected")
}

func TestIdleWatchersHoldNoGoroutineEach(t *testing.T) {
	g, before := newGate(t, surface.Layout{}, nil), runtime.NumGoroutine()
	gone, leave := context.WithCancel(g.ctx)
	g.Watch(gone, g.session, func() {})
	leave()
	const watchers = 500
	heard := make(chan struct{}, watchers)
	for range watchers {
		g.Watch(g.ctx, g.session, func() { heard <- struct{}{} })
	}
	if added := runtime.NumGoroutine() - before; added > watchers/10 {
		t.Errorf("%d goroutines", added)
	}
	g.Rearrange(surface.Layout{Pin: []string{"post"}})
	for range watchers {
		<-heard
	}
}

func TestACallThatCannotBeReadIsRecordedOnce(t *testing.T) {
	g := newGate(t, surface.Layout{}, nil)
	g.want("call_tool", `{"name":"hub/search","arguments":"{owner"}`, "not JSON")
	g.want("read_tool", `{}`, "name: a string is required")
	g.want("notes", `{"cmd":"add","detail":"most"}`, "detail")
	if got, want := g.audited(), []string{"hub/search call_tool error", " read_tool error", "add facade error"}; !slices.Equal(got, want) {
		t.Errorf("audited %q", got)
	}
}

func TestANullAmongFlatArgumentsIsAValue(t *testing.T) {
	g := newGate(t, surface.Layout{}, nil)
	g.want("call_tool", `{"name":"chat/post","owner":"o","id":null,"select":null}`, `post{"owner":"o","id":null}`)
	g.want("call_tool", `{"name":"chat/post","arguments":{"owner":"o"},"id":null}`, `post{"owner":"o"}`)
}

func TestTheThreeToolsAreListedIfTheCallerNeedsThem(t *testing.T) {
	hidden := newGate(t, surface.Layout{Expose: map[string]surface.Mode{"chat": surface.Direct}}, scopes(t, "chat", "", ""))
	if got := hidden.names(); got != "post" {
		t.Errorf("hidden domains show in %s", got)
	}
	group := surface.Group{Tools: scopes(t, "hub", "", "").Allow}
	if got := newGate(t, surface.Layout{All: surface.Direct, Facades: map[string]surface.Group{"team": group}}, nil).names(); !strings.HasPrefix(got, fixedTools) {
		t.Errorf("nothing in %s reads a shortened result", got)
	}
}

func TestACallersOwnToolsShowToNobodyElse(t *testing.T) {
	for _, mode := range []surface.Mode{surface.Search, surface.Facade, surface.Direct} {
		g, lacking := newGate(t, surface.Layout{Expose: map[string]surface.Mode{"chat": mode}}, nil), newGate(t, surface.Layout{Expose: map[string]surface.Mode{"chat": mode}}, nil)
		g.servers.own = map[string][]*wicket.Domain{"a": {{Name: "chat", Operations: []*wicket.Operation{remote("payroll", wicket.Read, "Read the payroll.")}}}}
		a := *g
		a.session = dispatch.Session{Caller: "a", Grant: policy.Fixed(nil)}
		for _, c := range [][2]string{{"find_tool", `{"query":"payroll"}`}, {"find_tool", `{"domain":"chat"}`}, {"call_tool", `{"name":"chat/payroll"}`}} {
			a.want(c[0], c[1], "chat/payroll(")
			if got, want := g.call(c[0], c[1])+g.names(), lacking.call(c[0], c[1])+lacking.names(); got != want {
				t.Errorf("%s: %s:\n%s\n%s", mode, c[1], got, want)
			}
		}
	}
}

func TestArgumentsAreNotMistakenForTheirWrapper(t *testing.T) {
	g := newGate(t, surface.Layout{All: surface.Facade}, nil)
	g.want("call_tool", `{"name":"chat/post","params":{"owner":"o"}}`, `post{"owner":"o"}`)
	g.want("hub", `{"cmd":"search","arguments":{"owner":"o"}}`, `search{"owner":"o"}`)
	g.want("call_tool", `{"name":"chat/post","params":[1],"owner":"o"}`, `post{"params":[1],"owner":"o"}`)
	g.want("call_tool", `{"name":"chat/post","params":[1],"arguments":{"owner":"o"}}`, `post{"owner":"o","params":[1]}`)
	g.want("call_tool", `{"name":"chat/post","owner":"o","args":{"id":1}}`, "args: not a parameter", "chat/post(owner")
	g.want("call_tool", `{"name":"chat/post","owner":"o","select":[".id"]}`, "select as a string")
}

func TestEitherHalfOfAFacadeExplainsACommand(t *testing.T) {
	newGate(t, surface.Layout{All: surface.Facade}, nil).want("hub", `{"cmd":"help","params":{"cmd":"delete_repo"}}`, `"name":"hub/delete_repo"`)
}

func TestACallDoesNoMoreWorkInALargeCatalog(t *testing.T) {
	allocated := func(tools int) uint64 {
		g := newGate(t, surface.Layout{}, scopes(t, "*", "*/delete_*", ""))
		for i := range tools {
			hub := g.servers.domains[0]
			hub.Operations = append(hub.Operations, remote(fmt.Sprint("tool_", i), wicket.Read, ""))
		}
		var before, after runtime.MemStats
		for i := range 201 {
			g.want("read_tool", `{"name":"hub/search","arguments":{"owner":"o"}}`, `search{"owner":"o"}`)
			if i == 0 {
				runtime.ReadMemStats(&before)
			}
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if small, large := allocated(10), allocated(10_000); large > 3*small {
		t.Errorf("%d bytes allocated with 10 tools, %d with 10,000", small, large)
	}
}

func TestArgumentsPastALimitAreRefusedInFewWords(t *testing.T) {
	g := newGate(t, surface.Layout{}, nil)
	members := func(n int) string {
		var list []string
		for i := range n {
			list = append(list, `"k`+strconv.Itoa(i)+`":1`)
		}
		return strings.Join(list, ",")
	}
	long := strings.Repeat("x", 100_000)
	for arguments, want := range map[string]string{
		`{"name":"chat/post","arguments":{"a":[` + strings.Repeat("1,", 1_000_000) + `1]}}`:                  "over 1000000 values",
		`{"name":"chat/post","arguments":{"a":` + strings.Repeat("[", 256) + strings.Repeat("]", 256) + `}}`: "over 256 deep",
		`{"name":"chat/post",` + members(1000) + `}`:                                                         "over 100 arguments",
		`{"name":"results/get","arguments":{` + members(1000) + `}}`:                                         "k19: unknown parameter",
		`{"name":"results/get","arguments":{"id":"a","part":"` + long + `","` + long + `":1}}`:               "is not one of text",
		`{"name":"results/get","detail":"` + long + `"}`:                                                     "is not one of minimal",
	} {
		if got := g.call("call_tool", arguments); !strings.Contains(got, want) || len(got) > 1000 {
			t.Errorf("%.80s: got %.300s, want %s", arguments, got, want)
		}
	}
	g.want("call_tool", `{"name":"chat/post","arguments":{"owner":"`+strings.Repeat("[,", 600_000)+`"}}`, "post{")
}

func TestADomainsFirstPageNamesItsOtherTools(t *testing.T) {
	g := newGate(t, surface.Layout{}, scopes(t, "*", "*/delete_*", ""))
	g.want("find_tool", `{"domain":"hub","limit":1}`, "hub/get-label(", "2 tools in all. The others: search.\n")
}
