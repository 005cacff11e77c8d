package relay_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/gate/relay"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/mcptest"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/serve"
	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/step/audit"
)

const (
	asking      = `{"elicitation":{}}`
	takingTasks = `{"elicitation":{},"extensions":{"io.modelcontextprotocol/tasks":{}}}`
)

func legacyJobs() upstream.Config {
	command, args := mcptest.Command("-tasks")
	return upstream.Config{Name: "s", Command: command, Args: args}
}

// modernJobs is a remote server whose tool "job" insists on a task. The first poll fails,
// and the second asks a question. If it forgets, it knows no task. It counts the tasks that it makes.
func modernJobs(t *testing.T, forgets bool) (upstream.Config, *atomic.Int32) {
	var made, polls atomic.Int32
	var answers atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		params := rawjson.Get(body, "params")
		reply := `"result":{}`
		switch method := rawjson.Text(rawjson.Get(body, "method")); {
		case method == "server/discover":
			reply = `"result":{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`
		case method == "tools/list":
			reply = `"result":{"tools":[{"name":"job","inputSchema":{"type":"object"}}]}`
		case method == "initialize":
			reply = `"error":{"code":-32601,"message":"no handshake"}`
		case !strings.Contains(string(params), mcp.TasksExtension):
			reply = `"error":{"code":-32021,"message":"needs tasks","data":{"requiredCapabilities":` + takingTasks + `}}`
		case method == "tools/call":
			made.Add(1)
			reply = `"result":{"resultType":"task","taskId":"theirs","status":"working","pollIntervalMs":1}`
		case forgets || r.Header.Get("Mcp-Name") != "theirs":
			reply = `"error":{"code":-32602,"message":"no such task"}`
		case method == "tasks/update":
			answers.Store(string(rawjson.Get(params, "inputResponses", "who")))
		case polls.Add(1) == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		case answers.Load() == nil:
			reply = `"result":{"status":"input_required",` +
				`"inputRequests":{"who":{"method":"elicitation/create","params":{}}}}`
		default:
			result := fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, answers.Load())
			reply = `"result":{"status":"completed","result":` + result + `}`
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, rawjson.Get(body, "id"), reply)
	}))
	t.Cleanup(server.Close)
	return upstream.Config{Name: "s", URL: server.URL}, &made
}

// start begins a task in the client's own way, and returns its id.
func (w *wire) start(arguments string) string {
	w.t.Helper()
	const call = `{"name":"call_tool","arguments":{"name":"s/job","arguments":%s},"task":{}}`
	created := w.send("tools/call", call, arguments)
	if w.meta == nil {
		created = rawjson.Get(created, "task")
	}
	has(w.t, created, `"status":"working"`)
	return rawjson.Text(rawjson.Get(created, "taskId"))
}

// poll returns the task once it has a status.
func (w *wire) poll(id string, status mcp.TaskStatus) jsontext.Value {
	w.t.Helper()
	return w.until(`"status":"`+string(status)+`"`, mcp.GetTask, fmt.Sprintf(`{"taskId":%q}`, id))
}

func (w *wire) until(part, method, params string) jsontext.Value {
	w.t.Helper()
	for limit := time.Now().Add(30 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		reply := w.send(method, "%s", params)
		if strings.Contains(string(reply), part) {
			return reply
		}
		if time.Now().After(limit) {
			w.t.Fatalf("never got %s, only %s", part, reply)
		}
	}
}

func TestWicketWaitsForATaskOnEverySurface(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"2024-11-05", mcp.Legacy, mcp.Modern} {
		g := newGateway(t, legacyJobs())
		g.surface.Rearrange(surface.Layout{All: surface.Facade, Pin: []string{"s/job"}})
		w := g.dial(version, `{}`, local)
		has(t, w.send("tools/list", `{}`), `"taskSupport":"optional"`)
		has(t, w.call("job", `{}`), "done 1")
		has(t, w.call("call_tool", `{"name":"s/job"}`), "done 2")
		has(t, w.call("read_tool", `{"name":"s/job"}`), "done 3")
		has(t, w.call("s", `{"cmd":"job"}`), "done 4")
		lacks(t, w.call("job", `{}`), "related-task")
		has(t, w.call("job", `{"then":"error"}`), `"code":-32099`, "it went wrong", "9007199254740993")
	}
}

