package envelope

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp/rawjson"
)

const textOpen = `{"content":[{"type":"text","text":`

// TextResult returns an MCP tool result of one text block.
func TextResult(text string) jsontext.Value {
	return slices.Concat([]byte(textOpen), rawjson.Quote(text), []byte(`}]}`))
}

// TextBlock returns one block of an MCP result's content.
func TextBlock(text string) jsontext.Value {
	return slices.Concat([]byte(`{"type":"text","text":`), rawjson.Quote(text), []byte("}"))
}

// ToolResult returns a result as MCP has it: its own bytes if it has any, and else its envelope in a text block.
func ToolResult(cmd string, result *wicket.Result) (jsontext.Value, error) {
	if result.Raw != nil {
		return result.Raw, nil
	}
	reply, err := Success(cmd, result)
	if err != nil {
		return nil, err
	}
	return inTextBlock(reply, `}]}`), nil
}

// ToolError returns the MCP tool result that reports an error.
func ToolError(cmd string, err error) jsontext.Value {
	return inTextBlock(Failure(cmd, err), `}],"isError":true}`)
}

// inTextBlock puts compact JSON in a text block. Only its quotes and backslashes
// need escaping, which takes a third of the time of quoting any text.
func inTextBlock(reply jsontext.Value, end string) jsontext.Value {
	escapes := bytes.Count(reply, []byte(`"`)) + bytes.Count(reply, []byte(`\`))
	result := make([]byte, 0, len(textOpen)+len(reply)+escapes+2+len(end))
	result = append(result, textOpen+`"`...)
	for _, b := range reply {
		if b == '"' || b == '\\' {
			result = append(result, '\\')
		}
		result = append(result, b)
	}
	result = append(result, '"')
	return append(result, end...)
}
