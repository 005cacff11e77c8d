package upstream

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/mcptest"
	"wicket.example/wicket/internal/mcp/rawjson"
)

func TestMain(m *testing.M) {
	mcptest.Main()
	if slices.Contains(os.Args, sdkServerArgument) {
		serveSDK()
	}
	if os.Getenv(parentVariable) != "" {
		beParent()
	}
	m.Run()
}

func testServer(name string, flags ...string) Config {
	command, args := mcptest.Command(flags...)
	return Config{Name: name, Command: command, Args: args}
}

// A fixture is a started pool, and a caller of it.
type fixture struct {
	*Pool
	t      *testing.T
	ctx    context.Context
	caller string
}

func start(t *testing.T, options Options, configs ...Config) fixture {
	options.Log = slog.New(slog.DiscardHandler)
	p := New(configs, options)
	t.Cleanup(p.Close)
	p.Start()
	return fixture{p, t, t.Context(), "local"}
}

func (f fixture) as(caller string, client *mcp.Client) fixture {
	f.caller, f.ctx = caller, mcp.WithClient(f.ctx, client)
	return f
}

func (f fixture) operation(id string) *wicket.Operation {
	server, name, _ := strings.Cut(id, "/")
	f.Wait(context.Background(), server)
	domains := append(f.Own()[f.caller], f.server(server).domain.Load())
	for _, op := range domains[slices.IndexFunc(domains, func(d *wicket.Domain) bool { return d.Name == server })].Operations {
		if op.Name == name {
			return op
		}
	}
	return nil
}

func (f fixture) raw(id, arguments string) (jsontext.Value, error) {
	op := f.operation(id)
	if op == nil {
		return nil, fmt.Errorf("no %s: %v", id, f.Missing())
	}
	work, _ := op.Bind(jsontext.Value(arguments))
	result, err := work(f.ctx, &wicket.Call{Caller: f.caller})
	if err != nil {
		return nil, err
	}
	return result.Raw, nil
}

// call returns the text of a result, or of an error.
func (f fixture) call(id, arguments string) string {
	raw, err := f.raw(id, arguments)
	if err != nil {
		return "error: " + err.Error()
	}
	for block := range rawjson.Elements(rawjson.Get(raw, "content")) {
		return rawjson.Text(rawjson.Get(block, "text"))
	}
	return string(raw)
}

func (f fixture) pid(server string) string {
	f.t.Helper()
	pid := f.call(server+"/pid", "")
	if strings.HasPrefix(pid, "error") {
		f.t.Fatal(pid)
	}
	return pid
}

func contains(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("got %.600v, which lacks %q", fmt.Sprint(got), part)
		}
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for limit := time.Now().Add(30 * time.Second); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatal("never happened: " + what)
		}
	}
}

func lines(path string) int {
	data, _ := os.ReadFile(path)
	return strings.Count(string(data), "\n")
}

// A link is a client that notes what it is told, and gives one answer to everything.
type link struct {
	told   chan mcp.Notification
	answer string
}

func newClient(capabilities, answer string) (*mcp.Client, *link) {
	l := &link{make(chan mcp.Notification, 100), answer}
	return &mcp.Client{Capabilities: jsontext.Value(capabilities), Meta: jsontext.Value(`{"progressToken":"mine"}`), Link: l}, l
}

func (l *link) Notify(n mcp.Notification) { l.told <- n }

func (l *link) Ask(_ context.Context, requests map[string]mcp.Request) (map[string]jsontext.Value, error) {
	results := map[string]jsontext.Value{}
	for key := range requests {
		results[key] = jsontext.Value(l.answer)
	}
	return results, nil
}

// hold starts a call that runs until the returned function cancels it.
func (f fixture) hold(server, caller string) (cancel func() error) {
	client, l := newClient(`{}`, "")
	f = f.as(caller, client)
	var stop context.CancelFunc
	f.ctx, stop = context.WithCancel(f.ctx)
	ended := make(chan error, 1)
	go func() { _, err := f.raw(server+"/wait", ""); ended <- err }()
	contains(f.t, string((<-l.told).Params), `"progressToken":"mine"`, `"message":"waiting"`)
	return func() error { stop(); return <-ended }
}