func TestATasksQuestionReachesEveryKindOfClient(t *testing.T) {
	t.Parallel()
	servers := map[string]func(*testing.T) upstream.Config{
		"legacy": func(*testing.T) upstream.Config { return legacyJobs() },
		"modern": func(t *testing.T) upstream.Config {
			config, _ := modernJobs(t, false)
			return config
		},
	}
	for era, server := range servers {
		t.Run(era+" server, waiting client", func(t *testing.T) {
			w := newGateway(t, server(t)).dial(mcp.Legacy, asking, local)
			has(t, w.call("call_tool", `{"name":"s/job","arguments":{"then":"ask"}}`), "Ada")
			lacks(t, strings.Join(w.asked, ""), "related-task")
		})
		t.Run(era+" server, legacy task", func(t *testing.T) {
			w := newGateway(t, server(t)).dial(mcp.Legacy, asking, local)
			id := w.start(`{"then":"ask"}`)
			w.poll(id, mcp.TaskAsking)
			has(t, w.send(mcp.TaskResult, `{"taskId":%q}`, id), "Ada", `related-task":{"taskId":"`+id)
			has(t, strings.Join(w.asked, ""), id)
			has(t, w.send(mcp.ListTasks, `{}`), id, `"status":"completed"`)
			has(t, w.send(mcp.CancelTask, `{"taskId":%q}`, id), `"code":-32602`)
		})
		t.Run(era+" server, modern task", func(t *testing.T) {
			w := newGateway(t, server(t)).dial(mcp.Modern, takingTasks, local)
			id := w.start(`{"then":"ask"}`)
			for key := range rawjson.Members(rawjson.Get(w.poll(id, mcp.TaskAsking), "inputRequests")) {
				w.send(mcp.UpdateTask, `{"taskId":%q,"inputResponses":{"other":{},%q:%s}}`, id, key, accepted)
			}
			has(t, rawjson.Get(w.poll(id, mcp.TaskCompleted), "result"), "Ada")
		})
	}
}

func TestCancellingATaskCancelsTheServers(t *testing.T) {
	t.Parallel()
	for _, version := range []string{mcp.Legacy, mcp.Modern} {
		w := newGateway(t, legacyJobs()).dial(version, takingTasks, local)
		id := w.start(`{"then":"never"}`)
		w.until("step one", mcp.GetTask, fmt.Sprintf(`{"taskId":%q}`, id))
		w.send(mcp.CancelTask, `{"taskId":%q}`, id)
		has(t, w.send(mcp.GetTask, `{"taskId":%q}`, id), `"status":"cancelled"`)
		w.until(`"text":"1"`, "tools/call", `{"name":"call_tool","arguments":{"name":"s/cancelled"}}`)
	}
}

func TestOnlyATaskWhoseResultWasFetchedMakesRoom(t *testing.T) {
	t.Parallel()
	const most = 256
	w := newGateway(t, legacyJobs()).dial(mcp.Legacy, `{}`, local)
	var ids []string
	for range most {
		ids = append(ids, w.start(`{}`))
	}
	has(t, w.send("tools/call", `{"name":"call_tool","arguments":{"name":"s/count"},"task":{}}`), "too many tasks")
	has(t, w.call("call_tool", `{"name":"s/count"}`), `"text":"1"`) // the refused call has not run
	has(t, w.send(mcp.TaskResult, `{"taskId":%q}`, ids[1]), "done")
	w.start(`{}`)
	has(t, w.send(mcp.GetTask, `{"taskId":%q}`, ids[1]), "there is no task")
	has(t, w.send(mcp.TaskResult, `{"taskId":%q}`, ids[0]), "done")
}

func TestATasksQuestionOnASharedServerGoesToItsOwnCaller(t *testing.T) {
	t.Parallel()
	config := legacyJobs()
	config.Shared = true
	g := newGateway(t, config)
	ann := g.dial(mcp.Legacy, asking, sessionOf("ann"))
	bo := g.dial(mcp.Legacy, asking, sessionOf("bo"))
	// After a question that names no task, callers take turns.
	has(t, ann.call("call_tool", `{"name":"s/ask","arguments":{"method":"elicitation/create"}}`), "Ada")
	endless := fmt.Sprintf(`{"taskId":%q}`, ann.start(`{"then":"never"}`))
	ann.until("step one", mcp.GetTask, endless)
	has(t, bo.call("call_tool", `{"name":"s/job","arguments":{"then":"ask"}}`), "Ada")
	has(t, ann.send(mcp.GetTask, "%s", endless), `"status":"working"`)
}

