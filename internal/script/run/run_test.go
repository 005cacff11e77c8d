package run

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/script/engine"
	"wicket.example/wicket/internal/script/turn"
	"wicket.example/wicket/internal/storage/share"
	"wicket.example/wicket/internal/worker"
)

var pool = worker.NewPool(os.Args[0], "work")

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "work" {
		if err := engine.Work(os.Stdin, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		os.Exit(0)
	}
	code := m.Run()
	_ = pool.Close()
	os.Exit(code)
}

// echo answers with the arguments, but fails the tool "fail". The tool "write" writes.
func echo(_ context.Context, call turn.Call) Answer {
	if call.Name == "fail" {
		return Answer{Tool: call.Name, Err: wicket.Errorf(wicket.NotFound, "no such thing")}
	}
	return Answer{Tool: call.Name, Value: call.Arguments, Wrote: call.Name == "write"}
}

func runWithin(t *testing.T, limit time.Duration, journal *Journal, call Caller) Outcome {
	t.Helper()
	w, err := pool.Take(t.Context(), share.Owner{})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Release()
	return Script(t.Context(), w, journal, limit, call)
}

func journalOf(source string) *Journal {
	return NewJournal(source, jsontext.Value(`{"id":9007199254740993}`))
}

func describe(o Outcome) string {
	if f := o.Failure; f != nil {
		return fmt.Sprintf("line %d %s: %s", f.Line, f.Code, f.Message)
	}
	return o.Log + string(o.Value)
}

func check(t *testing.T, cases map[string]string) {
	t.Helper()
	for source, want := range cases {
		got := describe(runWithin(t, 5*time.Minute, journalOf(source), echo))
		if start, open := strings.CutSuffix(want, "…"); got != want && (!open || !strings.HasPrefix(got, start)) {
			t.Errorf("%s\ngot  %.300s\nwant %s", source, got, want)
		}
	}
}

func TestAScriptReturnsAndLogs(t *testing.T) {
	check(t, map[string]string{
		`const result = await call("echo", {a: 1}); return result.a // a comment`: `1`,
		`console.log("a", {b: 2}, 3n, null); console.error(new Error("e"))`:       "a {\"b\":2} 3 null\nError: e\n",
		`return await result("r1")`:                                   `{"id":"r1","detail":"full"}`,
		`return [new Map([["a", 1]]), new Set([2])]`:                  `[{"a":1},[2]]`,
		`return JSON.parse(await call("echo", {a: 1}))`:               `{"a":1}`,
		`return "é😀".slice(0, 2)`:                                     "\"é\ufffd\"",
		`try { await call("fail") } catch (e) { return e.code }`:      `"not_found"`,
		`return (await Promise.allSettled([call("fail")]))[0].reason`: `{"code":"not_found","message":"no such thing"}`,
		`return [new Date() instanceof Date, new Date(0), Date.now() > 1e12, new Date(0).getHours()]`: "" +
			`[true,"1970-01-01T00:00:00.000Z",true,0]`,
	})
}

func TestLargeIntegersStayExact(t *testing.T) {
	check(t, map[string]string{
		`const {id} = await call("echo", args); return await call("echo", {id, text: "" + id})`: "" +
			`{"id":9007199254740993,"text":"9007199254740993"}`,
		`return JSON.parse("[-12345678901234567890123, 9007199254740991, 1e30, 0.5]").map(n => typeof n)`: "" +
			`["bigint","number","number","number"]`,
		`return JSON.parse("9007199254740993", (_, n) => n + 1n)`: `9007199254740994`,
		`return JSON.stringify(args)`:                             `"{\"id\":9007199254740993}"`,
		`await call("echo", {id: 9007199254740993})`: "" +
			`line 1 : RangeError: id: 9007199254740992 may have been rounded…`,
	})
}

