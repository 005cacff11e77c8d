package harness

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// A Client drives an MCP server over stdio, one request at a time.
type Client struct {
	Cmd *exec.Cmd
	// Instructions are those of the handshake.
	Instructions string

	in  io.WriteCloser
	out *bufio.Reader
	id  int
}

// Serve starts "wicket serve" with a config file and a data folder.
func Serve(config, data string, args ...string) *Client {
	return Start(Command(config, data, append([]string{"serve"}, args...)...))
}

// Start starts a server and shakes hands with it.
func Start(cmd *exec.Cmd) *Client {
	c := &Client{Cmd: cmd, in: Must(cmd.StdinPipe()), out: bufio.NewReaderSize(Must(cmd.StdoutPipe()), 1<<20)}
	Check(cmd.Start())
	const hello = `{"protocolVersion":"` + mcp.Legacy + `","capabilities":{},` +
		`"clientInfo":{"name":"bench","version":"1"}}`
	greeting := Must(c.Request("initialize", hello))
	c.Instructions = rawjson.Text(rawjson.Get(greeting, "instructions"))
	Must(io.WriteString(c.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n"))
	return c
}

// Request returns a request's result. The params are JSON text, or a value to be encoded.
func (c *Client) Request(method string, params any) (jsontext.Value, error) {
	c.id++
	const request = `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}` + "\n"
	if _, err := fmt.Fprintf(c.in, request, c.id, method, encode(params)); err != nil {
		return nil, err
	}
	for {
		line, err := c.out.ReadBytes('\n')
		if err != nil {
			return nil, fmt.Errorf("%s: %w", method, err)
		}
		for name, value := range rawjson.Members(line) {
			switch string(name) {
			case "result":
				return value, nil
			case "error":
				return nil, fmt.Errorf("%s: %s", method, value)
			}
		}
	}
}

func encode(value any) []byte {
	if text, ok := value.(string); ok {
		return []byte(text)
	}
	return Must(json.Marshal(value))
}

// Try calls a tool and returns its result's text, which is an error if the tool failed.
func (c *Client) Try(tool string, arguments any) (string, error) {
	result, err := c.Request("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, encode(arguments)))
	var text strings.Builder
	for block := range rawjson.Elements(rawjson.Get(result, "content")) {
		text.WriteString(rawjson.Text(rawjson.Get(block, "text")))
	}
	if err == nil && mcp.IsError(result) {
		err = fmt.Errorf("%s: %.500s", tool, text.String())
	}
	return text.String(), err
}

// Call calls a tool, which must succeed.
func (c *Client) Call(tool string, arguments any) string { return Must(c.Try(tool, arguments)) }

// Facade runs a facade's command, which must succeed.
func (c *Client) Facade(domain, cmd string, params any) string {
	return c.Call(domain, fmt.Sprintf(`{"cmd":%q,"params":%s}`, cmd, encode(params)))
}

// Tools returns the listed tools as the compact JSON by which their tokens are
// counted: each one's name, description and input schema.
func (c *Client) Tools() map[string]string {
	tools := map[string]string{}
	for tool := range rawjson.Elements(rawjson.Get(Must(c.Request("tools/list", "{}")), "tools")) {
		var kept []rawjson.Member
		for _, name := range []string{"name", "description", "inputSchema"} {
			kept = append(kept, rawjson.Member{Name: name, Value: rawjson.Get(tool, name)})
		}
		tools[rawjson.Text(kept[0].Value)] = string(rawjson.Object(kept...))
	}
	return tools
}

// CPU returns the processor time that the server's threads have used, on Linux.
func (c *Client) CPU() time.Duration {
	var total time.Duration
	for _, path := range Must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", c.Cmd.Process.Pid))) {
		if stat, err := os.ReadFile(path); err == nil {
			total += time.Duration(Must(strconv.ParseInt(strings.Fields(string(stat))[0], 10, 64)))
		}
	}
	return total
}

// Megabytes returns a line of the server's /proc status, such as VmRSS or VmHWM.
func (c *Client) Megabytes(field string) float64 {
	_, rest, _ := strings.Cut(string(Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", c.Cmd.Process.Pid)))), field+":")
	return Must(strconv.ParseFloat(strings.Fields(rest)[0], 64)) / 1024
}

// Close ends the server.
func (c *Client) Close() {
	Check(c.in.Close())
	_ = c.Cmd.Wait()
}
