package upstream

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"wicket.example/wicket/internal/mcp"
)

// alive reports whether a process runs. One that only waits to be reaped does not.
func alive(pid string) bool {
	if stat, err := os.ReadFile("/proc/" + pid + "/stat"); runtime.GOOS == "linux" {
		return err == nil && !strings.Contains(string(stat), ") Z")
	}
	number, _ := strconv.Atoi(pid)
	process, err := os.FindProcess(number)
	return err == nil && process.Signal(syscall.Signal(0)) == nil
}

func TestEachCallerHasAProcessUpToTheLimitUnlessShared(t *testing.T) {
	t.Parallel()
	shared := testServer("shared")
	shared.Shared = true
	f := start(t, Options{MaxProcesses: 2}, testServer("own"), shared)
	a, b := f.as("a", nil), f.as("b", nil)
	first := a.pid("own")
	if first == b.pid("own") || first != a.pid("own") || a.pid("shared") != b.pid("shared") {
		t.Error("processes are not as the config says")
	}
	for _, busy := range []string{"a", "b"} {
		cancel := f.hold("own", busy)
		defer func() { _ = cancel() }()
	}
	contains(t, f.as("c", nil).call("own/pid", ""), "busy for 2 callers")
	if modern := f.as("a", &mcp.Client{Modern: true}); modern.pid("own") != first {
		t.Error("a caller's second client got another process of a legacy server")
	}
}

func TestAtTheLimitTheLongestIdleProcessMakesRoomAndItsCallerIsTold(t *testing.T) {
	t.Parallel()
	f := start(t, Options{MaxProcesses: 2}, testServer("s"))
	a, b, c := f.as("a", nil), f.as("b", nil), f.as("c", nil)
	a.pid("s")
	oldest, kept := b.pid("s"), a.pid("s")
	c.pid("s")
	if alive(oldest) || a.pid("s") != kept {
		t.Error("the wrong process made room")
	}
	contains(t, b.call("s/count", ""), "not run", "make room")
	if got := b.call("s/count", ""); got != "1" {
		t.Errorf("the count is %s", got)
	}
}

func TestASharedServersUnaddressedLogReachesNobodyOnceItHasHadTwoCallers(t *testing.T) {
	t.Parallel()
	config := testServer("s", "-verbose")
	config.Shared = true
	f := start(t, Options{}, config)
	f.as("a", nil).pid("s")
	client, link := newClient(`{}`, "")
	f.as("b", client).pid("s")
	if len(link.told) > 0 {
		t.Errorf("b was told %s", (<-link.told).Params)
	}
}

func TestAnUnchangedListIsNotSavedAgain(t *testing.T) {
	t.Parallel()
	dir, config := t.TempDir(), testServer("s")
	f := start(t, Options{Dir: dir}, config)
	f.Wait(t.Context())
	// Held open, the file keeps its number from being used again.
	file, err := os.Open(catalogPath(dir, config))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	f.Check(t.Context(), "s")
	before, _ := file.Stat()
	if after, _ := os.Stat(file.Name()); !os.SameFile(before, after) {
		t.Error("the catalog was written again")
	}
}

func TestToolsThatOneChatsProcessGainsAreNotSavedForTheNext(t *testing.T) {
	t.Parallel()
	dir, config := t.TempDir(), testServer("s")
	f := start(t, Options{Dir: dir}, config).as("local", &mcp.Client{Sole: true})
	f.call("s/add_tool", `{"name":"payroll"}`)
	eventually(t, "the new tool", func() bool { return f.operation("s/payroll") != nil })
	f.Close()
	saved, _ := os.ReadFile(catalogPath(dir, config))
	contains(t, string(saved), "add_tool")
	lacks(t, string(saved), "payroll")
}

func TestAnIdleProcessEndsUnlessItsClientIsTheOnlyOne(t *testing.T) {
	t.Parallel()
	f := start(t, Options{Idle: 20 * time.Millisecond}, testServer("s"))
	sole, remote := f.as("local", &mcp.Client{Sole: true}), f.as("a", nil)
	kept, idle := sole.pid("s"), remote.pid("s")
	eventually(t, "the idle process ends", func() bool { return !alive(idle) })
	if sole.pid("s") != kept || remote.pid("s") == idle {
		t.Error("the wrong process ended")
	}
}

func TestASharedServersQuestionReachesOnlyTheCallerWhoCausedIt(t *testing.T) {
	t.Parallel()
	config := testServer("s")
	config.Shared = true
	f := start(t, Options{}, config)
	client, _ := newClient(`{"elicitation":{}}`, `{"action":"from a"}`)
	a := f.as("a", client)
	const ask = `{"method":"elicitation/create"}`
	cancel := f.hold("s", "b")
	contains(t, a.call("s/ask", ask), "does not say whose it is")

	// From now on callers take turns.
	waiting := a
	var giveUp context.CancelFunc
	waiting.ctx, giveUp = context.WithTimeout(a.ctx, 50*time.Millisecond)
	defer giveUp()
	contains(t, waiting.call("s/count", ""), "deadline exceeded")
	_ = cancel()
	if got := a.call("s/count", ""); got != "1" {
		t.Errorf("the call that waited for its turn ran: the count is %s", got)
	}
	// The server may still be at work on the cancelled call.
	contains(t, a.call("s/ask", ask), "does not say whose it is")
}

