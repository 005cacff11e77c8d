package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"wicket.example/wicket/internal/mcp/mcptest"
	"wicket.example/wicket/internal/mcp/rawjson"
)

func upstreams(remote, version string) map[string]any {
	self, _ := mcptest.Command()
	program := func(flags ...string) map[string]any {
		_, args := mcptest.Command(flags...)
		return map[string]any{"command": self, "args": args, "timeout": "2s"}
	}
	return map[string]any{
		"steady":   program("-junk"),
		"crashing": program(),
		"freezing": program(),
		"waiting":  program(),
		"asking":   program(),
		"changing": changing(version, false),
		"dead":     program("-die", "no key"),
		"flooding": map[string]any{"command": self, "args": []string{"-flood"}},
		"remote":   map[string]any{"url": remote, "timeout": "2s"},
	}
}

// answer is the least that makes a server, with one tool. It returns nothing for a notification.
func answer(message []byte, description string) string {
	id := rawjson.Get(message, "id")
	result, known := map[string]string{
		"initialize": `{"protocolVersion":"2025-06-18","capabilities":{"tools":{"listChanged":true}},` +
			`"serverInfo":{"name":"soak","version":"1"}}`,
		"tools/list": `{"tools":[{"name":"run","description":"` + description + `","inputSchema":{"type":"object"}}]}`,
		"tools/call": `{"content":[{"type":"text","text":"survived"}]}`,
		"ping":       `{}`,
	}[rawjson.Text(rawjson.Get(message, "method"))]
	switch {
	case id == nil:
		return ""
	case !known:
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no such method"}}`+"\n", id)
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", id, result)
}

// flood buries each result in notifications and junk, and lists a changed tool every time.
func flood() {
	const noise = `{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}
{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"error","data":"noise"}}
{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":"unknown","progress":1}}
{"jsonrpc":"2.0","id":"unknown","result":{}}
not a message
`
	for in, n := bufio.NewScanner(os.Stdin), 0; in.Scan(); n++ {
		if strings.Contains(in.Text(), "tools/call") {
			fmt.Print(strings.Repeat(noise, 500))
			fmt.Fprint(os.Stderr, strings.Repeat("noise ", 50_000))
		}
		fmt.Print(answer(in.Bytes(), fmt.Sprint("Version ", n)))
	}
}

// unreliable is a remote server that fails as a call's arguments tell it to.
func unreliable(w http.ResponseWriter, r *http.Request) {
	message, _ := io.ReadAll(r.Body)
	w.Header().Set("Mcp-Session-Id", "soak")
	switch body := string(message); {
	case r.Method != http.MethodPost:
		w.WriteHeader(http.StatusMethodNotAllowed)
	case strings.Contains(body, `"how":"drop"`):
		panic(http.ErrAbortHandler)
	case strings.Contains(body, `"how":"hang"`):
		<-r.Context().Done()
	case strings.Contains(body, `"how":"expire"`):
		w.WriteHeader(http.StatusNotFound)
	case answer(message, "") == "":
		w.WriteHeader(http.StatusAccepted)
	default:
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, answer(message, ""))
	}
}