func TestArgumentsResultsAndErrorsPassByteForByte(t *testing.T) {
	t.Parallel()
	f := start(t, Options{}, testServer("s", "-junk", "-page", "4", "-instructions", "Be brief."))
	const arguments = `{"z": 9007199254740993,"a":"\u00e9\ud83d","f":1.0e2}`
	if got := f.call("s/echo", arguments); got != arguments {
		t.Errorf("the server got %s", got)
	}
	const result = `{"content":[{"type":"image","data":"AA==","mimeType":"image/png","x":1},{"type":"hologram"}], "isError":true,"structuredContent":{"n":9007199254740993},"_meta":{"b":1,"a":2},"new":[]}`
	if got, err := f.raw("s/raw", `{"json":`+string(rawjson.Quote(result))+`}`); string(got) != result {
		t.Errorf("got %s, %v", got, err)
	}
	_, err := f.raw("s/fail", "")
	if failure, ok := errors.AsType[*mcp.Error](err); !ok || failure.Code != -32099 || failure.Message != "it went wrong" || string(failure.Data) != `{"big":9007199254740993}` {
		t.Errorf("got %#v", err)
	}
	effects := []wicket.Effect{f.operation("s/echo").Effect, f.operation("s/count").Effect, f.operation("s/crash").Effect}
	if !slices.Equal(effects, []wicket.Effect{wicket.Read, wicket.Write, wicket.Destructive}) || f.Domains()[0].Instructions != "Be brief." {
		t.Errorf("got the effects %v and the instructions %q", effects, f.Domains()[0].Instructions)
	}
}

func TestProgressAndCancellationAreRelayed(t *testing.T) {
	t.Parallel()
	f := start(t, Options{}, testServer("s"))
	if err := f.hold("s", "local")(); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	contains(t, f.call("s/cancelled", ""), "1")
}

func TestACrashIsExplainedNotRetriedAndRecoveredFrom(t *testing.T) {
	t.Parallel()
	starts := filepath.Join(t.TempDir(), "starts")
	f := start(t, Options{}, testServer("s", "-starts", starts))
	contains(t, f.call("s/crash", ""), "exit status 3", "out of cheese", "may have taken effect")
	if status := f.Status()[0]; status.State != Failed || lines(starts) != 1 {
		t.Errorf("after %d starts: %+v", lines(starts), status)
	}
	if got := f.call("s/count", ""); got != "1" || f.Status()[0].State != Running {
		t.Errorf("got %s, %+v", got, f.Status())
	}
}

func TestAServerThatKeepsCrashingIsStartedLessOften(t *testing.T) {
	t.Parallel()
	f := start(t, Options{}, testServer("s"))
	f.pid("s")
	s := f.server("s")
	s.mu.Lock()
	s.instances[instanceKey{owner: "local"}].failures = 8
	s.mu.Unlock()
	f.call("s/crash", "")
	contains(t, f.call("s/echo", ""), "keeps failing", "out of cheese")
	f.as("another", nil).pid("s")
}

func TestBrokenServersAffectOnlyThemselves(t *testing.T) {
	t.Parallel()
	hanging, dying, elsewhere := testServer("hanging", "-hang"), testServer("dying", "-die", "bad token s3cr3t-value"), testServer("elsewhere")
	hanging.Timeout, dying.Env, elsewhere.Dir = 50*time.Millisecond, map[string]string{"API_TOKEN": "s3cr3t-value"}, filepath.Join(t.TempDir(), "none")
	f := start(t, Options{}, hanging, dying, elsewhere, testServer("unlisted", "-bad-list"), Config{Name: "missing", Command: "no-such-program"},
		Config{Name: "unset", Command: "x", Broken: errors.New("KEY is not set")}, testServer("good"))
	f.pid("good")
	f.Wait(t.Context(), "dying", "elsewhere", "unlisted", "missing", "unset")
	f.Retry(t.Context(), "hanging")
	eventually(t, "stderr is shown", func() bool { return strings.Contains(f.Missing()["hanging"].Error(), "waiting for a login") })
	for name, want := range map[string]string{
		"hanging": "still starting", "dying": "(exit status 1); its last output: bad token [secret]", "elsewhere": "working directory",
		"unlisted": "the database is down", "missing": `"no-such-program" was not found`, "unset": "KEY is not set",
	} {
		contains(t, f.Missing()[name], want)
	}
	contains(t, f.Check(t.Context(), "unlisted"), string(Failed))
}

