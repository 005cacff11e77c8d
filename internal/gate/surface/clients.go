package surface

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// This file fits calls and results to the habits of real clients.

// The names that clients give themselves.
const (
	claudeCode = "claude-code"
	geminiCLI  = "gemini-cli-mcp-client"
)

// alwaysLoaded keeps Claude Code from hiding a tool behind its own search.
func alwaysLoaded(definition jsontext.Value) jsontext.Value {
	return withMeta(definition, "anthropic/alwaysLoad", jsontext.Value("true"))
}

// isClientKey reports whether a client adds an argument of this name to every tool, for its own use.
func isClientKey(name []byte) bool {
	switch string(name) {
	case "wait_for_previous", // Gemini CLI
		"task_progress",             // Cline
		"__tool_use_purpose",        // Kiro
		"toolAction", "toolSummary", // Antigravity
		"toolCallId": // n8n
		return true
	}
	return false
}

// withoutClientKeys drops those of a client's own arguments that a schema, which may be nil, does not declare.
func withoutClientKeys(arguments jsontext.Value, schema func() jsontext.Value) jsontext.Value {
	var dropped []rawjson.Member
	for name := range rawjson.Members(arguments) {
		if len(dropped) > maxFlat || !isClientKey(name) {
			continue
		}
		if schema == nil || rawjson.Get(schema(), "properties", string(name)) == nil {
			dropped = append(dropped, rawjson.Member{Name: string(name)})
		}
	}
	if dropped == nil {
		return arguments
	}
	return rawjson.With(arguments, dropped...)
}

// fromScript reports whether a call comes from a script that the client runs, as Codex does.
// A script would take a preview for the result, and the whole costs it no tokens.
func fromScript(client *mcp.Client) bool {
	return client != nil && strings.HasPrefix(rawjson.Text(rawjson.Get(client.Meta, "callId")), "exec-")
}

// fitResult keeps Gemini CLI from failing a call that has run. Where a result has no structured
// content it parses the first text block in its place, and rejects JSON that is no object.
func fitResult(client *mcp.Client, result jsontext.Value) jsontext.Value {
	if !client.Is(geminiCLI) || rawjson.Get(result, "structuredContent").Kind() == '{' {
		return result
	}
	for block := range rawjson.Elements(rawjson.Get(result, "content")) {
		text := jsontext.Value(bytes.TrimSpace([]byte(rawjson.Text(rawjson.Get(block, "text")))))
		if text.Kind() == '{' || !rawjson.Valid(text) {
			break
		}
		structured := rawjson.Object(rawjson.Member{Name: "result", Value: text})
		_ = structured.Format(rawjson.Lenient()) // a message must stay on one line
		return rawjson.With(result, rawjson.Member{Name: "structuredContent", Value: structured})
	}
	return result
}
