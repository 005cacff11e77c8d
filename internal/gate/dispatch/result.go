package dispatch

import (
	"bytes"
	"github.com/go-json-experiment/json/jsontext"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/mcp/rawjson"
)

const textOpen = `{"content":[{"type":"text","text":`

// TextResult returns a tool result of one text block.
func TextResult(text string) jsontext.Value {
	return slices.Concat([]byte(textOpen), rawjson.Quote(text), []byte(`}]}`))
}

// Success returns the tool result that holds a built-in operation's envelope.
func Success(cmd string, result *wicket.Result) (jsontext.Value, error) {
	reply, err := envelope.Success(cmd, result)
	return holding(reply, `}]}`), err
}

// Failure returns the tool result that reports an error.
func Failure(cmd string, err error) jsontext.Value {
	return holding(envelope.Failure(cmd, err), `}],"isError":true}`)
}

// holding puts compact JSON in a text block. Only its quotes and backslashes
// need escaping, which takes a third of the time of quoting any text.
func holding(reply jsontext.Value, end string) jsontext.Value {
	escapes := bytes.Count(reply, []byte(`"`)) + bytes.Count(reply, []byte(`\`))
	result := append(make([]byte, 0, len(textOpen)+len(reply)+escapes+2+len(end)), textOpen+`"`...)
	for _, b := range reply {
		if b == '"' || b == '\\' {
			result = append(result, '\\')
		}
		result = append(result, b)
	}
	return append(append(result, '"'), end...)
}
