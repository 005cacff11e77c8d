package rpc

import (
	"regexp"
	"sync"
)

// edge is how much of either end of a message Salvage looks at.
const edge = 256

var edges = sync.OnceValues(func() (head, tail *regexp.Regexp) {
	const version, id = `"jsonrpc"\s*:\s*"2\.0"`, `"id"\s*:\s*(-?(?:0|[1-9]\d*)|"[\w .:-]*")`
	return regexp.MustCompile(`^(?:data:)?\s*\{\s*(?:(?:` + version + `|` + id + `)\s*,\s*)*"(\w+)"`),
		regexp.MustCompile(`,\s*` + id + `\s*(?:,\s*` + version + `\s*)?\}\s*$`)
})

// Salvage finds the id of a message that is too large or not valid, and whether
// it is a response, so that nobody waits for it in vain.
func Salvage(data []byte) Message {
	head, tail := edges()
	first := head.FindSubmatch(data[:min(edge, len(data))])
	if first == nil {
		return Message{}
	}
	m := Message{ID: first[1]}
	if last := tail.FindSubmatch(data[max(0, len(data)-edge):]); m.ID == nil && last != nil {
		m.ID = last[1]
	}
	if name := string(first[2]); name != "result" && name != "error" {
		m.Method = unknownMethod
	}
	return m
}
