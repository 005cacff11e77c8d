package envelope

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
)

// Schema returns the JSON Schema of a successful reply, given that of its data. Empty data is left out of a reply.
func Schema(data jsontext.Value) jsontext.Value {
	const form = `{"type":"object","properties":{"ok":{"type":"boolean"},"cmd":{"type":"string"},"data":%s,` +
		`"count":{"type":"integer"},"next":{"type":"string"},"note":{"type":"string"}},"required":["ok","cmd"]}`
	return fmt.Appendf(nil, form, data)
}

// Structured returns a result as an MCP tool result that holds its reply both as text and as structuredContent.
func Structured(cmd string, result *wicket.Result) (*wicket.Result, error) {
	if result.Raw != nil {
		return result, nil
	}
	reply, err := Success(cmd, result)
	if err != nil {
		return nil, err
	}
	return &wicket.Result{Raw: slices.Concat(inTextBlock(reply, `}],"structuredContent":`), reply, []byte("}"))}, nil
}