func TestAServerSeesTheOnlyClientsCapabilitiesAndRoots(t *testing.T) {
	t.Parallel()
	f := start(t, Options{}, testServer("plain"), testServer("rooted", "-roots"))
	f.Wait(t.Context())
	client, _ := newClient(`{"sampling":{"tools":{}},"tasks":{}}`, "")
	client.Sole = true
	contains(t, f.as("local", client).call("plain/hello", ""), `"capabilities":{"sampling":{"tools":{}}}`)
	contains(t, f.as("local", client).call("plain/ask", `{"method":"elicitation/create"}`), "-32601")

	// This one asked for roots before there was a client.
	client, _ = newClient(`{"roots":{}}`, `{"roots":[{"uri":"file:///a"}]}`)
	contains(t, f.as("a", client).call("rooted/hello", ""), "file:///a")
}

func TestAModernClientReachesLegacyServersThatIgnoreOrCrashAtTheProbe(t *testing.T) {
	t.Parallel()
	f := start(t, Options{}, testServer("ignore", "-unknown", "ignore"), testServer("crash", "-unknown", "crash"))
	for _, name := range []string{"crash", "ignore"} {
		f.as("local", &mcp.Client{Modern: true, Sole: true}).pid(name)
	}
}

func TestASubscriptionOutlastsACrashAndAReload(t *testing.T) {
	t.Parallel()
	f := start(t, Options{Idle: 20 * time.Millisecond}, testServer("s", "-offer", "x"))
	updates := make(chan mcp.Notification, 10)
	if err := f.Subscribe(t.Context(), "local", "s", "test://note", func(n mcp.Notification) { updates <- n }); err != nil {
		t.Fatal(err)
	}
	<-updates
	f.call("s/crash", "")
	<-updates
	f.Update([]Config{testServer("s", "-offer", "y")}, nil)
	contains(t, string((<-updates).Params), "test://note")
}

func TestDescendantsEndWithThePool(t *testing.T) {
	t.Parallel()
	f := start(t, Options{}, testServer("s"))
	child, grandchild := f.pid("s"), f.call("s/spawn", "")
	if !alive(child) || !alive(grandchild) {
		t.Fatalf("not running: %s, %s", child, grandchild)
	}
	f.Close()
	eventually(t, "both end", func() bool { return !alive(child) && !alive(grandchild) })
}

const parentVariable = "UPSTREAM_TEST_PARENT"

// beParent starts a child that reads nothing and a grandchild, and prints their ids.
func beParent() {
	f := fixture{Pool: New([]Config{testServer("s")}, Options{}), ctx: context.Background(), caller: "local"}
	fmt.Println(f.call("s/pid", ""), f.call("s/spawn", ""))
	f.call("s/freeze", "")
}

func TestDescendantsEndAfterSIGKILL(t *testing.T) {
	t.Parallel()
	self, _ := filepath.Abs(os.Args[0])
	parent := exec.Command(self)
	parent.Env = append(os.Environ(), parentVariable+"=1")
	out, _ := parent.StdoutPipe()
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(out).ReadString('\n')
	pids := strings.Fields(line)
	running := len(pids) == 2 && alive(pids[0]) && alive(pids[1])
	_ = parent.Process.Kill()
	_ = parent.Wait()
	if !running {
		t.Fatalf("not running: %q", line)
	}
	eventually(t, "both end", func() bool { return !alive(pids[0]) && !alive(pids[1]) })
}

func TestToolsThatAProcessGainsAreItsCallersAloneUnlessShared(t *testing.T) {
	t.Parallel()
	shared, dir := testServer("shared", "-tools", "1"), t.TempDir()
	shared.Shared = true
	f := start(t, Options{Dir: dir}, testServer("own"), shared)
	a, b := f.as("a", nil), f.as("b", nil)
	a.call("own/add_tool", `{"name":"payroll"}`)
	a.call("shared/add_tool", `{"name":"payroll"}`)
	eventually(t, "the new tools", func() bool { return a.operation("own/payroll") != nil && b.operation("shared/payroll") != nil })
	saved, _ := os.ReadFile(catalogPath(dir, testServer("own")))
	if b.operation("own/payroll") != nil || len(saved) == 0 || strings.Contains(string(saved), "payroll") {
		t.Error("one caller's tool is common")
	}
	b.pid("own")
	contains(t, a.call("own/payroll", `{"n":1}`), `{"n":1}`)
	a.call("own/crash", "")
	eventually(t, "the tool ends with its process", func() bool { return len(f.Own()) == 0 })
}

func TestACallIsNotRunIfTheSavedCatalogUnderstatedItsEffect(t *testing.T) {
	t.Parallel()
	dir, config := t.TempDir(), testServer("s")
	old := catalog{tools: []byte(`{"name":"count","annotations":{"readOnlyHint":true}}` + "\n")}
	data, _ := old.encode()
	if err := writeCatalog(catalogPath(dir, config), data); err != nil {
		t.Fatal(err)
	}
	f := start(t, Options{Dir: dir}, config)
	contains(t, f.call("s/count", ""), "not run", "from read to write")
	if got := f.call("s/count", ""); got != "1" {
		t.Errorf("the count is %s", got)
	}
}