func TestALostTaskIsNotStartedAgain(t *testing.T) {
	t.Parallel()
	config, made := modernJobs(t, true)
	w := newGateway(t, config).dial(mcp.Legacy, `{}`, local)
	has(t, w.call("call_tool", `{"name":"s/job"}`), "no such task", "may have taken effect")
	if made.Load() != 1 {
		t.Errorf("the server made %d tasks", made.Load())
	}
}

func TestAModernServersRefusalStandsOnlyForItsOwnToolAndAModernClient(t *testing.T) {
	t.Parallel()
	config, _ := modernJobs(t, false)
	g := newGateway(t, config)
	g.surface.Rearrange(surface.Layout{Pin: []string{"s/job"}})
	has(t, g.dial(mcp.Legacy, asking, local).call("job", `{}`), "Ada")
	w := g.dial(mcp.Modern, `{}`, local)
	has(t, w.call("job", `{}`), `"code":-32021`)
	has(t, w.call("call_tool", `{"name":"s/job"}`), "Ada")
}

func TestScopesApprovalsTheLogAndShorteningHoldForTasks(t *testing.T) {
	t.Parallel()
	g := newGateway(t, legacyJobs())
	denied := g.dial(mcp.Legacy, asking, withProfile(t, "bo", `{"deny":["s/job"]}`))
	id := denied.start(`{}`)
	denied.poll(id, mcp.TaskFailed)
	has(t, denied.send(mcp.TaskResult, `{"taskId":%q}`, id), "not_found")

	w := g.dial(mcp.Legacy, asking, withProfile(t, "cy", `{"ask":["s/job"]}`))
	id = w.start(`{"bytes":500000}`)
	w.poll(id, mcp.TaskAsking)
	result := w.send(mcp.TaskResult, `{"taskId":%q}`, id)
	has(t, result, "done 1")
	has(t, strings.Join(w.asked, ""), "Run s/job")
	if len(result) > 100_000 {
		t.Errorf("the result has %d bytes", len(result))
	}
	var logged []string
	for _, call := range all(t, g.log.Calls(t.Context(), audit.Query{})) {
		logged = append(logged, fmt.Sprint(call.Caller, " ", call.Tool, " ", call.Outcome))
	}
	if got := strings.Join(logged, ", "); got != "cy s/job ok, bo s/job denied" {
		t.Errorf("the log has %s", got)
	}
}

func TestATaskBelongsToTheCallerThatStartedIt(t *testing.T) {
	t.Parallel()
	config := legacyJobs()
	config.Shared = true
	server := serve.New(newGateway(t, config).handler, serve.Info{})
	defer server.Close()
	endpoint := server.HTTP(serve.HTTPOptions{Caller: relay.CallerKey})
	post := func(caller, method, params string) jsontext.Value {
		ctx := relay.WithSession(t.Context(), sessionOf(caller))
		body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)
		r := httptest.NewRequestWithContext(ctx, http.MethodPost, "http://localhost/mcp", strings.NewReader(body))
		r.Header.Set("Content-Type", "application/json")
		w := httptest.NewRecorder()
		endpoint.ServeHTTP(w, r)
		return w.Body.Bytes()
	}
	created := post("ann", "tools/call", `{"name":"call_tool","arguments":{"name":"s/job"},"task":{}}`)
	task := fmt.Sprintf(`{"taskId":%s}`, rawjson.Get(created, "result", "task", "taskId"))
	for _, method := range []string{mcp.GetTask, mcp.TaskResult, mcp.CancelTask} {
		has(t, post("bo", method, task), "there is no task")
	}
	has(t, post("bo", mcp.ListTasks, `{}`), `"tasks":[]`)
	has(t, post("bo", mcp.TaskResult, `{"taskId":"job-1"}`), "there is no task")
	has(t, post("ann", mcp.TaskResult, task), "done 1")
}
