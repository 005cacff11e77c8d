package main

import (
	"bufio"
	"fmt"
	"os"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// upstream is a stdio server. Its tool "file" returns a file's text, and "load"
// encodes one beforehand, so that the timing is Wicket's.
func upstream() {
	encoded := map[string][]byte{}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		request, outcome := lines.Bytes(), []byte(`"error":{"code":-32601,"message":"no such method"}`)
		switch rawjson.Text(rawjson.Get(request, "method")) {
		case "initialize":
			outcome = []byte(`"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},` +
				`"serverInfo":{"name":"up","version":"1"}}`)
		case "tools/list":
			const rest = `"inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}`
			outcome = fmt.Appendf(nil, `"result":{"tools":[{"name":"file",%s},{"name":"load",%[1]s}]}`, rest)
		case "tools/call":
			path := rawjson.Text(rawjson.Get(request, "params", "arguments", "path"))
			if encoded[path] == nil {
				text := []byte(rawjson.Quote(string(harness.Must(os.ReadFile(path)))))
				encoded[path] = fmt.Appendf(nil, `"result":{"content":[{"type":"text","text":%s}]}`, text)
			}
			outcome = encoded[path]
			if rawjson.Text(rawjson.Get(request, "params", "name")) == "load" {
				outcome = []byte(`"result":{"content":[]}`)
			}
		}
		if id := rawjson.Get(request, "id"); id != nil {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,`, id)
			harness.Must(os.Stdout.Write(outcome))
			fmt.Println("}")
		}
	}
}
