package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/step/audit"
)

// A teamSite is one installation of Wicket, in front of one upstream named up.
type teamSite struct {
	t        *testing.T
	home     string
	upstream string

	mu    sync.Mutex
	heard bytes.Buffer // every request to the upstream, with its headers
	// The upstream's tool "wait" tells waiting that it has begun, and ends when release is closed.
	waiting, release chan struct{}
}

// newTeamSite takes the members of the config besides mcpServers.
func newTeamSite(t *testing.T, settings string) *teamSite {
	s := &teamSite{t: t, home: t.TempDir(), waiting: make(chan struct{}, 8), release: make(chan struct{})}
	upstream := httptest.NewServer(http.HandlerFunc(s.answer))
	t.Cleanup(upstream.Close)
	s.upstream = upstream.URL
	s.configure(settings)
	return s
}

func (s *teamSite) configure(settings string) {
	s.write("config.json", fmt.Appendf(nil, `{"mcpServers":{"up":{"url":%q}},%s}`, s.upstream, settings))
}

func (s *teamSite) write(name string, content []byte) {
	if err := os.WriteFile(filepath.Join(s.home, name), content, 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func (s *teamSite) answer(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	fmt.Fprintf(&s.heard, "%v %s\n", r.Header, body)
	s.mu.Unlock()
	id, outcome := rawjson.Get(body, "id"), `"error":{"code":-32601,"message":"no such method"}`
	switch method := rawjson.Text(rawjson.Get(body, "method")); {
	case r.Method != http.MethodPost:
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	case id == nil:
		w.WriteHeader(http.StatusAccepted)
		return
	case method == "initialize":
		outcome = `"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"up","version":"1"}}`
	case method == "tools/list":
		var tools []string
		for _, name := range strings.Fields("get_allowed get_denied get_ask put_allowed put_denied put_ask wait rows") {
			tools = append(tools, fmt.Sprintf(`{"name":%q,"inputSchema":{"type":"object"},"annotations":{"readOnlyHint":%t}}`, name, !strings.HasPrefix(name, "put")))
		}
		outcome = `"result":{"tools":[` + strings.Join(tools, ",") + `]}`
	case method == "tools/call":
		text := "done"
		switch rawjson.Text(rawjson.Get(body, "params", "name")) {
		case "wait":
			s.waiting <- struct{}{}
			select {
			case <-s.release:
			case <-r.Context().Done():
			}
		case "rows":
			text = "[" + strings.Repeat(`{"id":9007199254740993,"state":"open"},`, 5000) + `{"id":1,"state":"last"}]`
		}
		outcome = fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}]}`, text)
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, id, outcome)
}

func (s *teamSite) timesHeard(text string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return bytes.Count(s.heard.Bytes(), []byte(text))
}

func (s *teamSite) command(args ...string) *exec.Cmd {
	cmd := exec.Command("wicket", args...)
	cmd.Dir, cmd.Env = s.home, append(cleanEnv(s.home), "WICKET_CONFIG="+filepath.Join(s.home, "config.json"))
	return cmd
}

// run returns the output of a command, which must succeed.
func (s *teamSite) run(args ...string) string {
	s.t.Helper()
	cmd, stderr := s.command(args...), new(strings.Builder)
	cmd.Stderr = stderr
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("wicket %s: %v\n%s%s", args, err, out, stderr)
	}
	return strings.TrimSpace(string(out))
}

func (s *teamSite) audited() (calls []audit.Call) {
	s.t.Helper()
	for line := range strings.Lines(s.run("audit", "--json")) {
		var call audit.Call
		if err := json.Unmarshal([]byte(line), &call); err != nil {
			s.t.Fatal(err)
		}
		calls = append(calls, call)
	}
	return calls
}

// A teamReplica is a running "wicket serve --http".
type teamReplica struct {
	t      *testing.T
	cmd    *exec.Cmd
	base   string
	client *http.Client
	lines  chan string
	log    strings.Builder // the lines read so far
}

func (s *teamSite) serve(args ...string) *teamReplica {
	s.t.Helper()
	r := &teamReplica{t: s.t, cmd: s.command(append([]string{"serve", "--http", "127.0.0.1:0"}, args...)...), lines: make(chan string, 1000)}
	r.client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	stderr, err := r.cmd.StderrPipe()
	if err := cmp.Or(err, r.cmd.Start()); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { stop(r.cmd) })
	go func() {
		defer close(r.lines)
		for scanner := bufio.NewScanner(stderr); scanner.Scan(); {
			r.lines <- scanner.Text()
		}
	}()
	r.base = strings.TrimSuffix(rawjson.Text(rawjson.Get([]byte(r.logged("listening")), "url")), "/mcp")
	return r
}

// logged waits for a line of the log.
func (r *teamReplica) logged(text string) string {
	r.t.Helper()
	for line := range r.lines {
		if fmt.Fprintln(&r.log, line); strings.Contains(line, text) {
			return line
		}
	}
	r.t.Fatalf("the server ended without logging %q:\n%s", text, &r.log)
	return ""
}

func (r *teamReplica) signal(signal os.Signal) {
	r.t.Helper()
	if runtime.GOOS == "windows" {
		r.t.Skipf("Windows cannot send %v", signal)
	}
	if err := r.cmd.Process.Signal(signal); err != nil {
		r.t.Fatalf("sending %v: %v", signal, err)
	}
}

// ended waits for the server to exit, and returns its whole log.
func (r *teamReplica) ended() (string, error) {
	for line := range r.lines {
		fmt.Fprintln(&r.log, line)
	}
	return r.log.String(), r.cmd.Wait()
}

type teamReply struct {
	status int
	header http.Header
	body   string
}

func (r teamReply) text() string {
	for block := range rawjson.Elements(rawjson.Get([]byte(r.body), "result", "content")) {
		return rawjson.Text(rawjson.Get(block, "text"))
	}
	return r.body
}

// request is a POST if there is a body. The headers are names and values in turn.
func (r *teamReplica) request(path, token, body string, headers ...string) *http.Request {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, _ := http.NewRequestWithContext(r.t.Context(), method, r.base+path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return request
}

func (r *teamReplica) send(path, token, body string, headers ...string) teamReply {
	response, err := r.client.Do(r.request(path, token, body, headers...))
	if err != nil {
		return teamReply{body: err.Error()}
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return teamReply{response.StatusCode, response.Header, string(text)}
}

const teamInitialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`

func teamCall(tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, arguments)
}

// call runs an operation through call_tool.
func (r *teamReplica) call(token, name, arguments string) teamReply {
	return r.send("/mcp", token, teamCall("call_tool", fmt.Sprintf(`{"name":%q,"arguments":%s}`, name, arguments)))
}

func (r *teamReplica) want(reply teamReply, status int, text string) {
	r.t.Helper()
	if reply.status != status || !strings.Contains(reply.text(), text) {
		r.t.Errorf("got %d %.600s\nwant %d with %q", reply.status, reply.body, status, text)
	}
}