func TestAFailureHasItsLineAndCause(t *testing.T) {
	check(t, map[string]string{
		"let a;\na.b":                             "line 2 : TypeError: cannot read property 'b' of undefined",
		"let a;\n\nlet b: number":                 "line 3 : SyntaxError…",
		"await call('echo');\nawait call('fail')": "line 2 not_found: no such thing",
		"[1].map(n =>\n n.x.y)":                   "line 2 : TypeError…",
		"\nJSON.parse('[\\n\\n\\n\\n\\nx')":       "line 2 : SyntaxError…",
		"\neval('\\n\\n\\n\\nx.y')":               "line 2 : ReferenceError…",
		"\ncall({name: 'echo'})":                  "line 2 : TypeError: call takes…",
		"await call('echo', {a: call('echo')})":   "line 1 : TypeError: a promise is used as a value: await it",
		"#!/bin/sh\nreturn 1 +\n":                 "line 2 : SyntaxError: unexpected token…",
		"call('echo', () => 1)":                   "line 1 : TypeError: a call's arguments must be an object",
		"throw {a: 1}":                            `line 0 : it threw {"a":1}`,
		"await new Promise(() => {})":             "line 0 : it awaits a promise that nothing will settle",
		"function f() { f() }\nf()":               "line 1 : InternalError: stack overflow",
		"const a = {}; a.a = a; return a":         "line 0 : TypeError: circular reference",
		"const a = {}; a.a = a; throw a":          "line 0 : it threw…",
		"return await import('fs')":               "line 0 : ReferenceError: could not load module…",
		"return [typeof std, typeof os, typeof process, typeof fetch, typeof require, typeof sendCall].join('')": "" +
			`"` + strings.Repeat("undefined", 6) + `"`,
	})
}

func TestNothingOfOneScriptReachesTheNext(t *testing.T) {
	check(t, map[string]string{`globalThis.left = 1; Array.prototype.map = null; await new Promise(() => {})`: "line 0…"})
	check(t, map[string]string{`return [typeof left].map(String)`: `["undefined"]`})
}

func TestAScriptIsStoppedAtItsLimits(t *testing.T) {
	check(t, map[string]string{
		`for (;;) try { call("echo") } catch {}`:                "line 1 too_large: it makes more than 10000 calls",
		`for (;;) console.log("x".repeat(1e5))`:                 "line 0 too_large: it logs more than 1 MB…",
		`new Uint8Array(3e8)`:                                   "line 1 too_large: it needs more than 256 MB…",
		`const s = "x".repeat(9e6); for (;;) call("echo", {s})`: "line 1 too_large: its calls' arguments are over…",
	})
	for _, source := range []string{
		`for (;;) try { for (;;); } catch {}`,
		`for (;;) await 0`,
		`/(a+)+b/.test("a".repeat(99))`,
		`Array.prototype.includes.call({length: 2 ** 53 - 1}, 1)`,
	} {
		got := describe(runWithin(t, 100*time.Millisecond, journalOf(source), echo))
		if !strings.Contains(got, "too_large: it ran for more than 100ms") {
			t.Errorf("%s: %s", source, got)
		}
	}
}

func TestWaitingForACallTakesNoneOfTheTime(t *testing.T) {
	const limit = 2 * time.Second
	slow := func(ctx context.Context, call turn.Call) Answer {
		time.Sleep(limit)
		return echo(ctx, call)
	}
	if got := describe(runWithin(t, limit, journalOf(`return call("echo")`), slow)); got != "{}" {
		t.Error(got)
	}
}

func TestCallsRunSideBySideWithinTheBound(t *testing.T) {
	var running atomic.Int32
	full := make(chan struct{})
	fill := sync.OnceFunc(func() { close(full) })
	waiting := func(ctx context.Context, call turn.Call) Answer {
		defer running.Add(-1)
		if now := running.Add(1); now >= maxParallel {
			fill()
			if now > maxParallel {
				t.Errorf("%d calls at once", now)
			}
		}
		<-full
		return echo(ctx, call)
	}
	const source = `return (await Promise.all([...Array(30).keys()].map(n => call("echo", {n})))).every((r, n) => r.n == n)`
	if got := describe(runWithin(t, time.Minute, journalOf(source), waiting)); got != "true" {
		t.Error(got)
	}
}

func TestAFailureListsTheWritesThatRanAndStartsNoMore(t *testing.T) {
	journal := journalOf("await call('write', {n: 1});\nawait call('echo');\ncall('write', {n: 2}); null.x")
	outcome := runWithin(t, time.Minute, journal, echo)
	want := []Write{{Line: 1, Tool: "write", Arguments: `{"n":1}`, Result: `{"n":1}`}}
	if outcome.Failure == nil || !slices.Equal(journal.Writes, want) {
		t.Errorf("%s, after %v", describe(outcome), journal.Writes)
	}
}