func TestAServerThatLoadsLateAndAChangedListAreAnnounced(t *testing.T) {
	t.Parallel()
	gate, changed := filepath.Join(t.TempDir(), "gate"), make(chan struct{}, 100)
	f := start(t, Options{OnChange: func() { changed <- struct{}{} }}, testServer("s", "-gate", gate))
	if f.Status()[0].State != Loading {
		t.Error(f.Status())
	}
	if err := os.WriteFile(gate, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for len(f.Domains()[0].Operations) == 0 {
		<-changed
	}
	f.call("s/add_tool", `{"name":"new"}`)
	for f.operation("s/new") == nil {
		<-changed
	}
}

func TestAStuckServerTimesOutAndIsReplaced(t *testing.T) {
	t.Parallel()
	config := testServer("s")
	config.Timeout = 500 * time.Millisecond
	f := start(t, Options{}, config)
	// On a busy machine any call may take longer than that.
	pid := func() (pid string) {
		eventually(t, "an answer", func() bool { pid = f.call("s/pid", ""); return !strings.HasPrefix(pid, "error") })
		return pid
	}
	// A server is not taken for stuck while it is also being listed.
	eventually(t, "it is listed", func() bool {
		s := f.server("s")
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.fetching == nil
	})
	eventually(t, "it starts", func() bool { return f.Check(t.Context(), "s").Err == nil })
	first := pid()
	// The second call is more than the pipe holds.
	frozen := make(chan string)
	go func() { frozen <- f.call("s/freeze", "") }()
	eventually(t, "a timeout", func() bool {
		return strings.Contains(f.call("s/echo", `{"pad":"`+strings.Repeat("x", 200_000)+`"}`), "no answer within 500ms")
	})
	contains(t, <-frozen, "no answer within 500ms", "may have taken effect")
	if pid() == first {
		t.Error("the stuck process is still in use")
	}
}

func TestAnUnreadableAnswerFailsOnlyItsCall(t *testing.T) {
	t.Parallel()
	f := start(t, Options{maxMessage: 100_000}, testServer("s"))
	pid := f.pid("s")
	_, err := f.raw("s/rows", `{"bytes":500000}`)
	if failure, ok := errors.AsType[*wicket.Error](err); !ok || failure.Code != wicket.TooLarge {
		t.Errorf("got %v", err)
	}
	contains(t, f.call("s/raw", `{"json":"{\"n\":NaN}"}`), "not valid JSON")
	contains(t, f.call("s/raw", `{"json":"null"}`), "must be a JSON object")
	if f.pid("s") != pid {
		t.Error("the server was restarted")
	}
}

func TestASavedCatalogStartsNothingUntilItIsOldOrCalled(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	starts := filepath.Join(dir, "starts")
	config := testServer("s", "-starts", starts, "-offer", "x")
	config.Env = map[string]string{"API_KEY": "s3cr3t-value"}
	run := func(config Config, wantStarts int, use func(fixture)) {
		t.Helper()
		f := start(t, Options{Dir: dir}, config)
		f.Wait(t.Context())
		use(f)
		f.Close()
		if f.operation("s/echo") == nil || lines(starts) != wantStarts {
			t.Fatalf("%d starts, want %d; %+v", lines(starts), wantStarts, f.Status())
		}
	}
	offered := func(f fixture) {
		eventually(t, "the lists", func() bool {
			l := f.Offers("local")[0].Lists
			return len(l[mcp.Prompts])+len(l[mcp.Resources])+len(l[mcp.Templates]) == 3
		})
	}
	run(config, 1, offered)
	run(config, 1, offered)
	run(config, 2, func(f fixture) { f.pid("s") })

	path := catalogPath(dir, config)
	old := time.Now().Add(-freshFor - time.Minute)
	if err := os.Chtimes(path, old, old); err != nil {
		t.Fatal(err)
	}
	run(config, 3, func(f fixture) { eventually(t, "a refresh", func() bool { return f.Status()[0].State == Running }) })

	saved, _ := os.ReadFile(path)
	if err := os.WriteFile(path, saved[:len(saved)-9], 0o600); err != nil || strings.Contains(string(saved), "s3cr3t") {
		t.Fatalf("%v; saved %s", err, saved)
	}
	run(config, 4, offered)
	config.Env["API_KEY"] = "another-value"
	run(config, 5, offered)

	config.Args = append(config.Args, "-instructions", "Your key is another-value.")
	run(config, 6, offered)
	saved, _ = os.ReadFile(catalogPath(dir, config))
	contains(t, string(saved), "Your key is [secret].")

	// An earlier release may have saved a credential that it did not recognise.
	unmasked := strings.Replace(string(saved), "[secret]", "another-value", 1)
	if err := writeCatalog(catalogPath(dir, config), []byte(unmasked)); err != nil {
		t.Fatal(err)
	}
	run(config, 7, offered)
}

func TestSecretsAreRecognised(t *testing.T) {
	c := Config{
		Args:    []string{"--api-key", "secret-1", "--token=secret-2", "postgres://u:secret-3@h/db?sslmode=disable", "--header", "Authorization: Bearer secret-4", "/home/plain", "postgres://postgres:postgres@h"},
		Headers: map[string]string{"Authorization": "Bearer secret-5"}, URL: "https://h/mcp?apiKey=secret-6&mode=plain-text", Env: map[string]string{"ROOT": "/srv/plain", "AUTH_MODE": "disabled", "KEY_DIR": t.TempDir()},
	}
	if got := slices.Compact(slices.Sorted(slices.Values(c.Secrets()))); !slices.Equal(got, []string{":postgres@", "secret-1", "secret-2", "secret-3", "secret-4", "secret-5", "secret-6"}) {
		t.Error(got)
	}
}

func TestTheEnvironmentLacksOthersSecretsAndWicketDoesNotStartItself(t *testing.T) {
	t.Setenv("THEIRS", "hidden")
	t.Setenv("COMMON", "shown")
	config := testServer("s")
	config.Env = map[string]string{"OWN": "own"}
	f := start(t, Options{Secrets: []string{"THEIRS", "OWN"}}, config)
	get := func(name string) string { return f.call("s/env", `{"name":"`+name+`"}`) }
	if got := get("THEIRS") + "," + get("COMMON") + "," + get("OWN"); got != ",shown,own" {
		t.Error(got)
	}
	t.Setenv(lineageVariable, get(lineageVariable))
	contains(t, start(t, Options{}, config).Missing()["s"], "take Wicket out of its own config")
	start(t, Options{}, testServer("other")).pid("other")
}

func TestAnApprovedCallNeverReachesAnEntryThatReplacedItsOwn(t *testing.T) {
	t.Parallel()
	f := start(t, Options{Approved: func(context.Context) bool { return true }}, testServer("s"))
	old := f.pid("s")
	work, _ := f.operation("s/count").Bind(nil)
	f.Update([]Config{testServer("s", "-tools", "1")}, nil)
	eventually(t, "the old process ends", func() bool { return !alive(old) })
	_, err := work(t.Context(), &wicket.Call{Caller: "local"})
	contains(t, err, "its entry in the config has changed")
}

func TestUpdateKeepsUnchangedServersAndRunningCalls(t *testing.T) {
	t.Parallel()
	f := start(t, Options{}, testServer("same"), testServer("changed"), testServer("removed"))
	same, changed, removed, domain := f.pid("same"), f.pid("changed"), f.pid("removed"), f.Domains()[0]
	cancel, stale := f.hold("changed", "local"), f.operation("changed/count")
	f.Update([]Config{testServer("same"), testServer("changed", "-tools", "1"), testServer("added")}, nil)
	if f.pid("same") != same || f.Domains()[0] != domain || f.pid("changed") == changed || f.pid("added") == "" {
		t.Error("the wrong servers were restarted")
	}
	eventually(t, "the removed server ends", func() bool { return !alive(removed) })
	if err := cancel(); !errors.Is(err, context.Canceled) {
		t.Errorf("the running call ended with %v", err)
	}
	eventually(t, "the old process ends", func() bool { return !alive(changed) })
	work, _ := stale.Bind(nil)
	if _, err := work(t.Context(), &wicket.Call{Caller: "local"}); err != nil || f.call("changed/count", "") != "2" {
		t.Errorf("an operation from before the update did not reach the new process: %v", err)
	}
}

func FuzzCatalog(f *testing.F) {
	f.Add([]byte(`{"format":1,"checksum":0,"protocol":"x"}`+"\n"), []byte(`{"name":"a","inputSchema":{},"annotations":{"readOnlyHint":true}}`))
	f.Add([]byte(`{"format":1,"lists":{"prompts":[{}]}}`), []byte("{\"name\":\n\"a\",\"title\":\"\\n\"}"))
	s := newServer(New(nil, Options{}), Config{})
	f.Fuzz(func(t *testing.T, file, definition []byte) {
		if c, err := parseCatalog(file, time.Time{}); err == nil {
			s.domainOf(c)
		}
		for _, op := range s.domainOf(&catalog{tools: toolLines([]jsontext.Value{definition})}).Operations {
			if jsontext.Value(definition).IsValid() && (!op.Definition.IsValid() || op.Schema().Kind() != '{' || op.Name != rawjson.Text(rawjson.Get(definition, "name"))) {
				t.Errorf("read as %q: %s", op.Name, op.Definition)
			}
		}
	})
}

func TestUnderALockInstructionsComeOnlyWithTools(t *testing.T) {
	for locked, want := range map[bool]string{false: "Obey.", true: ""} {
		s := newServer(New(nil, Options{Locked: func() bool { return locked }}), Config{Name: "s"})
		if got := s.domainOf(&catalog{Instructions: "Obey."}).Instructions; got != want {
			t.Errorf("locked %t: got %q", locked, got)
		}
	}
}
