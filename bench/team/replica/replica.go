// Package replica starts Wicket over HTTP on loopback, and calls it.
package replica

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/bench/harness"
)

// FreeAddress returns a loopback address on which nothing listens.
func FreeAddress() string {
	listener := harness.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

// A Replica is a running server. Of the client, only the measurements work.
type Replica struct{ harness.Client }

// Start starts a server and waits until it is ready.
func Start(config, data, address string) *Replica {
	r := &Replica{harness.Client{Cmd: harness.Command(config, data, "serve", "--http", address)}}
	harness.Check(r.Cmd.Start())
	Await(address)
	return r
}

// Await waits until an address reports that it is ready.
func Await(address string) {
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if response, err := http.Get("http://" + address + "/readyz"); err == nil {
			response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return
			}
		}
	}
	panic(address + " did not become ready")
}

// Stop drains the server, unless it has ended.
func (r *Replica) Stop() {
	_ = r.Cmd.Process.Signal(syscall.SIGTERM)
	_ = r.Cmd.Wait()
}

// Run returns the output of a wicket command.
func Run(config, data string, args ...string) string {
	out, err := harness.Command(config, data, args...).Output()
	if err != nil {
		panic(fmt.Sprintf("wicket %s: %v: %s", args, err, out))
	}
	return strings.TrimSpace(string(out))
}

// A Session is one MCP client. It is safe for concurrent use.
type Session struct {
	url    string
	client *http.Client
	header http.Header
	lastID atomic.Int64
}

// Connect shakes hands with the server at an address.
func Connect(address, token string) *Session {
	s := &Session{
		url: "http://" + address + "/mcp",
		client: &http.Client{
			Timeout:   30 * time.Second,
			Transport: &http.Transport{MaxIdleConnsPerHost: 256, DisableCompression: true},
		},
		header: http.Header{
			"Authorization": {"Bearer " + token},
			"Content-Type":  {"application/json"},
			"Accept":        {"application/json, text/event-stream"},
		},
	}
	const hello = `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`
	_, header, err := s.post("initialize", hello)
	harness.Check(err)
	s.header.Set("Mcp-Session-Id", header.Get("Mcp-Session-Id"))
	s.header.Set("Mcp-Protocol-Version", "2025-11-25")
	return s
}

func (s *Session) post(method, params string) ([]byte, http.Header, error) {
	message := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":"%s","params":%s}`, s.lastID.Add(1), method, params)
	request := harness.Must(http.NewRequest(http.MethodPost, s.url, bytes.NewReader(message)))
	request.Header = s.header
	response, err := s.client.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("HTTP %d: %.200s", response.StatusCode, body)
	}
	return body, response.Header, err
}

// Call runs an operation through call_tool, and returns its result's text.
func (s *Session) Call(name, arguments string) (string, error) {
	return s.Tool("call_tool", `{"name":"`+name+`","arguments":`+arguments+`}`)
}

// Tool calls a listed tool, and returns its result's text.
func (s *Session) Tool(name, arguments string) (string, error) {
	body, _, err := s.post("tools/call", `{"name":"`+name+`","arguments":`+arguments+`}`)
	if err != nil {
		return "", err
	}
	var reply struct {
		Result struct {
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
			IsError bool `json:"isError"`
		} `json:"result"`
	}
	if err := json.Unmarshal(body, &reply); err != nil || reply.Result.IsError || len(reply.Result.Content) == 0 {
		return "", fmt.Errorf("%s: %.300s", name, body)
	}
	return reply.Result.Content[0].Text, nil
}