func TestCallsThatAreNotAwaitedStillEnd(t *testing.T) {
	journal := journalOf(`["write", "fail"].forEach(name => { call(name) }); return 1`)
	outcome := runWithin(t, time.Minute, journal, echo)
	if describe(outcome) != "line 1 not_found: no such thing" || len(journal.Writes) != 1 {
		t.Errorf("%+v, after %v", outcome, journal.Writes)
	}
}

func TestAnErrorThatNothingAwaitsFailsTheScript(t *testing.T) {
	check(t, map[string]string{
		"async function main() {\nawait call('echo');\nthrow new Error('late') }\nmain()":                 "line 3 : Error: late",
		`["fail"].map(async name => call(name)); return 1`:                                                "line 1 not_found: no such thing",
		`call("echo").then(() => { throw new Error("late") }); await new Promise(() => {})`:               "line 1 : Error: late",
		`const early = call("fail"); await call("echo"); await call("echo"); return early.catch(() => 1)`: `1`,
		`return (await Promise.allSettled([call("fail"), call("fail")])).length`:                          `2`,
		`try { await Promise.all([call("fail"), call("fail")]) } catch { return 1 }`:                      `1`,
		`[null].forEach(async row => row.id); return 1`:                                                   "line 1 : TypeError: cannot read property 'id' of null",
		"new Set([1]).forEach(async () => {\nawait call('echo');\nthrow new Error('late') }); return 1": "" +
			"line 3 : Error: late",
		`new Map([[1, "fail"]]).forEach(async name => { await call(name) }); return 1`:                 "line 1 not_found: no such thing",
		`[1].forEach(async () => { try { await call("fail") } catch {} }); return 1`:                   `1`,
		`const seen = []; ["a"].forEach(async function (v, i) { this.push(v, i) }, seen); return seen`: `["a",0]`,
	})
}

// The script's arguments depend on the order of answers, the time and chance. Calls end
// in a random order, and any write may have to wait, any number of times.
func TestResumingNeverRepeatsAWrite(t *testing.T) {
	const source = `let order = 0;
		const chain = async n => {
			await call("echo", {n});
			const first = await call("write", {n, step: 1, order: order++, at: Date.now(), luck: Math.random()});
			return [first, await call("write", {n, step: 2, order: order++, at: new Date()})];
		};
		return (await Promise.all([...Array(12).keys()].map(chain))).flat()`
	for seed := range uint64(5) {
		var mu sync.Mutex
		var written []string
		random, asked := rand.New(rand.NewPCG(seed, 0)), map[string]bool{}
		unruly := func(ctx context.Context, call turn.Call) Answer {
			mu.Lock()
			delay := time.Duration(random.IntN(2000)) * time.Microsecond
			waits := call.Name == "write" && random.IntN(2) == 0
			if call.Name == "write" {
				asked[string(call.Arguments)] = true
			}
			if call.Name == "write" && !waits {
				written = append(written, string(call.Arguments))
			}
			mu.Unlock()
			time.Sleep(delay)
			if waits {
				return Answer{Approval: "id"}
			}
			return echo(ctx, call)
		}
		journal, stops := journalOf(source), 0
		outcome := runWithin(t, time.Minute, journal, unruly)
		for ; outcome.Waiting != nil && outcome.Failure == nil; stops++ {
			journal = reloaded(t, journal)
			outcome = runWithin(t, time.Minute, journal, unruly)
		}
		var returned []string
		for value := range rawjson.Elements(outcome.Value) {
			returned = append(returned, string(value))
		}
		slices.Sort(written)
		slices.Sort(returned)
		if stops == 0 || len(asked) != 24 || len(journal.Writes) != 24 || !slices.Equal(written, returned) {
			t.Errorf("seed %d: after %d stops it asked for %d writes, made %d, and gave %s",
				seed, stops, len(asked), len(written), describe(outcome))
		}
	}
}

func reloaded(t *testing.T, journal *Journal) (loaded *Journal) {
	saved, err := json.Marshal(journal)
	if err == nil {
		err = json.Unmarshal(saved, &loaded)
	}
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func TestAScriptThatGoesAnotherWayMakesNoCall(t *testing.T) {
	journal := journalOf(`await call("write", {n: 1})`)
	runWithin(t, time.Minute, journal, echo)
	journal.Source = `await call("write", {n: 2})`
	outcome := runWithin(t, time.Minute, journal, echo)
	if got := describe(outcome); !strings.Contains(got, "made other calls") || len(journal.Writes) != 1 {
		t.Errorf("%s, after %v", got, journal.Writes)
	}
}
